//! What a variant of a kernel may assume of its launches.

use clc_ir::{AddressSpace, Kernel, ParameterKind, Query};
use smallvec::SmallVec;

use crate::survey::Survey;
use crate::{ArgumentLayout, Launch, Target};

/// The most work-items in a vector.
pub(crate) const MAX_LANES: u16 = 64;
/// A variant for groups of any size has vectors of this many lanes at most.
pub(crate) const GENERIC_LANES: u16 = 16;
pub const MAX_GROUP_SIZE: usize = 4096;
/// Ids below this fit an `int`, even in the lanes past the end of a row.
const SMALL_IDS: u64 = (1 << 31) - 2 * MAX_LANES as u64;
const SMALL_MEMORY: u64 = 1 << 30;
const SMALL_OFFSET: u64 = 1 << 22;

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
    pub small_ids: bool,
    pub zero_offset: bool,
    /// Every object is smaller than 1 GiB.
    pub small_memory: bool,
    /// A bit for each of the first 64 parameters whose memory overlaps no other's.
    pub apart: u64,
    /// The value of each sampler and the format of each image, in the parameters' order.
    pub sampling: SmallVec<[u64; 8]>,
}

impl Facts {
    /// What a kernel cannot notice is left out, so that it makes no new variant.
    pub fn of(launch: &Launch, kernel: &Kernel, layout: &ArgumentLayout, survey: &Survey) -> Self {
        let range = &launch.range;
        let word =
            |offset: usize| launch.arguments[offset..].first_chunk().map_or(0, |bytes| u64::from_ne_bytes(*bytes));
        let mut sampling = SmallVec::new();
        let mut apart = 0;
        for (index, (parameter, &offset)) in kernel.parameters.iter().zip(&layout.offsets).enumerate() {
            match parameter.kind {
                ParameterKind::Sampler => sampling.push(word(offset) & u64::from(u32::MAX)),
                ParameterKind::Image(..) => sampling.push(word(offset + 8)),
                ParameterKind::Pointer(space)
                    if index < 64 && (space == AddressSpace::Local || is_apart(launch, index)) =>
                {
                    apart |= 1 << index;
                }
                _ => {}
            }
        }
        // Several registers for each value must not leave threads without work.
        let items = range.global_size.into_iter().fold(1, u64::saturating_mul);
        let keeps_busy = |&lanes: &u64| items >= lanes * launch.threads as u64;
        let widest =
            [MAX_LANES, MAX_LANES / 2].into_iter().map(u64::from).find(keeps_busy).unwrap_or(GENERIC_LANES.into());
        Self {
            group_size: match survey.notices_groups() {
                true => GroupSize::Known(range.local_size.map(|size| size as u32)),
                false => GroupSize::Any { has_long_rows: false },
            },
            spans: if survey.needs_groups {
                [Span::ANY; 3]
            } else {
                range.global_size.map(|size| Span::of(size, widest))
            },
            small_ids: (0..3).all(|axis| range.global_size[axis].saturating_add(range.global_offset[axis]) < SMALL_IDS),
            zero_offset: range.global_offset == [0; 3],
            // Programs that split a launch take its offset from their pointers, which then lie far from their objects.
            small_memory: launch.extents.iter().all(|extent| extent.bytes < SMALL_MEMORY)
                && range.global_offset.iter().all(|&offset| offset < SMALL_OFFSET),
            apart,
            sampling,
        }
    }

    /// Keeps only what seldom changes, and what code cannot do without.
    pub fn generalised(&self) -> Self {
        let group_size = match self.group_size {
            GroupSize::Known([columns, ..]) => GroupSize::Any { has_long_rows: columns >= GENERIC_LANES.into() },
            any => any,
        };
        let spans = self.spans.map(|span| if span.lanes < 4 { Span { lanes: 2, is_even: false } } else { Span::ANY });
        Self { group_size, spans, zero_offset: false, apart: 0, ..self.clone() }
    }

    pub fn is_apart(&self, parameter: usize) -> bool {
        parameter < 64 && self.apart >> parameter & 1 == 1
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
        match query {
            Query::GlobalId(dimension) if self.zero_offset => (0, global_size(dimension) - 1),
            Query::GlobalId(_) => (0, largest),
            Query::LocalId(dimension) => (0, local_size(dimension).1 - 1),
            Query::GroupId(dimension) => (0, (global_size(dimension) - 1) / local_size(dimension).0),
            Query::GlobalSize(dimension) | Query::GroupCount(dimension) => (1, global_size(dimension)),
            Query::LocalSize(dimension) => local_size(dimension),
            Query::GlobalOffset(_) => (0, if self.zero_offset { 0 } else { largest }),
            Query::WorkDim => (1, 3),
            Query::Limit(_) => (0, u64::MAX),
            Query::EstimateBits => (target.estimate_bits.into(), target.estimate_bits.into()),
        }
    }
}

fn is_apart(launch: &Launch, index: usize) -> bool {
    let own = launch.extents[index];
    (launch.extents.iter().enumerate()).all(|(other, extent)| {
        other == index || extent.start + extent.bytes <= own.start || own.start + own.bytes <= extent.start
    })
}
