//! The floating-point control word, which the application may have changed.

use std::hint::black_box;

use crate::processor::word;

/// Runs `work` in the standard state. The compiler knows nothing of the word, so the work's inputs and result are hidden
/// from it, which keeps the arithmetic between the two changes.
#[inline]
pub fn with_standard_floats<T>(work: impl FnOnce() -> T) -> T {
    let _control = FloatControl::standard(false);
    black_box(black_box(work)())
}

/// While this lives the thread rounds to nearest and traps on nothing. Dropping it restores the word, flags included.
pub struct FloatControl {
    saved: word::Word,
}

impl FloatControl {
    #[inline]
    pub fn standard(flush_denormals: bool) -> Self {
        let saved = word::read();
        let wanted = if flush_denormals { word::STANDARD | word::FLUSH } else { word::STANDARD };
        if saved & !word::FLAGS != wanted {
            word::write(wanted);
        }
        Self { saved }
    }
}

impl Drop for FloatControl {
    #[inline]
    fn drop(&mut self) {
        if word::read() != self.saved {
            word::write(self.saved);
        }
    }
}
