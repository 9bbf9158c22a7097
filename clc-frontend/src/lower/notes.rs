//! Leaves notes for a debugger in a function's code. Without `-g -cl-opt-disable`, all of this does nothing.

use clc_ir::debug::{Note, Scope, Variable};
use clc_ir::{HostCall, Op, Query, SourceTypeId, Value};
use rustc_hash::FxHashMap;

use super::debugging::Notes;
use super::function::Lowering;
use super::memory::Base;
use crate::source::Loc;
use crate::tree::{FunctionId, Type, VariableId};

impl Lowering<'_, '_> {
    fn note(&mut self, note: Note, operands: &[Value]) {
        let call = self.linker.module.host_calls.push(HostCall::Note(note));
        self.builder.push(Op::HostCall(call), operands, clc_ir::Type::I32);
    }

    fn source_type(&mut self, ty: Type) -> Option<SourceTypeId> {
        self.linker.debugging.source_type(self.source, ty, &self.linker.session.interner)
    }

    /// Call it once the parameters have been received.
    pub fn begin_notes(&mut self, id: FunctionId) {
        if !self.tree.options.is_debugged() {
            return;
        }
        let name = self.linker.session.interner.text(self.tree.functions[id].name).to_owned();
        let scope = Scope::Function { name, position: self.builder.position, unit: self.source.number };
        let (function, head, body) =
            (self.linker.debugging.info.scopes.push(scope), self.builder.block, self.new_block());
        self.builder.block = body;
        self.notes = Some(Notes { function, scope: function, head, body, declared: FxHashMap::default() });
    }

    pub fn note_statement(&mut self, loc: Loc) {
        if let Some(Notes { scope, .. }) = self.notes {
            self.locate(loc);
            self.note(Note::Statement(scope), &[]);
        }
    }

    pub fn note_declaration(&mut self, id: VariableId) {
        if let Some(notes) = &mut self.notes {
            notes.declared.insert(id, notes.scope);
        }
    }

    pub fn in_new_scope<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let Some(notes) = &mut self.notes else { return lower(self) };
        let parent = notes.scope;
        notes.scope = self.linker.debugging.info.scopes.push(Scope::Block { parent });
        let result = lower(self);
        self.notes.iter_mut().for_each(|notes| notes.scope = parent);
        result
    }

    /// Stops at the closing brace, on the way out.
    pub fn note_return(&mut self) {
        if let Some(Notes { function, .. }) = self.notes {
            self.locate(self.end);
            self.note(Note::Statement(function), &[]);
            self.note(Note::Leave, &[]);
        }
    }

    pub fn finish_notes(&mut self, id: FunctionId, params: &[VariableId]) {
        let Some(Notes { function, head, body, declared, .. }) = self.notes.take() else { return };
        self.builder.block = head;
        self.locate(self.tree.functions[id].loc);
        let mut all: Vec<VariableId> = declared.keys().chain(self.variables.keys()).copied().collect();
        all.sort_unstable_by_key(|id| id.as_u32());
        all.dedup();
        let describe = |id: VariableId| {
            let variable = &self.tree.variables[id];
            let name = self.linker.session.interner.text(variable.name?).to_owned();
            let (ty, Base::Memory(memory)) = (self.source_type(variable.ty.ty)?, self.variable(id)) else {
                return None;
            };
            let is_indirect = !matches!(self.builder.function[memory.address].op, Op::SlotAddress(_));
            let slot = if is_indirect { self.slot_with(memory.address) } else { memory.address };
            let scope = Some(declared.get(&id).copied().unwrap_or(function));
            Some((Variable { name, ty, scope, is_parameter: params.contains(&id), is_indirect }, slot))
        };
        let mut variables: Vec<_> = all.into_iter().filter_map(describe).collect();
        if self.tree.functions[id].is_kernel {
            variables.extend(self.work_item_variables());
        }
        self.note(Note::Enter(function), &[]);
        variables.into_iter().for_each(|(variable, slot)| self.note(Note::Variable(variable), &[slot]));
        self.builder.jump(body, &[]);
    }

    /// The work-item's ids, and the sizes of the launch.
    fn work_item_variables(&mut self) -> Vec<(Variable, Value)> {
        use Query::*;
        let queries = [GlobalId, LocalId, GroupId, GlobalSize, LocalSize, GroupCount, GlobalOffset];
        let variables = clc_ir::debug::WORK_ITEM_VARIABLES.into_iter().zip(queries).filter_map(|(name, query)| {
            let answers = [0, 1, 2].map(|axis| self.builder.push(Op::Query(query(axis)), &[], clc_ir::Type::I64));
            let (ty, answers) =
                (self.source_type(Type::Basic(crate::library::Element::ULong, 3))?, self.builder.build(&answers));
            let variable = Variable { name: name.into(), ty, scope: None, is_parameter: false, is_indirect: false };
            Some((variable, self.slot_with(answers)))
        });
        variables.collect()
    }

    fn slot_with(&mut self, value: Value) -> Value {
        let slot = self.builder.function.add_slot(self.builder.ty(value).bytes().next_power_of_two(), 8, None);
        self.builder.store(slot, value, 8);
        slot
    }
}
