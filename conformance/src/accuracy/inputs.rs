//! Arguments that find errors: special values, any bits, ordinary sizes, and the neighbours of awkward numbers.

use std::f64::consts::{FRAC_PI_2, LN_2};

use super::functions::{Function, Second};
use super::real::Real;
use crate::Random;

/// Every vector width divides this.
const WHOLE_VECTORS: usize = 48;

pub fn sample<T: Real>(function: &Function, seed: u64, count: usize) -> (Vec<T>, Vec<T>) {
    let mut random = Random::new(seed);
    let specials = specials::<T>();
    let mut pairs: Vec<_> = match function.second {
        Second::None => specials.iter().map(|&x| (x, T::nearest(0.0))).collect(),
        _ => specials.iter().flat_map(|&x| specials.iter().map(move |&y| (x, y))).collect(),
    };
    let total = (pairs.len() + count).next_multiple_of(WHOLE_VECTORS);
    pairs.resize_with(total, || {
        let x = any_number(&mut random);
        (x, second(function.second, x, &mut random))
    });
    let whole = |y: T| T::nearest(f64::from(y.into() as i32).min(2147483520.0));
    pairs.into_iter().map(|(x, y)| (x, if function.second == Second::Whole { whole(y) } else { y })).unzip()
}

fn specials<T: Real>() -> Vec<T> {
    let (one, infinity) = (T::nearest(1.0), T::nearest(f64::INFINITY));
    let least_normal = T::with_bits(1 << (T::PRECISION - 1));
    let edges = [T::with_bits(1), least_normal.stepped(-1), least_normal, one.stepped(-1), one.stepped(1)];
    let last_odd = (1_u64 << T::PRECISION) as f64 - 1.0;
    let plain = [0.0, 0.25, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 10.0, 1000.0, last_odd / 2.0, last_odd, f64::NAN];
    let positive = plain.map(T::nearest).into_iter().chain(edges).chain([infinity.stepped(-1), infinity]);
    positive.flat_map(|x| [x, T::nearest(-x.into())]).collect()
}

fn any_number<T: Real>(random: &mut Random) -> T {
    let sign = if random.below(4) == 0 { -1.0 } else { 1.0 };
    let steps = random.below(9) as i32 - 4;
    let top = f64::from(T::TOP_EXPONENT + T::PRECISION);
    match random.below(8) {
        0 | 1 => T::with_bits(random.bits()),
        2 => T::nearest(random.uniform(-2.0, 2.0)),
        3 => T::nearest(sign * random.uniform(-8.0, 8.0).exp2()),
        4 => T::nearest(random.uniform(-top, top) * [1.0, LN_2, 0.2][random.below(3)]),
        5 => T::nearest(1.0 + sign * random.uniform(f64::from(-T::PRECISION), 0.0).exp2()),
        6 => T::nearest(sign * random.uniform(0.0, 50.0).exp2().round() * FRAC_PI_2).stepped(steps),
        _ => T::nearest(sign * random.uniform(0.0, 9.0).exp2().round() / 2.0).stepped(steps),
    }
}

fn second<T: Real>(kind: Second, x: T, random: &mut Random) -> T {
    let top = f64::from(T::TOP_EXPONENT + T::PRECISION);
    match (kind, random.below(3)) {
        (Second::None, _) => T::nearest(0.0),
        // An exponent that keeps the power in range.
        (_, 0) => T::nearest(random.uniform(-top, top) / x.into().abs().log2()),
        (Second::Real, 1) => T::nearest(x.into() * random.uniform(-3.0, 3.0)),
        (Second::Whole, 1) => T::nearest(random.uniform(-17.0, 17.0)),
        _ => any_number(random),
    }
}
