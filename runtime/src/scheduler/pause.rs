//! Stopping the scheduler for `fork` and `exit`, and starting it again in the child.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::graph::Graph;
use super::nodes::NodeKey;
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

    /// Whether a command has run, and is letting go of its operands.
    pub(crate) fn is_completing(&self) -> bool {
        self.0.graph.nodes.iter().any(|(_, node)| node.is_completing())
    }

    pub(crate) fn is_calling_back(&self) -> bool {
        self.0.callback_thread.is_busy()
    }

    /// The driver's threads do not exist in the child, so they are forgotten, and the commands that they ran fail.
    /// One that was only waiting for its code starts again.
    pub(crate) fn start_anew_in_child(&mut self, compilers_were_idle: bool) {
        let state = &mut *self.0;
        std::mem::forget((std::mem::take(&mut state.workers), std::mem::take(&mut state.callback_thread)));
        let graph = &mut state.graph;
        graph.sleeping_producers = 0;
        let taken = graph.nodes.iter().filter(|(_, node)| node.seats.taken > 0 || node.is_completing());
        for key in taken.map(|(key, _)| key).collect::<Vec<NodeKey>>() {
            let node = &graph.nodes[key];
            if compilers_were_idle && !node.seats.has_started && !node.is_completing() {
                graph.close_seats_of(key);
                graph.open_seats_of(key);
            } else {
                graph.abandon(key);
            }
        }
        // Most children go on to `exec`, so no thread starts here.
        IS_STALLED.store(true, Relaxed);
    }
}

impl Graph {
    /// Fails a command whose threads are gone, wherever they were.
    pub(super) fn abandon(&mut self, key: NodeKey) {
        self.close_seats_of(key);
        std::mem::forget(self.nodes[key].job.take());
        self.lose(key);
        self.complete(key, Status::FAILED);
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
    if state.graph.nodes.iter().all(|(_, node)| node.backlog.is_none()) {
        let (workers, callback_thread) = (state.workers.stop(), state.callback_thread.stop());
        drop(state);
        for thread in workers.into_iter().chain(callback_thread) {
            let _ = thread.join();
        }
    }
}
