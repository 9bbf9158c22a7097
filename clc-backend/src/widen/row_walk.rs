//! Accesses with which each work-item walks through memory of its own, such as a row of a matrix.

use clc_ir::{AddressSpace, BinaryOp, Op, Value};

use super::{Analysed, accessed_type};
use crate::flow::LoopSpan;

/// Work-items that lie no further apart than this have their fields interleaved.
const NEAR: u64 = 64;
/// Lines that lie a multiple of this apart compete for a few places in the cache.
const CACHE_WAY_PART: i64 = 1024;
const MAX_DEPTH: u32 = 8;

pub(crate) struct RowWalk {
    /// What the access and its neighbours cover in each trip.
    pub bytes: u32,
    /// Whether the rows may push each other out of the cache.
    pub may_collide: bool,
}

impl RowWalk {
    pub fn find(analysed: &Analysed, access: Value) -> Option<Self> {
        let Analysed { function, order, shapes, likely, groups, homes, .. } = analysed;
        let span = order.loops[order.loops_around(homes[access]).next()?];
        let pointer = function[access].args[0];
        let bytes = accessed_type(function, access).bytes() * groups.get(access).map_or(1, Vec::len) as u32;
        let stride = likely.shape(shapes, pointer).exact_stride();
        (stride.is_none_or(|stride| stride.unsigned_abs() > NEAR)
            && function.ty(pointer).space() != Some(AddressSpace::Private)
            && advance(analysed, span, pointer, MAX_DEPTH) == Some(bytes.into()))
        .then(|| Self { bytes, may_collide: stride.is_none_or(|stride| stride % CACHE_WAY_PART == 0) })
    }
}

/// How much a value seems to grow on each trip of a loop.
fn advance(analysed: &Analysed, span: LoopSpan, value: Value, depth: u32) -> Option<i64> {
    if !span.contains(analysed.homes[value]) {
        return Some(0);
    }
    let (function, inst) = (analysed.function, &analysed.function[value]);
    let of = |index: usize| advance(analysed, span, inst.args[index], depth.checked_sub(1)?);
    match inst.op {
        Op::Param => function.as_signed_constant(analysed.step_of(value)?),
        Op::Cast(_) => of(0),
        Op::PtrAdd | Op::Binary(BinaryOp::Add) => of(0)?.checked_add(of(1)?),
        Op::Binary(BinaryOp::Mul) => of(0)?.checked_mul(function.as_signed_constant(inst.args[1])?),
        Op::Binary(BinaryOp::Shl) => of(0)?.checked_mul(1 << (function.as_constant(inst.args[1])? % 32)),
        _ => None,
    }
}
