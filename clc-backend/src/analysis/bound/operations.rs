//! Adds up the operations of each loop, times its rounds.

use clc_ir::{FuncId, Function, Op};
use rustc_hash::FxHashMap;

use super::interval::{Expressions, Inputs};
use super::rounds::Rounds;
use crate::analysis::Order;
use crate::base::{ArgumentLayout, Code, Launch};

/// What an atomic operation costs, in operations.
const ATOMIC: f64 = 100.0;

pub(crate) struct Bound {
    expressions: Expressions,
    /// Each before those inside it.
    loops: Vec<CountedLoop>,
    /// Outside all loops.
    operations: f64,
}

struct CountedLoop {
    parent: Option<usize>,
    rounds: Rounds,
    /// In one round, apart from inner loops.
    operations: f64,
}

impl Bound {
    /// The functions have canonical loops.
    pub fn of(code: &Code, layout: &ArgumentLayout) -> Option<Self> {
        let mut callees = FxHashMap::default();
        for (id, function) in &code.callees {
            callees.insert(*id, Self::of_function(function, &[], &callees)?.evaluate(None)?);
        }
        Self::of_function(&code.kernel, &layout.offsets, &callees)
    }

    pub(super) fn of_function(
        function: &Function,
        offsets: &[usize],
        callees: &FxHashMap<FuncId, f64>,
    ) -> Option<Self> {
        let order = Some(Order::of(function)).filter(|order| !order.is_deep())?;
        let mut this = Self { expressions: Expressions::default(), loops: Vec::new(), operations: 0.0 };
        let mut inputs = Inputs::new(function, offsets);
        for (index, span) in order.loops.iter().enumerate() {
            let rounds = Rounds::of(function, &order, index, &mut inputs, &mut this.expressions)?;
            this.loops.push(CountedLoop { parent: span.parent, rounds, operations: 0.0 });
        }
        for (place, block) in order.blocks() {
            let mut operations = 1.0;
            for &value in &function[block].insts {
                operations += match function[value].op {
                    Op::HostCall(_) => return None,
                    Op::Call(callee) => callees[&callee],
                    Op::Atomic(_) | Op::SubGroup(_) => ATOMIC,
                    Op::Load(_) | Op::Store(_) => 4.0,
                    _ => 1.0,
                };
            }
            let total = order
                .loops_around(place)
                .next()
                .map_or(&mut this.operations, |index| &mut this.loops[index].operations);
            *total += operations;
        }
        Some(this)
    }

    /// The most rounds that an outermost loop may make.
    pub fn most_rounds(&self, launch: &Launch) -> Option<f64> {
        let intervals = self.expressions.evaluate(Some(launch));
        let outermost = self.loops.iter().filter(|counted| counted.parent.is_none());
        outermost.filter_map(|counted| counted.rounds.evaluate(&intervals)).reduce(f64::max)
    }

    /// Without a launch, only constants are known.
    pub fn evaluate(&self, launch: Option<&Launch>) -> Option<f64> {
        let intervals = self.expressions.evaluate(launch);
        let mut entries = smallvec::SmallVec::<[f64; 8]>::new();
        let mut total = self.operations;
        for counted in &self.loops {
            let runs = counted.parent.map_or(1.0, |parent| entries[parent]) * counted.rounds.evaluate(&intervals)?;
            entries.push(runs);
            total += runs * counted.operations;
        }
        Some(total)
    }
}
