//! How threads join a command that is free to run, and leave it.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::graph::{Graph, NodeKey};
use super::{Helper, Job, Locked, lock, unlock};
use crate::Status;

#[derive(Default)]
pub(super) struct Seats {
    /// The application's threads take these from the front and workers from the back, so each tends to keep its share.
    pub(super) open: Range<usize>,
    pub(super) taken: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Thread {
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
    thread: Thread,
    pub(super) job: Arc<Job>,
}

impl Graph {
    pub(super) fn open_seats_of(&mut self, key: NodeKey) {
        let node = &mut self.nodes[key];
        let count = node.job.as_ref().filter(|_| node.failure.is_none()).map_or(1, |job| job.seats());
        node.seats = Seats { open: 0..count, taken: 0 };
        self.open.push_back(key);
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
        if let Some(position) = self.open.iter().position(|&open| open == key) {
            self.open.remove(position);
        }
    }

    pub(super) fn take_seat(&mut self, key: NodeKey, thread: Thread) -> Option<Seat> {
        let node = &mut self.nodes[key];
        let job = node.job.as_ref()?;
        let number = match thread {
            Thread::Application => node.seats.open.next()?,
            Thread::Worker => node.seats.open.next_back()?,
        };
        if thread == Thread::Application {
            job.is_helped.store(true, Relaxed);
        }
        let task = match node.failure {
            Some(_) => Task::Discard,
            None if job.is_prepared() => Task::Run,
            None => Task::Prepare,
        };
        let seat = Seat { key, number, task, thread, job: job.clone() };
        node.seats.taken += 1;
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
        let Self { key, number, task, thread, job } = self;
        if job.seats() > 1 && !job.processors.claim() && thread == Thread::Worker {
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
        // Whoever sees the command complete must find its operands free.
        drop(job);
        let mut state = lock();
        state.graph.complete(key, failure.or(finished.err()).unwrap_or(Status::COMPLETE));
        state
    }
}
