//! The way from a kernel and the facts of a launch to functions that are ready to emit.

use std::sync::Arc;

use clc_ir::{Function, Kernel, Module, Op, Position, passes};

use crate::bound::Bound;
use crate::check::Checks;
use crate::executable::Runnable;
use crate::facts::{Facts, GroupSize};
use crate::flow::Order;
use crate::frame::ScratchLayout;
use crate::group::Driver;
use crate::plan::{Plan, Walk};
use crate::prepare::{self, Aliasing, Code, instructions};
use crate::regions::Regions;
use crate::survey::Survey;
use crate::widen::{Analysed, Callees, Lanes, Storage, Unit};
use crate::width::{Prices, Wanted};
use crate::{ArgumentLayout, Backend, CompileError, Settings, Target};

/// About what one scalar operation takes when its operands are in the cache.
const NANOSECONDS_PER_OPERATION: f64 = 0.25;
/// Lanes run along another axis than the first only if that is this much cheaper.
const WORTH_TURNING: f32 = 0.75;
/// The same for splitting vectors that fill registers, which takes longer to compile.
const WORTH_SPLITTING: f32 = 0.7;
const MAX_SPLIT_LANES: f64 = 6000.0;

/// A kernel to compile.
pub(crate) struct Source {
    pub module: Arc<Module>,
    pub index: usize,
    pub layout: ArgumentLayout,
    pub survey: Survey,
    pub settings: Settings,
    /// Set when the module has been instrumented.
    pub checks: Option<Arc<Checks>>,
}

pub(crate) struct Variant {
    /// The first is the entry.
    pub functions: Vec<Function>,
    pub runnable: Runnable,
    pub restraint: Option<Restraint>,
    pub choices: Vec<Choice>,
    /// Estimated, for each work-item.
    cycles: f32,
}

/// Why a kernel runs one work-item at a time, whatever the prices.
#[derive(Clone, Copy)]
pub(crate) enum Restraint {
    ScalarBackend,
    Waits,
    VectorsKept,
}

/// The lanes of one region.
pub(crate) struct Choice {
    pub lanes: Lanes,
    pub prices: Prices,
    /// Of the barrier that the region follows.
    pub position: Position,
}

impl Source {
    pub fn kernel(&self) -> &Kernel {
        &self.module.kernels[self.index]
    }

    pub fn variant(&self, facts: &Facts) -> Result<Variant, CompileError> {
        let target = self.settings.backend.target();
        let is_comparable = self.survey.work.lanes() <= MAX_SPLIT_LANES && self.kernel().optimise;
        let is_wide = self.survey.work.wide_share() > if is_comparable { 0.5 } else { 2.0 / 3.0 };
        if target.backend == Backend::Scalar || self.settings.width.is_some() || !is_wide {
            return self.variant_with(facts, target, false);
        }
        // Code that is written in wide vectors may be best left so. It is, if splitting them would make too much code.
        let kept = self.variant_with(facts, target, true)?;
        if !is_comparable {
            return Ok(kept);
        }
        let split = self.variant_with(facts, target, false)?;
        Ok(if split.cycles < kept.cycles * WORTH_SPLITTING { split } else { kept })
    }

    fn variant_with(&self, facts: &Facts, target: Target, vectors_kept: bool) -> Result<Variant, CompileError> {
        let mut code = self.optimise(facts, &target, vectors_kept)?;
        let waits = code.functions().any(|function| prepare::has_waiting_loop(function, self.kernel().optimise));
        let restraint = match target.backend {
            Backend::Scalar => Some(Restraint::ScalarBackend),
            _ if waits => Some(Restraint::Waits),
            _ => vectors_kept.then_some(Restraint::VectorsKept),
        };
        let may_widen = restraint.is_none();
        let apart = (0..self.kernel().parameters.len()).map(|index| facts.is_apart(index)).collect();
        let aliasing = Aliasing { small_memory: facts.small_memory, apart };
        let mut scratch = ScratchLayout::new();
        let (program, constants) = prepare::prepare(&self.module, &mut code, target, aliasing, may_widen, &mut scratch);
        let bound = Bound::of(&code, &self.layout);

        let mut unit = Unit { program: &program, scratch, callees: Callees::default(), carried: Vec::new() };
        let plan = self.plan(&unit, &mut code, facts, may_widen);
        let Code { kernel, mut callees } = code;
        let mut regions = cut_at_barriers(&mut unit, &plan, kernel)?;
        let choices = self.choose_lanes(&unit, &plan, &regions, may_widen);
        if choices.iter().any(|choice| choice.lanes != Lanes::ONE) && program.private_bytes > 0 {
            let mut functions: Vec<_> =
                regions.regions.iter_mut().map(|region| &mut region.function).chain(callees.values_mut()).collect();
            prepare::interleave_private_memory(&mut functions);
        }

        let orders: Vec<Order> = regions.regions.iter().map(|region| Order::of(&region.function)).collect();
        let analyses: Vec<(Lanes, Analysed)> = (regions.regions.iter().zip(&orders).zip(&choices))
            .map(|((region, order), choice)| {
                (choice.lanes, Analysed::of_region(&unit, &region.function, order, choice.lanes))
            })
            .collect();
        let driver = Driver {
            unit: &mut unit,
            kernel: self.kernel(),
            arguments: &self.layout,
            plan: &plan,
            regions: &regions,
            analyses: &analyses,
            checks_barriers: self.checks.is_some(),
        };
        let mut functions = vec![driver.build()];
        functions.extend(unit.widen_callees(&callees));
        if vectors_kept && self.kernel().optimise {
            functions.iter_mut().for_each(prepare::merge_lane_tests);
        }
        functions.iter_mut().for_each(|function| tidy(function, &target, self.kernel().optimise));

        let cycles = |pick: &dyn Fn(&Choice) -> Lanes| {
            choices.iter().filter_map(|choice| choice.prices.cycles(pick(choice))).sum::<f32>()
        };
        let runnable = Runnable {
            module: self.module.clone(),
            constants,
            plan,
            lanes: choices[0].lanes.count(),
            fixed_scratch_bytes: unit.scratch.bytes(),
            private_bytes: program.private_bytes,
            has_barriers: choices.len() > 1,
            checks: self.checks.clone(),
            barriers: choices.iter().map(|choice| choice.position).collect(),
            bound,
            nanoseconds_per_operation: NANOSECONDS_PER_OPERATION
                * f64::from(cycles(&|choice| choice.lanes) / cycles(&|_| Lanes::ONE)),
        };
        Ok(Variant { functions, runnable, restraint, cycles: cycles(&|choice| choice.lanes), choices })
    }

    /// Specialises the kernel to the facts, and optimises it for one work-item.
    fn optimise(&self, facts: &Facts, target: &Target, keep_vectors: bool) -> Result<Code, CompileError> {
        let kernel = self.kernel();
        let mut function = self.module.functions[kernel.function].clone();
        prepare::fix_sampling(&mut function, kernel, facts);
        let classes: Vec<u32> = (0..kernel.parameters.len())
            .map(|index| if facts.is_apart(index) { index as u32 + 1 } else { 0 })
            .collect();
        let options = clc_ir::Options {
            optimise: kernel.optimise,
            keep_vectors,
            has_fma: target.has_fma,
            query_range: &|query| facts.range(query, target),
            overlap_classes: &classes,
        };
        let optimised =
            clc_ir::optimise(&self.module, function, &options).map_err(|error| CompileError(error.to_string()))?;
        Ok(Code { kernel: optimised.kernel, callees: optimised.callees.into_iter().collect() })
    }

    /// Chooses the walk and the axis of the lanes, and rewrites the code to suit.
    fn plan(&self, unit: &Unit, code: &mut Code, facts: &Facts, may_widen: bool) -> Plan {
        let adapt = |function: &mut Function, plan: &Plan| {
            prepare::swap_axes(function, plan.axis);
            let size = if let GroupSize::Known(size) = plan.group_size { Some(size) } else { None };
            if plan.walk == Walk::Items && self.survey.asks_about_groups {
                prepare::derive_group_ids(function, size, facts.zero_offset, facts.small_ids);
            }
        };
        let price = |plan: &Plan| {
            let mut function = code.kernel.clone();
            adapt(&mut function, plan);
            let prices = Prices::of(unit, plan, &function, &Order::of(&function), Wanted::Promising);
            (prices.choose(None).1, prices.gathers.is_empty() && prices.options.len() > 1)
        };
        let mut plan = Plan::along(0, facts, &self.survey);
        let others: Vec<Plan> = [1, 2]
            .map(|axis| Plan::along(axis, facts, &self.survey))
            .into_iter()
            .filter(|plan| plan.layouts().count() > 0)
            .collect();
        if may_widen && !others.is_empty() {
            let (mut cycles, is_smooth) =
                if plan.layouts().count() > 0 { price(&plan) } else { (f32::INFINITY, false) };
            let is_long =
                plan.layouts().any(|lanes| u32::from(lanes.columns) * 32 >= unit.program.target.register_bits);
            for other in others.into_iter().filter(|_| !is_smooth || !is_long) {
                let (turned, _) = price(&other);
                if turned < cycles * WORTH_TURNING {
                    (plan, cycles) = (other, turned);
                }
            }
        }
        code.functions_mut().for_each(|function| adapt(function, &plan));
        if may_widen {
            if self.kernel().optimise {
                prepare::unroll_row_walks(unit, &mut code.kernel);
            }
            prepare::pack_narrow_accesses(unit, &mut code.kernel);
            prepare::split_crowded_loops(unit, &mut code.kernel);
        }
        plan
    }

    fn choose_lanes(&self, unit: &Unit, plan: &Plan, regions: &Regions, may_widen: bool) -> Vec<Choice> {
        let forced = self.settings.width;
        let wanted = match forced {
            _ if !may_widen => Wanted::None,
            Some(_) => Wanted::Every,
            None => Wanted::Promising,
        };
        let price = |function: &Function| Prices::of(unit, plan, function, &Order::of(function), wanted);
        let prices: Vec<Prices> = regions.regions.iter().map(|region| price(&region.function)).collect();
        // The layout of private memory depends on the lanes, and so does what an idle vector leaves unwritten.
        let common =
            (unit.program.private_bytes > 0 || regions.may_diverge).then(|| Prices::together(&prices).choose(forced).0);
        (prices.into_iter().zip(&regions.regions))
            .map(|(prices, region)| Choice {
                lanes: common.unwrap_or(prices.choose(forced).0),
                prices,
                position: region.position,
            })
            .collect()
    }
}

fn cut_at_barriers(unit: &mut Unit, plan: &Plan, kernel: Function) -> Result<Regions, CompileError> {
    if !instructions(&kernel).any(|value| kernel[value].op == Op::Barrier) {
        return Ok(Regions::whole(kernel));
    }
    let order = Order::of(&kernel);
    let shapes = unit.shapes_across_group(&kernel, &order);
    let regions = Regions::cut(kernel, &order, &shapes)?;
    unit.carried = regions.carried.clone();
    for slot in &mut unit.carried {
        let count = if slot.storage == Storage::Shared { 1 } else { plan.max_items() };
        slot.offset = unit.scratch.reserve(count * slot.ty.bytes() as usize, 8);
    }
    Ok(regions)
}

/// Cleans up after widening.
fn tidy(function: &mut Function, target: &Target, optimise: bool) {
    if cfg!(debug_assertions)
        && let Err(error) = clc_ir::verify(function, None)
    {
        panic!("widening made invalid code: {error}\n{function}");
    }
    passes::promote(function);
    passes::simplify(function);
    if optimise {
        if passes::rotate_loops(function) {
            passes::simplify(function);
        }
        passes::hoist(function, target.registers as usize);
        passes::sink(function);
    }
}
