//! The maths functions against an independent oracle. `conformance accuracy` is the long form.

use ferrocl_conformance::accuracy::{FUNCTIONS, Function, Probe, Real};
use ferrocl_conformance::prelude::*;

const SEED: u64 = 5;
const SAMPLES: usize = 2000;

fn assert_within_bounds<'a, T: Real>(functions: impl IntoIterator<Item = &'a Function>, lanes: usize) {
    let session = session();
    let failures: Vec<_> = functions
        .into_iter()
        .filter_map(|function| {
            let worst = Probe::<T>::new(&session, function, lanes).unwrap().sample(SEED, SAMPLES).unwrap();
            (!function.allows::<T>(worst)).then(|| format!("{}: {worst}", function.name))
        })
        .collect();
    assert!(failures.is_empty(), "in {lanes} lanes of {}: {failures:#?}", T::NAME);
}

fn named(names: &[&str]) -> impl Iterator<Item = &'static Function> {
    names.iter().map(|&name| FUNCTIONS.iter().find(|function| function.name == name).expect("a known function"))
}

#[test]
fn float_functions_meet_their_bounds() {
    assert_within_bounds::<f32>(FUNCTIONS, 1);
}

#[test]
fn double_functions_meet_their_bounds() {
    assert_within_bounds::<f64>(FUNCTIONS, 1);
}

#[test]
fn vector_forms_keep_their_lanes_apart() {
    assert_within_bounds::<f32>(named(&["sincos", "frexp", "modf"]), 3);
    assert_within_bounds::<f64>(named(&["sincos", "ldexp"]), 8);
}

#[test]
fn estimates_and_rare_ranges_hold_on_every_backend() {
    on_every_backend(|| {
        assert_within_bounds::<f32>(named(&["rsqrt", "sin", "log"]), 1);
        assert_within_bounds::<f64>(named(&["rsqrt"]), 1);
    });
}

/// A call, its oracle, the range of `x`, and a bound on the error over the larger of the result and 1.
type Approximation = (&'static str, fn(f64) -> f64, [f64; 2], f64);

fn assert_close(options: &str, cases: &[Approximation]) -> Result<()> {
    let (session, mut random) = (session(), Random::new(SEED));
    for &(call, oracle, [low, high], bound) in cases {
        let source = format!("kernel void k(global float *p) {{ p += get_global_id(0); float x = *p; *p = {call}; }}");
        let xs: Vec<_> = (0..SAMPLES).map(|_| random.uniform(low, high) as f32).collect();
        let buffer = session.buffer(&xs)?;
        session.run(&session.build(source, options)?.kernel("k")?, xs.len(), &[&buffer])?;
        for (x, result) in xs.into_iter().zip(session.read(&buffer)?) {
            let expected = oracle(x.into());
            assert!((f64::from(result) - expected).abs() <= bound * expected.abs().max(1.0), "{call} at {x}: {result}");
        }
    }
    Ok(())
}

#[test]
fn approximate_functions_are_as_close_as_documented() -> Result<()> {
    let cases: [Approximation; 9] = [
        ("native_sin(x)", pxfm::f_sin, [-6.3, 6.3], 2e-6),
        ("native_cos(x)", pxfm::f_cos, [-6.3, 6.3], 3e-6),
        ("native_tan(x)", pxfm::f_tan, [-1.2, 1.2], 5e-6),
        ("native_exp(x)", f64::exp, [-10.0, 10.0], 1e-6),
        ("native_log(x)", f64::ln, [0.001, 4.0], 1e-6),
        ("native_rsqrt(x)", |x| x.powf(-0.5), [0.001, 1.0], 4e-7),
        ("native_powr(x, 2.5f)", |x| x.powf(2.5), [0.0, 4.0], 2e-6),
        ("half_rsqrt(x)", |x| x.powf(-0.5), [0.001, 1.0], 4e-4),
        ("half_recip(x)", f64::recip, [0.001, 1.0], 4e-4),
    ];
    assert_close("", &cases)
}

#[test]
fn relaxed_functions_stay_close() -> Result<()> {
    let cases: [Approximation; 6] = [
        ("sin(x)", pxfm::f_sin, [-6.3, 6.3], 2e-6),
        ("(sincos(x, &x), x)", pxfm::f_cos, [-6.3, 6.3], 3e-6),
        ("exp10(x)", |x| 10f64.powf(x), [-4.0, 4.0], 1e-6),
        ("pow(x, 19.0f)", |x| x.powi(19), [-2.0, 2.0], 4e-6),
        ("normalize((float2)(x, 1)).x", |x| x / x.hypot(1.0), [-9.0, 9.0], 1e-6),
        ("fmax(x, 0.5f)", |x| x.max(0.5), [0.0, 1.0], 0.0),
    ];
    assert_close("-cl-fast-relaxed-math", &cases)
}

/// A call, its oracle, and the result below which the error counts as absolute.
type Everywhere = (&'static str, fn(f64) -> f64, f64);

/// Tries floats of both signs from every binade, wherever the true result is a finite float.
fn assert_close_everywhere(options: &str, cases: &[Everywhere]) -> Result<()> {
    let (session, mut random) = (session(), Random::new(SEED));
    let binades = (0..255 * 16).map(|n| f32::from_bits((n / 16) << 23 | random.bits() as u32 & 0x807f_ffff));
    let edges = [0.0, 1.0, 1e-45, f32::MAX, 3e6, 88.72283, 38.531837, 127.99999, std::f32::consts::FRAC_PI_2];
    let xs: Vec<f32> = binades.chain(edges).collect();
    for &(call, oracle, floor) in cases {
        let source = format!("kernel void k(global float *p) {{ p += get_global_id(0); float x = *p; *p = {call}; }}");
        let buffer = session.buffer(&xs)?;
        session.run(&session.build(source, options)?.kernel("k")?, xs.len(), &[&buffer])?;
        for (&x, result) in xs.iter().zip(session.read(&buffer)?) {
            let expected = oracle(x.into());
            let is_close = (f64::from(result) - expected).abs() <= 3e-5 * expected.abs().max(floor);
            assert!(is_close || !(expected as f32).is_finite(), "{call} at {x:e}: {result:e}, not {expected:e}");
        }
    }
    Ok(())
}

/// Makes an error as large as the subnormal numbers pass.
const FLUSHED: f64 = 4e-34;

#[test]
fn relaxed_functions_are_close_for_all_finite_input() {
    const CASES: [Everywhere; 15] = [
        ("sin(x)", pxfm::f_sin, 1.0),
        ("cos((float3)x).z", pxfm::f_cos, 1.0),
        ("sincos(x, &x) + x", |x| pxfm::f_sin(x) + pxfm::f_cos(x), 1.0),
        ("tan(x)", pxfm::f_tan, FLUSHED),
        ("exp(x)", f64::exp, FLUSHED),
        ("exp2(x)", pxfm::f_exp2, FLUSHED),
        ("exp10(x)", |x| 10f64.powf(x), FLUSHED),
        ("rsqrt(x)", |x| x.sqrt().recip(), 0.0),
        ("pow(x, 0.3f)", |x| x.powf(0.3f32.into()), 0.0),
        ("pow(x, 17.0f)", |x| x.powi(17), FLUSHED),
        ("pow(1.5f, x)", |x| 1.5f64.powf(x), FLUSHED),
        ("powr(x, -0.75f)", |x| x.powf(-0.75), 0.0),
        ("length((float2)(x, 0))", f64::abs, 0.0),
        ("distance((float3)(0, x, 0), (float3)0)", f64::abs, 0.0),
        ("normalize((float4)x).w", |x| if x == 0.0 { 0.0 } else { 0.5f64.copysign(x) }, 0.0),
    ];
    on_every_backend(|| assert_close_everywhere("-cl-fast-relaxed-math", &CASES).unwrap());
}

#[test]
fn native_functions_are_close_for_all_finite_input() -> Result<()> {
    let cases: [Everywhere; 7] = [
        ("native_sin(x)", pxfm::f_sin, 1.0),
        ("native_cos(x)", pxfm::f_cos, 1.0),
        ("native_tan(x)", pxfm::f_tan, FLUSHED),
        ("native_log(x)", f64::ln, 1.0),
        ("native_log10((float2)x).y", f64::log10, 1.0),
        ("native_powr(x, 0.5f)", f64::sqrt, 0.0),
        ("half_powr(x, 0.5f)", f64::sqrt, 0.0),
    ];
    assert_close_everywhere("", &cases)
}

/// PyOpenCL's tests ask for more than the specification does.
#[test]
fn steep_arctangents_are_within_an_ulp_or_so() -> Result<()> {
    assert_close("", &[("atan(x)", f64::atan, [1.6, 10.0], 1.2e-7)])
}
