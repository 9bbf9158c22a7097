//! Rules for comparisons of integers and pointers.

use super::evaluate::evaluate;
use super::folder::Folder;
use crate::Comparison::{self, *};
use crate::{BinaryOp, CastOp, Op, Scalar, Value};

impl Folder<'_> {
    pub(super) fn fold_compare(&mut self, op: Comparison, a: Value, b: Value) -> Option<Value> {
        let ty = self.ty(a);
        if let Some(outcome) = self.decide(op, a, b) {
            return Some(self.constant(ty.with_scalar(Scalar::Bool), outcome.into()));
        }
        if ty.scalar.is_ptr() {
            return self.fold_pointer_compare(op, a, b);
        }
        if let Some(value) = self.fold_compare_of_choice(op, a, b) {
            return Some(value);
        }
        let non_negative = self.range(a).is_non_negative() && self.range(b).is_non_negative();
        match (op, self.bits(a), self.bits(b)) {
            // `decide` has dealt with the constants that would wrap.
            (SLe | ULe, _, Some(bits)) => return Some(self.compare_constant(op.strict(), a, bits.wrapping_add(1))),
            (SLe | ULe, Some(bits), _) => {
                let below = self.constant(ty, bits.wrapping_sub(1));
                return Some(self.compare(op.strict(), below, b));
            }
            (ULt, Some(0), _) => return Some(self.compare_constant(Ne, b, 0)),
            (ULt, _, Some(1)) => return Some(self.compare_constant(Eq, a, 0)),
            // Before AVX-512, vectors have only the signed comparison.
            (ULt, ..) if non_negative => return Some(self.compare(SLt, a, b)),
            (ULe, ..) if non_negative => return Some(self.compare(SLe, a, b)),
            (Eq | Ne, ..) => {
                if let Some(value) = self.fold_equality(op, a, b) {
                    return Some(value);
                }
            }
            _ => {}
        }
        if ty.scalar != Scalar::I64 {
            return None;
        }
        let (op, signed) = match op {
            SLt if non_negative => (ULt, false),
            SLe if non_negative => (ULe, false),
            _ => (op, matches!(op, SLt | SLe)),
        };
        let (a, b, _) = self.narrow_pair(a, b, signed)?;
        Some(self.compare(op, a, b))
    }

    /// The outcome, where the operands' ranges settle it.
    fn decide(&self, op: Comparison, a: Value, b: Value) -> Option<bool> {
        if a == b || self.op(a) == Op::Undef || self.op(b) == Op::Undef {
            return Some(matches!(op, Eq | SLe | ULe));
        }
        let scalar = self.ty(a).scalar;
        let bounds = |value: Value| -> (i128, i128) {
            let range = self.range(value);
            match op {
                ULt | ULe => (range.unsigned_min(scalar).into(), range.unsigned_max(scalar).into()),
                _ => (range.min.into(), range.max.into()),
            }
        };
        let ((a_min, a_max), (b_min, b_max)) = (bounds(a), bounds(b));
        match op {
            Eq | Ne => {
                let ((x, first), (y, second)) = (self.as_offset(a), self.as_offset(b));
                let has_impossible_bit = self.bits(b).is_some_and(|bits| bits & !self.range(a).bits != 0);
                (a_max < b_min || b_max < a_min || has_impossible_bit || (x == y && first != second))
                    .then_some(op == Ne)
            }
            SLt | ULt => (a_max < b_min || a_min >= b_max).then_some(a_max < b_min),
            _ => (a_max <= b_min || a_min > b_max).then_some(a_max <= b_min),
        }
    }

    /// A value that is one of two constants: the condition, and the constants for true and for false.
    fn as_choice(&self, value: Value) -> Option<(Value, [u64; 2])> {
        let ty = self.ty(value);
        if let Some((extension, condition)) = self.as_extended_bool(value) {
            return Some((condition, [if extension == CastOp::ZeroExtend { 1 } else { ty.scalar.all_ones() }, 0]));
        }
        let (condition, a, b) = self.as_select(value).filter(|choice| self.ty(choice.0).lanes == ty.lanes)?;
        Some((condition, [self.bits(a)?, self.bits(b)?]))
    }

    fn fold_compare_of_choice(&mut self, op: Comparison, a: Value, b: Value) -> Option<Value> {
        let scalar = self.ty(a).scalar;
        let outcome = |a: u64, b: u64| evaluate(Op::Compare(op), scalar, Scalar::Bool, &[a, b], None);
        let (condition, [if_true, if_false]) = match (self.as_choice(a), self.as_choice(b)) {
            (Some((first, [1, 0])), Some((second, [1, 0]))) if matches!(op, Eq | Ne) => {
                let differ = self.binary(BinaryOp::Xor, first, second);
                return Some(if op == Ne { differ } else { self.not(differ) });
            }
            (Some((condition, choices)), _) => (condition, choices.map(|bits| outcome(bits, self.bits(b)?))),
            (_, Some((condition, choices))) => (condition, choices.map(|bits| outcome(self.bits(a)?, bits))),
            _ => return None,
        };
        let [if_true, if_false] = [if_true?, if_false?].map(|bits| self.constant(self.ty(condition), bits));
        Some(self.select(condition, if_true, if_false))
    }

    fn fold_equality(&mut self, op: Comparison, a: Value, b: Value) -> Option<Value> {
        // What `x % 2 == 0` becomes for a signed `x`: whether rounding towards zero leaves it as it is.
        for (x, rounded) in [(a, b), (b, a)] {
            if let Some((biased, mask)) = self.as_binary_constant(rounded, BinaryOp::And)
                && let Some(bias) = self.partner(biased, BinaryOp::Add, x)
                && let low = !mask & self.ty(x).scalar.all_ones()
                && low & low.wrapping_add(1) == 0
                && self.range(bias).bits & mask == 0
            {
                let rest = self.binary_constant(BinaryOp::And, x, low);
                return Some(self.compare_constant(op, rest, 0));
            }
        }
        let bits = self.bits(b)?;
        match self.op(a) {
            Op::Binary(BinaryOp::Sub | BinaryOp::Xor) if bits == 0 => {
                Some(self.compare(op, self.arg(a, 0), self.arg(a, 1)))
            }
            // The sign bit, as `select` and `any` test it.
            Op::Binary(BinaryOp::LShr | BinaryOp::AShr)
                if bits == 0 && self.bits(self.arg(a, 1)) == Some((self.ty(a).scalar.bits() - 1).into()) =>
            {
                let negative = self.compare_constant(SLt, self.arg(a, 0), 0);
                Some(if op == Ne { negative } else { self.not(negative) })
            }
            _ => None,
        }
    }
}
