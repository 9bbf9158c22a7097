//! How threads join a command that is free to run, and leave it.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::Backlog;
use super::graph::Graph;
use super::nodes::NodeKey;
use super::{Helper, Job, Locked, lock, unlock};
use crate::Status;

#[derive(Default)]
pub(super) struct Seats {
    /// The application's threads take these from the front and workers from the back, so each tends to keep its share.
    pub(super) open: Range<usize>,
    pub(super) taken: usize,
    /// Its place in `OpenCommands::by_turn`.
    turn: u64,
    /// A thread has begun the work itself.
    pub(super) has_started: bool,
}

/// The commands that have open seats.
#[derive(Default)]
pub(super) struct OpenCommands {
    /// In the order in which their seats opened.
    by_turn: BTreeMap<u64, NodeKey>,
    turns: u64,
    /// Those that an application's thread may take, by their queue and their number.
    by_queue: BTreeMap<(usize, u64), NodeKey>,
}

impl OpenCommands {
    pub(super) fn oldest(&self) -> Option<NodeKey> {
        self.by_turn.first_key_value().map(|(_, &key)| key)
    }

    /// The first of a queue's that an application's thread may take, among those with these numbers.
    pub(super) fn first_of(&self, queue: &Backlog, numbers: RangeInclusive<u64>) -> Option<NodeKey> {
        let (first, last) = numbers.into_inner();
        self.by_queue.range((queue.id(), first)..=(queue.id(), last)).next().map(|(_, &key)| key)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Taker {
    Application,
    Worker,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Task {
    Prepare,
    Run,
    /// The command has failed, and only has to let go of its operands.
    Discard,
}

pub(super) struct Seat {
    key: NodeKey,
    number: usize,
    task: Task,
    taker: Taker,
    pub(super) job: Arc<Job>,
}

impl Graph {
    pub(super) fn open_seats_of(&mut self, key: NodeKey) {
        let node = &mut self.nodes[key];
        let count = node.job.as_ref().filter(|_| node.failure.is_none()).map_or(1, |job| job.seats());
        self.open.turns += 1;
        node.seats = Seats { open: 0..count, turn: self.open.turns, ..Seats::default() };
        self.open.by_turn.insert(node.seats.turn, key);
        if let Some(job) = node.job.as_ref().filter(|job| job.may_borrow_stack()) {
            self.open.by_queue.insert((job.queue.backlog.id(), key.number), key);
        }
        self.open_seats += count;
        self.news.progressed = true;
    }

    pub(super) fn close_seats_of(&mut self, key: NodeKey) {
        let closed = std::mem::take(&mut self.nodes[key].seats.open).len();
        if closed > 0 {
            self.open_seats -= closed;
            self.unlist(key);
        }
    }

    fn unlist(&mut self, key: NodeKey) {
        let node = &self.nodes[key];
        self.open.by_turn.remove(&node.seats.turn);
        if let Some(backlog) = &node.backlog {
            self.open.by_queue.remove(&(backlog.id(), key.number));
        }
    }

    pub(super) fn take_seat(&mut self, key: NodeKey, taker: Taker) -> Option<Seat> {
        let node = &mut self.nodes[key];
        let job = node.job.as_ref()?;
        let number = match taker {
            Taker::Application if job.fits_this_stack() => node.seats.open.next()?,
            Taker::Application => return None,
            Taker::Worker => node.seats.open.next_back()?,
        };
        if taker == Taker::Application {
            job.is_helped.store(true, Relaxed);
        }
        let task = match node.failure {
            Some(_) => Task::Discard,
            None if job.is_prepared() => Task::Run,
            None => Task::Prepare,
        };
        let seat = Seat { key, number, task, taker, job: job.clone() };
        node.seats.taken += 1;
        node.seats.has_started |= task == Task::Run;
        self.open_seats -= 1;
        if node.seats.open.is_empty() {
            self.unlist(key);
        }
        if task == Task::Run {
            self.advance(key, Status::RUNNING);
        }
        Some(seat)
    }
}

impl Seat {
    /// Does the seat's work, and completes the command if no other thread is still at it. Call it without the lock.
    pub(super) fn serve(self) -> Locked {
        let Self { key, number, task, taker, job } = self;
        if job.seats() > 1 && !job.processors.claim() && taker == Taker::Worker {
            job.processors.move_aside();
        }
        let outcome = if task == Task::Discard { Ok(()) } else { job.serve(number) };
        drop(job);

        let mut state = lock();
        let graph = &mut state.graph;
        graph.close_seats_of(key);
        let node = &mut graph.nodes[key];
        node.failure = node.failure.or(outcome.err());
        if task == Task::Prepare {
            graph.open_seats_of(key);
            return state;
        }
        node.seats.taken -= 1;
        let Some(job) = node.job.take_if(|_| node.seats.taken == 0) else { return state };
        let failure = node.failure;
        unlock(state, Helper::Likely);

        let finished = if task == Task::Run { job.finish() } else { Ok(()) };
        let is_lost = job.is_lost.load(Relaxed);
        // Whoever sees the command complete must find its operands free.
        drop(job);
        let mut state = lock();
        if is_lost {
            state.graph.lose(key);
        }
        state.graph.complete(key, failure.or(finished.err()).unwrap_or(Status::COMPLETE));
        state
    }
}
