//! The kernels of an executable. One that is past a limit is refused alone.

use std::sync::Arc;

use clc_backend::{ArgumentLayout, CompileError, KernelCode, Resources};
use clc_ir::Module;
use rustc_hash::FxHashMap;

use crate::kernel::DeviceCode;
use crate::settings;

pub(super) struct Kernels {
    /// In the order of the source.
    pub(super) all: Vec<Arc<DeviceCode>>,
    by_name: FxHashMap<String, usize>,
    pub(super) variable_bytes: usize,
}

/// What the build log says of a kernel that cannot run.
pub fn refusal_line(kernel: &str, reason: &str) -> String {
    format!("error: kernel `{kernel}`: {reason}\n")
}

impl Kernels {
    /// Adds each refusal to the log. `None` if every kernel is refused.
    pub(super) fn of(module: &Arc<Module>, log: &mut String) -> Option<Self> {
        let settings = settings().code;
        let describe = |(index, code): (usize, Result<KernelCode, CompileError>)| {
            let resources =
                code.as_ref().map_or_else(|_| Resources::of(module, index, settings), KernelCode::resources);
            let (layout, code) = (ArgumentLayout::of(&module.kernels[index]), code.map_err(|error| error.0));
            Arc::new(DeviceCode { module: module.clone(), index, layout, resources, code })
        };
        let all: Vec<_> = KernelCode::of_module(module, settings).into_iter().enumerate().map(describe).collect();
        for kernel in &all {
            log.extend(kernel.code.as_ref().err().map(|reason| refusal_line(&kernel.declaration().name, reason)));
        }
        let by_name = module.kernels.iter().enumerate().map(|(index, kernel)| (kernel.name.clone(), index)).collect();
        let variables = module.globals.values().filter(|global| global.space == clc_ir::AddressSpace::Global);
        let variable_bytes = variables.map(|global| global.bytes as usize).sum();
        (all.is_empty() || all.iter().any(|kernel| kernel.code.is_ok())).then_some(Self {
            all,
            by_name,
            variable_bytes,
        })
    }

    pub(super) fn find(&self, name: &str) -> Option<&Arc<DeviceCode>> {
        self.by_name.get(name).map(|&index| &self.all[index])
    }
}
