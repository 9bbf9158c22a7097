//! The ways out of a loop: those whose trip can be worked out beforehand, and those that must be watched.

use clc_ir::{BinaryOp, Block, Comparison, Function, Op, Scalar, Terminator, UnaryOp, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::body::Body;
use super::linear::{Forms, Linear};

/// Of `&&`, `||` and `!` in one condition.
const MAX_DEPTH: u32 = 3;

/// The loop goes on only while `low` and `high`, which draw closer with each trip, compare like this.
pub(crate) struct Limit {
    pub low: Linear,
    pub high: Linear,
    pub comparison: Comparison,
    pub scalar: Scalar,
}

impl Limit {
    /// By how much they draw closer.
    pub fn pace(&self) -> u64 {
        (self.low.stride - self.high.stride) as u64
    }

    pub fn is_strict(&self) -> bool {
        self.comparison == self.comparison.strict()
    }
}

/// A branch with an edge that leaves the loop.
#[derive(Clone, Copy)]
pub(crate) struct Exit {
    /// The number of its other edge.
    pub stays: usize,
    /// Whether a trip within the limits may leave here.
    pub is_watched: bool,
}

pub(crate) struct Exits {
    pub by_block: FxHashMap<Block, Exit>,
    pub limits: Vec<Limit>,
}

impl Exits {
    /// None if some trips go round without passing every exit.
    pub(super) fn of(function: &Function, body: &Body, forms: &mut Forms) -> Option<Self> {
        let inside: FxHashSet<Block> = body.blocks.iter().copied().collect();
        let mut this = Self { by_block: FxHashMap::default(), limits: Vec::new() };
        for &block in &body.blocks {
            let Terminator::Branch(condition, edges) = &function[block].terminator else { continue };
            let Some(leaves) = edges.iter().position(|edge| !inside.contains(&edge.block)) else { continue };
            if !body.is_certain(block) {
                return None;
            }
            let is_watched = !this.add_limits(function, forms, *condition, leaves == 1, MAX_DEPTH);
            this.by_block.insert(block, Exit { stays: 1 - leaves, is_watched });
        }
        Some(this)
    }

    /// The loop goes on while `condition` is `wanted`. Says whether the new limits make sure of that.
    fn add_limits(
        &mut self,
        function: &Function,
        forms: &mut Forms,
        condition: Value,
        wanted: bool,
        depth: u32,
    ) -> bool {
        let inst = &function[condition];
        let mut part =
            |index: usize, wanted: bool| self.add_limits(function, forms, inst.args[index], wanted, depth - 1);
        match (inst.op, wanted) {
            (Op::Unary(UnaryOp::Not), _) if depth > 0 => part(0, !wanted),
            (Op::Binary(BinaryOp::And), true) | (Op::Binary(BinaryOp::Or), false) if depth > 0 => {
                part(0, wanted) & part(1, wanted)
            }
            (Op::Compare(comparison), _) => {
                let sense = if wanted { Some((comparison, false)) } else { comparison.inverse() };
                let limit = sense.and_then(|(comparison, swaps)| {
                    let operands = [swaps, !swaps].map(|index| inst.args[usize::from(index)]);
                    limit(function, forms, comparison, operands)
                });
                limit.map(|limit| self.limits.push(limit)).is_some()
            }
            _ => false,
        }
    }

    pub fn is_watched(&self, block: Block) -> bool {
        self.by_block.get(&block).is_some_and(|exit| exit.is_watched)
    }
}

fn limit(function: &Function, forms: &mut Forms, comparison: Comparison, [low, high]: [Value; 2]) -> Option<Limit> {
    let scalar = Some(function.ty(low).scalar).filter(|scalar| scalar.is_int() || scalar.is_ptr())?;
    let (mut low, mut high) = (forms.of(low)?, forms.of(high)?);
    let closes = match comparison {
        Comparison::Ne => {
            if low.stride < high.stride {
                std::mem::swap(&mut low, &mut high);
            }
            true
        }
        // Neither can wrap without passing the other.
        Comparison::SLt | Comparison::SLe | Comparison::ULt | Comparison::ULe => low.stride >= 0 && high.stride <= 0,
        _ => false,
    };
    (closes && low.stride > high.stride).then(|| Limit { low, high, comparison, scalar: Scalar::int(scalar.bits()) })
}
