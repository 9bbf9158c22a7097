//! The point at which candidates part. Every rounding is settled before it, so nothing after it changes a result.

use clc_ir::{Flags, Value, passes};

use crate::base::{Code, Tuning, rewrite};

/// Takes away the licence to rearrange floating-point arithmetic, and only then makes constants of known arguments.
/// The model's own code may still regroup a loop's reductions, and then it meets no rival.
pub(crate) fn settle(code: &mut Code, tuning: &Tuning) {
    let licence = if *tuning == Tuning::default() { Flags::REGROUPABLE } else { Flags::NONE };
    for inst in code.functions_mut().flat_map(|function| function.values.values_mut()) {
        if inst.flags.contains(Flags::RELAXED) {
            inst.flags = inst.flags & Flags::VOLATILE | licence;
        }
    }
    if tuning.known.is_empty() {
        return;
    }
    let kernel = &mut code.kernel;
    let known = tuning.known.iter().map(|&(index, bits)| {
        let param = kernel.params()[index];
        (param, kernel.constant(kernel.ty(param), bits))
    });
    let known: Vec<(Value, Value)> = known.collect();
    rewrite(kernel, &known, |_, _| None);
    passes::simplify(kernel);
}
