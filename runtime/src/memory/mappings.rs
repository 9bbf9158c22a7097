//! The open mappings of a memory object, each with a note. Several may have the same address.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[derive(Clone, Default)]
pub(crate) struct Mappings<T> {
    by_address: FxHashMap<usize, SmallVec<[T; 1]>>,
    count: usize,
}

impl<T> Mappings<T> {
    pub(crate) fn open(&mut self, address: usize, note: T) {
        self.by_address.entry(address).or_default().push(note);
        self.count += 1;
    }

    /// Closes the newest at this address. False if there is none.
    pub(crate) fn close(&mut self, address: usize) -> bool {
        let Some(notes) = self.by_address.get_mut(&address) else { return false };
        notes.pop();
        if notes.is_empty() {
            self.by_address.remove(&address);
        }
        self.count -= 1;
        true
    }

    pub(crate) fn len(&self) -> usize {
        self.count
    }

    pub(crate) fn notes(&self) -> impl Iterator<Item = &T> {
        self.by_address.values().flatten()
    }
}
