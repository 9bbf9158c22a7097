//! Takes the front end's notes out of the code, and works out from them what a debugger is told.
//!
//! Inlining has left each callee's notes between an `Enter` and a `Leave`, so a walk along the code knows at each
//! instruction which copy of which scope it is in.

use clc_ir::debug::{DebugInfo, Note, Scope};
use clc_ir::{
    Access, AddressSpace, Builder, Flags, Function, HostCall, Module, Op, Position, Query, ScopeId, SecondaryMap, Type,
    Value,
};
use rustc_hash::FxHashMap;

use super::KernelSource;
use crate::base::{Code, PlacedVariable, SourceBlock, Spot, Spots, instructions, rewrite};

/// Private pointers must be real addresses if the kernel is debugged.
pub(super) fn take(source: &KernelSource, code: &mut Code) -> Option<Spots> {
    let (module, info) = (&*source.module, source.module.debug.as_deref()?);
    if !source.is_stepped() {
        let drop_note = |out: &mut Builder, value| note(module, out.function, value).map(|_| value);
        code.functions_mut().for_each(|function| rewrite(function, &[], drop_note));
        return None;
    }
    let mut spots = Spots::default();
    spots.private_memory_address =
        spots.private_memory.get_mut().map_or(0, |cell| cell.get().expose_provenance()) as u64;
    let mut walk = Walk { module, info, spots, copies: FxHashMap::default() };
    code.functions_mut().for_each(|function| walk.function(function));
    Some(walk.spots)
}

fn note<'m>(module: &'m Module, function: &Function, value: Value) -> Option<&'m Note> {
    let Op::HostCall(call) = function[value].op else { return None };
    if let HostCall::Note(note) = &module.host_calls[call] { Some(note) } else { None }
}

struct Walk<'m> {
    module: &'m Module,
    info: &'m DebugInfo,
    spots: Spots,
    /// The block for a scope within one copy of its function.
    copies: FxHashMap<(usize, ScopeId), usize>,
}

#[derive(Clone, Copy)]
struct Here {
    /// The block of the function's body.
    body: usize,
    spot: Spot,
}

impl Walk<'_> {
    fn function(&mut self, function: &mut Function) {
        let entered =
            |value| if let Some(&Note::Enter(scope)) = note(self.module, function, value) { Some(scope) } else { None };
        // A function of the library, or of a unit that is not debugged, has no source to show.
        let Some(own) = instructions(function).find_map(entered) else {
            return function.values.values_mut().for_each(|inst| inst.position = Position::NONE);
        };
        let root = self.enter(own, None);
        let mut arriving = SecondaryMap::<_, Option<Here>>::new();
        for block in function.reverse_postorder() {
            let mut here = arriving[block].unwrap_or(root);
            for value in std::mem::take(&mut function[block].insts) {
                let (position, is_barrier) = (function[value].position, function[value].op == Op::Barrier);
                let mut out = Builder::new(function, block);
                match note(self.module, out.function, value) {
                    Some(&Note::Enter(scope)) if scope == own => self.mark(&mut out, here.spot),
                    Some(&Note::Enter(scope)) => here = self.enter(scope, Some(here.spot)),
                    Some(Note::Leave) => here = self.leave(here),
                    Some(&Note::Statement(scope)) => {
                        here.spot = Spot { block: self.block(here.body, scope), position, is_statement: false };
                        self.mark(&mut out, Spot { is_statement: true, ..here.spot });
                    }
                    Some(Note::Variable(variable)) => {
                        let offset = out.function.split_offset(out.function[value].args[0]).1 as u64;
                        let placed = PlacedVariable { variable: variable.clone(), offset };
                        match variable.scope.map(|scope| self.block(here.body, scope)) {
                            Some(block) => self.spots.blocks[block].variables.push(placed),
                            None if self.spots.blocks[0].scope == own && here.body == 0 => {
                                self.spots.variables.push(placed)
                            }
                            None => {}
                        }
                    }
                    // A barrier makes no code, and reports of faults need its real position.
                    None if is_barrier => {
                        out.function[block].insts.push(value);
                        self.mark(&mut out, here.spot);
                    }
                    None => {
                        out.function[value].position = self.number(here.spot);
                        out.function[block].insts.push(value);
                    }
                }
            }
            function[block].terminator.successors().for_each(|next| _ = arriving[next].get_or_insert(here));
        }
    }

    fn enter(&mut self, scope: ScopeId, call: Option<Spot>) -> Here {
        let Scope::Function { position, unit, .. } = self.info.scopes[scope] else {
            unreachable!("only a function is entered")
        };
        let (parent, called_at) = (call.map(|call| call.block), call.map_or(Position::NONE, |call| call.position));
        self.spots.blocks.push(SourceBlock { scope, parent, called_at, unit, variables: Vec::new() });
        let body = self.spots.blocks.len() - 1;
        Here { body, spot: Spot { block: body, position, is_statement: false } }
    }

    fn leave(&self, here: Here) -> Here {
        let SourceBlock { parent: Some(block), called_at: position, .. } = self.spots.blocks[here.body] else {
            return here;
        };
        let mut outwards = std::iter::successors(Some(block), |&block| self.spots.blocks[block].parent);
        let body =
            outwards.find(|&block| matches!(self.info.scopes[self.spots.blocks[block].scope], Scope::Function { .. }));
        Here { body: body.unwrap_or(block), spot: Spot { block, position, is_statement: false } }
    }

    fn block(&mut self, body: usize, scope: ScopeId) -> usize {
        let Scope::Block { parent } = self.info.scopes[scope] else { return body };
        if let Some(&block) = self.copies.get(&(body, scope)) {
            return block;
        }
        let (parent, unit) = (Some(self.block(body, parent)), self.spots.blocks[body].unit);
        self.spots.blocks.push(SourceBlock { scope, parent, called_at: Position::NONE, unit, variables: Vec::new() });
        self.copies.insert((body, scope), self.spots.blocks.len() - 1);
        self.spots.blocks.len() - 1
    }

    fn number(&mut self, spot: Spot) -> Position {
        if self.spots.spots.last() != Some(&spot) {
            self.spots.spots.push(spot);
        }
        Position { line: self.spots.spots.len() as u32, ..Position::NONE }
    }

    /// Tells the debugger whose private memory to look in. That also gives each statement an instruction of its own.
    fn mark(&mut self, out: &mut Builder, spot: Spot) {
        out.position = self.number(spot);
        let start = out.push(Op::Query(Query::PrivateMemory), &[], Type::I64);
        let cell = out.constant(Type::ptr(AddressSpace::Global), self.spots.private_memory_address);
        out.push_with(Op::Store(Access { align: 8 }), &[cell, start], Type::VOID, Flags::VOLATILE);
    }
}
