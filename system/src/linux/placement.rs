//! Keeps the threads of one command on different processors.
//!
//! Linux often wakes a thread on its waker's processor, above all in a virtual machine, and can leave the two there for
//! seconds while another processor idles.

use std::cell::Cell;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::affinity::{Affinity, WORDS};
use crate::now;

/// On a machine that other programs keep busy, moving gains nothing.
const NANOSECONDS_BETWEEN_MOVES: u64 = 5_000_000;

/// The processors that a command's threads have started on.
#[derive(Default)]
pub struct Claims([AtomicU64; WORDS]);

impl Claims {
    /// Claims this thread's processor. False if another thread has.
    pub fn claim(&self) -> bool {
        // SAFETY: the call takes no arguments.
        let processor = unsafe { libc::sched_getcpu() } as usize;
        let bit = 1 << (processor % 64);
        self.0.get(processor / 64).is_none_or(|word| word.fetch_or(bit, Relaxed) & bit == 0)
    }

    /// Moves this thread to an unclaimed processor, if it may use one. Its affinity ends as it was.
    pub fn move_aside(&self) {
        thread_local!(static NEXT_MOVE: Cell<u64> = const { Cell::new(0) });
        if now() < NEXT_MOVE.get() {
            return;
        }
        NEXT_MOVE.set(now() + NANOSECONDS_BETWEEN_MOVES);
        let Some(allowed) = Affinity::of_thread(0) else { return };
        let free = Affinity(std::array::from_fn(|word| allowed.0[word] & !self.0[word].load(Relaxed)));
        if free.count() > 0 {
            free.apply();
            self.claim();
            allowed.apply();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_moves_to_a_free_processor_and_keeps_its_affinity() {
        let (claims, before) = (Claims::default(), Affinity::of_thread(0).unwrap());
        assert!(claims.claim());
        claims.move_aside();
        assert_eq!(Affinity::of_thread(0), Some(before));
        let allowed = before.count() as u32;
        let claimed: u32 = claims.0.iter().map(|word| word.load(Relaxed).count_ones()).sum();
        assert_eq!(claimed, allowed.min(2));
    }
}
