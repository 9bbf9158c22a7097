//! The pool. A worker is a rayon task that serves open seats, lingers a little for more, and lets its thread sleep.

use std::hint::spin_loop;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::JoinHandle;

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::seats::Taker;
use super::{Helper, NoThread, OLDEST_OPEN, lock, unlock};
use crate::settings::thread_count;
use crate::work::WORKER_STACK_BYTES;

/// How long a thread with nothing to do stays awake. Waking it again would take tens of microseconds.
pub(super) const LINGER_NANOSECONDS: u64 = 200_000;
/// How long the last seat is kept for the application, which often waits for a command right after enqueuing it.
const GRACE_NANOSECONDS: u64 = 4_000;
/// A command that its first thread finishes within this time is only delayed by a second.
const HOLD_OFF_NANOSECONDS: u64 = 1_000;
/// A spinning thread offers its processor to others after this long.
const YIELD_AFTER_NANOSECONDS: u64 = 20_000;

#[derive(Default)]
pub(super) struct Workers {
    pool: Option<Arc<ThreadPool>>,
    threads: Vec<JoinHandle<()>>,
    /// How many have been summoned and have not retired.
    awake: usize,
    /// How many of those have no seat.
    idle: usize,
}

/// Workers to wake once the lock is released.
pub(super) struct Summons(Option<(Arc<ThreadPool>, usize)>);

impl Summons {
    pub(super) fn send(self) {
        if let Some((pool, count)) = self.0 {
            (0..count).for_each(|_| pool.spawn(work));
        }
    }
}

impl Workers {
    /// Where the system will not give a thread for each compute unit, fewer do the same work.
    pub(super) fn start(&mut self) -> Result<(), NoThread> {
        if system::threads_are_gone() {
            return Err(NoThread);
        }
        if self.pool.is_none() {
            // Made here, where no `fork` can interrupt it, and not by the first of rayon's threads.
            crossbeam_epoch::default_collector();
            let wanted = system::threads_that_fit(thread_count(), WORKER_STACK_BYTES);
            let mut sizes = std::iter::successors(Some(wanted), |size| Some(size / 2).filter(|&half| half > 0));
            self.pool = Some(Arc::new(sizes.find_map(|size| self.new_pool(size)).ok_or(NoThread)?));
        }
        Ok(())
    }

    fn new_pool(&mut self, size: usize) -> Option<ThreadPool> {
        let mut threads = Vec::new();
        let processors = system::Affinity::for_threads(thread_count());
        let builder = ThreadPoolBuilder::new().num_threads(size).spawn_handler(|thread| {
            threads.push(system::spawn_thread("ferrocl-worker", WORKER_STACK_BYTES, processors, || thread.run())?);
            Ok(())
        });
        let pool = builder.build().ok();
        match pool {
            Some(_) => self.threads = threads,
            // They have been told to end, and the next try needs their room.
            None => threads.into_iter().for_each(|thread| drop(thread.join())),
        }
        pool
    }

    pub(super) fn size(&self) -> usize {
        self.threads.len()
    }

    /// How many more workers it takes to fill this many seats.
    fn shortfall(&self, seats: usize) -> usize {
        if seats <= self.idle { 0 } else { (seats - self.idle).min(self.size().saturating_sub(self.awake)) }
    }

    pub(super) fn summon(&mut self, seats: usize) -> Summons {
        if seats <= self.idle || self.start().is_err() {
            return Summons(None);
        }
        let count = self.shortfall(seats);
        if count == 0 {
            return Summons(None);
        }
        self.awake += count;
        self.idle += count;
        Summons(self.pool.clone().map(|pool| (pool, count)))
    }

    /// Unless a worker is busy, ends the pool and returns its threads to be joined. It starts again when needed.
    pub(super) fn stop(&mut self) -> Vec<JoinHandle<()>> {
        if self.awake > self.idle {
            return Vec::new();
        }
        self.pool = None;
        std::mem::take(&mut self.threads)
    }
}

fn work() {
    let mut state = lock();
    let mut has_lingered = false;
    loop {
        let oldest = state.graph.open.oldest();
        if let Some(seat) = oldest.and_then(|key| state.graph.take_seat(key, Taker::Worker)) {
            state.workers.idle -= 1;
            // One thread more than there are processors would slow all of them down.
            if state.workers.shortfall(state.graph.open_seats) > 0 && seat.job.seats() > 1 {
                unlock(state, Helper::Certain);
                spin_until(GRACE_NANOSECONDS, || seat.job.is_helped.load(Relaxed));
                state = lock();
            }
            unlock(state, Helper::None);
            state = seat.serve();
            state.workers.idle += 1;
            has_lingered = false;
        } else if has_lingered || state.workers.idle >= thread_count() {
            // The second condition leaves a processor to the application.
            state.workers.idle -= 1;
            state.workers.awake -= 1;
            return unlock(state, Helper::None);
        } else {
            unlock(state, Helper::None);
            has_lingered = !linger();
            state = lock();
        }
    }
}

/// Spins until a seat has stayed open for a while. False if none has opened in time.
fn linger() -> bool {
    let oldest_open = || OLDEST_OPEN.0.load(Relaxed);
    while spin_until(LINGER_NANOSECONDS, || oldest_open() != 0) {
        let command = oldest_open();
        spin_until(HOLD_OFF_NANOSECONDS, || false);
        if command != 0 && oldest_open() == command {
            return true;
        }
    }
    false
}

/// False if the time ran out.
pub(super) fn spin_until(nanoseconds: u64, condition: impl Fn() -> bool) -> bool {
    let start = system::now();
    loop {
        for _ in 0..16 {
            if condition() {
                return true;
            }
            spin_loop();
        }
        match system::now() - start {
            elapsed if elapsed > nanoseconds => return false,
            elapsed if elapsed > YIELD_AFTER_NANOSECONDS => std::thread::yield_now(),
            _ => {}
        }
    }
}
