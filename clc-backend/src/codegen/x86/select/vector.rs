//! Integer arithmetic, comparison and selection on vectors.

use clc_ir::{BinaryOp, CastOp, Comparison, HalfOp, Op, Type, UnaryOp, Value};

use super::{Selector, shape_of, width};
use crate::codegen::x86::machine::{A, B, Inst, MASK, RESULT, Reg, RegShape, TIED};
use crate::codegen::x86::opcode::lanes::{self, Shift};
use crate::codegen::x86::opcode::{IMM8, float, halves, moves};

/// The bit of a comparison's predicate that inverts it.
const INVERTED: i32 = 4;

impl Selector<'_> {
    pub(super) fn vector_unary(&mut self, value: Value, op: UnaryOp, a: Value) -> Reg {
        let ty = self.ty(a);
        match op {
            UnaryOp::Not => self.bitwise(value),
            UnaryOp::Neg => {
                let (zero, a) = (self.uniform(ty, 0), self.operand(a, lanes::sub(ty)));
                self.apply(lanes::sub(ty), ty, zero, a)
            }
            UnaryOp::Abs => self.unary(lanes::abs(ty), a),
            UnaryOp::LeadingZeros => self.unary(lanes::leading_zeros(ty), a),
            UnaryOp::PopCount => self.unary(lanes::pop_count(ty), a),
            _ => unreachable!("{op:?} on integer lanes is not legal"),
        }
    }

    pub(super) fn vector_binary(&mut self, value: Value, op: BinaryOp, a: Value, b: Value) -> Reg {
        let ty = self.ty(a);
        let opcode = match op {
            BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => return self.bitwise(value),
            BinaryOp::Shl => return self.vector_shift(Shift::Left, a, b),
            BinaryOp::LShr => return self.vector_shift(Shift::Right, a, b),
            BinaryOp::AShr => return self.vector_shift(Shift::RightSigned, a, b),
            BinaryOp::RotateLeft if self.x86.avx512 => return self.vector_shift(Shift::RotateLeft, a, b),
            BinaryOp::RotateLeft => return self.rotate_by_shifts(a, b),
            BinaryOp::Add => lanes::add(ty),
            BinaryOp::Sub => lanes::sub(ty),
            BinaryOp::Mul => lanes::mul(ty),
            BinaryOp::SMin => lanes::extreme(ty, false, true),
            BinaryOp::SMax => lanes::extreme(ty, true, true),
            BinaryOp::UMin => lanes::extreme(ty, false, false),
            BinaryOp::UMax => lanes::extreme(ty, true, false),
            _ => unreachable!("{op:?} on integer lanes is not legal"),
        };
        self.binary(opcode, a, b)
    }

    pub(super) fn on_halves(&mut self, op: HalfOp, args: &[Value], ty: Type) -> Reg {
        let opcode = halves::of(op);
        let (operand, count) = match op {
            HalfOp::Extend { high, .. } => (self.half(args[0], high).into(), 0),
            HalfOp::ExtendBytes { .. } => (self.operand(args[0], opcode), 0),
            _ if opcode.has(IMM8) => (self.reg(args[0]).into(), self.immediate(args[1]).unwrap_or(0)),
            HalfOp::Less | HalfOp::Equal if self.x86.avx512 => return self.compare_halves_in_lanes(op, args, ty),
            HalfOp::Less => return self.binary(opcode, args[1], args[0]),
            _ => return self.binary(opcode, args[0], args[1]),
        };
        self.apply_with(opcode, ty, Reg::NONE, operand, count)
    }

    /// AVX-512 compares only into mask registers, and ours hold 16 lanes.
    fn compare_halves_in_lanes(&mut self, op: HalfOp, args: &[Value], ty: Type) -> Reg {
        let of = |op| halves::of(HalfOp::Binary(op));
        if op == HalfOp::Less {
            let difference = self.binary(halves::SATURATING_SUB, args[0], args[1]);
            return self.apply_with(of(BinaryOp::AShr), ty, Reg::NONE, difference, 15);
        }
        let (difference, ones) = (self.binary(lanes::xor(ty), args[0], args[1]), self.uniform(ty, 0x1_0001));
        let differs = self.apply(of(BinaryOp::UMin), ty, difference, ones);
        self.apply(of(BinaryOp::Sub), ty, differs, ones)
    }

    fn vector_shift(&mut self, shift: Shift, a: Value, count: Value) -> Reg {
        let ty = self.ty(a);
        match self.function.as_constant(count) {
            Some(count) if shift == Shift::RotateLeft => {
                let operand = self.operand(a, shift.by_immediate(ty));
                self.apply_with(shift.by_immediate(ty), ty, Reg::NONE, operand, count as i32)
            }
            Some(count) => {
                let a = self.reg(a);
                self.shift_by(shift, ty, a, count as u32)
            }
            None => self.binary(shift.by_lanes(ty), a, count),
        }
    }

    fn shift_by(&mut self, shift: Shift, ty: Type, a: Reg, count: u32) -> Reg {
        // More units can add than can shift.
        if (shift, count) == (Shift::Left, 1) {
            return self.apply(lanes::add(ty), ty, a, a);
        }
        self.apply_with(shift.by_immediate(ty), ty, Reg::NONE, a, count as i32)
    }

    /// A shift by the whole width gives 0, so a count of 0 needs no care.
    fn rotate_by_shifts(&mut self, a: Value, count: Value) -> Reg {
        let (ty, a) = (self.ty(a), self.reg(a));
        let bits = ty.scalar.bits();
        let (left, right) = match self.function.as_constant(count).map(|count| count as u32) {
            Some(32) => return self.apply_with(moves::SHUFFLE_ONE, ty, Reg::NONE, a, 0b10_11_00_01),
            Some(count) if count % 8 == 0 => {
                let size = bits / 8;
                let source = |byte: u32| (byte % 16 / size * size + (byte + size - count / 8) % size) as u8;
                let order = self.byte_constant((0..ty.bytes()).map(source).collect());
                return self.apply(moves::SHUFFLE_BYTES, ty, a, order);
            }
            Some(count) => (self.shift_by(Shift::Left, ty, a, count), self.shift_by(Shift::Right, ty, a, bits - count)),
            None => {
                let (count, whole) = (self.reg(count), self.uniform(ty, bits.into()));
                let rest = self.apply(lanes::sub(ty), ty, whole, count);
                (self.apply(Shift::Left.by_lanes(ty), ty, a, count), self.apply(Shift::Right.by_lanes(ty), ty, a, rest))
            }
        };
        self.apply(lanes::or(ty), ty, left, right)
    }

    /// Only with mask registers can it be `inverted`, or limited to the lanes of a mask.
    pub(super) fn vector_compare(
        &mut self,
        comparison: Comparison,
        a: Value,
        b: Value,
        inverted: bool,
        within: Reg,
    ) -> Reg {
        let (ty, to_mask) = (self.ty(a), self.x86.avx512);
        let predicate = match comparison {
            Comparison::Eq | Comparison::FEq => 0,
            Comparison::SLt | Comparison::ULt | Comparison::FLt => 1,
            Comparison::SLe | Comparison::ULe | Comparison::FLe => 2,
            Comparison::FUnordered => 3,
            Comparison::Ne | Comparison::FNe => INVERTED,
        } ^ if inverted { INVERTED } else { 0 };
        let (opcode, a, b) = match comparison {
            _ if ty.scalar.is_float() => (float::compare(ty, to_mask), a, b),
            Comparison::Eq if !to_mask => (lanes::equal(ty), a, b),
            _ if !to_mask => (lanes::greater(ty), b, a),
            Comparison::Eq | Comparison::Ne if self.is_zero(b) && self.loaded_from(a).is_none() => {
                let (x, y) =
                    if let Some((Op::Binary(BinaryOp::And), &[x, y])) = self.absorbed(a) { (x, y) } else { (a, a) };
                let opcode = lanes::test_to_mask(ty, predicate == 0);
                if x == y {
                    let inst = Inst::new(opcode, ty.bytes()).a(self.reg(x)).b(self.reg(x)).mask(within);
                    return self.define(RegShape::MASK, inst);
                }
                (opcode, x, y)
            }
            _ => (lanes::compare_to_mask(ty, !matches!(comparison, Comparison::ULt | Comparison::ULe)), a, b),
        };
        let inst = self.with_sources(Inst::new(opcode, width(ty)).immediate(predicate), a, b);
        self.define(if to_mask { RegShape::MASK } else { shape_of(ty) }, inst.mask(within))
    }

    /// A vector whose lanes have the same signs as those of a mask that is held in lanes.
    pub(super) fn sign_carrier(&self, mask: Value) -> Value {
        let top = u64::from(self.ty(mask).scalar.bits() - 1);
        match self.absorbed(mask) {
            Some((Op::Compare(Comparison::SLt), &[a, b])) if self.is_zero(b) => a,
            Some((Op::Binary(BinaryOp::AShr), &[a, b])) if self.function.as_constant(b) == Some(top) => a,
            _ => mask,
        }
    }

    pub(super) fn vector_select(&mut self, mask: Value, if_true: Value, if_false: Value) -> Reg {
        let plain = self.negation_of(mask).filter(|&plain| self.ty(plain) == self.ty(mask));
        match plain {
            // Masking an operation needs the mask that says where it is done.
            Some(plain) if !(self.x86.avx512 && self.can_mask(if_true)) => {
                self.vector_select_by(plain, if_false, if_true)
            }
            _ => self.vector_select_by(mask, if_true, if_false),
        }
    }

    fn vector_select_by(&mut self, mask: Value, if_true: Value, if_false: Value) -> Reg {
        if !self.x86.avx512 {
            return self.select_by_lanes(mask, if_true, if_false);
        }
        let wants_inverse = !self.can_mask(if_true) && (self.can_mask(if_false) || self.is_zero(if_true));
        match self.absorbed(mask) {
            Some((Op::Compare(comparison), &[a, b])) if wants_inverse => {
                let mask = self.vector_compare(comparison, a, b, true, Reg::NONE);
                self.select_by_register(mask, if_false, if_true)
            }
            _ => {
                let mask = self.reg(mask);
                self.select_by_register(mask, if_true, if_false)
            }
        }
    }

    /// Whether a value is made by one instruction that takes a mask, and is quick enough to wait for it.
    fn can_mask(&self, value: Value) -> bool {
        match self.absorbed(value) {
            Some((Op::Binary(BinaryOp::FDiv) | Op::Unary(UnaryOp::Sqrt), _)) => false,
            Some((Op::Binary(_) | Op::Unary(_) | Op::Fma | Op::MulWide { .. }, _)) => true,
            Some((Op::Cast(op), &[a])) => op != CastOp::Bitcast && self.ty(a).bytes() == self.ty(value).bytes(),
            _ => false,
        }
    }

    fn select_by_register(&mut self, mask: Reg, if_true: Value, if_false: Value) -> Reg {
        let ty = self.ty(if_true);
        let zeroing = self.is_zero(if_false);
        let otherwise = if zeroing { Reg::NONE } else { self.reg(if_false) };
        let opcode = if zeroing { float::load(ty) } else { lanes::blend_by_mask(ty) };
        let chosen = if self.can_mask(if_true) {
            let result = self.lower(if_true);
            if self.mask_last(result, mask, otherwise) {
                return result;
            }
            result.into()
        } else {
            self.operand(if_true, opcode)
        };
        self.define(shape_of(ty), Inst { zeroing, ..Inst::new(opcode, ty.bytes()) }.a(otherwise).b(chosen).mask(mask))
    }

    /// Puts the instruction that has just made `result` under a mask, with its other lanes from `otherwise` or zero.
    fn mask_last(&mut self, result: Reg, mask: Reg, otherwise: Reg) -> bool {
        let Some(last) = self.code.insts.last_mut().filter(|last| last.regs[RESULT] == result) else { return false };
        if !otherwise.is_some() {
            last.zeroing = true;
        } else if !last.regs[TIED].is_some() {
            last.regs[TIED] = otherwise;
        } else if last.regs[TIED] != otherwise
            && ![A, B].into_iter().any(|position| last.regs[position] == otherwise && last.try_swap(TIED, position))
        {
            return false;
        }
        last.regs[MASK] = mask;
        true
    }

    fn select_by_lanes(&mut self, mask: Value, if_true: Value, if_false: Value) -> Reg {
        let ty = self.ty(if_true);
        if self.is_zero(if_false) {
            return self.binary(lanes::and(ty), mask, if_true);
        } else if self.is_zero(if_true) {
            return self.binary(lanes::and_not(ty), mask, if_false);
        } else if self.is_all_ones(if_true) {
            return self.binary(lanes::or(ty), mask, if_false);
        }
        // Where 0 changes nothing, it is cheaper to mask the operand than to blend the result.
        if let Some((Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Or | BinaryOp::Xor)), &[a, b])) =
            self.absorbed(if_true)
            && (a == if_false || (b == if_false && op != BinaryOp::Sub))
        {
            let (kept, change) = (self.reg(if_false), if a == if_false { b } else { a });
            if op == BinaryOp::Add && self.function.as_constant(change) == Some(1) {
                let mask = self.reg(mask);
                return self.apply(lanes::sub(ty), ty, kept, mask);
            }
            let change = self.binary(lanes::and(ty), mask, change);
            let opcode = match op {
                BinaryOp::Add => lanes::add(ty),
                BinaryOp::Sub => lanes::sub(ty),
                BinaryOp::Or => lanes::or(ty),
                _ => lanes::xor(ty),
            };
            return self.apply(opcode, ty, kept, change);
        }
        let inst = self.with_sources(Inst::new(lanes::blend_by_sign(ty), ty.bytes()), if_false, if_true);
        let mask = self.reg(self.sign_carrier(mask));
        self.define(shape_of(ty), inst.mask(mask))
    }
}
