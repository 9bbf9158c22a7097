//! `FERROCL_CHECK=host`: finds mistakes in the order of the application's calls.
//!
//! It goes by what the application has asked for and what it has learnt, never by when a command ran. Only the bytes that a
//! kernel touches have to wait for its launch.

mod clock;
mod footprint;
mod history;
mod lending;
mod words;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use clc_backend::CheckKind;
use system::fork_gate::{self, Lazy};

use crate::findings::{self, Finding};
use crate::handles::{Handle, Object};
use crate::work::{Failure, Pieces, Plan, Subject, Work};
use crate::{Event, Memory, Queue, Submission, settings, sync};
pub(crate) use clock::Stamp;
pub use footprint::Use;
pub(crate) use footprint::{Footprint, Role};
use history::History;
use lending::{Lending, Staging};
use words::{Call, Mistake};

#[derive(Default)]
struct State {
    clocks: clock::Clocks,
    history: History,
    lending: Lending,
}

/// Whether two commands have ever been able to run in either order.
static HAS_CHOICE: AtomicBool = AtomicBool::new(false);

#[inline]
pub(crate) fn is_on() -> bool {
    settings().code.checks.has(CheckKind::Host)
}

/// Mistakes are put into words after the lock is let go, as finding a line takes locks of its own.
fn with_state<T>(work: impl FnOnce(&mut State, &mut Vec<Mistake>) -> T) -> T {
    static STATE: Lazy<Mutex<State>> = Lazy::new(Mutex::default);
    let mut mistakes = Vec::new();
    let result = {
        let _no_fork = fork_gate::hold();
        work(&mut sync::lock(&STATE), &mut mistakes)
    };
    mistakes.into_iter().map(Finding::from).for_each(findings::report);
    result
}

pub(crate) fn queue_made(is_out_of_order: bool) {
    static HAS_QUEUE: AtomicBool = AtomicBool::new(false);
    if is_on() && (HAS_QUEUE.swap(true, Relaxed) || is_out_of_order) {
        HAS_CHOICE.store(true, Relaxed);
    }
}

pub(crate) fn may_be_unordered() -> bool {
    HAS_CHOICE.load(Relaxed)
}

pub(crate) fn is_mapped(memory: &Memory) -> bool {
    is_on() && with_state(|state, _| state.history.is_mapped(memory.root().handle()))
}

/// The application's memory serves a memory object, so commands may change it.
pub(crate) fn lend(bytes: Range<usize>) {
    if is_on() {
        with_state(|state, _| state.lending.shared.push(bytes));
    }
}

pub(crate) fn take_back(bytes: Range<usize>) {
    if is_on() {
        with_state(|state, _| {
            let shared = &mut state.lending.shared;
            shared.iter().position(|own| *own == bytes).map(|at| shared.swap_remove(at))
        });
    }
}

/// Checks a command that is about to be enqueued. Gives its place in the order, and the work to enqueue instead.
pub(crate) fn enqueue(queue: &Queue, mut work: Box<dyn Work>, submission: &Submission) -> (Arc<Stamp>, Watched) {
    let name = match work.subject() {
        Subject::Kernel(name) => format!("kernel `{name}`"),
        Subject::Bytes(_) => submission.command_name.into(),
    };
    let (call, uses, is_out_of_order) = (Call::here(name), work.uses(), queue.mode().out_of_order);
    let (stamp, staging) = with_state(|State { clocks, history, lending }, mistakes| {
        let stamp = clocks.stamp(queue.handle(), is_out_of_order, submission);
        history.add(&call, &stamp, uses, clocks, mistakes);
        if work.calls_application() {
            lending.release_all();
        }
        let is_settled = |bytes: &Range<usize>| history.is_settled(bytes, clocks);
        let transfer = work.as_transfer();
        let staging = transfer
            .and_then(|transfer| lending.add(transfer, &call, &stamp, submission.blocking, is_settled, mistakes));
        (stamp, staging)
    });
    (stamp, Watched { work, staging })
}

/// The application now knows that a command has ended, and so that all have which it follows. `how` names its call.
pub(crate) fn learn(stamp: &Stamp, how: &str) {
    let is_lent = with_state(|state, _| !state.lending.is_empty());
    let call = is_lent.then(|| Call::here(how.into()));
    with_state(|State { clocks, history, lending }, mistakes| {
        clocks.learn(stamp);
        history.forget_known(clocks);
        lending.return_known(clocks, call.as_ref(), mistakes);
    });
}

#[inline]
pub(crate) fn learn_of_event(event: &Event, how: &str) {
    event.stamp.get().inspect(|stamp| learn(stamp, how));
}

/// The application has waited for the commands on this memory object that no user event holds back.
pub(crate) fn learn_of_users(memory: Handle, how: &str) {
    if is_on() {
        with_state(|state, _| state.history.ungated_users(memory)).iter().for_each(|stamp| learn(stamp, how));
    }
}

/// A stamp that follows every command that a queue has now.
#[inline]
pub(crate) fn ends_of(queue: &Queue) -> Option<Stamp> {
    is_on().then(|| with_state(|state, _| state.clocks.ends_of(queue.handle())))
}

/// Work whose end the check must hear of.
pub(crate) struct Watched {
    work: Box<dyn Work>,
    staging: Option<Arc<Staging>>,
}

impl Work for Watched {
    fn plan(&self) -> Option<Plan> {
        self.work.plan()
    }

    fn prepare(&self) -> Result<Plan, Failure> {
        self.work.prepare()
    }

    fn calls_application(&self) -> bool {
        self.work.calls_application()
    }

    fn subject(&self) -> Subject<'_> {
        self.work.subject()
    }

    fn remarks(&self) -> String {
        self.work.remarks()
    }

    fn run(&self, pieces: Pieces) -> Result<(), Failure> {
        self.work.run(pieces)
    }

    fn finish(&self) -> Result<(), Failure> {
        with_state(|state, mistakes| {
            self.staging.iter().for_each(|staging| staging.has_run());
            state.history.settle_suspicions(mistakes);
        });
        self.work.finish()
    }
}
