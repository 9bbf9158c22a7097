//! Rules for division and remainder. Constant divisors become multiplications, after Granlund and Montgomery.

use super::folder::Folder;
use crate::BinaryOp::{self, *};
use crate::analysis::Range;
use crate::{CastOp, Flags, Scalar, Value};

/// The least `(multiplier, shift)`, with `shift >= least_shift`, for which `x * multiplier >> shift` is `x / divisor`
/// for every `x` up to `top`. The divisor is below 2^63 and no power of two.
fn reciprocal(divisor: u64, top: u64, least_shift: u32) -> (u128, u32) {
    let divisor = u128::from(divisor);
    let attempt = |shift: u32| ((1u128 << shift).div_ceil(divisor), shift);
    let is_exact =
        |&(multiplier, shift): &(u128, u32)| (multiplier * divisor - (1 << shift)) * u128::from(top) < 1 << shift;
    (least_shift..127).map(attempt).find(is_exact).unwrap_or(attempt(127))
}

impl Folder<'_> {
    pub(super) fn fold_division(&mut self, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
        let ty = self.ty(a);
        let (signed, remainder) = (matches!(op, SDiv | SRem), matches!(op, SRem | URem));
        let (dividend, divisor) = (self.range(a), self.range(b));
        if signed && dividend.is_non_negative() && divisor.is_non_negative() {
            return Some(self.binary(if remainder { URem } else { UDiv }, a, b));
        }
        if matches!(self.bits(b), Some(0 | 1)) {
            return Some(if remainder { self.constant(ty, 0) } else { a });
        }
        if !signed && dividend.unsigned_max(ty.scalar) < divisor.unsigned_min(ty.scalar) {
            return Some(if remainder { a } else { self.constant(ty, 0) });
        }
        if !signed && let Some(count) = self.as_power_of_two(b) {
            let mask = if remainder { self.binary_constant(Add, b, u64::MAX) } else { count };
            return Some(self.binary(if remainder { And } else { LShr }, a, mask));
        }
        if !signed && let Some((quotient, rest)) = self.as_divided(a, b) {
            return Some(if remainder { rest } else { quotient });
        }
        let both = dividend.union(divisor);
        // The most negative `I32` divided by -1 needs the wider type.
        let fits = if signed {
            both.fits_signed(Scalar::I32) && dividend.min > i32::MIN.into()
        } else {
            both.fits_unsigned(Scalar::I32)
        };
        if ty.scalar == Scalar::I64 && fits {
            let [a, b] = [a, b].map(|wide| self.cast(CastOp::Truncate, wide, Scalar::I32));
            let narrow = self.binary(op, a, b);
            return Some(self.cast(if signed { CastOp::SignExtend } else { CastOp::ZeroExtend }, narrow, ty.scalar));
        }
        let bits = self.bits(b)?;
        if !remainder {
            return Some(if signed {
                self.signed_quotient(a, ty.scalar.sign_extend(bits))
            } else {
                self.quotient(a, bits)
            });
        }
        let quotient = self.binary(if signed { SDiv } else { UDiv }, a, b);
        let product = self.binary(Mul, quotient, b);
        let rest = self.binary(Sub, a, product);
        self.narrow_range(rest, dividend.binary(op, divisor, ty.scalar));
        Some(rest)
    }

    /// The quotient and remainder of a value that was put together from them, as `y * width + x` is.
    fn as_divided(&self, value: Value, divisor: Value) -> Option<(Value, Value)> {
        let (scalar, (a, b)) = (self.ty(value).scalar, self.as_binary(value, Add)?);
        let is_exact = |op: BinaryOp, a: Value, b: Value| {
            self.range(a).arithmetic(op, self.range(b), scalar).1.contains(Flags::NO_UNSIGNED_WRAP)
        };
        [(a, b), (b, a)].into_iter().find_map(|(product, rest)| {
            let quotient = self.partner(product, Mul, divisor)?;
            let is_less = self.range(rest).unsigned_max(scalar) < self.range(divisor).unsigned_min(scalar);
            (is_less && is_exact(Mul, quotient, divisor) && is_exact(Add, a, b)).then_some((quotient, rest))
        })
    }

    /// The exponent of a value that is a power of two.
    fn as_power_of_two(&mut self, value: Value) -> Option<Value> {
        if let Some(bits) = self.bits(value).filter(|bits| bits.is_power_of_two()) {
            return Some(self.constant(self.ty(value), bits.trailing_zeros().into()));
        }
        self.as_binary(value, Shl).filter(|&(one, _)| self.bits(one) == Some(1)).map(|(_, count)| count)
    }

    /// Records what is known of a value beyond what its operands show.
    fn narrow_range(&mut self, value: Value, range: Range) {
        if !self.op(value).is_constant() {
            let known = &mut self.definitions[value.as_u32() as usize].range;
            (known.min, known.max, known.bits) =
                (known.min.max(range.min), known.max.min(range.max), known.bits & range.bits);
        }
    }

    fn quotient(&mut self, a: Value, divisor: u64) -> Value {
        let scalar = self.ty(a).scalar;
        let (width, top) = (scalar.bits(), self.range(a).unsigned_max(scalar));
        if divisor > scalar.all_ones() / 2 {
            let divisor = self.constant(self.ty(a), divisor);
            let reaches = self.compare(crate::Comparison::ULe, divisor, a);
            return self.cast(CastOp::ZeroExtend, reaches, scalar);
        }
        let (multiplier, shift) = reciprocal(divisor, top, 0);
        if shift < width && multiplier.saturating_mul(top.into()) <= scalar.all_ones().into() {
            let product = self.binary_constant(Mul, a, multiplier as u64);
            return self.binary_constant(LShr, product, shift.into());
        }
        let (multiplier, shift) = reciprocal(divisor, top, width);
        let high = self.binary_constant(UMulHigh, a, multiplier as u64);
        if multiplier <= scalar.all_ones().into() {
            return self.binary_constant(LShr, high, (shift - width).into());
        }
        // The multiplier has one bit too many, so `a` is added, in halves so as not to overflow.
        let difference = self.binary(Sub, a, high);
        let half = self.binary_constant(LShr, difference, 1);
        let sum = self.binary(Add, half, high);
        self.binary_constant(LShr, sum, (shift - width - 1).into())
    }

    fn signed_quotient(&mut self, a: Value, divisor: i64) -> Value {
        let scalar = self.ty(a).scalar;
        let (width, magnitude) = (scalar.bits(), divisor.unsigned_abs());
        let sign = self.binary_constant(AShr, a, (width - 1).into());
        let quotient = if magnitude.is_power_of_two() {
            let bias = self.binary_constant(And, sign, magnitude - 1);
            let biased = self.binary(Add, a, bias);
            self.binary_constant(AShr, biased, magnitude.trailing_zeros().into())
        } else {
            let (multiplier, shift) = reciprocal(magnitude, 1 << (width - 1), width);
            let mut high = self.binary_constant(SMulHigh, a, multiplier as u64);
            if multiplier >> (width - 1) != 0 {
                high = self.binary(Add, high, a);
            }
            let floor = self.binary_constant(AShr, high, (shift - width).into());
            self.binary(Sub, floor, sign)
        };
        if divisor < 0 { self.negate(quotient, Flags::NONE) } else { quotient }
    }
}
