//! Floating-point arithmetic, on scalars and vectors alike.

use clc_ir::{BinaryOp, Op, Type, UnaryOp, Value};

use super::{Selector, shape_of, width};
use crate::codegen::x86::machine::{A, B, Inst, Reg, TIED};
use crate::codegen::x86::opcode::{Opcode, float, lanes};

/// In a rounding mode: do not report an inexact result.
const QUIETLY: i32 = 8;

impl Selector<'_> {
    pub(super) fn float_unary(&mut self, op: UnaryOp, a: Value) -> Reg {
        let ty = self.ty(a);
        let sign = 1 << (ty.scalar.bits() - 1);
        let (opcode, mode) = match op {
            UnaryOp::FNeg => return self.change_sign(lanes::xor(ty), a, sign),
            UnaryOp::FAbs => return self.change_sign(lanes::and(ty), a, sign - 1),
            UnaryOp::RoundToHalf => return self.round_to_half(a),
            UnaryOp::Sqrt => (float::sqrt(ty), 0),
            UnaryOp::RecipEstimate => (float::estimate(ty, false, self.x86.avx512), 0),
            UnaryOp::RsqrtEstimate => (float::estimate(ty, true, self.x86.avx512), 0),
            UnaryOp::Rint => (float::round(ty), QUIETLY),
            UnaryOp::Floor => (float::round(ty), QUIETLY | 1),
            UnaryOp::Ceil => (float::round(ty), QUIETLY | 2),
            UnaryOp::Trunc => (float::round(ty), QUIETLY | 3),
            _ => unreachable!("{op:?} on a float is not legal"),
        };
        self.float_of(opcode, a, ty, mode)
    }

    /// An operation of one floating-point source. A scalar form takes its other lanes from a second source, and to name
    /// the same one again spares it a wait for something else.
    pub(super) fn float_of(&mut self, opcode: Opcode, a: Value, result: Type, immediate: i32) -> Reg {
        let ty = self.ty(a);
        let (others, operand) =
            if ty.is_vector() { (Reg::NONE, self.operand(a, opcode)) } else { (self.reg(a), self.reg(a).into()) };
        let inst = Inst::new(opcode, width(ty).max(width(result))).a(others).b(operand).immediate(immediate);
        self.define(shape_of(result), inst)
    }

    fn change_sign(&mut self, opcode: Opcode, a: Value, bits: u64) -> Reg {
        let ty = self.ty(a);
        let (a, bits) = (self.reg(a), self.uniform(ty, bits));
        self.apply(opcode, ty, a, bits)
    }

    pub(super) fn float_binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Reg {
        let ty = self.ty(a);
        let opcode = match op {
            BinaryOp::FAdd => float::add(ty),
            BinaryOp::FSub => float::sub(ty),
            BinaryOp::FMul => float::mul(ty),
            BinaryOp::FDiv => float::div(ty),
            BinaryOp::FScale => float::scale(ty),
            BinaryOp::FMin => float::min(ty),
            BinaryOp::FMax => float::max(ty),
            _ => unreachable!("{op:?} on a float is not legal"),
        };
        self.binary(opcode, a, b)
    }

    fn without_negation(&self, value: Value) -> (Value, bool) {
        match self.parts(value) {
            (Op::Unary(UnaryOp::FNeg), &[plain]) => (plain, true),
            _ => (value, false),
        }
    }

    /// The allocator chooses again which source to destroy, once it knows which are needed later.
    pub(super) fn multiply_add(&mut self, a: Value, b: Value, c: Value) -> Reg {
        let ty = self.ty(a);
        let [(a, a_negated), (b, b_negated), (c, c_negated)] = [a, b, c].map(|value| self.without_negation(value));
        let opcode = float::multiply_add(ty, a_negated != b_negated, c_negated);
        let inst = self.with_three_sources(Inst::new(opcode, width(ty)), opcode, [c, a, b]);
        self.define(shape_of(ty), inst)
    }

    /// Gives `TIED`, `A` and `B` to an instruction that takes them in any order, so that one can stay in memory.
    pub(super) fn with_three_sources(&mut self, mut inst: Inst, opcode: Opcode, mut sources: [Value; 3]) -> Inst {
        let in_memory =
            [B, A, TIED].into_iter().find(|position| self.in_memory(sources[position - TIED], opcode).is_some());
        if let Some(position @ (TIED | A)) = in_memory {
            inst.regs[TIED..=B].fill(Reg::ANY);
            inst.try_swap(position, B);
            sources.swap(position - TIED, B - TIED);
        }
        inst.tied(self.reg(sources[0])).a(self.reg(sources[1])).b(self.operand(sources[2], opcode))
    }
}
