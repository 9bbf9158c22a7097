//! Constants, each of which has one virtual register in the whole function.

use clc_ir::{Op, Scalar, Type, Value};

use super::{Selector, shape_of};
use crate::codegen::x86::machine::{Class, Constant, Reg, RegData, RegShape};

impl Selector<'_> {
    pub(super) fn constant_of(&mut self, value: Value) -> Option<Reg> {
        let ty = self.ty(value);
        Some(match self.function[value].op {
            Op::Const(bits) => self.uniform(ty, bits),
            Op::ConstLanes(lanes) => self.lane_constant(ty, self.function.lanes(lanes)),
            Op::Undef if shape_of(ty).class == Class::Vector => self.intern(shape_of(ty), Constant::Undefined),
            // Truth values and masks have spare bits that must be clear.
            Op::Undef if ty.scalar == Scalar::Bool => self.uniform(ty, 0),
            Op::Undef => self.intern(RegShape::GENERAL, Constant::Undefined),
            Op::SlotAddress(slot) => self.intern(RegShape::GENERAL, Constant::Frame(self.slot_offsets[slot])),
            _ => return None,
        })
    }

    /// The same bits in every lane.
    pub(super) fn uniform(&mut self, ty: Type, bits: u64) -> Reg {
        let shape = shape_of(ty);
        let bits = bits & ty.scalar.all_ones();
        let bits = match shape.class {
            // Eight lanes may have anything above them, and sixteen set bits need no load.
            Class::Mask => bits * if ty.lanes < 8 { (1 << ty.lanes) - 1 } else { 0xffff },
            Class::Vector if ty.scalar.bits() == 32 => bits << 32 | bits,
            _ => bits,
        };
        self.intern(shape, Constant::Bits(bits))
    }

    pub(super) fn lane_constant(&mut self, ty: Type, lanes: &[u64]) -> Reg {
        if ty.scalar == Scalar::Bool {
            return self
                .intern(RegShape::MASK, Constant::Bits(lanes.iter().rev().fold(0, |bits, lane| bits << 1 | lane)));
        }
        let size = ty.scalar.bytes() as usize;
        self.byte_constant(lanes.iter().flat_map(|lane| lane.to_le_bytes().into_iter().take(size)).collect())
    }

    pub(super) fn byte_constant(&mut self, bytes: Box<[u8]>) -> Reg {
        let (words, _) = bytes.as_chunks::<8>();
        let repeated = words.iter().all(|word| *word == words[0]).then(|| u64::from_le_bytes(words[0]));
        self.intern(RegShape::vector(bytes.len() as u32), repeated.map_or(Constant::Bytes(bytes), Constant::Bits))
    }

    fn intern(&mut self, shape: RegShape, constant: Constant) -> Reg {
        let code = &mut self.code;
        *self.constants.entry((constant, shape.bytes, shape.class == Class::Mask)).or_insert_with_key(
            |(constant, ..)| {
                let constant = Some(code.constants.push(constant.clone()));
                code.regs.push(RegData { shape, constant })
            },
        )
    }

    /// A scalar constant that fits an instruction's immediate.
    pub(super) fn immediate(&self, value: Value) -> Option<i32> {
        let bits = self.function.as_constant(value)?;
        if self.ty(value).scalar == Scalar::I64 { i32::try_from(bits as i64).ok() } else { Some(bits as i32) }
    }

    pub(super) fn is_zero(&self, value: Value) -> bool {
        self.function.as_constant(self.bits(value)) == Some(0)
    }

    pub(super) fn is_all_ones(&self, value: Value) -> bool {
        let value = self.bits(value);
        self.function.as_constant(value) == Some(self.ty(value).scalar.all_ones())
    }
}
