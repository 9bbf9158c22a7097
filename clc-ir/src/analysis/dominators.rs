//! Dominators and post-dominators, by Cooper, Harvey and Kennedy's iteration over a reverse postorder.

use super::cfg::Cfg;
use super::lists::{Lists, NONE};
use crate::{Block, EntityRef, Function};

/// The parent of each node in the dominator tree. Nodes are numbered in reverse postorder from the root, 0.
fn immediate_dominators(count: usize, predecessors: &Lists<u32>) -> Vec<u32> {
    let mut parents = vec![NONE; count];
    parents[0] = 0;
    // When each node was last climbed from. Paths are climbed once for each join, however many edges they lead to.
    let (mut climbed, mut now) = (vec![0usize; count], 0);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for node in 1..count {
            let mut common = NONE;
            now += 1;
            for &predecessor in predecessors.get(node).iter().filter(|&&from| parents[from as usize] != NONE) {
                let mut other = predecessor;
                if common == NONE {
                    common = other;
                }
                while common != other && climbed[other as usize] != now {
                    let later = if common > other { &mut common } else { &mut other };
                    climbed[*later as usize] = now;
                    *later = parents[*later as usize];
                }
            }
            changed |= std::mem::replace(&mut parents[node], common) != common;
        }
    }
    parents
}

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    parent: Option<Block>,
    depth: u32,
    /// Its subtree's range in a preorder walk; empty for an unreachable block.
    start: u32,
    size: u32,
}

#[derive(Clone, Debug)]
pub struct Dominators {
    nodes: Vec<Node>,
    preorder: Vec<Block>,
}

impl Dominators {
    pub fn new(function: &Function, cfg: &Cfg) -> Self {
        let order = cfg.order();
        let mut edges = Vec::with_capacity(order.len() * 2);
        for (at, &block) in order.iter().enumerate() {
            edges.extend(function[block].terminator.successors().map(|to| (cfg.index(to) as u32, at as u32)));
        }
        let parents = immediate_dominators(order.len(), &Lists::new(order.len(), &edges));
        let mut sizes = vec![1; order.len()];
        for node in (1..order.len()).rev() {
            sizes[parents[node] as usize] += sizes[node];
        }
        let mut nodes = vec![Node { start: NONE, ..Node::default() }; function.blocks.len()];
        let mut preorder = order.to_vec();
        let mut next_start = vec![1; order.len()];
        nodes[order[0].index()] = Node { parent: None, depth: 0, start: 0, size: sizes[0] };
        for node in 1..order.len() {
            let parent = parents[node] as usize;
            let start = next_start[parent];
            next_start[parent] += sizes[node];
            next_start[node] = start + 1;
            let depth = nodes[order[parent].index()].depth + 1;
            nodes[order[node].index()] = Node { parent: Some(order[parent]), depth, start, size: sizes[node] };
            preorder[start as usize] = order[node];
        }
        Self { nodes, preorder }
    }

    /// The immediate dominator: none for the entry and for unreachable blocks.
    pub fn idom(&self, block: Block) -> Option<Block> {
        self.nodes[block.index()].parent
    }

    /// A reachable block dominates itself.
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let above = &self.nodes[above.index()];
        self.nodes[below.index()].start.wrapping_sub(above.start) < above.size
    }

    /// How many blocks dominate it, itself apart.
    pub fn depth(&self, block: Block) -> u32 {
        self.nodes[block.index()].depth
    }

    /// The tree in preorder, with siblings in reverse postorder. In a reducible function only back edges go against it.
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }

    /// The blocks that a reachable block dominates, in preorder, itself first.
    pub fn subtree(&self, block: Block) -> &[Block] {
        let node = &self.nodes[block.index()];
        &self.preorder[node.start as usize..][..node.size as usize]
    }

    /// The deepest block that dominates two reachable blocks.
    pub fn common(&self, a: Block, b: Block) -> Block {
        let (mut above, below) = if self.depth(a) <= self.depth(b) { (a, b) } else { (b, a) };
        while !self.dominates(above, below)
            && let Some(parent) = self.idom(above)
        {
            above = parent;
        }
        above
    }

    /// Whether every cycle is entered at one block only.
    pub fn is_reducible(&self, cfg: &Cfg) -> bool {
        cfg.order().iter().all(|&to| {
            cfg.predecessors(to).iter().all(|&from| !cfg.is_retreating(from, to) || self.dominates(to, from))
        })
    }
}

/// Every block without successors counts as a way out of the function.
#[derive(Clone, Debug)]
pub struct PostDominators {
    parents: Vec<Option<Block>>,
}

impl PostDominators {
    pub fn new(function: &Function, cfg: &Cfg) -> Self {
        let is_exit = |block: Block| function[block].terminator.edges().is_empty();
        let mut postorder = Vec::with_capacity(cfg.order().len());
        let mut seen = vec![false; function.blocks.len()];
        let mut stack = Vec::new();
        for &exit in cfg.order().iter().filter(|&&block| is_exit(block)) {
            stack.push((exit, cfg.predecessors(exit).iter()));
            while let Some((block, rest)) = stack.last_mut() {
                match rest.next() {
                    Some(&next) if std::mem::replace(&mut seen[next.index()], true) => {}
                    Some(&next) => stack.push((next, cfg.predecessors(next).iter())),
                    None => {
                        postorder.push(*block);
                        stack.pop();
                    }
                }
            }
        }
        // Node 0 is an imaginary block after every exit.
        let count = postorder.len() + 1;
        let mut numbers = vec![NONE; function.blocks.len()];
        for (at, block) in postorder.iter().enumerate() {
            numbers[block.index()] = (count - 1 - at) as u32;
        }
        let mut edges = Vec::with_capacity(count * 2);
        for &block in postorder.iter().rev() {
            let number = numbers[block.index()];
            if is_exit(block) {
                edges.push((number, 0));
            }
            edges.extend(cfg.predecessors(block).iter().map(|from| (numbers[from.index()], number)));
        }
        let tree = immediate_dominators(count, &Lists::new(count, &edges));
        let mut parents = vec![None; function.blocks.len()];
        for block in &postorder {
            let parent = tree[numbers[block.index()] as usize] as usize;
            parents[block.index()] = postorder.get(count - 1 - parent).copied();
        }
        Self { parents }
    }

    /// The immediate post-dominator: none where the paths out share no block, or there is no path out.
    pub fn ipdom(&self, block: Block) -> Option<Block> {
        self.parents[block.index()]
    }
}
