//! The order of the steps from a kernel and the facts of a launch to functions that are ready to emit.

use clc_ir::{Function, Position, passes};

use crate::analysis::{Bound, Waiting};
use crate::base::{CompileError, Facts, Launch, ScratchLayout, Spots, Tuning};
use crate::lower::{self, Constants, KernelSource, Regions};
use crate::vectorise::{self, Choices, Prospects, Restraint, Situation, WalkPlan, Widened};

pub(crate) struct Variant {
    /// The first is the entry.
    pub functions: Vec<Function>,
    pub constants: Constants,
    /// If the kernel is debugged.
    pub spots: Option<Spots>,
    /// What was asked for, with the vectors, the axis and the strips that were chosen.
    pub tuning: Tuning,
    pub prospects: Prospects,
    pub plan: WalkPlan,
    pub restraint: Option<Restraint>,
    pub choices: Choices,
    pub scratch: ScratchLayout,
    /// For each work-item.
    pub private_bytes: usize,
    /// By their numbers, after the entry.
    pub barriers: Vec<Position>,
    pub bound: Option<Bound>,
}

/// The model may look at the `launch` that the code is first for, which bears only on speed.
pub(crate) fn variant(
    source: &KernelSource,
    facts: &Facts,
    tuning: &Tuning,
    launch: Option<&Launch>,
) -> Result<Variant, CompileError> {
    let make = |keep_vectors| make(source, facts, tuning, launch, keep_vectors);
    vectorise::with_best_vectors(source, tuning, make, |variant| &variant.choices)
}

fn make(
    source: &KernelSource,
    facts: &Facts,
    tuning: &Tuning,
    launch: Option<&Launch>,
    keep_vectors: bool,
) -> Result<Variant, CompileError> {
    let mut code = source.specialise(facts, keep_vectors)?;
    lower::settle(&mut code, tuning);
    let restraint = Restraint::of_settings(source, keep_vectors);
    if restraint.is_none() {
        lower::flatten_vectors(&mut code);
    }
    code.functions_mut().for_each(passes::canonicalise_loops);
    let summaries = code.drop_uncalled();
    let waiting = Waiting::of(&code, &summaries, &facts.overlap_classes(source.kernel()), source.kernel().optimise);
    let mut scratch = ScratchLayout::new();
    let (mut program, constants, spots) = lower::lay_out(source, facts, &mut code, summaries, &mut scratch);
    let bound = Bound::of(&code, &source.layout);
    let tuning = &vectorise::informed(tuning, bound.as_ref(), launch);
    program.has_long_loops = tuning.has_long_loops;

    let has_sub_groups = facts.sub_group.is_some();
    let restraint = restraint.or_else(|| Restraint::of_code(&program, &code, waiting).filter(|_| !has_sub_groups));
    let situation = Situation { source, facts, tuning, program: &program, may_widen: restraint.is_none() };
    let prospects = Prospects::of(situation, &code.kernel, restraint, waiting);
    let mut plan = vectorise::choose_walk(situation, &code.kernel, waiting);
    vectorise::adapt(situation, &plan, &mut code);
    let strips = vectorise::find_strips(situation, &plan, waiting, &code.kernel);
    let in_strips = strips.as_ref().map(|_| vectorise::wants_strips(tuning, &plan, launch));
    if let Some(strips) = strips.filter(|_| in_strips == Some(true)) {
        strips.cut(&mut code.kernel, &mut program, &mut plan);
    }
    if has_sub_groups && waiting == Waiting::ForItems {
        lower::add_pauses(&mut code.kernel);
    }
    let mut regions = Regions::cut(code.kernel, &mut program, &mut scratch, plan.max_items());
    let barriers = regions.barriers.clone();

    let situation = Situation { source, facts, tuning, program: &program, may_widen: restraint.is_none() };
    vectorise::reshape(situation, waiting, &mut regions);
    let choices = Choices::of(situation, &plan, &regions);
    let Widened { functions, regroups } =
        vectorise::widen_all(situation, &plan, regions, code.callees, &choices.lanes(), &mut scratch);
    let prospects = prospects.closed_if(regroups);
    let (private_bytes, axis) = (program.private_bytes, Some(plan.axis));
    let tuning = Tuning { keep_vectors: Some(keep_vectors), axis, in_strips, ..tuning.clone() };
    Ok(Variant {
        functions,
        constants,
        spots,
        tuning,
        prospects,
        plan,
        restraint,
        choices,
        scratch,
        private_bytes,
        barriers,
        bound,
    })
}
