//! What single operations cost, in cycles, on a recent x86-64 core.

use clc_ir::{BinaryOp, CastOp, Inst, Op, Type, UnaryOp};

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
/// An operation on a value that has no register. Most such values become memory operands.
pub(super) const SPILL: f32 = 0.2;
/// For each register of a table.
pub(super) const TABLE_REGISTER: f32 = 0.6;
pub(super) const NEARBY_REGISTER: f32 = 5.0;
/// For each lane.
pub(super) const GATHER: f32 = 1.6;
pub(super) const SCATTER: f32 = 2.5;
pub(super) const BRANCH: f32 = 0.7;
/// An instruction that has to be decoded anew each time.
pub(super) const DECODING: f32 = 0.55;
/// A test for an empty mask, averaged over the times that it is predicted and mispredicted.
pub(super) const MASK_TEST: f32 = 3.0;
/// Making a mask of one row's condition, and running under it what a branch would often skip.
pub(super) const ROW_MASK: f32 = 3.0;
/// A branch that depends on the work-item, averaged over the times that it is predicted and mispredicted.
pub(super) const SCALAR_DIVERGENT_BRANCH: f32 = 2.0;

/// How many registers hold a varying value.
pub(super) fn pieces(target: &Target, lanes: Lanes, ty: Type) -> f32 {
    (u32::from(lanes.count() * ty.lanes) * ty.scalar.bits().max(32)).div_ceil(target.register_bits) as f32
}

/// How long an operation keeps its unit busy, for one scalar or one register.
pub(crate) fn issue(inst: &Inst, is_vector: bool) -> f32 {
    use BinaryOp::*;
    let is_long = inst.ty.scalar.bits() == 64;
    match (inst.op, is_vector) {
        (Op::Binary(FDiv) | Op::Unary(UnaryOp::Sqrt), false) => 4.0,
        (Op::Binary(FDiv) | Op::Unary(UnaryOp::Sqrt), true) => 6.0,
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
        (Op::Binary(Mul), true) if is_long => 1.5,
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
