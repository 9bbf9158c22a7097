//! The memory that handles point at.
//!
//! The loader reads a handle's first word before the driver sees the call, so a cell is never freed or moved. A
//! released cell waits in a queue before it serves another object, and until then its handle is known to be stale.

use std::collections::VecDeque;

use slotmap::{DefaultKey, Key};

use super::Handle;

/// How many later deletions a stale handle is certain to outlast.
const QUARANTINE: usize = 1 << 17;
const FIRST_CHUNK: usize = 1 << 12;

#[repr(C)]
struct Cell {
    header: usize,
    key: DefaultKey,
}

#[derive(Default)]
pub(super) struct Cells {
    /// The first word of every cell.
    pub(super) header: usize,
    /// Each twice the size of the one before, and never grown past its capacity.
    chunks: Vec<Vec<Cell>>,
    released: VecDeque<Handle>,
}

impl Cells {
    pub(super) fn take(&mut self, key: DefaultKey) -> Handle {
        if self.released.len() == QUARANTINE {
            self.released.reserve_exact(QUARANTINE / 16);
        }
        if self.released.len() >= QUARANTINE
            && let Some(handle) = self.released.pop_front()
        {
            self.replace_key(handle, key);
            return handle;
        }
        if self.chunks.last().is_none_or(|chunk| chunk.len() == chunk.capacity()) {
            self.chunks.push(Vec::with_capacity(FIRST_CHUNK << self.chunks.len()));
        }
        let last = self.chunks.len() - 1;
        let chunk = &mut self.chunks[last];
        chunk.push(Cell { header: self.header, key });
        Handle(std::ptr::from_ref(&chunk[chunk.len() - 1]).expose_provenance())
    }

    /// Returns the key that the cell had.
    pub(super) fn release(&mut self, handle: Handle) -> Option<DefaultKey> {
        self.released.push_back(handle);
        self.replace_key(handle, DefaultKey::null())
    }

    /// Takes any address. A released cell has the null key.
    #[inline]
    pub(super) fn key(&self, handle: Handle) -> Option<DefaultKey> {
        self.locate(handle).map(|(chunk, index)| self.chunks[chunk][index].key)
    }

    fn replace_key(&mut self, handle: Handle, key: DefaultKey) -> Option<DefaultKey> {
        self.locate(handle).map(|(chunk, index)| std::mem::replace(&mut self.chunks[chunk][index].key, key))
    }

    #[inline]
    fn locate(&self, handle: Handle) -> Option<(usize, usize)> {
        self.chunks.iter().enumerate().find_map(|(number, chunk)| {
            let offset = handle.0.wrapping_sub(chunk.as_ptr().addr());
            let index = offset / size_of::<Cell>();
            (index < chunk.len() && offset.is_multiple_of(size_of::<Cell>())).then_some((number, index))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_is_reused_only_after_the_quarantine() {
        let (mut cells, key) = (Cells::default(), slotmap::SlotMap::new().insert(()));
        let first = cells.take(key);
        cells.release(first);
        let reused_after = (1..).find(|_| {
            let handle = cells.take(key);
            cells.release(handle);
            handle == first
        });
        assert_eq!(reused_after, Some(QUARANTINE));
    }

    #[test]
    fn other_addresses_are_no_cells() {
        let (mut cells, key) = (Cells::default(), slotmap::SlotMap::new().insert(()));
        let handle = cells.take(key);
        assert_eq!(cells.key(handle), Some(key));
        for address in [0, handle.0 + 8, handle.0 + 16, handle.0 - 16, usize::MAX] {
            assert_eq!(cells.key(Handle(address)), None);
        }
    }
}
