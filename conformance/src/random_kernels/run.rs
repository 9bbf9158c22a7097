//! Runs a random kernel on this thread, with every buffer and the scratch memory next to a page that faults.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use clc_backend::{CheckKind, Executable, Extent, Host, KernelCode, Launch, Measuring, Range, Settings};
use clc_frontend::{CompileOptions, Program, ProgramKind, SourceFile};
use system::Pages;

use super::plan::Plan;
use crate::{Argument, Grid, Kernel, Session, session};

pub(super) const OPTIONS: &str = "-w -cl-fp32-correctly-rounded-divide-sqrt";
pub(super) const LATER: &str = "-cl-std=CL3.0";
const SCRATCH_ALIGN: usize = 4096;
const HOST_CALL_STACK_BYTES: usize = 1 << 20;
/// More than the compiler specialises a kernel for.
const OTHER_LAUNCHES: u64 = 13;

pub(super) fn options(plan: &Plan, optimise: bool) -> String {
    let all =
        [Some(OPTIONS), plan.features.any().then_some(LATER), plan.inexact, (!optimise).then_some("-cl-opt-disable")];
    Vec::from_iter(all.into_iter().flatten()).join(" ")
}

pub(super) fn build(plan: &Plan, source: &str, optimise: bool) -> Result<Program, String> {
    let options = CompileOptions::parse(&options(plan, optimise))
        .and_then(|parsed| parsed.for_device(300))
        .map_err(|error| error.to_string())?;
    let outcome = clc_frontend::build(SourceFile::unnamed(source.as_bytes()), &options);
    outcome.product.ok_or(outcome.log)
}

/// By way of clang's optimiser and SPIR-V. `None` if those cannot make a module of it.
pub(super) fn build_module(plan: &Plan, source: &str) -> Result<Option<Program>, String> {
    const LOST_DECORATION: &str = "saturates or rounds, and no instruction defines it";
    let language = if plan.features.any() { LATER } else { "-cl-std=CL1.2" };
    // The kernels let pointers stray and alias, and numbers overflow, as programs do.
    let compile = |level| crate::spirv::compile(source, &format!("{language} {level} -w -fno-strict-aliasing -fwrapv"));
    let build_at = |level| {
        let Ok(module) = compile(level) else { return Ok(None) };
        let il = clc_spirv::Il::new(&module).map_err(|error| error.to_string())?;
        let options = CompileOptions::default();
        let outcome = clc_frontend::from_il(&il.into(), &Default::default(), &options, ProgramKind::Executable);
        if outcome.log.contains(LOST_DECORATION) { Ok(None) } else { outcome.product.ok_or(outcome.log).map(Some) }
    };
    // `llvm-spirv` cannot translate all that the optimiser makes, and damages some of it.
    build_at("-O2")?.map_or_else(|| build_at("-O0"), |program| Ok(Some(program)))
}

/// Bytes that start or end at inaccessible memory.
struct Guarded {
    pages: Pages,
    start: usize,
    length: usize,
}

impl Guarded {
    fn new(length: usize, at_end: bool) -> Self {
        let room = length.next_multiple_of(Pages::GUARD_BYTES);
        Self { pages: Pages::guarded(room).expect("memory"), start: if at_end { room - length } else { 0 }, length }
    }

    fn bytes(&mut self) -> &mut [u8] {
        self.pages.part(self.start..self.start + self.length)
    }
}

/// Counts what a launch asks of the host.
#[derive(Default)]
pub(super) struct Listener {
    pub prints: AtomicUsize,
    pub findings: Mutex<Vec<(CheckKind, String)>>,
}

impl Host for Listener {
    fn call(&self, _call: &clc_ir::HostCall, _cells: &[u64], _constants: &[u8]) -> i32 {
        self.prints.fetch_add(1, Relaxed);
        0
    }

    fn fail(&self) {}

    fn found(&self, fault: &clc_backend::Fault) {
        fault.is_reported.store(true, Relaxed);
        self.findings.lock().expect("no panic").push((fault.problem.kind(), format!("{fault:?}")));
    }
}

/// What a launch leaves.
pub(super) struct Outcome {
    /// Names the code, if it is one of several.
    pub candidate: String,
    pub buffers: Vec<Vec<u8>>,
}

/// Runs the compiler's choice, and then each other candidate if the settings ask for measuring.
pub(super) fn compiled(
    plan: &Plan,
    contents: &[Vec<u8>],
    program: &Program,
    settings: Settings,
) -> Result<Vec<Outcome>, String> {
    let host = Listener::default();
    let outcomes = heard_by(&host, plan, contents, program, settings)?;
    let first = host.findings.into_inner().expect("no panic").into_iter().next();
    first.map_or(Ok(outcomes), |(_, finding)| Err(format!("a false finding: {finding}")))
}

pub(super) fn heard_by(
    host: &Listener,
    plan: &Plan,
    contents: &[Vec<u8>],
    program: &Program,
    settings: Settings,
) -> Result<Vec<Outcome>, String> {
    let module = program.module().ok_or("no executable")?.clone();
    let code = KernelCode::of_module(&module, settings).remove(0).map_err(|error| error.0)?;
    let mut buffers: Vec<Guarded> =
        contents.iter().map(|bytes| Guarded::new(bytes.len(), plan.knob % 4 != 0)).collect();
    let mut arguments = vec![0; code.layout().bytes];
    let mut extents = vec![Extent::default(); code.layout().offsets.len()];
    for (index, buffer) in buffers.iter_mut().enumerate() {
        let start = buffer.bytes().as_mut_ptr().expose_provenance() as u64;
        extents[index] = Extent { start, bytes: buffer.length as u64, before: 0, read_only: false };
        arguments[code.layout().offsets[index]..][..8].copy_from_slice(&start.to_ne_bytes());
    }
    if plan.outputs_overlap {
        let offsets = &code.layout().offsets;
        arguments.copy_within(offsets[2]..offsets[2] + 8, offsets[3]);
        extents[3] = extents[2];
    }
    for index in (0..buffers.len()).filter(|index| plan.huge_buffers >> index & 1 != 0) {
        extents[index].bytes = 1 << 33;
    }
    let numbers: [&[u8]; 3] = [&(plan.n as i32).to_ne_bytes(), &plan.knob.to_ne_bytes(), &plan.far.to_ne_bytes()];
    for (&offset, bytes) in code.layout().offsets[buffers.len()..].iter().zip(numbers) {
        arguments[offset..][..bytes.len()].copy_from_slice(bytes);
    }
    let [global_size, global_offset, local_size] =
        [plan.global, plan.offset, plan.local].map(|sizes| sizes.map(|size| size as u64));
    let range = Range { global_size, global_offset, local_size, dimensions: plan.dimensions as u32 };
    let threads = [1, 2, 16][plan.n % 3];
    let launch = Launch { range, whole: None, arguments: &arguments, extents: &extents, local_bytes: 0, threads };
    for size in (1..=OTHER_LAUNCHES).filter(|_| plan.runs_generic_code).map(|step| [200 + step, 1, 1]) {
        let range = Range { global_size: size, local_size: size, ..range };
        code.compile(&Launch { range, whole: None, ..launch }).map_err(|error| error.0)?;
    }
    let candidates = match settings.measuring {
        Measuring::Never => code.compile(&launch).map(|executable| vec![(String::new(), executable)]),
        _ => code.candidates(&launch),
    };
    let run = |(name, executable): (String, Executable)| {
        buffers.iter_mut().zip(contents).for_each(|(buffer, bytes)| buffer.bytes().copy_from_slice(bytes));
        let mut scratch = Guarded::new(executable.scratch_bytes(&launch).next_multiple_of(SCRATCH_ALIGN), true);
        // What a kernel finds in scratch memory is left from others.
        scratch.bytes().fill(0xa5);
        let units = executable.units(&launch);
        // Items that wait for earlier ones need the order; others must not notice it.
        let first = if plan.has_locks { 0 } else { units / 3 };
        let run_parts = || {
            for part in [first..units, 0..first].into_iter().filter(|part| !part.is_empty()) {
                // SAFETY: the executable was made for this launch, whose buffers and scratch memory are alive and large enough.
                unsafe { executable.run(&launch, part, scratch.bytes().as_mut_ptr(), host) };
            }
        };
        // A frame may be larger than any usual stack.
        let thread = std::thread::Builder::new().stack_size(executable.stack_bytes() + HOST_CALL_STACK_BYTES);
        std::thread::scope(|scope| drop(thread.spawn_scoped(scope, run_parts).expect("a thread")));
        let candidate = if name.is_empty() { name } else { format!(", with {name}") };
        Outcome { candidate, buffers: buffers.iter_mut().map(|buffer| buffer.bytes().to_vec()).collect() }
    };
    Ok(candidates.map_err(|error| error.0)?.into_iter().map(run).collect())
}

pub(super) fn through_driver(plan: &Plan, contents: &[Vec<u8>], source: &str) -> crate::Result<Vec<Outcome>> {
    let session = session();
    let kernel = session.build(source, &options(plan, plan.is_optimised))?.kernel("run")?;
    Ok(vec![Outcome { candidate: String::new(), buffers: launch(&session, &kernel, plan, contents)? }])
}

pub(super) fn launch(
    session: &Session,
    kernel: &Kernel,
    plan: &Plan,
    contents: &[Vec<u8>],
) -> crate::Result<Vec<Vec<u8>>> {
    let buffers = contents.iter().map(|bytes| session.buffer(bytes)).collect::<crate::Result<Vec<_>>>()?;
    let numbers: [&dyn Argument; 3] = [&(plan.n as i32), &plan.knob, &plan.far];
    let mut arguments: Vec<&dyn Argument> = buffers.iter().map(|buffer| buffer as _).chain(numbers).collect();
    if plan.outputs_overlap {
        arguments[3] = arguments[2];
    }
    let used = ..plan.dimensions;
    session.run(
        kernel,
        Grid::new(&plan.global[used]).group(&plan.local[used]).offset(&plan.offset[used]),
        &arguments,
    )?;
    buffers.iter().map(|buffer| session.read(buffer)).collect()
}
