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

#[test]
fn approximate_functions_are_as_close_as_documented() -> Result<()> {
    type Case = (&'static str, fn(f64) -> f64, [f64; 2], f64);
    // The last number bounds the error over the larger of the result and 1.
    let cases: [Case; 9] = [
        ("native_sin(x)", f64::sin, [-6.3, 6.3], 2e-6),
        ("native_cos(x)", f64::cos, [-6.3, 6.3], 3e-6),
        ("native_tan(x)", f64::tan, [-6.3, 6.3], 1e-6),
        ("native_exp(x)", f64::exp, [-10.0, 10.0], 1e-6),
        ("native_log(x)", f64::ln, [0.001, 4.0], 1e-6),
        ("native_rsqrt(x)", |x| x.powf(-0.5), [0.001, 1.0], 4e-7),
        ("native_powr(x, 2.5f)", |x| x.powf(2.5), [0.0, 4.0], 2e-6),
        ("half_rsqrt(x)", |x| x.powf(-0.5), [0.001, 1.0], 4e-4),
        ("half_recip(x)", f64::recip, [0.001, 1.0], 4e-4),
    ];
    let (session, mut random) = (session(), Random::new(SEED));
    for (call, oracle, [low, high], bound) in cases {
        let source = format!("kernel void k(global float *p) {{ p += get_global_id(0); float x = *p; *p = {call}; }}");
        let xs: Vec<_> = (0..SAMPLES).map(|_| random.uniform(low, high) as f32).collect();
        let buffer = session.buffer(&xs)?;
        session.run(&session.kernel(&source, "k")?, xs.len(), &[&buffer])?;
        for (x, result) in xs.into_iter().zip(session.read(&buffer)?) {
            let expected = oracle(x.into());
            assert!((f64::from(result) - expected).abs() <= bound * expected.abs().max(1.0), "{call} at {x}: {result}");
        }
    }
    Ok(())
}
