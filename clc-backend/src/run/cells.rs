//! Cuts a long launch into blocks that any candidate can run, so that they can take turns within it.

use super::compiled::{Compiled, Cuboid, how_many};
use crate::base::{Launch, MAX_LANES};

/// Enough for the rows of a tile, and for lanes that run down a column.
const MIN_SIZE: [u64; 3] = [MAX_LANES as u64, 16, 1];
/// With fewer for each thread, the threads would not end together.
const FEWEST_PER_THREAD: u64 = 8;
const WANTED: u64 = 512;

#[derive(Clone, Copy)]
pub(super) struct Cells {
    size: [u64; 3],
    counts: [u64; 3],
    whole: [u64; 3],
}

impl Cells {
    /// No cell cuts a unit of `code`, nor a group if the kernel could tell.
    pub fn of(launch: &Launch, code: &Compiled, keeps_groups: bool) -> Option<Self> {
        let (whole, unit) = (launch.range.global_size, code.unit_size(launch));
        let group = if keeps_groups { launch.range.local_size } else { [1; 3] };
        let mut size = [0, 1, 2].map(|axis| {
            let least = lcm(unit[axis], group[axis]);
            // The walk by groups needs no more.
            if unit == group && keeps_groups { least } else { lcm(least, MIN_SIZE[axis]) }
        });
        let count = |size| how_many(whole, size).into_iter().fold(1, u64::saturating_mul);
        // Rows grow first, which keeps memory streaming.
        for axis in 0..3 {
            while size[axis] < whole[axis] && count(size) >= 2 * WANTED {
                size[axis] = size[axis].saturating_mul(2);
            }
        }
        (count(size) >= FEWEST_PER_THREAD * launch.threads as u64).then(|| Self {
            size,
            counts: how_many(whole, size),
            whole,
        })
    }

    pub fn count(&self) -> u64 {
        self.counts.into_iter().product()
    }

    pub fn items(&self, number: u64) -> Cuboid {
        let [columns, rows, _] = self.counts;
        let at = [number % columns, number / columns % rows, number / columns / rows];
        [0, 1, 2].map(|axis| {
            let start = at[axis] * self.size[axis];
            start..start.saturating_add(self.size[axis]).min(self.whole[axis])
        })
    }

    pub fn cut_no_unit(&self, launch: &Launch, code: &Compiled) -> bool {
        let unit = code.unit_size(launch);
        (0..3).all(|axis| self.counts[axis] == 1 || self.size[axis].is_multiple_of(unit[axis]))
    }
}

fn lcm(a: u64, b: u64) -> u64 {
    let (mut divisor, mut rest) = (a, b);
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    a / divisor * b
}
