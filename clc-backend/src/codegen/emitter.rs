//! What an emitter is asked, and the image that it writes.

use clc_ir::analysis::{Cfg, Loops};
use clc_ir::{EntityRef, FuncId, Function, Op, Position, Type};
use cranelift_codegen::isa::unwind::UnwindInfo;

use crate::base::CompileError;

/// Every function starts at a multiple of this, in the image and in memory.
pub(super) const FUNCTION_ALIGN: usize = 64;

/// A function in the legal form, which `form` defines.
pub(super) struct Legal {
    pub function: Function,
    pub cfg: Cfg,
    pub loops: Loops,
    /// It has so many blocks, with so much live in them, that no emitter can afford to search for good code.
    pub is_huge: bool,
}

/// Turns legal functions into machine code.
pub(super) trait Emitter {
    /// Whether it has one of the optional operations; it is asked about no others.
    ///
    /// `ty` is the type of the result, of the value stored, or of the values compared. `operand` is the type of a cast's
    /// operand, of a `Permute`'s table or of the indices of a gather or scatter, and otherwise `ty` again.
    fn supports(&self, op: Op, ty: Type, operand: Type) -> bool;

    /// Whether the processor faults on an atomic operation whose address is not aligned.
    fn aligns_atomics(&self) -> bool;

    /// Appends a function to the image: position-independent code, entry first, then any constants.
    fn emit(&self, legal: &Legal, image: &mut Image) -> Result<Emitted, CompileError>;

    /// Appends a C function that calls the first of the image, unless that can be called as it is.
    fn emit_gate(&self, _image: &mut Image) -> Option<Emitted> {
        None
    }
}

/// The code made so far. Functions are emitted before their callers.
pub(super) struct Image {
    pub bytes: Vec<u8>,
    pub functions: Vec<Placed>,
    /// Where C code enters.
    pub entry: usize,
}

impl Image {
    /// Where a callee starts in `bytes`.
    pub fn entry(&self, callee: FuncId) -> usize {
        self.functions[callee.index()].entry
    }
}

#[derive(Clone, Default)]
pub(super) struct Emitted {
    /// How many of the bytes are instructions.
    pub code_bytes: usize,
    /// The stack that the function itself takes, return address included.
    pub frame_bytes: usize,
    /// Where the code for each position starts, in rising order.
    pub lines: Vec<(u32, Position)>,
    pub unwinding: Unwinding,
}

/// How to find a function's caller.
#[derive(Clone)]
pub(super) enum Unwinding {
    /// What each step of an x86 prologue does, after the offset at which it ends.
    Prologue(Vec<(u8, FrameStep)>),
    Cranelift(UnwindInfo),
}

impl Default for Unwinding {
    fn default() -> Self {
        Self::Prologue(Vec::new())
    }
}

/// Registers have the numbers of their encodings.
#[derive(Clone, Copy)]
pub(super) enum FrameStep {
    Push(u8),
    Allocate(u32),
    /// Copies `rsp` to `rbp`.
    SetFramePointer,
    SaveVector {
        register: u8,
        offset: u32,
    },
}

#[derive(Clone, Default)]
pub(super) struct Placed {
    pub name: String,
    pub entry: usize,
    pub emitted: Emitted,
    /// Callees included.
    pub stack_bytes: usize,
}
