//! Frames, and the borders with C code.
//!
//! Generated functions call each other as System V has it, but with `rsp` aligned to a whole vector. So a frame has a
//! fixed size, which unwind tables can state, and no register is lost to a frame pointer. C code enters through a gate,
//! which aligns the stack, and on Windows changes the convention.

use clc_ir::Type;

use super::encode::{Encoding, Rm};
use super::machine::{ARGUMENTS, NO_REGISTER, Physical, RAX, RBP, RCX, RDX, RSP, members};
use super::opcode::general::{self, Alu};
use super::opcode::{Condition, Opcode, float};
use super::processor::X86;
use crate::codegen::emitter::{Emitted, FrameStep, Image, Unwinding};

pub(super) const FRAME_ALIGN: u32 = 64;
pub(super) const PUSH: u8 = 0x50;
pub(super) const POP: u8 = 0x58;
const PAGE: u32 = 4096;
const VZEROUPPER: [u8; 3] = [0xc5, 0xf8, 0x77];
const RETURN: u8 = 0xc3;
const SINGLES: Type = Type::F32.with_lanes(4);

const WINDOWS_ARGUMENTS: [Physical; 4] = [RCX, RDX, 8, 9];
/// What a Windows function must keep, and a System V one need not: `rsi`, `rdi`, and `xmm6` to `xmm15`.
const WINDOWS_SAVED: u64 = 0xc0;
const WINDOWS_VECTORS: std::ops::Range<u8> = 6..16;
/// A caller leaves this for the arguments that it passes in registers.
const HOME_BYTES: i32 = 32;

/// Appends instructions whose registers are settled.
pub(super) struct Writer<'a>(pub &'a mut Vec<u8>);

impl Writer<'_> {
    /// An instruction whose opcode holds its register's number.
    pub fn short_form(&mut self, byte: u8, register: Physical, wide: bool) {
        if wide || register >= 8 {
            self.0.push(0x40 | u8::from(wide) << 3 | register >> 3);
        }
        self.0.push(byte + (register & 7));
    }

    pub fn plain(&mut self, opcode: Opcode, bytes: u8, result: Physical, a: Physical, b: Rm) {
        Encoding::new(opcode, bytes, result, a, b).write(self.0);
    }

    pub fn with_immediate(&mut self, alu: Alu, b: Rm, immediate: i32) {
        Encoding { immediate, ..Encoding::new(alu.immediate(immediate), 8, NO_REGISTER, NO_REGISTER, b) }.write(self.0);
    }

    /// Jumps back to a near position unless the zero flag is set.
    pub fn repeat_from(&mut self, start: usize) {
        let distance = start.wrapping_sub(self.0.len() + 2);
        self.0.extend([0x70 + Condition::NOT_EQUAL.0, distance as u8]);
    }

    fn load(&mut self, register: Physical, from: Rm) {
        self.plain(general::MOV, 8, register, NO_REGISTER, from);
    }

    /// Calls the C function whose address is in `rax`.
    pub fn call_c(&mut self, x86: X86) {
        self.0.extend(VZEROUPPER);
        if x86.is_windows {
            for (index, &register) in ARGUMENTS.iter().enumerate().rev() {
                match WINDOWS_ARGUMENTS.get(index) {
                    Some(&wanted) => self.load(wanted, Rm::Register(register)),
                    None => self.plain(general::STORE, 8, NO_REGISTER, register, Rm::stack(8 * index as i32)),
                }
            }
        }
        self.plain(general::CALL, 8, NO_REGISTER, NO_REGISTER, Rm::Register(RAX));
    }
}

#[derive(Clone, Copy)]
pub(super) struct Frame {
    /// The registers that are pushed.
    saved: u64,
    /// Below those.
    bytes: u32,
}

impl Frame {
    /// What lies at the bottom of the frame of a function that calls.
    pub fn outgoing_bytes(x86: X86) -> u32 {
        if x86.is_windows { FRAME_ALIGN } else { 0 }
    }

    pub fn new(saved: u64, contents: u32, calls: bool) -> Self {
        let above = 8 * (saved.count_ones() + 1);
        Self {
            saved,
            bytes: if contents > 0 || calls { (contents + above).next_multiple_of(FRAME_ALIGN) - above } else { 0 },
        }
    }

    /// With the return address, and the two registers that a jump table borrows.
    pub fn stack_bytes(self) -> usize {
        (self.bytes + 8 * (self.saved.count_ones() + 3)) as usize
    }

    /// The writer must be empty.
    pub fn open(self, out: &mut Writer) -> Vec<(u8, FrameStep)> {
        let (stack_pointer, mut steps) = (Rm::Register(RSP), Vec::new());
        for register in members(self.saved) {
            out.short_form(PUSH, register, false);
            steps.push((out.0.len() as u8, FrameStep::Push(register)));
        }
        // Every page is touched in turn, so that a large frame cannot step over the stack's guard page.
        if self.bytes >= PAGE {
            out.short_form(0xb8, RAX, false);
            out.0.extend((self.bytes / PAGE).to_le_bytes());
            let start = out.0.len();
            out.with_immediate(Alu::Sub, stack_pointer, PAGE as i32);
            out.plain(general::TEST, 4, NO_REGISTER, RCX, Rm::stack(0));
            out.with_immediate(Alu::Sub, Rm::Register(RAX), 1);
            out.repeat_from(start);
        }
        if self.bytes > 0 {
            out.with_immediate(Alu::Sub, stack_pointer, (self.bytes % PAGE) as i32);
            steps.push((out.0.len() as u8, FrameStep::Allocate(self.bytes)));
        }
        steps
    }

    pub fn close(self, out: &mut Writer) {
        out.0.extend(VZEROUPPER);
        if self.bytes > 0 {
            out.with_immediate(Alu::Add, Rm::Register(RSP), self.bytes as i32);
        }
        let saved: Vec<Physical> = members(self.saved).collect();
        saved.into_iter().rev().for_each(|register| out.short_form(POP, register, false));
        out.0.push(RETURN);
    }
}

pub(super) fn gate(x86: X86, image: &mut Image) -> Option<Emitted> {
    let first = &image.functions[0];
    let allocates = |steps: &[(u8, FrameStep)]| steps.iter().any(|(_, step)| matches!(step, FrameStep::Allocate(_)));
    if !x86.is_windows && matches!(&first.emitted.unwinding, Unwinding::Prologue(steps) if !allocates(steps)) {
        return None;
    }
    let (saved, vectors) = if x86.is_windows { (WINDOWS_SAVED, WINDOWS_VECTORS) } else { (0, 0..0) };
    let frame = Frame { saved: saved | 1 << RBP, bytes: 16 * vectors.len() as u32 };
    let homes = || vectors.clone().zip((0..).step_by(16));
    let in_frame = |displacement| Rm::Memory { base: RBP, index: NO_REGISTER, shift: 0, displacement };

    let mut code = Vec::new();
    let out = &mut Writer(&mut code);
    let mut steps = frame.open(out);
    out.load(RBP, Rm::Register(RSP));
    steps.push((out.0.len() as u8, FrameStep::SetFramePointer));
    for (register, offset) in homes() {
        out.plain(float::store(SINGLES), 16, NO_REGISTER, 32 + register, in_frame(offset));
        steps.push((out.0.len() as u8, FrameStep::SaveVector { register, offset: offset as u32 }));
    }
    let on_stack = (frame.bytes + 8 * (frame.saved.count_ones() + 1)) as i32 + HOME_BYTES;
    for (index, &register) in ARGUMENTS.iter().enumerate().filter(|_| x86.is_windows) {
        let passed = WINDOWS_ARGUMENTS.get(index).map(|&passed| Rm::Register(passed));
        out.load(register, passed.unwrap_or(in_frame(on_stack + 8 * (index as i32 - 4))));
    }
    out.with_immediate(Alu::And, Rm::Register(RSP), -(FRAME_ALIGN as i32));
    let distance = first.entry.wrapping_sub(image.bytes.len() + out.0.len() + 5) as i32;
    out.0.push(0xe8);
    out.0.extend(distance.to_le_bytes());
    homes().for_each(|(register, offset)| {
        out.plain(float::load(SINGLES), 16, 32 + register, NO_REGISTER, in_frame(offset))
    });
    out.load(RSP, Rm::Register(RBP));
    frame.close(out);

    image.bytes.extend(&code);
    let frame_bytes = frame.stack_bytes() + FRAME_ALIGN as usize;
    Some(Emitted { code_bytes: code.len(), frame_bytes, lines: Vec::new(), unwinding: Unwinding::Prologue(steps) })
}
