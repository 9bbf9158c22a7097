//! Whether two pointers may reach the same memory.

use clc_ir::{AddressSpace, CastOp, Function, Op, Value};

use super::instructions;

#[derive(Clone, Debug, Default)]
pub(crate) struct Aliasing {
    /// Every object is smaller than 1 GiB.
    pub small_memory: bool,
    /// For each parameter: its memory overlaps no other parameter's.
    pub apart: Vec<bool>,
}

impl Aliasing {
    /// For a callee, whose parameters may be anything.
    pub fn of_callee(&self) -> Self {
        Self { small_memory: self.small_memory, apart: Vec::new() }
    }

    /// Takes pointers that no `PtrAdd` made.
    pub fn may_overlap(&self, function: &Function, a: Value, b: Value) -> bool {
        if function.ty(a) != function.ty(b) {
            return false;
        }
        let apart = |root: Value| {
            let index = function.params().iter().position(|&param| param == root)?;
            self.apart.get(index).copied()
        };
        match (function[a].op, function[b].op) {
            _ if a == b => true,
            (Op::GlobalAddress(_), Op::GlobalAddress(_)) => false,
            _ => !apart(a).zip(apart(b)).is_some_and(|(a, b)| a || b),
        }
    }
}

/// Whether a pointer into the host's memory is null plus an offset, or steps from an address that was computed as a
/// number.
pub(super) fn indexes_a_number(function: &Function) -> bool {
    instructions(function).map(|value| &function[value]).any(|inst| {
        let is_number = |base: Value| match function[base].op {
            Op::Const(_) => true,
            Op::Cast(CastOp::Bitcast) => matches!(function[function[base].args[0]].op, Op::Binary(_)),
            _ => false,
        };
        inst.op == Op::PtrAdd && inst.ty.space() == Some(AddressSpace::Global) && is_number(inst.args[0])
    })
}
