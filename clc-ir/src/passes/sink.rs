//! Moves pure instructions down to the blocks that use them, where those run less often.

use crate::analysis::{Flow, PostDominators};
use crate::{BinaryOp, Block, EntityRef, Function, Inst, Op, UnaryOp};

/// How far down the dominator tree a place is sought.
const MAX_DISTANCE: usize = 64;

/// An instruction with several operands keeps more values alive when it moves, so it has to be worth that.
fn is_worth_moving(function: &Function, inst: &Inst) -> bool {
    use BinaryOp::{FDiv, SDiv, SRem, UDiv, URem};
    matches!(inst.op, Op::Binary(FDiv | SDiv | UDiv | SRem | URem) | Op::Unary(UnaryOp::Sqrt))
        || inst.args.iter().filter(|&&arg| !function[arg].op.is_constant()).count() <= 1
}

/// The function must be reducible. Changes no edge.
pub fn sink(function: &mut Function) {
    if function[function.entry].terminator.edges().is_empty() {
        return;
    }
    let Flow { cfg, dominators, loops } = Flow::new(function);
    let post_dominators = PostDominators::new(function, &cfg);
    // The deepest block that dominates the uses seen so far, and what has been sunk into each block, last first.
    let mut needed: Vec<Option<Block>> = vec![None; function.values.len()];
    let mut sunk = vec![Vec::new(); function.blocks.len()];
    let note = |needed: &mut Option<Block>, block: Block| {
        *needed = Some(needed.map_or(block, |other| dominators.common(other, block)))
    };
    for &block in cfg.order().iter().rev() {
        function[block].terminator.operands().for_each(|value| note(&mut needed[value.index()], block));
        let is_no_deeper = |to: Block| loops.loop_of(to).is_none_or(|id| loops.contains(id, block));
        let is_rarer = |to: Block| {
            let after = std::iter::successors(post_dominators.ipdom(block), |&next| post_dominators.ipdom(next));
            let always_runs =
                after.take(MAX_DISTANCE).take_while(|&next| cfg.index(next) <= cfg.index(to)).any(|next| next == to);
            !always_runs || loops.block_depth(to) < loops.block_depth(block)
        };
        let mut insts = std::mem::take(&mut function[block].insts);
        insts.reverse();
        insts.retain(|&value| {
            let inst = &function[value];
            let above =
                std::iter::successors(needed[value.index()].filter(|_| inst.op.is_pure()), |&to| dominators.idom(to));
            let target = above
                .take(MAX_DISTANCE)
                .take_while(|&to| to != block)
                .find(|&to| is_no_deeper(to) || function[to].cold);
            let target = target.filter(|&to| match (function[block].cold, function[to].cold) {
                (false, true) => true,
                _ => is_no_deeper(to) && is_worth_moving(function, inst) && is_rarer(to),
            });
            inst.args.iter().for_each(|arg| note(&mut needed[arg.index()], target.unwrap_or(block)));
            target.into_iter().for_each(|to| sunk[to.index()].push(value));
            target.is_none()
        });
        insts.reverse();
        function[block].insts = insts;
    }
    for &block in cfg.order().iter().filter(|block| !sunk[block.index()].is_empty()) {
        function[block].insts.splice(..0, sunk[block.index()].iter().rev().copied());
    }
}
