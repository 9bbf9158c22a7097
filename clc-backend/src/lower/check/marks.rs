//! A mark is a word that says who made an access, where in the source, and between which barriers.
//!
//! From the top: the group's number plus 1, the epoch, the work-item's number in its group, `SEVERAL`, how many
//! atomic operations the work-item has made, the site, and the flavour. The epoch counts the barriers that order the
//! memory. In a kernel whose groups do not matter, each work-item is a group.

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

/// The widths of the upper fields follow from the launch's sizes.
#[derive(Clone, Copy)]
pub(crate) struct MarkLayout {
    pub epoch_shift: u64,
    pub group_shift: u64,
    /// Of the whole launch.
    range: Range,
    /// That of the part which is running, or 1 if groups do not matter.
    part_size: [u64; 3],
    /// The launch's, or 1 if groups do not matter.
    group_size: [u64; 3],
}

#[derive(Clone, Copy)]
pub(crate) struct Mark {
    pub flavour: Flavour,
    pub site: usize,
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
    pub fn new(launch: &Launch, has_groups: bool) -> Self {
        let range = *launch.whole.unwrap_or(&launch.range);
        let [group_size, part_size] =
            [range, launch.range].map(|range| if has_groups { range.local_size } else { [1; 3] });
        let items = group_size.into_iter().product::<u64>();
        let groups = (0..3).map(|axis| range.global_size[axis].div_ceil(group_size[axis])).fold(1, u64::saturating_mul);
        let epoch_shift = ITEM_SHIFT + u64::from(items.next_power_of_two().ilog2());
        Self {
            epoch_shift,
            group_shift: u64::from(groups.leading_zeros()).max(epoch_shift),
            range,
            part_size,
            group_size,
        }
    }

    pub fn read(&self, mark: u64) -> Mark {
        let field = |from: u64, to: u64| (mark & ((1 << to) - 1)) >> from;
        Mark {
            flavour: [Flavour::Seed, Flavour::Read, Flavour::Atomic, Flavour::Write][field(0, SITE_SHIFT) as usize],
            site: field(SITE_SHIFT, COUNT_SHIFT) as usize,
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
            let id = group % count * size + item % self.part_size[axis];
            (group, item) = (group / count, item / self.part_size[axis]);
            id + self.range.global_offset[axis]
        })
    }
}
