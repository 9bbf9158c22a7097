//! Resolves names between SPIR-V modules, and between those and units of source.

use std::collections::hash_map::Entry;

use clc_ir::{AddressSpace, FuncId, Function, GlobalId};
use clc_spirv::{Id, Result};
use rustc_hash::FxHashSet;

use super::linker::{Linker, Origin, declare};
use crate::interner::Symbol;
use crate::source::Loc;
use crate::tree::{FunctionId, Tree};

impl Linker<'_> {
    /// Reports what is defined twice.
    pub fn check_module_names(&mut self) {
        let (mut exported, mut kernels, mut clashes) = (FxHashSet::default(), FxHashSet::default(), Vec::new());
        for unit in self.modules.units.iter().map(|module| module.translator.unit) {
            let own = unit.exported_names().filter(|name| unit.export(name).is_some_and(|export| !export.is_shared));
            clashes.extend(own.filter(|&name| !exported.insert(name) || self.is_in_source(name)));
            clashes.extend(unit.kernel_names().filter(|&name| !kernels.insert(name) || self.is_in_source(name)));
        }
        clashes.dedup();
        for name in clashes {
            self.session.diagnostics.error(Loc::NONE, format!("multiple definitions of '{name}'"));
        }
    }

    fn is_in_source(&mut self, name: &str) -> bool {
        !self.trees.is_empty() && {
            let name = self.session.interner.intern(name);
            self.external_variables.contains_key(&name) || self.external_function(name).is_some()
        }
    }

    /// The first definition that is not one of many.
    fn exported(&self, name: &str, is_function: bool) -> Option<(usize, Id)> {
        let units = self.modules.units.iter().enumerate();
        let all = units.filter_map(|(number, module)| Some((number, module.translator.unit.export(name)?)));
        let (module, export) = all.min_by_key(|(_, export)| export.is_shared)?;
        (export.is_function == is_function).then_some((module, export.id))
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
        let Some(name) = self.modules.units[module].translator.unit.link_name(id) else {
            return self.module_variable(module, id).map(Some);
        };
        let symbol = self.session.interner.intern(name);
        if let Some(&(unit, variable)) = self.external_variables.get(&symbol) {
            return Ok(Some(self.global(self.unit(unit), variable, Loc::NONE)));
        }
        self.exported(name, false).map(|(module, id)| self.module_variable(module, id)).transpose()
    }

    /// Gives it a number and a size.
    pub(super) fn declare_module_variable(&mut self, module: usize, id: Id) -> Result<&mut (GlobalId, bool)> {
        Ok(match self.modules.variables.entry((module, id)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let declared = self.modules.units[module].translator.unit.declare_variable(id)?;
                entry.insert((self.module.globals.push(declared), false))
            }
        })
    }

    /// It gets its contents later, since variables may point to each other in long chains.
    pub(super) fn module_variable(&mut self, module: usize, id: Id) -> Result<GlobalId> {
        let (global, is_reached) = self.declare_module_variable(module, id)?;
        let (global, was_reached) = (*global, std::mem::replace(is_reached, true));
        self.modules.unfilled.extend((!was_reached).then_some((module, id, global)));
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
