//! Dominators and post-dominators, by Lengauer and Tarjan's algorithm. The simpler iterations take quadratic time on a
//! ladder of `goto`s.

use std::sync::OnceLock;

use super::cfg::Cfg;
use super::lists::{Lists, NONE};
use super::tree::GrowingTree;
use crate::{Block, EntityRef, Function};

/// The parent of each node in the dominator tree. Each edge is a target and a source, and all nodes are reached from 0.
fn immediate_dominators(count: usize, edges: &[(u32, u32)]) -> Vec<u32> {
    let successors = Lists::new(count, &edges.iter().map(|&(to, from)| (from, to)).collect::<Vec<_>>());
    let predecessors = Lists::new(count, edges);
    // From here on a node goes by its number in a depth-first search.
    let mut numbers = vec![NONE; count];
    let mut visits: Vec<Visit> = Vec::with_capacity(count);
    let mut pending = vec![(0, 0)];
    while let Some((node, parent)) = pending.pop() {
        if numbers[node as usize] == NONE {
            let number = visits.len() as u32;
            numbers[node as usize] = number;
            visits.push(Visit {
                node,
                parent,
                semi: number,
                least: number,
                ancestor: NONE,
                idom: 0,
                waiting: NONE,
                next: NONE,
            });
            pending.extend(successors.get(node as usize).iter().map(|&next| (next, number)));
        }
    }
    let mut path = Vec::new();
    for at in (1..count).rev() {
        for &from in predecessors.get(visits[at].node as usize) {
            let least = least_above(&mut visits, numbers[from as usize], &mut path);
            visits[at].semi = visits[at].semi.min(visits[least as usize].semi);
        }
        let Visit { parent, semi, .. } = visits[at];
        visits[at].next = std::mem::replace(&mut visits[semi as usize].waiting, at as u32);
        visits[at].ancestor = parent;
        let mut waiting = std::mem::replace(&mut visits[parent as usize].waiting, NONE);
        while waiting != NONE {
            let least = least_above(&mut visits, waiting, &mut path);
            let is_bypassed = visits[least as usize].semi < parent;
            visits[waiting as usize].idom = if is_bypassed { least } else { parent };
            waiting = visits[waiting as usize].next;
        }
    }
    let mut parents = vec![0; count];
    for at in 1..count {
        // A node whose semidominator is bypassed has the same dominator as the node that showed so.
        if visits[at].idom != visits[at].semi {
            visits[at].idom = visits[visits[at].idom as usize].idom;
        }
        parents[visits[at].node as usize] = visits[visits[at].idom as usize].node;
    }
    parents
}

#[derive(Clone, Copy)]
struct Visit {
    node: u32,
    parent: u32,
    /// The earliest node with a path here through later nodes alone.
    semi: u32,
    /// A shortcut up the finished part of the search's tree, and the node with the earliest `semi` that it passes.
    ancestor: u32,
    least: u32,
    idom: u32,
    /// The first node whose `semi` is this one, and the next with the same `semi` as this one.
    waiting: u32,
    next: u32,
}

/// The node with the earliest `semi` on the finished part of the way up from `start`. Shortens that way.
fn least_above(visits: &mut [Visit], start: u32, path: &mut Vec<u32>) -> u32 {
    let mut at = start;
    while visits.get(visits[at as usize].ancestor as usize).is_some_and(|above| above.ancestor != NONE) {
        path.push(at);
        at = visits[at as usize].ancestor;
    }
    while let Some(below) = path.pop() {
        let above = visits[visits[below as usize].ancestor as usize];
        if visits[above.least as usize].semi < visits[visits[below as usize].least as usize].semi {
            visits[below as usize].least = above.least;
        }
        visits[below as usize].ancestor = above.ancestor;
    }
    visits[start as usize].least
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
    /// Of the places in `preorder`. Few users climb, so it is made when one does.
    tree: OnceLock<GrowingTree>,
}

impl Dominators {
    pub fn new(function: &Function, cfg: &Cfg) -> Self {
        let order = cfg.order();
        let mut edges = Vec::with_capacity(order.len() * 2);
        for (at, &block) in order.iter().enumerate() {
            edges.extend(function[block].terminator.successors().map(|to| (cfg.index(to) as u32, at as u32)));
        }
        let parents = immediate_dominators(order.len(), &edges);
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
        Self { nodes, preorder, tree: OnceLock::new() }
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
        &self.preorder[self.span(block)]
    }

    /// Where those blocks stand in `preorder`.
    pub fn span(&self, block: Block) -> std::ops::Range<usize> {
        let node = &self.nodes[block.index()];
        node.start as usize..(node.start + node.size) as usize
    }

    /// Climbs from a reachable block for as long as the next dominator passes a test, which must fail for every block
    /// above one that fails it.
    pub fn highest(&self, block: Block, passes: impl Fn(Block) -> bool) -> Block {
        let place = |block: Block| self.nodes[block.index()].start;
        let tree = self.tree.get_or_init(|| {
            let mut tree = GrowingTree::new();
            self.preorder.iter().filter_map(|&block| self.idom(block)).for_each(|parent| tree.add_leaf(place(parent)));
            tree
        });
        self.preorder[tree.highest(place(block), |at| passes(self.preorder[at as usize])) as usize]
    }

    /// The deepest block that dominates two reachable blocks.
    pub fn common(&self, a: Block, b: Block) -> Block {
        if self.dominates(a, b) {
            a
        } else {
            self.idom(self.highest(a, |above| !self.dominates(above, b))).unwrap_or(a)
        }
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
        let tree = immediate_dominators(count, &edges);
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
