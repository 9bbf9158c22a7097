//! What `fork` and `exit` do to the driver's threads.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{MutexGuard, OnceLock};
use std::thread::Thread;
use std::time::Duration;

use super::graph::{Graph, NodeKey};
use super::{Locked, lock};
use crate::handles::{self, Table};
use crate::leaks::{self, Ledger};
use crate::{Status, system};

type Locks = (Locked, MutexGuard<'static, Table>, MutexGuard<'static, Ledger>);

thread_local! {
    /// Held across `fork`, so that the child finds no structure half changed.
    static LOCKS: Cell<Option<Locks>> = const { Cell::new(None) };
}

/// A program that links the driver but never calls it has nothing to report or stop.
static IS_IN_USE: AtomicBool = AtomicBool::new(false);

pub(crate) fn watch_process() {
    IS_IN_USE.store(true, Relaxed);
    system::on_fork(before_fork, after_fork_in_parent, after_fork_in_child);
}

/// Waits until `is_settled`, but not for ever: the caller may be the very thing that is awaited.
fn lock_when(is_settled: impl Fn(&Locked) -> bool) -> Locked {
    for _ in 0..2000 {
        let state = lock();
        if is_settled(&state) {
            return state;
        }
        drop(state);
        std::thread::sleep(Duration::from_micros(500));
    }
    lock()
}

extern "C" fn before_fork() {
    // The compiler has locks of its own, and a command that is being completed would never be in the child.
    let state = lock_when(|state| {
        let mut free = state.graph.nodes.values().filter(|node| node.is_free);
        free.all(|node| node.job.as_ref().is_some_and(|job| job.is_prepared() || node.seats.taken == 0))
    });
    let _ = LOCKS.try_with(|locks| locks.set(Some((state, handles::table(), leaks::ledger()))));
}

extern "C" fn after_fork_in_parent() {
    let _ = LOCKS.try_with(Cell::take);
}

extern "C" fn after_fork_in_child() {
    if let Ok(Some((mut state, _table, mut ledger))) = LOCKS.try_with(Cell::take) {
        // Their threads do not exist here, so they can only be forgotten.
        std::mem::forget((std::mem::take(&mut state.workers), std::mem::take(&mut state.callback_thread)));
        state.graph.fail_running_commands();
        ledger.start_anew_in_child();
    }
}

impl Graph {
    fn fail_running_commands(&mut self) {
        self.sleeping_producers = 0;
        let running =
            self.nodes.iter().filter(|(_, node)| node.is_free && (node.seats.taken > 0 || node.job.is_none()));
        for key in running.map(|(key, _)| key).collect::<Vec<NodeKey>>() {
            self.close_seats_of(key);
            std::mem::forget(self.nodes[key].job.take());
            self.complete(key, Status::FAILED);
        }
    }
}

/// Work in flight is never waited for.
pub(crate) extern "C" fn at_exit() {
    if !IS_IN_USE.load(Relaxed) {
        return;
    }
    let _ = std::panic::catch_unwind(|| {
        if leaks::is_on() {
            // A callback that is due may be about to release something.
            drop(lock_when(|state| !state.callback_thread.is_busy()));
            leaks::report();
        }
        stop_idle_threads();
        tidy_for_leak_checkers();
    });
}

/// Leak checkers blame a thread that is still alive at exit.
fn stop_idle_threads() {
    let mut state = lock();
    if state.graph.nodes.values().all(|node| node.backlog.is_none()) {
        let (workers, callback_thread) = (state.workers.stop(), state.callback_thread.stop());
        drop(state);
        for thread in workers.into_iter().chain(callback_thread) {
            let _ = thread.join();
        }
    }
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
