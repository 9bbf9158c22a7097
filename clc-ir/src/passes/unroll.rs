//! Unrolls loops whose trip count is a constant.
//!
//! The count comes from running, on constants, the instructions that an exit depends on. That happens as `rebuild`
//! reaches the loop, so the count of an inner loop may depend on the counter of an unrolled outer one.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::canonicalise_loops::close_loops;
use super::rebuild::{LoopSite, Original, Policy, rebuild};
use super::simplify::clean_up;
use super::spill::costly_values;
use crate::BinaryOp::{SDiv, SRem, UDiv, URem};
use crate::analysis::uses::{edges_to, homes};
use crate::analysis::{Flow, Loop};
use crate::fold::{Facts, evaluate};
use crate::{Block, EntityRef, Function, Op, SecondaryMap, Terminator, Unroll, Value};

/// The most instructions that a loop may become: with no particular reason, where unrolling turns a table into
/// constants, where it turns a private array into values, and where a pragma asks for it.
const SMALL: usize = 400;
const READS_TABLE: usize = 1_000;
const FREEING: usize = 5_000;
const REQUESTED: usize = 40_000;

/// What a barrier counts as, where it may be copied.
const BARRIER: usize = 20;

/// The most that all unrolling may add to a function.
pub(super) const BUDGET: usize = 150_000;

const MAX_TRIPS: u32 = 1024;
const MAX_SLICE: usize = 32;
const MAX_EXITS_TRIED: usize = 64;

/// A larger array is no better off in values: they would not fit the registers.
const MAX_FREED_BYTES: u32 = 512;

/// How an exit is decided.
#[derive(Clone)]
struct Exit {
    condition: Value,
    leaves_on: bool,
    /// The header's parameters that the condition depends on, with their values on the back edge.
    params: Vec<(Value, Value)>,
    /// The instructions in between, operands first.
    insts: Vec<Value>,
    /// What those use from before the loop.
    inputs: Vec<Value>,
}

#[derive(Clone, Default)]
struct Plan {
    exits: Vec<Exit>,
    /// Instructions for each trip, with inner loops unrolled where it is known that they will be.
    size: usize,
    /// The most instructions that the loop may become.
    limit: usize,
}

impl Exit {
    fn new(
        function: &Function,
        flow: &Flow,
        homes: &[Option<Block>],
        id: Loop,
        (block, index): (Block, usize),
    ) -> Option<Self> {
        let (header, latch) = (flow.loops.header(id), flow.loops.latch(id, &flow.cfg)?);
        let Terminator::Branch(condition, _) = function[block].terminator else { return None };
        if !flow.dominators.dominates(block, latch) {
            return None;
        }
        let back_edge = edges_to(function, latch, header).next()?;
        let mut exit =
            Self { condition, leaves_on: index == 0, params: Vec::new(), insts: Vec::new(), inputs: Vec::new() };
        let mut seen = FxHashSet::default();
        let mut roots = vec![condition];
        let mut stack = Vec::new();
        while let Some((value, is_ready)) = stack.pop().or_else(|| Some((roots.pop()?, false))) {
            if is_ready {
                exit.insts.push(value);
            } else if !seen.insert(value) {
                continue;
            } else if !homes[value.index()].is_some_and(|home| flow.loops.contains(id, home)) {
                exit.inputs.push(value);
            } else if function[value].op == Op::Param {
                let next = back_edge.args[function[header].params.iter().position(|&param| param == value)?];
                exit.params.push((value, next));
                roots.push(next);
            } else if function[value].op.is_lane_wise() && !function.ty(value).is_vector() && seen.len() < MAX_SLICE {
                stack.push((value, true));
                stack.extend(function[value].args.iter().map(|&arg| (arg, false)));
            } else {
                return None;
            }
        }
        Some(exit)
    }

    /// How many times the back edge is taken before this exit is.
    fn trips(&self, function: &Function, constant: &dyn Fn(Value) -> Option<u64>, most: u32) -> Option<u32> {
        let first = self.inputs.iter().copied().chain(self.params.iter().map(|&(param, _)| param));
        let mut bits = first.map(|value| Some((value, constant(value)?))).collect::<Option<FxHashMap<Value, u64>>>()?;
        let mut args = Vec::new();
        for trips in 0..=most {
            for &value in &self.insts {
                let inst = &function[value];
                args.clear();
                args.extend(inst.args.iter().map(|arg| bits[arg]));
                bits.insert(value, evaluate(inst.op, function.ty(inst.args[0]).scalar, inst.ty.scalar, &args, None)?);
            }
            if (bits[&self.condition] != 0) == self.leaves_on {
                return Some(trips);
            }
            args.clear();
            args.extend(self.params.iter().map(|(_, next)| bits[next]));
            bits.extend(self.params.iter().map(|&(param, _)| param).zip(args.iter().copied()));
        }
        None
    }
}

impl Plan {
    fn trips(&self, function: &Function, constant: &dyn Fn(Value) -> Option<u64>, budget: usize) -> Option<u32> {
        let most = (self.limit.min(budget) / self.size.max(1)).clamp(1, MAX_TRIPS as usize) as u32;
        self.exits.iter().filter_map(|exit| exit.trips(function, constant, most)).min()
    }
}

/// The limit that a loop earns by what its counters index. `counters` has `stamp` for those, and gains what follows
/// from them.
fn reward(function: &Function, blocks: &[Block], counters: &mut [u32], stamp: u32) -> usize {
    let mut limit = SMALL;
    for &value in blocks.iter().flat_map(|&block| &function[block].insts) {
        let inst = &function[value];
        let follows = inst.op.is_lane_wise() || function.is_constant_load(inst.op, &inst.args, inst.flags);
        if !follows || inst.args.iter().all(|arg| counters[arg.index()] != stamp) {
            continue;
        }
        counters[value.index()] = stamp;
        let steps = std::iter::successors(Some(inst), |step| (step.op == Op::PtrAdd).then(|| &function[step.args[0]]));
        match steps.take(MAX_SLICE).last().map(|base| (base.op, base.ty.points_to_read_only())) {
            Some((Op::SlotAddress(slot), _)) if function.slots[slot].bytes <= MAX_FREED_BYTES => return FREEING,
            Some((Op::GlobalAddress(_), true)) => limit = READS_TABLE,
            _ => {}
        }
    }
    limit
}

/// Also says whether any loop is sure to be unrolled.
fn make_plans(function: &Function, flow: &Flow, budget: usize) -> (SecondaryMap<Block, Plan>, bool) {
    let Flow { cfg, loops, .. } = flow;
    let homes = homes(function, cfg.order());
    let mut plans = SecondaryMap::<Block, Plan>::new();
    let mut counters = vec![u32::MAX; function.values.len()];
    let mut keeps_loop = SecondaryMap::<Loop, bool>::new();
    let (mut any, mut divides) = (false, SecondaryMap::<Loop, bool>::new());
    for (id, block) in cfg.order().iter().filter_map(|&block| Some((loops.loop_of(block)?, block))) {
        let changes = |value: Value| homes[value.index()].is_some_and(|home| loops.loop_of(home) == Some(id));
        divides[id] |= function[block].insts.iter().any(|&value| {
            let inst = &function[value];
            matches!(inst.op, Op::Binary(SDiv | UDiv | SRem | URem)) && changes(inst.args[1])
        });
    }
    for &block in cfg.order() {
        if let Some(id) = loops.loop_of(block) {
            let cost = |&value: &Value| match function[value].op {
                Op::PtrAdd | Op::Cast(_) | Op::Compare(_) => 0,
                // Each copy of a barrier would be another region to widen. That pays if divisors become constants.
                Op::Barrier if divides[id] => BARRIER,
                Op::Barrier => REQUESTED,
                Op::Call(_) | Op::HostCall(_) => 50,
                _ => 1,
            };
            plans[loops.header(id)].size += function[block].insts.iter().map(cost).sum::<usize>() + 1;
        }
    }
    for id in loops.iter().rev() {
        let header = loops.header(id);
        let data = &function[header];
        let exits = loops
            .exits(id, function)
            .take(MAX_EXITS_TRIED)
            .filter_map(|edge| Exit::new(function, flow, &homes, id, edge));
        let exits: Vec<Exit> =
            if data.unroll == Unroll::Never || loops.is_tall(id) { Vec::new() } else { exits.take(4).collect() };
        let entry = loops.preheader(id, function, cfg).and_then(|from| edges_to(function, from, header).next());
        let firsts: FxHashMap<&Value, &Value> =
            data.params.iter().zip(entry.iter().flat_map(|edge| &edge.args)).collect();
        let on_entry = |value: Value| function.as_constant(**firsts.get(&value).unwrap_or(&&value));
        for &param in data.params.iter().filter(|&&param| {
            on_entry(param).is_some() || exits.iter().any(|exit| exit.params.iter().any(|pair| pair.0 == param))
        }) {
            counters[param.index()] = id.as_u32();
        }
        let limit = match data.unroll {
            _ if exits.is_empty() => 0,
            Unroll::Fully => REQUESTED,
            Unroll::By(count) if count > 1 => (plans[header].size * count as usize).clamp(FREEING, REQUESTED),
            _ => match reward(function, loops.blocks(id), &mut counters, id.as_u32()) {
                SMALL | READS_TABLE if keeps_loop[id] || data.cold => 0,
                limit => limit,
            },
        };
        let plan = Plan { exits, limit, size: plans[header].size };
        let trips = plan.trips(function, &on_entry, budget);
        any |= trips.is_some();
        if let Some(parent) = loops.parent(id) {
            plans[loops.header(parent)].size += plan.size * trips.map_or(1, |trips| trips.max(1) as usize);
            keeps_loop[parent] |= trips.is_none() || keeps_loop[id];
        }
        plans[header] = plan;
    }
    (plans, any)
}

struct Unroller<'b> {
    /// By header.
    plans: SecondaryMap<Block, Plan>,
    budget: &'b mut usize,
}

impl Policy<'_> for Unroller<'_> {
    fn unroll(&mut self, site: LoopSite) -> u32 {
        let Some(loops) = &site.source.loops else { return 0 };
        let plan = &self.plans[loops.header(site.id)];
        let Some(trips) = plan.trips(&site.source.function, site.constant, *self.budget) else { return 0 };
        let own_blocks = loops.blocks(site.id).iter().map(|&block| site.source.function[block].insts.len() + 1);
        *self.budget = self.budget.saturating_sub(own_blocks.sum::<usize>() * trips as usize);
        trips + 1
    }
}

/// Says whether it unrolled any loop, in which case the function is also simplified.
pub(super) fn unroll_fully(function: &mut Function, facts: Facts, budget: &mut usize) -> bool {
    let flow = Flow::new(function);
    if flow.loops.is_empty() {
        return false;
    }
    let flow = super::canonicalise_loops::add_loop_blocks(function, flow);
    if !make_plans(function, &flow, *budget).1 || !costly_values(function, &flow).is_empty() {
        return false;
    }
    let flow = close_loops(function, flow);
    let (plans, _) = make_plans(function, &flow, *budget);
    let source = Original { function: Cow::Borrowed(function), cfg: flow.cfg, loops: Some(flow.loops) };
    *function = rebuild(source, facts, &mut Unroller { plans, budget });
    clean_up(function);
    true
}
