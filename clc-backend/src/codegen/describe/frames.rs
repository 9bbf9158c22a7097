//! DWARF's table for finding each function's caller.

use cranelift_codegen::isa::unwind::UnwindInfo;
use gimli::write::{
    Address, CallFrameInstruction as Rule, CommonInformationEntry, DebugFrame, EndianVec, FrameDescriptionEntry,
    FrameTable,
};
use gimli::{AArch64, Encoding, Format, LittleEndian, Register, X86_64};
use system::Architecture;

use crate::codegen::emitter::{FrameStep, Placed, Unwinding};

/// DWARF's number for each general register, in the order of their encodings.
const X86_REGISTERS: [u16; 16] = [0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15];

pub(super) fn section(start: u64, functions: &[Placed]) -> gimli::write::Result<Vec<u8>> {
    let mut table = FrameTable::default();
    let common = table.add_cie(on_entry());
    for function in functions {
        let address = Address::Constant(start + function.entry as u64);
        match &function.emitted.unwinding {
            Unwinding::Prologue(steps) => table.add_fde(common, of_prologue(address, function, steps)),
            Unwinding::Cranelift(UnwindInfo::SystemV(info)) => table.add_fde(common, info.to_fde(address)),
            Unwinding::Cranelift(_) => {}
        }
    }
    let mut section = DebugFrame(EndianVec::new(LittleEndian));
    table.write_debug_frame(&mut section)?;
    Ok(section.0.into_vec())
}

fn on_entry() -> CommonInformationEntry {
    let encoding = Encoding { format: Format::Dwarf32, version: 1, address_size: 8 };
    let (step, link, rules) = match system::ARCHITECTURE {
        Architecture::X86_64 => (1, X86_64::RA, vec![Rule::Cfa(X86_64::RSP, 8), Rule::Offset(X86_64::RA, -8)]),
        Architecture::Aarch64 => (4, AArch64::X30, vec![Rule::Cfa(AArch64::SP, 0)]),
    };
    let mut entry = CommonInformationEntry::new(encoding, step, -8, link);
    rules.into_iter().for_each(|rule| entry.add_instruction(rule));
    entry
}

fn of_prologue(address: Address, function: &Placed, steps: &[(u8, FrameStep)]) -> FrameDescriptionEntry {
    let (mut entry, mut depth) = (FrameDescriptionEntry::new(address, function.emitted.code_bytes as u32), 8);
    for &(end, step) in steps {
        let mut add = |rule| entry.add_instruction(end.into(), rule);
        match step {
            FrameStep::Push(register) => {
                depth += 8;
                add(Rule::CfaOffset(depth));
                add(Rule::Offset(Register(X86_REGISTERS[usize::from(register)]), -depth));
            }
            FrameStep::Allocate(bytes) => {
                depth += bytes as i32;
                add(Rule::CfaOffset(depth));
            }
            FrameStep::SetFramePointer => add(Rule::CfaRegister(X86_64::RBP)),
            FrameStep::SaveVector { register, offset } => {
                add(Rule::Offset(Register(X86_64::XMM0.0 + u16::from(register)), offset as i32 - depth));
            }
        }
    }
    entry
}
