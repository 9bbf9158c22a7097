//! Moves pure instructions out of the loops in which their operands do not change.

use super::canonicalise_loops::{Shape, add_loop_blocks};
use super::edit::{homes, is_used_as_value};
use super::tidy::tidy_blocks;
use crate::analysis::Loop;
use crate::{Block, EntityRef, Function, Op, SecondaryMap, Value};

/// A hoisted value that finds no register is read from the stack, which still beats computing it. So this many for each
/// register are allowed, if they come from blocks that run on every trip.
const VALUES_PER_REGISTER: usize = 8;

/// The function must be reducible. `registers` limits how many values each loop is made to hold.
pub fn hoist(function: &mut Function, registers: usize) {
    let shape = Shape::new(function);
    if !shape.loops.is_empty() {
        let shape = add_loop_blocks(function, shape);
        hoist_in(function, &shape, registers);
        tidy_blocks(function, &shape.cfg);
    }
}

#[derive(Clone, Default)]
struct Room {
    preheader: Option<Block>,
    latch: Option<Block>,
    /// Roughly how many hoisted values the loop uses.
    held: usize,
    /// How many instructions it has lost that might not have run.
    speculated: usize,
}

/// Loops must have preheaders.
pub(super) fn hoist_in(function: &mut Function, Shape { cfg, dominators, loops }: &Shape, registers: usize) {
    let mut homes = homes(function, cfg.order());
    let is_used_as_value = is_used_as_value(function, cfg.order());
    let mut rooms = SecondaryMap::<Loop, Room>::new();
    for id in loops.iter() {
        rooms[id] =
            Room { preheader: loops.preheader(id, function, cfg), latch: loops.latch(id, cfg), ..Room::default() };
    }
    // Hoisted values that no other hoisted instruction uses.
    let mut is_held = vec![false; function.values.len()];
    for &block in loops.order() {
        let Some(innermost) = loops.loop_of(block).filter(|_| !function[block].cold) else { continue };
        let is_certain = rooms[innermost].latch.is_some_and(|latch| dominators.dominates(block, latch));
        let mut insts = std::mem::take(&mut function[block].insts);
        insts.retain(|&value| {
            let inst = &function[value];
            // A constant offset is free in an addressing mode.
            let is_free =
                inst.op == Op::PtrAdd && !is_used_as_value[value.index()] && function[inst.args[1]].op.is_constant();
            if !inst.op.is_pure() || is_free {
                return true;
            }
            let is_outside = |id: Loop, arg: &Value| homes[arg.index()].is_none_or(|home| !loops.contains(id, home));
            let around = std::iter::successors(Some(innermost), |&id| loops.parent(id));
            let outermost = around.take_while(|&id| inst.args.iter().all(|arg| is_outside(id, arg))).last();
            let Some(preheader) = outermost.and_then(|id| rooms[id].preheader) else { return true };
            let room = &mut rooms[innermost];
            let freed = inst.args.iter().filter(|arg| is_held[arg.index()]).count();
            let is_full = room.held >= registers * VALUES_PER_REGISTER && freed == 0;
            if is_full || (!is_certain && room.speculated >= registers * 2) {
                return true;
            }
            inst.args.iter().for_each(|arg| is_held[arg.index()] = false);
            is_held[value.index()] = true;
            room.held = (room.held + 1).saturating_sub(freed);
            room.speculated += usize::from(!is_certain);
            homes[value.index()] = Some(preheader);
            function[preheader].insts.push(value);
            false
        });
        function[block].insts = insts;
    }
}
