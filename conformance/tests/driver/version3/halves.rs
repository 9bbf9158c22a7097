//! Arithmetic in `half`.

use half::f16;

use super::*;

const PRAGMAS: &str = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#pragma OPENCL FP_CONTRACT OFF\n";
const INFINITY: u16 = 0x7c00;

type Named = (&'static str, fn(f64) -> f64);

fn value(bits: u16) -> f64 {
    f16::from_bits(bits).to_f64()
}

/// Rounds once, in the mode of this suffix, by a search of the halves in order.
fn rounded(number: f64, mode: &str) -> u16 {
    let (size, is_negative) = (number.abs(), number.is_sign_negative());
    if size.is_nan() {
        return f16::NAN.to_bits();
    }
    let below = (0..15).rev().fold(0, |bits, bit| if value(bits | 1 << bit) <= size { bits | 1 << bit } else { bits });
    let above = if below + 1 == INFINITY { 65536.0 } else { value(below + 1) };
    let middle = (value(below) + above) / 2.0;
    let goes_up = match mode {
        _ if value(below) == size => false,
        "_rtz" => false,
        "_rtp" => !is_negative,
        "_rtn" => is_negative,
        _ => size > middle || (size == middle && below & 1 == 1),
    };
    (below + u16::from(goes_up)) | u16::from(is_negative) << 15
}

fn nearest(number: f64) -> f64 {
    value(rounded(number, ""))
}

/// The bits of each expression for each input, which is `in[i]`. All NaNs are made the same.
fn results<T: Plain>(ty: &str, inputs: &[T], expressions: &[impl AsRef<str>]) -> Vec<Vec<u16>> {
    let (session, count) = (session(), inputs.len());
    let stores =
        expressions.iter().enumerate().map(|(row, text)| format!("out[{} + i] = {};\n", row * count, text.as_ref()));
    let stores = String::from_iter(stores);
    let source = format!(
        "{PRAGMAS}kernel void run(global const {ty} *in, global half *out) {{ int i = get_global_id(0); {stores} }}"
    );
    let out = session.zeroed::<u16>(count * expressions.len()).unwrap();
    session.run(&kernel_of(&session, &source), count, &[&session.buffer(inputs).unwrap(), &out]).unwrap();
    let plain = |&bits: &u16| if value(bits).is_nan() { f16::NAN.to_bits() } else { bits };
    session.read(&out).unwrap().chunks(count).map(|row| row.iter().map(plain).collect()).collect()
}

/// Any bits at all, then numbers near each other in size, and then the edges.
fn operands() -> Vec<[u16; 4]> {
    let mut random = Random::new(16);
    let edges = [0, 0x8000, 1, 0x3ff, 0x400, 0x3c00, 0xbc01, 0x7bff, INFINITY, 0xfc00, 0x7e00];
    let mut operand = |index: usize| match index % 4 {
        0 => random.bits() as u16,
        1 | 2 => random.bits() as u16 & 0x8fff | 0x3000,
        _ => random.pick(&edges),
    };
    (0..2001).map(|index| [index; 4].map(&mut operand)).collect()
}

#[test]
fn each_step_is_rounded() {
    type Model = fn(f64, f64, f64) -> f64;
    everywhere(|| {
        let cases: [(&str, Model); 10] = [
            ("in[i].x + in[i].y - in[i].z", |x, y, z| nearest(x + y) - z),
            ("in[i].x * in[i].y + in[i].z", |x, y, z| nearest(x * y) + z),
            ("(in[i].xy * in[i].yz / in[i].zx).s0", |x, y, z| nearest(x * y) / z),
            ("fma(in[i].x, in[i].y, in[i].z)", |x, y, z| x.mul_add(y, z)),
            ("sqrt(in[i].x)", |x, _, _| x.sqrt()),
            ("-rint(in[i].x)", |x, _, _| -x.round_ties_even()),
            ("in[i].x < in[i].y ? in[i].z : fabs(in[i].x)", |x, y, z| if x < y { z } else { x.abs() }),
            ("in[i].x * 0.1h + 3", |x, _, _| nearest(x * nearest(0.1)) + 3.0),
            ("in[i].x * 0.1f", |x, _, _| (x as f32 * 0.1).into()),
            // The compiler works this out.
            ("2048.0h + 1.0h + 1.0h", |_, _, _| 2048.0),
        ];
        let inputs = operands();
        for ((text, model), results) in cases.iter().zip(results("half4", &inputs, &cases.map(|case| case.0))) {
            for (input, result) in inputs.iter().zip(results) {
                let [x, y, z, _] = input.map(value);
                assert_eq!(result, rounded(model(x, y, z), ""), "{text} of {input:04x?}");
            }
        }
    });
}

fn check_conversions<T: Plain + std::fmt::Debug>(ty: &str, inputs: &[T], exactly: fn(T) -> f64) {
    let modes = ["", "_rte", "_rtz", "_rtp", "_rtn"];
    for (mode, results) in
        modes.iter().zip(results(ty, inputs, &modes.map(|mode| format!("convert_half{mode}(in[i])"))))
    {
        for (&input, result) in inputs.iter().zip(results) {
            assert_eq!(result, rounded(exactly(input), mode), "convert_half{mode} of the {ty} {input:?}");
        }
    }
}

#[test]
fn conversions_to_half_round_once_in_each_mode() {
    everywhere(|| {
        // Halves, the ties between them, and numbers that only a double can tell from those.
        let around = |bits: u16| {
            let tie = (value(bits) + value(bits + 1).min(65536.0)) / 2.0;
            [value(bits), tie, tie.next_up(), tie.next_down(), (tie as f32).next_up().into(), value(bits).next_up()]
        };
        let sizes = (0..INFINITY).step_by(331).chain([0x3ff, 0x7bff]).flat_map(around).chain([1e30, f64::INFINITY]);
        let doubles = Vec::from_iter(sizes.flat_map(|size| [size, -size]).chain([f64::NAN]));
        check_conversions("double", &doubles, |number| number);
        check_conversions("float", &Vec::from_iter(doubles.iter().map(|&number| number as f32)), f64::from);
        let wholes = Vec::from_iter(doubles.iter().map(|&number| number as i64));
        check_conversions("long", &wholes, |number| number as f64);
        check_conversions("uint", &Vec::from_iter(wholes.iter().map(|&number| number as u32)), f64::from);
    });
}

#[test]
fn conversions_from_half_round_and_saturate() {
    everywhere(|| {
        let modes: [Named; 4] =
            [("", f64::trunc), ("_rte", f64::round_ties_even), ("_rtp", f64::ceil), ("_rtn", f64::floor)];
        let inputs = Vec::from_iter((0..=u16::MAX).step_by(37).chain([0x3800, 0x4100, INFINITY]));
        let texts = modes.map(|(mode, _)| format!("convert_char_sat{mode}(in[i])"));
        for ((mode, round), results) in modes.iter().zip(results("half", &inputs, &texts)) {
            for (&input, result) in inputs.iter().zip(results) {
                assert_eq!(value(result), f64::from(round(value(input)) as i8), "{mode} of {input:04x}");
            }
        }
    });
}

#[test]
fn maths_functions_are_accurate_and_the_same_on_every_back_end() {
    let print_results = || {
        let cases: [Named; 5] =
            [("exp", f64::exp), ("log", f64::ln), ("sin", f64::sin), ("tanh", f64::tanh), ("cbrt", f64::cbrt)];
        let inputs = Vec::from_iter((0..=u16::MAX).step_by(61));
        let all = results("half", &inputs, &cases.map(|(name, _)| format!("{name}(in[i])")));
        for ((name, model), results) in cases.iter().zip(&all) {
            for (&input, result) in inputs.iter().zip(results) {
                assert!(
                    result.abs_diff(rounded(model(value(input)), "")) <= 1,
                    "{name} of {input:04x} is {result:04x}"
                );
            }
        }
        print!("{all:04x?}");
    };
    let backends = clc_backend::Backend::ALL.into_iter().filter(|backend| backend.is_available());
    let on =
        |backend: clc_backend::Backend| in_child(&[("FERROCL_BACKEND", backend.name())], print_results).passed().stdout;
    let all = Vec::from_iter(backends.map(on));
    assert!(all.iter().all(|results| *results == all[0]));
}

#[test]
fn a_half_can_be_an_argument_and_be_printed() {
    let child = in_child(&[], || {
        let session = session();
        let source = format!(r#"{PRAGMAS}kernel void run(half x, half2 y) {{ printf("%.2f %.1v2hf", x, x * y); }}"#);
        let [x, y @ ..] = [1.25, 2.0, -8.0].map(|number| rounded(number, ""));
        session.run(&kernel_of(&session, &source), 1, &[&x, &y]).unwrap();
    });
    assert_eq!(child.passed().stdout, "1.25 2.5,-10.0");
}
