//! Recognises the parameters of a loop that move one way, which bounds their values.

use super::cfg::Cfg;
use super::loops::{Loop, Loops};
use super::range::Range;
use super::uses::edges_to;
use crate::{BinaryOp, Block, Comparison, Flags, Function, Op, Terminator, Value};

/// The value that every back edge gives a parameter of the header.
pub(crate) fn next_value(function: &Function, cfg: &Cfg, header: Block, index: usize) -> Option<Value> {
    let latches = cfg.predecessors(header).iter().filter(|&&from| cfg.is_retreating(from, header));
    let mut args = latches.flat_map(|&from| edges_to(function, from, header)).map(|edge| edge.args[index]);
    args.next().filter(|&next| args.all(|arg| arg == next))
}

/// Whether a parameter of a header only ever moves towards 0, as the stride of a tree reduction does.
pub(crate) fn shrinks(function: &Function, cfg: &Cfg, header: Block, index: usize) -> bool {
    use BinaryOp::{AShr, And, LShr, UDiv};
    next_value(function, cfg, header, index).is_some_and(|next| {
        let inst = &function[next];
        matches!(inst.op, Op::Binary(LShr | AShr | UDiv | And)) && inst.args[0] == function[header].params[index]
    })
}

/// A parameter that moves by a constant step, and that the header compares with a fixed bound.
pub(crate) struct Counter {
    pub param: Value,
    /// What every back edge gives the parameter: itself plus `step`.
    pub next: Value,
    pub step: i64,
    /// Defined before the loop.
    pub bound: Value,
    /// The loop goes on while `param` is less than `bound` in this sense or, for a negative step, the reverse.
    pub comparison: Comparison,
}

impl Counter {
    pub fn find(function: &Function, cfg: &Cfg, loops: &Loops, id: Loop) -> Option<Self> {
        let header = loops.header(id);
        let data = &function[header];
        let Terminator::Branch(condition, [first, second]) = &data.terminator else { return None };
        let Op::Compare(comparison) = function[*condition].op else { return None };
        let (comparison, swap) = match (loops.contains(id, first.block), loops.contains(id, second.block)) {
            (true, false) => (comparison, false),
            (false, true) => comparison.inverse()?,
            _ => return None,
        };
        let [low, high] = [swap, !swap].map(|index| function[*condition].args[usize::from(index)]);
        let index = data.params.iter().position(|&param| param == low || param == high)?;
        let param = data.params[index];
        let bound = if param == low { high } else { low };
        let next = next_value(function, cfg, header, index)?;
        let (_, step) = function.as_binary(next, BinaryOp::Add).filter(|&(addend, _)| addend == param)?;
        let step = function.as_signed_constant(step)?;
        // Of the loop's blocks, only the header dominates the comparison.
        let is_fixed = !data.params.contains(&bound) && !data.insts.contains(&bound);
        let is_order = matches!(comparison, Comparison::SLt | Comparison::SLe | Comparison::ULt | Comparison::ULe);
        let approaches = if param == low { step > 0 } else { step < 0 };
        (is_fixed && is_order && approaches).then_some(Self { param, next, step, bound, comparison })
    }

    pub fn is_signed(&self) -> bool {
        matches!(self.comparison, Comparison::SLt | Comparison::SLe)
    }

    /// The parameter's range, from those of its first value and of the bound.
    pub fn range(&self, function: &Function, start: Range, bound: Range) -> Option<Range> {
        let scalar = function.ty(self.param).scalar;
        let limits = Range::full(scalar);
        if !self.is_signed() && !start.union(bound).is_non_negative() {
            return None;
        }
        let strictness = i128::from(self.comparison == self.comparison.strict());
        let (mut min, mut max) = (i128::from(start.min), i128::from(start.max));
        if self.step > 0 {
            max = max.max(i128::from(bound.max) - strictness + i128::from(self.step));
        } else {
            min = min.min(i128::from(bound.min) + strictness + i128::from(self.step));
        }
        if self.is_signed() && function[self.next].flags.contains(Flags::NO_SIGNED_WRAP) {
            (min, max) = (min.max(limits.min.into()), max.min(limits.max.into()));
        }
        let low_zeros = (start.bits | self.step as u64).trailing_zeros();
        (self.is_signed() || min >= 0).then(|| Range::new(scalar, min, max, u64::MAX << low_zeros))
    }
}
