//! Cuts a kernel at its barriers into regions, each of which runs for the whole group and then names the next.
//!
//! A region is a function of its own: the code that can be reached from the kernel's entry, or from one barrier, without
//! passing another. So barriers in loops and branches need no special case. A value that lives across a barrier is
//! recomputed where that is cheap; otherwise it is stored where it is defined, and loaded where a region starts.

mod carrying;
mod extract;
mod liveness;

use clc_ir::{Block, Builder, Function, Op, Position};

use self::carrying::Carrying;
use crate::CompileError;
use crate::flow::Order;
use crate::shape::{Shape, Shapes};
use crate::widen::{CarriedSlot, Storage};

/// What a region gives when its work-items have returned. It sorts after every region's number.
pub(crate) const FINISHED: u32 = u32::MAX;

/// Code that follows a barrier in a branch is copied into the region of each such barrier before it.
const MAX_SIZE: usize = 250_000;

pub(crate) struct Region {
    /// Takes the kernel's parameters, and gives the next region's number.
    pub function: Function,
    /// The numbers that it can give.
    pub successors: Vec<u32>,
    /// Of the barrier that it follows.
    pub position: Position,
}

pub(crate) struct Regions {
    pub regions: Vec<Region>,
    /// Their offsets are not set yet.
    pub carried: Vec<CarriedSlot>,
    /// Some work-items may reach a barrier that others do not, so each must remember where it is.
    pub may_diverge: bool,
}

impl Regions {
    /// A kernel without barriers is its own region, which gives no number.
    pub fn whole(function: Function) -> Self {
        let region = Region { function, successors: vec![FINISHED], position: Position::NONE };
        Self { regions: vec![region], carried: Vec::new(), may_diverge: false }
    }

    /// `shapes` are those across the whole group.
    pub fn cut(mut function: Function, order: &Order, shapes: &Shapes) -> Result<Self, CompileError> {
        let mut starts = vec![(function.entry, Position::NONE)];
        let mut may_diverge = false;
        for (place, block) in order.blocks() {
            let before = starts.len();
            split_at_barriers(&mut function, block, &mut starts);
            may_diverge |= starts.len() > before && shapes.divergence.is_partial(place);
        }
        let blocks: Vec<Block> = starts.iter().map(|&(block, _)| block).collect();
        let live = liveness::live_into(&function, &blocks);
        let carrying = Carrying::decide(&function, shapes, &live);
        let (mut regions, mut size) = (Vec::new(), 0);
        for (index, live) in live.iter().enumerate() {
            let region = extract::region(&function, &starts, index, live, &carrying);
            size += region.function.values.len() + region.function.blocks.len();
            if size > MAX_SIZE + 4 * function.values.len() {
                return Err(CompileError(format!(
                    "the code between the kernel's barriers is too large: the limit is {MAX_SIZE} repeated instructions"
                )));
            }
            regions.push(region);
        }
        let carried = carrying.stored.iter().map(|&value| {
            let shape =
                Some(shapes.get(value)).filter(|shape| shape.exact_stride().is_some()).unwrap_or(Shape::Varying);
            let storage = match shape {
                Shape::UNIFORM => Storage::Shared,
                Shape::Varying if may_diverge => Storage::ActiveItems,
                _ => Storage::Items,
            };
            CarriedSlot { ty: function.ty(value), shape, storage, offset: 0 }
        });
        Ok(Self { regions, carried: carried.collect(), may_diverge })
    }
}

/// Ends a block at each barrier, with a jump to a new one that starts a region.
fn split_at_barriers(function: &mut Function, mut block: Block, starts: &mut Vec<(Block, Position)>) {
    for value in std::mem::take(&mut function[block].insts) {
        if function[value].op != Op::Barrier {
            function[block].insts.push(value);
            continue;
        }
        let next = function.add_block();
        function[next].terminator = std::mem::take(&mut function[block].terminator);
        Builder::new(function, block).jump(next, &[]);
        starts.push((next, function[value].position));
        block = next;
    }
}
