//! A dominator tree that grows by leaves. Myers's jump pointers make its queries logarithmic.

use crate::{Block, EntityRef};

#[derive(Clone, Copy)]
struct Node {
    parent: Block,
    jump: Block,
    depth: u32,
}

pub(super) struct GrowingTree {
    nodes: Vec<Node>,
}

impl GrowingTree {
    /// Blocks are numbered in the order of their arrival, from the root.
    pub fn new() -> Self {
        let root = Block::new(0);
        Self { nodes: vec![Node { parent: root, jump: root, depth: 0 }] }
    }

    fn node(&self, block: Block) -> Node {
        self.nodes[block.index()]
    }

    pub fn add_leaf(&mut self, parent: Block) {
        let near = self.node(parent);
        let far = self.node(near.jump);
        let jump = if near.depth - far.depth == far.depth - self.node(far.jump).depth { far.jump } else { parent };
        self.nodes.push(Node { parent, jump, depth: near.depth + 1 });
    }

    fn ancestor(&self, mut block: Block, depth: u32) -> Block {
        loop {
            let node = self.node(block);
            if node.depth <= depth {
                return block;
            }
            block = if self.node(node.jump).depth >= depth { node.jump } else { node.parent };
        }
    }

    pub fn dominates(&self, above: Block, below: Block) -> bool {
        above == below || self.ancestor(below, self.node(above).depth) == above
    }

    pub fn common(&self, a: Block, b: Block) -> Block {
        let (mut a, mut b) = (self.ancestor(a, self.node(b).depth), self.ancestor(b, self.node(a).depth));
        while a != b {
            let (left, right) = (self.node(a), self.node(b));
            (a, b) = if left.jump == right.jump { (left.parent, right.parent) } else { (left.jump, right.jump) };
        }
        a
    }
}
