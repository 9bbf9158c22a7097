//! `half` numbers. The IR has no type for them: one is an `I16` that holds its bits, and arithmetic on it is that on `F32`,
//! rounded. A float has over twice the digits, so that gives what rounding once would.

use half::f16;

use crate::{BinaryOp, Builder, CastOp, Comparison, Scalar, Value};

pub fn half_value(bits: u64) -> f64 {
    f16::from_bits(bits as u16).to_f64()
}

/// Rounds to nearest.
pub fn half_bits(number: f64) -> u64 {
    let nearest = number as f32;
    let is_beyond = f64::from(nearest).abs() > number.abs();
    let odd = (nearest.to_bits() - u32::from(is_beyond)) | u32::from(f64::from(nearest) != number);
    f16::from_f32(f32::from_bits(odd)).to_bits().into()
}

impl Builder<'_> {
    pub fn half_to_float(&mut self, half: Value) -> Value {
        self.cast(CastOp::HalfToFloat, half, self.ty(half).with_scalar(Scalar::F32))
    }

    /// Rounds a float or a double to nearest.
    pub fn to_half(&mut self, number: Value) -> Value {
        let float = self.float_for_half(number);
        self.cast(CastOp::FloatToHalf, float, self.ty(float).with_scalar(Scalar::I16))
    }

    /// A float that rounds to the same `half` in every mode: of two neighbours, the one whose last bit is set.
    pub fn float_for_half(&mut self, number: Value) -> Value {
        let ty = self.ty(number);
        if ty.scalar == Scalar::F32 {
            return number;
        }
        let nearest = self.cast(CastOp::FloatResize, number, ty.with_scalar(Scalar::F32));
        let back = self.cast(CastOp::FloatResize, nearest, ty);
        let [exact, rounded] = [number, back].map(|value| self.unary(crate::UnaryOp::FAbs, value));
        let [is_beyond, is_inexact] = [Comparison::FLt, Comparison::FNe].map(|comparison| {
            let holds = self.compare(comparison, exact, rounded);
            self.resize(holds, Scalar::I32, false)
        });
        let bits = self.cast(CastOp::Bitcast, nearest, ty.with_scalar(Scalar::I32));
        let inward = self.binary(BinaryOp::Sub, bits, is_beyond);
        let odd = self.binary(BinaryOp::Or, inward, is_inexact);
        self.cast(CastOp::Bitcast, odd, self.ty(nearest))
    }
}

#[test]
fn a_double_is_rounded_once() {
    let tie = 1.0 + 2f64.powi(-11);
    assert_eq!([tie, tie + 1e-15, -tie - 1e-15].map(half_bits), [0x3c00, 0x3c01, 0xbc01]);
    assert_eq!([65519.99, 65520.0, 1e300, 1e-300].map(half_bits), [0x7bff, 0x7c00, 0x7c00, 0]);
}
