//! Gives addresses to `constant`, `global` and `local` variables.

use std::sync::Arc;

use clc_ir::{AddressSpace, Global, GlobalId, Module};
use rustc_hash::FxHashMap;
use system::Pages;

use crate::analysis::{MAX_TABLE_BYTES, Variable, VariableAddress};
use crate::base::{CompileError, ScratchLayout};

/// A few words of a module can ask for any amount.
const MAX_CONSTANT_BYTES: usize = 1 << 30;

/// Constant data. Code holds addresses into it, so it never moves or changes.
#[derive(Clone)]
pub(crate) struct Constants(Arc<Vec<u8>>);

impl Constants {
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}

/// The `global` variables of a built program. Its constants are here too, since a variable may keep the address of one.
pub struct ProgramVariables {
    constants: Constants,
    memory: Pages,
    memory_bytes: usize,
    addresses: Addresses,
}

type Addresses = FxHashMap<GlobalId, u64>;

impl ProgramVariables {
    /// `None` if there is no `global` variable. Each variant then has a copy of the constants that it uses.
    pub fn of(module: &Module) -> Result<Option<Arc<Self>>, CompileError> {
        let in_space = |space| module.globals.iter().filter(move |(_, global)| global.space == space);
        let [variables, fixed] =
            [AddressSpace::Global, AddressSpace::Constant].map(|space| Vec::from_iter(in_space(space)));
        if variables.is_empty() {
            return Ok(None);
        }
        check_constants(module.globals.values())?;
        let memory_bytes = room_for(&variables);
        let refusal =
            || CompileError(format!("there is no memory for the {memory_bytes} bytes of the program's variables"));
        let mut memory =
            Pages::new(memory_bytes).filter(|_| memory_bytes as u64 <= system::memory_bytes()).ok_or_else(refusal)?;
        let mut constants = vec![0; room_for(&fixed)];
        let addresses = fill([(&variables, memory.part(0..memory_bytes)), (&fixed, &mut constants)]);
        Ok(Some(Arc::new(Self { constants: Constants(constants.into()), memory, memory_bytes, addresses })))
    }

    pub fn address_of(&self, variable: GlobalId) -> Option<usize> {
        self.addresses.get(&variable).map(|&address| address as usize)
    }

    pub(crate) fn contains(&self, address: u64) -> bool {
        address.wrapping_sub(self.memory.address() as u64) < self.memory_bytes as u64
    }
}

/// Where those of a kernel's variables lie that its program owns.
#[derive(Default)]
pub(crate) struct Homes {
    pub program: Option<Arc<ProgramVariables>>,
    addresses: Addresses,
}

impl Homes {
    /// Takes each variable's number in the kernel's module, and in the program's.
    pub fn new(program: Option<&Arc<ProgramVariables>>, numbers: impl Iterator<Item = (GlobalId, GlobalId)>) -> Self {
        let addresses = numbers.filter_map(|(own, original)| Some((own, *program?.addresses.get(&original)?)));
        Self { program: program.cloned(), addresses: addresses.collect() }
    }
}

pub(crate) fn check_constants<'a>(globals: impl Iterator<Item = &'a Global>) -> Result<(), CompileError> {
    match globals.filter(|global| global.space == AddressSpace::Constant).map(|global| global.bytes as usize).sum() {
        ..=MAX_CONSTANT_BYTES => Ok(()),
        bytes => Err(CompileError(format!(
            "the constant variables are too large: {bytes} bytes, and the limit is {MAX_CONSTANT_BYTES}"
        ))),
    }
}

/// A table is read in whole registers.
fn room_for(globals: &[(GlobalId, &Global)]) -> usize {
    globals.iter().map(|(_, global)| global.bytes as usize + global.align as usize).sum::<usize>()
        + MAX_TABLE_BYTES as usize
}

type List<'a> = &'a [(GlobalId, &'a Global)];

/// Lays each list out in its room, with its first contents.
fn fill<const N: usize>(lists: [(List<'_>, &mut [u8]); N]) -> Addresses {
    let mut addresses = Addresses::default();
    for (globals, room) in &lists {
        globals.iter().fold(room.as_ptr().expose_provenance() as u64, |next, &(id, global)| {
            let address = next.next_multiple_of(global.align.max(1).into());
            addresses.insert(id, address);
            address + u64::from(global.bytes)
        });
    }
    for (globals, room) in lists {
        let start = room.as_ptr().addr();
        for (id, global) in globals {
            let own = &mut room[addresses[id] as usize - start..];
            own[..global.contents.len()].copy_from_slice(&global.contents);
            for relocation in &global.relocations {
                let address =
                    addresses.get(&relocation.target).map_or(0, |target| target.wrapping_add_signed(relocation.addend));
                own[relocation.offset as usize..][..8].copy_from_slice(&address.to_ne_bytes());
            }
        }
    }
    addresses
}

/// Gives the variant's own constants, and every variable's place.
pub(super) fn place(
    module: &Module,
    used: &[GlobalId],
    homes: &Homes,
    scratch: &mut ScratchLayout,
) -> (Constants, FxHashMap<GlobalId, Variable>) {
    let globals = || used.iter().map(|&id| (id, &module.globals[id]));
    let own = globals().filter(|(id, global)| global.space != AddressSpace::Local && !homes.addresses.contains_key(id));
    let own = Vec::from_iter(own);
    let mut constants = vec![0; room_for(&own)];
    let addresses = fill([(&own, &mut constants)]);
    let variables = globals().map(|(id, &Global { bytes, align, .. })| {
        let address = match addresses.get(&id).or_else(|| homes.addresses.get(&id)) {
            Some(&address) => VariableAddress::Absolute(address),
            None => VariableAddress::Scratch(scratch.reserve(bytes as usize, align.max(1) as usize)),
        };
        (id, Variable { address, bytes, align: align.max(1) })
    });
    (Constants(constants.into()), variables.collect())
}

impl Homes {
    /// Those that hold the kernel's string literals.
    pub fn constants<'a>(&'a self, own: &'a Constants) -> &'a [u8] {
        self.program.as_ref().map_or(own, |program| &program.constants).bytes()
    }
}
