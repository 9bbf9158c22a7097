//! Does before a loop what its first trip would do. Loops must have preheaders and latches.

use rustc_hash::FxHashMap;

use super::edit::split_edge;
use crate::analysis::uses::{edges_to, homes};
use crate::analysis::{Flow, Loop, may_wait};
use crate::{Block, Builder, EntityRef, Function, Inst, Terminator, Type, UnaryOp, Value};

/// The most instructions that one value may take to compute.
const MAX_SLICE: usize = 16;

/// Puts two blocks on an edge, and gives them: one that runs only if `test` holds, and one after it that always does.
pub(super) fn guard_edge(function: &mut Function, (from, index): (Block, usize), test: Value) -> [Block; 2] {
    let always = split_edge(function, from, index);
    let fork = split_edge(function, from, index);
    let guarded = split_edge(function, fork, 0);
    Builder::new(function, fork).branch(test, guarded, always);
    [guarded, always]
}

pub(super) struct LoopEntry<'a> {
    pub flow: &'a Flow,
    homes: &'a [Option<Block>],
    pub id: Loop,
    pub header: Block,
    pub preheader: Block,
    pub latch: Block,
}

impl LoopEntry<'_> {
    /// A value made since the analysis is taken to change.
    pub fn is_invariant(&self, value: Value) -> bool {
        self.homes
            .get(value.index())
            .is_some_and(|home| home.is_none_or(|home| !self.flow.loops.contains(self.id, home)))
    }

    /// The loop's instructions, each with its block.
    pub fn insts(&self, function: &Function) -> impl Iterator<Item = (Block, Value)> {
        let blocks = self.flow.loops.blocks(self.id).iter();
        blocks.flat_map(|&block| function[block].insts.iter().map(move |&value| (block, value)))
    }

    /// The last block that runs on every trip which gets past the header.
    pub fn last_certain(&self, function: &Function) -> Block {
        let exits = self.flow.loops.exits(self.id, function).filter(|&(block, _)| block != self.header);
        exits.fold(self.latch, |last, (block, _)| self.flow.dominators.common(last, block))
    }

    /// Computes in the preheader what a value will be on the first trip, if a few pure instructions give it.
    pub fn first_value(&self, function: &mut Function, value: Value) -> Option<Value> {
        let entry = edges_to(function, self.preheader, self.header).next()?;
        let mut copies: FxHashMap<Value, Value> =
            function[self.header].params.iter().copied().zip(entry.args.iter().copied()).collect();
        let copy_of = |copies: &FxHashMap<Value, Value>, value: Value| {
            copies.get(&value).copied().or(self.is_invariant(value).then_some(value))
        };
        let (mut pending, mut made) = (vec![value], Vec::new());
        while let Some(&next) = pending.last() {
            let inst = &function[next];
            if copy_of(&copies, next).is_some() {
                pending.pop();
            } else if !inst.op.is_pure() || pending.len() + made.len() > MAX_SLICE {
                return None;
            } else if let Some(&missing) = inst.args.iter().find(|&&arg| copy_of(&copies, arg).is_none()) {
                pending.push(missing);
            } else {
                let copy =
                    Inst { args: inst.args.iter().filter_map(|&arg| copy_of(&copies, arg)).collect(), ..inst.clone() };
                made.push(*copies.entry(next).or_insert(function.values.push(copy)));
            }
        }
        function[self.preheader].insts.extend(made);
        copy_of(&copies, value)
    }

    /// Computes in the preheader whether the loop will get past its header.
    pub fn test(&self, function: &mut Function) -> Option<Value> {
        let leaves = |block: Block| !self.flow.loops.contains(self.id, block);
        match function[self.header].terminator.clone() {
            Terminator::Branch(condition, [_, second]) if leaves(second.block) => self.first_value(function, condition),
            Terminator::Branch(condition, [first, _]) if leaves(first.block) => {
                let leaves = self.first_value(function, condition)?;
                Some(Builder::new(function, self.preheader).unary(UnaryOp::Not, leaves))
            }
            _ => Some(function.constant(Type::BOOL, 1)),
        }
    }
}

/// Offers each loop to `change`, inner ones first, and says whether it changed any, in which case the flow is no
/// longer true. A loop around one that changed has to wait for another call. One that may be waiting for
/// another work-item must keep its accesses.
pub(super) fn change_loops(
    function: &mut Function,
    flow: &Flow,
    change: &dyn Fn(&mut Function, &LoopEntry) -> bool,
) -> bool {
    let Flow { cfg, loops, .. } = flow;
    let homes = homes(function, cfg.order());
    let mut holds_change = vec![false; loops.len()];
    for id in loops.iter().rev() {
        if !holds_change[id.index()]
            && !loops.is_tall(id)
            && !may_wait(function, flow, id)
            && let Some((preheader, latch)) = loops.preheader(id, function, cfg).zip(loops.latch(id, cfg))
        {
            let entry = LoopEntry { flow, homes: &homes, id, header: loops.header(id), preheader, latch };
            holds_change[id.index()] = change(function, &entry);
        }
        if let Some(parent) = loops.parent(id) {
            holds_change[parent.index()] |= holds_change[id.index()];
        }
    }
    holds_change.contains(&true)
}
