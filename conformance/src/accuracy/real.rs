//! The two floating-point types, and error in units in the last place.

use ferrocl_client::Plain;

pub trait Real: Plain + Into<f64> {
    const NAME: &str;
    const PRECISION: i32;
    /// The exponent of the largest finite numbers.
    const TOP_EXPONENT: i32;

    fn nearest(value: f64) -> Self;

    /// The number with the low bits of `bits`.
    fn with_bits(bits: u64) -> Self;

    /// The number `steps` further from zero.
    fn stepped(self, steps: i32) -> Self;

    /// Infinite where a NaN or the sign of a zero is wrong. An infinity counts as the first number past the range.
    fn ulps_from(self, exact: f64) -> f64 {
        let (result, rounded): (f64, f64) = (self.into(), Self::nearest(exact).into());
        if (result.is_nan() && exact.is_nan()) || (rounded.is_infinite() && result == rounded) {
            return 0.0;
        }
        let is_wrong_zero = result == 0.0 && exact == 0.0 && result.is_sign_negative() != exact.is_sign_negative();
        if result.is_nan() || !exact.is_finite() || is_wrong_zero {
            return f64::INFINITY;
        }
        let exponent =
            ((exact.to_bits() >> 52 & 0x7ff) as i32 - 1023).clamp(1 - Self::TOP_EXPONENT, Self::TOP_EXPONENT);
        let binade = f64::from_bits(((exponent + 1023) as u64) << 52);
        let scaled = if result.is_infinite() { 2f64.powi(Self::TOP_EXPONENT) / binade * 2.0 } else { result / binade };
        (scaled.copysign(result) - exact / binade).abs() * (1_u64 << (Self::PRECISION - 1)) as f64
    }
}

impl Real for f32 {
    const NAME: &str = "float";
    const PRECISION: i32 = 24;
    const TOP_EXPONENT: i32 = 127;

    fn nearest(value: f64) -> Self {
        value as Self
    }

    fn with_bits(bits: u64) -> Self {
        Self::from_bits(bits as u32)
    }

    fn stepped(self, steps: i32) -> Self {
        Self::from_bits(self.to_bits().wrapping_add_signed(steps))
    }
}

impl Real for f64 {
    const NAME: &str = "double";
    const PRECISION: i32 = 53;
    const TOP_EXPONENT: i32 = 1023;

    fn nearest(value: f64) -> Self {
        value
    }

    fn with_bits(bits: u64) -> Self {
        Self::from_bits(bits)
    }

    fn stepped(self, steps: i32) -> Self {
        Self::from_bits(self.to_bits().wrapping_add_signed(steps.into()))
    }
}

#[test]
fn errors_are_counted_in_the_last_place_of_the_exact_value() {
    assert_eq!(1.5_f32.stepped(3).ulps_from(1.5), 3.0);
    assert_eq!(f64::from_bits(5).ulps_from(f64::from_bits(3)), 2.0);
    assert_eq!(f32::INFINITY.ulps_from(f32::MAX.into()), 1.0);
    assert_eq!(f32::INFINITY.ulps_from(1e40), 0.0);
    assert_eq!([0.0_f32, f32::NAN].map(|result| result.ulps_from(-0.0)), [f64::INFINITY; 2]);
    assert_eq!(1.0_f64.ulps_from(f64::NAN), f64::INFINITY);
}
