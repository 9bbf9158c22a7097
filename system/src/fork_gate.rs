//! Holds `fork` off while a thread is in code whose locks the runtime cannot take itself: the compilers, the unwinder,
//! and every first-time initialisation. A child would find such a lock taken for ever.
//!
//! A fork closes the gate only when nobody holds it and it has all of the runtime's locks. So a thread may take a hold
//! under any of those, and inside another hold.

use std::ops::Deref;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::Duration;

const CLOSED: usize = usize::MAX;
const PAUSE: Duration = Duration::from_micros(200);

/// How many there are, or `CLOSED`.
static HOLDS: AtomicUsize = AtomicUsize::new(0);
static WAITING_FORKS: AtomicUsize = AtomicUsize::new(0);
static GENERATION: AtomicU64 = AtomicU64::new(0);

/// No `fork` happens while this lives. Its thread must not call the application meanwhile.
pub struct Hold(());

/// For brief work.
pub fn hold() -> Hold {
    while HOLDS.fetch_update(SeqCst, SeqCst, |holds| holds.checked_add(1)).is_err() {
        std::thread::sleep(PAUSE);
    }
    Hold(())
}

/// For work that threads could keep up between them for ever, so a waiting `fork` goes first. Call it with no lock and no
/// other hold.
pub fn hold_in_turn() -> Hold {
    while WAITING_FORKS.load(SeqCst) > 0 {
        std::thread::sleep(PAUSE);
    }
    hold()
}

impl Drop for Hold {
    fn drop(&mut self) {
        // A child starts from none, even if its thread forked inside a hold.
        let _ = HOLDS.fetch_update(SeqCst, SeqCst, |holds| holds.checked_sub(1));
    }
}

/// A `fork`, from before it takes its locks until it is over.
pub struct Fork {
    pub has_closed_gate: bool,
}

impl Fork {
    pub fn announce() -> Self {
        WAITING_FORKS.fetch_add(1, SeqCst);
        Self { has_closed_gate: false }
    }

    pub fn try_to_close_gate(&mut self) -> bool {
        self.has_closed_gate = HOLDS.compare_exchange(0, CLOSED, SeqCst, SeqCst).is_ok();
        self.has_closed_gate
    }

    /// The other threads are gone, with their holds and their forks.
    pub fn start_anew_in_child(&mut self) {
        self.has_closed_gate = true;
        WAITING_FORKS.store(1, SeqCst);
        GENERATION.fetch_add(1, Relaxed);
    }
}

impl Drop for Fork {
    fn drop(&mut self) {
        if self.has_closed_gate {
            HOLDS.store(0, SeqCst);
        }
        WAITING_FORKS.fetch_sub(1, SeqCst);
    }
}

/// How many forks lie between the process that loaded the driver and this one.
pub fn generation() -> u64 {
    GENERATION.load(Relaxed)
}

/// A `LazyLock` that no `fork` catches half made.
pub struct Lazy<T> {
    value: OnceLock<T>,
    make: fn() -> T,
}

impl<T> Lazy<T> {
    pub const fn new(make: fn() -> T) -> Self {
        Self { value: OnceLock::new(), make }
    }

    #[cold]
    fn make(&self) -> &T {
        let _no_fork = hold();
        self.value.get_or_init(self.make)
    }
}

impl<T> Deref for Lazy<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.value.get().unwrap_or_else(|| self.make())
    }
}
