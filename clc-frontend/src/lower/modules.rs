//! Translates the kernels of SPIR-V modules, and the functions and variables that they reach.

use clc_ir::{FuncId, Kernel};
use clc_spirv::{Id, Result};

use super::door::Door;
use super::function::Call;
use super::linker::{Linker, Wanted};
use crate::source::Loc;

impl Linker<'_> {
    fn checked<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| self.session.diagnostics.error(Loc::NONE, error.to_string())).ok()
    }

    /// A program that has `global` variables owns its constants too. They come first, so that they have the same numbers
    /// whichever kernel is wanted.
    pub(super) fn define_module_variables(&mut self, wanted: Wanted) {
        let units = self.modules.units.iter().map(|module| module.translator.unit);
        if units.clone().any(|unit| unit.has_global_variables()) {
            for (module, id) in
                units.enumerate().flat_map(|(module, unit)| unit.variables().map(move |id| (module, id)))
            {
                let made = match wanted {
                    Wanted::Kernel(_) => self.declare_module_variable(module, id).map(drop),
                    Wanted::Everything | Wanted::NoKernel => self.module_variable(module, id).map(drop),
                };
                self.checked(made);
            }
        }
    }

    pub(super) fn link_module_kernels(&mut self, wanted: Wanted) {
        let counts = self.modules.units.iter().map(|module| module.translator.unit.kernel_names().len());
        let all = counts.enumerate().flat_map(|(module, count)| (0..count).map(move |index| (module, index)));
        let (skipped, taken) = match wanted {
            Wanted::Everything => (0, usize::MAX),
            Wanted::NoKernel => (0, 0),
            Wanted::Kernel(place) => (place, 1),
        };
        for (module, index) in all.skip(skipped).take(taken) {
            let kernel = self.module_kernel(module, index);
            if let Some(kernel) = self.checked(kernel) {
                self.lower_from(kernel.function);
                self.module.kernels.push(kernel);
            }
        }
    }

    fn module_kernel(&mut self, module: usize, index: usize) -> Result<Kernel> {
        let (unit, options) = (self.modules.units[module].translator.unit, self.modules.units[module].options);
        Ok(Kernel {
            allows_partial_groups: !options.uniform_groups,
            optimise: !options.opt_disable,
            flush_denormals: options.denorms_are_zero,
            ..unit.describe_kernel(index, self.module_function(module, unit.kernel_function(index), true)?)?
        })
    }

    /// Gives a function its body, and gives the calls in it.
    pub(super) fn translate(&mut self, module: usize, id: Id, is_launched: bool, target: FuncId) -> Vec<Call> {
        let (translator, mut function) =
            (&self.modules.units[module].translator, self.module.functions[target].clone());
        let made = translator.function(id, is_launched, &mut function, &mut Door { linker: self, module });
        if self.checked(made).is_none() {
            return Vec::new();
        }
        let calls = function.callees().into_iter().map(|callee| Call { callee, loc: Loc::NONE }).collect();
        self.module.functions[target] = function;
        calls
    }

    /// Gives their contents to those that have been met.
    pub(super) fn fill_module_variables(&mut self) {
        while let Some((module, id, global)) = self.modules.unfilled.pop() {
            let filled = self.modules.units[module].translator.variable(id, &mut Door { linker: self, module });
            if let Some(filled) = self.checked(filled) {
                self.module.globals[global] = filled;
            }
            // It may have led to a variable of a unit of source.
            if !self.trees.is_empty() {
                self.fill_globals(self.unit(0));
            }
        }
    }
}
