//! Carries out the choices: from code for one work-item to the functions that are emitted.

use clc_ir::{FuncId, Function, passes};

use super::along::VectorLoops;
use super::group::Driver;
use super::reshape::{
    Strips, merge_lane_tests, pack_narrow_accesses, split_crowded_loops, stream_unread_stores, unroll_row_walks,
    unroll_short_loops,
};
use super::widen::Unit;
use super::{Situation, Walk, WalkPlan};
use crate::analysis::Waiting;
use crate::base::{Backend, Code, Lanes, ScratchLayout, has_loop};
use crate::lower::{Region, Regions, interleave_private_memory};

pub(crate) fn adapt(situation: Situation, plan: &WalkPlan, code: &mut Code) {
    if situation.tuning.streams {
        stream_unread_stores(situation.program, &mut code.kernel);
    }
    situation.adapt(plan, code.callers_first());
}

/// The loops that a walk by blocks could take in strips.
pub(crate) fn find_strips(
    situation: Situation,
    plan: &WalkPlan,
    waiting: Waiting,
    kernel: &Function,
) -> Option<Strips> {
    let Situation { source, program, may_widen, .. } = situation;
    let is_free =
        may_widen && waiting == Waiting::Never && source.kernel().optimise && !source.settings.checks.in_kernels();
    (is_free && plan.walk == Walk::Items).then(|| Strips::of(program, kernel)).flatten()
}

/// Suits each region to lanes across work-items, and keeps it as it was if its loops may be vectorised instead.
pub(crate) fn reshape(situation: Situation, waiting: Waiting, regions: &mut Regions) {
    let Situation { source, program, .. } = situation;
    let (optimise, settings) = (source.kernel().optimise, source.settings);
    let keeps_loops = !optimise
        || settings.checks.in_kernels()
        || settings.backend == Backend::Scalar
        || source.survey.interests.sub_group.is_some()
        || waiting == Waiting::ForItems;
    for Region { function, plain, .. } in &mut regions.regions {
        *plain = (!keeps_loops && has_loop(function)).then(|| function.clone());
        if situation.may_widen {
            if optimise {
                unroll_row_walks(program, function);
            }
            pack_narrow_accesses(program, function);
            if source.survey.interests.sub_group.is_none() {
                split_crowded_loops(program, function);
            }
        }
        if situation.tuning.unrolls {
            unroll_short_loops(function);
        }
    }
}

pub(crate) struct Widened {
    /// The first is the entry.
    pub functions: Vec<Function>,
    /// Whether a floating-point reduction was regrouped, so that no other candidate would give the same bits.
    pub regroups: bool,
}

/// `lanes` are those of each region.
pub(crate) fn widen_all(
    situation: Situation,
    plan: &WalkPlan,
    mut regions: Regions,
    mut callees: Vec<(FuncId, Function)>,
    lanes: &[Lanes],
    scratch: &mut ScratchLayout,
) -> Widened {
    let Situation { source, program, .. } = situation;
    if program.private_bytes > 0 && lanes[0] != Lanes::ONE {
        let own = regions.regions.iter_mut().map(|region| &mut region.function);
        interleave_private_memory(&mut own.chain(callees.iter_mut().map(|(_, callee)| callee)).collect::<Vec<_>>());
    }
    let (unit, mut regroups) = (&mut Unit::new(program, scratch), false);
    for (region, _) in regions.regions.iter_mut().zip(lanes).filter(|&(_, &lanes)| lanes == Lanes::ONE) {
        if let Some(mut plain) = region.plain.take()
            && let Some(loops) = VectorLoops::of(program, &plain)
        {
            loops.apply(unit, &mut plain);
            regroups |= loops.regroup();
            region.function = plain;
        }
    }
    let mut functions = vec![Driver { unit, source, plan, regions: &regions, lanes }.build()];
    functions.extend(unit.widen_callees(&callees));
    functions.iter_mut().for_each(|function| tidy(situation, function));
    Widened { functions, regroups }
}

fn tidy(situation: Situation, function: &mut Function) {
    if cfg!(debug_assertions)
        && let Err(error) = clc_ir::verify(function, None)
    {
        panic!("widening made invalid code: {error}\n{function}");
    }
    let optimise = situation.source.kernel().optimise;
    if optimise && !situation.may_widen {
        merge_lane_tests(function);
    }
    passes::promote(function);
    passes::simplify(function);
    if optimise {
        if passes::rotate_loops(function) {
            passes::simplify(function);
        }
        passes::hoist(function, situation.program.target.registers as usize);
        passes::sink(function);
    }
}
