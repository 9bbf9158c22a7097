//! Finds the loops that only another work-item could end, such as `while (!*flag) ++*count;`.
//!
//! The source should have said `volatile`. Other compilers cannot tell its buffers apart, though, so there such a loop
//! reads its flag afresh on each trip, and ends.

use rustc_hash::FxHashSet;

use super::flow::Flow;
use super::loops::Loop;
use crate::{BinaryOp, Function, Op, Terminator, UnaryOp, Value};

/// How many values are looked at for each loop. One that is not understood by then may wait.
const MAX_STEPS: usize = 512;

/// Whether no exit of a loop is decided by what the loop itself changes from trip to trip.
pub(crate) fn may_wait(function: &Function, flow: &Flow, id: Loop) -> bool {
    let changing = function[flow.loops.header(id)].params.iter().copied().collect();
    let mut search = Search { function, changing, steps_left: MAX_STEPS };
    !flow.loops.exits(id, function).any(|(block, index)| match function[block].terminator {
        Terminator::Branch(condition, _) => {
            // An exit that some trips avoid may itself be behind the flag.
            let mut latches =
                flow.cfg.predecessors(flow.loops.header(id)).iter().filter(|&&from| flow.loops.contains(id, from));
            search.take_step()
                && latches.all(|&latch| flow.dominators.dominates(block, latch))
                && search.may_become(condition, index == 0)
        }
        _ => false,
    })
}

struct Search<'f> {
    function: &'f Function,
    changing: FxHashSet<Value>,
    steps_left: usize,
}

impl Search<'_> {
    fn take_step(&mut self) -> bool {
        self.steps_left = self.steps_left.saturating_sub(1);
        self.steps_left > 0
    }

    /// Whether the loop's own progress can give a condition that outcome.
    fn may_become(&mut self, condition: Value, outcome: bool) -> bool {
        let inst = &self.function[condition];
        match (inst.op, outcome) {
            _ if !self.take_step() => false,
            (Op::Unary(UnaryOp::Not), _) => self.may_become(inst.args[0], !outcome),
            (Op::Binary(BinaryOp::And), true) | (Op::Binary(BinaryOp::Or), false) => {
                inst.args.iter().all(|&arg| self.may_become(arg, outcome))
            }
            (Op::Binary(BinaryOp::And | BinaryOp::Or), _) => inst.args.iter().any(|&arg| self.may_become(arg, outcome)),
            _ => self.changes(condition),
        }
    }

    fn changes(&mut self, value: Value) -> bool {
        let mut nearest_first = std::collections::VecDeque::from([value]);
        while let Some(value) = nearest_first.pop_front().filter(|_| self.take_step()) {
            if self.changing.contains(&value) {
                return true;
            }
            nearest_first.extend(&self.function[value].args);
        }
        false
    }
}
