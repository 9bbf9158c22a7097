//! Rules for `Select`.

use super::folder::Folder;
use crate::{BinaryOp, CastOp, Comparison, Op, Scalar, UnaryOp, Value};

impl Folder<'_> {
    pub(super) fn as_select(&self, value: Value) -> Option<(Value, Value, Value)> {
        matches!(self.op(value), Op::Select).then(|| (self.arg(value, 0), self.arg(value, 1), self.arg(value, 2)))
    }

    pub(super) fn fold_select(&mut self, condition: Value, a: Value, b: Value) -> Option<Value> {
        if a == b || self.op(b) == Op::Undef {
            return Some(a);
        }
        if self.op(a) == Op::Undef {
            return Some(b);
        }
        if let Some(outcome) = self.outcome(condition) {
            return Some(if outcome { a } else { b });
        }
        if let Some(inverse) = self.as_unary(condition, UnaryOp::Not) {
            return Some(self.select(inverse, b, a));
        }
        if let Some((inner, if_true, _)) = self.as_select(a)
            && (inner == condition || self.partner(condition, BinaryOp::And, inner).is_some())
        {
            return Some(self.select(condition, if_true, b));
        }
        if let Some((_, _, if_false)) = self.as_select(b).filter(|inner| inner.0 == condition) {
            return Some(self.select(condition, a, if_false));
        }
        if self.ty(condition).lanes != self.ty(a).lanes {
            return None;
        }
        self.fold_select_of_constant(condition, a, b).or_else(|| self.fold_select_of_compare(condition, a, b))
    }

    fn fold_select_of_constant(&mut self, condition: Value, a: Value, b: Value) -> Option<Value> {
        let scalar = self.ty(a).scalar;
        let (if_true, if_false) = (self.bits(a), self.bits(b));
        if scalar == Scalar::Bool {
            let if_true = if a == condition { Some(1) } else { if_true };
            let if_false = if b == condition { Some(0) } else { if_false };
            let (op, inverted, other) = match (if_true, if_false) {
                (Some(1), _) => (BinaryOp::Or, false, b),
                (_, Some(0)) => (BinaryOp::And, false, a),
                (Some(_), _) => (BinaryOp::And, true, b),
                (_, Some(_)) => (BinaryOp::Or, true, a),
                _ => return None,
            };
            let condition = if inverted { self.not(condition) } else { condition };
            return Some(self.binary(op, condition, other));
        }
        if let Some((extension, _)) = self.as_extended_bool(a).or(self.as_extended_bool(b)) {
            let (a, b) = (self.as_flag(a, extension)?, self.as_flag(b, extension)?);
            let flag = self.select(condition, a, b);
            return Some(self.cast(extension, flag, scalar));
        }
        let (if_true, if_false) = (if_true?, if_false?);
        let extension = match if_true.max(if_false) {
            _ if !scalar.is_int() || if_true.min(if_false) != 0 => return None,
            1 => CastOp::ZeroExtend,
            set if set == scalar.all_ones() => CastOp::SignExtend,
            _ => return None,
        };
        let condition = if if_true == 0 { self.not(condition) } else { condition };
        Some(self.cast(extension, condition, scalar))
    }

    /// The `Bool` that a value is this extension of.
    fn as_flag(&mut self, value: Value, extension: CastOp) -> Option<Value> {
        let ty = self.ty(value);
        let set = if extension == CastOp::ZeroExtend { 1 } else { ty.scalar.all_ones() };
        match self.bits(value) {
            Some(bits) if bits == 0 || bits == set => Some(self.constant(ty.with_scalar(Scalar::Bool), bits)),
            _ => self.as_extended_bool(value).filter(|found| found.0 == extension).map(|(_, flag)| flag),
        }
    }

    /// Minimum, maximum and absolute value.
    fn fold_select_of_compare(&mut self, condition: Value, a: Value, b: Value) -> Option<Value> {
        let Op::Compare(op) = self.op(condition) else { return None };
        let (low, high) = (self.arg(condition, 0), self.arg(condition, 1));
        let ty = self.ty(a);
        if ty.scalar.is_ptr() {
            return None;
        }
        // Small integers are compared as `int`s, but fill a vector better as they are.
        let (op, low, high) = match (op, self.as_extension(low), self.as_extension(high)) {
            _ if self.ty(low) == ty => (op, low, high),
            (Comparison::SLt | Comparison::SLe, Some((first, low)), Some((second, high))) if first == second => {
                (if first == CastOp::SignExtend { Comparison::SLe } else { Comparison::ULe }, low, high)
            }
            _ => return None,
        };
        if self.ty(low) != ty || self.ty(high) != ty || ty.scalar == Scalar::Bool {
            return None;
        }
        // `x <= c` has become `x < c + 1`, and `c <= x` has become `c - 1 < x`.
        let is_near = |tested: Value, arm: Value, step: u64| {
            let adjacent = self.bits(tested).zip(self.bits(arm)).is_some_and(|(tested, arm)| {
                tested.wrapping_add(step) & ty.scalar.all_ones() == arm
                    && matches!(op, Comparison::SLt | Comparison::ULt)
            });
            tested == arm || adjacent
        };
        let picks = |lesser: Value, greater: Value| {
            (low == lesser && is_near(high, greater, u64::MAX)) || (high == greater && is_near(low, lesser, 1))
        };
        let extreme = match (op, picks(a, b), picks(b, a)) {
            (Comparison::Eq, true, _) | (Comparison::Eq, _, true) => return Some(b),
            (Comparison::Ne, true, _) | (Comparison::Ne, _, true) => return Some(a),
            (Comparison::SLt | Comparison::SLe, true, _) => BinaryOp::SMin,
            (Comparison::SLt | Comparison::SLe, _, true) => BinaryOp::SMax,
            (Comparison::ULt | Comparison::ULe, true, _) => BinaryOp::UMin,
            (Comparison::ULt | Comparison::ULe, _, true) => BinaryOp::UMax,
            (Comparison::FLt, true, _) => BinaryOp::FMin,
            (Comparison::FLt, _, true) => BinaryOp::FMax,
            (Comparison::SLt, ..) => {
                let signed = |value: Value| self.function.as_signed_constant(value);
                let if_negative = low == b && matches!(signed(high), Some(0 | 1)) && self.as_negation(a) == Some(b);
                let if_positive = high == a && matches!(signed(low), Some(0 | -1)) && self.as_negation(b) == Some(a);
                return (if_negative || if_positive).then(|| self.unary(UnaryOp::Abs, if if_negative { b } else { a }));
            }
            _ => return None,
        };
        Some(self.binary(extreme, a, b))
    }
}
