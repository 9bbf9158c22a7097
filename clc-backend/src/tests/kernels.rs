//! Compiles a kernel for the launch that its `//!` lines describe, as those of the benchmarks do.

use clc_frontend::CompileOptions;
use clc_ir::ParameterKind;

use crate::pipeline::{self, Variant};
use crate::{Backend, Extent, KernelCode, Launch, Measuring, Range, Settings};

/// `CL_RGBA` of `CL_UNORM_INT8`, as the runtime packs it.
const RGBA8: u64 = 0x10b5 | 0x10d2 << 16 | 8 << 32 | 4 << 40;

/// The numbers on one of the lines that describe a kernel's launch.
fn sizes(source: &str, name: &str) -> Option<[u64; 3]> {
    let mut numbers = source.lines().find_map(|line| line.strip_prefix(&format!("//! {name} ")))?.split(' ');
    Some([(); 3].map(|()| numbers.next().map_or(1, |number| number.parse().unwrap())))
}

pub(super) fn variant(source: &str, backend: Backend) -> Variant {
    let options = CompileOptions::parse("").unwrap().for_device(300).unwrap();
    let program = clc_frontend::build(clc_frontend::SourceFile::unnamed(source.as_bytes()), &options).product.unwrap();
    let settings =
        Settings { backend, width: None, measuring: Measuring::Never, checks: Default::default(), perf_map: false };
    let code = KernelCode::of_module(program.module().unwrap(), settings).remove(0).unwrap();
    let mut arguments = vec![0; code.layout().bytes];
    for (parameter, &offset) in code.kernel().parameters.iter().zip(&code.layout().offsets) {
        if let ParameterKind::Image(..) = parameter.kind {
            arguments[offset + 8..][..8].copy_from_slice(&RGBA8.to_ne_bytes());
        }
    }
    let scalars = code.kernel().parameters.iter().zip(&code.layout().offsets);
    let scalars = scalars.filter(|(parameter, _)| matches!(parameter.kind, ParameterKind::Value { .. }));
    for (line, (_, &offset)) in source.lines().filter_map(|line| line.strip_prefix("//! value ")).zip(scalars) {
        if let Some(number) = line.strip_prefix("int ") {
            arguments[offset..][..4].copy_from_slice(&number.parse::<i32>().unwrap().to_ne_bytes());
        }
    }
    let global_size = sizes(source, "global").unwrap();
    let local_size = sizes(source, "group").unwrap_or_else(|| code.choose_group_size(global_size));
    let range = Range { global_size, global_offset: [0; 3], local_size, dimensions: 3 };
    let extents = vec![Extent::ASSUMED; code.kernel().parameters.len()];
    let launch = Launch { range, whole: None, arguments: &arguments, extents: &extents, local_bytes: 0, threads: 2 };
    pipeline::variant(code.source(), &code.source().facts(&launch), &Default::default(), Some(&launch)).unwrap()
}
