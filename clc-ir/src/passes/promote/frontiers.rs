//! Dominance frontiers, found when asked for. Listing them all takes quadratic space on a ladder of `goto`s.
//!
//! A block's frontier has the targets of the edges from its subtree that are no deeper than the block. With the edges
//! in the preorder of their sources, that is a search of a range for small depths.

use std::ops::Range;

use crate::analysis::{Cfg, Dominators};
use crate::{Block, Function};

pub(super) struct Frontiers<'a> {
    dominators: &'a Dominators,
    targets: Vec<Block>,
    /// For each place in the preorder, how many edges come from earlier blocks.
    starts: Vec<u32>,
    /// A binary tree of minimums, rooted at 1. Its leaves have the depths of the targets that are still to be found.
    depths: Vec<u32>,
    found: Vec<usize>,
}

impl<'a> Frontiers<'a> {
    pub fn new(function: &Function, cfg: &Cfg, dominators: &'a Dominators) -> Self {
        let (mut targets, mut starts) = (Vec::new(), vec![0]);
        for &block in dominators.preorder() {
            targets.extend(function[block].terminator.successors().filter(|&to| cfg.predecessors(to).len() > 1));
            starts.push(targets.len() as u32);
        }
        let leaves = targets.len().next_power_of_two();
        let mut depths = vec![u32::MAX; 2 * leaves];
        depths[leaves..].iter_mut().zip(&targets).for_each(|(depth, &to)| *depth = dominators.depth(to));
        (1..leaves).rev().for_each(|node| depths[node] = depths[2 * node].min(depths[2 * node + 1]));
        Self { dominators, targets, starts, depths, found: Vec::new() }
    }

    /// The target of an edge to the block's frontier that has not been given since the last `reset`.
    pub fn next(&mut self, block: Block) -> Option<Block> {
        let span = self.dominators.span(block);
        let wanted = self.starts[span.start] as usize..self.starts[span.end] as usize;
        let edge = self.search(1, 0..self.depths.len() / 2, &wanted, self.dominators.depth(block))?;
        self.set(edge, u32::MAX);
        self.found.push(edge);
        Some(self.targets[edge])
    }

    /// Edges to blocks that are no deeper than `floor` are never given again.
    pub fn reset(&mut self, floor: u32) {
        while let Some(edge) = self.found.pop() {
            let depth = self.dominators.depth(self.targets[edge]);
            if depth > floor {
                self.set(edge, depth);
            }
        }
    }

    fn search(&self, node: usize, covered: Range<usize>, wanted: &Range<usize>, depth: u32) -> Option<usize> {
        if self.depths[node] > depth || covered.start.max(wanted.start) >= covered.end.min(wanted.end) {
            return None;
        }
        if covered.len() == 1 {
            return Some(covered.start);
        }
        let middle = covered.start + covered.len() / 2;
        self.search(2 * node, covered.start..middle, wanted, depth)
            .or_else(|| self.search(2 * node + 1, middle..covered.end, wanted, depth))
    }

    fn set(&mut self, edge: usize, depth: u32) {
        let mut node = self.depths.len() / 2 + edge;
        self.depths[node] = depth;
        while node > 1 {
            node /= 2;
            self.depths[node] = self.depths[2 * node].min(self.depths[2 * node + 1]);
        }
    }
}
