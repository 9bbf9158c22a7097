//! How many rounds a loop makes at most.

use clc_ir::{BinaryOp, CastOp, Comparison, Function, Op, Scalar, Value};

use super::interval::{Expressions, Inputs, Interval};
use crate::analysis::exits::tests_of;
use crate::analysis::{LoopSpan, Order};

/// The round that reaches the limit, and the one whose test fails.
const SPARE_ROUNDS: f64 = 2.0;

/// A loop that goes on only while its counter stands in `relation` to `limit`. The rest are expressions.
pub(super) struct Rounds {
    scalar: Scalar,
    start: usize,
    /// What each round does to the counter, and with what.
    step: (BinaryOp, usize),
    relation: Relation,
    is_signed: bool,
    limit: usize,
    /// Whether it is the next round's counter that is tested.
    tests_next: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Relation {
    Below { or_equal: bool },
    Above { or_equal: bool },
    Differs,
}

/// An integer parameter of a loop's header, which each round changes by one operation.
struct Counter {
    value: Value,
    start: Value,
    next: Value,
    step: (BinaryOp, Value),
}

fn counters_of(function: &Function, order: &Order, span: LoopSpan) -> Option<Vec<Counter>> {
    let (header, entry, back) = order.loop_edges(function, span)?;
    let counter = |(number, &value): (usize, &Value)| {
        let (start, next) = (entry.args[number], back.args[number]);
        let (Op::Binary(op), &[changed, by]) = (function[next].op, &function[next].args[..]) else { return None };
        (changed == value && function.ty(value).scalar.is_int()).then_some(Counter {
            value,
            start,
            next,
            step: (op, by),
        })
    };
    Some(function[header].params.iter().enumerate().filter_map(counter).collect())
}

impl Rounds {
    pub fn of(
        function: &Function,
        order: &Order,
        index: usize,
        inputs: &mut Inputs,
        expressions: &mut Expressions,
    ) -> Option<Self> {
        let span = order.loops[index];
        let counters = counters_of(function, order, span)?;
        for test in tests_of(function, order, span, |_| None) {
            for (counter, side) in counters.iter().flat_map(|counter| [(counter, 0), (counter, 1)]) {
                let Some((relation, is_signed)) = relation(test.comparison, test.holds, side == 1) else { continue };
                let tested = widened_from(function, test.operands[side]);
                if tested != counter.value && tested != counter.next {
                    continue;
                }
                let [start, by, limit] = [counter.start, counter.step.1, test.operands[1 - side]]
                    .map(|value| inputs.expression(value, expressions));
                let tests_next = tested == counter.next;
                // An inner loop that comes before the test also sees the counter once it has passed the limit.
                let guards_inner_loops = order.loops.get(index + 1).is_none_or(|next| next.header > test.place);
                if !tests_next && guards_inner_loops {
                    inputs.assume_between(counter.value, [start, limit], expressions);
                }
                // An extended counter compares alike either way only while it is not negative.
                let is_signed = is_signed && tested == test.operands[side];
                let (scalar, step) = (function.ty(counter.value).scalar, (counter.step.0, by));
                return Some(Self { scalar, start, step, relation, is_signed, limit, tests_next });
            }
        }
        None
    }

    pub fn evaluate(&self, intervals: &[Interval]) -> Option<f64> {
        let [start, by, limit] = [self.start, self.step.1, self.limit].map(|index| intervals[index]);
        let mut safe = Interval::all(self.scalar);
        if !self.is_signed {
            safe.low = 0;
        }
        if start.low < safe.low || limit.low < safe.low {
            return None;
        }
        match self.step.0 {
            BinaryOp::Add => self.by_adding(start, by, limit, safe),
            BinaryOp::Sub => {
                let negated = Interval { low: by.high.checked_neg()?, high: by.low.checked_neg()? };
                self.by_adding(start, negated, limit, safe)
            }
            _ => self.by_shifting(start, by, limit, safe),
        }
    }

    /// The counter must stay within `safe`, or it would wrap.
    fn by_adding(&self, start: Interval, by: Interval, limit: Interval, safe: Interval) -> Option<f64> {
        let (distance, least_step) = match self.relation {
            Relation::Below { .. } if by.low > 0 => {
                let furthest = limit.high.max(start.high).checked_add(by.high)?;
                (limit.high.checked_sub(start.low).filter(|_| furthest <= safe.high)?, by.low)
            }
            Relation::Above { or_equal } if by.high < 0 => {
                let last_passed = limit.low.checked_add(i64::from(!or_equal))?;
                let last_stepped = if self.tests_next { last_passed.min(start.low) } else { last_passed };
                let furthest = last_stepped.checked_add(by.low)?;
                (start.high.checked_sub(limit.low).filter(|_| furthest >= safe.low)?, by.high.checked_neg()?)
            }
            // The limit must be one value that the counter can hold, or the counter could miss it.
            Relation::Differs if limit.low == limit.high && limit.high <= safe.high => {
                let (below, above) = (limit.low.checked_sub(start.high)?, start.low.checked_sub(limit.low)?);
                let least = i64::from(self.tests_next);
                let reaches = (by.is_exactly(1) && below >= least) || (by.is_exactly(-1) && above >= least);
                let spread = start.high.checked_sub(start.low)?;
                (below.max(above).checked_add(spread).filter(|_| reaches)?, 1)
            }
            _ => return None,
        };
        Some((distance.max(0) / least_step) as f64 + SPARE_ROUNDS)
    }

    fn by_shifting(&self, start: Interval, by: Interval, limit: Interval, safe: Interval) -> Option<f64> {
        if by.low <= 0 || by.high >= self.scalar.bits().into() {
            return None;
        }
        let (ends, largest) = match (self.step.0, self.relation) {
            (BinaryOp::LShr | BinaryOp::AShr, Relation::Above { or_equal }) => {
                (start.low >= 0 && limit.low >= i64::from(or_equal), start.high)
            }
            (BinaryOp::LShr | BinaryOp::AShr, Relation::Differs) => (start.low >= 0 && limit.is_exactly(0), start.high),
            (BinaryOp::Shl, Relation::Below { .. }) => {
                (start.low > 0 && limit.high.max(start.high) <= safe.high >> by.high, limit.high)
            }
            _ => return None,
        };
        ends.then(|| f64::from(i64::BITS - largest.leading_zeros()) + SPARE_ROUNDS)
    }
}

fn widened_from(function: &Function, value: Value) -> Value {
    match function[value].op {
        Op::Cast(CastOp::SignExtend | CastOp::ZeroExtend) => function[value].args[0],
        _ => value,
    }
}

/// How the counter stands to the other operand while a comparison `holds` or fails, and whether that is signed.
fn relation(comparison: Comparison, holds: bool, is_on_right: bool) -> Option<(Relation, bool)> {
    let (or_equal, is_signed) = match comparison {
        Comparison::Eq | Comparison::Ne => {
            return (holds == (comparison == Comparison::Ne)).then_some((Relation::Differs, true));
        }
        Comparison::SLt => (false, true),
        Comparison::SLe => (true, true),
        Comparison::ULt => (false, false),
        Comparison::ULe => (true, false),
        _ => return None,
    };
    let or_equal = or_equal == holds;
    Some((if holds != is_on_right { Relation::Below { or_equal } } else { Relation::Above { or_equal } }, is_signed))
}
