//! The commands of a queue that the driver could not run.
//!
//! Whatever follows such a command may see stale data. So it fails, though it still runs, until a wait has returned the
//! error. Commands are named by their numbers, and every change is made under the scheduler's lock.

use super::atomic::{AtomicU64, Ordering::Relaxed};

#[derive(Default)]
pub(super) struct Losses {
    /// The first and the last that no wait has reported, or 0.
    first: AtomicU64,
    last: AtomicU64,
    /// The commands after the one and up to the other were enqueued between a loss and its report.
    reported: [AtomicU64; 2],
}

impl Losses {
    /// Needs no lock.
    pub(super) fn are_unreported(&self) -> bool {
        self.first.load(Relaxed) != 0
    }

    pub(super) fn note(&self, command: u64) {
        self.last.fetch_max(command, Relaxed);
        if !self.precede(command) {
            self.first.store(command, Relaxed);
        }
    }

    fn precede(&self, command: u64) -> bool {
        (1..command).contains(&self.first.load(Relaxed))
    }

    pub(super) fn spoil(&self, command: u64) -> bool {
        self.precede(command) || (self.reported[0].load(Relaxed) < command && command <= self.reported[1].load(Relaxed))
    }

    /// Whether a wait for `awaited` has to return the error. `newest` is the last command enqueued so far.
    pub(super) fn report(&self, awaited: u64, newest: u64) -> bool {
        let is_due = self.precede(awaited);
        if is_due {
            self.reported[0].store(self.first.load(Relaxed), Relaxed);
            self.reported[1].store(newest, Relaxed);
            // A loss that this wait does not cover is left for one that does.
            let left = Some(self.last.load(Relaxed)).filter(|&last| last >= awaited).unwrap_or(0);
            self.first.store(left, Relaxed);
            self.last.store(left, Relaxed);
        }
        is_due
    }
}
