//! The optimiser's door, and the order of its passes.

use std::borrow::Cow;
use std::fmt;

use super::alias::{Aliases, Surroundings};
use super::canonicalise_loops::{Shape, add_loop_blocks};
use super::carry_stores::carry_stores;
use super::expand_copies::expand_copies;
use super::flag_params::narrow_flag_params;
use super::forward_loads::forward_loads;
use super::hoist::hoist_in;
use super::hoist_memory::hoist_memory;
use super::if_convert::if_convert;
use super::inline::{Inliner, LIMIT};
use super::loop_entry::{LoopEntry, change_loops};
use super::reassociate::reassociate;
use super::rebuild::{Source, rebuild};
use super::relax::relax;
use super::scalarise::{split_new_vectors, split_vectors};
use super::simplify::{clean_up, simplify_with};
use super::spread_arrays::spread_arrays;
use super::thread_jumps::thread_jumps;
use super::tidy::tidy_blocks;
use super::unroll::{self, unroll_fully};
use super::varying::Varying;
use super::{number_values, promote, scalarise};
use crate::analysis::Cfg;
use crate::fold::Facts;
use crate::{EntitySet, FuncId, Function, Module, Op, Query};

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
    /// Whether every object is smaller than 1 GiB.
    pub small_memory: bool,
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

/// The calls that must be inlined make too much code.
#[derive(Clone, Copy, Debug)]
pub struct TooLarge;

impl fmt::Display for TooLarge {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "the kernel exceeds the limit of {LIMIT} instructions after inlining")
    }
}

impl std::error::Error for TooLarge {}

pub fn optimise<'m>(module: &'m Module, mut kernel: Function, options: &Options<'m>) -> Result<Optimised, TooLarge> {
    let facts = Facts {
        module: Some(module),
        has_fma: Some(options.has_fma),
        query_range: Some(options.query_range),
        small_memory: options.small_memory,
        verbatim: !options.optimise,
    };
    let mut inliner = Inliner::new(module, &kernel, facts);
    if inliner.is_past_limit() {
        return Err(TooLarge);
    }
    let mut called = EntitySet::<FuncId>::new();
    let finish = |source: Source<'m>, kernel_classes, inliner: &mut Inliner<'m>, called: &mut EntitySet<FuncId>| {
        let mut function = rebuild(source, facts, inliner);
        if inliner.is_past_limit() {
            return Err(TooLarge);
        }
        if options.optimise {
            let surroundings = Surroundings { kernel_classes, touches_shared: &|id| inliner.touches_shared(id) };
            improve(&mut function, facts, options.keep_vectors, surroundings);
        } else {
            scalarise(&mut function, options.keep_vectors);
        }
        debug_assert_eq!(crate::verify(&function, Some(module)), Ok(()), "{function}");
        for &value in function.reverse_postorder().iter().flat_map(|&block| &function[block].insts) {
            if let Op::Call(callee) = function[value].op {
                called.insert(callee);
            }
        }
        Ok(function)
    };
    if options.optimise {
        promote(&mut kernel);
    }
    let kernel = finish(Source::new(Cow::Owned(kernel)), Some(options.overlap_classes), &mut inliner, &mut called)?;
    let mut callees = Vec::new();
    while let Some(id) = inliner.order.pop() {
        if called.contains(id) {
            let source = Source::new(inliner.template(id).0.function.clone());
            inliner.renew_budget();
            callees.push((id, finish(source, None, &mut inliner, &mut called)?));
        }
    }
    callees.reverse();
    Ok(Optimised { kernel, callees })
}

/// Takes a function that has just been through `rebuild`.
fn improve(function: &mut Function, facts: Facts, keep_vectors: bool, surroundings: Surroundings) {
    let is_kernel = surroundings.kernel_classes.is_some();
    let mut budget = unroll::BUDGET;
    let mut is_stale = clean_up(function) | promote(function) | split_vectors(function, keep_vectors);
    for round in 0..MAX_ROUNDS {
        if is_stale {
            simplify_with(function, facts);
        }
        // Copies wait for as long as their slots may yet be promoted, which splits them better.
        is_stale = unroll_fully(function, facts, &mut budget) | promote(function);
        if !is_stale || round + 2 >= MAX_ROUNDS {
            is_stale |= expand_copies(function, keep_vectors) | split_new_vectors(function, keep_vectors);
            is_stale |=
                improve_choices(function, facts, keep_vectors, is_kernel) | improve_loads(function, surroundings);
        }
        if !is_stale {
            break;
        }
    }
    let shape = Shape::new(function);
    let varying = Varying::new(function, &shape.cfg, is_kernel);
    if reassociate(function, &shape, &varying) | relax(function, shape.cfg.order(), &varying) | is_stale {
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
    changed | thread_jumps(function, &Cfg::new(function))
}

fn improve_loads(function: &mut Function, surroundings: Surroundings) -> bool {
    let shape = Shape::new(function);
    forward_loads(function, &shape, &Aliases::new(function, shape.cfg.order(), surroundings))
}

fn improve_loops(function: &mut Function, facts: Facts, keep_vectors: bool, surroundings: Surroundings) {
    for round in (0..MAX_LOOP_ROUNDS).rev() {
        let shape = Shape::new(function);
        if shape.loops.is_empty() {
            return;
        }
        let shape = add_loop_blocks(function, shape);
        hoist_in(function, &shape, HOISTING_REGISTERS);
        let aliases = Aliases::new(function, shape.cfg.order(), surroundings);
        let improve = |function: &mut Function, entry: &LoopEntry| {
            hoist_memory(function, entry, &aliases) || carry_stores(function, entry, &aliases)
        };
        if round == 0 || !change_loops(function, &shape, &improve) {
            tidy_blocks(function, &shape.cfg);
            return number_values(function);
        }
        promote(function);
        split_new_vectors(function, keep_vectors);
        simplify_with(function, facts);
    }
}
