//! The optimiser's door, and the order of its passes.

use std::borrow::Cow;
use std::fmt;

use super::expand_copies::expand_copies;
use super::inline::{Inliner, LIMIT};
use super::rebuild::{Source, rebuild};
use super::scalarise::split_vectors;
use super::simplify::{clean_up, simplify_with};
use super::unroll::{self, unroll_fully};
use super::{promote, scalarise};
use crate::fold::Facts;
use crate::{EntitySet, FuncId, Function, Module, Op, Query};

/// Unrolling frees arrays, whose values fix the trip counts of further loops.
const MAX_UNROLLING_ROUNDS: usize = 4;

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
        verbatim: !options.optimise,
    };
    let mut inliner = Inliner::new(module, &kernel, facts);
    let mut called = EntitySet::<FuncId>::new();
    let finish = |source: Source<'m>, inliner: &mut Inliner<'m>, called: &mut EntitySet<FuncId>| {
        let mut function = rebuild(source, facts, inliner);
        if inliner.is_past_limit() {
            return Err(TooLarge);
        }
        if options.optimise {
            improve(&mut function, facts, options);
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
    let kernel = finish(Source::new(Cow::Owned(kernel)), &mut inliner, &mut called)?;
    let mut callees = Vec::new();
    while let Some(id) = inliner.order.pop() {
        if called.contains(id) {
            let source = Source::new(inliner.template(id).0.function.clone());
            inliner.renew_budget();
            callees.push((id, finish(source, &mut inliner, &mut called)?));
        }
    }
    callees.reverse();
    Ok(Optimised { kernel, callees })
}

/// Takes a function that has just been through `rebuild`.
fn improve(function: &mut Function, facts: Facts, options: &Options) {
    let mut is_stale = clean_up(function) | promote(function) | split_vectors(function, options.keep_vectors);
    let mut budget = unroll::BUDGET;
    for _ in 0..MAX_UNROLLING_ROUNDS {
        if is_stale {
            simplify_with(function, facts);
        }
        let unrolled = unroll_fully(function, facts, &mut budget);
        is_stale = promote(function);
        if !unrolled && !is_stale {
            break;
        }
    }
    expand_copies(function, options.keep_vectors);
    split_vectors(function, options.keep_vectors);
    simplify_with(function, facts);
}
