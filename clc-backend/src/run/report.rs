//! Shows what the back end makes of a kernel, and why.

use std::fmt::Write;
use std::sync::Arc;

use clc_ir::{Module, ParameterKind, Position};

use super::compiled::{Compilable, Compiled};
use super::contest::Verdict;
use crate::base::{Backend, CompileError, Extent, Lanes, Launch, Range, Tuning};
use crate::lower::KernelSource;
use crate::pipeline::{self, Variant};
use crate::vectorise::{Choice, Restraint, Walk};

/// The groups along each dimension of the launch that is assumed.
const GROUPS: u64 = 1024;

pub struct Explanation {
    /// After widening.
    pub ir: String,
    pub machine_code: String,
    pub report: String,
}

pub(super) fn explain(compilable: &Arc<Compilable>, local_size: [u64; 3]) -> Result<Explanation, CompileError> {
    let (source, kernel) = (&compilable.source, compilable.source.kernel());
    let dimensions = local_size.iter().rposition(|&size| size > 1).unwrap_or(0) + 1;
    let global_size = [0, 1, 2].map(|axis| if axis < dimensions { local_size[axis] * GROUPS } else { 1 });
    let range = Range { global_size, global_offset: [0; 3], local_size, dimensions: dimensions as u32 };
    let (arguments, extents) = (vec![0; source.layout.bytes], vec![Extent::ASSUMED; kernel.parameters.len()]);
    let launch = Launch { range, whole: None, arguments: &arguments, extents: &extents, local_bytes: 0, threads: 1 };
    let variant = pipeline::variant(source, &source.facts(&launch), &Tuning::default(), Some(&launch))?;
    let ir = variant.functions.iter().map(|function| format!("{function}\n")).collect();
    let compiled = Compiled::emit(compilable, variant)?;
    let mut report = String::new();
    write_report(&mut report, source, &compiled.variant, local_size)
        .map_err(|error| CompileError(error.to_string()))?;
    let rivals = compiled.rivals(&compilable.telling_values(&compiled, &launch));
    if !rivals.is_empty() {
        let changes = rivals.iter().map(|rival| describe_tuning(source, rival, &compiled.variant.tuning).join(", "));
        report += &format!("  if it proves hot, these are measured: {}\n", changes.collect::<Vec<_>>().join("; "));
    }
    Ok(Explanation { ir, machine_code: compiled.code.disassembly(), report })
}

/// How one tuning differs from another.
fn describe_tuning(source: &KernelSource, tuning: &Tuning, from: &Tuning) -> Vec<String> {
    let Tuning { keep_vectors, axis, lanes, known, has_long_loops: _, in_strips, unrolls, streams, by_columns } =
        tuning;
    let vectors = |kept: bool| format!("its own vectors {}", if kept { "kept" } else { "split" });
    let strips = |is_so: bool| if is_so { "loops in strips" } else { "loops whole" };
    let names: Vec<&str> = known.iter().map(|&(index, _)| source.kernel().parameters[index].name.as_str()).collect();
    let changes = [
        lanes.map(|lanes| format!("width {lanes}")),
        axis.filter(|_| *axis != from.axis).map(|axis| format!("along dimension {axis}")),
        keep_vectors.filter(|_| *keep_vectors != from.keep_vectors).map(vectors),
        (!names.is_empty()).then(|| format!("code for the value of {}", names.join(" and "))),
        in_strips.filter(|_| *in_strips != from.in_strips).map(|is_so| strips(is_so).into()),
        unrolls.then(|| "short loops unrolled".into()),
        streams.then(|| "streaming stores".into()),
        by_columns.then(|| "column by column".into()),
    ];
    changes.into_iter().flatten().collect()
}

pub(super) fn describe_code(source: &KernelSource, variant: &Variant) -> String {
    let tuning = Tuning { lanes: variant.choices.heaviest().map(|choice| choice.lanes), ..variant.tuning.clone() };
    let plain = Tuning { keep_vectors: Some(false), axis: Some(0), in_strips: Some(false), ..Tuning::default() };
    describe_tuning(source, &tuning, &plain).join(", ")
}

pub(super) fn describe_verdict(source: &KernelSource, Verdict { rival, ratio, has_won }: &Verdict) -> String {
    let (name, code) = (&source.kernel().name, describe_code(source, &rival.variant));
    let outcome = if *has_won { "kept" } else { "dropped" };
    format!("kernel `{name}` with {code} takes {ratio:.2} times as long as the best so far: {outcome}")
}

fn write_report(out: &mut String, source: &KernelSource, variant: &Variant, [x, y, z]: [u64; 3]) -> std::fmt::Result {
    let (backend, plan) = (source.settings.backend, &variant.plan);
    let reason =
        if backend == Backend::best() { "the fastest that this processor runs" } else { "as FERROCL_BACKEND asks" };
    writeln!(out, "kernel {}, in groups of {x}x{y}x{z}", source.kernel().name)?;
    writeln!(out, "  back end: {}, {reason}", backend.name())?;
    let walk = match plan.walk {
        Walk::Items => "across groups",
        Walk::Blocks => "across groups, in blocks that take loops in strips",
        Walk::Groups => "within each group",
    };
    writeln!(out, "  vectors run along dimension {}, {walk}", plan.axis)?;
    if source.kernel().parameters.iter().any(|parameter| matches!(parameter.kind, ParameterKind::Image(..))) {
        writeln!(out, "  image formats and sampler arguments are known only at launch: their code will differ")?;
    }
    if variant.private_bytes > 0 {
        writeln!(out, "  {} bytes of each work-item's private data stay in memory", variant.private_bytes)?;
    }
    write_widths(out, source, variant)
}

/// Each region's width, and the lines that need gathers.
pub(super) fn write_widths(out: &mut String, source: &KernelSource, variant: &Variant) -> std::fmt::Result {
    for (index, choice) in variant.choices.0.iter().enumerate() {
        match index {
            0 => write!(out, "  from the start: ")?,
            _ if variant.plan.walk == Walk::Blocks => write!(out, "  from the start of a strip: ")?,
            _ => write!(out, "  after the barrier at {}: ", place(&source.module, choice.position))?,
        }
        writeln!(out, "width {}, {}", choice.lanes, reason_for(source, variant, choice))?;
        for lanes in choice.loops.iter().filter(|_| choice.lanes == Lanes::ONE) {
            writeln!(out, "    a loop makes {lanes} trips at a time")?;
        }
        let mut lines: Vec<Position> =
            choice.prices.gathers.iter().map(|position| Position { column: 0, ..*position }).collect();
        lines.sort_unstable();
        let verb = if choice.lanes == Lanes::ONE { "would need" } else { "needs" };
        for same in lines.chunk_by(|a, b| a == b) {
            let noun = if same.len() == 1 { "gather or scatter" } else { "gathers or scatters" };
            writeln!(out, "    {} {verb} {} {noun}", place(&source.module, same[0]), same.len())?;
        }
    }
    Ok(())
}

fn reason_for(source: &KernelSource, variant: &Variant, choice: &Choice) -> String {
    let options = &choice.prices.options;
    if let Some(restraint) = variant.restraint {
        String::from(match restraint {
            Restraint::ScalarBackend => "as this back end always has",
            Restraint::Waits => "since a loop may wait for other work-items",
            Restraint::Tangled => "since its branches are too many and too tangled for masks",
            Restraint::VectorsKept => "since its own vectors use the registers well",
        })
    } else if variant.plan.sub_group.is_some() {
        "since that is the size of its sub-groups".into()
    } else if options.len() == 1 {
        "since the groups are too small, or the private data too large, for more".into()
    } else if variant.tuning.lanes.is_some() {
        "by measurement".into()
    } else if source.settings.width.is_some() {
        "as FERROCL_WIDTH asks".into()
    } else {
        let prices: Vec<String> =
            choice.prices.all().map(|(lanes, cycles)| format!("{cycles:.1} at {lanes}")).collect();
        format!("by the estimated cycles for each work-item: {}", prices.join(", "))
    }
}

fn place(module: &Module, position: Position) -> String {
    match module.files.get(usize::from(position.file)) {
        Some(file) if position.line > 0 => format!("{file}:{}", position.line),
        _ => "code with no source line".into(),
    }
}
