//! A mark is a word that says who made an access, where in the source, and between which barriers.
//!
//! From the top: the group's number plus 1, the epoch, the work-item's number in its group, `SEVERAL`, how many
//! atomic operations the work-item has made, the stage, the site, and the flavour. The epoch counts the barriers that order
//! the memory, and the stage those of the sub-group since. In a kernel whose groups do not matter, each work-item is a group.

use crate::base::{Launch, Range};

pub(super) const SITE_SHIFT: u64 = 2;
/// The last stands for all later ones.
pub(super) const MOST_SITES: usize = 1 << 14;
pub(super) const COUNT_SHIFT: u64 = 16;
/// Another work-item has written the same value, so even the one that the mark names races with it.
pub(super) const SEVERAL: u64 = 1 << 20;
pub(super) const ITEM_SHIFT: u64 = 21;

/// Besides writes, only `Read` and `Atomic` race with each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flavour {
    /// A read that starts a compare-and-swap loop.
    Seed,
    Read,
    Atomic,
    Write,
}

/// The widths of the upper fields follow from the launch's sizes. The stage has the bits that the sites leave.
#[derive(Clone, Copy)]
pub(crate) struct MarkLayout {
    pub stage_shift: u64,
    pub epoch_shift: u64,
    pub group_shift: u64,
    /// Of the whole launch.
    range: Range,
    /// The launch's, or 1 if groups do not matter.
    group_size: [u64; 3],
}

#[derive(Clone, Copy)]
pub(crate) struct Mark {
    pub flavour: Flavour,
    pub site: usize,
    /// `None` once there have been too many to count.
    pub stage: Option<u64>,
    pub atomics: u8,
    pub is_several: bool,
    pub item: u64,
    pub epoch: u64,
    pub group: u64,
}

impl Mark {
    /// The count stays here.
    pub const MOST_ATOMICS: u8 = 15;
}

impl MarkLayout {
    pub fn new(launch: &Launch, has_groups: bool, sites: usize) -> Self {
        let range = *launch.whole.unwrap_or(&launch.range);
        let group_size = if has_groups { range.local_size } else { [1; 3] };
        let items = group_size.into_iter().product::<u64>();
        let groups = (0..3).map(|axis| range.global_size[axis].div_ceil(group_size[axis])).fold(1, u64::saturating_mul);
        let epoch_shift = ITEM_SHIFT + u64::from(items.next_power_of_two().ilog2());
        Self {
            stage_shift: SITE_SHIFT + u64::from(sites.next_power_of_two().ilog2()),
            epoch_shift,
            group_shift: u64::from(groups.leading_zeros()).max(epoch_shift),
            range,
            group_size,
        }
    }

    pub fn read(&self, mark: u64) -> Mark {
        let field = |from: u64, to: u64| (mark & ((1 << to) - 1)) >> from;
        let last_stage = (1 << (COUNT_SHIFT - self.stage_shift)) - 1;
        Mark {
            flavour: [Flavour::Seed, Flavour::Read, Flavour::Atomic, Flavour::Write][field(0, SITE_SHIFT) as usize],
            site: field(SITE_SHIFT, self.stage_shift) as usize,
            stage: Some(field(self.stage_shift, COUNT_SHIFT)).filter(|&stage| stage < last_stage),
            atomics: (mark >> COUNT_SHIFT) as u8 & Mark::MOST_ATOMICS,
            is_several: mark & SEVERAL != 0,
            item: field(ITEM_SHIFT, self.epoch_shift),
            epoch: field(self.epoch_shift, self.group_shift),
            group: mark >> self.group_shift,
        }
    }

    pub fn global_id(&self, mark: Mark) -> [u64; 3] {
        let (mut group, mut item) = (mark.group.wrapping_sub(1), mark.item);
        [0, 1, 2].map(|axis| {
            let (size, count) = (self.group_size[axis], self.range.global_size[axis].div_ceil(self.group_size[axis]));
            let first = group % count * size;
            let own_size = size.min(self.range.global_size[axis] - first);
            let id = first + item % own_size;
            (group, item) = (group / count, item / own_size);
            id + self.range.global_offset[axis]
        })
    }
}
