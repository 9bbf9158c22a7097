//! The layouts of lanes that are worth pricing, and the choice among them.

use std::cell::LazyCell;

use clc_ir::{Function, Op, Position};

use super::estimate::Estimate;
use crate::analysis::{AccessPlan, Analysed, Order, Program, Role};
use crate::base::Lanes;
use crate::vectorise::walk::WalkPlan;

/// A wider layout must gain this much, for the code and compile time that it adds.
const WORTHWHILE: f32 = 0.95;
/// No layout of several registers is chosen that makes more instructions than this.
const MAX_INSTRUCTIONS: usize = 3000;
/// Nor one whose work-items' private memory would crowd the cache.
const MAX_PRIVATE_BYTES: usize = 32 << 10;
/// Past this, one lane runs at a time.
const PRIVATE_BYTES_LIMIT: usize = 16 << 20;

/// Which layouts to price, besides one lane.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    None,
    Promising,
    Every,
}

/// The layouts that were considered for a region, each with its cycles per work-item. One lane comes first.
#[derive(Clone, Debug)]
pub(crate) struct Prices {
    pub options: Vec<(Lanes, f32)>,
    /// Where vectors need gathers or scatters.
    pub gathers: Vec<Position>,
}

impl Prices {
    pub fn of(program: &Program, plan: &WalkPlan, function: &Function, wanted: Wanted) -> Self {
        let (order, register) = (&Order::of(function), (program.target.register_bits / 32) as u16);
        let insts = || order.blocks().flat_map(|(_, block)| &function[block].insts).map(|&value| &function[value]);
        let callees =
            insts().filter_map(|inst| if let Op::Call(id) = inst.op { Some(program.summaries[id].size) } else { None });
        let size = insts().count() + callees.max().unwrap_or(0).min(MAX_INSTRUCTIONS);
        let widest = plan.layouts().last().map_or(1, Lanes::count);
        let is_candidate = |lanes: &Lanes| {
            let (count, registers) = (usize::from(lanes.count()), usize::from(lanes.count() / register));
            let is_affordable =
                registers * size <= MAX_INSTRUCTIONS && count * program.private_bytes <= MAX_PRIVATE_BYTES;
            let is_promising =
                lanes.count() >= register.min(widest) && (registers <= 1 || registers <= 4 && is_affordable);
            count * program.private_bytes <= PRIVATE_BYTES_LIMIT
                && (wanted == Wanted::Every || wanted == Wanted::Promising && is_promising)
        };

        // Shapes depend on the layout only through whether it has rows.
        let analyse = |rows: u16| {
            let analysed = Analysed::new(program, function, order, Lanes { columns: register, rows }, Role::Kernel);
            (AccessPlan::of(&analysed), analysed)
        };
        let ((accesses, one_row), several_rows) = (analyse(1), LazyCell::new(|| analyse(2)));
        let estimate = Estimate::new(&one_row, &accesses);
        let mut options = vec![(Lanes::ONE, estimate.cycles(Lanes::ONE))];
        for lanes in plan.layouts().filter(|lanes| is_candidate(lanes) && !one_row.shapes.divergence.is_tangled()) {
            let cycles = match lanes.rows {
                1 => estimate.cycles(lanes),
                _ => Estimate::new(&several_rows.1, &several_rows.0).cycles(lanes),
            };
            options.push((lanes, cycles / f32::from(lanes.count()) / plan.occupancy(lanes)));
        }
        let scattered = accesses.transfers().iter().filter(|transfer| transfer.is_scattered());
        let gathers = scattered.flat_map(|transfer| &transfer.members).map(|&(member, _)| function[member].position);
        Self { options, gathers: gathers.collect() }
    }

    /// The prices of running several regions with one layout.
    pub fn together(all: &[Self]) -> Self {
        let total = |&(lanes, _): &(Lanes, f32)| {
            Some((lanes, all.iter().map(|prices| prices.cycles(lanes)).sum::<Option<f32>>()?))
        };
        Self { options: all[0].options.iter().filter_map(total).collect(), gathers: Vec::new() }
    }

    pub fn cycles(&self, lanes: Lanes) -> Option<f32> {
        self.options.iter().find(|option| option.0 == lanes).map(|option| option.1)
    }

    /// The cheapest, or the widest of at most `forced` lanes.
    pub fn choose(&self, forced: Option<u16>) -> (Lanes, f32) {
        let better = |best: (Lanes, f32), next: (Lanes, f32)| match forced {
            Some(count) if next.0.count() <= count => next,
            None if next.1 < best.1 * WORTHWHILE => next,
            _ => best,
        };
        self.options.iter().copied().fold(self.options[0], better)
    }
}
