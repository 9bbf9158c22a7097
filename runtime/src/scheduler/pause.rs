//! Stopping the scheduler for `fork` and `exit`, and starting it again in the child.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::graph::NodeKey;
use super::{Helper, Locked, lock, unlock};
use crate::Status;

/// This process came from `fork`, and may have work that no thread has been started for.
static IS_STALLED: AtomicBool = AtomicBool::new(false);

/// While this lives, no command starts or completes.
pub(crate) struct Pause(Locked);

impl Pause {
    pub(crate) fn begin() -> Self {
        Self(lock())
    }

    pub(crate) fn is_compiling(&self) -> bool {
        let mut started = self.0.graph.nodes.values().filter(|node| node.seats.taken > 0);
        started.any(|node| node.job.as_ref().is_some_and(|job| !job.is_prepared()))
    }

    /// Whether a command has run, and is letting go of its operands.
    pub(crate) fn is_completing(&self) -> bool {
        self.0.graph.nodes.values().any(|node| node.is_free && node.job.is_none())
    }

    pub(crate) fn is_calling_back(&self) -> bool {
        self.0.callback_thread.is_busy()
    }

    /// The driver's threads do not exist in the child, so they are forgotten, and the commands that they ran fail.
    pub(crate) fn start_anew_in_child(&mut self) {
        let state = &mut *self.0;
        std::mem::forget((std::mem::take(&mut state.workers), std::mem::take(&mut state.callback_thread)));
        let graph = &mut state.graph;
        graph.sleeping_producers = 0;
        let running =
            graph.nodes.iter().filter(|(_, node)| node.is_free && (node.seats.taken > 0 || node.job.is_none()));
        for key in running.map(|(key, _)| key).collect::<Vec<NodeKey>>() {
            graph.close_seats_of(key);
            if let Some(job) = graph.nodes[key].job.take() {
                job.queue.note_lost_command();
                std::mem::forget(job);
            }
            graph.complete(key, Status::FAILED);
        }
        // Most children go on to `exec`, so no thread starts here.
        IS_STALLED.store(true, Relaxed);
    }
}

/// Starts the threads for the work that `fork` copied. A call that enqueues or waits does so by itself.
pub(crate) fn resume_after_fork() {
    if IS_STALLED.load(Relaxed) && IS_STALLED.swap(false, Relaxed) {
        unlock(lock(), Helper::None);
    }
}

/// Leak checkers blame a thread that is still alive at exit.
pub(crate) fn stop_idle_threads() {
    let mut state = lock();
    if state.graph.nodes.values().all(|node| node.backlog.is_none()) {
        let (workers, callback_thread) = (state.workers.stop(), state.callback_thread.stop());
        drop(state);
        for thread in workers.into_iter().chain(callback_thread) {
            let _ = thread.join();
        }
    }
}
