//! Rules for integer arithmetic. A constant operand of a commutative operation is already on the right.

use super::folder::Folder;
use crate::BinaryOp::{self, *};
use crate::analysis::Range;
use crate::{CastOp, Flags, Op, Scalar, UnaryOp, Value};

impl Folder<'_> {
    pub(super) fn fold_integer_unary(&mut self, op: UnaryOp, a: Value, flags: Flags) -> Option<Value> {
        match op {
            UnaryOp::Not => self.fold_not(a),
            UnaryOp::Neg => Some(self.negate(a, flags)),
            UnaryOp::Abs if self.range(a).is_non_negative() => Some(a),
            UnaryOp::Abs => self.as_negation(a).map(|inner| self.unary(op, inner)),
            _ => None,
        }
    }

    pub(super) fn fold_integer_binary(&mut self, op: BinaryOp, a: Value, b: Value, flags: Flags) -> Option<Value> {
        // The result is not wholly undefined: `undef & 1` is at most 1.
        if self.op(a) == Op::Undef || self.op(b) == Op::Undef {
            let zero = self.constant(self.ty(a), 0);
            let [a, b] = [a, b].map(|arg| if self.op(arg) == Op::Undef { zero } else { arg });
            return Some(self.binary(op, a, b));
        }
        match op {
            Add => self.fold_add(a, b, flags),
            Sub => self.fold_sub(a, b, flags),
            Mul => self.fold_mul(a, b, flags),
            SMulHigh | UMulHigh => (self.bits(b) == Some(0)).then_some(b),
            SDiv | UDiv | SRem | URem => self.fold_division(op, a, b),
            And | Or | Xor => self.fold_logic(op, a, b),
            Shl | LShr | AShr | RotateLeft => self.fold_shift(op, a, b, flags),
            SMin | SMax | UMin | UMax => self.fold_extreme(op, a, b),
            _ => None,
        }
    }

    pub(super) fn as_negation(&self, value: Value) -> Option<Value> {
        self.as_binary(value, Sub).filter(|&(zero, _)| self.bits(zero) == Some(0)).map(|(_, inner)| inner)
    }

    /// A value as a sum of another and a constant, which may be 0.
    pub(super) fn as_offset(&self, value: Value) -> (Value, u64) {
        self.as_binary_constant(value, Add).unwrap_or((value, 0))
    }

    /// A value as a constant multiple of another.
    pub(super) fn as_multiple(&self, value: Value) -> Option<(Value, u64)> {
        let width = u64::from(self.ty(value).scalar.bits());
        let shifted = || self.as_binary_constant(value, Shl).map(|(inner, count)| (inner, 1 << (count % width)));
        self.as_binary_constant(value, Mul).or_else(shifted)
    }

    /// `(x op first) op second` as one operation, which keeps the flags that both had unless the constants overflow.
    pub(super) fn merge_constants(&mut self, op: BinaryOp, x: Value, [first, second]: [u64; 2], flags: Flags) -> Value {
        let scalar = self.ty(x).scalar;
        let exactly = |bits| Range::exactly(scalar, bits);
        let (_, proven) = exactly(first).arithmetic(op, exactly(second), scalar);
        let merged = if op == Add { first.wrapping_add(second) } else { first.wrapping_mul(second) };
        self.binary_constant_with(op, x, merged, flags & proven)
    }

    fn fold_add(&mut self, a: Value, b: Value, flags: Flags) -> Option<Value> {
        if let Some(addend) = self.bits(b) {
            if addend == 0 {
                return Some(a);
            }
            if let Some((x, first)) = self.as_binary_constant(a, Add) {
                return Some(self.merge_constants(Add, x, [first, addend], flags & self.flags(a)));
            }
            if let Some(inner) = self.as_unary(a, UnaryOp::Not) {
                let minuend = self.constant(self.ty(a), addend.wrapping_sub(1));
                return Some(self.binary(Sub, minuend, inner));
            }
            let (minuend, x) = self.as_binary(a, Sub).filter(|&(minuend, _)| self.bits(minuend).is_some())?;
            let (first, second) = (self.range(minuend), self.range(b));
            let flags = flags & self.flags(a) & first.arithmetic(Add, second, self.ty(a).scalar).1;
            let minuend = self.binary(Add, minuend, b);
            return Some(self.binary_with(Sub, minuend, x, flags));
        }
        for (x, y) in [(a, b), (b, a)] {
            match self.as_binary(y, Sub) {
                Some((minuend, subtrahend)) if subtrahend == x => return Some(minuend),
                Some((zero, inner)) if self.bits(zero) == Some(0) => {
                    return Some(self.binary_with(Sub, x, inner, flags & self.flags(y) & Flags::NO_SIGNED_WRAP));
                }
                _ => {}
            }
        }
        self.fold_joined_parts(Add, a, b)
    }

    fn fold_sub(&mut self, a: Value, b: Value, flags: Flags) -> Option<Value> {
        let ty = self.ty(a);
        if let Some(bits) = self.bits(b) {
            let negated = bits.wrapping_neg() & ty.scalar.all_ones();
            let flags = if negated == bits { Flags::NONE } else { flags & Flags::NO_SIGNED_WRAP };
            return Some(self.binary_constant_with(Add, a, negated, flags));
        }
        let ((x, first), (y, second)) = (self.as_offset(a), self.as_offset(b));
        if x == y {
            return Some(self.constant(ty, first.wrapping_sub(second)));
        }
        if let Some(rest) = self.partner(a, Add, b) {
            return Some(rest);
        }
        if let Some(rest) = self.partner(b, Add, a) {
            return Some(self.negate(rest, Flags::NONE));
        }
        match self.as_binary(b, Sub) {
            Some((minuend, subtrahend)) if minuend == a => return Some(subtrahend),
            Some((zero, inner)) if self.bits(zero) == Some(0) => {
                return Some(self.binary_with(Add, a, inner, flags & self.flags(b) & Flags::NO_SIGNED_WRAP));
            }
            _ => {}
        }
        let (extension, condition) = self.as_extended_bool(b).filter(|_| self.bits(a) == Some(0))?;
        let opposite = if extension == CastOp::ZeroExtend { CastOp::SignExtend } else { CastOp::ZeroExtend };
        Some(self.cast(opposite, condition, ty.scalar))
    }

    fn fold_mul(&mut self, a: Value, b: Value, flags: Flags) -> Option<Value> {
        let ty = self.ty(a);
        let Some(factor) = self.bits(b) else {
            for (x, y) in [(a, b), (b, a)] {
                if let Some((CastOp::ZeroExtend, condition)) = self.as_extended_bool(y) {
                    let zero = self.constant(ty, 0);
                    return Some(self.select(condition, x, zero));
                }
            }
            return None;
        };
        if factor == 0 {
            return Some(b);
        }
        if factor == ty.scalar.all_ones() {
            return Some(self.negate(a, flags & Flags::NO_SIGNED_WRAP));
        }
        if factor.is_power_of_two() {
            let flags = if ty.scalar.sign_extend(factor) < 0 { Flags::NONE } else { flags };
            return Some(self.binary_constant_with(Shl, a, factor.trailing_zeros().into(), flags));
        }
        let (x, first) = self.as_multiple(a)?;
        Some(self.merge_constants(Mul, x, [first, factor], flags & self.flags(a)))
    }

    fn fold_extreme(&mut self, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
        let scalar = self.ty(a).scalar;
        let (signed, least) = (matches!(op, SMin | SMax), matches!(op, SMin | UMin));
        for (x, y) in [(a, b), (b, a)] {
            let (low, high) = (self.range(x), self.range(y));
            let ordered =
                if signed { low.max <= high.min } else { low.unsigned_max(scalar) <= high.unsigned_min(scalar) };
            if ordered || x == y {
                return Some(if least { x } else { y });
            }
            if self.partner(x, op, y).is_some() {
                return Some(x);
            }
        }
        if self.bits(b).is_some()
            && let Some((x, first)) = self.as_binary(a, op).filter(|&(_, first)| self.bits(first).is_some())
        {
            let bound = self.binary(op, first, b);
            return Some(self.binary(op, x, bound));
        }
        if scalar != Scalar::I64 {
            return None;
        }
        let (a, b, extension) = self.narrow_pair(a, b, signed)?;
        let narrow = self.binary(op, a, b);
        Some(self.cast(extension, narrow, scalar))
    }

    /// Two `I64` values as `I32` ones that keep their order, if that is free, and the extension that brings them back.
    pub(super) fn narrow_pair(&mut self, a: Value, b: Value, signed: bool) -> Option<(Value, Value, CastOp)> {
        if !self.truncates_freely(a, Scalar::I32, 2) || !self.truncates_freely(b, Scalar::I32, 2) {
            return None;
        }
        let both = self.range(a).union(self.range(b));
        let extension = match both {
            _ if both.fits_signed(Scalar::I32) => CastOp::SignExtend,
            _ if both.fits_unsigned(Scalar::I32) && !signed => CastOp::ZeroExtend,
            _ => return None,
        };
        Some((self.cast(CastOp::Truncate, a, Scalar::I32), self.cast(CastOp::Truncate, b, Scalar::I32), extension))
    }
}
