//! Unfinished commands and unset user events, and what waits for what. A node is removed when it completes, so a stale
//! key means "done".

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use smallvec::SmallVec;

use super::backlog::Backlog;
use super::nodes::{NodeKey, Nodes};
use super::seats::{OpenCommands, Seats};
use super::{Callback, Job, Signal};
use crate::Status;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dependency {
    /// From the order of a queue. A failure does not spread along it.
    Order,
    /// From a wait list.
    Event,
}

#[derive(Default)]
pub(super) struct Node {
    /// Its queue's. A user event has none.
    pub(super) backlog: Option<Arc<Backlog>>,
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
    /// How many of those commands and events are gated.
    gated_ahead: usize,
    followers: SmallVec<[(NodeKey, Dependency); 2]>,
}

impl Node {
    /// Whether it cannot complete until the application sets a user event. A command never becomes so after its enqueue.
    pub(super) fn is_gated(&self) -> bool {
        self.backlog.is_none() || self.gated_ahead > 0
    }

    /// Whether it has run, and is letting go of its operands.
    pub(super) fn is_completing(&self) -> bool {
        self.is_free && self.job.is_none()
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
    pub(super) nodes: Nodes<Node>,
    pub(super) open: OpenCommands,
    pub(super) open_seats: usize,
    /// How many commands of all queues are not gated.
    pub(super) ungated: usize,
    /// How many producers sleep until there is room.
    pub(super) sleeping_producers: usize,
    /// A command in the application's code that may be waiting for a producer.
    pub(super) stuck: NodeKey,
    pub(super) due_callbacks: VecDeque<Callback>,
    pub(super) news: News,
}

impl Graph {
    /// The command cannot run before `set_job`.
    pub(super) fn add_command(&mut self, backlog: Arc<Backlog>, in_order: bool) -> NodeKey {
        backlog.add();
        self.nodes.insert(Node { backlog: Some(backlog), in_order, ..Node::default() })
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
        earlier.followers.push((key, dependency));
        self.nodes[key].gated_ahead += usize::from(earlier.is_gated());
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
        self.count_if_ungated(key);
        self.free_if_due(key);
    }

    fn count_if_ungated(&mut self, key: NodeKey) -> bool {
        let node = &self.nodes[key];
        let Some(backlog) = node.backlog.as_ref().filter(|_| !node.is_gated()) else { return false };
        backlog.ungated.fetch_add(1, Relaxed);
        self.ungated += 1;
        true
    }

    /// Tells everything behind a gated node that it is gone. Each edge is followed once in its life.
    fn ungate_followers(&mut self, gone: &Node) {
        let mut edges = gone.followers.clone();
        while let Some((key, _)) = edges.pop() {
            let Some(follower) = self.nodes.get_mut(key) else { continue };
            follower.gated_ahead -= 1;
            if self.count_if_ungated(key) {
                edges.extend_from_slice(&self.nodes[key].followers);
            }
        }
    }

    /// A doomed command takes a seat like any other, to drop its operands. So failure spreads without recursion.
    fn free_if_due(&mut self, key: NodeKey) {
        let node = &mut self.nodes[key];
        if !node.is_free && node.earlier_commands == 0 && (node.awaited_events == 0 || node.failure.is_some()) {
            node.is_free = true;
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

    /// Records that the driver could not run a command.
    pub(super) fn lose(&mut self, key: NodeKey) {
        if let Some(backlog) = &self.nodes[key].backlog {
            backlog.losses.note(key.number);
        }
    }

    /// Removes a node, which has let go of its job. False if it is gone already.
    pub(super) fn complete(&mut self, key: NodeKey, status: Status) -> bool {
        let Some(mut node) = self.nodes.remove(key) else { return false };
        let is_spoilt = node.backlog.as_ref().is_some_and(|backlog| backlog.losses.spoil(key.number));
        let status = if is_spoilt && !status.is_failure() { Status::FAILED } else { status };
        // In this order, whoever sees an empty queue sees its events complete.
        if let Some(signal) = &node.signal {
            signal.set(status);
        }
        if let Some(backlog) = &node.backlog {
            backlog.remove();
        }
        match node.backlog.as_ref().filter(|_| !node.is_gated()) {
            Some(backlog) => {
                backlog.ungated.fetch_sub(1, Relaxed);
                self.ungated -= 1;
            }
            None => self.ungate_followers(&node),
        }
        self.due_callbacks.extend(node.callbacks.drain(..));
        self.news.progressed = true;
        self.news.concerns_sleepers |= node.has_sleeper || (node.backlog.is_some() && self.sleeping_producers > 0);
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
