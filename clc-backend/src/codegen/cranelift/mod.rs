//! The emitter for every processor that Cranelift supports, with 128-bit vectors.
//!
//! The legal form is already optimised SSA, so it is translated one to one and Cranelift's own optimiser stays off.

mod libcalls;
mod operations;
mod processor;
mod translate;
mod vectors;

use clc_ir::{BinaryOp, CastOp, FuncId, Op, Scalar, Type, UnaryOp, Value};
use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::ExternalName;
use cranelift_codegen::{Context, FinalizedMachReloc, FinalizedRelocTarget, isa};

pub(super) use self::processor::Cranelift;
use self::processor::{configure, failure};
use crate::base::CompileError;
use crate::codegen::emitter::{Emitted, Emitter, Image, Legal, Unwinding};

/// The return address and the saved frame pointer.
const FRAME_RECORD_BYTES: usize = 16;

impl Emitter for Cranelift {
    fn supports(&self, op: Op, ty: Type, operand: Type) -> bool {
        use BinaryOp::*;
        let scalar = !ty.is_vector();
        match op {
            Op::Unary(UnaryOp::Not | UnaryOp::Neg | UnaryOp::Abs | UnaryOp::FNeg) => true,
            // On x86 it would make the constant anew each time.
            Op::Unary(UnaryOp::FAbs) => scalar || !self.is_x86,
            Op::Binary(RotateLeft) => scalar,
            Op::Binary(Mul) => true,
            // Older x86 processors have no byte shuffle.
            Op::Halves(_) => self.has_blend || !self.is_x86,
            Op::Binary(SMin | SMax | UMin | UMax) => scalar || ty.scalar == Scalar::I32,
            Op::Binary(SMulHigh | UMulHigh) | Op::Permute => ty.scalar.bits() == 32 && operand == ty,
            // On x86 these end in an inversion, which legalising can often fold away.
            Op::Compare(_) => !self.is_x86,
            Op::Cast(CastOp::HalfToFloat | CastOp::FloatToHalf) => false,
            Op::Cast(op) if ty.scalar.bits() == operand.scalar.bits() => {
                !self.is_x86 || (op == CastOp::UnsignedToFloat && ty.is_vector())
            }
            _ => false,
        }
    }

    fn aligns_atomics(&self) -> bool {
        self.aligns_atomics
    }

    fn emit(&self, legal: &Legal, image: &mut Image) -> Result<Emitted, CompileError> {
        let mut context = Context::for_function(translate::translate(legal, self));
        // The usual allocator splits a value that is live in many blocks as often, and copies the rest each time.
        let isa = if legal.is_huge {
            &configure(isa::Builder::from_target_isa(&*self.isa), "single_pass")?
        } else {
            &self.isa
        };
        context.compile(&**isa, &mut ControlPlane::default()).map_err(|error| failure(error.inner))?;
        let code = context.compiled_code().ok_or_else(|| failure("no code"))?;
        let entry = image.bytes.len();
        image.bytes.extend_from_slice(code.code_buffer());
        for relocation in code.buffer.relocs() {
            relocate(image, entry, relocation, &context.func)?;
        }
        let frame = code.buffer.frame_layout().map_or(0, |layout| layout.frame_to_fp_offset as usize);
        let known = code.buffer.get_srclocs_sorted().iter().filter(|run| !run.loc.is_default());
        let lines = known.map(|run| (run.start, legal.function[Value::from_u32(run.loc.bits())].position)).collect();
        let unwinding = code.create_unwind_info(&**isa).map_err(failure)?.map(Unwinding::Cranelift).unwrap_or_default();
        Ok(Emitted { code_bytes: code.code_buffer().len(), frame_bytes: frame + FRAME_RECORD_BYTES, lines, unwinding })
    }
}

fn relocate(
    image: &mut Image,
    entry: usize,
    relocation: &FinalizedMachReloc,
    function: &cranelift_codegen::ir::Function,
) -> Result<(), CompileError> {
    let at = entry + relocation.offset as usize;
    let unknown = || failure(relocation);
    match (&relocation.target, relocation.kind) {
        (FinalizedRelocTarget::ExternalName(ExternalName::LibCall(call)), Reloc::Abs8) => {
            let address = libcalls::address(*call).ok_or_else(unknown)? as i64 + relocation.addend;
            image.bytes[at..at + 8].copy_from_slice(&address.to_le_bytes());
        }
        (FinalizedRelocTarget::ExternalName(ExternalName::User(name)), kind) => {
            let callee = FuncId::from_u32(function.params.user_named_funcs()[*name].index);
            let distance = image.entry(callee) as i64 + relocation.addend - at as i64;
            let word = image.bytes[at..].first_chunk_mut().ok_or_else(unknown)?;
            *word = match kind {
                Reloc::X86CallPCRel4 => i32::try_from(distance).map_err(failure)?.to_le_bytes(),
                Reloc::Arm64Call if distance >= -(1 << 27) => {
                    (u32::from_le_bytes(*word) | ((distance >> 2) as u32 & 0x03ff_ffff)).to_le_bytes()
                }
                _ => return Err(unknown()),
            };
        }
        _ => return Err(unknown()),
    }
    Ok(())
}
