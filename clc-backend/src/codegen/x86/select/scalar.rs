//! Integer arithmetic in general registers. The upper half of a 32-bit value's register holds anything, but a truth
//! value is 0 or 1 in all 64 bits.

use clc_ir::{BinaryOp, Op, Scalar, Type, UnaryOp, Value};

use super::{Selector, width};
use crate::codegen::x86::machine::{Action, Inst, Operand, OperandKind, RAX, RCX, RDX, Reg, RegShape};
use crate::codegen::x86::opcode::Opcode;
use crate::codegen::x86::opcode::general::{self, Alu};

impl Selector<'_> {
    /// An instruction that works on its result's register in place.
    pub(super) fn in_place(&mut self, opcode: Opcode, ty: Type, reg: Reg, immediate: i32) -> Reg {
        self.define(RegShape::GENERAL, Inst::new(opcode, width(ty)).tied(reg).immediate(immediate))
    }

    pub(super) fn scalar_unary(&mut self, op: UnaryOp, a: Value) -> Reg {
        let ty = self.ty(a);
        let (opcode, immediate) = match op {
            UnaryOp::LeadingZeros => return self.unary(general::LZCNT, a),
            UnaryOp::TrailingZeros => return self.unary(general::TZCNT, a),
            UnaryOp::PopCount => return self.unary(general::POPCNT, a),
            UnaryOp::Not if ty == Type::BOOL => (Alu::Xor.immediate(1), 1),
            UnaryOp::Not => (general::NOT, 0),
            UnaryOp::Neg => (general::NEG, 0),
            _ => unreachable!("{op:?} on an integer is not legal"),
        };
        let a = self.reg(a);
        self.in_place(opcode, ty, a, immediate)
    }

    pub(super) fn scalar_binary(&mut self, value: Value, op: BinaryOp, a: Value, b: Value) -> Reg {
        let (a, b) = if op.is_commutative() && self.function.as_constant(a).is_some() { (b, a) } else { (a, b) };
        match op {
            BinaryOp::Add => self.add(value, a, b),
            BinaryOp::Sub if self.is_zero(a) => self.scalar_unary(UnaryOp::Neg, b),
            BinaryOp::Sub if self.immediate(b).is_some() => self.add_constant(value, Alu::Sub, a, b),
            BinaryOp::Sub => self.alu(Alu::Sub, a, b),
            BinaryOp::And => self.and(a, b),
            BinaryOp::Or => self.alu(Alu::Or, a, b),
            BinaryOp::Xor => self.alu(Alu::Xor, a, b),
            BinaryOp::Mul => self.multiply(a, b),
            BinaryOp::Shl => self.shift(general::SHL, general::SHLX, a, b),
            BinaryOp::LShr => self.shift(general::SHR, general::SHRX, a, b),
            BinaryOp::AShr => self.shift(general::SAR, general::SARX, a, b),
            BinaryOp::RotateLeft => self.rotate(a, b),
            _ => self.double_width(op, a, b),
        }
    }

    fn alu(&mut self, alu: Alu, a: Value, b: Value) -> Reg {
        let Some(immediate) = self.immediate(b) else { return self.binary(alu.registers(), a, b) };
        let reg = self.reg(a);
        self.in_place(alu.immediate(immediate), self.ty(a), reg, immediate)
    }

    fn add(&mut self, value: Value, a: Value, b: Value) -> Reg {
        if self.immediate(b).is_some() {
            return self.add_constant(value, Alu::Add, a, b);
        }
        let is_part = |term: Value| match self.parts(term) {
            (Op::SlotAddress(_), _) => true,
            _ => self.can_absorb(term) && self.scaled(term).is_some(),
        };
        if is_part(a) || is_part(b) {
            let address = self.sum(a, b, 0);
            return self.apply(general::LEA, self.ty(a), Reg::NONE, address);
        }
        self.alu(Alu::Add, a, b)
    }

    fn add_constant(&mut self, value: Value, alu: Alu, a: Value, b: Value) -> Reg {
        let immediate = self.immediate(b).filter(|immediate| immediate.unsigned_abs() < 1 << 28);
        let Some(immediate) = immediate else { return self.alu(alu, a, b) };
        let displacement = if alu == Alu::Sub { -immediate } else { immediate };
        let address = match self.parts(a) {
            (Op::SlotAddress(_), _) => self.address(value),
            (Op::Binary(BinaryOp::Add), &[x, y]) if self.can_absorb(a) => self.sum(x, y, displacement),
            _ => Operand { kind: OperandKind::Memory, displacement, ..self.reg(a).into() },
        };
        self.apply(general::LEA, self.ty(a), Reg::NONE, address)
    }

    fn and(&mut self, a: Value, b: Value) -> Reg {
        let ty = self.ty(a);
        let extension = match self.function.as_constant(b) {
            Some(0xff) => Some(general::extend(Scalar::I8, false)),
            Some(0xffff) => Some(general::extend(Scalar::I16, false)),
            Some(0xffff_ffff) => Some(general::MOV),
            _ => None,
        };
        if let Some(opcode) = extension {
            let operand = self.operand(a, opcode);
            return self.apply(opcode, Type::I32, Reg::NONE, operand);
        }
        for (changed, other) in [(a, b), (b, a)] {
            let is_predecessor = |x, step, by| x == other && self.immediate(step) == Some(by);
            match self.absorbed(changed) {
                Some((Op::Unary(UnaryOp::Not), &[plain])) => return self.binary(general::ANDN, plain, other),
                Some((Op::Binary(BinaryOp::Add), &[x, step])) if is_predecessor(x, step, -1) => {
                    return self.unary(general::BLSR, x);
                }
                Some((Op::Binary(BinaryOp::Sub), &[x, step])) if is_predecessor(x, step, 1) => {
                    return self.unary(general::BLSR, x);
                }
                _ => {}
            }
        }
        match self.function.as_constant(b) {
            // A 32-bit instruction clears the upper half too.
            Some(bits) if ty == Type::I64 && bits >> 31 == 1 => {
                let reg = self.reg(a);
                self.in_place(Alu::And.immediate(bits as i32), Type::I32, reg, bits as i32)
            }
            _ => self.alu(Alu::And, a, b),
        }
    }

    fn multiply(&mut self, a: Value, b: Value) -> Reg {
        let ty = self.ty(a);
        match self.immediate(b) {
            Some(factor @ (2 | 3 | 5 | 9)) => {
                let reg = self.reg(a);
                let shift = (factor - 1).trailing_zeros() as u8;
                self.apply(
                    general::LEA,
                    ty,
                    Reg::NONE,
                    Operand { kind: OperandKind::Memory, index: reg, shift, ..reg.into() },
                )
            }
            Some(factor @ 4..) if factor.count_ones() == 1 => {
                let reg = self.reg(a);
                self.in_place(general::SHL, ty, reg, factor.trailing_zeros() as i32)
            }
            Some(factor) => {
                let operand = self.operand(a, general::IMUL_IMMEDIATE);
                self.apply_with(general::IMUL_IMMEDIATE, ty, Reg::NONE, operand, factor)
            }
            None => self.binary(general::IMUL, a, b),
        }
    }

    /// The processor takes a count modulo the width itself.
    fn count(&self, count: Value) -> Value {
        let modulus = u64::from(self.ty(count).scalar.bits() - 1);
        match self.parts(count) {
            (Op::Binary(BinaryOp::And), &[a, b]) if self.function.as_constant(b) == Some(modulus) => a,
            _ => count,
        }
    }

    fn constant_count(&self, count: Value) -> Option<i32> {
        self.function.as_constant(count).map(|bits| (bits % u64::from(self.ty(count).scalar.bits())) as i32)
    }

    fn shift(&mut self, by_immediate: Opcode, by_register: Opcode, a: Value, count: Value) -> Reg {
        match self.constant_count(count) {
            Some(0) => self.unary(general::MOV, a),
            Some(count) => {
                let reg = self.reg(a);
                self.in_place(by_immediate, self.ty(a), reg, count)
            }
            None => self.binary(by_register, self.count(count), a),
        }
    }

    fn rotate(&mut self, a: Value, count: Value) -> Reg {
        let ty = self.ty(a);
        if let Some(count) = self.constant_count(count) {
            let operand = self.operand(a, general::RORX);
            return self.apply_with(general::RORX, ty, Reg::NONE, operand, -count & (ty.scalar.bits() as i32 - 1));
        }
        let (a, count) = (self.reg(a), self.reg(self.count(count)));
        self.pin(RCX, count);
        let result = self.in_place(general::ROL_BY_CL, ty, a, 0);
        self.emit(Inst::pseudo(Action::Take(RCX)));
        result
    }

    /// The operations on the pair `rdx:rax`.
    fn double_width(&mut self, op: BinaryOp, a: Value, b: Value) -> Reg {
        let (opcode, result) = match op {
            BinaryOp::SMulHigh => (general::IMUL_WIDE, RDX),
            BinaryOp::UMulHigh => (general::MUL_WIDE, RDX),
            BinaryOp::SDiv => (general::IDIV, RAX),
            BinaryOp::UDiv => (general::DIV, RAX),
            BinaryOp::SRem => (general::IDIV, RDX),
            BinaryOp::URem => (general::DIV, RDX),
            _ => unreachable!("{op:?} on an integer is not legal"),
        };
        let bytes = width(self.ty(a));
        let (low, operand) = (self.reg(a), self.operand(b, opcode));
        let high = if opcode == general::DIV { self.uniform(Type::I64, 0) } else { Reg::NONE };
        self.pin(RAX, low);
        self.pin(RDX, high);
        if opcode == general::IDIV {
            self.emit(Inst::new(general::SPREAD_SIGN, bytes));
        }
        self.emit(Inst::new(opcode, bytes).b(operand));
        self.take(result)
    }
}
