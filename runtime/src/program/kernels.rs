//! The kernels of an executable. One that is past a limit is refused alone.

use std::sync::{Arc, OnceLock};

use clc_backend::{ArgumentLayout, CompileError, KernelCode, ProgramVariables, Resources};
use clc_frontend::{Deferred, Outcome};
use clc_ir::{AddressSpace, Module};
use rustc_hash::FxHashMap;

use super::Constructors;
use super::compiler::in_compiler;
use crate::kernel::DeviceCode;
use crate::{profile, settings};

type Variables = Result<Option<Arc<ProgramVariables>>, CompileError>;

/// A kernel, or the log of its failed translation.
type Translated = Result<Arc<DeviceCode>, String>;

pub(super) struct Kernels {
    /// In the order of the source.
    pub(super) names: Vec<Arc<str>>,
    by_name: FxHashMap<Arc<str>, usize>,
    codes: Vec<OnceLock<Translated>>,
    /// What fills the `codes` that the build did not.
    deferred: Option<Arc<Deferred>>,
    pub(super) variables: Variables,
    pub(super) variable_bytes: usize,
}

/// What the build log says of a kernel that cannot run.
pub fn refusal_line(kernel: &str, reason: &str) -> String {
    format!("error: kernel `{kernel}`: {reason}\n")
}

fn device_codes(module: &Arc<Module>, variables: &Variables) -> Vec<Arc<DeviceCode>> {
    let (settings, constructors) = (settings().code, Constructors::of(module));
    let describe = |(index, code): (usize, Result<KernelCode, CompileError>)| {
        let resources = code.as_ref().map_or_else(|_| Resources::of(module, index, settings), KernelCode::resources);
        let (layout, code) = (ArgumentLayout::of(&module.kernels[index]), code.map_err(|error| error.0));
        Arc::new(DeviceCode {
            module: module.clone(),
            index,
            layout,
            resources,
            code,
            constructors: constructors.clone(),
        })
    };
    KernelCode::sharing(module, variables, settings).into_iter().enumerate().map(describe).collect()
}

impl Kernels {
    /// Adds each refusal to the log. `None` if every kernel is refused.
    pub(super) fn of(module: &Arc<Module>, log: &mut String) -> Option<Self> {
        let this = Self::named(module.kernels.iter().map(clc_ir::Kernel::symbol), module);
        let all = device_codes(module, &this.variables);
        for kernel in &all {
            log.extend(kernel.code.as_ref().err().map(|reason| refusal_line(&kernel.declaration().name, reason)));
        }
        (all.is_empty() || all.iter().any(|kernel| kernel.code.is_ok()))
            .then(|| Self { codes: all.into_iter().map(|code| Ok(code).into()).collect(), ..this })
    }

    pub(super) fn deferred(program: &Arc<Deferred>) -> Self {
        Self { deferred: Some(program.clone()), ..Self::named(program.kernel_names(), program.variables()) }
    }

    fn named<'n>(names: impl Iterator<Item = &'n str>, module: &Module) -> Self {
        let names = Vec::from_iter(names.map(Arc::from));
        let variables = module.globals.values().filter(|global| global.space == AddressSpace::Global);
        Self {
            by_name: names.iter().cloned().zip(0..).collect(),
            codes: names.iter().map(|_| OnceLock::new()).collect(),
            names,
            deferred: None,
            variables: ProgramVariables::of(module),
            variable_bytes: variables.map(|global| global.bytes as usize).sum(),
        }
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    /// This may take as long as a build. Threads that ask at once each do the work, so none waits for one that a `fork` lost.
    pub(super) fn find(&self, name: &str) -> Option<Translated> {
        let index = *self.by_name.get(name)?;
        if let (None, Some(program)) = (self.codes[index].get(), &self.deferred) {
            let translate = || match program.kernel(index) {
                Outcome { product: Some(module), .. } => Ok(device_codes(&Arc::new(module), &self.variables).remove(0)),
                Outcome { log, .. } => Err(log),
            };
            in_compiler(|| drop(self.codes[index].set(profile::building(translate))));
        }
        self.codes[index].get().cloned()
    }
}
