//! Unfinished commands and unset user events, and what waits for what. A node is removed when it completes, so a stale
//! key means "done".

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use slotmap::SlotMap;
use smallvec::SmallVec;

use super::seats::Seats;
use super::{Callback, Job, Signal};
use crate::Status;

slotmap::new_key_type! {
    pub(crate) struct NodeKey;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dependency {
    /// From the order of a queue. A failure does not spread along it.
    Order,
    /// From a wait list.
    Event,
}

/// A queue's counts. They live apart from it, since a command lets go of its queue before it completes.
#[derive(Default)]
pub(crate) struct Backlog {
    unfinished: AtomicUsize,
    /// Of the unfinished commands, those that nothing holds back.
    pub(super) free: AtomicUsize,
}

impl Backlog {
    pub(crate) fn commands(&self) -> usize {
        self.unfinished.load(Acquire)
    }
}

#[derive(Default)]
pub(super) struct Node {
    /// Its queue's, which also tells queues apart. A user event has none.
    pub(super) backlog: Option<Arc<Backlog>>,
    /// Later commands have higher numbers.
    pub(super) number: u64,
    pub(super) in_order: bool,
    pub(super) job: Option<Arc<Job>>,
    pub(super) signal: Option<Arc<Signal>>,
    /// The status that it will end with, if it has failed.
    pub(super) failure: Option<Status>,
    pub(super) seats: Seats,
    pub(super) callbacks: Vec<Callback>,
    /// A thread sleeps until it completes.
    pub(super) has_sleeper: bool,
    /// Nothing holds it back any more.
    pub(super) is_free: bool,
    earlier_commands: usize,
    awaited_events: usize,
    followers: SmallVec<[(NodeKey, Dependency); 2]>,
}

impl Node {
    pub(super) fn shares_queue_with(&self, other: &Self) -> bool {
        self.backlog.as_ref().map(Arc::as_ptr) == other.backlog.as_ref().map(Arc::as_ptr)
    }
}

/// What has happened since the lock was taken.
#[derive(Default)]
pub(super) struct News {
    /// A command has opened seats or completed.
    pub(super) progressed: bool,
    pub(super) concerns_sleepers: bool,
}

#[derive(Default)]
pub(super) struct Graph {
    pub(super) nodes: SlotMap<NodeKey, Node>,
    /// The commands that have open seats, oldest first.
    pub(super) open: VecDeque<NodeKey>,
    pub(super) open_seats: usize,
    /// How many unset user events have commands waiting for them.
    pub(super) gates: usize,
    /// How many producers sleep until their queue has room.
    pub(super) sleeping_producers: usize,
    pub(super) due_callbacks: VecDeque<Callback>,
    pub(super) news: News,
    commands_so_far: u64,
}

impl Graph {
    /// The command cannot run before `set_job`.
    pub(super) fn add_command(&mut self, backlog: Arc<Backlog>, in_order: bool) -> NodeKey {
        backlog.unfinished.fetch_add(1, Relaxed);
        self.commands_so_far += 1;
        self.nodes.insert(Node { backlog: Some(backlog), number: self.commands_so_far, in_order, ..Node::default() })
    }

    pub(super) fn add_user_event(&mut self) -> NodeKey {
        self.nodes.insert(Node::default())
    }

    pub(super) fn add_signal(&mut self, key: NodeKey, status: Status, profiled: bool) -> Arc<Signal> {
        self.nodes[key].signal.insert(Arc::new(Signal::new(key, status, profiled))).clone()
    }

    /// Makes `key` wait for `earlier`, unless that is done.
    pub(super) fn depend(&mut self, key: NodeKey, earlier: NodeKey, dependency: Dependency) {
        let Some(earlier) = self.nodes.get_mut(earlier) else { return };
        self.gates += usize::from(earlier.backlog.is_none() && earlier.followers.is_empty());
        earlier.followers.push((key, dependency));
        match dependency {
            Dependency::Order => self.nodes[key].earlier_commands += 1,
            Dependency::Event => self.nodes[key].awaited_events += 1,
        }
    }

    pub(super) fn doom(&mut self, key: NodeKey, status: Status) {
        self.nodes[key].failure.get_or_insert(status);
    }

    pub(super) fn set_job(&mut self, key: NodeKey, job: Job) {
        self.nodes[key].job = Some(Arc::new(job));
        self.free_if_due(key);
    }

    /// A doomed command takes a seat like any other, to drop its operands. So failure spreads without recursion.
    fn free_if_due(&mut self, key: NodeKey) {
        let node = &mut self.nodes[key];
        if !node.is_free && node.earlier_commands == 0 && (node.awaited_events == 0 || node.failure.is_some()) {
            node.is_free = true;
            if let Some(backlog) = &node.backlog {
                backlog.free.fetch_add(1, Relaxed);
            }
            if node.failure.is_none() {
                self.advance(key, Status::SUBMITTED);
            }
            self.open_seats_of(key);
        }
    }

    /// Moves a command on to a status that is not final.
    pub(super) fn advance(&mut self, key: NodeKey, status: Status) {
        let node = &mut self.nodes[key];
        if let Some(signal) = node.signal.as_ref().filter(|signal| signal.status() > status) {
            signal.stamp(status);
            signal.set(status);
            self.due_callbacks.extend(node.callbacks.extract_if(.., |callback| callback.status >= status));
        }
    }

    /// Removes a node, which has let go of its job. False if it is gone already.
    pub(super) fn complete(&mut self, key: NodeKey, status: Status) -> bool {
        let Some(mut node) = self.nodes.remove(key) else { return false };
        // In this order, whoever sees an empty queue sees its events complete.
        if let Some(signal) = &node.signal {
            signal.set(status);
        }
        match &node.backlog {
            Some(backlog) => {
                backlog.free.fetch_sub(1, Relaxed);
                backlog.unfinished.fetch_sub(1, Release);
            }
            None => self.gates -= usize::from(!node.followers.is_empty()),
        }
        self.due_callbacks.extend(node.callbacks.drain(..));
        self.news.progressed = true;
        self.news.concerns_sleepers |= node.has_sleeper || (self.gates > 0 && self.sleeping_producers > 0);
        for (key, dependency) in node.followers {
            let Some(follower) = self.nodes.get_mut(key) else { continue };
            match dependency {
                Dependency::Order => follower.earlier_commands -= 1,
                Dependency::Event => follower.awaited_events -= 1,
            }
            if dependency == Dependency::Event && status.is_failure() {
                self.doom(key, Status::DEPENDENCY_FAILED);
            }
            self.free_if_due(key);
        }
        true
    }
}
