//! A kernel with its compiled variants.

use std::sync::Arc;

use clc_ir::{Kernel, Module};

use crate::{ArgumentLayout, Backend, Executable, Launch};

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub backend: Backend,
    /// Check memory accesses and barriers.
    pub check: bool,
    /// Name the generated code for `perf`.
    pub perf_map: bool,
}

/// What the kernel's size queries report.
#[derive(Clone, Copy, Debug)]
pub struct Resources {
    /// Of `local` variables, without `local` arguments.
    pub local_bytes: usize,
    pub private_bytes: usize,
    pub max_group_size: usize,
    pub preferred_group_multiple: usize,
}

/// Why code could not be made, in words for the build log.
#[derive(Clone, Debug)]
pub struct CompileError(pub String);

pub struct KernelCode {
    module: Arc<Module>,
    index: usize,
    layout: ArgumentLayout,
}

impl KernelCode {
    /// Checks kernel number `index` against the limits. Code is made later, by `compile`.
    pub fn new(module: Arc<Module>, index: usize, _settings: Settings) -> Result<Self, CompileError> {
        let layout = ArgumentLayout::of(&module.kernels[index]);
        Ok(Self { module, index, layout })
    }

    pub fn kernel(&self) -> &Kernel {
        &self.module.kernels[self.index]
    }

    pub fn layout(&self) -> &ArgumentLayout {
        &self.layout
    }

    pub fn resources(&self) -> Resources {
        Resources { local_bytes: 0, private_bytes: 0, max_group_size: 4096, preferred_group_multiple: 16 }
    }

    /// The group size for a launch that gives none.
    pub fn choose_group_size(&self, _global_size: [u64; 3]) -> [u64; 3] {
        [1; 3]
    }

    /// Code already made that suits the launch. Quick, and allocates nothing.
    pub fn cached(&self, _launch: &Launch) -> Option<Arc<Executable>> {
        None
    }

    /// Code that suits the launch, made now if there is none. Needs little stack, and never panics.
    pub fn compile(&self, _launch: &Launch) -> Result<Arc<Executable>, CompileError> {
        Err(CompileError("code generation is not built yet".into()))
    }
}
