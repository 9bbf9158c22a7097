//! x86-64.

use std::arch::is_x86_feature_detected as has;
use std::arch::x86_64::__m128i;
use std::mem::transmute;

use crate::{Architecture, Features};

pub const ARCHITECTURE: Architecture = Architecture::X86_64;

pub fn features() -> Features {
    let bits = has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt");
    let avx2 = has!("avx2") && has!("fma") && has!("f16c") && bits;
    let avx512 = has!("avx512f") && has!("avx512vl") && has!("avx512dq") && has!("avx512bw") && has!("avx512cd");
    Features { fma: has!("fma"), avx2, avx512: avx2 && avx512, vector_pop_count: has!("avx512vpopcntdq") }
}

/// Those that matter to generated code.
pub fn feature_names() -> Vec<&'static str> {
    macro_rules! present {
        ($($name:tt)*) => { [$(has!($name).then_some($name)),*].into_iter().flatten().collect() };
    }
    present!("sse4.2" "avx" "avx2" "fma" "f16c" "bmi2" "avx512f" "avx512vl" "avx512dq" "avx512bw" "avx512cd")
}

/// Call it before code that another thread may have written. This processor sees to that itself.
#[inline]
pub fn fetch_instructions_anew() {}

/// Call it once code has been written.
pub(crate) fn publish_instructions(_code: &[u8]) {}

/// A C function that does what `pshufb` does, for processors that lack it.
pub fn byte_shuffle() -> Option<*const ()> {
    #[allow(improper_ctypes_definitions, reason = "each C convention has a way to pass this type")]
    extern "C" fn shuffle(table: __m128i, indices: __m128i) -> __m128i {
        // SAFETY: both types are 16 bytes, of which any values are valid.
        let [table, indices] = unsafe { transmute::<[__m128i; 2], [[u8; 16]; 2]>([table, indices]) };
        let bytes = indices.map(|index| if index < 0x80 { table[usize::from(index % 16)] } else { 0 });
        // SAFETY: as above.
        unsafe { transmute::<[u8; 16], __m128i>(bytes) }
    }
    Some(shuffle as *const ())
}

/// MXCSR.
pub(crate) mod word {
    use std::arch::asm;

    pub type Word = u32;
    pub const STANDARD: Word = 0x1f80;
    pub const FLUSH: Word = 0x8040;
    pub const FLAGS: Word = 0x3f;

    #[inline]
    pub fn read() -> Word {
        let mut word = 0;
        // SAFETY: stores four bytes into `word`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut word, options(nostack, preserves_flags)) };
        word
    }

    #[inline]
    pub fn write(word: Word) {
        // SAFETY: no reserved bit is set, as the word is one of the constants or came from `read`.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const word, options(nostack)) };
    }
}
