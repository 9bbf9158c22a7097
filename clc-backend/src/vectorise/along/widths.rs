//! How many trips share a vector, by the prices that serve for work-items.

use clc_ir::{Function, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::analysis::{LoopPlan, Variable};
use super::trip::Trip;
use crate::analysis::{AccessPlan, Program};
use crate::base::Lanes;
use crate::vectorise::width::{Estimate, issue, latency};

const MIN_LANES: u16 = 4;
const MAX_REGISTERS: u16 = 4;
/// Of one vector loop, counting each register's.
const MAX_INSTRUCTIONS: usize = 600;
/// How many trips a loop is taken to make.
const TRIPS: u64 = 250;
/// Vectors must gain this much over the scalar loop, and wider ones the second over narrower ones.
const WORTHWHILE: f32 = 0.8;
const WORTH_WIDENING: f32 = 0.93;
/// Cycles for counting the trips, for each test at the entry, for combining a reduction's lanes, and for taking out a lane.
const COUNTING: f32 = 4.0;
const TEST: f32 = 1.0;
const COMBINING: f32 = 6.0;
const EXTRACTING: f32 = 0.6;

pub(super) struct Widths {
    /// Of each vector loop, from the widest. A second takes most of what the first leaves.
    pub lanes: SmallVec<[u16; 2]>,
    /// The share of the scalar loop's time that they take.
    pub share: f32,
}

impl Widths {
    /// None if the scalar loop is about as quick.
    pub fn of(program: &Program, function: &Function, plan: &LoopPlan, trip: &Trip) -> Option<Self> {
        let register = (program.target.register_bits / 32) as u16;
        let analysed = trip.analyse(program, register);
        let accesses = AccessPlan::of(&analysed);
        let estimate = Estimate::new(&analysed, &accesses);
        let variables = &plan.variables;
        let serial: f32 = variables.serial.iter().map(|&value| issue(&program.target, &function[value], false)).sum();
        let reductions = variables.kinds.iter().filter(|kind| matches!(kind, Variable::Reduction(_))).count();
        let extracts = if variables.serial.is_empty() { 0 } else { trip.wanted.len() - reductions };
        let chain = serial_chain(function, plan);
        let round = |columns: u16| {
            let in_order = serial + if columns > 1 { EXTRACTING * extracts as f32 } else { 0.0 };
            let count = f32::from(columns);
            (estimate.cycles(Lanes { columns, rows: 1 }) + count * in_order).max(count * chain)
        };

        let (trips, scalar) = (plan.most_trips.unwrap_or(TRIPS).min(TRIPS), round(1));
        let entry = COUNTING + TEST * (plan.extensions.len() + plan.dependences.tests.len()) as f32;
        let price = |lanes: SmallVec<[u16; 2]>| {
            let (mut cycles, mut left) = (entry, trips);
            for &each in &lanes {
                cycles += (left / u64::from(each)) as f32 * round(each) + COMBINING * reductions as f32;
                left %= u64::from(each);
            }
            Self { lanes, share: (cycles + left as f32 * scalar) / (trips as f32 * scalar) }
        };
        let is_affordable = |lanes: u16| {
            let size =
                usize::from(lanes / register) * plan.body.moving.len() + usize::from(lanes) * variables.serial.len();
            lanes <= register || lanes <= MAX_REGISTERS * register && size <= MAX_INSTRUCTIONS
        };
        let fits =
            |&lanes: &u16| lanes <= plan.dependences.most_lanes && u64::from(lanes) <= trips && is_affordable(lanes);
        let options = std::iter::successors(Some(MIN_LANES), |lanes| Some(2 * lanes)).take_while(fits).map(|lanes| {
            let leaves_much = plan.most_trips.is_none_or(|trips| trips % u64::from(lanes) >= register.into());
            price([lanes].into_iter().chain((lanes > register && leaves_much).then_some(register)).collect())
        });
        let best = options.reduce(|best, next| if next.share < best.share * WORTH_WIDENING { next } else { best });
        best.filter(|best| best.share < WORTHWHILE)
    }
}

/// The longest that the serial instructions of one trip take to follow from each other.
fn serial_chain(function: &Function, plan: &LoopPlan) -> f32 {
    let mut ready: FxHashMap<Value, f32> = FxHashMap::default();
    for &value in &plan.variables.serial {
        let operands = function[value].args.iter().filter_map(|arg| ready.get(arg).copied()).fold(0.0, f32::max);
        ready.insert(value, operands + latency(&function[value], false));
    }
    ready.into_values().fold(0.0, f32::max)
}
