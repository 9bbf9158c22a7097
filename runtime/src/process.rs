//! The driver's start, and what `fork` and `exit` do to it.

use std::cell::Cell;
use std::sync::{MutexGuard, Once, OnceLock};
use std::thread::Thread;
use std::time::{Duration, Instant};

use crate::handles::{self, Table};
use crate::leaks::{self, Ledger};
use crate::object_lock::{INNER, OUTER, WholeSet};
use crate::scheduler::{self, Pause};
use crate::system;

/// For the application's callbacks, which may be waiting for the caller, or be the caller.
const PATIENCE: Duration = Duration::from_secs(1);
const PATIENCE_WITH_COMPILER: Duration = Duration::from_secs(60);

/// Held across `fork`, so that the child finds no structure half changed. They are taken in this order.
struct Locks {
    _outer: WholeSet,
    scheduler: Pause,
    _table: MutexGuard<'static, Table>,
    ledger: MutexGuard<'static, Ledger>,
    _inner: WholeSet,
}

thread_local! {
    static LOCKS: Cell<Option<Box<Locks>>> = const { Cell::new(None) };
}

/// Call it before any object is made. `header` is the word that every handle points at.
pub fn start(header: usize) {
    static START: Once = Once::new();
    START.call_once(|| {
        handles::set_header(header);
        system::on_fork(before_fork, after_fork_in_parent, after_fork_in_child);
        system::on_exit(at_exit);
    });
}

/// Repeats `attempt`, which gets the time so far, until it gives a value.
fn retry<T>(attempt: impl Fn(Duration) -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        match attempt(start.elapsed()) {
            Some(value) => return value,
            None => std::thread::sleep(Duration::from_micros(500)),
        }
    }
}

extern "C" fn before_fork() {
    let (_outer, scheduler) = retry(|waited| {
        let (outer, scheduler) = (OUTER.lock_all(), Pause::begin());
        // The compiler has locks of its own, and a command that is being completed would never be in the child.
        let is_busy = (waited < PATIENCE_WITH_COMPILER && scheduler.is_compiling())
            || (waited < PATIENCE && scheduler.is_completing());
        (!is_busy).then_some((outer, scheduler))
    });
    let held = Locks { _outer, scheduler, _table: handles::table(), ledger: leaks::ledger(), _inner: INNER.lock_all() };
    let _ = LOCKS.try_with(|locks| locks.set(Some(Box::new(held))));
}

extern "C" fn after_fork_in_parent() {
    let _ = LOCKS.try_with(Cell::take);
}

extern "C" fn after_fork_in_child() {
    if let Ok(Some(mut locks)) = LOCKS.try_with(Cell::take) {
        locks.scheduler.start_anew_in_child();
        locks.ledger.start_anew_in_child();
    }
}

/// Work in flight is never waited for.
fn at_exit() {
    if leaks::is_on() {
        // A callback that is due may be about to release something.
        retry(|waited| (waited > PATIENCE || !Pause::begin().is_calling_back()).then_some(()));
        leaks::report();
    }
    scheduler::stop_idle_threads();
    tidy_for_leak_checkers();
}

/// Valgrind calls a block "possibly lost" if only a pointer into its middle is left, as there is to two things that our
/// libraries keep.
fn tidy_for_leak_checkers() {
    // The records of rayon's ended threads, which are freed two epochs later.
    (0..3).for_each(|_| crossbeam_epoch::pin().flush());
    // The standard library's record of this thread.
    static THREAD: OnceLock<Thread> = OnceLock::new();
    THREAD.get_or_init(std::thread::current);
}
