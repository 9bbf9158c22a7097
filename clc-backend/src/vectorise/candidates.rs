//! Which other choices are worth measuring against those that have been made, the likeliest first.

use clc_ir::{BinaryOp, Function, Op, SecondaryMap, Value};

use super::reshape::{has_short_loop, unread_stores};
use super::{Choices, Restraint, Situation, WalkPlan};
use crate::analysis::{Order, Waiting};
use crate::base::{Lanes, Measuring, Tuning, instructions};

/// The model is seldom so wrong that a layout wins which it prices this much higher.
const HOPELESS: f32 = 4.0;
/// Vectors of the kernel's own are worth keeping only if this share of its work is in them.
const MIN_WIDE_SHARE: f64 = 0.2;

/// What a variant's code shows of the choices that it leaves open.
#[derive(Default)]
pub(crate) struct Prospects {
    is_open: bool,
    /// The integer arguments that addresses are multiplied by or that something is divided by, and whether any is the latter.
    pub telling_arguments: Vec<usize>,
    divides: bool,
    has_short_loop: bool,
    has_loop: bool,
    may_keep_vectors: bool,
    may_stream: bool,
    axes: Vec<u8>,
}

impl Prospects {
    /// `kernel` has not been adapted to a walk yet.
    pub fn of(situation: Situation, kernel: &Function, restraint: Option<Restraint>, waiting: Waiting) -> Self {
        let Situation { source, facts, program, .. } = situation;
        let (settings, survey) = (source.settings, &source.survey);
        let is_free =
            settings.measuring != Measuring::Never && settings.width.is_none() && !settings.checks.in_kernels();
        let is_bound = waiting != Waiting::Never
            || survey.interests.sub_group.is_some()
            || survey.may_expect_lockstep
            || program.summaries.summarise(kernel).has_host_call;
        if !is_free
            || is_bound
            || !source.kernel().optimise
            || restraint.is_some_and(|why| why != Restraint::VectorsKept)
        {
            return Self::default();
        }
        let (telling_arguments, divides) = telling_arguments(kernel);
        let fits = |&axis: &u8| WalkPlan::along(axis, facts, survey.interests).layouts().next().is_some();
        Self {
            is_open: true,
            telling_arguments,
            divides,
            has_short_loop: has_short_loop(kernel),
            has_loop: !Order::of(kernel).loops.is_empty(),
            may_keep_vectors: !survey.is_relaxed && survey.work.wide_share() > MIN_WIDE_SHARE,
            may_stream: program.target.has_streaming_stores() && !unread_stores(program, kernel).is_empty(),
            axes: (0..3).filter(fits).collect(),
        }
    }

    pub fn closed_if(self, is_final: bool) -> Self {
        if is_final { Self::default() } else { self }
    }

    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// Each differs from `own`, which led to this plan and these choices, in one way. `steady` has the telling arguments
    /// whose values have not changed.
    pub fn rivals(&self, own: &Tuning, plan: &WalkPlan, choices: &Choices, steady: &[(usize, u64)]) -> Vec<Tuning> {
        let is_kept = own.keep_vectors == Some(true);
        let afresh = Tuning { axis: None, lanes: None, in_strips: None, ..own.clone() };
        let known =
            (own.known.is_empty() && !steady.is_empty()).then(|| Tuning { known: steady.to_vec(), ..own.clone() });
        let (early, late) = if self.divides { (known, None) } else { (None, known) };
        let is_scattered = choices.0.iter().any(|choice| !choice.prices.gathers.is_empty());
        let has_rows = self.axes.len() > 1;

        let mut rivals: Vec<Tuning> = early.into_iter().collect();
        rivals.extend(self.may_keep_vectors.then(|| Tuning { keep_vectors: Some(!is_kept), ..afresh.clone() }));
        rivals.extend(own.in_strips.map(|is_so| Tuning { in_strips: Some(!is_so), lanes: None, ..own.clone() }));
        if !is_kept {
            let layouts = other_layouts(plan, choices).into_iter();
            rivals.extend(layouts.map(|lanes| Tuning { lanes: Some(lanes), ..own.clone() }));
            let axes = self.axes.iter().filter(|&&axis| axis != plan.axis && (is_scattered || plan.axis != 0));
            rivals.extend(axes.map(|&axis| Tuning { axis: Some(axis), ..afresh.clone() }));
        }
        let reuses = has_rows && (self.has_loop || is_scattered);
        rivals.extend(reuses.then(|| Tuning { by_columns: true, ..own.clone() }));
        rivals.extend(self.has_short_loop.then(|| Tuning { unrolls: true, ..own.clone() }));
        rivals.extend(late);
        rivals.extend(self.may_stream.then(|| Tuning { streams: true, ..own.clone() }));
        rivals.retain(|rival| rival != own);
        if self.is_open { rivals } else { Vec::new() }
    }
}

/// The layouts that the model has priced, from the cheapest, and then the next wider and narrower that it has not.
fn other_layouts(plan: &WalkPlan, choices: &Choices) -> Vec<Lanes> {
    let Some(main) = choices.heaviest() else { return Vec::new() };
    let own = main.prices.cycles(main.lanes).unwrap_or(f32::INFINITY);
    let mut priced: Vec<(Lanes, f32)> = main.prices.all().filter(|&(_, cycles)| cycles < own * HOPELESS).collect();
    priced.sort_by(|a, b| a.1.total_cmp(&b.1));
    // Far from the present layout, only one lane is a different way of working.
    let is_near = |lanes: Lanes| {
        let (a, b) = (lanes.count(), main.lanes.count());
        a.max(b) <= 2 * a.min(b) || a == 1 || b == 1 || lanes.rows > 1
    };
    let unpriced = plan.layouts().filter(|&lanes| main.prices.cycles(lanes).is_none() && main.lanes != Lanes::ONE);
    let all = priced.into_iter().map(|(lanes, _)| lanes).chain(unpriced);
    all.filter(|&lanes| is_near(lanes) && choices.0.iter().any(|choice| choice.lanes != lanes)).collect()
}

fn telling_arguments(kernel: &Function) -> (Vec<usize>, bool) {
    use BinaryOp::{Mul, SDiv, SRem, UDiv, URem};
    // For each value that follows from integer arguments alone, a bit for each of the first 64 that it follows from.
    let mut sources: SecondaryMap<Value, Option<u64>> = SecondaryMap::new();
    for (index, &param) in kernel.params().iter().enumerate().take(64) {
        let ty = kernel.ty(param);
        sources[param] = (ty.scalar.is_int() && !ty.is_vector()).then_some(1 << index);
    }
    let (mut factors, mut divisors) = (0, 0);
    for value in instructions(kernel) {
        let inst = &kernel[value];
        let of = |&arg: &Value| if kernel[arg].op.is_constant() { Some(0) } else { sources[arg] };
        let own = inst.args.iter().map(of).try_fold(0, |all, bits| Some(all | bits?));
        match (inst.op, own) {
            (Op::Binary(SDiv | UDiv | SRem | URem), None) => divisors |= of(&inst.args[1]).unwrap_or(0),
            (Op::Binary(Mul), None) => factors |= inst.args.iter().filter_map(of).fold(0, |all, bits| all | bits),
            _ => sources[value] = own.filter(|_| inst.op.is_pure() && !inst.args.is_empty()),
        }
    }
    ((0..64).filter(|index| (factors | divisors) >> index & 1 == 1).collect(), divisors != 0)
}
