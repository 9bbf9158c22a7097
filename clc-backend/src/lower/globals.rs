//! Gives addresses to `constant` and `local` variables.

use clc_ir::{AddressSpace, GlobalId, Module};
use rustc_hash::FxHashMap;

use crate::analysis::{MAX_TABLE_BYTES, Variable, VariableAddress};
use crate::base::ScratchLayout;

/// A variant's constant data. Its code holds addresses into it, so it never moves or changes.
pub(crate) struct Constants(Box<[u8]>);

impl Constants {
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}

pub(super) fn place(
    module: &Module,
    used: &[GlobalId],
    scratch: &mut ScratchLayout,
) -> (Constants, FxHashMap<GlobalId, Variable>) {
    let is_per_group = |id: GlobalId| match module.globals[id].space {
        AddressSpace::Local => true,
        AddressSpace::Constant => false,
        AddressSpace::Global | AddressSpace::Private => unreachable!("the front end makes no such variable"),
    };
    let constants = || used.iter().copied().filter(|&id| !is_per_group(id));
    let room: usize = constants().map(|id| module.globals[id].bytes as usize + module.globals[id].align as usize).sum();
    let mut data = vec![0u8; room + MAX_TABLE_BYTES as usize].into_boxed_slice();
    let start = data.as_ptr().expose_provenance();

    let mut variables = FxHashMap::<GlobalId, Variable>::default();
    let mut next = start;
    for &id in used {
        let (bytes, align) = (module.globals[id].bytes as usize, module.globals[id].align.max(1) as usize);
        let address = if is_per_group(id) {
            VariableAddress::Scratch(scratch.reserve(bytes, align))
        } else {
            let address = next.next_multiple_of(align);
            next = address + bytes;
            VariableAddress::Absolute(address as u64)
        };
        variables.insert(id, Variable { address, bytes: bytes as u32, align: align as u32 });
    }

    let absolute =
        |id: GlobalId| if let VariableAddress::Absolute(address) = variables[&id].address { address } else { 0 };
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
