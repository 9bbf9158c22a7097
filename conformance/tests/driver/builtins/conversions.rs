//! `convert_` with each rounding and saturation, and the loads and stores of `half`.

use std::cmp::Ordering;

use ferrocl_conformance::accuracy::Real;
use ferrocl_conformance::prelude::*;
use half::f16;

use super::{INTEGERS, evaluate};

/// A suffix, and how it rounds to a whole number.
type Mode = (&'static str, fn(f64) -> f64);

const MODES: [Mode; 4] = [("rte", f64::round_ties_even), ("rtz", f64::trunc), ("rtp", f64::ceil), ("rtn", f64::floor)];

/// How many numbers further from zero than the nearest a mode rounds, given how that compares with the exact one.
fn steps_from_nearest(mode: &str, is_negative: bool, nearest: Option<Ordering>) -> i32 {
    let outward = if is_negative { -1 } else { 1 };
    match (mode, nearest, is_negative) {
        ("rtp", Some(Ordering::Less), _) | ("rtz", Some(Ordering::Less), true) => outward,
        ("rtn", Some(Ordering::Greater), _) | ("rtz", Some(Ordering::Greater), false) => -outward,
        _ => 0,
    }
}

/// Whole numbers near the limits of every integer type, with halves and quarters, and the values that are not finite.
fn awkward_doubles(random: &mut Random) -> Vec<f64> {
    let near_whole = (0..500).map(|n| INTEGERS[n % 8].any(random) as f64 + random.below(9) as f64 / 4.0 - 1.0);
    near_whole.chain([f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e300, -1e300, 1e-300, -1e-300, -0.0]).collect()
}

#[test]
fn integers_wrap_or_saturate_and_round_in_each_direction() {
    let mut random = Random::new(2);
    let narrowing = INTEGERS.iter().flat_map(|to| ["", "_sat"].map(|sat| format!("convert_{}{sat}(x)", to.name)));
    let to_float = MODES.map(|(mode, _)| format!("as_ulong((double)convert_float_{mode}(x))"));
    let to_double = MODES.map(|(mode, _)| format!("as_ulong(convert_double_{mode}(x))"));
    let expressions: Vec<_> = narrowing.chain(to_float).chain(to_double).collect();
    for from in INTEGERS {
        let inputs: Vec<_> = (0..256).map(|_| from.any(&mut random)).collect();
        let words: Vec<_> = inputs.iter().map(|&x| [x as u64]).collect();
        for (x, results) in inputs.into_iter().zip(evaluate(&format!("{} x = *in;", from.name), &expressions, &words)) {
            let steps = |mode, nearest: f64| steps_from_nearest(mode, x < 0, Some((nearest as i128).cmp(&x)));
            let integers = INTEGERS.iter().flat_map(|to| [to.wrap(x) as u64, to.saturate(x) as u64]);
            let floats = MODES.map(|(mode, _)| f64::from((x as f32).stepped(steps(mode, (x as f32).into()))).to_bits());
            let doubles = MODES.map(|(mode, _)| (x as f64).stepped(steps(mode, x as f64)).to_bits());
            assert_eq!(results, integers.chain(floats).chain(doubles).collect::<Vec<_>>(), "from {} {x}", from.name);
        }
    }
}

fn assert_saturates_to_integers<T: Real>() {
    let cases = || INTEGERS.iter().flat_map(|to| MODES.map(|(mode, round)| (to, mode, round)));
    let expressions: Vec<_> = cases().map(|(to, mode, _)| format!("convert_{}_sat_{mode}(x)", to.name)).collect();
    let inputs = awkward_doubles(&mut Random::new(3));
    let words: Vec<_> = inputs.iter().map(|x| [x.to_bits()]).collect();
    let prelude = format!("{} x = as_double(*in);", T::NAME);
    for (x, results) in inputs.into_iter().zip(evaluate(&prelude, &expressions, &words)) {
        let x: f64 = T::nearest(x).into();
        let expected: Vec<_> = cases().map(|(to, _, round)| to.saturate(round(x) as i128) as u64).collect();
        assert_eq!(results, expected, "from {} {x}", T::NAME);
    }
}

#[test]
fn floats_saturate_to_every_integer_type() {
    assert_saturates_to_integers::<f32>();
    assert_saturates_to_integers::<f64>();
}

#[test]
fn doubles_narrow_in_each_direction() {
    let inputs: Vec<_> = awkward_doubles(&mut Random::new(4)).into_iter().filter(|x| !x.is_nan()).collect();
    let words: Vec<_> = inputs.iter().map(|x| [x.to_bits()]).collect();
    let expressions = MODES.map(|(mode, _)| format!("as_uint(convert_float_{mode}(as_double(*in)))"));
    for (x, results) in inputs.into_iter().zip(evaluate("", &expressions, &words)) {
        let steps = |mode| steps_from_nearest(mode, x < 0.0, f64::from(x as f32).partial_cmp(&x));
        assert_eq!(results, MODES.map(|(mode, _)| u64::from((x as f32).stepped(steps(mode)).to_bits())), "from {x}");
    }
}

#[test]
fn every_half_loads_exactly() {
    let words: Vec<_> = (0..=u16::MAX).map(|bits| [bits.into()]).collect();
    let results = evaluate("", &["as_uint(vload_half(0, (global const half *)in))".into()], &words);
    for (bits, result) in (0..=u16::MAX).zip(results) {
        let (result, expected) = (f32::from_bits(result[0] as u32), f16::from_bits(bits).to_f32());
        assert!(result.to_bits() == expected.to_bits() || (result.is_nan() && expected.is_nan()), "{bits:#x}");
    }
}

#[test]
fn halves_are_stored_with_each_rounding() {
    let mut random = Random::new(5);
    let near_half = (0..2000).map(|_| {
        let bits = f16::from_bits(random.bits() as u16).to_f32().to_bits();
        f32::from_bits((bits + [0, 0x1000][random.below(2)]).wrapping_add_signed(random.below(3) as i32 - 1))
    });
    let edges = [65504.0, 65519.9, 65520.0, 1e30, f32::INFINITY, 0.0, 1e-40, 2.9802322e-8, 2.9802326e-8];
    let inputs: Vec<_> = near_half.chain(edges).flat_map(|x| [x, -x]).filter(|x| !x.is_nan()).collect();
    let words: Vec<_> = inputs.iter().map(|x| [x.to_bits().into()]).collect();
    let store = |cast, mode| format!("(vstore_half_{mode}({cast}as_float((uint)*in), 0, (half *)&bits), bits)");
    let expressions = ["", "(double)"].map(|cast| MODES.map(|(mode, _)| store(cast, mode))).concat();
    for (x, results) in inputs.into_iter().zip(evaluate("ushort bits;", &expressions, &words)) {
        let nearest = f16::from_f32(x);
        let steps = |mode| steps_from_nearest(mode, x < 0.0, nearest.to_f32().partial_cmp(&x)) as i16;
        let expected = MODES.map(|(mode, _)| u64::from(nearest.to_bits().wrapping_add_signed(steps(mode))));
        assert_eq!(results, [expected; 2].concat(), "from {x:e}");
    }
}
