//! Runs commands in the order of their dependencies, on a pool of threads and on the threads that wait for them.
//!
//! One lock guards the graph of unfinished commands. A command that is free to run opens some *seats*. A thread takes a
//! seat, claims pieces of the work without the lock until none is left, and leaves; the last to leave completes the
//! command. No application code runs, and no application object is dropped, under the lock.

mod backlog;
mod callbacks;
mod crowding;
mod graph;
mod holders;
mod job;
mod losses;
mod nodes;
mod order;
mod pause;
mod seats;
mod shares;
mod signal;
#[cfg(test)]
mod tests;
mod waiting;
mod workers;

// The parts that take no lock get `atomic` from here, so that `tests/orderings.rs` can give them a model of it.
use std::sync::atomic::{self, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Condvar, LazyLock, Mutex, MutexGuard};

use crate::event::Progress;
use crate::work::{Plan, Work};
use crate::{Event, Queue, Status, Submission};
pub(crate) use backlog::Backlog;
pub(crate) use callbacks::{Callback, add_callback};
pub(crate) use crowding::make_room;
use graph::{Dependency, Graph};
pub(crate) use holders::wait_while;
use job::Job;
pub(crate) use order::Order;
pub(crate) use pause::{Pause, resume_after_fork, stop_idle_threads};
pub(crate) use signal::Signal;
pub(crate) use waiting::{Purpose, wait};

/// The system refused to start a thread.
#[derive(Clone, Copy, Debug)]
pub struct NoThread;

#[derive(Default)]
struct State {
    graph: Graph,
    workers: workers::Workers,
    callback_thread: callbacks::CallbackThread,
}

type Locked = MutexGuard<'static, State>;

/// A number that spinning threads watch rather than the lock, on a cache line of its own.
#[repr(align(64))]
struct Beacon(AtomicU64);

/// For workers: the number of the oldest command with an open seat, or 0.
static OLDEST_OPEN: Beacon = Beacon(AtomicU64::new(0));
/// For the application's threads: goes up when a command opens seats or completes.
static PROGRESS: Beacon = Beacon(AtomicU64::new(0));
/// Wakes the application's threads that sleep in `wait`.
static AWAITED: Condvar = Condvar::new();

fn lock() -> Locked {
    static STATE: LazyLock<Mutex<State>> = LazyLock::new(Mutex::default);
    // It is held for far less time than it takes to sleep and be woken.
    for pauses in (0..24).map(|attempt| 1 << (attempt / 4)) {
        if let Ok(state) = STATE.try_lock() {
            return state;
        }
        (0..pauses).for_each(|_| std::hint::spin_loop());
    }
    crate::sync::lock(&STATE)
}

/// Whether an application thread is likely to come and take one of the open seats.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Helper {
    None,
    Likely,
    Certain,
}

/// Unlocks, and wakes the threads that the changes concern.
fn unlock(mut state: Locked, helper: Helper) {
    let wake = state.wake_ups(helper);
    drop(state);
    wake();
}

impl State {
    fn wake_ups(&mut self, helper: Helper) -> impl FnOnce() + use<> {
        let news = std::mem::take(&mut self.graph.news);
        let oldest_open = self.graph.open.oldest().map_or(0, |key| key.number);
        if OLDEST_OPEN.0.load(Relaxed) != oldest_open {
            OLDEST_OPEN.0.store(oldest_open, Relaxed);
        }
        let open = self.graph.open_seats;
        let kept = helper == Helper::Certain || (helper == Helper::Likely && open > 1);
        let summons = self.workers.summon(open.saturating_sub(kept.into()));
        let callbacks_due = !self.graph.due_callbacks.is_empty() && self.callback_thread.rouse();
        move || {
            if news.progressed {
                PROGRESS.0.fetch_add(1, Relaxed);
            }
            summons.send();
            if news.concerns_sleepers {
                AWAITED.notify_all();
            }
            if callbacks_due {
                callbacks::DUE.notify_one();
            }
        }
    }
}

pub(crate) struct Submitted {
    /// Present if one is wanted or the command blocks.
    pub(crate) event: Option<Arc<Event>>,
    /// The producer has to call `make_room`.
    pub(crate) is_crowded: bool,
}

/// Adds a command. With no thread to run it, the work is handed back.
pub(crate) fn submit(
    queue: &Arc<Queue>,
    order: &mut Order,
    work: Box<dyn Work>,
    plan: Option<Plan>,
    submission: &Submission,
) -> Result<Submitted, Box<dyn Work>> {
    let mode = queue.mode();
    let mut state = lock();
    if state.workers.start().is_err() {
        return Err(work);
    }
    let workers = state.workers.size();
    let graph = &mut state.graph;
    let key = graph.add_command(queue.backlog.clone(), !mode.out_of_order);
    let event = (submission.wants_event || submission.blocking).then(|| {
        let signal = graph.add_signal(key, Status::QUEUED, mode.profiling);
        Event::of_command(queue.clone(), submission.command_type, Progress::Scheduled(signal))
    });
    for awaited in submission.waits {
        match awaited.signal() {
            _ if awaited.status().is_failure() => graph.doom(key, Status::DEPENDENCY_FAILED),
            Some(signal) => graph.depend(key, signal.key, Dependency::Event),
            None => {}
        }
    }
    order.append(graph, key, mode.out_of_order, submission);
    graph.set_job(key, Job::new(queue.clone(), event.clone(), work, plan, workers));
    let is_crowded = graph.holds_back(&queue.backlog);
    unlock(state, if submission.blocking { Helper::Certain } else { Helper::Likely });
    Ok(Submitted { event, is_crowded })
}

/// For a command that failed in the call that enqueued it.
pub(crate) fn note_loss(queue: &Backlog) {
    let mut state = lock();
    queue.losses.note(state.graph.nodes.next_number());
}

/// Whether the caller has to return the error for a lost command. It has waited for the one with this number.
pub(crate) fn report_loss(queue: &Backlog, awaited: u64) -> bool {
    queue.losses.are_unreported() && {
        let state = lock();
        queue.losses.report(awaited, state.graph.nodes.last_number)
    }
}

pub(crate) fn add_user_event() -> Arc<Signal> {
    let graph = &mut lock().graph;
    let key = graph.add_user_event();
    graph.add_signal(key, Status::SUBMITTED, false)
}

/// False if it is set already.
pub(crate) fn set_user_event(key: nodes::NodeKey, status: Status) -> bool {
    let mut state = lock();
    let was_unset = state.graph.complete(key, status);
    unlock(state, Helper::Likely);
    was_unset
}
