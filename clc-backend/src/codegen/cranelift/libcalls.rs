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
        LibCall::X86Pshufb => system::byte_shuffle()?,
        _ => return None,
    };
    Some(function.expose_provenance())
}
