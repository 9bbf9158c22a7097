//! Describes machine code to debuggers and profilers, as an ELF file with DWARF in it, and its frames to Windows.

mod dwarf;
mod elf;
mod frames;
mod gdb;
mod scopes;
mod types;
mod windows;

use system::CodeMemory;

pub(super) use self::gdb::Registration;
pub(super) use self::windows::append_function_table;
use crate::base::CompileError;
use crate::codegen::emitter::Placed;
use crate::codegen::options::Options;

/// The description lasts as long as the result.
pub(super) fn register(
    memory: &mut CodeMemory,
    functions: &[Placed],
    options: Options,
) -> Result<Registration, CompileError> {
    let failure =
        |error: &dyn std::fmt::Display| CompileError(format!("internal error in describing the code: {error}"));
    let start = memory.bytes().as_ptr().addr() as u64;
    let mut sections = dwarf::sections(start, functions, options).map_err(|error| failure(&error))?;
    sections.push((".debug_frame", frames::section(start, functions).map_err(|error| failure(&error))?));
    let file = |with_code| elf::file(memory.bytes(), with_code, functions, &sections).map_err(|error| failure(&error));
    let registration = Registration::new(file(false)?);
    if options.perf_map {
        let line =
            |each: &Placed| format!("{:x} {:x} {}\n", start + each.entry as u64, each.emitted.code_bytes, each.name);
        let file = file(true)?;
        memory.show_to_profiler(&String::from_iter(functions.iter().map(line)), &file, elf::CODE_OFFSET);
    }
    Ok(registration)
}
