//! The order of the steps from a kernel and the facts of a launch to functions that are ready to emit.

use clc_ir::{Function, Position};

use crate::analysis::{Bound, Waiting};
use crate::base::{CompileError, Facts, ScratchLayout};
use crate::lower::{self, Constants, KernelSource, Regions};
use crate::vectorise::{self, Choices, Restraint, Situation, WalkPlan};

pub(crate) struct Variant {
    /// The first is the entry.
    pub functions: Vec<Function>,
    pub constants: Constants,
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

pub(crate) fn variant(source: &KernelSource, facts: &Facts) -> Result<Variant, CompileError> {
    vectorise::with_best_vectors(source, |keep_vectors| make(source, facts, keep_vectors), |variant| &variant.choices)
}

fn make(source: &KernelSource, facts: &Facts, keep_vectors: bool) -> Result<Variant, CompileError> {
    let mut code = source.specialise(facts, keep_vectors)?;
    let restraint = Restraint::of_settings(source, keep_vectors);
    if restraint.is_none() {
        lower::flatten_vectors(&mut code);
    }
    let summaries = code.summaries();
    let waiting = Waiting::of(&code, &summaries, &facts.overlap_classes(source.kernel()), source.kernel().optimise);
    let mut scratch = ScratchLayout::new();
    let (mut program, constants) = lower::lay_out(source, facts, &mut code, summaries, &mut scratch);
    let bound = Bound::of(&code, &source.layout);

    let restraint = restraint.or_else(|| Restraint::of_code(&program, &code, waiting));
    let situation = Situation { source, facts, program: &program, may_widen: restraint.is_none() };
    let plan = vectorise::choose_walk(situation, &code.kernel, waiting);
    vectorise::reshape(situation, &plan, &mut code);
    let regions = Regions::cut(code.kernel, &mut program, &mut scratch, plan.max_items());
    let barriers = regions.barriers.clone();

    let situation = Situation { source, facts, program: &program, may_widen: restraint.is_none() };
    let choices = Choices::of(situation, &plan, &regions);
    let functions = vectorise::widen_all(situation, &plan, regions, code.callees, &choices.lanes(), &mut scratch);
    let private_bytes = program.private_bytes;
    Ok(Variant { functions, constants, plan, restraint, choices, scratch, private_bytes, barriers, bound })
}
