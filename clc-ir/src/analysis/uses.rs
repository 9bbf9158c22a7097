//! Where values are defined and used.

use crate::{Block, Edge, EntityRef, Function, Op, Value};

/// The operands of a block's instructions and terminator.
pub(crate) fn operands(function: &Function, block: Block) -> impl Iterator<Item = Value> + '_ {
    let data = &function[block];
    data.insts.iter().flat_map(|&value| function[value].args.iter().copied()).chain(data.terminator.operands())
}

/// The block of each value that stands in one of `blocks`.
pub(crate) fn homes(function: &Function, blocks: &[Block]) -> Vec<Option<Block>> {
    let mut homes = vec![None; function.values.len()];
    for &block in blocks {
        for value in function[block].params.iter().chain(&function[block].insts) {
            homes[value.index()] = Some(block);
        }
    }
    homes
}

/// The edges from `from` to `to`.
pub(crate) fn edges_to(function: &Function, from: Block, to: Block) -> impl Iterator<Item = &Edge> {
    function[from].terminator.edges().iter().filter(move |edge| edge.block == to)
}

/// How many instructions stand in `blocks`, terminators included.
pub(crate) fn size(function: &Function, blocks: &[Block]) -> usize {
    blocks.iter().map(|&block| function[block].insts.len() + 1).sum()
}

/// How many arguments the edges of `blocks` may be given, beyond a few for each value, before memory serves better.
pub(crate) fn affordable_arguments(function: &Function, blocks: &[Block]) -> usize {
    30_000 + 4 * size(function, blocks)
}

/// How many times `blocks` use each value.
pub(crate) fn use_counts(function: &Function, blocks: &[Block]) -> Vec<u32> {
    let mut counts = vec![0; function.values.len()];
    blocks.iter().flat_map(|&block| operands(function, block)).for_each(|value| counts[value.index()] += 1);
    counts
}

/// Whether `blocks` use each value other than as the address of an access.
pub(crate) fn is_used_as_value(function: &Function, blocks: &[Block]) -> Vec<bool> {
    let mut used = vec![false; function.values.len()];
    for &block in blocks {
        for inst in function[block].insts.iter().map(|&value| &function[value]) {
            let is_access =
                matches!(inst.op, Op::Load(_) | Op::Store(_) | Op::MaskedLoad(_) | Op::MaskedStore(_) | Op::Prefetch);
            inst.args[usize::from(is_access)..].iter().for_each(|arg| used[arg.index()] = true);
        }
        function[block].terminator.operands().for_each(|value| used[value.index()] = true);
    }
    used
}
