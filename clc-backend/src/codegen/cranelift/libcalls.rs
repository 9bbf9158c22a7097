//! What Cranelift's code calls where an old processor lacks an instruction.

use cranelift_codegen::ir::LibCall;

macro_rules! function {
    ($float:ty, $method:ident, $($operand:ident),+) => {{
        extern "C" fn call($($operand: $float),+) -> $float {
            <$float>::$method($($operand),+)
        }
        call as *const ()
    }};
}

pub(super) fn address(call: LibCall) -> Option<usize> {
    let function = match call {
        LibCall::CeilF32 => function!(f32, ceil, x),
        LibCall::CeilF64 => function!(f64, ceil, x),
        LibCall::FloorF32 => function!(f32, floor, x),
        LibCall::FloorF64 => function!(f64, floor, x),
        LibCall::TruncF32 => function!(f32, trunc, x),
        LibCall::TruncF64 => function!(f64, trunc, x),
        LibCall::NearestF32 => function!(f32, round_ties_even, x),
        LibCall::NearestF64 => function!(f64, round_ties_even, x),
        LibCall::FmaF32 => function!(f32, mul_add, a, b, c),
        LibCall::FmaF64 => function!(f64, mul_add, a, b, c),
        #[cfg(target_arch = "x86_64")]
        LibCall::X86Pshufb => x86::shuffle_bytes as *const (),
        _ => return None,
    };
    Some(function.expose_provenance())
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::__m128i;
    use std::mem::transmute;

    #[allow(improper_ctypes_definitions, reason = "the C convention passes this type in a vector register")]
    pub extern "C" fn shuffle_bytes(table: __m128i, indices: __m128i) -> __m128i {
        // SAFETY: both types are 16 bytes, of which any values are valid.
        let [table, indices] = unsafe { transmute::<[__m128i; 2], [[u8; 16]; 2]>([table, indices]) };
        let bytes = indices.map(|index| if index < 0x80 { table[usize::from(index % 16)] } else { 0 });
        // SAFETY: as above.
        unsafe { transmute::<[u8; 16], __m128i>(bytes) }
    }
}
