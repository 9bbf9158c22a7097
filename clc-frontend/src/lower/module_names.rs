//! Resolves names between SPIR-V modules, and between those and units of source.

use clc_ir::{AddressSpace, FuncId, Function, GlobalId};
use clc_spirv::{Export, Id, Result};

use super::linker::{Linker, Origin, declare};
use crate::interner::Symbol;
use crate::source::Loc;
use crate::tree::{FunctionId, Tree};

impl Linker<'_> {
    /// Follows the exports of the units of source.
    pub(super) fn export_modules(&mut self) {
        for (number, module) in self.modules.units.iter().enumerate() {
            for export in module.translator.unit.exports() {
                let (name, is_shared) = (export.name, export.is_shared);
                let is_in_source = !self.trees.is_empty() && {
                    let name = self.session.interner.intern(name);
                    self.external_variables.contains_key(&name) || self.external_function(name).is_some()
                };
                let earlier = self.modules.exports.get(name).map(|(_, earlier)| earlier.is_shared);
                if !is_shared && (is_in_source || earlier == Some(false)) {
                    self.session.diagnostics.error(Loc::NONE, format!("multiple definitions of '{name}'"));
                } else if !is_in_source && (earlier.is_none() || !is_shared) {
                    self.modules.exports.insert(name, (number, export));
                }
            }
        }
    }

    fn exported(&self, name: &str, is_function: bool) -> Option<(usize, Id)> {
        let &(module, Export { id, is_function: own, .. }) = self.modules.exports.get(name)?;
        (own == is_function).then_some((module, id))
    }

    pub(super) fn module_function(&mut self, module: usize, function: Id, is_launched: bool) -> Result<FuncId> {
        let origin = Origin::Module { module, function, is_launched };
        if let Some(&known) = self.functions.get(&origin) {
            return Ok(known);
        }
        let declared = self.modules.units[module].translator.unit.declare_function(function, is_launched)?;
        Ok(self.reserve(origin, |_| declared))
    }

    /// What a module means by one of its functions.
    pub(super) fn function_for_module(&mut self, module: usize, id: Id) -> Result<Option<FuncId>> {
        let unit = self.modules.units[module].translator.unit;
        if !unit.is_imported(id) {
            return self.module_function(module, id, false).map(Some);
        }
        let Some(name) = unit.link_name(id) else { return Ok(None) };
        if let Some((module, id)) = self.exported(name, true) {
            return self.module_function(module, id, false).map(Some);
        }
        let name = self.session.interner.intern(name);
        Ok(self.external_function(name).map(|(unit, function)| self.program_function(unit, function, false)))
    }

    /// What a module means by one of its variables.
    pub(super) fn variable_for_module(&mut self, module: usize, id: Id) -> Result<Option<GlobalId>> {
        let unit = self.modules.units[module].translator.unit;
        let Some(name) = unit.link_name(id) else {
            return self.module_variable(module, id).map(Some);
        };
        if let Some((module, id)) = self.exported(name, false) {
            return self.module_variable(module, id).map(Some);
        }
        let name = self.session.interner.intern(name);
        let in_source = self.external_variables.get(&name).copied();
        Ok(in_source.map(|(unit, variable)| self.global(self.unit(unit), variable, Loc::NONE)))
    }

    /// It gets its contents later, since variables may point to each other in long chains.
    fn module_variable(&mut self, module: usize, id: Id) -> Result<GlobalId> {
        if let Some(&known) = self.modules.variables.get(&(module, id)) {
            return Ok(known);
        }
        let global = self.module.globals.push(self.modules.units[module].translator.unit.declare_variable(id)?);
        self.modules.variables.insert((module, id), global);
        self.modules.unfilled.push((module, id, global));
        Ok(global)
    }

    /// The function of a module that a unit of source declares, if there is one.
    pub(super) fn function_for_source(&mut self, tree: &Tree, id: FunctionId, loc: Loc) -> Option<FuncId> {
        let name = tree.functions[id].link_name;
        let (module, function) = self.exported(self.session.interner.text(name), true)?;
        let types = |function: &Function| {
            Vec::from_iter(function.params().iter().map(|&param| function.ty(param)).chain([function.result]))
        };
        let declared = types(&declare(tree, id, false, &self.session.interner));
        let found = self.module_function(module, function, false).ok();
        let found = found.filter(|&found| types(&self.module.functions[found]) == declared);
        if found.is_none() {
            self.report(loc, "the declaration does not match a SPIR-V module's definition of", name);
        }
        found
    }

    /// The same for a variable.
    pub(super) fn variable_for_source(&mut self, name: Symbol, space: AddressSpace) -> Option<GlobalId> {
        let (module, id) = self.exported(self.session.interner.text(name), false)?;
        self.module_variable(module, id).ok().filter(|&global| self.module.globals[global].space == space)
    }
}
