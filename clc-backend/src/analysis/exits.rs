//! The comparisons that decide whether a loop goes on.

use clc_ir::{BinaryOp, Comparison, Function, Op, Terminator, UnaryOp, Value};

use super::{LoopSpan, Order, OrderPlace};

/// How many of a loop's conditions, and of their parts, are looked at.
const MAX_CONDITIONS: usize = 16;

/// A comparison that has this outcome in every round but the last.
#[derive(Clone, Copy)]
pub(super) struct Test {
    pub comparison: Comparison,
    pub operands: [Value; 2],
    pub holds: bool,
    /// Of the branch that it decides.
    pub place: OrderPlace,
}

/// The tests that every round passes, which are in the latch's dominators. The earliest come first. `stands_for` may
/// give another condition in the place of one.
pub(super) fn tests_of(
    function: &Function,
    order: &Order,
    span: LoopSpan,
    stands_for: impl Fn(Value) -> Option<Value>,
) -> Vec<Test> {
    let mut conditions: Vec<(Value, bool, OrderPlace)> = Vec::new();
    for (place, block) in order.passed_in_every_round(span).filter_map(|place| Some((place, order.block(place)?))) {
        if let Terminator::Branch(condition, edges) = &function[block].terminator {
            let stays = edges.each_ref().map(|edge| span.contains(order.place(edge.block)));
            conditions.extend((stays[0] != stays[1]).then_some((*condition, stays[0], place)));
        }
    }
    let mut tests = Vec::new();
    for _ in 0..MAX_CONDITIONS {
        let Some((condition, holds, place)) = conditions.pop() else { break };
        let inst = &function[condition];
        match (inst.op, holds) {
            (Op::Unary(UnaryOp::Not), _) => conditions.push((inst.args[0], !holds, place)),
            (Op::Binary(BinaryOp::And), true) | (Op::Binary(BinaryOp::Or), false) => {
                conditions.extend(inst.args.iter().map(|&arg| (arg, holds, place)));
            }
            (Op::Compare(comparison), _) => {
                tests.push(Test { comparison, operands: [inst.args[0], inst.args[1]], holds, place });
            }
            _ => conditions.extend(stands_for(condition).map(|other| (other, holds, place))),
        }
    }
    tests
}
