//! Truth values. A comparison is made again next to each branch or selection that needs it, so flags live for one
//! instruction only.

use clc_ir::{BinaryOp, Comparison, Op, Scalar, Type, UnaryOp, Value};

use super::{Selector, shape_of, width};
use crate::codegen::x86::machine::{Inst, Reg, RegShape};
use crate::codegen::x86::opcode::general::{self, Alu};
use crate::codegen::x86::opcode::{Condition, float, lanes, masks, moves};

impl Selector<'_> {
    /// Sets the flags from a truth value, and gives the condition that means 1.
    pub(super) fn flags(&mut self, value: Value) -> Condition {
        let (value, inverted) = self.negation_of(value).map_or((value, false), |plain| (plain, true));
        let condition = match self.parts(value) {
            (Op::Compare(Comparison::FEq | Comparison::FNe), _) => self.test(value, value),
            (Op::Compare(_) | Op::AnyLane | Op::AllLanes, _) if self.is_near(value) => self.evaluate(value),
            (Op::Binary(BinaryOp::And), &[a, b]) if self.can_absorb(value) => self.test(a, b),
            _ => self.test(value, value),
        };
        if inverted { condition.inverse() } else { condition }
    }

    /// The value that this one is the bitwise complement of.
    pub(super) fn negation_of(&self, value: Value) -> Option<Value> {
        match self.parts(self.bits(value)) {
            (Op::Unary(UnaryOp::Not), &[a]) => Some(a),
            (Op::Binary(BinaryOp::Xor), &[a, b]) if self.is_all_ones(b) => Some(a),
            (Op::Binary(BinaryOp::Xor), &[a, b]) if self.is_all_ones(a) => Some(b),
            _ => None,
        }
    }

    /// `a & b` as `!first & second`.
    pub(super) fn and_not(&self, a: Value, b: Value) -> Option<(Value, Value)> {
        self.negation_of(a).map(|plain| (plain, b)).or_else(|| Some((self.negation_of(b)?, a)))
    }

    /// Gives the condition that means `a & b != 0`.
    fn test(&mut self, a: Value, b: Value) -> Condition {
        let bytes = width(self.ty(a));
        let inst = match self.immediate(b) {
            Some(bits) => Inst::new(general::TEST_IMMEDIATE, bytes).b(self.operand(a, general::TEST)).immediate(bits),
            None if a == b => Inst::new(general::TEST, bytes).a(self.reg(a)).b(self.reg(a)),
            None => self.with_sources(Inst::new(general::TEST, bytes), a, b),
        };
        self.emit(inst);
        Condition::NOT_EQUAL
    }

    fn evaluate(&mut self, value: Value) -> Condition {
        match self.parts(value) {
            (Op::Compare(comparison), &[a, b]) if self.ty(a).scalar.is_float() => self.compare_floats(comparison, a, b),
            (Op::Compare(comparison), &[a, b]) => self.compare_integers(comparison, a, b),
            (op, args) => match self.negation_of(args[0]) {
                Some(plain) if self.ty(plain) == self.ty(args[0]) && self.can_absorb(args[0]) => {
                    self.test_lanes(plain, op != Op::AllLanes).inverse()
                }
                _ => self.test_lanes(args[0], op == Op::AllLanes),
            },
        }
    }

    fn compare_integers(&mut self, comparison: Comparison, a: Value, b: Value) -> Condition {
        let (straight, mirrored) = match comparison {
            Comparison::Eq => (Condition::EQUAL, Condition::EQUAL),
            Comparison::Ne => (Condition::NOT_EQUAL, Condition::NOT_EQUAL),
            Comparison::SLt => (Condition::LESS, Condition::GREATER),
            Comparison::SLe => (Condition::NOT_GREATER, Condition::NOT_LESS),
            Comparison::ULt => (Condition::BELOW, Condition::ABOVE),
            _ => (Condition::NOT_ABOVE, Condition::NOT_BELOW),
        };
        let swaps = self.immediate(b).is_none() && (self.immediate(a).is_some() || self.loaded_from(a).is_some());
        let (a, b, condition) = if swaps { (b, a, mirrored) } else { (a, b, straight) };
        let bytes = width(self.ty(a));
        match (self.immediate(b), self.absorbed(a)) {
            (Some(0), Some((Op::Binary(BinaryOp::And), &[x, y]))) => drop(self.test(x, y)),
            (Some(0), _) if self.loaded_from(a).is_none() => drop(self.test(a, a)),
            (Some(number), _) => {
                let opcode = Alu::Compare.immediate(number);
                let operand = self.operand(a, opcode);
                self.emit(Inst::new(opcode, bytes).b(operand).immediate(number));
            }
            (None, _) => {
                let inst = self.with_sources(Inst::new(Alu::Compare.registers(), bytes), a, b);
                self.emit(inst);
            }
        }
        condition
    }

    /// A NaN sets the zero, carry and parity flags. So the operands are swapped, since "above" leaves that case out.
    fn compare_floats(&mut self, comparison: Comparison, a: Value, b: Value) -> Condition {
        let inst = self.with_sources(Inst::new(float::compare_to_flags(self.ty(a)), 16), b, a);
        self.emit(inst);
        match comparison {
            Comparison::FLt => Condition::ABOVE,
            Comparison::FLe => Condition::NOT_BELOW,
            Comparison::FEq | Comparison::FNe => Condition::EQUAL,
            _ => Condition::PARITY,
        }
    }

    /// Gives the condition that means that any lane of a mask is set, or that all are.
    fn test_lanes(&mut self, mask: Value, all: bool) -> Condition {
        let ty = self.ty(mask);
        let in_register = ty.scalar == Scalar::Bool;
        let (both, bytes) = if in_register { (masks::test_and(ty.lanes), 16) } else { (lanes::TEST_SIGNS, ty.bytes()) };
        let (opcode, a, b, condition) = match self.absorbed(mask) {
            Some((Op::Binary(BinaryOp::And), &[a, b])) if !all => match self.and_not(a, b) {
                Some((plain, other)) => (both, plain, other, Condition::NOT_BELOW),
                None => (both, a, b, Condition::NOT_EQUAL),
            },
            _ if !in_register || (all && ty.lanes < 8) => {
                let bits = self.mask_bits(mask);
                let full = (1 << ty.lanes) - 1;
                let test = Inst::new(general::TEST, 4).a(bits);
                self.emit(if all { Inst::new(Alu::Compare.immediate(full), 4).immediate(full) } else { test }.b(bits));
                return if all { Condition::EQUAL } else { Condition::NOT_EQUAL };
            }
            either => {
                let (a, b) = if let Some((Op::Binary(BinaryOp::Or), &[a, b])) = either { (a, b) } else { (mask, mask) };
                (masks::test_or(ty.lanes), a, b, if all { Condition::BELOW } else { Condition::NOT_EQUAL })
            }
        };
        let inst = Inst::new(opcode, bytes).a(self.reg(a)).b(self.reg(b));
        self.emit(inst);
        condition
    }

    pub(super) fn mask_bits(&mut self, mask: Value) -> Reg {
        let ty = self.ty(mask);
        let inst = if ty.scalar == Scalar::Bool {
            Inst::new(masks::to_general(ty.lanes), 16).b(self.reg(mask))
        } else {
            Inst::new(lanes::signs(ty), ty.bytes()).b(self.reg(self.sign_carrier(mask)))
        };
        self.define(RegShape::GENERAL, inst)
    }

    /// A comparison or a test of lanes as 0 or 1.
    pub(super) fn truth(&mut self, value: Value) -> Reg {
        let condition = self.evaluate(value);
        let zero = self.uniform(Type::I64, 0);
        let cleared = self.spare_copy(zero, RegShape::GENERAL);
        let result = self.in_place(general::set(condition), Type::I32, cleared, 0);
        let Op::Compare(comparison @ (Comparison::FEq | Comparison::FNe)) = self.parts(value).0 else { return result };
        let equal =
            self.define(RegShape::GENERAL, Inst::new(general::move_if(Condition::PARITY), 4).tied(result).b(zero));
        if comparison == Comparison::FEq { equal } else { self.in_place(Alu::Xor.immediate(1), Type::I32, equal, 1) }
    }

    pub(super) fn scalar_select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Reg {
        let ty = self.ty(if_true);
        if ty.scalar.is_float() {
            let mask = self.low_lane_mask(condition, ty);
            let opcode = if self.x86.avx512 { lanes::blend_by_mask(ty) } else { lanes::blend_by_sign(ty) };
            let inst = Inst::new(opcode, 16).a(self.reg(if_false)).b(self.reg(if_true)).mask(mask);
            return self.define(shape_of(ty), inst);
        }
        let holds = self.flags(condition);
        let is_plentiful = |value: Value| !self.can_absorb(value) && self.function.as_constant(value).is_none();
        // The tied value is destroyed, so it should be one that nothing else wants.
        let swaps = self.loaded_from(if_false).is_some() || (is_plentiful(if_false) && !is_plentiful(if_true));
        let (kept, moved, when) = if swaps { (if_true, if_false, holds.inverse()) } else { (if_false, if_true, holds) };
        self.binary(general::move_if(when), kept, moved)
    }

    /// A mask whose lowest lane is a truth value.
    fn low_lane_mask(&mut self, condition: Value, ty: Type) -> Reg {
        if let (Op::Compare(comparison), &[a, b]) = self.parts(condition)
            && self.is_near(condition)
            && self.ty(a).scalar.is_float()
            && (self.x86.avx512 || self.ty(a).bytes() >= ty.bytes())
        {
            return self.vector_compare(comparison, a, b, false, Reg::NONE);
        }
        let truth = self.reg(condition);
        if self.x86.avx512 {
            return self.define(RegShape::MASK, Inst::new(masks::FROM_GENERAL, 16).b(truth));
        }
        let filled = self.in_place(general::NEG, Type::I64, truth, 0);
        self.define(RegShape::vector(16), Inst::new(moves::FROM_GENERAL, 8).b(filled))
    }
}
