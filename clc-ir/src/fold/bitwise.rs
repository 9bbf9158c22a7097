//! Rules for logic, on integers and `Bool`, and for shifts and rotations.

use super::folder::Folder;
use crate::BinaryOp::{self, *};
use crate::{CastOp, Flags, Op, Scalar, UnaryOp, Value};

impl Folder<'_> {
    pub(super) fn fold_not(&mut self, a: Value) -> Option<Value> {
        match self.op(a) {
            Op::Undef => Some(a),
            Op::Unary(UnaryOp::Not) => Some(self.arg(a, 0)),
            // A mask's inverse is cheaper than a second comparison, and often free.
            Op::Compare(op) if !self.ty(a).is_vector() => {
                let (inverse, swap) = op.inverse()?;
                Some(self.compare(inverse, self.arg(a, usize::from(swap)), self.arg(a, usize::from(!swap))))
            }
            _ => {
                let (_, condition) = self.as_extended_bool(a).filter(|&(op, _)| op == CastOp::SignExtend)?;
                let inverse = self.not(condition);
                Some(self.cast(CastOp::SignExtend, inverse, self.ty(a).scalar))
            }
        }
    }

    pub(super) fn fold_logic(&mut self, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
        let ty = self.ty(a);
        if let Some(bits) = self.bits(b) {
            return self.fold_logic_constant(op, a, bits);
        }
        if a == b {
            return Some(if op == Xor { self.constant(ty, 0) } else { a });
        }
        for (x, y) in [(a, b), (b, a)] {
            match self.op(y) {
                Op::Unary(UnaryOp::Not) if self.arg(y, 0) == x => {
                    return Some(self.constant(ty, if op == And { 0 } else { u64::MAX }));
                }
                Op::Binary(inner @ (And | Or | Xor)) => match (op, inner, self.partner(y, inner, x)) {
                    (Xor, Xor, Some(rest)) => return Some(rest),
                    (And, And, Some(_)) | (Or, Or, Some(_)) => return Some(y),
                    (And, Or, Some(_)) | (Or, And, Some(_)) => return Some(x),
                    _ => {}
                },
                _ => {}
            }
        }
        if let Some(value) = self.fold_logic_of_extensions(op, a, b) {
            return Some(value);
        }
        if op == And { None } else { self.fold_complementary(a, b).or_else(|| self.fold_joined_parts(op, a, b)) }
    }

    /// `(x & y) | (x & !y)`, which is what joins the masks of a branch's two sides.
    fn fold_complementary(&self, a: Value, b: Value) -> Option<Value> {
        let (p, q) = self.as_binary(a, And)?;
        let is_inverse = |x: Value, y: Value| self.as_unary(x, UnaryOp::Not) == Some(y);
        [(p, q), (q, p)]
            .into_iter()
            .find_map(|(x, y)| self.partner(b, And, x).filter(|&z| is_inverse(y, z) || is_inverse(z, y)).map(|_| x))
    }

    fn fold_logic_of_extensions(&mut self, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
        let ty = self.ty(a);
        if let (Some((first, x)), Some((second, y))) = (self.as_extension(a), self.as_extension(b))
            && (first, self.ty(x)) == (second, self.ty(y))
            && matches!(self.ty(x).scalar, Scalar::Bool | Scalar::I32)
        {
            let narrow = self.binary(op, x, y);
            return Some(self.cast(first, narrow, ty.scalar));
        }
        None
    }

    fn fold_logic_constant(&mut self, op: BinaryOp, a: Value, bits: u64) -> Option<Value> {
        let ty = self.ty(a);
        let (ones, possible) = (ty.scalar.all_ones(), self.range(a).bits);
        match op {
            And if possible & !bits == 0 => return Some(a),
            And if possible & bits == 0 => return Some(self.constant(ty, 0)),
            Or | Xor if bits == 0 => return Some(a),
            Or if possible & !bits == 0 => return Some(self.constant(ty, bits)),
            Xor if bits == ones => return Some(self.not(a)),
            _ => {}
        }
        if let Some((x, first)) = self.as_binary_constant(a, op) {
            let merged = super::evaluate(Op::Binary(op), ty.scalar, ty.scalar, &[first, bits], None)?;
            return Some(self.binary_constant(op, x, merged));
        }
        match (op, self.as_extended_bool(a)) {
            (And, Some((_, condition))) if bits == 1 => {
                return Some(self.cast(CastOp::ZeroExtend, condition, ty.scalar));
            }
            (Xor, Some((CastOp::ZeroExtend, condition))) if bits == 1 => {
                let inverse = self.not(condition);
                return Some(self.cast(CastOp::ZeroExtend, inverse, ty.scalar));
            }
            (And, _) => {}
            _ => return None,
        }
        // An operand that cannot reach the mask's bits drops out.
        let reach = match self.op(a) {
            Op::Binary(Or | Xor) => bits,
            Op::Binary(Add) => u64::MAX >> bits.leading_zeros(),
            _ => return None,
        };
        let unseen = (0..2).find(|&index| self.range(self.arg(a, index)).bits & reach == 0)?;
        Some(self.binary_constant(And, self.arg(a, 1 - unseen), bits))
    }

    /// Rotations, and values put together again from their own parts, joined by `Or`, `Xor` or `Add`.
    pub(super) fn fold_joined_parts(&mut self, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
        let width = u64::from(self.ty(a).scalar.bits());
        if let (Some((x, first)), Some((y, second))) =
            (self.as_binary_constant(a, And), self.as_binary_constant(b, And))
        {
            return (x == y && first & second == 0).then(|| self.binary_constant(And, x, first | second));
        }
        let (left, right) = if self.op(a) == Op::Binary(Shl) { (a, b) } else { (b, a) };
        let ((x, up), (y, down)) = (self.as_binary(left, Shl)?, self.as_binary(right, LShr)?);
        let is_rest = |count: Value, rest: Value| {
            self.as_binary(rest, Sub)
                .is_some_and(|(whole, part)| part == count && self.bits(whole).is_some_and(|bits| bits % width == 0))
        };
        let is_rotation = match (self.bits(up), self.bits(down)) {
            (Some(up), Some(down)) => up < width && down < width && up + down == width,
            // A count of 0 gives `x op x`.
            _ => op == Or && (is_rest(up, down) || is_rest(down, up)),
        };
        (x == y && is_rotation).then(|| self.binary(RotateLeft, x, up))
    }

    pub(super) fn fold_shift(&mut self, op: BinaryOp, a: Value, b: Value, flags: Flags) -> Option<Value> {
        let scalar = self.ty(a).scalar;
        let width = u64::from(scalar.bits());
        if self.bits(a) == Some(0) {
            return Some(a);
        }
        if op == AShr && self.range(a).is_non_negative() {
            return Some(self.binary(LShr, a, b));
        }
        let Some(count) = self.bits(b) else {
            let (count, _) = self.as_binary_constant(b, And).filter(|&(_, mask)| !mask & (width - 1) == 0)?;
            return Some(self.binary_with(op, a, count, flags));
        };
        if count == 0 {
            return Some(a);
        }
        if count >= width {
            return Some(self.binary_constant_with(op, a, count % width, flags));
        }
        match (op, self.as_extended_bool(a)) {
            (AShr, Some((CastOp::SignExtend, _))) => return Some(a),
            (LShr, Some((CastOp::SignExtend, condition))) if count == width - 1 => {
                return Some(self.cast(CastOp::ZeroExtend, condition, scalar));
            }
            _ => {}
        }
        let Op::Binary(inner) = self.op(a) else { return None };
        let (x, y) = (self.arg(a, 0), self.arg(a, 1));
        let is_union = inner == Or || (inner == Add && self.range(x).bits & self.range(y).bits == 0);
        if op == LShr && is_union {
            let kept = [(x, y), (y, x)].into_iter().find(|&(_, other)| self.range(other).bits >> count == 0)?;
            return Some(self.binary(LShr, kept.0, b));
        }
        let first = self.bits(y)?;
        let total = first % width + count;
        Some(match (op, inner) {
            (Shl, Mul) => self.merge_constants(Mul, x, [first, 1 << count], flags & self.flags(a)),
            (Shl, Shl) | (LShr, LShr) if total >= width => self.constant(self.ty(a), 0),
            (Shl, Shl) | (LShr, LShr) => self.binary_constant_with(op, x, total, flags & self.flags(a)),
            (AShr, AShr) => self.binary_constant(op, x, total.min(width - 1)),
            (RotateLeft, RotateLeft) => self.binary_constant(op, x, total % width),
            (LShr, Shl) if first == count => self.binary_constant(And, x, scalar.all_ones() >> count),
            (Shl, LShr | AShr) if first == count => self.binary_constant(And, x, u64::MAX << count),
            _ => return None,
        })
    }
}
