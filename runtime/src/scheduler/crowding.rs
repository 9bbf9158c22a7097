//! Holds a producer back, so that unfinished commands keep a bounded amount of memory alive.
//!
//! Only commands that are not gated count. They complete whatever the application does next, so waiting for them cannot
//! deadlock, unless they run the application's own code.

use std::sync::PoisonError;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::Backlog;
use super::graph::{Graph, Node};
use super::waiting::Waiter;
use super::{AWAITED, Helper, Locked, lock, unlock};
use crate::{orphans, sync};

const MOST_IN_QUEUE: usize = 4096;
const MOST_IN_PROCESS: usize = 4 * MOST_IN_QUEUE;
/// How far below those a producer waits for, so that it does not stop at every command.
const RELIEF: usize = 64;
/// The most commands while too much released memory waits for them.
const FEW: usize = 4;
/// How long a producer waits for the application's code in another queue, which may be waiting for the producer.
const PATIENCE: Duration = Duration::from_secs(5);

fn are_too_many(commands: usize, most: usize) -> bool {
    commands >= most || (commands >= FEW && orphans::are_too_large())
}

impl Backlog {
    fn is_crowded(&self, relief: usize) -> bool {
        are_too_many(self.ungated.load(Relaxed), MOST_IN_QUEUE - relief)
    }
}

impl Graph {
    /// Whether the producer of this queue has to call `make_room`.
    pub(super) fn holds_back(&self, queue: &Backlog) -> bool {
        self.is_crowded(queue, 0) && !sync::in_callback()
    }

    fn is_crowded(&self, queue: &Backlog, relief: usize) -> bool {
        queue.is_crowded(relief)
            || (are_too_many(self.ungated, MOST_IN_PROCESS - relief) && !self.nodes.contains_key(self.stuck))
    }

    /// For when nothing has completed for a long time. If all that runs is the application's code, that takes the blame.
    fn look_for_stuck_command(&mut self) {
        let in_application = |node: &Node| node.job.as_ref().is_none_or(|job| job.calls_application());
        let running = || self.nodes.iter().filter(|(_, node)| node.seats.taken > 0 || node.is_completing());
        if running().all(|(_, node)| in_application(node)) {
            self.stuck = running().map(|(key, _)| key).next().unwrap_or_default();
        }
    }
}

pub(crate) fn make_room(queue: &Backlog) {
    let (mut state, mut waiter) = (lock(), Waiter::default());
    while state.graph.is_crowded(queue, RELIEF) {
        // In a short queue, the first command could be the one just enqueued, which the call should not run.
        let command = state.graph.open.first_of(queue, 0..=u64::MAX).filter(|_| queue.is_crowded(RELIEF));
        state = waiter.step(state, command, sleep);
    }
    unlock(state, Helper::Likely);
}

/// Until any command completes.
pub(super) fn sleep(mut state: Locked) -> Locked {
    state.graph.sleeping_producers += 1;
    let (mut state, wait) = AWAITED.wait_timeout(state, PATIENCE).unwrap_or_else(PoisonError::into_inner);
    state.graph.sleeping_producers -= 1;
    if wait.timed_out() {
        state.graph.look_for_stuck_command();
    }
    state
}
