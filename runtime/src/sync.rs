//! Small aids for threads.

use std::cell::Cell;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic fails its own call; it must not fail every later one by poisoning a lock.
#[inline]
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    if system::threads_are_gone() && matches!(mutex.try_lock(), Err(std::sync::TryLockError::WouldBlock)) {
        // Its holder will never let go, so the call fails, and quietly.
        std::panic::resume_unwind(Box::new("the process is ending"));
    }
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

thread_local! {
    static IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

/// Runs the application's code. Commands may be waiting for it, so the calls that it makes are never slowed down.
pub(crate) fn as_callback(callback: impl FnOnce()) {
    let outer = IN_CALLBACK.replace(true);
    callback();
    IN_CALLBACK.set(outer);
}

pub(crate) fn in_callback() -> bool {
    IN_CALLBACK.get()
}
