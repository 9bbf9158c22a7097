//! What single operations cost, in cycles, on a recent core.

use clc_ir::{BinaryOp, CastOp, Inst, Op, Type, UnaryOp};
use system::Architecture;

use crate::base::{Lanes, Target};

pub(super) const SCALAR: f32 = 0.25;
pub(super) const SCALAR_ACCESS: f32 = 0.4;
/// A line that a loop leaps to, even with a prefetch.
pub(super) const FAR_CACHE_LINE: f32 = 6.0;
/// How many lines of one set the first-level cache holds.
pub(super) const CACHE_WAYS: u16 = 8;
/// For each register.
pub(super) const VECTOR: f32 = 0.3;
pub(super) const VECTOR_ACCESS: f32 = 0.6;
/// Interleaved fields take one for each doubling of their number.
pub(super) const SHUFFLE_ROUND: f32 = 0.7;
/// For each register of a table.
pub(super) const TABLE_REGISTER: f32 = 0.6;
pub(super) const NEARBY_REGISTER: f32 = 5.0;
pub(super) const BRANCH: f32 = 0.7;
/// An instruction that has to be decoded anew each time.
pub(super) const DECODING: f32 = 0.55;
/// Making a mask of one row's condition, and running under it what a branch would often skip.
pub(super) const ROW_MASK: f32 = 3.0;
/// A branch that depends on the work-item, averaged over the times that it is predicted and mispredicted.
pub(super) const SCALAR_DIVERGENT_BRANCH: f32 = 2.0;

/// Those in which the architectures differ.
pub(super) struct Prices {
    /// An operation on a value that has no register.
    pub spill: f32,
    /// For each lane.
    pub gather: f32,
    pub scatter: f32,
    /// A test for an empty mask, averaged over the times that it is predicted and mispredicted.
    pub mask_test: f32,
    /// For each register.
    long_product: f32,
    float_division: f32,
}

impl Prices {
    pub fn of(target: &Target) -> &'static Self {
        match target.architecture {
            // Most values without a register become memory operands.
            Architecture::X86_64 => {
                &Self { spill: 0.2, gather: 1.6, scatter: 2.5, mask_test: 3.0, long_product: 1.5, float_division: 6.0 }
            }
            // Counted from Cranelift's sequences. NEON has no memory operands, no mask bits and no 64-bit product, and a
            // lane is loaded or stored by way of a scalar register.
            Architecture::Aarch64 => {
                &Self { spill: 0.45, gather: 1.8, scatter: 2.0, mask_test: 4.5, long_product: 3.0, float_division: 5.0 }
            }
        }
    }
}

/// How many registers hold a varying value.
pub(super) fn pieces(target: &Target, lanes: Lanes, ty: Type) -> f32 {
    (u32::from(lanes.count() * ty.lanes) * ty.scalar.bits().max(32)).div_ceil(target.register_bits) as f32
}

/// How long an operation keeps its unit busy, for one scalar or one register.
pub(crate) fn issue(target: &Target, inst: &Inst, is_vector: bool) -> f32 {
    use BinaryOp::*;
    let is_long = inst.ty.scalar.bits() == 64;
    match (inst.op, is_vector) {
        (Op::Binary(FDiv) | Op::Unary(UnaryOp::Sqrt), false) => 4.0,
        (Op::Binary(FDiv) | Op::Unary(UnaryOp::Sqrt), true) => Prices::of(target).float_division,
        (Op::Binary(SDiv | UDiv | SRem | URem), false) => 7.0,
        (Op::Binary(SDiv | UDiv | SRem | URem), true) => {
            if is_long {
                60.0
            } else {
                20.0
            }
        }
        (Op::Binary(SMulHigh | UMulHigh), true) => {
            if is_long {
                6.0
            } else {
                2.0
            }
        }
        (Op::Binary(Mul), true) if is_long => Prices::of(target).long_product,
        (Op::Fma | Op::MulAdd | Op::Binary(FMul | Mul), _) => 0.5,
        (_, false) if inst.ty.scalar.is_float() => VECTOR,
        (_, false) => SCALAR,
        (_, true) => VECTOR,
    }
}

/// How long after its operands a result is ready.
pub(crate) fn latency(inst: &Inst, is_vector: bool) -> f32 {
    use BinaryOp::*;
    match inst.op {
        Op::Binary(FDiv | SDiv | UDiv | SRem | URem) | Op::Unary(UnaryOp::Sqrt) => 14.0,
        Op::Load(_) => {
            if is_vector {
                10.0
            } else {
                5.0
            }
        }
        Op::Fma | Op::MulAdd | Op::Binary(Mul | SMulHigh | UMulHigh) | Op::Compare(_) if is_vector => 4.0,
        // Two shifts and an `Or`, before AVX-512.
        Op::Binary(RotateLeft) if is_vector => 3.5,
        Op::Cast(CastOp::Bitcast) => 0.0,
        _ if inst.ty.scalar.is_float() => 3.0,
        Op::Binary(Mul | SMulHigh | UMulHigh) => 3.0,
        _ => {
            if is_vector {
                2.0
            } else {
                1.0
            }
        }
    }
}
