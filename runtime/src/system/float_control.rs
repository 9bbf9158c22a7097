//! The floating-point control word, which the application may have changed.

use std::hint::black_box;

/// Runs `work` in the standard state. The compiler knows nothing of the word, so the work's inputs and result are hidden
/// from it, which keeps the arithmetic between the two changes.
#[inline]
pub(crate) fn with_standard_floats<T>(work: impl FnOnce() -> T) -> T {
    let _control = FloatControl::standard(false);
    black_box(black_box(work)())
}

/// While this lives the thread rounds to nearest and traps on nothing. Dropping it restores the word, flags included.
pub(crate) struct FloatControl {
    saved: word::Word,
}

impl FloatControl {
    pub(crate) fn standard(flush_denormals: bool) -> Self {
        let saved = word::read();
        let wanted = if flush_denormals { word::STANDARD | word::FLUSH } else { word::STANDARD };
        if saved & !word::FLAGS != wanted {
            word::write(wanted);
        }
        Self { saved }
    }
}

impl Drop for FloatControl {
    fn drop(&mut self) {
        if word::read() != self.saved {
            word::write(self.saved);
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod word {
    use std::arch::asm;

    pub type Word = u32;
    pub const STANDARD: Word = 0x1f80;
    pub const FLUSH: Word = 0x8040;
    pub const FLAGS: Word = 0x3f;

    pub fn read() -> Word {
        let mut word = 0;
        // SAFETY: stores four bytes into `word`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut word, options(nostack, preserves_flags)) };
        word
    }

    pub fn write(word: Word) {
        // SAFETY: no reserved bit is set, as the word is one of the constants or came from `read`.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const word, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod word {
    use std::arch::asm;

    pub type Word = u64;
    pub const STANDARD: Word = 0;
    pub const FLUSH: Word = 1 << 24;
    pub const FLAGS: Word = 0;

    pub fn read() -> Word {
        let word;
        // SAFETY: only reads a register.
        unsafe { asm!("mrs {}, fpcr", out(reg) word, options(nostack, preserves_flags)) };
        word
    }

    pub fn write(word: Word) {
        // SAFETY: no reserved bit is set, as the word is one of the constants or came from `read`.
        unsafe { asm!("msr fpcr, {}", in(reg) word, options(nostack, preserves_flags)) };
    }
}
