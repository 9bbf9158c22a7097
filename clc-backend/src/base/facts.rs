//! What a variant of a kernel may assume of its launches.

use clc_ir::{AddressSpace, Kernel, ParameterKind, Query};
use smallvec::SmallVec;

use super::{ArgumentLayout, Launch, MAX_LANES, MAX_ROWS, Target};

/// A variant for groups of any size has vectors of this many lanes at most.
pub(crate) const GENERIC_LANES: u16 = 16;
pub const MAX_GROUP_SIZE: usize = 4096;
/// Ids below this fit an `int`, even in the lanes past the end of a row.
const SMALL_IDS: u64 = (1 << 31) - 2 * MAX_LANES as u64;
/// Objects smaller than this can be indexed in 32 bits.
pub(crate) const MAX_ANCHORED_BYTES: u64 = 1 << 30;

/// What a kernel can notice of a launch.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Interests {
    /// It has barriers or local memory, so a group's work-items must run together.
    pub needs_groups: bool,
    /// It asks for local or group ids, or their ranges.
    pub asks_about_groups: bool,
    /// The size of its sub-groups, if it uses them. Each is then one vector.
    pub sub_group: Option<u16>,
}

impl Interests {
    pub fn notices_groups(self) -> bool {
        self.needs_groups || self.asks_about_groups
    }
}

/// The length of the launch in one dimension, as far as it bears on vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    /// The narrowest vector that covers it, or the widest that is wanted.
    pub lanes: u16,
    /// Whether that many lanes divide it.
    pub is_even: bool,
}

impl Span {
    const ANY: Self = Self { lanes: MAX_LANES, is_even: false };

    fn of(size: u64, widest: u64) -> Self {
        let lanes = size.min(widest).next_power_of_two();
        Self { lanes: lanes as u16, is_even: size & (lanes - 1) == 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GroupSize {
    Known([u32; 3]),
    /// `has_long_rows` says that dimension 0 has at least `GENERIC_LANES`.
    Any {
        has_long_rows: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Facts {
    pub group_size: GroupSize,
    pub spans: [Span; 3],
    /// A power of two, up to `MAX_ROWS`, that divides the size in dimension 1.
    pub row_multiple: u16,
    /// Vectors of more lanes leave threads without work. `MAX_LANES` where the spans see to that.
    pub busy_lanes: u16,
    pub small_ids: bool,
    pub zero_offset: bool,
    /// It is one of the uniform parts of a launch.
    pub is_part: bool,
    pub sub_group: Option<u16>,
    /// A bit for each of the first 128 parameters that points to an object smaller than `MAX_ANCHORED_BYTES`.
    small: u128,
    /// The same for those whose memory overlaps no other's.
    apart: u128,
    /// The value of each sampler and the format of each image, in the parameters' order.
    pub sampling: SmallVec<[u64; 8]>,
}

impl Facts {
    /// What a kernel cannot notice is left out, so that it makes no new variant.
    pub fn of(launch: &Launch, kernel: &Kernel, layout: &ArgumentLayout, interests: Interests) -> Self {
        let (range, whole) = (&launch.range, launch.whole.unwrap_or(&launch.range));
        let word =
            |offset: usize| launch.arguments[offset..].first_chunk().map_or(0, |bytes| u64::from_ne_bytes(*bytes));
        let mut sampling = SmallVec::new();
        let (mut small, mut apart) = (0, 0);
        for (index, (parameter, &offset)) in kernel.parameters.iter().zip(&layout.offsets).enumerate() {
            match parameter.kind {
                ParameterKind::Sampler => sampling.push(word(offset) & u64::from(u32::MAX)),
                ParameterKind::Image(..) => sampling.push(word(offset + 8)),
                ParameterKind::Pointer(space) if index < u128::BITS as usize => {
                    let extent = launch.extents[index];
                    let (is_small, is_apart) = match space {
                        AddressSpace::Local | AddressSpace::Private => (true, true),
                        // A null pointer plus a number can be any address.
                        AddressSpace::Global | AddressSpace::Constant | AddressSpace::Generic => (
                            extent.start != 0 && extent.bytes.saturating_add(extent.before) < MAX_ANCHORED_BYTES,
                            is_apart(launch, index),
                        ),
                    };
                    small |= u128::from(is_small) << index;
                    apart |= u128::from(is_apart) << index;
                }
                ParameterKind::Pointer(_) | ParameterKind::Value { .. } | ParameterKind::Aggregate { .. } => {}
            }
        }
        // Several registers for each value must not leave threads without work.
        let items = range.global_size.into_iter().fold(1, u64::saturating_mul);
        let keeps_busy = |&lanes: &u64| items >= lanes * launch.threads as u64;
        let widest =
            [MAX_LANES, MAX_LANES / 2].into_iter().map(u64::from).find(keeps_busy).unwrap_or(GENERIC_LANES.into());
        Self {
            group_size: match interests.notices_groups() {
                true => GroupSize::Known(range.local_size.map(|size| size as u32)),
                false => GroupSize::Any { has_long_rows: false },
            },
            spans: if interests.needs_groups {
                [Span::ANY; 3]
            } else {
                range.global_size.map(|size| Span::of(size, widest))
            },
            row_multiple: 1 << range.global_size[1].trailing_zeros().min(MAX_ROWS.ilog2()),
            busy_lanes: match items / launch.threads as u64 {
                each if each < GENERIC_LANES.into() && !interests.needs_groups => 1 << each.max(1).ilog2(),
                _ => MAX_LANES,
            },
            small_ids: (0..3).all(|axis| whole.global_size[axis].saturating_add(whole.global_offset[axis]) < SMALL_IDS),
            is_part: launch.whole.is_some(),
            sub_group: interests.sub_group,
            zero_offset: range.global_offset == [0; 3],
            small,
            apart,
            sampling,
        }
    }

    /// Keeps only what seldom changes, and what code cannot do without.
    pub fn generalised(&self) -> Self {
        let group_size = match self.group_size {
            GroupSize::Known([columns, ..]) if self.sub_group.is_none() => {
                GroupSize::Any { has_long_rows: columns >= GENERIC_LANES.into() }
            }
            kept => kept,
        };
        let spans = self.spans.map(|span| if span.lanes < 4 { Span { lanes: 2, is_even: false } } else { Span::ANY });
        Self { group_size, spans, row_multiple: 1, busy_lanes: MAX_LANES, zero_offset: false, apart: 0, ..self.clone() }
    }

    /// The size of a group whose sub-groups run on from one row into the next, so that it is walked as one row.
    pub fn flattened_group(&self) -> Option<[u32; 3]> {
        let GroupSize::Known(size @ [columns, rows, layers]) = self.group_size else { return None };
        (columns % u32::from(self.sub_group?) != 0 && rows * layers > 1).then_some(size)
    }

    pub fn is_small(&self, parameter: usize) -> bool {
        has_bit(self.small, parameter)
    }

    /// As `clc_ir::Options` takes them.
    pub fn overlap_classes(&self, kernel: &Kernel) -> Vec<u32> {
        (0..kernel.parameters.len())
            .map(|index| if has_bit(self.apart, index) { index as u32 + 1 } else { 0 })
            .collect()
    }

    /// The least and the greatest answer.
    pub fn range(&self, query: Query, target: &Target) -> (u64, u64) {
        let largest = if self.small_ids { SMALL_IDS } else { u64::MAX };
        let local_size = |dimension: u8| match self.group_size {
            GroupSize::Known(size) => (size[usize::from(dimension)].into(), size[usize::from(dimension)].into()),
            GroupSize::Any { .. } => (1, MAX_GROUP_SIZE as u64),
        };
        let global_size = |dimension: u8| match self.spans[usize::from(dimension)].lanes {
            1 => 1,
            _ => largest,
        };
        let sub_group = self.sub_group.map_or(1, u64::from);
        match query {
            Query::GroupId(_) | Query::GlobalOffset(_) if self.is_part => (0, largest),
            Query::GlobalSize(_) | Query::GroupCount(_) if self.is_part => (1, largest),
            Query::EnqueuedLocalSize(_) if self.is_part => (1, MAX_GROUP_SIZE as u64),
            Query::SubGroupId => {
                (0, ([0, 1, 2].map(|axis| local_size(axis).1).iter().product::<u64>() - 1) / sub_group)
            }
            Query::SubGroupLocalId => (0, sub_group - 1),
            Query::SubGroupSize => (sub_group, sub_group),
            Query::GlobalId(dimension) if self.zero_offset => (0, global_size(dimension) - 1),
            Query::GlobalId(_) => (0, largest),
            Query::LocalId(dimension) => (0, local_size(dimension).1 - 1),
            Query::GroupId(dimension) => (0, (global_size(dimension) - 1) / local_size(dimension).0),
            Query::GlobalSize(dimension) | Query::GroupCount(dimension) => (1, global_size(dimension)),
            Query::LocalSize(dimension) | Query::EnqueuedLocalSize(dimension) => local_size(dimension),
            Query::GlobalOffset(_) => (0, if self.zero_offset { 0 } else { largest }),
            Query::WorkDim => (1, 3),
            Query::Limit(_) | Query::Whole(_) | Query::PrivateMemory => (0, u64::MAX),
            Query::EstimateBits => (target.estimate_bits.into(), target.estimate_bits.into()),
        }
    }
}

fn has_bit(bits: u128, index: usize) -> bool {
    bits.checked_shr(index as u32).is_some_and(|rest| rest & 1 == 1)
}

fn is_apart(launch: &Launch, index: usize) -> bool {
    let own = launch.extents[index].span();
    let others = launch.extents.iter().enumerate().filter(|&(other, _)| other != index);
    others.map(|(_, extent)| extent.span()).all(|span| span.end <= own.start || own.end <= span.start)
}
