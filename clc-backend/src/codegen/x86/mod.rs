//! The emitter for x86-64 with AVX2 or AVX-512.
//!
//! `select` turns the legal form into machine instructions on virtual registers, `allocate` gives those their
//! registers, and `assemble` lays out and encodes the result. Each step takes time in proportion to the function.

mod allocate;
mod assemble;
mod encode;
mod layout;
mod machine;
mod opcode;
mod select;
#[cfg(test)]
mod tests;

use clc_ir::{BinaryOp, CastOp, Comparison, Function, Op, Scalar, Type, UnaryOp};

use self::machine::{Class, Shape};
use crate::codegen::emitter::{Emitted, Emitter, Image};
use crate::{CompileError, MaskForm, Target};

#[derive(Clone, Copy, Debug)]
pub(crate) struct X86 {
    /// With the F, VL, DQ, BW and CD extensions: mask registers, 32 vector registers and the EVEX encoding.
    avx512: bool,
    has_vector_pop_count: bool,
}

impl X86 {
    pub fn new(target: &Target) -> Self {
        let avx512 = target.masks == MaskForm::Registers;
        #[cfg(target_arch = "x86_64")]
        let has_vector_pop_count = avx512 && std::arch::is_x86_feature_detected!("avx512vpopcntdq");
        #[cfg(not(target_arch = "x86_64"))]
        let has_vector_pop_count = false;
        Self { avx512, has_vector_pop_count }
    }

    /// The registers that may hold values: all but `rsp` and `k0`.
    fn registers(self, class: Class) -> u64 {
        match class {
            Class::General => 0xffef,
            Class::Mask => 0xfe << 16,
            Class::Vector if self.avx512 => 0xffff_ffff << 32,
            Class::Vector => 0xffff << 32,
        }
    }

    fn whole_register(self, class: Class) -> Shape {
        match class {
            Class::General => Shape::GENERAL,
            Class::Mask => Shape::MASK,
            Class::Vector => Shape::vector(if self.avx512 { 64 } else { 32 }),
        }
    }
}

impl Emitter for X86 {
    fn supports(&self, op: Op, ty: Type, operand: Type) -> bool {
        use BinaryOp::*;
        let vector = ty.is_vector();
        let narrow_or_avx512 = self.avx512 || ty.scalar != Scalar::I64;
        match op {
            Op::Unary(UnaryOp::TrailingZeros) | Op::Binary(SMulHigh | UMulHigh) => false,
            Op::Unary(UnaryOp::PopCount) => self.has_vector_pop_count,
            Op::Unary(UnaryOp::Abs) | Op::Binary(SMin | SMax | UMin | UMax) => vector && narrow_or_avx512,
            Op::Binary(Mul | AShr) => narrow_or_avx512,
            Op::Permute => self.avx512 || (ty.scalar.bits() == 32 && operand == ty),
            Op::Unary(UnaryOp::LeadingZeros)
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

    fn emit(&mut self, function: &Function, image: &mut Image) -> Result<Emitted, CompileError> {
        let mut code = select::select(*self, function, image);
        let allocation = allocate::allocate(*self, &mut code)?;
        assemble::assemble(*self, &code, &allocation, &mut image.bytes)
    }
}
