//! Look-ups in a small array, by permuting the registers that hold it.

use clc_ir::{BinaryOp, CastOp, Op, Scalar, Type, Value};

use super::widener::Widener;
use crate::analysis::Table;

impl Widener<'_, '_, '_> {
    pub(super) fn look_up(&mut self, load: Value, table: &Table) -> Value {
        let inst = &self.source[load];
        let terms = table.address.terms.iter().map(|&(term, factor)| (self.vector(term), factor)).collect();
        let offsets = self.add_up(terms, self.wide_type(Type::I32), table.address.constant);
        let words = table.registers * self.unit.program.target.register_bits / 32;
        let start = self.scalar(table.start);
        let whole = self.out.load(Type::I32.with_lanes(words as u16), start, 1);
        let indices = self.out.binary_constant(BinaryOp::LShr, offsets, 2);
        let found = self.out.push(Op::Permute, &[whole, indices], self.out.ty(indices));
        if inst.ty.bytes() == 4 {
            return self.out.cast(CastOp::Bitcast, found, self.wide_type(inst.ty));
        }
        let bits = self.out.binary_constant(BinaryOp::Shl, offsets, 3);
        let shifted = self.out.binary(BinaryOp::LShr, found, bits);
        self.out.resize(shifted, Scalar::int(inst.ty.scalar.bits()), false)
    }
}
