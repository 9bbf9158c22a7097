//! What rules build with. Each new instruction is folded in its turn.

use super::folder::Folder;
use crate::{BinaryOp, CastOp, Comparison, Flags, Op, Scalar, Type, UnaryOp, Value};

impl Folder<'_> {
    pub(super) fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.function.constant(ty, bits)
    }

    pub(super) fn unary(&mut self, op: UnaryOp, a: Value) -> Value {
        self.emit(Op::Unary(op), &[a], self.ty(a), Flags::NONE)
    }

    pub(super) fn not(&mut self, a: Value) -> Value {
        self.unary(UnaryOp::Not, a)
    }

    pub(super) fn binary_with(&mut self, op: BinaryOp, a: Value, b: Value, flags: Flags) -> Value {
        self.emit(Op::Binary(op), &[a, b], self.ty(a), flags)
    }

    pub(super) fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.binary_with(op, a, b, Flags::NONE)
    }

    pub(super) fn binary_constant_with(&mut self, op: BinaryOp, a: Value, bits: u64, flags: Flags) -> Value {
        let b = self.constant(self.ty(a), bits);
        self.binary_with(op, a, b, flags)
    }

    pub(super) fn binary_constant(&mut self, op: BinaryOp, a: Value, bits: u64) -> Value {
        self.binary_constant_with(op, a, bits, Flags::NONE)
    }

    pub(super) fn negate(&mut self, a: Value, flags: Flags) -> Value {
        let zero = self.constant(self.ty(a), 0);
        self.binary_with(BinaryOp::Sub, zero, a, flags)
    }

    pub(super) fn compare(&mut self, op: Comparison, a: Value, b: Value) -> Value {
        self.emit(Op::Compare(op), &[a, b], self.ty(a).with_scalar(Scalar::Bool), Flags::NONE)
    }

    pub(super) fn compare_constant(&mut self, op: Comparison, a: Value, bits: u64) -> Value {
        let b = self.constant(self.ty(a), bits);
        self.compare(op, a, b)
    }

    pub(super) fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        self.emit(Op::Select, &[condition, a, b], self.ty(a), Flags::NONE)
    }

    /// Keeps the number of lanes, and gives `a` itself when it already has the type.
    pub(super) fn cast(&mut self, op: CastOp, a: Value, to: Scalar) -> Value {
        let from = self.ty(a);
        if from.scalar == to { a } else { self.emit(Op::Cast(op), &[a], from.with_scalar(to), Flags::NONE) }
    }
}
