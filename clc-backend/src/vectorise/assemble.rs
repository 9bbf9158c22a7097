//! Carries out the choices: from code for one work-item to the functions that are emitted.

use clc_ir::{FuncId, Function, passes};

use super::group::Driver;
use super::reshape::{
    merge_lane_tests, pack_narrow_accesses, split_crowded_loops, unroll_row_walks, unroll_short_loops,
};
use super::widen::Unit;
use super::{Situation, WalkPlan};
use crate::base::{Code, Lanes, ScratchLayout};
use crate::lower::{Regions, interleave_private_memory};

pub(crate) fn reshape(situation: Situation, plan: &WalkPlan, code: &mut Code) {
    situation.adapt(plan, code.callers_first());
    if situation.may_widen {
        if situation.source.kernel().optimise {
            unroll_row_walks(situation.program, &mut code.kernel);
        }
        pack_narrow_accesses(situation.program, &mut code.kernel);
        split_crowded_loops(situation.program, &mut code.kernel);
    }
    if situation.tuning.unrolls {
        unroll_short_loops(&mut code.kernel);
    }
}

/// The first function is the entry. `lanes` are those of each region.
pub(crate) fn widen_all(
    situation: Situation,
    plan: &WalkPlan,
    mut regions: Regions,
    mut callees: Vec<(FuncId, Function)>,
    lanes: &[Lanes],
    scratch: &mut ScratchLayout,
) -> Vec<Function> {
    let Situation { source, program, .. } = situation;
    if program.private_bytes > 0 && lanes[0] != Lanes::ONE {
        let own = regions.regions.iter_mut().map(|region| &mut region.function);
        interleave_private_memory(&mut own.chain(callees.iter_mut().map(|(_, callee)| callee)).collect::<Vec<_>>());
    }
    let unit = &mut Unit::new(program, scratch);
    let mut functions = vec![Driver { unit, source, plan, regions: &regions, lanes }.build()];
    functions.extend(unit.widen_callees(&callees));
    functions.iter_mut().for_each(|function| tidy(situation, function));
    functions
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
