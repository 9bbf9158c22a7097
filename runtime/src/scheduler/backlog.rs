//! What a queue's calls read of the graph without its lock.

use super::atomic::AtomicUsize;
use super::atomic::Ordering::{Acquire, Relaxed, Release};
use super::losses::Losses;

/// A queue's counts. They live apart from it, since a command lets go of its queue before it completes.
#[derive(Default)]
pub(crate) struct Backlog {
    unfinished: AtomicUsize,
    /// Of the unfinished commands, those that are not gated.
    pub(super) ungated: AtomicUsize,
    pub(super) losses: Losses,
}

impl Backlog {
    pub(crate) fn commands(&self) -> usize {
        self.unfinished.load(Acquire)
    }

    /// Whether a new command has nothing to wait for, and no error to show.
    pub(crate) fn is_clear(&self) -> bool {
        self.commands() == 0 && !self.losses.are_unreported()
    }

    pub(super) fn add(&self) {
        self.unfinished.fetch_add(1, Relaxed);
    }

    /// Whoever sees the count fall also sees the command's results, and its loss.
    pub(super) fn remove(&self) {
        self.unfinished.fetch_sub(1, Release);
    }

    /// Tells queues apart.
    pub(super) fn id(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}
