//! Moves pure instructions out of the loops in which their operands do not change, and loads of constant memory too
//! where they are sure to run.

use super::canonicalise_loops::add_loop_blocks;
use super::tidy::tidy_blocks;
use crate::analysis::uses::{homes, is_used_as_value};
use crate::analysis::{Flow, Loop, Loops};
use crate::{Block, EntityRef, Function, Op, SecondaryMap, Value};

/// A hoisted value that finds no register is read from the stack, which still beats computing it. So this many for each
/// register are allowed, if they come from blocks that run on every trip.
const VALUES_PER_REGISTER: usize = 8;

/// The function must be reducible. `registers` limits how many values each loop is made to hold.
pub fn hoist(function: &mut Function, registers: usize) {
    let flow = Flow::new(function);
    if !flow.loops.is_empty() {
        let flow = add_loop_blocks(function, flow);
        hoist_in(function, &flow, registers);
        tidy_blocks(function, &flow.cfg);
    }
}

#[derive(Clone, Default)]
struct Room {
    preheader: Option<Block>,
    latch: Option<Block>,
    /// The last block that runs whenever the loop is entered.
    last_sure: Option<Block>,
    /// Roughly how many hoisted values the loop uses.
    held: usize,
    /// How many instructions it has lost that might not have run.
    speculated: usize,
}

/// Loops must have preheaders.
pub(super) fn hoist_in(function: &mut Function, Flow { cfg, dominators, loops }: &Flow, registers: usize) {
    let mut homes = homes(function, cfg.order());
    let is_used_as_value = is_used_as_value(function, cfg.order());
    let mut rooms = SecondaryMap::<Loop, Room>::new();
    for id in loops.iter() {
        let latch = loops.latch(id, cfg);
        let last_sure = latch
            .filter(|_| !loops.is_tall(id))
            .map(|latch| loops.exits(id, function).fold(latch, |a, (b, _)| dominators.common(a, b)));
        rooms[id] = Room { preheader: loops.preheader(id, function, cfg), latch, last_sure, ..Room::default() };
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
            let is_free = inst.op == Op::PtrAdd
                && !inst.ty.points_to_read_only()
                && !is_used_as_value[value.index()]
                && function[inst.args[1]].op.is_constant();
            let is_load = function.is_constant_load(inst.op, &inst.args, inst.flags);
            if !(inst.op.is_pure() || is_load) || is_free {
                return true;
            }
            let is_outside = |id: Loop, arg: &Value| homes[arg.index()].is_none_or(|home| !loops.contains(id, home));
            let around =
                std::iter::successors(Some(innermost), |&id| loops.parent(id)).take(Loops::MAX_HEIGHT as usize);
            let is_safe =
                |id: Loop| !is_load || rooms[id].last_sure.is_some_and(|last| dominators.dominates(block, last));
            let outermost =
                around.take_while(|&id| inst.args.iter().all(|arg| is_outside(id, arg)) && is_safe(id)).last();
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
