//! From widened functions to callable code: legalise, emit, and place in executable memory.

mod cranelift;
mod describe;
mod emitter;
mod form;
mod legalise;
mod listing;
mod options;
mod sets;
#[cfg(test)]
mod tests;
mod x86;

use clc_ir::{EntityRef, Function, Op};
use system::{ARCHITECTURE, Architecture, CONVENTION, CodeMemory, Convention};

use self::cranelift::Cranelift;
use self::describe::Registration;
use self::emitter::{Emitter, FUNCTION_ALIGN, Image, Placed};
use self::legalise::legalise;
pub(crate) use self::options::Options;
use self::x86::X86;
use crate::base::{Backend, CompileError, Target};

/// Callable code, freed when it is dropped.
pub(crate) struct MachineCode {
    /// It comes first, to be dropped while the code is still there.
    _registration: Registration,
    memory: CodeMemory,
    functions: Vec<Placed>,
    entry: usize,
}

impl MachineCode {
    /// An `extern "C" fn` that does what the first function does, for this thread to call.
    pub fn entry(&self) -> *const u8 {
        system::fetch_instructions_anew();
        self.memory.bytes()[self.entry..].as_ptr()
    }

    /// The most stack that any function takes with its callees, apart from C functions.
    pub fn stack_bytes(&self) -> usize {
        self.functions.iter().map(|function| function.stack_bytes).max().unwrap_or(0)
    }

    pub fn disassembly(&self) -> String {
        listing::disassemble(self.memory.bytes(), &self.functions, ARCHITECTURE == Architecture::X86_64)
    }
}

/// Compiles functions that call each other by their index in the list, without recursion.
pub(crate) fn compile(functions: &[Function], target: &Target, options: Options) -> Result<MachineCode, CompileError> {
    if cfg!(debug_assertions) && target.backend == Backend::Cranelift {
        // So every kernel that the tests run on Cranelift also shows that it would build on aarch64.
        assemble(functions, target, &Cranelift::baseline("aarch64-unknown-linux-gnu")?)?;
    }
    let emitter: &dyn Emitter = match target.backend {
        Backend::Scalar | Backend::Cranelift => &Cranelift::native()?,
        Backend::Avx2 | Backend::Avx512 if target.backend.is_available() => &X86::new(target),
        backend => return Err(CompileError(format!("this processor cannot run {} code", backend.name()))),
    };
    install(assemble(functions, target, emitter)?, options)
}

fn install(mut image: Image, options: Options) -> Result<MachineCode, CompileError> {
    let table = (CONVENTION == Convention::Windows).then(|| describe::append_function_table(&mut image));
    let mut memory = CodeMemory::new(&image.bytes)
        .map_err(|error| CompileError(format!("the system gives no executable memory: {error}")))?;
    table.into_iter().for_each(|table| memory.register_frames(table));
    let _registration = describe::register(&mut memory, &image.functions, options)?;
    image.functions.iter_mut().for_each(|function| function.emitted.lines = Vec::new());
    Ok(MachineCode { _registration, memory, functions: image.functions, entry: image.entry })
}

fn assemble(functions: &[Function], target: &Target, emitter: &dyn Emitter) -> Result<Image, CompileError> {
    let callees: Vec<Vec<usize>> = functions.iter().map(callees).collect();
    let mut image = Image { bytes: Vec::new(), functions: vec![Placed::default(); functions.len()], entry: 0 };
    for index in callees_first(&callees) {
        let legal = legalise(&functions[index], target, emitter)?;
        let entry = image.bytes.len().next_multiple_of(FUNCTION_ALIGN);
        image.bytes.resize(entry, 0);
        let emitted = emitter.emit(&legal, &mut image)?;
        let stacks = callees[index].iter().map(|&callee| image.functions[callee].stack_bytes);
        // Every function takes some stack, so a callee with none is one that still waits for this.
        if stacks.clone().any(|bytes| bytes == 0) {
            return Err(CompileError(format!("internal error: {} is recursive", legal.function.name)));
        }
        let stack_bytes = emitted.frame_bytes + stacks.max().unwrap_or(0);
        image.functions[index] = Placed { name: legal.function.name, entry, emitted, stack_bytes };
    }
    let gate = image.bytes.len();
    image.entry = image.functions[0].entry;
    if let Some(emitted) = emitter.emit_gate(&mut image) {
        let stack_bytes = emitted.frame_bytes + image.functions[0].stack_bytes;
        image.functions.push(Placed { name: "ferrocl_enter".into(), entry: gate, emitted, stack_bytes });
        image.entry = gate;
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
