//! Private memory, laid out lane by lane.
//!
//! A private pointer holds an offset into one work-item's memory, so it is uniform wherever the offset is. Memory is cut
//! into words, and the lanes' copies of a word lie side by side: a uniform pointer makes a plain vector access.

use clc_ir::{BinaryOp, CastOp, Op, Scalar, Type, Value};

use super::lane_numbers;
use super::widener::{Wide, Widener};
use crate::analysis::{Means, Transfer};
use crate::base::{Lanes, accessed_type};

impl Widener<'_, '_, '_> {
    /// Unless there is one lane, the access is of one whole word.
    pub(super) fn private_access(&mut self, transfer: &Transfer) {
        let value = transfer.leader;
        let (inst, width) = (&self.source[value], self.width());
        let ty = self.wide_type(accessed_type(self.source, value));
        let stored = inst.args.get(1).map(|&stored| self.vector(stored));
        let loaded = if matches!(transfer.means, Means::PrivateWord) {
            let address = self.private_address(inst.args[0]);
            match stored {
                Some(stored) => return self.store_vector(address, stored, self.mask, true, inst.flags),
                None => self.out.push_with(inst.op, &[address], ty, inst.flags),
            }
        } else {
            let offsets = self.private_offsets(inst.args[0]);
            let words = self.out.binary_constant(BinaryOp::Mul, offsets, width.into());
            let own = lane_numbers(self.out, Scalar::I32, Lanes { columns: width, rows: 1 }, ty.scalar.bytes().into());
            let indices = self.out.binary(BinaryOp::Add, words, own);
            let (base, mask) = (self.site.private_memory, self.mask_vector(self.mask));
            match stored {
                Some(stored) => self.out.push(Op::Scatter { scale: 1 }, &[base, indices, stored, mask], Type::VOID),
                None => self.out.push(Op::Gather { scale: 1 }, &[base, indices, mask], ty),
            }
        };
        self.values[value] = if width == 1 { Wide::uniform(loaded) } else { Wide::varying(loaded) };
    }

    /// Where each lane's memory starts, if private pointers are real addresses.
    pub(super) fn private_starts(&mut self) -> Wide {
        let (width, first) = (self.width(), self.out.cast(CastOp::Bitcast, self.site.private_memory, Type::I64));
        if width == 1 {
            return Wide::uniform(first);
        }
        let (lanes, bytes) = (Lanes { columns: width, rows: 1 }, self.unit.program.private_bytes as i64);
        let (first, steps) = (self.out.splat(first, width), lane_numbers(self.out, Scalar::I64, lanes, bytes));
        Wide::varying(self.out.binary(BinaryOp::Add, first, steps))
    }

    /// Where the first lane's word is. Constant offsets stay at the end, for the addressing mode.
    fn private_address(&mut self, pointer: Value) -> Value {
        let (width, (pointer, constant)) = (self.width(), self.source.split_offset(pointer));
        let pointer = self.scalar(pointer);
        let offset = self.out.cast(CastOp::Bitcast, pointer, Type::I64);
        let address = self.element(self.site.private_memory, offset, width.into());
        self.out.ptr_offset(address, constant.wrapping_mul(width.into()))
    }

    fn private_offsets(&mut self, pointer: Value) -> Value {
        let indexed = self.indexed(pointer);
        let base = self.out.cast(CastOp::Bitcast, indexed.base, Type::I64);
        let [base, indices] = [base, indexed.indices].map(|part| self.out.resize(part, Scalar::I32, true));
        let bytes = self.out.binary_constant(BinaryOp::Mul, indices, indexed.scale.into());
        let base = self.out.splat(base, self.width());
        self.out.binary(BinaryOp::Add, base, bytes)
    }
}
