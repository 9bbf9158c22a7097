//! Shares a kernel's blocks out among its regions.
//!
//! Blocks that can be reached from several barriers go into one region, which has an entry for each. Nothing is copied,
//! so the regions are together as large as the kernel.
//!
//! A region with one entry makes quicker code, though, and the blocks that regions share are mostly few, such as the top
//! of a loop. While all the repeats stay within a small multiple of the kernel, each barrier gets a region to itself.

use clc_ir::{Block, EntityRef, Function, SecondaryMap};

use super::barriers::Barriers;
use crate::analysis::Order;
use crate::base::DisjointSets;

/// Of the regions together, over that of the kernel.
const MAX_GROWTH: usize = 3;

pub(super) struct Part {
    /// The numbers of the barriers, in ascending order.
    pub entries: Vec<u32>,
    /// Each after those that dominate it.
    pub blocks: Vec<Block>,
}

pub(super) fn partition(function: &Function, order: &Order, barriers: &Barriers) -> Vec<Part> {
    let onward =
        |block: Block| function[block].terminator.successors().filter(|&next| barriers.numbers[next].is_none());
    let size = |block: Block| 1 + function[block].insts.len();
    let mut room = MAX_GROWTH * order.blocks().map(|(_, block)| size(block)).sum::<usize>();
    let mut last_part: SecondaryMap<Block, Option<u32>> = SecondaryMap::new();
    let reached = |(number, &start): (u32, &Block)| {
        let (mut blocks, mut pending) = (Vec::new(), vec![start]);
        while let Some(block) = pending.pop() {
            if last_part[block].replace(number) != Some(number) {
                room = room.checked_sub(size(block))?;
                blocks.push(block);
                pending.extend(onward(block));
            }
        }
        blocks.sort_unstable_by_key(|&block| order.place(block));
        Some(Part { entries: vec![number], blocks })
    };
    let apart: Option<Vec<Part>> = (0..).zip(&barriers.starts).map(reached).collect();
    apart.unwrap_or_else(|| {
        let mut sets = DisjointSets::new(function.blocks.len());
        order.blocks().for_each(|(_, block)| onward(block).for_each(|next| sets.join(block.index(), next.index())));
        let (mut parts, mut numbers) = (Vec::new(), vec![None; function.blocks.len()]);
        for (_, block) in order.blocks() {
            let number = *numbers[sets.root(block.index())].get_or_insert_with(|| {
                parts.push(Part { entries: Vec::new(), blocks: Vec::new() });
                parts.len() - 1
            });
            parts[number].entries.extend(barriers.numbers[block]);
            parts[number].blocks.push(block);
        }
        parts.iter_mut().for_each(|part| part.entries.sort_unstable());
        parts
    })
}
