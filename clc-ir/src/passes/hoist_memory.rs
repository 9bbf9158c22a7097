//! Takes accesses at a fixed address out of a loop: loads that nothing in it clobbers, and variables that it both reads
//! and writes, as in `c[i] += a[k] * b[k]`.
//!
//! An access moves only if it would have happened. Where that depends on the header's test, the test is repeated before
//! the loop and guards the access. The value lives in a new slot meanwhile, which the caller promotes. A variable
//! that other loads of the loop may see is still stored on every trip, but no longer loaded.

use super::loop_entry::{LoopEntry, guard_edge};
use crate::analysis::{Effects, are_apart, plain_access};
use crate::{Block, Builder, Function, Type, Value};

const MAX_VARIABLES: usize = 64;

/// Each exit gets its own copy of the stores.
const MAX_EXITS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Happens {
    Never,
    Perhaps,
    PastTheHeader,
    Always,
}

/// The accesses of one loop to one address.
struct Variable {
    base: Value,
    offset: i64,
    ty: Type,
    align: u32,
    insts: Vec<Value>,
    accessed: Happens,
    stored: Happens,
    /// Its stores stay in the loop.
    writes_through: bool,
}

fn variables(function: &Function, entry: &LoopEntry) -> Vec<Variable> {
    let last_certain = entry.last_certain(function);
    let mut variables: Vec<Variable> = Vec::new();
    for (block, value) in entry.insts(function) {
        let Some((pointer, ty, access)) = plain_access(function, value) else { continue };
        let (base, offset) = function.split_offset(pointer);
        if !entry.is_invariant(base) {
            continue;
        }
        let found = variables.iter().position(|known| (known.base, known.offset, known.ty) == (base, offset, ty));
        let index = found.unwrap_or(variables.len());
        if index == variables.len() && index < MAX_VARIABLES {
            let (insts, accessed, stored) = (Vec::new(), Happens::Never, Happens::Never);
            variables.push(Variable {
                base,
                offset,
                ty,
                align: access.align,
                insts,
                accessed,
                stored,
                writes_through: false,
            });
        }
        let Some(variable) = variables.get_mut(index) else { continue };
        let happens = match entry.flow.dominators.dominates(block, last_certain) {
            _ if block == entry.header => Happens::Always,
            true => Happens::PastTheHeader,
            false => Happens::Perhaps,
        };
        variable.insts.push(value);
        variable.accessed = variable.accessed.max(happens);
        if function.ty(value) == Type::VOID {
            variable.stored = variable.stored.max(happens);
        }
    }
    variables.retain(|variable| variable.accessed != Happens::Perhaps);
    variables
}

impl Variable {
    /// What else in the loop may read or write it.
    fn rivals<'a>(
        &'a self,
        function: &'a Function,
        entry: &'a LoopEntry,
        effects: &'a Effects,
    ) -> impl Iterator<Item = Value> + 'a {
        let region = effects.region(function, self.base);
        let is_harmless = move |value: Value| match plain_access(function, value) {
            None => function[value].op.is_pure(),
            Some((pointer, ty, _)) => {
                let (base, offset) = function.split_offset(pointer);
                let (own, other) = ((self.offset, self.ty), (offset, ty));
                (base == self.base && (own == other || are_apart(own, other)))
                    || !effects.region(function, pointer).may_overlap(region)
            }
        };
        entry.insts(function).map(|(_, value)| value).filter(move |&value| !is_harmless(value))
    }

    /// Decides how a variable that is stored to leaves the loop, and says whether it can.
    fn settle(&mut self, function: &Function, entry: &LoopEntry, effects: &Effects, exits: usize) -> bool {
        let is_load = |value: Value| !function[value].has_effect();
        let is_alone = self.rivals(function, entry, effects).next().is_none();
        self.writes_through = !is_alone || exits > MAX_EXITS || self.stored == Happens::Perhaps;
        !self.writes_through
            || (self.insts.iter().any(|&inst| is_load(inst)) && self.rivals(function, entry, effects).all(is_load))
    }

    fn is_stored_after(&self) -> bool {
        self.stored != Happens::Never && !self.writes_through
    }

    /// Points its accesses at `slot`.
    fn redirect(&self, function: &mut Function, entry: &LoopEntry, slot: Value) {
        for &block in entry.flow.loops.blocks(entry.id) {
            for value in std::mem::take(&mut function[block].insts) {
                if self.insts.binary_search(&value).is_ok() {
                    if self.writes_through && function[value].has_effect() {
                        function.append(block, function[value].clone());
                    }
                    function[value].args[0] = slot;
                }
                function[block].insts.push(value);
            }
        }
    }

    fn needs_test(&self) -> bool {
        self.accessed == Happens::PastTheHeader || (self.stored == Happens::PastTheHeader && !self.writes_through)
    }

    /// Copies between it and its slot, in the one of `guard_edge`'s blocks that suits.
    fn copy(&self, function: &mut Function, [guarded, always]: [Block; 2], slot: Value, loads: bool) {
        let happens = if loads { self.accessed } else { self.stored };
        let position = function[self.insts[0]].position;
        let mut builder =
            Builder { function, block: if happens == Happens::Always { always } else { guarded }, position };
        let address = builder.ptr_offset(self.base, self.offset);
        let (from, to) = if loads { (address, slot) } else { (slot, address) };
        let value = builder.load(self.ty, from, self.align);
        builder.store(to, value, self.align);
    }
}

/// Says whether it moved anything.
pub(super) fn hoist_memory(function: &mut Function, entry: &LoopEntry, effects: &Effects) -> bool {
    let mut variables = variables(function, entry);
    if variables.is_empty() {
        return false;
    }
    let exits: Vec<(Block, usize)> = entry.flow.loops.exits(entry.id, function).collect();
    let writes = effects.writes(function, entry.flow.loops.blocks(entry.id));
    variables.retain_mut(|variable| match variable.stored {
        // Across a barrier, a value has to be stored and loaded anyway.
        Happens::Never => !writes.touch(effects.region(function, variable.base)) && !writes.synchronises,
        _ => variable.settle(function, entry, effects, exits.len()),
    });
    let test = variables.iter().any(Variable::needs_test).then(|| entry.test(function)).flatten();
    variables.retain(|variable| test.is_some() || !variable.needs_test());
    if variables.is_empty() {
        return false;
    }
    let test = test.unwrap_or_else(|| function.constant(Type::BOOL, 1));
    let before = guard_edge(function, (entry.preheader, 0), test);
    let exits = exits.into_iter().filter(|_| variables.iter().any(Variable::is_stored_after));
    let after: Vec<[Block; 2]> = exits.map(|exit| guard_edge(function, exit, test)).collect();
    for variable in &mut variables {
        variable.insts.sort_unstable();
        let (slot, undef) = (function.add_slot(variable.ty.bytes(), 1, None), function.undef(variable.ty));
        variable.redirect(function, entry, slot);
        Builder::new(function, entry.preheader).store(slot, undef, 1);
        variable.copy(function, before, slot, true);
        after
            .iter()
            .filter(|_| variable.is_stored_after())
            .for_each(|&blocks| variable.copy(function, blocks, slot, false));
    }
    true
}
