//! An executable of large SPIR-V modules, whose kernels are translated one by one when they are asked for.

use clc_ir::Module;

use super::outcome::{Outcome, guarded};
use crate::lower::Wanted;
use crate::translate::{self, ReadModule};
use crate::unit::ProgramKind;

/// Smaller modules are translated at once, so that the build reports all that is wrong with them.
const LEAST_BYTES: usize = 64 << 10;

#[derive(Debug)]
pub struct Deferred {
    modules: Vec<ReadModule>,
    variables: Module,
}

impl Deferred {
    pub(super) fn suits(modules: &[ReadModule]) -> bool {
        modules.iter().map(|module| module.unit.kernel_names().len()).sum::<usize>() > 1
            && modules.iter().map(|module| module.unit.size()).sum::<usize>() >= LEAST_BYTES
            && !modules.iter().any(|module| module.unit.has_constructors())
    }

    pub(super) fn new(modules: Vec<ReadModule>, variables: Module) -> Self {
        Self { modules, variables }
    }

    /// As `clCreateKernel` takes them.
    pub fn kernel_names(&self) -> impl Iterator<Item = &str> {
        self.modules.iter().flat_map(|module| module.unit.kernel_names())
    }

    /// It has no kernel. Each kernel's module has these variables too, by the same numbers.
    pub fn variables(&self) -> &Module {
        &self.variables
    }

    /// A module of that kernel alone.
    pub fn kernel(&self, index: usize) -> Outcome<Module> {
        guarded(|session| {
            translate::translate(session, &[], &self.modules, ProgramKind::Executable, Wanted::Kernel(index))
        })
    }
}
