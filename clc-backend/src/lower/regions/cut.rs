//! The steps of the cut.

use clc_ir::{Function, Position};

use super::barriers::{Barriers, Crossings};
use super::carrying::Carrying;
use super::extract::{Extraction, Region};
use super::partition::partition;
use crate::analysis::{CarriedSlot, Order, Program, Role, Shape, Storage};
use crate::base::{FINISHED, ScratchLayout};

pub(crate) struct Regions {
    /// The first has the kernel's entry.
    pub regions: Vec<Region>,
    /// Of each barrier, by its number. The entry is number 0.
    pub barriers: Vec<Position>,
    /// Some work-items may reach a barrier that others do not, so each must remember where it is.
    pub may_diverge: bool,
    /// How many of the barriers after the entry are pauses of a sub-group.
    pub pauses: u32,
}

impl Regions {
    /// Gives the program its carried values, with room for a group of `max_items`.
    pub fn cut(mut function: Function, program: &mut Program, scratch: &mut ScratchLayout, max_items: usize) -> Self {
        let barriers = Barriers::split_at(&mut function);
        if barriers.starts.len() == 1 {
            let region = Region { function, plain: None, entries: vec![0], successors: vec![FINISHED] };
            return Self { regions: vec![region], barriers: barriers.positions, may_diverge: false, pauses: 0 };
        }
        let order = Order::of(&function);
        let shapes = program.shapes_across_group(&function, &order, Role::Kernel);
        let pauses = barriers.pauses;
        let may_diverge =
            pauses > 0 || barriers.starts[1..].iter().any(|&start| shapes.divergence.is_partial(order.place(start)));
        let crossings = Crossings::of(&function, &order, &barriers);
        let carrying = Carrying::decide(&function, &order, &shapes, &crossings);
        let parts = partition(&function, &order, &barriers);
        let extraction =
            Extraction { source: &function, barriers: &barriers, crossings: &crossings, carrying: &carrying };
        let regions: Vec<Region> = parts.iter().map(|part| extraction.region(part)).collect();

        // A region with several entries loads a value where it is used, which may be after another vector's store.
        let may_share = regions.iter().all(|region| region.entries.len() == 1);
        let slots = carrying.stored.iter().map(|&value| {
            // Sub-groups that take turns are in different rounds of a loop.
            let (ty, shape) = (function.ty(value), if pauses > 0 { Shape::VARYING } else { shapes.get(value) });
            let (storage, count) = match shape {
                Shape::UNIFORM if may_share => (Storage::Shared, 1),
                Shape::VARYING if may_diverge => (Storage::ActiveItems, max_items),
                _ => (Storage::Items, max_items),
            };
            CarriedSlot { ty, shape, storage, offset: scratch.reserve(count * ty.bytes() as usize, 8) }
        });
        program.carried = slots.collect();
        Self { regions, barriers: barriers.positions, may_diverge, pauses }
    }

    pub fn has_barriers(&self) -> bool {
        self.barriers.len() > 1
    }
}
