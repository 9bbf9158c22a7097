//! Finds the loops of a function that gain from vectors, and gives them those.

use std::cell::LazyCell;

use clc_ir::analysis::Flow;
use clc_ir::{Block, Function, passes};
use rustc_hash::FxHashMap;

use super::analysis::LoopPlan;
use super::emit::{Memory, emit};
use super::trip::{REAL_POINTER, Trip};
use super::widths::Widths;
use crate::analysis::{AccessPlan, Analysed, Order, Program, Role};
use crate::base::Lanes;
use crate::vectorise::widen::Unit;
use crate::vectorise::width::Estimate;

/// Loops are looked at, from the deepest, until they have had this many values in all.
const MAX_VALUES: usize = 4000;

struct Chosen {
    plan: LoopPlan,
    trip: Trip,
    widths: Widths,
}

/// The loops of one function that are to be vectorised.
pub(crate) struct VectorLoops(Vec<Chosen>);

impl VectorLoops {
    /// Takes a kernel or a region, with canonical loops. None if no loop gains.
    pub fn of(program: &Program, function: &Function) -> Option<Self> {
        let flow = Flow::new(function);
        let aliases = LazyCell::new(|| program.aliases(function, true));
        let mut innermost: Vec<_> = flow.loops.iter().filter(|&id| flow.loops.is_innermost(id)).collect();
        innermost.sort_by_key(|&id| std::cmp::Reverse(flow.loops.depth(id)));
        let (mut chosen, mut values) = (Vec::new(), 0);
        for id in innermost {
            if values < MAX_VALUES
                && let Some(plan) = LoopPlan::of(function, &flow, id, |a, b| aliases.may_overlap(function, a, b))
                && let Some(trip) = Trip::of(function, &plan)
            {
                values += plan.body.moving.len();
                chosen.extend(Widths::of(program, function, &plan, &trip).map(|widths| Chosen { plan, trip, widths }));
            }
        }
        (!chosen.is_empty()).then_some(Self(chosen))
    }

    /// The share of the function's time that is estimated to remain.
    pub fn share(&self, program: &Program, function: &Function) -> f32 {
        let (order, columns) = (Order::of(function), (program.target.register_bits / 32) as u16);
        let analysed = Analysed::new(program, function, &order, Lanes { columns, rows: 1 }, Role::Kernel);
        let accesses = AccessPlan::of(&analysed);
        let estimate = Estimate::new(&analysed, &accesses);
        // A search may well end within its first few trips.
        let counted = self.0.iter().filter(|each| each.plan.ahead_of_exits.is_empty());
        let shares: FxHashMap<Block, f32> = counted.map(|each| (each.plan.body.header(), each.widths.share)).collect();
        estimate.scaled(Lanes::ONE, |header| shares.get(&header).copied().unwrap_or(1.0)) / estimate.cycles(Lanes::ONE)
    }

    /// The lanes of each loop's widest vectors.
    pub fn lanes(&self) -> impl Iterator<Item = u16> + '_ {
        self.0.iter().map(|each| each.widths.lanes[0])
    }

    /// Whether they split a floating-point reduction among their lanes.
    pub fn regroup(&self) -> bool {
        self.0.iter().any(|each| each.plan.variables.regroups())
    }

    /// Takes the function that they were found in. It is left with canonical loops and with two more parameters, which
    /// `widen` supplies, and can then be widened for one lane only.
    pub fn apply(&self, unit: &mut Unit, function: &mut Function) {
        let [scratch, private] = [(); 2].map(|()| function.add_param(function.entry, REAL_POINTER));
        for Chosen { plan, trip, widths } in &self.0 {
            emit(function, unit, Memory { scratch, private }, plan, trip, &widths.lanes);
        }
        passes::promote(function);
        passes::simplify(function);
        passes::canonicalise_loops(function);
    }
}
