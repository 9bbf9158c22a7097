//! 64-bit Arm.

use std::arch::{asm, is_aarch64_feature_detected as has};

use crate::{Architecture, Features};

pub const ARCHITECTURE: Architecture = Architecture::Aarch64;

pub fn features() -> Features {
    Features { fma: true, ..Features::default() }
}

/// Those that matter to generated code.
pub fn feature_names() -> Vec<&'static str> {
    [has!("neon").then_some("neon"), has!("lse").then_some("lse")].into_iter().flatten().collect()
}

/// Call it before code that another thread may have written, as this core may have fetched what lay there before.
#[inline]
pub fn fetch_instructions_anew() {
    // SAFETY: the instruction only empties the pipeline.
    unsafe { asm!("isb", options(nostack, preserves_flags)) };
}

/// Call it once code has been written. It reaches the caches of every core.
pub(crate) fn publish_instructions(code: &[u8]) {
    unsafe extern "C" {
        fn __clear_cache(start: *const u8, end: *const u8);
    }
    let range = code.as_ptr_range();
    // SAFETY: the range is mapped and readable, and this function of the compiler's runtime changes nothing in it.
    unsafe { __clear_cache(range.start, range.end) }
}

/// No code for this processor asks for it.
pub fn byte_shuffle() -> Option<*const ()> {
    None
}

/// FPCR, with FPSR in the upper half.
pub(crate) mod word {
    use std::arch::asm;

    pub type Word = u64;
    pub const STANDARD: Word = 0;
    pub const FLUSH: Word = 1 << 24;
    pub const FLAGS: Word = !0 << 32;

    #[inline]
    pub fn read() -> Word {
        let (control, status): (Word, Word);
        // SAFETY: only reads two registers.
        unsafe { asm!("mrs {}, fpcr", "mrs {}, fpsr", out(reg) control, out(reg) status, options(nostack)) };
        control | status << 32
    }

    #[inline]
    pub fn write(word: Word) {
        // SAFETY: no reserved bit is set, as the word is one of the constants or came from `read`.
        unsafe { asm!("msr fpcr, {}", "msr fpsr, {}", in(reg) word & !FLAGS, in(reg) word >> 32, options(nostack)) };
    }
}
