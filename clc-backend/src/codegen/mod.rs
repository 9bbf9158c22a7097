//! From widened functions to callable code: legalise, emit, and place in executable memory.

mod cranelift;
mod legalise;
mod listing;
mod memory;
#[cfg(test)]
mod tests;
mod x86;

use clc_ir::{EntityRef, FuncId, Function, Op, Type};

use self::memory::CodeMemory;
use crate::codegen::cranelift::Cranelift;
use crate::codegen::legalise::legalise;
use crate::codegen::x86::X86;
use crate::{Backend, CompileError, Target};

/// Every function starts at a multiple of this, in the image and in memory.
pub(crate) const FUNCTION_ALIGN: usize = 64;

/// Turns functions in the legal form, which `legalise::form` defines, into machine code.
pub(crate) trait Emitter {
    /// Whether it has one of the optional operations; it is asked about no others.
    ///
    /// `ty` is the type of the result, of the value stored, or of the values compared. `operand` is the type of a cast's
    /// operand, of a `Permute`'s table or of the indices of a gather or scatter, and otherwise `ty` again.
    fn supports(&self, op: Op, ty: Type, operand: Type) -> bool;

    /// Appends a function to the image: position-independent code, entry first, then any constants.
    fn emit(&mut self, function: &Function, image: &mut Image) -> Result<Emitted, CompileError>;
}

/// The code made so far. Functions are emitted before their callers.
pub(crate) struct Image {
    pub bytes: Vec<u8>,
    functions: Vec<Placed>,
}

impl Image {
    /// Where a callee starts in `bytes`.
    pub fn entry(&self, callee: FuncId) -> usize {
        self.functions[callee.index()].entry
    }
}

pub(crate) struct Emitted {
    /// How many of the bytes are instructions.
    pub code_bytes: usize,
    /// The stack that the function itself takes, return address included.
    pub frame_bytes: usize,
}

#[derive(Clone, Default)]
struct Placed {
    name: String,
    entry: usize,
    code_bytes: usize,
    /// Callees included.
    stack_bytes: usize,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Options {
    /// Add each function's name and address to the file that `perf` reads.
    pub perf_map: bool,
}

/// Callable code, freed when it is dropped.
pub(crate) struct MachineCode {
    memory: CodeMemory,
    functions: Vec<Placed>,
}

impl MachineCode {
    /// The address of function number `index`, an `extern "C" fn`.
    pub fn address(&self, index: usize) -> *const u8 {
        self.memory.bytes()[self.functions[index].entry..].as_ptr()
    }

    /// The most stack that any function takes with its callees, apart from C functions.
    pub fn stack_bytes(&self) -> usize {
        self.functions.iter().map(|function| function.stack_bytes).max().unwrap_or(0)
    }

    pub fn disassembly(&self) -> String {
        listing::disassemble(self.memory.bytes(), &self.functions)
    }
}

/// Compiles functions that call each other by their index in the list, without recursion.
pub(crate) fn compile(functions: &[Function], target: &Target, options: Options) -> Result<MachineCode, CompileError> {
    if cfg!(debug_assertions) && target.backend == Backend::Cranelift {
        // So every kernel that the tests run on Cranelift also shows that it would build on aarch64.
        assemble(functions, target, &mut Cranelift::baseline("aarch64-unknown-linux-gnu")?)?;
    }
    install(assemble(functions, target, &mut *emitter_for(target)?)?, options)
}

fn install(image: Image, options: Options) -> Result<MachineCode, CompileError> {
    let memory = CodeMemory::new(&image.bytes)
        .map_err(|error| CompileError(format!("the system gives no executable memory: {error}")))?;
    if options.perf_map {
        listing::write_perf_map(memory.bytes(), &image.functions);
    }
    Ok(MachineCode { memory, functions: image.functions })
}

fn emitter_for(target: &Target) -> Result<Box<dyn Emitter>, CompileError> {
    match target.backend {
        Backend::Scalar | Backend::Cranelift => Ok(Box::new(Cranelift::native()?)),
        Backend::Avx2 | Backend::Avx512 if target.backend.is_available() => Ok(Box::new(X86::new(target))),
        backend => Err(CompileError(format!("this processor cannot run {} code", backend.name()))),
    }
}

fn assemble(functions: &[Function], target: &Target, emitter: &mut dyn Emitter) -> Result<Image, CompileError> {
    let callees: Vec<Vec<usize>> = functions.iter().map(callees).collect();
    let mut image = Image { bytes: Vec::new(), functions: vec![Placed::default(); functions.len()] };
    for index in callees_first(&callees) {
        let legal = legalise(&functions[index], target, emitter)?;
        let entry = image.bytes.len().next_multiple_of(FUNCTION_ALIGN);
        image.bytes.resize(entry, 0);
        let Emitted { code_bytes, frame_bytes } = emitter.emit(&legal, &mut image)?;
        let deepest = callees[index].iter().map(|&callee| image.functions[callee].stack_bytes).max().unwrap_or(0);
        image.functions[index] = Placed { name: legal.name, entry, code_bytes, stack_bytes: frame_bytes + deepest };
    }
    Ok(image)
}

fn callees(function: &Function) -> Vec<usize> {
    let values = function.reverse_postorder().into_iter().flat_map(|block| &function[block].insts);
    values
        .filter_map(|&value| if let Op::Call(callee) = function[value].op { Some(callee.index()) } else { None })
        .collect()
}

fn callees_first(callees: &[Vec<usize>]) -> Vec<usize> {
    let mut seen = vec![false; callees.len()];
    let mut order = Vec::with_capacity(callees.len());
    let mut stack: Vec<(usize, bool)> = (0..callees.len()).rev().map(|index| (index, false)).collect();
    while let Some((index, expanded)) = stack.pop() {
        if expanded {
            order.push(index);
        } else if !std::mem::replace(&mut seen[index], true) {
            stack.push((index, true));
            stack.extend(callees[index].iter().map(|&callee| (callee, false)));
        }
    }
    order
}
