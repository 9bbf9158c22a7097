//! Look-ups in small `constant` and `local` arrays, such as a cipher's tables: permuting the registers that hold the
//! whole array is quicker than a gather.

use clc_ir::{BinaryOp, CastOp, Op, Scalar, Value};

use super::access_groups::accessed_type;
use super::{Analysed, Widener};
use crate::prepare::Prepared;
use crate::{Backend, Target};

/// Variables are followed by enough memory to read this much from their start.
pub(crate) const MAX_TABLE_BYTES: u32 = 1024;

pub(crate) struct Table {
    start: Value,
    /// A power of two.
    pub registers: u32,
}

/// Past this many registers, a gather is as quick.
fn most_registers(target: &Target) -> u32 {
    match target.backend {
        Backend::Avx512 => 16,
        Backend::Avx2 => 4,
        Backend::Scalar | Backend::Cranelift => 1,
    }
}

impl Table {
    pub fn find(analysed: &Analysed, program: &Prepared, access: Value) -> Option<Self> {
        let function = analysed.function;
        let Op::Load(promised) = function[access].op else { return None };
        let mut start = function[access].args[0];
        while function[start].op == Op::PtrAdd {
            start = function[start].args[0];
        }
        let Op::GlobalAddress(global) = function[start].op else { return None };
        let (size, variable) = (accessed_type(function, access).bytes(), program.variables[global]);
        let registers = variable.bytes.div_ceil(program.target.register_bits / 8).next_power_of_two();
        (size <= 4 && promised.align >= size && variable.align >= size && registers <= most_registers(&program.target))
            .then_some(Self { start, registers })
    }
}

impl Widener<'_, '_, '_> {
    pub(super) fn look_up(&mut self, load: Value, table: &Table) -> Value {
        let inst = &self.source[load];
        let mut offsets = self.out.constant(self.wide_type(clc_ir::Type::I32), 0);
        let mut pointer = inst.args[0];
        while pointer != table.start {
            let part = self.low_bits(self.source[pointer].args[1]);
            offsets = self.out.binary(BinaryOp::Add, offsets, part);
            pointer = self.source[pointer].args[0];
        }
        let words = table.registers * self.unit.program.target.register_bits / 32;
        let start = self.scalar(table.start);
        let whole = self.out.load(clc_ir::Type::I32.with_lanes(words as u16), start, 1);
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
