//! What rules match with.

use super::folder::Folder;
use crate::{BinaryOp, CastOp, Flags, Op, Scalar, Type, UnaryOp, Value};

impl Folder<'_> {
    pub(super) fn ty(&self, value: Value) -> Type {
        self.function.ty(value)
    }

    pub(super) fn op(&self, value: Value) -> Op {
        self.function[value].op
    }

    pub(super) fn flags(&self, value: Value) -> Flags {
        self.function[value].flags
    }

    pub(super) fn arg(&self, value: Value, index: usize) -> Value {
        self.function[value].args[index]
    }

    pub(super) fn bits(&self, value: Value) -> Option<u64> {
        self.function.as_constant(value)
    }

    pub(super) fn constant_lane(&self, value: Value, lane: u16) -> Option<u64> {
        match self.op(value) {
            Op::ConstLanes(list) => Some(self.function.lanes(list)[usize::from(lane)]),
            _ => self.bits(value),
        }
    }

    pub fn as_unary(&self, value: Value, op: UnaryOp) -> Option<Value> {
        matches!(self.op(value), Op::Unary(found) if found == op).then(|| self.arg(value, 0))
    }

    pub(super) fn as_cast(&self, value: Value, op: CastOp) -> Option<Value> {
        matches!(self.op(value), Op::Cast(found) if found == op).then(|| self.arg(value, 0))
    }

    pub(super) fn as_binary(&self, value: Value, op: BinaryOp) -> Option<(Value, Value)> {
        self.function.as_binary(value, op)
    }

    pub(super) fn as_binary_constant(&self, value: Value, op: BinaryOp) -> Option<(Value, u64)> {
        self.as_binary(value, op).and_then(|(a, b)| Some((a, self.bits(b)?)))
    }

    /// The other operand, if `value` is `op` on `operand` and another.
    pub(super) fn partner(&self, value: Value, op: BinaryOp, operand: Value) -> Option<Value> {
        let (a, b) = self.as_binary(value, op)?;
        if a == operand { Some(b) } else { (b == operand).then_some(a) }
    }

    /// Either kind of integer extension, and its operand.
    pub(super) fn as_extension(&self, value: Value) -> Option<(CastOp, Value)> {
        match self.op(value) {
            Op::Cast(op @ (CastOp::ZeroExtend | CastOp::SignExtend)) => Some((op, self.arg(value, 0))),
            _ => None,
        }
    }

    pub(super) fn as_extended_bool(&self, value: Value) -> Option<(CastOp, Value)> {
        self.as_extension(value).filter(|&(_, narrow)| self.ty(narrow).scalar == Scalar::Bool)
    }
}
