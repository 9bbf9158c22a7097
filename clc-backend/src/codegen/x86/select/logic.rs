//! Bitwise operations on vectors, and on mask registers.
//!
//! A mask register of eight or four lanes holds anything above its low byte. With four, the rest of that byte is clear.

use clc_ir::{BinaryOp, EntityRef, Op, Scalar, Type, UnaryOp, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Selector, shape_of};
use crate::codegen::x86::machine::{Inst, Reg, RegShape};
use crate::codegen::x86::opcode::{Opcode, lanes, masks};

/// The truth tables of `TIED`, `A` and `B` themselves.
const INPUTS: [u8; 3] = [0xf0, 0xcc, 0xaa];

/// A function of up to three values.
#[derive(Clone, Default)]
struct Cut {
    inputs: SmallVec<[Value; 3]>,
    /// How many operations it stands for.
    operations: u32,
}

fn is_bitwise(op: Op) -> bool {
    matches!(op, Op::Unary(UnaryOp::Not) | Op::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Xor))
}

impl Selector<'_> {
    pub(super) fn bitwise(&mut self, value: Value) -> Reg {
        let ty = self.ty(value);
        if self.x86.avx512
            && let Some(result) = self.ternary(value)
        {
            return result;
        }
        match self.parts(value) {
            (Op::Binary(BinaryOp::And), &[a, b]) => match self.and_not(a, b) {
                Some((plain, other)) => self.binary(lanes::and_not(ty), plain, other),
                None => self.binary(lanes::and(ty), a, b),
            },
            (Op::Binary(BinaryOp::Or), &[a, b]) => self.binary(lanes::or(ty), a, b),
            (Op::Binary(BinaryOp::Xor), &[a, b]) => self.binary(lanes::xor(ty), a, b),
            (_, args) => {
                let (a, ones) = (self.reg(args[0]), self.uniform(ty, u64::MAX));
                self.apply(lanes::xor(ty), ty, a, ones)
            }
        }
    }

    /// One instruction for as much of a tree of bitwise operations as has three inputs.
    fn ternary(&mut self, value: Value) -> Option<Reg> {
        let (op, args) = self.parts(value);
        // Each choice says how deep to look into the first and the last operand.
        let choices = [[3, 3], [2, 2], [1, 1], [2, 0], [0, 2], [1, 0], [0, 1], [0, 0]];
        let (table, cut) = choices.into_iter().find_map(|depths| {
            let mut cut = Cut::default();
            Some((self.combine(op, args, depths, &mut cut)?, cut))
        })?;
        let is_and_not = cut.inputs.len() == 2 && matches!(table, 0x0c | 0x30) && cut.operations == 2;
        if (cut.operations == 1 && op != Op::Unary(UnaryOp::Not)) || is_and_not || cut.inputs.is_empty() {
            return None;
        }
        let ty = self.ty(value);
        let opcode = lanes::ternary(ty);
        let inst = Inst::new(opcode, ty.bytes()).immediate(table.into());
        let inst = match cut.inputs[..] {
            [a, b, c] => self.with_three_sources(inst, opcode, [a, b, c]),
            // The table ignores the sources that are left over.
            ref inputs => {
                let (first, last) = (self.reg(inputs[0]), self.reg(inputs[inputs.len() - 1]));
                inst.tied(first).a(last).b(last)
            }
        };
        Some(self.define(shape_of(ty), inst))
    }

    fn combine(&self, op: Op, args: &[Value], depths: [u32; 2], cut: &mut Cut) -> Option<u8> {
        cut.operations += 1;
        let first = self.truth_table(args[0], depths[0], cut)?;
        let Op::Binary(op) = op else { return Some(!first) };
        let second = self.truth_table(args[1], depths[1], cut)?;
        Some(match op {
            BinaryOp::And => first & second,
            BinaryOp::Or => first | second,
            _ => first ^ second,
        })
    }

    fn truth_table(&self, value: Value, depth: u32, cut: &mut Cut) -> Option<u8> {
        if self.is_all_ones(value) {
            return Some(0xff);
        }
        let own = self.own_bits(value);
        match self.parts(own) {
            // A complement is free in the table, however many others use it.
            (op @ Op::Unary(UnaryOp::Not), args) if !is_bitwise(self.parts(self.bits(args[0])).0) => {
                self.combine(op, args, [0; 2], cut)
            }
            (op, args) if is_bitwise(op) && depth > 0 && self.can_absorb(own) => {
                self.combine(op, args, [depth - 1; 2], cut)
            }
            _ => {
                let known = cut.inputs.iter().position(|&input| self.bits(input) == self.bits(value));
                let position = known.unwrap_or(cut.inputs.len());
                let table = *INPUTS.get(position)?;
                if known.is_none() {
                    cut.inputs.push(value);
                }
                Some(table)
            }
        }
    }

    fn masks(&mut self, opcode: Opcode, a: Reg, b: Reg) -> Reg {
        // The length bit is set on the mask instructions that have two sources.
        self.define(RegShape::MASK, Inst::new(opcode, 32).a(a).b(b))
    }

    fn shift_mask(&mut self, opcode: Opcode, mask: Reg, count: u16) -> Reg {
        self.define(RegShape::MASK, Inst::new(opcode, 16).b(mask).immediate(count.into()))
    }

    pub(super) fn mask_operation(&mut self, value: Value) -> Reg {
        let ty = self.ty(value);
        if let Some(plain) = self.negation_of(value) {
            return self.mask_not(plain, ty);
        }
        let (op, args) = self.parts(value);
        if let Some(&(part, whole)) = self.remainders.get(&value) {
            let (part, whole) = (self.reg(part), self.reg(whole));
            return self.masks(masks::and_not(ty.lanes), part, whole);
        } else if let (Op::Binary(BinaryOp::And), &[a, b]) = (op, args) {
            return self.mask_and(a, b);
        }
        let (first, last) = (self.reg(args[0]), self.reg(args[args.len() - 1]));
        match op {
            Op::Binary(BinaryOp::Or) => self.masks(masks::or(ty.lanes), first, last),
            Op::Binary(_) => self.masks(masks::xor(ty.lanes), first, last),
            Op::Build if ty.lanes == 16 => self.masks(masks::JOIN_BYTES, last, first),
            Op::Build => {
                let high = self.shift_mask(masks::SHIFT_BYTE_LEFT, last, 4);
                self.masks(masks::or(8), first, high)
            }
            Op::Half { high: true } => self.shift_mask(masks::shift_right(2 * ty.lanes), first, ty.lanes),
            _ if ty.lanes == 8 => first,
            _ => {
                let lanes = self.uniform(ty, 1);
                self.masks(masks::and(8), first, lanes)
            }
        }
    }

    /// A divergent branch makes `m & c` and `m & !c`. If the later one is taken as the rest of `m`, the earlier is the
    /// comparison's only user, and does it under the mask.
    pub(super) fn find_split_masks(&mut self, insts: &[Value]) {
        let mut parts = FxHashMap::default();
        for &value in insts
            .iter()
            .filter(|&&value| self.function.ty(value).scalar == Scalar::Bool && self.function.ty(value).is_vector())
        {
            let (Op::Binary(BinaryOp::And), &[a, b]) = self.parts(value) else { continue };
            for (side, whole) in [(a, b), (b, a)] {
                let plain = self.negation_of(side).filter(|_| self.can_absorb(side));
                let comparison = plain.unwrap_or(side);
                if !matches!(self.parts(comparison).0, Op::Compare(_)) || self.sites[comparison.index()].uses != 2 {
                    continue;
                }
                if let Some(&part) = parts.get(&(comparison, whole, plain.is_none())) {
                    self.remainders.insert(value, (part, whole));
                    self.sites[comparison.index()].uses -= 1;
                    self.sites[part.index()].uses += 1;
                    break;
                }
                parts.insert((comparison, whole, plain.is_some()), value);
            }
        }
    }

    fn mask_not(&mut self, mask: Value, ty: Type) -> Reg {
        if let Some((Op::Compare(comparison), &[a, b])) = self.absorbed(mask) {
            return self.vector_compare(comparison, a, b, true, Reg::NONE);
        }
        let mask = self.reg(mask);
        if ty.lanes >= 8 {
            return self.define(RegShape::MASK, Inst::new(masks::not(ty.lanes), 16).b(mask));
        }
        let lanes = self.uniform(Type::new(Scalar::Bool, 4), 1);
        self.masks(masks::xor(8), mask, lanes)
    }

    fn mask_and(&mut self, a: Value, b: Value) -> Reg {
        let lanes = self.ty(a).lanes;
        // The later comparison goes under the other mask, which is more likely to be ready.
        for (inner, outer) in [(a.max(b), a.min(b)), (a.min(b), a.max(b))] {
            let plain = self.negation_of(inner).filter(|_| self.can_absorb(inner));
            if let Some((Op::Compare(comparison), &[x, y])) = self.absorbed(plain.unwrap_or(inner)) {
                let outer = self.reg(outer);
                return self.vector_compare(comparison, x, y, plain.is_some(), outer);
            }
        }
        let (opcode, (a, b)) =
            self.and_not(a, b).map_or((masks::and(lanes), (a, b)), |pair| (masks::and_not(lanes), pair));
        let (a, b) = (self.reg(a), self.reg(b));
        self.masks(opcode, a, b)
    }
}
