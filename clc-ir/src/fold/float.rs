//! Rules for floating point. Without `RELAXED`, each keeps every result but the sign and payload of a NaN.

use super::evaluate::float_value;
use super::folder::Folder;
use crate::BinaryOp::{self, *};
use crate::UnaryOp::{self, *};
use crate::{CastOp, Comparison, Flags, Op, Precision, Scalar, Value};

fn is_normal(scalar: Scalar, number: f64) -> bool {
    match scalar.precision() {
        Some(Precision::Single) => (number as f32).is_normal(),
        Some(Precision::Double) => number.is_normal(),
        None => false,
    }
}

impl Folder<'_> {
    fn number(&self, value: Value) -> Option<f64> {
        float_value(self.ty(value).scalar, self.bits(value)?)
    }

    fn binary_number(&mut self, op: BinaryOp, a: Value, number: f64, flags: Flags) -> Value {
        let b = self.function.float_constant(self.ty(a), number);
        self.binary_with(op, a, b, flags)
    }

    pub(super) fn fold_float_unary(&mut self, op: UnaryOp, a: Value) -> Option<Value> {
        match (op, self.op(a)) {
            (FNeg, Op::Unary(FNeg)) => Some(self.arg(a, 0)),
            (FAbs, Op::Unary(FNeg | FAbs)) => Some(self.unary(FAbs, self.arg(a, 0))),
            (
                Floor | Ceil | Trunc | Rint,
                Op::Unary(Floor | Ceil | Trunc | Rint) | Op::Cast(CastOp::SignedToFloat | CastOp::UnsignedToFloat),
            ) => Some(a),
            _ => None,
        }
    }

    pub(super) fn fold_float_binary(&mut self, op: BinaryOp, a: Value, b: Value, flags: Flags) -> Option<Value> {
        if let Some(number) = self.number(b) {
            return self.fold_float_constant(op, a, number, flags);
        }
        match (op, self.as_unary(a, FNeg), self.as_unary(b, FNeg)) {
            (FAdd, _, Some(y)) => Some(self.binary_with(FSub, a, y, flags)),
            (FAdd, Some(x), _) => Some(self.binary_with(FSub, b, x, flags)),
            (FSub, _, Some(y)) => Some(self.binary_with(FAdd, a, y, flags)),
            (FMul | FDiv, Some(x), Some(y)) => Some(self.binary_with(op, x, y, flags)),
            (FMin | FMax, ..) if a == b => Some(a),
            (FSub, ..) if a == b && flags.contains(Flags::RELAXED) => Some(self.constant(self.ty(a), 0)),
            _ => None,
        }
    }

    fn fold_float_constant(&mut self, op: BinaryOp, a: Value, number: f64, flags: Flags) -> Option<Value> {
        let scalar = self.ty(a).scalar;
        let relaxed = flags.contains(Flags::RELAXED);
        match op {
            FSub if !number.is_nan() => Some(self.binary_number(FAdd, a, -number, flags)),
            FAdd if number == 0.0 && (relaxed || number.is_sign_negative()) => Some(a),
            FMul if number == 1.0 => Some(a),
            FMul if number == -1.0 => Some(self.unary(FNeg, a)),
            FMul if number == 0.0 && relaxed => Some(self.constant(self.ty(a), 0)),
            FMul if !number.is_nan() && self.op(a) == Op::Unary(FNeg) => {
                Some(self.binary_number(FMul, self.arg(a, 0), -number, flags))
            }
            FDiv => {
                let is_power_of_two = number.to_bits() << 12 == 0;
                ((relaxed || is_power_of_two) && is_normal(scalar, 1.0 / number))
                    .then(|| self.binary_number(FMul, a, 1.0 / number, flags))
            }
            FAdd | FMul if relaxed && self.flags(a).contains(Flags::RELAXED) => {
                let (x, first) = self.as_binary(a, op)?;
                let merged = if op == FAdd { self.number(first)? + number } else { self.number(first)? * number };
                // Adding and subtracting one constant is how programs round, so a sum of 0 is left alone.
                is_normal(scalar, merged).then(|| self.binary_number(op, x, merged, flags))
            }
            _ => None,
        }
    }

    pub(super) fn fold_multiply_add(&mut self, op: Op, [a, b, c]: [Value; 3], flags: Flags) -> Option<Value> {
        let relaxed = flags.contains(Flags::RELAXED);
        if self.bits(a).is_some() && self.bits(b).is_none() {
            return Some(self.emit(op, &[b, a, c], self.ty(a), flags));
        }
        if self.number(c).is_some_and(|number| number == 0.0 && (relaxed || number.is_sign_negative())) {
            return Some(self.binary_with(FMul, a, b, flags));
        }
        let factor = self.number(b)?;
        // Where the product is exact, rounding it on its own changes nothing.
        let is_short = |number: f64| number.to_bits() << 23 == 0 && (1e-15..1e15).contains(&number.abs());
        let has_exact_product = self.number(a).is_some_and(|other| relaxed || (is_short(other) && is_short(factor)));
        (factor.abs() == 1.0 || factor == 0.0 && relaxed || has_exact_product).then(|| {
            let product = self.binary_with(FMul, a, b, flags);
            self.binary_with(FAdd, product, c, flags)
        })
    }

    /// The `F32` that an `F64` value is exactly equal to.
    fn as_single(&mut self, value: Value) -> Option<Value> {
        match self.number(value) {
            Some(number) if f64::from(number as f32) == number && !(number as f32).is_subnormal() => {
                Some(self.function.float_constant(self.ty(value).with_scalar(Scalar::F32), number))
            }
            _ => self.as_cast(value, CastOp::FloatResize).filter(|&narrow| self.ty(narrow).scalar == Scalar::F32),
        }
    }

    fn is_scaled_integer(&self, product: Value) -> bool {
        let is_modest_power = |number: f64| number.to_bits() << 12 == 0 && (1e-25..1e15).contains(&number.abs());
        matches!(self.op(self.arg(product, 0)), Op::Cast(CastOp::SignedToFloat | CastOp::UnsignedToFloat))
            && self.number(self.arg(product, 1)).is_some_and(is_modest_power)
    }

    /// One operation in `F64` on `F32` values, as `x * 0.5` gives. Rounding twice is harmless with so many more digits.
    pub(super) fn fold_float_narrowing(&mut self, a: Value) -> Option<Value> {
        match self.op(a) {
            Op::Cast(CastOp::FloatResize) => Some(self.arg(a, 0)),
            Op::Cast(op @ (CastOp::SignedToFloat | CastOp::UnsignedToFloat)) => {
                let integer = self.arg(a, 0);
                (self.ty(integer).scalar != Scalar::I64).then(|| self.cast(op, integer, Scalar::F32))
            }
            Op::Unary(op) => self.as_single(self.arg(a, 0)).map(|x| self.unary(op, x)),
            // A random integer scaled by a power of two, which rounds the same before and after.
            Op::Binary(FMul) if self.is_scaled_integer(a) => {
                let [x, y] = [0, 1].map(|index| self.cast(CastOp::FloatResize, self.arg(a, index), Scalar::F32));
                Some(self.binary_with(FMul, x, y, self.flags(a)))
            }
            Op::Binary(op) => {
                let (x, y) = (self.as_single(self.arg(a, 0))?, self.as_single(self.arg(a, 1))?);
                Some(self.binary_with(op, x, y, self.flags(a)))
            }
            _ => None,
        }
    }

    pub(super) fn fold_float_compare(&mut self, op: Comparison, a: Value, b: Value, flags: Flags) -> Option<Value> {
        let ty = self.ty(a);
        let mask = ty.with_scalar(Scalar::Bool);
        if [a, b].into_iter().any(|arg| self.number(arg).is_some_and(f64::is_nan)) {
            return Some(self.constant(mask, matches!(op, Comparison::FNe | Comparison::FUnordered).into()));
        }
        if a == b && op == Comparison::FLt {
            return Some(self.constant(mask, 0));
        }
        if ty.scalar != Scalar::F64 || ![a, b].into_iter().any(|arg| self.as_cast(arg, CastOp::FloatResize).is_some()) {
            return None;
        }
        let args = [self.as_single(a)?, self.as_single(b)?];
        Some(self.emit(Op::Compare(op), &args, mask, flags))
    }
}
