//! Gives addresses to `constant` and `local` variables.

use clc_ir::{AddressSpace, EntitySet, Function, GlobalId, Module, Op, SecondaryMap};

use super::instructions;
use crate::frame::ScratchLayout;
use crate::widen::MAX_TABLE_BYTES;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Address {
    Absolute(u64),
    Scratch(usize),
}

impl Default for Address {
    fn default() -> Self {
        Self::Absolute(0)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Variable {
    pub address: Address,
    pub bytes: u32,
    pub align: u32,
}

/// A variant's constant data. Its code holds addresses into it, so it never moves or changes.
pub(crate) struct Constants(Box<[u8]>);

impl Constants {
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}

/// The variables that the functions name, and those that these point to.
pub(crate) fn used_globals<'a>(module: &Module, functions: impl Iterator<Item = &'a Function>) -> Vec<GlobalId> {
    let mut pending = Vec::new();
    for function in functions {
        let operands = instructions(function).flat_map(|value| function[value].args.iter().copied());
        let passed = function.reverse_postorder().into_iter().flat_map(|block| function[block].terminator.operands());
        for operand in operands.chain(passed) {
            if let Op::GlobalAddress(global) = function[operand].op {
                pending.push(global);
            }
        }
    }
    let mut used = EntitySet::new();
    while let Some(global) = pending.pop() {
        if used.insert(global) {
            pending.extend(module.globals[global].relocations.iter().map(|relocation| relocation.target));
        }
    }
    used.iter().collect()
}

pub(super) fn lay_out(
    module: &Module,
    used: &[GlobalId],
    scratch: &mut ScratchLayout,
) -> (Constants, SecondaryMap<GlobalId, Variable>) {
    let constants = || used.iter().copied().filter(|&id| module.globals[id].space != AddressSpace::Local);
    let room: usize = constants().map(|id| module.globals[id].bytes as usize + module.globals[id].align as usize).sum();
    let mut data = vec![0u8; room + MAX_TABLE_BYTES as usize].into_boxed_slice();
    let start = data.as_ptr().expose_provenance();

    let mut variables = SecondaryMap::<GlobalId, Variable>::new();
    let mut next = start;
    for &id in used {
        let (bytes, align) = (module.globals[id].bytes as usize, module.globals[id].align.max(1) as usize);
        let address = if module.globals[id].space == AddressSpace::Local {
            Address::Scratch(scratch.reserve(bytes, align))
        } else {
            let address = next.next_multiple_of(align);
            next = address + bytes;
            Address::Absolute(address as u64)
        };
        variables[id] = Variable { address, bytes: bytes as u32, align: align as u32 };
    }

    let absolute = |id: GlobalId| if let Address::Absolute(address) = variables[id].address { address } else { 0 };
    for id in constants() {
        let global = &module.globals[id];
        let own = &mut data[absolute(id) as usize - start..];
        own[..global.contents.len()].copy_from_slice(&global.contents);
        for relocation in &global.relocations {
            let address = absolute(relocation.target).wrapping_add_signed(relocation.addend);
            own[relocation.offset as usize..][..8].copy_from_slice(&address.to_ne_bytes());
        }
    }
    (Constants(data), variables)
}
