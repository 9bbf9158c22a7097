//! The table by which Windows finds the caller of each x86-64 function.

use std::ops::Range;

use cranelift_codegen::isa::unwind::UnwindInfo;

use crate::codegen::emitter::{FrameStep, Image, Unwinding};

const VERSION: u8 = 1;
const RBP: u8 = 5;

// The operations of unwind codes.
const PUSH: u8 = 0;
const ALLOCATE_LARGE: u8 = 1;
const SET_FRAME_POINTER: u8 = 3;
const SAVE_VECTOR: u8 = 8;

/// Appends each function's unwind information and then the table, whose place it gives.
pub(in crate::codegen) fn append_function_table(image: &mut Image) -> Range<usize> {
    let mut entries = Vec::new();
    for function in &image.functions {
        let place = image.bytes.len().next_multiple_of(4);
        image.bytes.resize(place, 0);
        match &function.emitted.unwinding {
            Unwinding::Prologue(steps) => image.bytes.extend(of_prologue(steps)),
            Unwinding::Cranelift(UnwindInfo::WindowsX64(info)) => {
                image.bytes.resize(place + info.emit_size(), 0);
                info.emit(&mut image.bytes[place..]);
            }
            Unwinding::Cranelift(_) => continue,
        }
        entries.push([function.entry, function.entry + function.emitted.code_bytes, place].map(|at| at as u32));
    }
    entries.sort_unstable();
    let start = image.bytes.len().next_multiple_of(4);
    image.bytes.resize(start, 0);
    image.bytes.extend(entries.into_iter().flatten().flat_map(u32::to_le_bytes));
    start..image.bytes.len()
}

fn of_prologue(steps: &[(u8, FrameStep)]) -> Vec<u8> {
    let (mut codes, mut frame_register) = (Vec::new(), 0);
    for &(end, step) in steps.iter().rev() {
        match step {
            FrameStep::Push(register) => codes.extend([end, PUSH | register << 4]),
            FrameStep::Allocate(bytes) => {
                codes.extend([end, ALLOCATE_LARGE | 1 << 4].into_iter().chain(bytes.to_le_bytes()))
            }
            FrameStep::SetFramePointer => {
                frame_register = RBP;
                codes.extend([end, SET_FRAME_POINTER]);
            }
            FrameStep::SaveVector { register, offset } => {
                codes
                    .extend([end, SAVE_VECTOR | register << 4].into_iter().chain(((offset / 16) as u16).to_le_bytes()));
            }
        }
    }
    let header = [VERSION, steps.last().map_or(0, |step| step.0), (codes.len() / 2) as u8, frame_register];
    codes.resize(codes.len().next_multiple_of(4), 0);
    [&header, &codes[..]].concat()
}
