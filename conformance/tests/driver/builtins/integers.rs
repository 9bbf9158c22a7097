//! The integer functions against 128-bit arithmetic.

use ferrocl_conformance::prelude::*;

use super::{INTEGERS, Integer, evaluate};

type Oracle = fn(Integer, i128, i128, i128) -> i128;

/// The high half of a product, which for two `ulong` does not fit an `i128`.
fn high_half(ty: Integer, x: i128, y: i128) -> i128 {
    if ty.signed { (x * y) >> ty.bits } else { ((x as u128 * y as u128) >> ty.bits) as i128 }
}

fn bits_of(ty: Integer, x: i128) -> u128 {
    x.rem_euclid(1 << ty.bits) as u128
}

const CASES: [(&str, Oracle); 18] = [
    ("abs(x)", |_, x, _, _| x.abs()),
    ("abs_diff(x, y)", |_, x, y, _| (x - y).abs()),
    ("add_sat(x, y)", |ty, x, y, _| ty.saturate(x + y)),
    ("sub_sat(x, y)", |ty, x, y, _| ty.saturate(x - y)),
    ("hadd(x, y)", |_, x, y, _| (x + y) >> 1),
    ("rhadd(x, y)", |_, x, y, _| (x + y + 1) >> 1),
    ("clamp(x, min(y, z), max(y, z))", |_, x, y, z| x.clamp(y.min(z), y.max(z))),
    ("clz(x)", |ty, x, _, _| (bits_of(ty, x).leading_zeros() + ty.bits - 128).into()),
    ("ctz(x)", |ty, x, _, _| x.trailing_zeros().min(ty.bits).into()),
    ("popcount(x)", |ty, x, _, _| bits_of(ty, x).count_ones().into()),
    ("mul_hi(x, y)", |ty, x, y, _| high_half(ty, x, y)),
    ("mad_hi(x, y, z)", |ty, x, y, z| ty.wrap(high_half(ty, x, y) + z)),
    ("mad_sat(x, y, z)", |ty, x, y, z| ty.saturate(x.saturating_mul(y).saturating_add(z))),
    ("bitselect(x, y, z)", |_, x, y, z| x & !z | y & z),
    ("select(x, y, z)", |_, x, y, z| if z != 0 { y } else { x }),
    ("select((V)x, (V)y, (V)z).y", |ty, x, y, z| if bits_of(ty, z) >> (ty.bits - 1) == 1 { y } else { x }),
    ("max((V)(z, x, z), y).y", |_, x, y, _| x.max(y)),
    ("rotate(x, y)", |ty, x, y, _| {
        let shifted = bits_of(ty, x) << y.rem_euclid(ty.bits.into());
        ty.wrap((shifted | shifted >> ty.bits) as i128)
    }),
];

#[test]
fn integer_functions_are_exact_in_every_type() {
    let mut random = Random::new(1);
    let expressions = CASES.map(|(expression, _)| expression.to_string());
    for ty in INTEGERS {
        let inputs: Vec<_> = (0..512).map(|_| [(); 3].map(|()| ty.any(&mut random))).collect();
        let words: Vec<_> = inputs.iter().map(|input| input.map(|value| value as u64)).collect();
        let prelude = format!("typedef {0}3 V; {0} x = in[0], y = in[1], z = in[2];", ty.name);
        for (&[x, y, z], results) in inputs.iter().zip(evaluate(&prelude, &expressions, &words)) {
            for ((expression, oracle), result) in CASES.iter().zip(results) {
                assert_eq!(result, oracle(ty, x, y, z) as u64, "{expression} of {} {x}, {y}, {z}", ty.name);
            }
        }
    }
}
