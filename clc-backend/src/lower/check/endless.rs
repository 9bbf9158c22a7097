//! Ends the loops that a fault would make endless.
//!
//! A search that runs off its array reads zeros for ever. So a loop whose exit depends on what it reads also leaves
//! once the host has seen a great many faults. A group must leave a loop with a barrier together, so there the
//! work-item ends instead.

use clc_ir::analysis::{Cfg, Dominators, Loops, Summaries};
use clc_ir::{
    Access, AddressSpace, BinaryOp, Builder, CastOp, Comparison, Flags, Function, Op, SecondaryMap, Terminator, Type,
    Value,
};

use super::limits::Limit;

/// After so many, every parameter of a block is taken to depend on a read.
const MAX_PASSES: usize = 8;

/// For each value, the depth of the deepest loop in which a read that it may depend on is made.
fn read_depths(function: &Function, cfg: &Cfg, loops: &Loops) -> SecondaryMap<Value, u32> {
    let mut depths = SecondaryMap::new();
    let (mut is_stale, mut passes) = (true, 0);
    while std::mem::take(&mut is_stale) {
        passes += 1;
        for &block in cfg.order() {
            let depth = loops.block_depth(block);
            for &value in &function[block].insts {
                let inst = &function[value];
                let takes_pointer = || inst.args.iter().any(|&arg| function.ty(arg).scalar.is_ptr());
                let reads = matches!(inst.op, Op::Load(_) | Op::Atomic(_))
                    || (matches!(inst.op, Op::Call(_)) && takes_pointer());
                depths[value] = if reads { depth } else { inst.args.iter().map(|&arg| depths[arg]).max().unwrap_or(0) };
            }
            for edge in function[block].terminator.edges() {
                // Which way a join was reached may depend on a read too.
                let by_control = if loops.headed_by(edge.block).is_some() { 0 } else { loops.block_depth(edge.block) };
                for (&param, &arg) in function[edge.block].params.iter().zip(&edge.args) {
                    let new = if passes > MAX_PASSES { u32::MAX } else { depths[arg].max(by_control) };
                    if new > depths[param] {
                        depths[param] = new;
                        is_stale |= cfg.is_retreating(block, edge.block);
                    }
                }
            }
        }
    }
    depths
}

pub(super) fn bound_loops(function: &mut Function, summaries: &Summaries) {
    let cfg = Cfg::new(function);
    let loops = Loops::new(function, &cfg, &Dominators::new(function, &cfg));
    if loops.is_empty() {
        return;
    }
    let depths = read_depths(function, &cfg, &loops);
    let mut exits = Vec::new();
    let waits = |&value: &Value| match function[value].op {
        Op::Call(callee) => summaries[callee].has_barrier,
        op => op == Op::Barrier,
    };
    let mut has_barrier = SecondaryMap::<_, bool>::new();
    // A loop's blocks follow its header, so it knows of its barriers by the time that it tells the loop around it.
    for &block in loops.order().iter().rev() {
        let Some(each) = loops.loop_of(block) else { continue };
        has_barrier[each] |= function[block].insts.iter().any(waits);
        if let Some(outer) = loops.headed_by(block).and_then(|each| loops.parent(each)) {
            has_barrier[outer] |= has_barrier[each];
        }
    }
    for (block, each) in loops.order().iter().filter_map(|&block| Some((block, loops.loop_of(block)?))) {
        let leaving = function[block].terminator.successors().enumerate().filter(|&(_, to)| !loops.contains(each, to));
        exits.extend(leaving.map(|(edge, _)| (block, edge, has_barrier[each])));
    }
    for (block, edge, has_barrier) in exits {
        let Terminator::Branch(condition, _) = function[block].terminator else { continue };
        if depths[condition] < loops.block_depth(block) {
            continue;
        }
        let out = &mut Builder::new(function, block);
        let address = Limit::GiveUp.read(out);
        let flag = out.cast(CastOp::Bitcast, address, Type::ptr(AddressSpace::Constant));
        let flag = out.push_with(Op::Load(Access { align: 4 }), &[flag], Type::I32, Flags::VOLATILE);
        if has_barrier {
            let [stop, go_on] = [(); 2].map(|()| out.function.add_block());
            out.function[stop].cold = true;
            out.function[go_on].terminator = std::mem::take(&mut out.function[block].terminator);
            let gives_up = out.compare_constant(Comparison::Ne, flag, 0);
            out.branch(gives_up, stop, go_on);
            continue;
        }
        let (comparison, op) = if edge == 0 { (Comparison::Ne, BinaryOp::Or) } else { (Comparison::Eq, BinaryOp::And) };
        let forced = out.compare_constant(comparison, flag, 0);
        let new = out.binary(op, condition, forced);
        if let Terminator::Branch(condition, _) = &mut function[block].terminator {
            *condition = new;
        }
    }
}
