//! Which accesses are ordered by atomic operations, as those under a lock are.
//!
//! A launch runs on one thread, so the earlier of two accesses is known. They are ordered if the earlier's work-item made an
//! atomic operation after it, and the later's has acted on the result of one that followed another work-item's. A barrier
//! passes both on to the rest of a group.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::lower::check::Mark;

/// A group, and a work-item's number in it.
type Item = (u64, u64);

#[derive(Default)]
pub(super) struct Locks {
    /// Who last made an atomic operation at each packed place.
    last_at: FxHashMap<u64, Item>,
    atomics: FxHashMap<Item, u8>,
    acquirers: FxHashSet<Item>,
    /// For each group, the epochs of local and of global memory at its last atomic operation, and when it first acquired.
    released_in: FxHashMap<u64, [u64; 2]>,
    acquired_in: FxHashMap<u64, [u64; 2]>,
}

impl Locks {
    /// Takes the work-item's marks for local and for global memory. Gives what its later marks count.
    pub fn note(&mut self, marks: [Mark; 2], place: u64, is_local: bool, decides: bool) -> u8 {
        let (item, epochs) = ((marks[0].group, marks[0].item), marks.map(|mark| mark.epoch));
        let last = self.last_at.insert(place, item).filter(|last| *last != item && (!is_local || last.0 == item.0));
        if decides && last.is_some() {
            self.acquirers.insert(item);
            self.acquired_in.entry(item.0).or_insert(epochs);
        }
        self.released_in.insert(item.0, epochs);
        let count = self.atomics.entry(item).or_default();
        *count = count.saturating_add(1);
        (*count).min(Mark::MOST_ATOMICS)
    }

    pub fn order(&self, earlier: Mark, later: Mark, is_local: bool) -> bool {
        let epoch = |of: &FxHashMap<u64, [u64; 2]>, mark: Mark| Some(of.get(&mark.group)?[usize::from(!is_local)]);
        let is_released =
            self.atomics.get(&(earlier.group, earlier.item)).is_some_and(|&count| count > earlier.atomics)
                || epoch(&self.released_in, earlier).is_some_and(|last| last > earlier.epoch);
        let is_acquired = self.acquirers.contains(&(later.group, later.item))
            || epoch(&self.acquired_in, later).is_some_and(|first| first < later.epoch);
        is_released && is_acquired
    }
}
