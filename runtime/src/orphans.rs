//! Counts the memory that the application has released and only unfinished commands keep alive.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

const MOST_BYTES: u64 = 256 << 20;

static BYTES: AtomicU64 = AtomicU64::new(0);

pub(crate) fn are_too_large() -> bool {
    let bytes = BYTES.load(Relaxed);
    bytes > 0 && bytes > (system::memory_bytes() / 8).min(MOST_BYTES)
}

/// A part of the count, until it is cleared or dropped.
#[derive(Default)]
pub(crate) struct Charge(AtomicU64);

impl Charge {
    pub(crate) fn add(&self, bytes: usize) {
        // The total first, so that it never falls below zero.
        BYTES.fetch_add(bytes as u64, Relaxed);
        self.0.fetch_add(bytes as u64, Relaxed);
    }

    fn clear(&self) {
        if self.0.load(Relaxed) != 0 {
            BYTES.fetch_sub(self.0.swap(0, Relaxed), Relaxed);
        }
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.clear();
    }
}

/// The objects through which the application can still reach something: a buffer and its sub-buffers and images, or a
/// program and its kernels. When the last leaves, the thing is an orphan.
#[derive(Default)]
pub(crate) struct Users {
    count: AtomicUsize,
    charge: Charge,
}

impl Users {
    pub(crate) fn join(&self) {
        self.count.fetch_add(1, Relaxed);
        self.charge.clear();
    }

    pub(crate) fn leave(&self, bytes: impl FnOnce() -> usize) {
        if self.count.fetch_sub(1, Relaxed) == 1 {
            self.charge.add(bytes());
        }
    }
}
