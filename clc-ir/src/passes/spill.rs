//! Takes values out of loops through memory, where passing them on every exit would swell the function.
//!
//! In canonical loops each value that is used beyond a loop is an argument of each of its exits, at every level of a
//! nest. Many values times many exits is more than a function may grow by.

use rustc_hash::FxHashMap;

use super::edit::map_operands;
use crate::analysis::Flow;
use crate::analysis::uses::{affordable_arguments, homes, operands};
use crate::{Block, Builder, CastOp, Comparison, EntityRef, Function, Scalar, SecondaryMap, Type, Value};

/// A value that passes no more exits than this costs about as much as an instruction.
const FREE_EXITS: usize = 4;

/// The values that cannot be afforded, each with its block.
pub(super) fn costly_values(function: &Function, Flow { cfg, loops, .. }: &Flow) -> Vec<(Value, Block)> {
    // For each loop, its exits and those of the loops inside it.
    let mut exits = SecondaryMap::<_, usize>::new();
    for &block in cfg.order() {
        if let Some(id) = loops.loop_of(block) {
            exits[id] += function[block].terminator.successors().filter(|&to| !loops.contains(id, to)).count();
        }
    }
    for id in loops.iter().rev() {
        if let Some(parent) = loops.parent(id) {
            exits[parent] += exits[id];
        }
    }
    if exits.values().all(|&count| count <= FREE_EXITS) {
        return Vec::new();
    }
    let homes = homes(function, cfg.order());
    let mut costs = vec![0; homes.len()];
    for &block in cfg.order() {
        for value in operands(function, block) {
            let left = homes[value.index()].and_then(|home| loops.outermost_left(home, block));
            costs[value.index()] = costs[value.index()].max(left.map_or(0, |id| exits[id]));
        }
    }
    let mut budget = affordable_arguments(function, cfg.order());
    let mut is_affordable =
        |cost: usize| budget.checked_sub(cost.saturating_sub(FREE_EXITS)).map(|left| budget = left).is_some();
    let costly = function.values.keys().filter(|value| !is_affordable(costs[value.index()]));
    costly.filter_map(|value| Some((value, homes[value.index()]?))).collect()
}

/// Must come after the last `promote`, which would undo it. Changes no edge.
pub(super) fn spill_costly_values(function: &mut Function, flow: &Flow) {
    let mut slots = FxHashMap::default();
    for (value, home) in costly_values(function, flow) {
        let mut builder = Builder::new(function, home);
        let ty = stored_type(builder.ty(value));
        let (slot, stored) = (
            builder.function.add_slot(ty.bytes(), ty.scalar.bytes(), None),
            builder.cast(CastOp::ZeroExtend, value, ty),
        );
        builder.store(slot, stored, ty.scalar.bytes());
        slots.insert(value, (slot, home));
    }
    for &block in flow.cfg.order().iter().filter(|_| !slots.is_empty()) {
        let is_beyond =
            |value: &Value| slots.get(value).is_some_and(|&(_, home)| flow.loops.outermost_left(home, block).is_some());
        let wanted: Vec<Value> = operands(function, block).filter(is_beyond).collect();
        let own = std::mem::take(&mut function[block].insts);
        let mut builder = Builder::new(function, block);
        let mut loaded = FxHashMap::default();
        for value in wanted {
            loaded.entry(value).or_insert_with(|| {
                let ty = stored_type(builder.ty(value));
                let stored = builder.load(ty, slots[&value].0, ty.scalar.bytes());
                if ty == builder.ty(value) { stored } else { builder.compare_constant(Comparison::Ne, stored, 0) }
            });
        }
        function[block].insts.extend(own);
        map_operands(function, block, |value| loaded.get(&value).copied().unwrap_or(value));
    }
}

/// A `Bool` goes to memory as a byte.
fn stored_type(ty: Type) -> Type {
    if ty.scalar == Scalar::Bool { ty.with_scalar(Scalar::I8) } else { ty }
}
