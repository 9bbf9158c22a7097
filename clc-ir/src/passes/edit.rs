//! Small changes to a function that several passes make.

use crate::{Args, Block, Edge, EntityRef, Function, Op, Terminator, Value};

/// Values that stand for others, to be applied in one sweep.
#[derive(Default)]
pub(super) struct Replacements {
    /// Each value's replacement, or itself. Values beyond the end have none.
    targets: Vec<Value>,
}

impl Replacements {
    pub fn is_empty(&self) -> bool {
        self.targets.is_empty()
    }

    pub fn insert(&mut self, old: Value, new: Value) {
        let known = self.targets.len();
        self.targets.extend((known..=old.index()).map(Value::new));
        self.targets[old.index()] = self.resolve(new);
    }

    pub fn resolve(&mut self, value: Value) -> Value {
        let mut end = value;
        while let Some(&next) = self.targets.get(end.index()).filter(|&&next| next != end) {
            end = next;
        }
        let mut passed = value;
        while passed != end {
            passed = std::mem::replace(&mut self.targets[passed.index()], end);
        }
        end
    }

    pub fn apply_to_inst(&mut self, function: &mut Function, value: Value) {
        for arg in &mut function[value].args {
            *arg = self.resolve(*arg);
        }
    }

    pub fn apply(&mut self, function: &mut Function, blocks: &[Block]) {
        if !self.is_empty() {
            blocks.iter().for_each(|&block| map_operands(function, block, |value| self.resolve(value)));
        }
    }
}

/// Maps the operands of a block's instructions and terminator.
pub(super) fn map_operands(function: &mut Function, block: Block, mut map: impl FnMut(Value) -> Value) {
    let data = &mut function.blocks[block];
    for &value in &data.insts {
        for arg in &mut function.values[value].args {
            *arg = map(*arg);
        }
    }
    data.terminator.map_operands(map);
}

/// The operands of a block's instructions and terminator.
pub(super) fn operands(function: &Function, block: Block) -> impl Iterator<Item = Value> + '_ {
    let data = &function[block];
    data.insts.iter().flat_map(|&value| function[value].args.iter().copied()).chain(data.terminator.operands())
}

/// The block of each value that stands in one of `blocks`.
pub(super) fn homes(function: &Function, blocks: &[Block]) -> Vec<Option<Block>> {
    let mut homes = vec![None; function.values.len()];
    for &block in blocks {
        for value in function[block].params.iter().chain(&function[block].insts) {
            homes[value.index()] = Some(block);
        }
    }
    homes
}

/// The edges from `from` to `to`.
pub(super) fn edges_to(function: &Function, from: Block, to: Block) -> impl Iterator<Item = &Edge> {
    function[from].terminator.edges().iter().filter(move |edge| edge.block == to)
}

/// Puts a new block on an edge, and gives it the edge's arguments.
pub(super) fn split_edge(function: &mut Function, from: Block, index: usize) -> Block {
    let middle = function.add_block();
    let edge = std::mem::replace(&mut function[from].terminator.edges_mut()[index], Edge::new(middle, &[]));
    function[middle].cold = function[from].cold || function[edge.block].cold;
    function[middle].terminator = Terminator::Jump(edge);
    middle
}

/// Sends the edges from `sources` to `target` through one new block.
pub(super) fn funnel(function: &mut Function, sources: &[Block], target: Block) -> Block {
    let middle = function.add_block();
    let params = function[target].params.clone();
    let args: Args = params.into_iter().map(|param| function.add_param(middle, function.ty(param))).collect();
    function[middle].terminator = Terminator::Jump(Edge { block: target, args });
    function[middle].cold = sources.iter().all(|&source| function[source].cold);
    for &source in sources {
        for edge in function[source].terminator.edges_mut().iter_mut().filter(|edge| edge.block == target) {
            edge.block = middle;
        }
    }
    middle
}

/// Drops parameters of `block`, by their index, with their arguments. Repeated predecessors must be neighbours.
pub(super) fn retain_params(function: &mut Function, block: Block, predecessors: &[Block], keep: &[bool]) {
    let mut kept = keep.iter();
    function[block].params.retain(|_| kept.next() == Some(&true));
    for same in predecessors.chunk_by(|a, b| a == b) {
        for edge in function[same[0]].terminator.edges_mut().iter_mut().filter(|edge| edge.block == block) {
            let mut kept = keep.iter();
            edge.args.retain(|_| kept.next() == Some(&true));
        }
    }
}

/// How many instructions stand in `blocks`, terminators included.
pub(super) fn size(function: &Function, blocks: &[Block]) -> usize {
    blocks.iter().map(|&block| function[block].insts.len() + 1).sum()
}

/// How many times `blocks` use each value.
pub(super) fn use_counts(function: &Function, blocks: &[Block]) -> Vec<u32> {
    let mut counts = vec![0; function.values.len()];
    blocks.iter().flat_map(|&block| operands(function, block)).for_each(|value| counts[value.index()] += 1);
    counts
}

/// Whether `blocks` use each value other than as the address of an access.
pub(super) fn is_used_as_value(function: &Function, blocks: &[Block]) -> Vec<bool> {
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
