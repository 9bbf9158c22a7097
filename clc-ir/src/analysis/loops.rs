//! Natural loops and their nesting. A cycle with several entries is no loop: `make_reducible` turns it into one.

use cranelift_entity::entity_impl;

use super::cfg::Cfg;
use super::dominators::Dominators;
use super::lists::{Lists, NONE};
use super::tree::GrowingTree;
use crate::{Block, EntityRef, Function, PrimaryMap};

/// Loops are numbered in preorder: each before those inside it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Loop(u32);
entity_impl!(Loop, "loop");

#[derive(Clone, Debug)]
struct LoopData {
    parent: Option<Loop>,
    depth: u32,
    /// Its blocks' range in `Loops::order`.
    start: u32,
    end: u32,
    /// How many levels of loops it holds.
    height: u32,
}

#[derive(Clone, Debug)]
pub struct Loops {
    loops: PrimaryMap<Loop, LoopData>,
    order: Vec<Block>,
    /// Each block's place in `order` and its innermost loop.
    blocks: Vec<(u32, Option<Loop>)>,
    /// The root is the function, and each loop has its number plus 1.
    nesting: GrowingTree,
}

/// For each block, by its index in the `Cfg`: the header of the innermost loop that holds it and that it does not
/// head, and whether it heads one.
fn enclosing_headers(cfg: &Cfg, dominators: &Dominators) -> (Vec<u32>, Vec<bool>) {
    let order = cfg.order();
    let mut enclosing = vec![NONE; order.len()];
    let mut is_header = vec![false; order.len()];
    // Union-find: each block leads towards the header of the outermost loop found around it so far.
    let mut outermost: Vec<u32> = (0..order.len() as u32).collect();
    let mut pending = Vec::new();
    for (number, &header) in order.iter().enumerate().rev() {
        pending.extend(cfg.predecessors(header).iter().filter(|&&from| dominators.dominates(header, from)));
        is_header[number] = !pending.is_empty();
        while let Some(block) = pending.pop() {
            let mut root = cfg.index(block);
            while outermost[root] as usize != root {
                outermost[root] = outermost[outermost[root] as usize];
                root = outermost[root] as usize;
            }
            if root != number {
                (enclosing[root], outermost[root]) = (number as u32, number as u32);
                pending.extend_from_slice(cfg.predecessors(order[root]));
            }
        }
    }
    (enclosing, is_header)
}

impl Loops {
    pub const MAX_HEIGHT: u32 = 12;

    pub fn new(function: &Function, cfg: &Cfg, dominators: &Dominators) -> Self {
        let (enclosing, is_header) = enclosing_headers(cfg, dominators);
        let top = enclosing.len() as u32;
        let pairs: Vec<(u32, u32)> = enclosing.iter().map(|&header| header.min(top)).zip(0..).collect();
        let members = Lists::new(enclosing.len() + 1, &pairs);
        let mut loops = PrimaryMap::<Loop, LoopData>::new();
        let mut order = Vec::with_capacity(enclosing.len());
        let mut blocks = vec![(NONE, None); function.blocks.len()];
        let mut stack = vec![(None, members.get(top as usize).iter())];
        while let Some((current, rest)) = stack.last_mut() {
            let mut current = *current;
            let at = order.len() as u32;
            let Some(&number) = rest.next() else {
                if let Some(finished) = current {
                    loops[finished].end = at;
                    if let Some(parent) = loops[finished].parent {
                        loops[parent].height = loops[parent].height.max(loops[finished].height + 1);
                    }
                }
                stack.pop();
                continue;
            };
            if is_header[number as usize] {
                let depth = stack.len() as u32;
                current = Some(loops.push(LoopData { parent: current, depth, start: at, end: at, height: 0 }));
                stack.push((current, members.get(number as usize).iter()));
            }
            let block = cfg.order()[number as usize];
            blocks[block.index()] = (at, current);
            order.push(block);
        }
        let mut nesting = GrowingTree::new();
        loops.values().for_each(|data| nesting.add_leaf(data.parent.map_or(0, |parent| parent.0 + 1)));
        Self { loops, order, blocks, nesting }
    }

    pub fn len(&self) -> usize {
        self.loops.len()
    }

    pub fn is_empty(&self) -> bool {
        self.loops.is_empty()
    }

    /// Every loop, each before those inside it.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Loop> + use<> {
        self.loops.keys()
    }

    /// The reachable blocks, each loop's together. In a reducible function only back edges go against it.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// The innermost loop that holds a block.
    pub fn loop_of(&self, block: Block) -> Option<Loop> {
        self.blocks.get(block.index()).and_then(|&(_, innermost)| innermost)
    }

    /// The outermost loop that holds `from` and not `to`.
    pub fn outermost_left(&self, from: Block, to: Block) -> Option<Loop> {
        let innermost = self.loop_of(from).filter(|&id| !self.contains(id, to))?;
        Some(Loop(self.nesting.highest(innermost.0 + 1, |at| at != 0 && !self.contains(Loop(at - 1), to)) - 1))
    }

    /// The loop that a block is the header of.
    pub fn headed_by(&self, block: Block) -> Option<Loop> {
        self.loop_of(block).filter(|&innermost| self.header(innermost) == block)
    }

    pub fn header(&self, of: Loop) -> Block {
        self.order[self.loops[of].start as usize]
    }

    pub fn parent(&self, of: Loop) -> Option<Loop> {
        self.loops[of].parent
    }

    /// 1 for an outermost loop.
    pub fn depth(&self, of: Loop) -> u32 {
        self.loops[of].depth
    }

    /// How many loops hold a block.
    pub fn block_depth(&self, block: Block) -> u32 {
        self.loop_of(block).map_or(0, |innermost| self.depth(innermost))
    }

    pub fn is_innermost(&self, of: Loop) -> bool {
        self.loops[of].height == 0
    }

    /// Whether it holds so many levels of loops that a pass which walks each loop's blocks should leave it alone. No
    /// block is in more than `MAX_HEIGHT` loops that are not tall, which keeps such a pass linear.
    pub fn is_tall(&self, of: Loop) -> bool {
        self.loops[of].height >= Self::MAX_HEIGHT
    }

    /// Blocks of inner loops count. A block made after this analysis is in no loop.
    pub fn contains(&self, of: Loop, block: Block) -> bool {
        let data = &self.loops[of];
        self.blocks.get(block.index()).is_some_and(|(at, _)| (data.start..data.end).contains(at))
    }

    /// Its part of `order`: the header first, and inner loops' blocks too.
    pub fn blocks(&self, of: Loop) -> &[Block] {
        let data = &self.loops[of];
        &self.order[data.start as usize..data.end as usize]
    }

    /// The one block outside that leads to the header, if it does so by a jump.
    pub fn preheader(&self, of: Loop, function: &Function, cfg: &Cfg) -> Option<Block> {
        self.sole_predecessor(of, cfg, false).filter(|&block| function[block].terminator.edges().len() == 1)
    }

    /// The source of the back edge, if there is only one.
    pub fn latch(&self, of: Loop, cfg: &Cfg) -> Option<Block> {
        self.sole_predecessor(of, cfg, true)
    }

    fn sole_predecessor(&self, of: Loop, cfg: &Cfg, inside: bool) -> Option<Block> {
        let mut found = cfg.predecessors(self.header(of)).iter().filter(|&&from| self.contains(of, from) == inside);
        found.next().copied().filter(|_| found.next().is_none())
    }

    /// The edges that leave it, each as its source and its index among that block's edges.
    pub fn exits<'a>(&'a self, of: Loop, function: &'a Function) -> impl Iterator<Item = (Block, usize)> + 'a {
        self.blocks(of).iter().flat_map(move |&block| {
            let targets = function[block].terminator.successors().enumerate();
            targets.filter(move |&(_, to)| !self.contains(of, to)).map(move |(index, _)| (block, index))
        })
    }
}
