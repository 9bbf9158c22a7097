//! The value of an operation on one lane of constants.
//!
//! There is no answer where the processor would have a say: estimates, conversions out of range, and denormals, which
//! a kernel may flush.

use std::ops::{Add, Div, Mul, Sub};

use crate::{BinaryOp, CastOp, Comparison, Op, Precision, Scalar, UnaryOp};

/// `from` is the type of the first operand and `to` that of the result.
pub(crate) fn evaluate(op: Op, from: Scalar, to: Scalar, args: &[u64], has_fma: Option<bool>) -> Option<u64> {
    let bits = match (op, args) {
        (Op::Select, &[condition, a, b]) => Some(if condition != 0 { a } else { b }),
        (Op::Cast(op), &[a]) => cast(op, from, to, a),
        (Op::Unary(UnaryOp::RoundToHalf), &[a]) => {
            cast(CastOp::HalfToFloat, Scalar::I16, to, cast(CastOp::FloatToHalf, from, Scalar::I16, a)?)
        }
        (Op::Unary(UnaryOp::FNeg), &[a]) => Some(a ^ (1 << (from.bits() - 1))),
        (Op::Unary(UnaryOp::FAbs), &[a]) => Some(a & (from.all_ones() >> 1)),
        _ if let Some(precision) = from.precision() => match precision {
            Precision::Single => float::<f32>(op, args, has_fma),
            Precision::Double => float::<f64>(op, args, has_fma),
        },
        (Op::Unary(op), &[a]) => unary(op, from, a),
        (Op::Binary(op), &[a, b]) => binary(op, from, a, b),
        (Op::Compare(op), &[a, b]) => compare(op, from, a, b).map(u64::from),
        _ => None,
    };
    bits.map(|bits| bits & to.all_ones())
}

fn unary(op: UnaryOp, scalar: Scalar, a: u64) -> Option<u64> {
    Some(match op {
        UnaryOp::Not => !a,
        UnaryOp::Neg => a.wrapping_neg(),
        UnaryOp::Abs => scalar.sign_extend(a).unsigned_abs(),
        UnaryOp::LeadingZeros => (a.leading_zeros() - (64 - scalar.bits())).into(),
        UnaryOp::TrailingZeros => a.trailing_zeros().min(scalar.bits()).into(),
        UnaryOp::PopCount => a.count_ones().into(),
        _ => return None,
    })
}

fn binary(op: BinaryOp, scalar: Scalar, a: u64, b: u64) -> Option<u64> {
    let width = scalar.bits();
    let (signed_a, signed_b) = (scalar.sign_extend(a), scalar.sign_extend(b));
    let count = b as u32 % width;
    let divisor = if b == 0 { 1 } else { signed_b };
    Some(match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::SMulHigh => ((i128::from(signed_a) * i128::from(signed_b)) >> width) as u64,
        BinaryOp::UMulHigh => ((u128::from(a) * u128::from(b)) >> width) as u64,
        BinaryOp::SDiv => signed_a.wrapping_div(divisor) as u64,
        BinaryOp::SRem => signed_a.wrapping_rem(divisor) as u64,
        BinaryOp::UDiv => a / b.max(1),
        BinaryOp::URem => a % b.max(1),
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::Shl => a << count,
        BinaryOp::LShr => a >> count,
        BinaryOp::AShr => (signed_a >> count) as u64,
        BinaryOp::RotateLeft => (a << count) | (a >> ((width - count) % width)),
        BinaryOp::SMin => signed_a.min(signed_b) as u64,
        BinaryOp::SMax => signed_a.max(signed_b) as u64,
        BinaryOp::UMin => a.min(b),
        BinaryOp::UMax => a.max(b),
        _ => return None,
    })
}

fn compare(op: Comparison, scalar: Scalar, a: u64, b: u64) -> Option<bool> {
    Some(match op {
        Comparison::Eq => a == b,
        Comparison::Ne => a != b,
        Comparison::SLt => scalar.sign_extend(a) < scalar.sign_extend(b),
        Comparison::SLe => scalar.sign_extend(a) <= scalar.sign_extend(b),
        Comparison::ULt => a < b,
        Comparison::ULe => a <= b,
        _ => return None,
    })
}

/// A float's value, unless it is a denormal.
pub(super) fn float_value(scalar: Scalar, bits: u64) -> Option<f64> {
    match scalar.precision()? {
        Precision::Single => f32::read(bits).map(f64::from),
        Precision::Double => f64::read(bits),
    }
}

fn cast(op: CastOp, from: Scalar, to: Scalar, a: u64) -> Option<u64> {
    let signed = from.sign_extend(a);
    let half_range = (1u128 << (to.bits() - 1)) as f64;
    match (op, to.precision()) {
        (CastOp::Truncate | CastOp::ZeroExtend | CastOp::Bitcast, _) => Some(a),
        (CastOp::HalfToFloat, _) => (crate::half_value(a) as f32).write(),
        (CastOp::FloatToHalf, _) => float_value(from, a).filter(|number| !number.is_nan()).map(crate::half_bits),
        (CastOp::ToSpace, _) => None,
        (CastOp::SignExtend, _) => Some(signed as u64),
        (CastOp::FloatResize, Some(Precision::Single)) => (float_value(from, a)? as f32).write(),
        (CastOp::FloatResize, Some(Precision::Double)) => float_value(from, a)?.write(),
        (CastOp::FloatToSigned, _) => {
            float_value(from, a).filter(|number| (-half_range..half_range).contains(number)).map(|n| n as i64 as u64)
        }
        (CastOp::FloatToUnsigned, _) => {
            float_value(from, a).filter(|&number| number > -1.0 && number < 2.0 * half_range).map(|n| n as u64)
        }
        (CastOp::SignedToFloat, Some(Precision::Single)) => (signed as f32).write(),
        (CastOp::SignedToFloat, Some(Precision::Double)) => (signed as f64).write(),
        (CastOp::UnsignedToFloat, Some(Precision::Single)) => (a as f32).write(),
        (CastOp::UnsignedToFloat, Some(Precision::Double)) => (a as f64).write(),
        (CastOp::FloatResize | CastOp::SignedToFloat | CastOp::UnsignedToFloat, None) => None,
    }
}

trait Float: Copy + PartialOrd + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> {
    fn read(bits: u64) -> Option<Self>;
    fn write(self) -> Option<u64>;
    fn fused(self, factor: Self, addend: Self) -> Self;
    fn scaled(self, exponent: Self) -> Self;
    fn unary(self, op: UnaryOp) -> Option<Self>;
}

macro_rules! impl_float {
    ($float:ty, $bits:ty) => {
        impl Float for $float {
            fn read(bits: u64) -> Option<Self> {
                Some(Self::from_bits(bits as $bits)).filter(|number| !number.is_subnormal())
            }

            fn write(self) -> Option<u64> {
                (!self.is_subnormal()).then(|| self.to_bits().into())
            }

            fn fused(self, factor: Self, addend: Self) -> Self {
                self.mul_add(factor, addend)
            }

            fn scaled(self, exponent: Self) -> Self {
                let (two, half): (Self, _) = (2.0, exponent as i32 / 2);
                self * two.powi(half) * two.powi(exponent as i32 - half)
            }

            fn unary(self, op: UnaryOp) -> Option<Self> {
                match op {
                    UnaryOp::Sqrt => Some(self.sqrt()),
                    UnaryOp::Floor => Some(self.floor()),
                    UnaryOp::Ceil => Some(self.ceil()),
                    UnaryOp::Trunc => Some(self.trunc()),
                    UnaryOp::Rint => Some(self.round_ties_even()),
                    _ => None,
                }
            }
        }
    };
}
impl_float!(f32, u32);
impl_float!(f64, u64);

fn float<F: Float>(op: Op, args: &[u64], has_fma: Option<bool>) -> Option<u64> {
    let arg = |index: usize| F::read(*args.get(index)?);
    let a = arg(0)?;
    if let Op::Unary(op) = op {
        return a.unary(op)?.write();
    }
    let b = arg(1)?;
    match op {
        Op::Binary(BinaryOp::FAdd) => (a + b).write(),
        Op::Binary(BinaryOp::FSub) => (a - b).write(),
        Op::Binary(BinaryOp::FMul) => (a * b).write(),
        Op::Binary(BinaryOp::FDiv) => (a / b).write(),
        Op::Binary(BinaryOp::FScale) => a.scaled(b).write(),
        Op::Binary(BinaryOp::FMin) => Some(args[usize::from(!a.lt(&b))]),
        Op::Binary(BinaryOp::FMax) => Some(args[usize::from(!a.gt(&b))]),
        Op::Compare(Comparison::FEq) => Some((a == b).into()),
        Op::Compare(Comparison::FNe) => Some((a != b).into()),
        Op::Compare(Comparison::FLt) => Some((a < b).into()),
        Op::Compare(Comparison::FLe) => Some((a <= b).into()),
        Op::Compare(Comparison::FUnordered) => Some(a.partial_cmp(&b).is_none().into()),
        Op::Fma => a.fused(b, arg(2)?).write(),
        Op::MulAdd => {
            let once = a.fused(b, arg(2)?).write();
            let twice = (a * b).write().and((a * b + arg(2)?).write());
            match has_fma {
                Some(true) => once,
                Some(false) => twice,
                None => once.filter(|_| once == twice),
            }
        }
        _ => None,
    }
}
