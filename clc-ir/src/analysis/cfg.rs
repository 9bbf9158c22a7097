//! The reachable blocks, their order and their predecessors.

use super::lists::{Lists, NONE};
use crate::{Block, EntityRef, Function};

#[derive(Clone, Debug)]
pub struct Cfg {
    order: Vec<Block>,
    index: Vec<u32>,
    predecessors: Lists<Block>,
}

impl Cfg {
    pub fn new(function: &Function) -> Self {
        let order = function.reverse_postorder();
        let mut index = vec![NONE; function.blocks.len()];
        let mut edges = Vec::with_capacity(order.len() * 2);
        for (at, &block) in order.iter().enumerate() {
            index[block.index()] = at as u32;
            edges.extend(function[block].terminator.successors().map(|target| (target.as_u32(), block)));
        }
        Self { predecessors: Lists::new(index.len(), &edges), order, index }
    }

    /// The reachable blocks in reverse postorder.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// A reachable block's place in `order`.
    pub fn index(&self, block: Block) -> usize {
        self.index[block.index()] as usize
    }

    /// The source of each edge from a reachable block, in reverse postorder. A block with two edges here shows twice.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        self.predecessors.get(block.index())
    }

    /// Whether an edge goes against `order`. In a reducible function those are the back edges of loops.
    pub fn is_retreating(&self, from: Block, to: Block) -> bool {
        self.index(to) <= self.index(from)
    }
}
