//! Addressing modes, and operands that come straight from memory.

use clc_ir::{BinaryOp, EntityRef, Flags, Op, Value};

use super::Selector;
use crate::codegen::x86::machine::{A, Action, B, Inst, Operand, OperandKind, Reg, TIED};
use crate::codegen::x86::opcode::{EVEX, Opcode, Reach};

/// Leaves room to add a place in the frame.
const MOST_DISPLACEMENT: i64 = 1 << 29;

impl Selector<'_> {
    /// Moves constant terms into the displacement, and gives what is left of the value, if anything.
    fn without_constants(&self, mut value: Value, shift: u8, displacement: &mut i32) -> Option<Value> {
        let mut add = |term: Value, sign: i64| {
            let sum = i64::from(*displacement) + ((sign * i64::from(self.immediate(term)?)) << shift);
            (sum.abs() < MOST_DISPLACEMENT).then(|| *displacement = sum as i32)
        };
        // A long chain of additions is not followed from each of its links.
        for _ in 0..4 {
            value = match self.parts(value) {
                (Op::Const(_), _) if add(value, 1).is_some() => return None,
                (Op::Binary(BinaryOp::Add), &[a, b]) if add(b, 1).is_some() => a,
                (Op::Binary(BinaryOp::Add), &[a, b]) if add(a, 1).is_some() => b,
                (Op::Binary(BinaryOp::Sub), &[a, b]) if add(b, -1).is_some() => a,
                _ => break,
            };
        }
        Some(value)
    }

    /// A value that is another times 2, 4 or 8.
    pub(super) fn scaled(&self, value: Value) -> Option<(Value, u8)> {
        let (op, &[a, b]) = self.parts(value) else { return None };
        match (op, self.function.as_constant(b)?) {
            (Op::Binary(BinaryOp::Shl), shift @ 1..=3) => Some((a, shift as u8)),
            (Op::Binary(BinaryOp::Mul), factor @ (2 | 4 | 8)) => Some((a, factor.trailing_zeros() as u8)),
            _ => None,
        }
    }

    pub(super) fn address(&mut self, pointer: Value) -> Operand {
        let mut displacement = 0;
        let rest = self.without_constants(pointer, 0, &mut displacement);
        match rest.map(|rest| (self.parts(rest), self.is_near(rest))) {
            Some(((Op::Binary(BinaryOp::Add), &[a, b]), true)) => self.sum(a, b, displacement),
            _ => self.based(rest, Reg::NONE, 0, displacement),
        }
    }

    /// The address `a + b + displacement`.
    pub(super) fn sum(&mut self, a: Value, b: Value, mut displacement: i32) -> Operand {
        let (mut base, mut index) =
            (self.without_constants(a, 0, &mut displacement), self.without_constants(b, 0, &mut displacement));
        let is_slot = |term: Option<Value>| term.is_some_and(|term| matches!(self.parts(term).0, Op::SlotAddress(_)));
        let scaled = |term: Option<Value>| term.filter(|&term| self.is_near(term)).and_then(|term| self.scaled(term));
        if is_slot(index) || base.is_none() || (scaled(base).is_some() && scaled(index).is_none() && index.is_some()) {
            (base, index) = (index, base);
        }
        let mut shift = 0;
        if let Some((unscaled, by)) = scaled(index) {
            (index, shift) = (self.without_constants(unscaled, by, &mut displacement), by);
        }
        let index = index.map_or(Reg::NONE, |index| self.reg(index));
        self.based(base, index, shift, displacement)
    }

    /// The address of each lane of a gather or scatter.
    pub(super) fn lane_addresses(&mut self, base: Value, indices: Reg, scale: u8) -> Operand {
        let mut displacement = 0;
        let base = self.without_constants(base, 0, &mut displacement);
        self.based(base, indices, scale.trailing_zeros() as u8, displacement)
    }

    fn based(&mut self, base: Option<Value>, index: Reg, shift: u8, mut displacement: i32) -> Operand {
        let (kind, base) = match base.map(|base| (base, self.parts(base).0)) {
            Some((_, Op::SlotAddress(slot))) => {
                displacement += self.slot_offsets[slot] as i32;
                (OperandKind::Frame, Reg::NONE)
            }
            Some((base, _)) => (OperandKind::Memory, self.reg(base)),
            None => (OperandKind::Memory, Reg::NONE),
        };
        Operand { kind, base, index, shift, displacement, broadcast: false }
    }

    /// Whether the instruction at hand can do a load's work: nothing else wants it, and nothing comes between them.
    pub(super) fn can_absorb_load(&self, load: Value) -> bool {
        self.can_absorb(load)
            && self.sites[load.index()].epoch == self.here.epoch
            && !self.function[load].flags.contains(Flags::VOLATILE)
    }

    /// The pointer that a value is loaded from, if it can be read from there instead.
    pub(super) fn loaded_from(&self, value: Value) -> Option<Value> {
        let value = self.own_bits(value);
        match self.parts(value) {
            (Op::Load(_), &[pointer]) if self.can_absorb_load(value) => Some(pointer),
            _ => None,
        }
    }

    /// The pointer to use in place of a value as operand `B`, and whether one lane there is to be broadcast.
    pub(super) fn in_memory(&self, value: Value, opcode: Opcode) -> Option<(Value, bool)> {
        let whole = match opcode.reach {
            Reach::Never => return None,
            Reach::Lanes(_) | Reach::Whole(_) => self.ty(value).is_vector(),
            Reach::Bytes(bytes) => u32::from(bytes) <= self.ty(value).bytes(),
            Reach::Integer => true,
        };
        if let Some(pointer) = self.loaded_from(value).filter(|_| whole) {
            return Some((pointer, false));
        }
        let (Op::Splat, &[lane]) = self.absorbed(self.own_bits(value))? else { return None };
        let broadcasts = self.x86.avx512 && opcode.has(EVEX) && matches!(opcode.reach, Reach::Lanes(_));
        let fits = broadcasts && self.ty(lane).bytes() == u32::from(opcode.lane_bytes());
        self.loaded_from(lane).filter(|_| fits).map(|pointer| (pointer, true))
    }

    /// A value as operand `B` of an instruction.
    pub(super) fn operand(&mut self, value: Value, opcode: Opcode) -> Operand {
        match self.in_memory(value, opcode) {
            Some((pointer, broadcast)) => Operand { broadcast, ..self.address(pointer) },
            None => self.reg(value).into(),
        }
    }

    /// Gives an instruction its two sources, in the other order if that lets the first stay in memory.
    pub(super) fn with_sources(&mut self, inst: Inst, a: Value, b: Value) -> Inst {
        let Action::Machine(opcode) = inst.action else { unreachable!("only real instructions have two sources") };
        let first = if opcode.is_legacy() && opcode.has_result() { TIED } else { A };
        let mut swapped = inst.with(first, Reg::ANY).with(B, Reg::ANY);
        let swaps =
            self.in_memory(a, opcode).is_some() && self.in_memory(b, opcode).is_none() && swapped.try_swap(first, B);
        let (inst, a, b) = if swaps { (swapped, b, a) } else { (inst, a, b) };
        let a = self.reg(a);
        inst.with(first, a).b(self.operand(b, opcode))
    }
}
