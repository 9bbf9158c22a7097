//! Pages as bytes.

use std::ops::Range;

use crate::Pages;

impl Pages {
    /// A multiple of every system's size of a page.
    pub const GUARD_BYTES: usize = 1 << 16;

    /// A multiple of `GUARD_BYTES`, between addresses that fault. For tests.
    pub fn guarded(bytes: usize) -> Option<Self> {
        let mut pages = Self::new(bytes + 2 * Self::GUARD_BYTES)?;
        let are_set = [0, Self::GUARD_BYTES + bytes].into_iter().all(|at| pages.forbid(at..at + Self::GUARD_BYTES));
        pages.usable = pages.usable.start + Self::GUARD_BYTES..pages.usable.end - Self::GUARD_BYTES;
        are_set.then_some(pages)
    }

    pub fn address(&self) -> usize {
        self.usable.start
    }

    pub fn bytes(&self) -> usize {
        self.usable.len()
    }

    pub fn part(&mut self, offsets: Range<usize>) -> &mut [u8] {
        let start = std::ptr::with_exposed_provenance_mut(self.address());
        // SAFETY: the usable bytes are initialised, and this is their only owner.
        &mut (unsafe { std::slice::from_raw_parts_mut(start, self.bytes()) })[offsets]
    }
}
