//! The emitter for x86-64 with AVX2 or AVX-512.
//!
//! `select` turns the legal form into machine instructions on virtual registers, `allocate` gives those their
//! registers, and `assemble` lays out and encodes the result. Each step takes time in proportion to the function.

mod allocate;
mod assemble;
mod encode;
mod frame;
mod jump_table;
mod layout;
mod machine;
mod opcode;
mod processor;
mod select;
#[cfg(test)]
mod tests;

use clc_ir::{BinaryOp, CastOp, Comparison, Op, Scalar, Type, UnaryOp};

pub(super) use self::processor::X86;
use crate::base::CompileError;
use crate::codegen::emitter::{Emitted, Emitter, Image, Legal};

impl Emitter for X86 {
    fn supports(&self, op: Op, ty: Type, operand: Type) -> bool {
        use BinaryOp::*;
        let vector = ty.is_vector();
        let narrow_or_avx512 = self.avx512 || ty.scalar != Scalar::I64;
        match op {
            Op::Unary(UnaryOp::TrailingZeros) | Op::Binary(SMulHigh | UMulHigh) => false,
            Op::Unary(UnaryOp::PopCount) => self.has_vector_pop_count,
            Op::Unary(UnaryOp::Abs) | Op::Binary(SMin | SMax | UMin | UMax) => vector && narrow_or_avx512,
            Op::Unary(UnaryOp::RsqrtEstimate) => self.avx512 || ty.scalar == Scalar::F32,
            Op::Binary(Mul | AShr) => narrow_or_avx512,
            Op::Permute => self.avx512 || (ty.scalar.bits() == 32 && operand == ty),
            Op::Unary(UnaryOp::LeadingZeros)
            | Op::Binary(FScale)
            | Op::Compare(Comparison::Ne | Comparison::SLe | Comparison::ULt | Comparison::ULe)
            | Op::Cast(CastOp::FloatToUnsigned | CastOp::UnsignedToFloat)
            | Op::Cast(CastOp::FloatToSigned | CastOp::SignedToFloat)
            | Op::LoadNarrow { .. }
            | Op::StoreNarrow { .. }
            | Op::Scatter { .. } => self.avx512,
            _ => true,
        }
    }

    fn aligns_atomics(&self) -> bool {
        false
    }

    fn emit(&self, legal: &Legal, image: &mut Image) -> Result<Emitted, CompileError> {
        let mut code = select::select(*self, legal, image);
        let allocation = allocate::allocate(*self, &mut code)?;
        assemble::assemble(*self, &code, &allocation, &mut image.bytes)
    }

    fn emit_gate(&self, image: &mut Image) -> Option<Emitted> {
        frame::gate(*self, image)
    }
}
