//! A table whose keys are never issued twice.
//!
//! An event keeps its key for as long as the application likes. A slot map's 32-bit generations come round again in
//! minutes, so each entry gets a 64-bit number instead, which would last five centuries at one a nanosecond.

use std::ops::{Index, IndexMut};

/// The default names nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct NodeKey {
    slot: usize,
    /// Later entries have higher numbers, from 1 on.
    pub(crate) number: u64,
}

#[derive(Default)]
pub(super) struct Nodes<T> {
    slots: Vec<Option<(u64, T)>>,
    vacant: Vec<usize>,
    pub(super) last_number: u64,
}

impl<T> Nodes<T> {
    pub(super) fn next_number(&mut self) -> u64 {
        self.last_number += 1;
        self.last_number
    }

    pub(super) fn insert(&mut self, node: T) -> NodeKey {
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() - 1
        });
        let number = self.next_number();
        self.slots[slot] = Some((number, node));
        NodeKey { slot, number }
    }

    pub(super) fn remove(&mut self, key: NodeKey) -> Option<T> {
        let (_, node) = self.slots.get_mut(key.slot)?.take_if(|entry| entry.0 == key.number)?;
        self.vacant.push(key.slot);
        Some(node)
    }

    pub(super) fn get(&self, key: NodeKey) -> Option<&T> {
        self.slots.get(key.slot)?.as_ref().filter(|entry| entry.0 == key.number).map(|entry| &entry.1)
    }

    pub(super) fn get_mut(&mut self, key: NodeKey) -> Option<&mut T> {
        self.slots.get_mut(key.slot)?.as_mut().filter(|entry| entry.0 == key.number).map(|entry| &mut entry.1)
    }

    pub(super) fn contains_key(&self, key: NodeKey) -> bool {
        self.get(key).is_some()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (NodeKey, &T)> {
        let slots = self.slots.iter().enumerate();
        slots.filter_map(|(slot, entry)| entry.as_ref().map(|(number, node)| (NodeKey { slot, number: *number }, node)))
    }
}

impl<T> Index<NodeKey> for Nodes<T> {
    type Output = T;

    fn index(&self, key: NodeKey) -> &T {
        self.get(key).expect("an unfinished node")
    }
}

impl<T> IndexMut<NodeKey> for Nodes<T> {
    fn index_mut(&mut self, key: NodeKey) -> &mut T {
        self.get_mut(key).expect("an unfinished node")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_old_key_names_nothing_however_often_its_slot_is_used() {
        let mut nodes = Nodes::default();
        let old = nodes.insert(());
        nodes.remove(old);
        for turn in [1 << 31, 1 << 32, 1 << 63] {
            nodes.last_number = turn - 4;
            for _ in 0..8 {
                let new = nodes.insert(());
                assert_eq!(new.slot, old.slot);
                assert!(!nodes.contains_key(old) && !nodes.contains_key(NodeKey::default()));
                assert_eq!((nodes.remove(old), nodes.remove(new)), (None, Some(())));
            }
        }
    }
}
