//! The driver's start, and what `fork` and `exit` do to it.

use std::cell::Cell;
use std::sync::MutexGuard;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::Thread;
use std::time::{Duration, Instant};

use system::fork_gate::{Fork, Lazy};

use crate::handles::{self, Table};
use crate::leaks::{self, Ledger};
use crate::object_lock::{INNER, OUTER, WholeSet};
use crate::scheduler::{self, Pause};
use crate::{findings, program, reports};

/// For the application's callbacks, which may be waiting for the caller, or be the caller.
const PATIENCE: Duration = Duration::from_secs(1);
/// The gate's holder may be the caller too, in a signal handler, or be waiting for the dynamic linker's lock.
const PATIENCE_WITH_GATE: Duration = Duration::from_secs(60);

/// Held across `fork`, so that the child finds no structure half changed. They are taken in this order, but
/// for the gate, which closes last and opens first.
struct Locks {
    fork: Fork,
    _outer: WholeSet,
    scheduler: Pause,
    _table: MutexGuard<'static, Table>,
    ledger: MutexGuard<'static, Ledger>,
    _inner: WholeSet,
}

thread_local! {
    static LOCKS: Cell<Option<Box<Locks>>> = const { Cell::new(None) };
}

static HAS_STARTED: AtomicBool = AtomicBool::new(false);

// The destructors of the application's static objects may release OpenCL objects, and come before `at_exit`.
system::hooks!(fork: [before_fork, after_fork_in_parent, after_fork_in_child], exit: at_exit);

/// Call it before any object is made. `header` is the word that every handle points at.
pub fn start(header: usize) {
    handles::set_header(header);
    HAS_STARTED.store(true, Relaxed);
}

/// Repeats `attempt`, which gets the time so far, until it gives a value.
fn retry<T>(mut attempt: impl FnMut(Duration) -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        match attempt(start.elapsed()) {
            Some(value) => return value,
            None => std::thread::sleep(Duration::from_micros(500)),
        }
    }
}

extern "C" fn before_fork() {
    let mut fork = Fork::announce();
    // Each try lets go of everything, since the gate's holders may need these locks to finish.
    let (_outer, scheduler, _table, ledger, _inner) = retry(|waited| {
        let locks = (OUTER.lock_all(), Pause::begin(), handles::table(), leaks::ledger(), INNER.lock_all());
        // A command that is being completed would be lost in the child.
        let is_completing = waited < PATIENCE && locks.1.is_completing();
        (!is_completing && (fork.try_to_close_gate() || waited > PATIENCE_WITH_GATE)).then_some(locks)
    });
    let held = Locks { fork, _outer, scheduler, _table, ledger, _inner };
    let _ = LOCKS.try_with(|locks| locks.set(Some(Box::new(held))));
}

extern "C" fn after_fork_in_parent() {
    let _ = LOCKS.try_with(Cell::take);
}

extern "C" fn after_fork_in_child() {
    if let Ok(Some(mut locks)) = LOCKS.try_with(Cell::take) {
        locks.scheduler.start_anew_in_child(locks.fork.has_closed_gate);
        locks.fork.start_anew_in_child();
        locks.ledger.start_anew_in_child();
    }
}

extern "C" fn at_exit() {
    if HAS_STARTED.load(Relaxed) {
        let _ = std::panic::catch_unwind(end);
    }
}

/// Work in flight is never waited for.
fn end() {
    let has_threads = !system::threads_are_gone();
    if leaks::is_on() && has_threads {
        // A callback that is due may be about to release something.
        retry(|waited| (waited > PATIENCE || !Pause::begin().is_calling_back()).then_some(()));
    }
    findings::at_exit();
    reports::at_exit();
    program::remove_texts();
    if has_threads {
        scheduler::stop_idle_threads();
        tidy_for_leak_checkers();
    }
}

/// Valgrind calls a block "possibly lost" if only a pointer into its middle is left, as there is to two things that our
/// libraries keep.
fn tidy_for_leak_checkers() {
    // The records of rayon's ended threads, which are freed two epochs later.
    (0..3).for_each(|_| crossbeam_epoch::pin().flush());
    // The standard library's record of this thread.
    static THREAD: Lazy<Thread> = Lazy::new(std::thread::current);
    let _ = &*THREAD;
}
