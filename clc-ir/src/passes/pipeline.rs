//! The optimiser's door, and the order of its passes.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::canonicalise_loops::add_loop_blocks;
use super::carry_stores::carry_stores;
use super::expand_copies::expand_copies;
use super::flag_params::narrow_flag_params;
use super::forward_loads::forward_loads;
use super::hoist::hoist_in;
use super::hoist_memory::hoist_memory;
use super::if_convert::if_convert;
use super::inline::Inliner;
use super::inlined_size::{InlinedSizes, LIMIT, TooLarge, takes_image};
use super::loop_entry::{LoopEntry, change_loops};
use super::number_values::number_values;
use super::promote::promote_affordable;
use super::reassociate::reassociate;
use super::rebuild::{Original, rebuild};
use super::relax::relax;
use super::scalarise::{scalarise, split_new_vectors, split_vectors};
use super::simplify::{clean_up, simplify_with};
use super::spill::spill_costly_values;
use super::spread_arrays::spread_arrays;
use super::thread_jumps::thread_jumps;
use super::tidy::tidy_blocks;
use super::unroll::{self, unroll_fully};
use super::use_equalities::use_equalities;
use crate::analysis::{Aliases, Cfg, Effects, Flow, Summaries, Varying};
use crate::fold::Facts;
use crate::{FuncId, Function, Module, Query};

/// Unrolling frees arrays, whose values fix the trip counts of further loops.
const MAX_ROUNDS: usize = 6;

/// A hoisted load makes further addresses fixed.
const MAX_LOOP_ROUNDS: usize = 4;

/// What is hoisted before widening is often the same for all work-items, and then takes no vector register.
const HOISTING_REGISTERS: usize = 32;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// False does only what the back end needs: mandatory inlining, scalarising and reducible control flow.
    pub optimise: bool,
    /// Leave vectors of four lanes or more whole.
    pub keep_vectors: bool,
    /// Whether `MulAdd` rounds once.
    pub has_fma: bool,
    /// The least and the greatest answer. A query with only one is replaced by it.
    pub query_range: &'a dyn Fn(Query) -> (u64, u64),
    /// A number for each parameter of the kernel, or none. Pointers with different numbers never overlap.
    pub overlap_classes: &'a [u32],
}

/// Every function is scalarised and reducible.
pub struct Optimised {
    pub kernel: Function,
    /// The functions that are still called, under the module's numbers, each before its callers.
    pub callees: Vec<(FuncId, Function)>,
}

/// What a function's own code does not show.
#[derive(Clone, Copy)]
struct Surroundings<'a> {
    /// `Options::overlap_classes`, for a kernel.
    kernel_classes: Option<&'a [u32]>,
    summaries: &'a Summaries,
}

impl<'a> Surroundings<'a> {
    fn effects(self, function: &Function, flow: &Flow) -> Effects<'a> {
        Effects { aliases: Aliases::new(function, flow.cfg.order(), self.kernel_classes), summaries: self.summaries }
    }
}

pub fn optimise<'m>(module: &'m Module, mut kernel: Function, options: &Options<'m>) -> Result<Optimised, TooLarge> {
    let facts = Facts {
        module: Some(module),
        has_fma: Some(options.has_fma),
        query_range: Some(options.query_range),

        verbatim: !options.optimise,
    };
    let summaries = Summaries::of_callees(&kernel, |id| &module.functions[id]);
    let inliner = Inliner::new(module, &kernel, &summaries, facts);
    if options.optimise {
        promote_affordable(&mut kernel);
    }
    inline_all(kernel, inliner, &summaries, facts, |function, is_kernel| {
        if options.optimise {
            let kernel_classes = is_kernel.then_some(options.overlap_classes);
            improve(function, facts, options.keep_vectors, Surroundings { kernel_classes, summaries: &summaries });
        } else {
            scalarise(function, options.keep_vectors);
        }
        debug_assert_eq!(crate::verify(function, Some(module)), Ok(()), "{function}");
    })
}

/// The indices of the kernels that `optimise` refuses whatever the launch. Any other can be refused only if it takes an
/// image, whose format decides how much code reads it.
///
/// This is linear in the module, apart from a kernel that would pass the limit if none of its branches folded. That one
/// is inlined on trial, as far as the limit, unless the calls on every path already pass it.
pub fn oversized_kernels(module: &Module) -> Vec<usize> {
    let summaries = Summaries::of_module(module);
    let sizes = InlinedSizes::new(module, &summaries);
    let called: FxHashSet<FuncId> = module.functions.values().flat_map(Function::callees).collect();
    let in_callees = sizes.brought_by_all(called.into_iter());
    let is_oversized = |&index: &usize| {
        let kernel = &module.kernels[index];
        let function = &module.functions[kernel.function];
        let most = summaries[kernel.function].size.min(sizes.inlined_into(function).saturating_add(in_callees));
        most > LIMIT && try_inlining(module, function.clone(), kernel.optimise).is_err()
    };
    (0..module.kernels.len()).filter(is_oversized).collect()
}

fn try_inlining(module: &Module, mut kernel: Function, optimise: bool) -> Result<(), TooLarge> {
    let facts = Facts { module: Some(module), verbatim: !optimise, ..Facts::default() };
    let summaries = Summaries::of_callees(&kernel, |id| &module.functions[id]);
    let mut inliner = Inliner::new(module, &kernel, &summaries, facts);
    if takes_image(&kernel) && !inliner.is_past_limit() {
        return Ok(());
    }
    inliner.inline_only_mandatory();
    if optimise {
        promote_affordable(&mut kernel);
    }
    inline_all(kernel, inliner, &summaries, facts, |_, _| {}).map(drop)
}

/// Inlines into the kernel, then into each function that is still called. `finish` is given each result, and
/// whether it is the kernel.
fn inline_all<'m>(
    kernel: Function,
    mut inliner: Inliner<'m>,
    summaries: &Summaries,
    facts: Facts<'m>,
    finish: impl Fn(&mut Function, bool),
) -> Result<Optimised, TooLarge> {
    let make = |function: Cow<'m, Function>, inliner: &mut Inliner<'m>, is_kernel: bool| {
        let mut function = rebuild(Original::new(function), facts, inliner);
        if inliner.is_past_limit() {
            return Err(TooLarge);
        }
        finish(&mut function, is_kernel);
        Ok(function)
    };
    let kernel = make(Cow::Owned(kernel), &mut inliner, true)?;
    let mut called: FxHashSet<FuncId> = kernel.callees().into_iter().collect();
    let mut callees = Vec::new();
    for &id in summaries.callees_first().iter().rev() {
        if called.contains(&id) {
            inliner.renew_budget();
            let callee = make(inliner.template(id).0.function.clone(), &mut inliner, false)?;
            called.extend(callee.callees());
            callees.push((id, callee));
        }
    }
    callees.reverse();
    Ok(Optimised { kernel, callees })
}

/// Takes a function that has just been through `rebuild`.
fn improve(function: &mut Function, facts: Facts, keep_vectors: bool, surroundings: Surroundings) {
    let is_kernel = surroundings.kernel_classes.is_some();
    let mut budget = unroll::BUDGET;
    let mut is_stale = clean_up(function) | promote_affordable(function) | split_vectors(function, keep_vectors);
    for round in 0..MAX_ROUNDS {
        if is_stale {
            simplify_with(function, facts);
        }
        // Copies wait for as long as their slots may yet be promoted, which splits them better.
        is_stale = unroll_fully(function, facts, &mut budget) | promote_affordable(function);
        if !is_stale || round + 2 >= MAX_ROUNDS {
            is_stale |= expand_copies(function, keep_vectors) | split_new_vectors(function, keep_vectors);
            is_stale |=
                improve_choices(function, facts, keep_vectors, is_kernel) | improve_loads(function, surroundings);
        }
        if !is_stale {
            break;
        }
    }
    let flow = Flow::new(function);
    let varying = Varying::new(function, &flow.cfg, is_kernel);
    if reassociate(function, &flow, &varying) | relax(function, flow.cfg.order(), &varying) | is_stale {
        simplify_with(function, facts);
    }
    improve_loops(function, facts, keep_vectors, surroundings);
}

/// The passes that trade branches and indexing for selects.
fn improve_choices(function: &mut Function, facts: Facts, keep_vectors: bool, is_kernel: bool) -> bool {
    let cfg = Cfg::new(function);
    let mut varying = Varying::new(function, &cfg, is_kernel);
    let changed = !keep_vectors && spread_arrays(function, facts.module, cfg.order(), &varying);
    if cfg.order().len() == 1 {
        return changed;
    }
    let changed = changed | narrow_flag_params(function, &cfg) | if_convert(function, &cfg, &mut varying);
    let cfg = Cfg::new(function);
    changed | use_equalities(function, &cfg) | thread_jumps(function, &cfg)
}

fn improve_loads(function: &mut Function, surroundings: Surroundings) -> bool {
    let flow = Flow::new(function);
    forward_loads(function, &flow, &surroundings.effects(function, &flow))
}

fn improve_loops(function: &mut Function, facts: Facts, keep_vectors: bool, surroundings: Surroundings) {
    for round in (0..MAX_LOOP_ROUNDS).rev() {
        let flow = Flow::new(function);
        if flow.loops.is_empty() {
            return;
        }
        let flow = add_loop_blocks(function, flow);
        hoist_in(function, &flow, HOISTING_REGISTERS);
        let effects = surroundings.effects(function, &flow);
        let improve = |function: &mut Function, entry: &LoopEntry| {
            hoist_memory(function, entry, &effects) || carry_stores(function, entry, &effects)
        };
        if round == 0 || !change_loops(function, &flow, &improve) {
            spill_costly_values(function, &flow);
            tidy_blocks(function, &flow.cfg);
            return number_values(function);
        }
        promote_affordable(function);
        split_new_vectors(function, keep_vectors);
        simplify_with(function, facts);
    }
}
