//! Stores that may go past the cache, which saves reading each line before it is written.

use clc_ir::{AddressSpace, Flags, Function, Op, Value};
use rustc_hash::FxHashSet;

use crate::analysis::Program;
use crate::base::instructions;

/// The stores to buffers that a kernel does nothing else with.
pub(crate) fn unread_stores(program: &Program, kernel: &Function) -> Vec<Value> {
    let aliases = program.aliases(kernel, true);
    let is_buffer = |pointer: &Value| match kernel.ty(*pointer).space() {
        Some(AddressSpace::Global) => true,
        Some(AddressSpace::Constant | AddressSpace::Local | AddressSpace::Private | AddressSpace::Generic) | None => {
            false
        }
    };
    let (mut stores, mut read) = (Vec::new(), FxHashSet::default());
    for value in instructions(kernel).filter(|&value| !kernel[value].op.is_pure()) {
        let inst = &kernel[value];
        // Only the strongest fence orders such a store.
        if matches!(inst.op, Op::Fence(_)) || matches!(inst.op, Op::Call(callee) if program.summaries[callee].has_fence)
        {
            return Vec::new();
        }
        for object in inst.args.iter().copied().filter(is_buffer).map(|pointer| aliases.object(pointer)) {
            match (inst.op, object) {
                (_, None) => return Vec::new(),
                (Op::Store(_), Some(object)) if !inst.flags.contains(Flags::VOLATILE) => stores.push((value, object)),
                (_, Some(object)) => drop(read.insert(object)),
            }
        }
    }
    stores.into_iter().filter(|(_, object)| !read.contains(object)).map(|(store, _)| store).collect()
}

pub(crate) fn stream_unread_stores(program: &Program, kernel: &mut Function) {
    for store in unread_stores(program, kernel) {
        kernel[store].flags = kernel[store].flags | Flags::STREAMING;
    }
}
