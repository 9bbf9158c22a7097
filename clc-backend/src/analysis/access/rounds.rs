//! How an access moves from one round of its loop to the next. These are guesses, which only bear on speed.

use clc_ir::{AddressSpace, BinaryOp, Op, Value};
use smallvec::SmallVec;

use crate::analysis::{Analysed, Sum};

/// The processor's own prefetcher follows shorter steps.
const FAR: u64 = 1024;
/// Work-items that lie no further apart than this have their fields interleaved.
const NEAR: u64 = 64;
/// Lines that lie a multiple of this apart compete for a few places in the cache.
const CACHE_WAY_PART: i64 = 1024;
const MAX_FACTORS: usize = 3;

/// What each round adds to an address: `bytes` times the `factors`, which the loop does not change.
#[derive(Clone)]
pub(crate) struct Leap {
    pub bytes: i64,
    pub factors: SmallVec<[Value; MAX_FACTORS]>,
}

impl Leap {
    pub(super) fn of(analysed: &Analysed, access: Value) -> Option<Self> {
        let (function, span) = (analysed.function, analysed.loop_of(access)?);
        let moves = |value: Value| span.contains(analysed.homes[value]);
        let mut leap = Self { bytes: 1, factors: SmallVec::new() };
        let mut value = function[access].args[0];
        while leap.factors.len() < MAX_FACTORS {
            let sum = Sum::roughly(function, value, moves);
            let mut moving =
                sum.root.map(|root| (root, 1)).into_iter().chain(sum.terms).filter(|&(term, _)| moves(term));
            let (Some((term, factor)), None) = (moving.next(), moving.next()) else { return None };
            leap.bytes = leap.bytes.checked_mul(factor)?;
            let (by, inner) = match (function[term].op, &function[term].args[..]) {
                (Op::Param, _) if analysed.homes[term] == span.header => (analysed.step_of(term)?, None),
                (Op::Binary(BinaryOp::Mul), &[inner, by] | &[by, inner]) if !moves(by) => (by, Some(inner)),
                _ => return None,
            };
            match function.as_signed_constant(by) {
                Some(by) => leap.bytes = leap.bytes.checked_mul(by)?,
                None => leap.factors.push(by),
            }
            let Some(inner) = inner else { return Some(leap) };
            value = inner;
        }
        None
    }

    /// Whether it is that of a grid-stride loop or of a walk down a column, which the processor would not foresee.
    pub(super) fn needs_prefetch(&self, analysed: &Analysed, access: Value) -> bool {
        let (inst, shapes) = (&analysed.function[access], &analysed.shapes);
        let is_far_memory = match analysed.function.ty(inst.args[0]).space() {
            Some(AddressSpace::Global) => true,
            Some(AddressSpace::Constant | AddressSpace::Local | AddressSpace::Private | AddressSpace::Generic)
            | None => false,
        };
        is_far_memory
            && !analysed.program.is_in_strips
            && inst.op.reads_memory()
            && shapes.get(inst.args[0]).stride().is_some_and(|stride| stride > 0)
            && self.factors.iter().all(|&factor| shapes.get(factor).is_uniform())
            && (!self.factors.is_empty() || self.bytes.unsigned_abs() >= FAR)
    }
}

/// Each work-item walks through memory of its own, such as a row of a matrix.
#[derive(Clone, Copy)]
pub(crate) struct RowWalk {
    /// What the access and its neighbours cover in each round.
    pub bytes: u32,
    /// Whether the rows may push each other out of the cache.
    pub may_collide: bool,
}

impl RowWalk {
    /// `stride` is the address's from lane to lane.
    pub(super) fn find(leap: &Leap, bytes: u32, stride: Option<i64>) -> Option<Self> {
        let is_walk = leap.factors.is_empty() && leap.bytes.unsigned_abs() == u64::from(bytes);
        (is_walk && stride.is_none_or(|stride| stride.unsigned_abs() > NEAR))
            .then(|| Self { bytes, may_collide: stride.is_none_or(|stride| stride % CACHE_WAY_PART == 0) })
    }
}
