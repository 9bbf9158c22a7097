//! What is fuzzed: each kind of input, as far as machine code. No kernel is run.

use std::sync::Arc;

use clc_backend::{Backend, CheckKinds, KernelCode, Measuring, Settings};
use clc_frontend::{CompileOptions, Program, ProgramKind, SourceFile};
use clc_spirv::{Il, Specialisations};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Target {
    /// SPIR-V modules
    Module,
    /// Program binaries, whose checksums are put right first
    Binary,
    /// OpenCL C
    Source,
}

impl Target {
    /// Says whether the input was built.
    pub fn run(self, input: &[u8]) -> bool {
        // The same input always meets the same settings.
        let choice = crc32fast::hash(input) as usize;
        let options = options(["", "", "-cl-opt-disable", "-cl-fast-relaxed-math"][choice % 4]);
        let program = match self {
            Self::Module => build_module(input, &options),
            Self::Binary => Program::from_binary(&sealed(input)).ok().and_then(|loaded| loaded.build(&options).product),
            Self::Source => clc_frontend::build(SourceFile::unnamed(input), &options).product,
        };
        program.inspect(|program| generate(program, choice / 4)).is_some()
    }

    /// What a file of the project gives this target to start from.
    pub fn seed(self, file: Vec<u8>) -> Option<Vec<u8>> {
        if self != Self::Binary || Program::from_binary(&file).is_ok() {
            return Some(file);
        }
        let from_source = || clc_frontend::build(SourceFile::unnamed(&file), &options("")).product;
        Some(build_module(&file, &options("")).or_else(from_source)?.binary().to_vec())
    }
}

fn options(text: &str) -> CompileOptions {
    CompileOptions::parse(text).and_then(|parsed| parsed.for_device(300)).expect("good options")
}

fn build_module(bytes: &[u8], options: &CompileOptions) -> Option<Program> {
    let il = Arc::new(Il::new(bytes).ok()?);
    clc_frontend::from_il(&il, &Specialisations::new(), options, ProgramKind::Executable).product
}

fn sealed(binary: &[u8]) -> Vec<u8> {
    let body = &binary[..binary.len().saturating_sub(4)];
    [body, &crc32fast::hash(body).to_le_bytes()].concat()
}

/// For one kernel, on one back end.
fn generate(program: &Program, choice: usize) {
    let backends = Vec::from_iter(Backend::ALL.into_iter().filter(|backend| backend.is_available()));
    let (backend, choice) = (backends[choice % backends.len()], choice / backends.len());
    let checks = if choice.is_multiple_of(8) { "all".parse().expect("a kind") } else { CheckKinds::NONE };
    let settings = Settings { backend, width: None, measuring: Measuring::Never, checks, perf_map: false };
    let late = program.deferred().and_then(|all| all.kernel(choice / 8 % all.kernel_names().count()).product);
    let Some(module) = late.map(Arc::new).or_else(|| program.module().cloned()) else { return };
    let codes = Vec::from_iter(KernelCode::of_module(&module, settings).into_iter().flatten());
    if let Some(code) = codes.get(choice / 8 % codes.len().max(1)) {
        let size = code.kernel().required_group_size.map(|size| size.map(u64::from));
        let size = size.unwrap_or_else(|| code.choose_group_size([1 << 20, 1, 1]));
        if size.into_iter().fold(1, u64::saturating_mul) <= code.resources().max_group_size as u64 {
            drop(code.explain(size));
        }
    }
}
