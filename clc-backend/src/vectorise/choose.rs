//! The policy: whether to keep a kernel's own vectors, along which axis the lanes run, and how many there are.

use clc_ir::{Function, Position};

use super::Situation;
use super::along::VectorLoops;
use super::walk::{Walk, WalkPlan};
use super::width::{Prices, Wanted};
use crate::analysis::{Bound, Order, Program, Role, Shape, Waiting};
use crate::base::{Backend, Code, CompileError, Lanes, Launch, Tuning};
use crate::lower::{KernelSource, Region, Regions};

/// About what one scalar operation takes when its operands are in the cache.
const NANOSECONDS_PER_OPERATION: f64 = 0.25;
/// Lanes run along another axis than the first only if that is this much cheaper.
const WORTH_TURNING: f32 = 0.75;
/// The same for splitting vectors that fill registers, which takes longer to compile.
const WORTH_SPLITTING: f32 = 0.7;
const MAX_SPLIT_LANES: f64 = 6000.0;
/// Lanes across work-items do well if they gain this much for each lane of a register.
const GOOD_GAIN: f32 = 0.5;
/// No function of fewer blocks is tangled.
const MIN_TANGLED_BLOCKS: usize = 64;
/// The rounds of a long loop, and the rows of work-items that each thread must have for strips.
const LONG_LOOP: f64 = 200.0;
const MIN_STRIP_ROWS: u64 = 4;

/// Code that is written in wide vectors may be best left so. It is, if splitting them would make too much code.
/// `make` is told whether to keep them.
pub(crate) fn with_best_vectors<V>(
    source: &KernelSource,
    tuning: &Tuning,
    make: impl Fn(bool) -> Result<V, CompileError>,
    choices: impl Fn(&V) -> &Choices,
) -> Result<V, CompileError> {
    if let Some(keep_vectors) = tuning.keep_vectors {
        return make(keep_vectors);
    }
    let (work, settings) = (source.survey.work, source.settings);
    let is_comparable = work.lanes() <= MAX_SPLIT_LANES && source.kernel().optimise;
    let is_wide = work.wide_share() > if is_comparable { 0.5 } else { 2.0 / 3.0 };
    let has_sub_groups = source.survey.interests.sub_group.is_some();
    if settings.backend == Backend::Scalar || settings.width.is_some() || has_sub_groups || !is_wide {
        return make(false);
    }
    let kept = make(true)?;
    if !is_comparable {
        return Ok(kept);
    }
    let split = make(false)?;
    Ok(if choices(&split).cycles() < choices(&kept).cycles() * WORTH_SPLITTING { split } else { kept })
}

/// Why a kernel runs one work-item at a time, whatever the prices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Restraint {
    ScalarBackend,
    VectorsKept,
    Waits,
    Tangled,
}

impl Restraint {
    /// What is known before the code is looked at.
    pub fn of_settings(source: &KernelSource, keep_vectors: bool) -> Option<Self> {
        let is_scalar = source.settings.backend == Backend::Scalar && source.survey.interests.sub_group.is_none();
        is_scalar.then_some(Self::ScalarBackend).or(keep_vectors.then_some(Self::VectorsKept))
    }

    pub fn of_code(program: &Program, code: &Code, waiting: Waiting) -> Option<Self> {
        let is_tangled = |(index, function): (usize, &Function)| {
            let params = vec![Shape::VARYING; function.params().len()];
            let role = if index == 0 { Role::Kernel } else { Role::Callee(&params) };
            function.blocks.len() >= MIN_TANGLED_BLOCKS && {
                let order = Order::of(function);
                order.is_deep() || program.shapes_across_group(function, &order, role).divergence.is_tangled()
            }
        };
        match waiting {
            Waiting::ForItems => Some(Self::Waits),
            Waiting::ForGroups | Waiting::Never => {
                code.functions().enumerate().any(is_tangled).then_some(Self::Tangled)
            }
        }
    }
}

pub(crate) fn choose_walk(situation: Situation, kernel: &Function, waiting: Waiting) -> WalkPlan {
    let (facts, interests) = (situation.facts, situation.source.survey.interests);
    if waiting != Waiting::Never || situation.source.runs_in_order() || interests.sub_group.is_some() {
        return WalkPlan::in_order(facts, interests);
    }
    if let Some(axis) = situation.tuning.axis {
        return WalkPlan::along(axis, facts, interests);
    }
    let price = |plan: &WalkPlan| {
        let mut function = kernel.clone();
        situation.adapt(plan, [(None, &mut function)].into_iter());
        let prices = Prices::of(situation.program, plan, &function, Wanted::Promising);
        (prices.choose(None).1, prices.gathers.is_empty() && prices.options.len() > 1)
    };
    let fits = |plan: &WalkPlan| plan.layouts().next().is_some();
    let mut plan = WalkPlan::along(0, facts, interests);
    let others: Vec<WalkPlan> =
        [1, 2].map(|axis| WalkPlan::along(axis, facts, interests)).into_iter().filter(fits).collect();
    if situation.may_widen && !others.is_empty() {
        let (mut cycles, is_smooth) = if fits(&plan) { price(&plan) } else { (f32::INFINITY, false) };
        let is_long =
            plan.layouts().any(|lanes| u32::from(lanes.columns) * 32 >= situation.program.target.register_bits);
        for other in others.into_iter().filter(|_| !is_smooth || !is_long) {
            let (turned, _) = price(&other);
            if turned < cycles * WORTH_TURNING {
                (plan, cycles) = (other, turned);
            }
        }
    }
    plan
}

/// Adds what the model learns from the launch that the first code is made for.
pub(crate) fn informed(tuning: &Tuning, bound: Option<&Bound>, launch: Option<&Launch>) -> Tuning {
    let rounds = bound.zip(launch).and_then(|(bound, launch)| bound.most_rounds(launch));
    Tuning { has_long_loops: tuning.has_long_loops || rounds > Some(LONG_LOOP), ..tuning.clone() }
}

/// Strips slow a short loop, and gain most where rows of work-items load the same.
pub(crate) fn wants_strips(tuning: &Tuning, plan: &WalkPlan, launch: Option<&Launch>) -> bool {
    let has_rows = |launch: &Launch| plan.turned(launch.range.global_size)[1] / launch.threads as u64 >= MIN_STRIP_ROWS;
    tuning.in_strips.unwrap_or(tuning.has_long_loops && launch.is_some_and(has_rows))
}

/// The lanes of one region.
pub(crate) struct Choice {
    pub lanes: Lanes,
    pub prices: Prices,
    /// The lanes of the loops that are vectorised if it has one lane, where those were priced.
    pub loops: Vec<u16>,
    /// Of the first barrier that the region follows.
    pub position: Position,
}

/// Prices one lane with its loops vectorised, unless lanes across work-items are sure to do as well.
fn price(program: &Program, plan: &WalkPlan, region: &Region, wanted: Wanted) -> (Prices, Vec<u16>) {
    let mut prices = Prices::of(program, plan, &region.function, wanted);
    let (lanes, cycles) = prices.choose(None);
    let gain = prices.options[0].1 / cycles * 32.0 / program.target.register_bits as f32;
    let is_smooth = prices.gathers.is_empty() && plan.busy_share(lanes) == 1.0 && gain > GOOD_GAIN;
    let plain = region.plain.as_ref().filter(|_| !is_smooth || wanted == Wanted::Every);
    let Some((plain, loops)) = plain.and_then(|plain| Some((plain, VectorLoops::of(program, plain)?))) else {
        return (prices, Vec::new());
    };
    prices.options[0].1 *= loops.share(program, plain);
    (prices, loops.lanes().collect())
}

/// One for each region.
pub(crate) struct Choices(pub Vec<Choice>);

impl Choices {
    pub fn of(situation: Situation, plan: &WalkPlan, regions: &Regions) -> Self {
        let Situation { program, tuning, source, .. } = situation;
        let forced = tuning.lanes.or(source.settings.width.map(|columns| Lanes { columns, rows: 1 }));
        let wanted = match forced {
            _ if !situation.may_widen => Wanted::None,
            _ if plan.sub_group.is_some() => Wanted::Every,
            Some(_) => Wanted::Every,
            None => Wanted::Promising,
        };
        let (prices, loops): (Vec<Prices>, Vec<_>) =
            regions.regions.iter().map(|region| price(program, plan, region, wanted)).unzip();
        // The layout of private memory depends on the lanes, and so does what an idle vector leaves unwritten.
        let is_common = program.private_bytes > 0 || regions.may_diverge || plan.walk == Walk::Blocks;
        let common = plan.sub_group.or_else(|| is_common.then(|| Prices::together(&prices).choose(forced).0));
        let choices = prices.into_iter().zip(loops).zip(&regions.regions).map(|((prices, loops), region)| Choice {
            lanes: common.unwrap_or(prices.choose(forced).0),
            prices,
            loops,
            position: regions.barriers[region.entries[0] as usize],
        });
        Self(choices.collect())
    }

    pub fn lanes(&self) -> Vec<Lanes> {
        self.0.iter().map(|choice| choice.lanes).collect()
    }

    /// That of the region which is estimated to take longest.
    pub fn heaviest(&self) -> Option<&Choice> {
        let cycles = |choice: &Choice| choice.prices.cycles(choice.lanes).unwrap_or(0.0);
        self.0.iter().max_by(|a, b| cycles(a).total_cmp(&cycles(b)))
    }

    /// Estimated, for each work-item.
    pub fn cycles(&self) -> f32 {
        self.0.iter().filter_map(|choice| choice.prices.cycles(choice.lanes)).sum()
    }

    pub fn nanoseconds_per_operation(&self) -> f64 {
        let one_by_one: f32 = self.0.iter().filter_map(|choice| choice.prices.cycles(Lanes::ONE)).sum();
        NANOSECONDS_PER_OPERATION * f64::from(self.cycles() / one_by_one)
    }
}
