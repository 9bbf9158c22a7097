//! How many rounds a loop makes at most.

use clc_ir::{BinaryOp, CastOp, Comparison, Function, Op, Scalar, Terminator, UnaryOp, Value};

use super::interval::{Expressions, Inputs, Interval};
use crate::flow::{Order, Place};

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

impl Rounds {
    pub fn of(
        function: &Function,
        order: &Order,
        index: usize,
        inputs: &mut Inputs,
        expressions: &mut Expressions,
    ) -> Option<Self> {
        let span = order.loops[index];
        let header = order.block(span.header)?;
        let edge_from =
            |place: Place| function[order.block(place)?].terminator.edges().iter().find(|edge| edge.block == header);
        let (entry, back) = (edge_from(order.parent(span.header))?, edge_from(span.end - 1)?);

        // The tests that every round passes are in the latch's dominators.
        let dominators =
            std::iter::successors(Some(span.end - 1), |&place| (place != span.header).then(|| order.parent(place)));
        let mut conditions: Vec<(Value, bool)> = Vec::new();
        for block in dominators.filter_map(|place| order.block(place)) {
            if let Terminator::Branch(condition, edges) = &function[block].terminator {
                let stays = edges.each_ref().map(|edge| span.contains(order.place(edge.block)));
                conditions.extend((stays[0] != stays[1]).then_some((*condition, stays[0])));
            }
        }
        for _ in 0..16 {
            let (condition, holds) = conditions.pop()?;
            let inst = &function[condition];
            match (inst.op, holds) {
                (Op::Unary(UnaryOp::Not), _) => conditions.push((inst.args[0], !holds)),
                (Op::Binary(BinaryOp::And), true) | (Op::Binary(BinaryOp::Or), false) => {
                    conditions.extend(inst.args.iter().map(|&arg| (arg, holds)));
                }
                (Op::Compare(comparison), _) => {
                    for (side, (number, &counter)) in
                        function[header].params.iter().enumerate().flat_map(|param| [(0, param), (1, param)])
                    {
                        let (tested, next) = (widened_from(function, inst.args[side]), back.args[number]);
                        let Some((relation, is_signed)) = relation(comparison, holds, side == 1) else { continue };
                        let Op::Binary(op) = function[next].op else { continue };
                        if function[next].args[0] != counter
                            || tested != counter && tested != next
                            || !function.ty(counter).scalar.is_int()
                        {
                            continue;
                        }
                        let [start, by, limit] = [entry.args[number], function[next].args[1], inst.args[1 - side]]
                            .map(|value| inputs.expression(value, expressions));
                        let tests_next = tested == next;
                        if !tests_next {
                            inputs.assume_between(counter, [start, limit], expressions);
                        }
                        // An extended counter compares alike either way only while it is not negative.
                        let is_signed = is_signed && tested == inst.args[side];
                        return Some(Self {
                            scalar: function.ty(counter).scalar,
                            start,
                            step: (op, by),
                            relation,
                            is_signed,
                            limit,
                            tests_next,
                        });
                    }
                }
                _ => {}
            }
        }
        None
    }

    pub fn evaluate(&self, intervals: &[Interval]) -> Option<f64> {
        let [start, by, limit] = [self.start, self.step.1, self.limit].map(|index| intervals[index]);
        let all = Interval::all(self.scalar);
        let lowest = if self.is_signed { all.low } else { 0 };
        let is_fixed = |interval: Interval, value: i64| interval.low == value && interval.high == value;
        if start.low < lowest || limit.low < lowest {
            return None;
        }
        let by = match self.step.0 {
            BinaryOp::Sub => Interval { low: by.high.checked_neg()?, high: by.low.checked_neg()? },
            _ => by,
        };
        let steps = |distance: Option<i64>, by: i64| Some((distance?.max(0) / by) as f64 + 2.0);
        let bits = f64::from(self.scalar.bits());
        let first = i64::from(self.tests_next);
        match (self.step.0, self.relation) {
            (BinaryOp::Add | BinaryOp::Sub, Relation::Below { .. }) if by.low > 0 => {
                let does_not_wrap = limit.high.max(start.high).checked_add(by.high)? <= all.high;
                steps(limit.high.checked_sub(start.low).filter(|_| does_not_wrap), by.low)
            }
            (BinaryOp::Add | BinaryOp::Sub, Relation::Above { or_equal }) if by.high < 0 => {
                let last = limit.low.checked_add(i64::from(!or_equal))?.min(if self.tests_next {
                    start.low
                } else {
                    i64::MAX
                });
                steps(
                    start
                        .high
                        .checked_sub(limit.low)
                        .filter(|_| last.checked_add(by.low).is_some_and(|past| past >= lowest)),
                    -by.high,
                )
            }
            // The limit must be one value, or the counter could miss it.
            (BinaryOp::Add | BinaryOp::Sub, Relation::Differs) if limit.low == limit.high => {
                let up = limit.low.checked_sub(start.high)? >= first && is_fixed(by, 1);
                let down = start.low.checked_sub(limit.low)? >= first && is_fixed(by, -1);
                steps((up || down).then(|| limit.low.abs_diff(start.low).max(limit.low.abs_diff(start.high)) as i64), 1)
            }
            (BinaryOp::LShr | BinaryOp::AShr, Relation::Above { .. } | Relation::Differs)
                if by.low > 0 && (by.high as f64) < bits =>
            {
                let stops_at_zero = match self.relation {
                    Relation::Above { or_equal } => limit.low >= i64::from(or_equal),
                    _ => is_fixed(limit, 0),
                };
                (stops_at_zero && start.low >= 0).then(|| f64::from(66 - start.high.leading_zeros()))
            }
            (BinaryOp::Shl, Relation::Below { .. }) if by.low > 0 && (by.high as f64) < bits && start.low > 0 => {
                (limit.high.max(start.high) <= all.high >> by.high).then(|| f64::from(66 - limit.high.leading_zeros()))
            }
            _ => None,
        }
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
