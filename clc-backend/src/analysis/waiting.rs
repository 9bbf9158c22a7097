//! Whether a work-item may wait for another, as at a lock.
//!
//! The lanes of a vector leave a loop together, so the lane that took a lock would wait for those that wait for it. A
//! kernel that may wait therefore runs one work-item at a time, in order, or its sub-groups take turns.
//! Every loop is taken to wait unless it is shown
//! not to, in one of three ways:
//!
//! - Nothing that others can write has a say in when it ends, and something that it changes itself has.
//! - It goes on only after a compare-and-swap of a fresh value has failed, so each round lets some lane out.
//! - It goes on only while the ticket that it draws from a rising counter is below a limit.

use std::cell::LazyCell;

use clc_ir::analysis::{Aliases, Effects, Summaries};
use clc_ir::{
    AddressSpace, AtomicOp, CastOp, Comparison, Flags, Function, Op, SecondaryMap, Terminator, Value, passes,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::exits::{Test, tests_of};
use super::{LoopSpan, Order, OrderPlace};
use crate::base::{Code, instructions, is_real_address};

/// Each asks more than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Waiting {
    Never,
    /// A loop with a barrier may wait for an earlier group, so groups must start in order.
    ForGroups,
    ForItems,
}

impl Waiting {
    /// The functions have canonical loops, and still have their slots.
    pub fn of(code: &Code, summaries: &Summaries, overlap_classes: &[u32], is_optimised: bool) -> Self {
        if !summaries.summarise(&code.kernel).stores.iter().any(AddressSpace::is_shared) {
            return Self::Never;
        }
        let of_function = |(index, function): (usize, &Function)| {
            let classes = (index == 0).then_some(overlap_classes);
            if is_optimised {
                return Self::of_function(function, summaries, classes);
            }
            // Variables in memory would hide what depends on what.
            let mut promoted = function.clone();
            passes::promote(&mut promoted);
            passes::simplify(&mut promoted);
            passes::canonicalise_loops(&mut promoted);
            Self::of_function(&promoted, summaries, classes)
        };
        code.functions().enumerate().map(of_function).max().unwrap_or(Self::Never)
    }

    fn of_function(function: &Function, summaries: &Summaries, classes: Option<&[u32]>) -> Self {
        let order = &Order::of(function);
        if order.loops.is_empty() || order.is_deep() {
            return if order.loops.is_empty() { Self::Never } else { Self::ForItems };
        }
        let effects = Effects { aliases: Aliases::new(function, &function.reverse_postorder(), classes), summaries };
        let writes = LazyCell::new(|| effects.writes_of(function, instructions(function)));
        let surroundings = Surroundings {
            function,
            order,
            effects: &effects,
            homes: order.homes(function),
            next_values: order.next_values(function),
            // A callee does not show what the rest of the kernel writes.
            is_written: &|pointer| classes.is_none() || effects.may_write(function, &writes, pointer),
        };
        order.loops.iter().map(|&span| Loop { around: &surroundings, span }.waiting()).max().unwrap_or(Self::Never)
    }
}

struct Surroundings<'a> {
    function: &'a Function,
    order: &'a Order,
    effects: &'a Effects<'a>,
    homes: SecondaryMap<Value, OrderPlace>,
    next_values: FxHashMap<Value, Value>,
    /// Whether the kernel may write what a pointer leads to.
    is_written: &'a dyn Fn(Value) -> bool,
}

struct Loop<'a> {
    around: &'a Surroundings<'a>,
    span: LoopSpan,
}

impl Loop<'_> {
    fn waiting(&self) -> Waiting {
        let Surroundings { function, order, .. } = *self.around;
        let synchronises = self.insts().any(|value| self.synchronises(value));
        let every_round: FxHashSet<OrderPlace> = order.passed_in_every_round(self.span).collect();
        let mut always_run = every_round.iter().filter_map(|&place| order.block(place));
        if always_run.any(|block| function[block].insts.iter().any(|&value| function[value].op == Op::Barrier)) {
            return if synchronises { Waiting::ForGroups } else { Waiting::Never };
        }
        let deciding = self.deciding_values(&every_round);
        let is_heard = synchronises && deciding.iter().any(|&value| self.may_hear_others(value));
        let ends_alone = !is_heard && self.has_counter_among(&deciding);
        let tests = || tests_of(function, order, self.span, |flag| self.next_value(flag));
        match ends_alone || tests().iter().any(|test| self.is_retry(test) || self.is_ticket(test)) {
            true => Waiting::Never,
            false => Waiting::ForItems,
        }
    }

    fn insts(&self) -> impl Iterator<Item = Value> {
        let blocks = (self.span.header..self.span.end).filter_map(|place| self.around.order.block(place));
        blocks.flat_map(|block| self.around.function[block].insts.iter().copied())
    }

    fn is_inside(&self, value: Value) -> bool {
        self.span.contains(self.around.homes[value])
    }

    /// For a parameter of this loop's header.
    fn next_value(&self, value: Value) -> Option<Value> {
        self.around.next_values.get(&value).copied().filter(|_| self.around.homes[value] == self.span.header)
    }

    /// Whether what others have written may show after it.
    fn synchronises(&self, value: Value) -> bool {
        let (function, inst) = (self.around.function, &self.around.function[value]);
        match inst.op {
            Op::Atomic(_) | Op::Fence(_) => true,
            Op::Call(callee) => self.around.effects.summaries[callee].may_hear_others(),
            _ => {
                inst.flags.contains(Flags::VOLATILE)
                    && function.ty(inst.args[0]).space().is_some_and(AddressSpace::is_shared)
            }
        }
    }

    /// In a loop that synchronises. An answer may also have been put aside in private memory.
    fn may_hear_others(&self, value: Value) -> bool {
        let (function, inst) = (self.around.function, &self.around.function[value]);
        match inst.op {
            Op::Atomic(_) => true,
            Op::Call(callee) => self.around.effects.summaries[callee].loads.iter().next().is_some(),
            Op::Load(_) => match function.ty(inst.args[0]).space() {
                Some(AddressSpace::Global | AddressSpace::Local) => (self.around.is_written)(inst.args[0]),
                Some(AddressSpace::Private | AddressSpace::Generic) | None => true,
                Some(AddressSpace::Constant) => false,
            },
            _ => false,
        }
    }

    /// The loop's values that have a say in whether it is left.
    fn deciding_values(&self, every_round: &FxHashSet<OrderPlace>) -> FxHashSet<Value> {
        let Surroundings { function, order, .. } = *self.around;
        let (mut exits, mut other_branches, mut is_behind_branch) = (Vec::new(), Vec::new(), false);
        let mut joined: FxHashMap<Value, Vec<Value>> = FxHashMap::default();
        for place in self.span.header..self.span.end {
            let Some(terminator) = order.block(place).map(|block| &function[block].terminator) else { continue };
            for edge in terminator.edges() {
                let pairs = function[edge.block].params.iter().zip(&edge.args);
                pairs.for_each(|(&param, &arg)| joined.entry(param).or_default().push(arg));
            }
            if let Terminator::Branch(condition, _) = *terminator {
                let leaves = order.successors(function, place).any(|target| !self.span.contains(target));
                is_behind_branch |= leaves && !every_round.contains(&place);
                if leaves { &mut exits } else { &mut other_branches }.push(condition);
            }
        }
        let (mut found, mut pending) = (FxHashSet::default(), exits);
        loop {
            // Which way a join was reached, or whether an exit was, may follow from any branch.
            if is_behind_branch {
                pending.append(&mut other_branches);
            }
            let Some(value) = pending.pop() else { return found };
            if self.is_inside(value) && found.insert(value) {
                pending.extend(function[value].args.iter().chain(joined.get(&value).into_iter().flatten()));
                is_behind_branch |= function[value].op == Op::Param && self.next_value(value).is_none();
            }
        }
    }

    /// Whether one of the values is state that the loop changes: it follows from an earlier round's, as a counter does.
    fn has_counter_among(&self, values: &FxHashSet<Value>) -> bool {
        let function = self.around.function;
        let mut pending: Vec<Value> = values.iter().filter_map(|&value| self.next_value(value)).collect();
        let mut seen = FxHashSet::default();
        while let Some(value) = pending.pop() {
            if self.is_inside(value) && seen.insert(value) {
                if function[value].op == Op::Param {
                    return true;
                }
                pending.extend(&function[value].args);
            }
        }
        // The state may be in private memory, which nobody else writes.
        let reads_own = |&value: &Value| match function[value].op {
            Op::Load(_) => !is_real_address(function.ty(function[value].args[0])),
            Op::Call(_) => function[value]
                .args
                .iter()
                .any(|&arg| function.ty(arg).scalar.is_ptr() && !is_real_address(function.ty(arg))),
            _ => false,
        };
        values.iter().any(reads_own) && !values.iter().any(|&value| self.reads_fixed_address(value))
    }

    fn reads_fixed_address(&self, value: Value) -> bool {
        let (function, inst) = (self.around.function, &self.around.function[value]);
        inst.op.reads_memory()
            && function.ty(inst.args[0]).space().is_some_and(AddressSpace::is_shared)
            && !self.is_inside(inst.args[0])
    }

    fn without_casts(&self, mut value: Value, casts: &[CastOp]) -> Value {
        while matches!(self.around.function[value].op, Op::Cast(op) if casts.contains(&op)) {
            value = self.around.function[value].args[0];
        }
        value
    }

    /// Whether nothing else in the loop changes the memory of an atomic operation. Adding 0 only reads.
    fn is_only_writer(&self, atomic: Value) -> bool {
        let Surroundings { function, effects, .. } = *self.around;
        let others = self.insts().filter(|&value| value != atomic && !self.is_read(value));
        !effects.may_write(function, &effects.writes_of(function, others), function[atomic].args[0])
    }

    fn is_read(&self, value: Value) -> bool {
        let (function, inst) = (self.around.function, &self.around.function[value]);
        match inst.op {
            Op::Load(_) => true,
            Op::Atomic(AtomicOp::Add | AtomicOp::Or) => function.as_constant(inst.args[1]) == Some(0),
            _ => false,
        }
    }

    fn is_retry(&self, test: &Test) -> bool {
        let function = self.around.function;
        let bits = |value: Value| self.without_casts(value, &[CastOp::Bitcast]);
        let differ = match test.comparison {
            Comparison::Eq | Comparison::FEq => !test.holds,
            Comparison::Ne | Comparison::FNe => test.holds,
            _ => false,
        };
        let [a, b] = test.operands.map(bits);
        // A test at the top of the loop looks at what the last round did.
        let earlier = self.next_value(a).zip(self.next_value(b)).map(|(a, b)| (bits(a), bits(b)));
        let is_failure = |swap: Value, expected: Value| {
            let inst = &function[swap];
            if inst.op != Op::Atomic(AtomicOp::CompareExchange)
                || !self.is_inside(swap)
                || bits(inst.args[1]) != expected
            {
                return false;
            }
            let is_current = |value: Value| {
                (value == swap || self.is_inside(value) && self.is_read(value))
                    && function[value].args[0] == inst.args[0]
            };
            let is_fresh = match self.next_value(expected) {
                Some(next) => is_current(bits(next)) && !self.is_inside(inst.args[0]),
                None => is_current(expected),
            };
            is_fresh && self.is_only_writer(swap)
        };
        differ && earlier.into_iter().chain([(a, b)]).any(|(a, b)| is_failure(a, b) || is_failure(b, a))
    }

    fn is_ticket(&self, test: &Test) -> bool {
        use Comparison::{SLe, SLt, ULe, ULt};
        let function = self.around.function;
        let number = |value: Value| self.without_casts(value, &[CastOp::SignExtend, CastOp::ZeroExtend]);
        let (ticket, limit) = (number(test.operands[usize::from(!test.holds)]), test.operands[usize::from(test.holds)]);
        let ticket = self.next_value(ticket).map_or(ticket, number);
        let inst = &function[ticket];
        matches!(test.comparison, SLt | SLe | ULt | ULe)
            && inst.op == Op::Atomic(AtomicOp::Add)
            && function.as_signed_constant(inst.args[1]).is_some_and(|step| step > 0)
            && self.is_inside(ticket)
            && !self.is_inside(limit)
            && !self.is_inside(inst.args[0])
            && self.is_only_writer(ticket)
    }
}
