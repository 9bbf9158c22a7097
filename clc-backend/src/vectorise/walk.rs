//! How a variant walks through its launch, and which layouts of lanes that allows.

use clc_ir::{BinaryOp, Builder, Query, Value};

use crate::base::{
    Facts, GENERIC_LANES, GroupSize, Interests, Lanes, Launch, MAX_GROUP_SIZE, MAX_LANES, MAX_ROWS, Span,
};

/// Shorter rows do not pay as vectors.
const MIN_COLUMNS: u16 = 4;
/// Where groups are smaller, and only their ids are wanted, a vector spans several of them.
const MIN_GROUP: u32 = 16;
/// The most work-items in a block, its usual rows, and the fewest columns that are kept while it has rows to give up.
const BLOCK_ITEMS: u64 = 8192;
const BLOCK_ROWS: u64 = 32;
const MIN_BLOCK_COLUMNS: u64 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Walk {
    /// Along whole rows of the launch, taking no notice of groups.
    Items,
    /// The same, in blocks whose work-items meet between the strips of their loops.
    Blocks,
    Groups,
}

/// Sizes are in the order of the variant's axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WalkPlan {
    pub walk: Walk,
    /// The launch's dimension that the lanes run along. It changes places with dimension 0.
    pub axis: u8,
    pub group_size: GroupSize,
    span: Span,
    /// How many rows a tile may have.
    tile_rows: u16,
    zero_offset: bool,
    busy_lanes: u16,
    /// The only layout, if a vector is a sub-group.
    pub sub_group: Option<Lanes>,
}

impl WalkPlan {
    pub fn along(axis: u8, facts: &Facts, interests: Interests) -> Self {
        let mut group_size = facts.group_size;
        if let GroupSize::Known(size) = &mut group_size {
            *size = facts.flattened_group().map_or(*size, |size| [size.iter().product(), 1, 1]);
            size.swap(0, axis.into());
        }
        let span = facts.spans[usize::from(axis)];
        let mut plan = Self {
            walk: Walk::Groups,
            axis,
            group_size,
            span,
            tile_rows: 1,
            zero_offset: facts.zero_offset,
            busy_lanes: facts.busy_lanes,
            sub_group: facts.sub_group.map(|columns| Lanes { columns, rows: 1 }),
        };
        let is_worth_keeping = match group_size {
            GroupSize::Known([columns, ..]) => {
                columns >= MIN_GROUP || plan.layouts().any(|lanes| u32::from(lanes.count()) >= MIN_GROUP)
            }
            GroupSize::Any { has_long_rows } => has_long_rows && axis == 0,
        };
        if !interests.needs_groups && !is_worth_keeping {
            plan.walk = Walk::Items;
        }
        plan.tile_rows = match (plan.walk, group_size) {
            _ if interests.needs_groups => 1,
            (Walk::Items, _) if axis == 0 => facts.row_multiple,
            (Walk::Groups, GroupSize::Known([_, rows, _])) => 1 << rows.trailing_zeros().min(MAX_ROWS.ilog2()),
            (Walk::Items | Walk::Blocks, _) | (Walk::Groups, GroupSize::Any { .. }) => 1,
        };
        plan
    }

    /// Takes groups in the order of their ids, and so the work-items of each.
    pub fn in_order(facts: &Facts, interests: Interests) -> Self {
        Self::along(0, facts, Interests { needs_groups: interests.notices_groups(), ..interests })
    }

    /// From the launch's order of axes to the variant's, or back.
    pub fn turned(&self, [x, y, z]: [u64; 3]) -> [u64; 3] {
        // A swap would go through memory, which shows in the shortest launches.
        match self.axis {
            0 => [x, y, z],
            1 => [y, x, z],
            _ => [z, y, x],
        }
    }

    /// A launch's group size, as it is walked.
    pub fn walked(&self, local_size: [u64; 3]) -> [u64; 3] {
        match self.group_size {
            GroupSize::Known(size) => size.map(u64::from),
            GroupSize::Any { .. } => self.turned(local_size),
        }
    }

    /// Every layout of more than one lane that fits, from the narrowest.
    pub fn layouts(&self) -> impl Iterator<Item = Lanes> + use<> {
        let plan = *self;
        (MIN_COLUMNS.ilog2()..=MAX_LANES.ilog2()).filter_map(move |power| plan.layout(1 << power))
    }

    /// The layouts that take the same part of several rows, which pay where those load the same.
    pub fn tiles(&self) -> impl Iterator<Item = Lanes> + use<> {
        let (plan, one_row) = (*self, self.layouts().filter(|lanes| lanes.rows == 1));
        let tiles = one_row
            .flat_map(move |lanes| (1..=plan.tile_rows.ilog2()).map(move |power| Lanes { rows: 1 << power, ..lanes }));
        tiles.filter(move |&tile| tile.count() <= MAX_LANES && plan.layout(tile.count()) != Some(tile))
    }

    fn layout(&self, count: u16) -> Option<Lanes> {
        let one_row = |longest: u32| (u32::from(count) <= longest).then_some(Lanes { columns: count, rows: 1 });
        match (self.walk, self.group_size) {
            _ if let Some(lanes) = self.sub_group => (lanes.count() == count).then_some(lanes),
            (Walk::Items | Walk::Blocks, _) => one_row(self.span.lanes.into()),
            (_, GroupSize::Any { has_long_rows }) => {
                one_row(if has_long_rows && self.axis == 0 { GENERIC_LANES.into() } else { 0 })
            }
            (_, GroupSize::Known([columns, rows, _])) if columns.is_power_of_two() && columns < count.into() => {
                let lanes = Lanes { columns: columns as u16, rows: count / columns as u16 };
                (lanes.columns >= MIN_COLUMNS && lanes.rows <= MAX_ROWS && rows % u32::from(lanes.rows) == 0)
                    .then_some(lanes)
            }
            (_, GroupSize::Known([columns, ..])) => one_row(columns.next_power_of_two()),
        }
    }

    /// Whether a row may end inside a vector.
    pub fn has_tail(&self, lanes: Lanes) -> bool {
        match (self.walk, self.group_size) {
            _ if lanes.columns == 1 => false,
            (Walk::Items | Walk::Blocks, _) => !self.span.is_even,
            (_, GroupSize::Known([columns, ..])) => columns % u32::from(lanes.columns) != 0,
            (_, GroupSize::Any { .. }) => true,
        }
    }

    /// The share of the lanes that hold a work-item.
    pub fn occupancy(&self, lanes: Lanes) -> f32 {
        match (self.walk, self.group_size) {
            (Walk::Groups, GroupSize::Known([columns, ..])) => {
                columns as f32 / columns.next_multiple_of(lanes.columns.into()) as f32
            }
            _ => 1.0,
        }
    }

    /// The share of the threads that still get work.
    pub fn busy_share(&self, lanes: Lanes) -> f32 {
        match self.walk {
            Walk::Items | Walk::Blocks => (f32::from(self.busy_lanes) / f32::from(lanes.count())).min(1.0),
            Walk::Groups => 1.0,
        }
    }

    pub fn known(&self, query: Query) -> Option<u64> {
        match (query, self.group_size) {
            (Query::LocalSize(dimension), GroupSize::Known(size)) => Some(size[usize::from(dimension)].into()),
            (Query::GlobalOffset(_), _) if self.zero_offset => Some(0),
            _ => None,
        }
    }

    /// What each item keeps across barriers is stored by rows, padded to a multiple of this so that no vector spans two.
    fn row_multiple(&self) -> u64 {
        self.layouts().map(|lanes| lanes.columns.into()).max().unwrap_or(1)
    }

    pub fn row_items(&self, out: &mut Builder, columns: Value) -> Value {
        let spare = self.row_multiple() - 1;
        let past = out.binary_constant(BinaryOp::Add, columns, spare);
        out.binary_constant(BinaryOp::And, past, !spare)
    }

    /// How many items' worth of memory a group of this size takes, with that padding.
    pub fn padded_items(&self, [columns, rows, layers]: [u64; 3]) -> usize {
        (columns.next_multiple_of(self.row_multiple()) * rows * layers) as usize
    }

    pub fn max_items(&self) -> usize {
        match (self.walk, self.group_size) {
            (Walk::Blocks, _) => BLOCK_ITEMS as usize,
            (_, GroupSize::Known(size)) => self.padded_items(size.map(u64::from)),
            (_, GroupSize::Any { .. }) => 2 * MAX_GROUP_SIZE,
        }
    }

    /// The largest block that leaves each thread a few, in the order of the variant's axes. Its sizes are multiples of
    /// those of `lanes`.
    pub fn block_size(&self, launch: &Launch, lanes: Lanes) -> [u64; 3] {
        let whole = self.turned(launch.range.global_size);
        let (least_columns, least_rows) = (self.row_multiple(), u64::from(lanes.rows));
        let mut rows = whole[1].min(BLOCK_ROWS).next_power_of_two().max(least_rows);
        let mut columns = whole[0].min(BLOCK_ITEMS / rows).next_power_of_two().max(least_columns);
        let count = |columns, rows| whole[0].div_ceil(columns).saturating_mul(whole[1].div_ceil(rows));
        while count(columns, rows).saturating_mul(whole[2]) < 2 * launch.threads as u64 {
            match (columns > least_columns, rows > least_rows) {
                (true, has_rows) if columns > MIN_BLOCK_COLUMNS || !has_rows => columns /= 2,
                (_, true) => rows /= 2,
                (_, false) => break,
            }
        }
        [columns, rows, 1]
    }
}
