//! Small changes to a function that several passes make.

use crate::{Args, Block, Edge, EntityRef, Function, Terminator, Value};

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
