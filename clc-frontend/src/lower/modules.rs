//! Translates the kernels of SPIR-V modules, and the functions and variables that they reach.

use clc_ir::{FuncId, Kernel};
use clc_spirv::{Id, Result};
use rustc_hash::FxHashSet;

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
    pub(super) fn define_module_variables(&mut self) {
        let units = self.modules.units;
        if units.iter().any(|module| module.translator.unit.has_global_variables()) {
            for (number, module) in units.iter().enumerate() {
                for id in module.translator.unit.variables() {
                    let variable = self.variable_for_module(number, id);
                    self.checked(variable);
                }
            }
            self.fill_module_variables();
        }
    }

    pub(super) fn link_module_kernels(&mut self, wanted: Wanted) {
        let mut names = FxHashSet::from_iter(self.module.kernels.iter().map(|kernel| kernel.name.clone()));
        let units = self.modules.units.iter().enumerate();
        let kernels = units.flat_map(|(number, module)| {
            module.translator.unit.kernels().enumerate().map(move |kernel| (number, kernel))
        });
        for (place, (module, (index, (name, function)))) in kernels.enumerate() {
            if !matches!(wanted, Wanted::Kernel(_)) && !names.insert(name.to_owned()) {
                self.session.diagnostics.error(Loc::NONE, format!("multiple definitions of the kernel '{name}'"));
            }
            if (wanted == Wanted::Everything || wanted == Wanted::Kernel(place)) && !self.session.diagnostics.is_full()
            {
                let kernel = self.module_kernel(module, index, function);
                let Some(kernel) = self.checked(kernel) else { continue };
                self.lower_from(kernel.function);
                self.module.kernels.push(kernel);
            }
        }
    }

    fn module_kernel(&mut self, module: usize, index: usize, function: Id) -> Result<Kernel> {
        let (unit, options) = (self.modules.units[module].translator.unit, self.modules.units[module].options);
        Ok(Kernel {
            allows_partial_groups: !options.uniform_groups,
            optimise: !options.opt_disable,
            flush_denormals: options.denorms_are_zero,
            ..unit.describe_kernel(index, self.module_function(module, function, true)?)?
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
