//! The bytes of a memory object that the driver allocates.

use std::alloc::{self, Layout};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use system::Pages;

/// Of every allocation: the size of `long16`.
pub const ALIGNMENT: usize = 128;
/// From this size on, memory comes from the system and goes straight back to it.
const LARGE: usize = 128 << 10;

static ALLOCATED: AtomicU64 = AtomicU64::new(0);

/// The size of all live memory objects that have bytes of their own.
pub fn allocated_bytes() -> u64 {
    ALLOCATED.load(Relaxed)
}

#[derive(Clone, Copy, Debug)]
pub struct OutOfMemory;

pub(crate) struct Storage {
    pub(crate) address: usize,
    bytes: usize,
    allocation: Allocation,
}

enum Allocation {
    Heap { start: usize, layout: Layout },
    System { _pages: Pages },
}

impl Storage {
    /// Unless `will_be_overwritten`, the bytes are zero.
    pub(crate) fn new(bytes: usize, will_be_overwritten: bool) -> Result<Self, OutOfMemory> {
        // The system would promise more than it has, and kill the process when the memory is touched.
        if allocated_bytes().saturating_add(bytes as u64) > system::memory_bytes() {
            return Err(OutOfMemory);
        }
        let made = if bytes < LARGE { from_heap(bytes, will_be_overwritten) } else { from_system(bytes) };
        let (address, allocation) = made.ok_or(OutOfMemory)?;
        ALLOCATED.fetch_add(bytes as u64, Relaxed);
        Ok(Self { address, bytes, allocation })
    }

    pub(super) fn copy_of(contents: &[u8]) -> Result<Self, OutOfMemory> {
        let storage = Self::new(contents.len(), true)?;
        let start = std::ptr::with_exposed_provenance_mut::<u8>(storage.address);
        // SAFETY: the storage is new, and has that many bytes.
        unsafe { start.copy_from_nonoverlapping(contents.as_ptr(), contents.len()) };
        Ok(storage)
    }
}

fn from_heap(bytes: usize, will_be_overwritten: bool) -> Option<(usize, Allocation)> {
    // Aligning by hand is several times as fast as the allocator's way.
    let layout = Layout::array::<u8>(bytes + ALIGNMENT).ok()?;
    // SAFETY: the size is not zero.
    let start = unsafe { if will_be_overwritten { alloc::alloc(layout) } else { alloc::alloc_zeroed(layout) } };
    let start = start.expose_provenance();
    (start != 0).then(|| (start.next_multiple_of(ALIGNMENT), Allocation::Heap { start, layout }))
}

fn from_system(bytes: usize) -> Option<(usize, Allocation)> {
    // On huge pages, equal offsets in all buffers would fall in the same cache set. So each starts a little later.
    const STAGGER: usize = 4096;
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let offset = if bytes < Pages::HUGE_FROM_BYTES { 0 } else { COUNT.fetch_add(1, Relaxed) % 16 * STAGGER };
    let pages = Pages::for_bulk(bytes + offset)?;
    Some((pages.address() + offset, Allocation::System { _pages: pages }))
}

impl Drop for Storage {
    fn drop(&mut self) {
        ALLOCATED.fetch_sub(self.bytes as u64, Relaxed);
        if let Allocation::Heap { start, layout } = self.allocation {
            // SAFETY: `from_heap` allocated it with this layout, and this is its only owner.
            unsafe { alloc::dealloc(std::ptr::with_exposed_provenance_mut(start), layout) };
        }
    }
}
