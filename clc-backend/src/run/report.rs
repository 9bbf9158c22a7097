//! Shows what the back end makes of a kernel, and why.

use std::fmt::Write;

use clc_ir::{Module, ParameterKind, Position};

use super::Executable;
use crate::base::{Backend, CompileError, Extent, Lanes, Launch, Range};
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

pub(crate) fn explain(source: &KernelSource, local_size: [u64; 3]) -> Result<Explanation, CompileError> {
    let kernel = source.kernel();
    let dimensions = local_size.iter().rposition(|&size| size > 1).unwrap_or(0) + 1;
    let global_size = [0, 1, 2].map(|axis| if axis < dimensions { local_size[axis] * GROUPS } else { 1 });
    let range = Range { global_size, global_offset: [0; 3], local_size, dimensions: dimensions as u32 };
    let (arguments, extents) = (vec![0; source.layout.bytes], vec![Extent::ASSUMED; kernel.parameters.len()]);
    let launch = Launch { range, arguments: &arguments, extents: &extents, local_bytes: 0, threads: 1 };
    let variant = pipeline::variant(source, &source.facts(&launch))?;
    let ir = variant.functions.iter().map(|function| format!("{function}\n")).collect();
    let Executable { code, variant, .. } = Executable::new(source, variant, None)?;
    let mut report = String::new();
    write_report(&mut report, source, &variant, local_size).map_err(|error| CompileError(error.to_string()))?;
    Ok(Explanation { ir, machine_code: code.disassembly(), report })
}

fn write_report(out: &mut String, source: &KernelSource, variant: &Variant, [x, y, z]: [u64; 3]) -> std::fmt::Result {
    let (backend, plan) = (source.settings.backend, &variant.plan);
    let reason =
        if backend == Backend::best() { "the fastest that this processor runs" } else { "as FERROCL_BACKEND asks" };
    writeln!(out, "kernel {}, in groups of {x}x{y}x{z}", source.kernel().name)?;
    writeln!(out, "  back end: {}, {reason}", backend.name())?;
    let walk = if plan.walk == Walk::Items { "across groups" } else { "within each group" };
    writeln!(out, "  vectors run along dimension {}, {walk}", plan.axis)?;
    if source.kernel().parameters.iter().any(|parameter| matches!(parameter.kind, ParameterKind::Image(..))) {
        writeln!(out, "  image formats and sampler arguments are known only at launch: their code will differ")?;
    }
    if variant.private_bytes > 0 {
        writeln!(out, "  {} bytes of each work-item's private data stay in memory", variant.private_bytes)?;
    }
    for (index, choice) in variant.choices.0.iter().enumerate() {
        match index {
            0 => write!(out, "  from the start: ")?,
            _ => write!(out, "  after the barrier at {}: ", place(&source.module, choice.position))?,
        }
        writeln!(out, "width {}, {}", describe(choice.lanes), reason_for(source, variant, choice))?;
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
    } else if options.len() == 1 {
        "since the groups are too small, or the private data too large, for more".into()
    } else if source.settings.width.is_some() {
        "as FERROCL_WIDTH asks".into()
    } else {
        let prices: Vec<String> =
            options.iter().map(|&(lanes, cycles)| format!("{cycles:.1} at {}", lanes.count())).collect();
        format!("by the estimated cycles for each work-item: {}", prices.join(", "))
    }
}

fn describe(lanes: Lanes) -> String {
    match lanes.rows {
        1 => lanes.columns.to_string(),
        rows => format!("{} ({rows} rows of {})", lanes.count(), lanes.columns),
    }
}

fn place(module: &Module, position: Position) -> String {
    match module.files.get(usize::from(position.file)) {
        Some(file) if position.line > 0 => format!("{file}:{}", position.line),
        _ => "a built-in function".into(),
    }
}
