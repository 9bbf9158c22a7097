//! The layouts of lanes that are worth pricing, and the choice among them.

use std::cell::LazyCell;

use clc_ir::{Function, Op, Position};

use super::estimate::Estimate;
use super::prices::CACHE_WAYS;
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
    /// The tiles, if they save work in a loop.
    pub tiles: Vec<(Lanes, f32)>,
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

        // Shapes depend on the layout only through whether it has rows.
        let analyse = |rows: u16| {
            let analysed = Analysed::new(program, function, order, Lanes { columns: register, rows }, Role::Kernel);
            (AccessPlan::of(&analysed), analysed)
        };
        let ((accesses, one_row), several_rows) = (analyse(1), LazyCell::new(|| analyse(2)));
        let collides = accesses.transfers().iter().any(|each| each.row_walk.is_some_and(|walk| walk.may_collide));
        let narrowest = if collides { register.min(CACHE_WAYS) } else { register }.min(widest);
        let is_candidate = |lanes: &Lanes| {
            let (count, registers) = (usize::from(lanes.count()), usize::from(lanes.count() / register));
            let is_affordable =
                registers * size <= MAX_INSTRUCTIONS && count * program.private_bytes <= MAX_PRIVATE_BYTES;
            let is_promising = lanes.count() >= narrowest && (registers <= 1 || registers <= 4 && is_affordable);
            count * program.private_bytes <= PRIVATE_BYTES_LIMIT
                && (wanted == Wanted::Every || wanted == Wanted::Promising && is_promising)
        };
        let estimate = Estimate::new(&one_row, &accesses);
        let mut options = vec![(Lanes::ONE, estimate.cycles(Lanes::ONE))];
        let is_candidate = |lanes: &Lanes| is_candidate(lanes) && !one_row.shapes.divergence.is_tangled();
        let in_rows = LazyCell::new(|| Estimate::new(&several_rows.1, &several_rows.0));
        let price = |lanes: Lanes| {
            let cycles = if lanes.rows == 1 { estimate.cycles(lanes) } else { in_rows.cycles(lanes) };
            // A few work-items without loops are over before a second thread could help.
            let busy = if order.loops.is_empty() { 1.0 } else { plan.busy_share(lanes) };
            (lanes, cycles / f32::from(lanes.count()) / plan.occupancy(lanes) / busy)
        };
        options.extend(plan.layouts().filter(is_candidate).map(price));
        let saves_loads = || {
            let (accesses, analysed) = &*several_rows;
            accesses.transfers().iter().any(|each| each.is_common_to_rows && analysed.loop_of(each.leader).is_some())
        };
        // A tile's registers mostly hold sums, so it may have more of them than a row may.
        let is_fit = |tile: &Lanes| {
            is_candidate(&Lanes { rows: tile.rows / 2, ..*tile }) && tile.columns >= register.min(widest)
        };
        let tiles = plan.tiles().filter(|tile| !order.loops.is_empty() && is_fit(tile) && !estimate.is_crowded(*tile));
        // Such rows leave no other way to share a loop's scalar work among several registers.
        let has_short_rows = widest == register;
        let mut tiles: Vec<Lanes> = tiles.collect();
        tiles.sort_by_key(|tile| tile.count());
        let tiles = if !tiles.is_empty() && (has_short_rows || saves_loads()) {
            tiles.into_iter().map(price).collect()
        } else {
            Vec::new()
        };
        let scattered = accesses.transfers().iter().filter(|transfer| transfer.is_scattered());
        let gathers = scattered.flat_map(|transfer| &transfer.members).map(|&(member, _)| function[member].position);
        Self { options, tiles, gathers: gathers.collect() }
    }

    /// The prices of running several regions with one layout.
    pub fn together(all: &[Self]) -> Self {
        let tiles = all.iter().map(|prices| &prices.tiles[..]).max_by_key(|tiles| tiles.len()).unwrap_or_default();
        let is_tile = |lanes: Lanes| tiles.iter().any(|tile| tile.0 == lanes);
        let total = |&(lanes, _): &(Lanes, f32)| {
            // A region in which a tile saves nothing has not priced it.
            let as_row = |prices: &Self| prices.cycles(Lanes { rows: 1, ..lanes }).filter(|_| is_tile(lanes));
            Some((lanes, all.iter().map(|prices| prices.cycles(lanes).or(as_row(prices))).sum::<Option<f32>>()?))
        };
        let [options, tiles] = [&all[0].options[..], tiles].map(|list| list.iter().filter_map(total).collect());
        Self { options, tiles, gathers: Vec::new() }
    }

    pub fn all(&self) -> impl Iterator<Item = (Lanes, f32)> + '_ {
        self.options.iter().chain(&self.tiles).copied()
    }

    pub fn cycles(&self, lanes: Lanes) -> Option<f32> {
        self.all().find(|option| option.0 == lanes).map(|option| option.1)
    }

    /// The cheapest, or else `forced`, or the widest that has no more lanes.
    pub fn choose(&self, forced: Option<Lanes>) -> (Lanes, f32) {
        let Some(forced) = forced else {
            return self
                .all()
                .fold(self.options[0], |best, next| if next.1 < best.1 * WORTHWHILE { next } else { best });
        };
        let narrower = self.options.iter().copied().rfind(|option| option.0.count() <= forced.count());
        self.all().find(|option| option.0 == forced).or(narrower).unwrap_or(self.options[0])
    }
}
