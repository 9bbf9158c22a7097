//! Gives each load and store the cheapest means that its addresses allow.

use clc_ir::{Flags, Op, SecondaryMap, Value};

use super::groups::from_lowest;
use super::rounds::RowWalk;
use super::{Exchange, Group, Interleaving, Leap, Record, Table, find_adjacent, interleaving};
use crate::analysis::{Analysed, Sum};
use crate::base::{accessed_type, is_local, is_real_address};

/// Some accesses of one block that are made together.
pub(crate) struct Transfer {
    pub members: Group,
    /// They are made where this access stands: the first of a group of loads, or the last of a group of stores.
    pub leader: Value,
    /// From the leader's address to the lowest member's.
    pub displacement: i64,
    pub means: Means,
    /// Every row of lanes loads the same, so the means serve for one row, and the others get copies.
    pub is_common_to_rows: bool,
    /// The memory of later rounds is asked for in advance.
    pub prefetch: Option<Leap>,
    pub row_walk: Option<RowWalk>,
}

pub(crate) enum Means {
    /// The lanes' copies of one private word, which lie side by side.
    PrivateWord,
    PrivateScattered,
    /// One scalar access for the vector, or one load for each row.
    Scalar,
    /// Where the addresses are only likely to suit, or some lanes are inactive, a test may lead to the scattering.
    Direct(Direct, Scattering),
    Scattered(Scattering),
}

pub(crate) enum Direct {
    /// A step of 0, or of one element up or down.
    Consecutive {
        stride: i64,
    },
    Interleaved(Interleaving),
    Exchanged(Exchange),
}

pub(crate) enum Scattering {
    Table(Table),
    /// From a window of local memory if the lanes lie close together, and else by a gather.
    Nearby,
    /// Members that are in no record take a gather or a scatter each.
    Records(Vec<Record>),
}

#[derive(Default)]
pub(crate) struct AccessPlan {
    transfers: Vec<Transfer>,
    /// For each access, the number of its transfer.
    numbers: SecondaryMap<Value, u32>,
    /// For each leader, its transfers.
    led: SecondaryMap<Value, (u32, u32)>,
}

impl AccessPlan {
    pub fn of(analysed: &Analysed) -> Self {
        let Analysed { function, order, shapes, .. } = analysed;
        let is_sparse = |access: Value| {
            let (pointer, size) = (function[access].args[0], accessed_type(function, access).bytes());
            is_real_address(function.ty(pointer))
                && shapes.get(pointer).stride().is_none_or(|stride| stride.unsigned_abs() > size.into())
        };
        let mut this = Self { numbers: SecondaryMap::with_default(u32::MAX), ..Self::default() };
        for group in find_adjacent(analysed, is_sparse) {
            this.add(analysed, &group);
        }
        for &value in order.blocks().flat_map(|(_, block)| &function[block].insts) {
            if matches!(function[value].op, Op::Load(_) | Op::Store(_)) && this.numbers[value] == u32::MAX {
                this.add(analysed, &vec![(value, 0)]);
            }
        }
        this
    }

    fn add(&mut self, analysed: &Analysed, group: &Group) {
        let function = analysed.function;
        let (leader, own_offset) = if function[group[0].0].op.has_effect() { group[group.len() - 1] } else { group[0] };
        let (pointer, size) = (function[leader].args[0], accessed_type(function, leader).bytes());
        let stride = analysed.likely_stride(pointer);
        let leap = Leap::of(analysed, leader).filter(|_| is_real_address(function.ty(pointer)));
        let row_walk = leap.as_ref().and_then(|leap| RowWalk::find(leap, size * group.len() as u32, stride));
        let mut prefetch = leap.filter(|leap| leap.needs_prefetch(analysed, leader));
        let first = self.transfers.len() as u32;
        for part in interleaving::split(group, stride, size) {
            let displacement = part.iter().map(|&(_, offset)| offset).min().unwrap_or(0) - own_offset;
            let members = from_lowest(part);
            members.iter().for_each(|&(member, _)| self.numbers[member] = self.transfers.len() as u32);
            let means = means(analysed, &members, leader);
            let is_common_to_rows = matches!(means, Means::Direct(..) | Means::Scattered(_))
                && !function[leader].has_effect()
                && analysed.is_common_to_rows(pointer);
            self.transfers.push(Transfer {
                members,
                leader,
                displacement,
                means,
                is_common_to_rows,
                prefetch: prefetch.take(),
                row_walk,
            });
        }
        self.led[leader] = (first, self.transfers.len() as u32);
    }

    pub fn transfers(&self) -> &[Transfer] {
        &self.transfers
    }

    pub fn transfer_of(&self, access: Value) -> &Transfer {
        &self.transfers[self.numbers[access] as usize]
    }

    /// Those that are made where an access stands.
    pub fn led_by(&self, access: Value) -> &[Transfer] {
        let (first, end) = self.led[access];
        &self.transfers[first as usize..end as usize]
    }
}

fn means(analysed: &Analysed, members: &Group, leader: Value) -> Means {
    let Analysed { function, shapes, lanes, .. } = analysed;
    let (pointer, is_store) = (function[leader].args[0], function[leader].op.has_effect());
    let (shape, size) = (shapes.get(pointer), accessed_type(function, leader).bytes());
    if !is_real_address(function.ty(pointer)) {
        return if shape.is_uniform() { Means::PrivateWord } else { Means::PrivateScattered };
    }
    if shape.is_uniform() || !is_store && !shapes.get(leader).is_varying() {
        return Means::Scalar;
    }
    // Where the leader stands, the addresses of other members may not have been worked out.
    let is_alone = members[..] == [(leader, 0)];
    let scattering = match is_alone.then(|| Table::find(analysed, leader)).flatten() {
        Some(table) => Scattering::Table(table),
        None => Scattering::Records(Record::find(members, size, is_store)),
    };
    let direct = match analysed.likely_stride(pointer) {
        Some(stride) if stride.unsigned_abs() == size.into() || stride == 0 && !is_store => {
            Some(Direct::Consecutive { stride })
        }
        Some(stride) => Interleaving::of(members, stride, size.into(), is_store, *lanes).map(Direct::Interleaved),
        None => is_alone.then(|| Exchange::find(analysed, leader)).flatten().map(Direct::Exchanged),
    };
    let is_tile_load = || {
        is_alone
            && !is_store
            && size == 4
            && is_local(function.ty(pointer))
            && !function[leader].flags.contains(Flags::VOLATILE)
            && !analysed.likely.is_doubtful(pointer)
            && Sum::of(function, pointer, |_| true).is_anchored
    };
    match direct {
        // Tiles are so narrow that most vectors meet an edge.
        Some(direct @ Direct::Consecutive { .. }) if is_tile_load() => Means::Direct(direct, Scattering::Nearby),
        Some(direct) => Means::Direct(direct, scattering),
        None => Means::Scattered(scattering),
    }
}

impl Transfer {
    /// Whether it usually takes an access for each lane.
    pub fn is_scattered(&self) -> bool {
        matches!(self.means, Means::PrivateScattered | Means::Scattered(Scattering::Records(_)))
    }
}
