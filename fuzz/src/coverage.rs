//! The counters that LLVM's coverage instrumentation keeps for each edge of the code.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

static COUNTERS: Mutex<&[AtomicU8]> = Mutex::new(&[]);

/// Instrumented code calls this before `main`. The linker joins all counters, so each call gives the same.
///
/// # Safety
/// The two ends are those of bytes that last as long as the program.
#[unsafe(no_mangle)]
unsafe extern "C" fn __sanitizer_cov_8bit_counters_init(start: *const AtomicU8, end: *const AtomicU8) {
    // SAFETY: the caller's promise.
    *COUNTERS.lock().expect("no panic") = unsafe { std::slice::from_raw_parts(start, end.offset_from_unsigned(start)) };
}

/// For each edge, a bit for each order of magnitude of its count that has been seen.
pub struct Coverage {
    counters: &'static [AtomicU8],
    seen: Vec<u8>,
}

impl Coverage {
    /// `None` if the program is not instrumented.
    pub fn new() -> Option<Self> {
        let counters = Some(*COUNTERS.lock().expect("no panic")).filter(|counters| !counters.is_empty())?;
        Some(Self { counters, seen: vec![0; counters.len()] })
    }

    /// Says whether anything new has happened since the last call.
    pub fn has_grown(&mut self) -> bool {
        let mut has_grown = false;
        for (counter, seen) in self.counters.iter().zip(&mut self.seen) {
            if let Some(magnitude) = counter.load(Relaxed).checked_ilog2() {
                counter.store(0, Relaxed);
                has_grown |= *seen >> magnitude & 1 == 0;
                *seen |= 1 << magnitude;
            }
        }
        has_grown
    }

    pub fn edges(&self) -> usize {
        self.seen.iter().filter(|&&seen| seen != 0).count()
    }
}
