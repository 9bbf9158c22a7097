//! Appends instructions to a block, working out their types.

use crate::{
    Access, BinaryOp, Block, CastOp, Comparison, Edge, Flags, Function, Inst, Op, Position, Scalar, Terminator, Type,
    UnaryOp, Value,
};

pub struct Builder<'f> {
    pub function: &'f mut Function,
    /// Where instructions go.
    pub block: Block,
    /// Given to each new instruction.
    pub position: Position,
}

impl<'f> Builder<'f> {
    pub fn new(function: &'f mut Function, block: Block) -> Self {
        Self { function, block, position: Position::NONE }
    }

    pub fn ty(&self, value: Value) -> Type {
        self.function.ty(value)
    }

    pub fn push(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        self.push_with(op, args, ty, Flags::NONE)
    }

    pub fn push_with(&mut self, op: Op, args: &[Value], ty: Type, flags: Flags) -> Value {
        self.function.append(self.block, Inst { flags, position: self.position, ..Inst::new(op, args, ty) })
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.function.constant(ty, bits)
    }

    pub fn unary(&mut self, op: UnaryOp, a: Value) -> Value {
        self.push(Op::Unary(op), &[a], self.ty(a))
    }

    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.push(Op::Binary(op), &[a, b], self.ty(a))
    }

    pub fn binary_constant(&mut self, op: BinaryOp, a: Value, bits: u64) -> Value {
        let b = self.constant(self.ty(a), bits);
        self.binary(op, a, b)
    }

    pub fn compare(&mut self, comparison: Comparison, a: Value, b: Value) -> Value {
        self.push(Op::Compare(comparison), &[a, b], self.ty(a).with_scalar(Scalar::Bool))
    }

    pub fn compare_constant(&mut self, comparison: Comparison, a: Value, bits: u64) -> Value {
        let b = self.constant(self.ty(a), bits);
        self.compare(comparison, a, b)
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.push(Op::Select, &[condition, if_true, if_false], self.ty(if_true))
    }

    /// Gives `a` itself when it already has the type.
    pub fn cast(&mut self, op: CastOp, a: Value, ty: Type) -> Value {
        if self.ty(a) == ty { a } else { self.push(Op::Cast(op), &[a], ty) }
    }

    /// Truncates or extends integer lanes.
    pub fn resize(&mut self, a: Value, to: Scalar, signed: bool) -> Value {
        let from = self.ty(a);
        let op = match (to.bits() < from.scalar.bits(), signed) {
            (true, _) => CastOp::Truncate,
            (false, true) => CastOp::SignExtend,
            (false, false) => CastOp::ZeroExtend,
        };
        self.cast(op, a, from.with_scalar(to))
    }

    pub fn ptr_add(&mut self, pointer: Value, bytes: Value) -> Value {
        self.push(Op::PtrAdd, &[pointer, bytes], self.ty(pointer))
    }

    pub fn ptr_offset(&mut self, pointer: Value, bytes: i64) -> Value {
        if bytes == 0 {
            return pointer;
        }
        let bytes = self.constant(self.ty(pointer).with_scalar(Scalar::I64), bytes as u64);
        self.ptr_add(pointer, bytes)
    }

    pub fn splat(&mut self, scalar: Value, lanes: u16) -> Value {
        let ty = self.ty(scalar).with_lanes(lanes);
        match self.function[scalar].op {
            _ if lanes == 1 => scalar,
            op @ (Op::Const(_) | Op::Undef) => self.function.intern(op, ty),
            _ => self.push(Op::Splat, &[scalar], ty),
        }
    }

    pub fn build(&mut self, parts: &[Value]) -> Value {
        if let [only] = *parts {
            return only;
        }
        let lanes = parts.iter().map(|&part| self.ty(part).lanes).sum();
        self.push(Op::Build, parts, self.ty(parts[0]).with_lanes(lanes))
    }

    /// A scalar is its own lane 0.
    pub fn extract(&mut self, vector: Value, lane: u16) -> Value {
        let ty = self.ty(vector);
        if ty.is_vector() { self.push(Op::Extract(lane), &[vector], ty.element()) } else { vector }
    }

    pub fn insert(&mut self, vector: Value, lane: u16, scalar: Value) -> Value {
        self.push(Op::Insert(lane), &[vector, scalar], self.ty(vector))
    }

    /// Takes at least two lanes from two vectors.
    pub fn shuffle(&mut self, a: Value, b: Value, lanes: &[u64]) -> Value {
        let list = self.function.intern_lanes(lanes);
        self.push(Op::Shuffle(list), &[a, b], self.ty(a).with_lanes(lanes.len() as u16))
    }

    pub fn load(&mut self, ty: Type, pointer: Value, align: u32) -> Value {
        self.push(Op::Load(Access { align }), &[pointer], ty)
    }

    pub fn store(&mut self, pointer: Value, value: Value, align: u32) -> Value {
        self.push(Op::Store(Access { align }), &[pointer, value], Type::VOID)
    }

    pub fn terminate(&mut self, terminator: Terminator) {
        self.function[self.block].terminator = terminator;
    }

    pub fn jump(&mut self, target: Block, args: &[Value]) {
        self.terminate(Terminator::Jump(Edge::new(target, args)));
    }

    /// Branches to two blocks that have no parameters.
    pub fn branch(&mut self, condition: Value, if_true: Block, if_false: Block) {
        self.terminate(Terminator::Branch(condition, [Edge::new(if_true, &[]), Edge::new(if_false, &[])]));
    }
}
