//! Describes machine code to debuggers and profilers, as an ELF file with DWARF in it.

mod dwarf;
mod elf;
mod frames;
mod gdb;
mod perf;
mod scopes;
mod types;

pub(super) use self::gdb::Registration;
use crate::base::CompileError;
use crate::codegen::emitter::Placed;
use crate::codegen::memory::CodeMemory;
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
        let file = file(true)?;
        perf::write_map(start, functions);
        perf::back_by_file(memory, &file, elf::CODE_OFFSET);
    }
    Ok(registration)
}
