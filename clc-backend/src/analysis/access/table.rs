//! Look-ups in small `constant` and `local` arrays, such as a cipher's tables: permuting the registers that hold the
//! whole array is quicker than a gather.

use clc_ir::{Op, Type, Value};

use crate::analysis::{Analysed, Sum};
use crate::base::{Backend, Target};

/// Variables are followed by enough memory to read this much from their start.
pub(crate) const MAX_TABLE_BYTES: u32 = 1024;

pub(crate) struct Table {
    pub start: Value,
    pub address: Sum,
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
    pub(super) fn find(analysed: &Analysed, access: Value) -> Option<Self> {
        let Analysed { function, program, .. } = analysed;
        let Op::Load(proved) = function[access].op else { return None };
        let address = Sum::of(function, function[access].args[0], |value| function.ty(value) != Type::I32);
        let start = address.root?;
        let Op::GlobalAddress(global) = function[start].op else { return None };
        let (size, variable) = (function.ty(access).bytes(), program.variables[&global]);
        let registers = variable.bytes.div_ceil(program.target.register_bits / 8).next_power_of_two();
        // An element that lay across two words would take two look-ups.
        let is_in_one_word = size <= 4 && proved.align >= size && variable.align >= size;
        (is_in_one_word && !program.exposes_addresses && registers <= most_registers(&program.target)).then_some(Self {
            start,
            address,
            registers,
        })
    }
}
