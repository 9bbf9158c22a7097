//! Where an object is kept.

use clc_ir::{Flags, Value};

#[derive(Clone, Copy)]
pub struct Memory {
    pub address: Value,
    pub align: u32,
    pub is_volatile: bool,
}

impl Memory {
    pub(super) fn flags(self) -> Flags {
        if self.is_volatile { Flags::VOLATILE } else { Flags::NONE }
    }
}

#[derive(Clone, Copy)]
pub enum Base {
    Memory(Memory),
    /// A variable that is never written again.
    Value(Value),
}
