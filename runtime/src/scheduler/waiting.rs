//! A thread that waits for a command works on it, and on those before it in its queue. It takes no other work, which
//! might keep it long after its own is done.

use std::sync::PoisonError;
use std::sync::atomic::Ordering::Relaxed;

use super::graph::{Graph, NodeKey};
use super::seats::Thread;
use super::workers::{LINGER_NANOSECONDS, spin_until};
use super::{AWAITED, Helper, PROGRESS, lock, unlock};
use crate::settings::thread_count;
use crate::system;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Only this command matters.
    Command,
    /// Every earlier command of its queue is awaited too.
    Queue,
    /// A producer waits for room in the queue, and gives up if that might take a user event.
    Room,
}

pub(crate) fn wait(target: NodeKey, purpose: Purpose) {
    let mut state = lock();
    // When it last ran out of work. Other queues' news must not keep a long wait awake.
    let mut idle_since = None;
    while state.graph.nodes.contains_key(target) && !(purpose == Purpose::Room && state.graph.may_be_gated(target)) {
        let command = state.graph.command_to_help(target, purpose);
        if let Some(seat) = command.and_then(|key| state.graph.take_seat(key, Thread::Application)) {
            unlock(state, Helper::None);
            state = seat.serve();
            idle_since = None;
        } else if let Some(patience) = patience_left(&mut idle_since) {
            let seen = PROGRESS.0.load(Relaxed);
            unlock(state, Helper::None);
            spin_until(patience, || PROGRESS.0.load(Relaxed) != seen);
            state = lock();
        } else {
            state.wake_ups(Helper::None)();
            let producers = usize::from(purpose == Purpose::Room);
            state.graph.nodes[target].has_sleeper = true;
            state.graph.sleeping_producers += producers;
            state = AWAITED.wait(state).unwrap_or_else(PoisonError::into_inner);
            state.graph.sleeping_producers -= producers;
        }
    }
    unlock(state, Helper::Likely);
}

/// How much longer to spin. With one processor, spinning only delays the thread that has the work.
fn patience_left(idle_since: &mut Option<u64>) -> Option<u64> {
    let now = system::now();
    LINGER_NANOSECONDS.checked_sub(now - *idle_since.get_or_insert(now)).filter(|_| thread_count() > 1)
}

impl Graph {
    fn command_to_help(&self, target: NodeKey, purpose: Purpose) -> Option<NodeKey> {
        let awaited = &self.nodes[target];
        let suits = |key: &NodeKey| {
            let node = &self.nodes[*key];
            let is_on_the_way = node.shares_queue_with(awaited) && node.number <= awaited.number;
            is_on_the_way
                && !node.seats.open.is_empty()
                && node.job.as_ref().is_some_and(|job| job.suits_application_thread())
        };
        if awaited.in_order || purpose != Purpose::Command {
            self.open.iter().copied().find(suits)
        } else {
            Some(target).filter(suits)
        }
    }

    /// Whether some command waits for a user event, while nothing in the target's queue can run or, out of order, while
    /// the target cannot.
    fn may_be_gated(&self, target: NodeKey) -> bool {
        let awaited = &self.nodes[target];
        let queue_moves = awaited.backlog.as_ref().is_some_and(|backlog| backlog.free.load(Relaxed) > 0);
        self.gates > 0 && !(if awaited.in_order { queue_moves } else { awaited.is_free })
    }
}
