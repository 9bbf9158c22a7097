//! The module's variables: those in `constant`, `global` and `local` memory, and the initial contents of private arrays.

use clc_ir::{AddressSpace, Global, GlobalId, Relocation};

use super::linker::{Linker, PendingGlobal};
use super::numbered::Numbered;
use crate::source::Loc;
use crate::tree::{Data, Initializer, VariableId};

impl Linker<'_> {
    pub(super) fn global(&mut self, source: Numbered<'_>, id: VariableId, loc: Loc) -> GlobalId {
        if let Some(&global) = self.globals.get(&(source.number, id)) {
            return global;
        }
        let variable = &source.tree.variables[id];
        let space = variable.ty.space();
        let global = match (&variable.initializer, variable.name) {
            (Initializer::Data(data), _) => self.add_global(source, id, space, data),
            (Initializer::None, Some(name)) if space != AddressSpace::Local => match self.external_variables.get(&name)
            {
                Some(&(unit, defined))
                    if variable.is_external && self.trees[unit].variables[defined].ty.space() == space =>
                {
                    self.global(self.unit(unit), defined, loc)
                }
                _ => self.variable_for_source(name, space).unwrap_or_else(|| {
                    self.report(loc, "undefined reference to variable", name);
                    self.add_global(source, id, space, &Data::default())
                }),
            },
            _ => self.add_global(source, id, space, &Data::default()),
        };
        self.globals.insert((source.number, id), global);
        global
    }

    /// Makes a global with the name and size of a variable.
    pub(super) fn add_global(
        &mut self,
        source: Numbered<'_>,
        id: VariableId,
        space: AddressSpace,
        data: &Data,
    ) -> GlobalId {
        let (variable, types) = (&source.tree.variables[id], &source.tree.types);
        let global = self.module.globals.push(Global {
            name: variable.name.map_or("literal", |name| self.session.interner.text(name)).to_owned(),
            space,
            declared_private: variable.ty.space().is_private(),
            host_access: None,
            is_built_in: source.tree.is_library,
            // A flexible array member lies past the end of its struct.
            bytes: types.bytes(variable.ty.ty).max(data.bytes.len() as u32),
            align: types.align(variable.ty),
            contents: data.bytes.clone(),
            relocations: Vec::new(),
        });
        let pending = |(&at, &address)| PendingGlobal { global, at, unit: source.number, address, loc: variable.loc };
        // They are taken from the end, and relocations must be in rising order.
        self.pending_globals.extend(data.addresses.iter().rev().map(pending));
        global
    }

    /// Writes the addresses that are pending since a function of `source` was lowered.
    pub(super) fn fill_globals(&mut self, source: Numbered<'_>) {
        while let Some(PendingGlobal { global, at, unit, address, loc }) = self.pending_globals.pop() {
            let owner = if unit == source.number { source } else { self.unit(unit) };
            let target = self.global(owner, address.variable, loc);
            self.module.globals[global].relocations.push(Relocation { offset: at, target, addend: address.offset });
        }
    }
}
