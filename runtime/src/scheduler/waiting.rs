//! A thread that waits for a command works on it, and on those before it in its queue. It takes no other work, which
//! might keep it long after its own is done.

use std::sync::PoisonError;
use std::sync::atomic::Ordering::Relaxed;

use super::graph::Graph;
use super::nodes::NodeKey;
use super::seats::Taker;
use super::workers::{LINGER_NANOSECONDS, spin_until};
use super::{AWAITED, Helper, Locked, PROGRESS, lock, unlock};
use crate::settings::thread_count;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Only this command matters.
    Command,
    /// Every earlier command of its queue is awaited too.
    Queue,
}

pub(crate) fn wait(target: NodeKey, purpose: Purpose) {
    let (mut state, mut waiter) = (lock(), Waiter::default());
    if system::threads_are_gone() {
        state.graph.lose_all();
    }
    while state.graph.nodes.contains_key(target) {
        let command = state.graph.command_to_help(target, purpose);
        state = waiter.step(state, command, |mut state| {
            state.graph.nodes[target].has_sleeper = true;
            AWAITED.wait(state).unwrap_or_else(PoisonError::into_inner)
        });
    }
    unlock(state, Helper::Likely);
}

#[derive(Default)]
pub(super) struct Waiter {
    /// When it last ran out of work. Other queues' news must not keep a long wait awake.
    idle_since: Option<u64>,
}

impl Waiter {
    /// Works on `command` if it can. Otherwise spins until there is news, or after a while calls `sleep`.
    pub(super) fn step(
        &mut self,
        mut state: Locked,
        command: Option<NodeKey>,
        sleep: impl FnOnce(Locked) -> Locked,
    ) -> Locked {
        if let Some(seat) = command.and_then(|key| state.graph.take_seat(key, Taker::Application)) {
            unlock(state, Helper::None);
            self.idle_since = None;
            seat.serve()
        } else if let Some(patience) = self.patience_left() {
            let seen = PROGRESS.0.load(Relaxed);
            unlock(state, Helper::None);
            spin_until(patience, || PROGRESS.0.load(Relaxed) != seen);
            lock()
        } else {
            state.wake_ups(Helper::None)();
            sleep(state)
        }
    }

    /// How much longer to spin. With one processor, spinning only delays the thread that has the work.
    fn patience_left(&mut self) -> Option<u64> {
        let now = system::now();
        LINGER_NANOSECONDS.checked_sub(now - *self.idle_since.get_or_insert(now)).filter(|_| thread_count() > 1)
    }
}

impl Graph {
    /// For when no thread is left to run a command, or to set a user event.
    #[cold]
    fn lose_all(&mut self) {
        let mut keys = Vec::from_iter(self.nodes.iter().map(|(key, _)| key));
        keys.sort_by_key(|key| key.number);
        keys.into_iter().for_each(|key| self.abandon(key));
    }

    fn command_to_help(&self, target: NodeKey, purpose: Purpose) -> Option<NodeKey> {
        let awaited = &self.nodes[target];
        let first = if awaited.in_order || purpose == Purpose::Queue { 0 } else { target.number };
        self.open.first_of(awaited.backlog.as_ref()?, first..=target.number)
    }
}
