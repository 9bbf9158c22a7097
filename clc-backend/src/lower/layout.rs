//! Gives every variable its address, and gathers what then holds for all of a variant's functions.

use clc_ir::analysis::Summaries;
use clc_ir::{Access, CastOp, Function, Op, Value};

use super::private::{self, PrivatePointers};
use super::{Constants, KernelSource, globals, notes};
use crate::analysis::{Alignment, Program, Propagation};
use crate::base::{Code, Facts, ScratchLayout, Spots, instructions, is_real_address, used_globals};

/// `summaries` are those of the code while it has its slots.
pub(crate) fn lay_out(
    source: &KernelSource,
    facts: &Facts,
    code: &mut Code,
    mut summaries: Summaries,
    scratch: &mut ScratchLayout,
) -> (Program, Constants, Option<Spots>) {
    let pointers = if source.is_stepped() { PrivatePointers::Addresses } else { PrivatePointers::Offsets };
    let private_bytes = private::assign_addresses(code, pointers);
    let spots = notes::take(source, code);
    if pointers == PrivatePointers::Addresses {
        summaries = code.summaries();
    }
    let (constants, variables) =
        globals::place(&source.module, &used_globals(&source.module, code.functions()), &source.homes, scratch);
    let program = Program {
        target: source.settings.backend.target(),
        summaries,
        overlap_classes: facts.overlap_classes(source.kernel()),
        exposes_addresses: code.functions().any(exposes_addresses),
        variables,
        private_bytes,
        has_long_loops: false,
        is_in_strips: false,
        carried: Vec::new(),
    };
    prove_alignment(code, &program);
    (program, constants, spots)
}

fn exposes_addresses(function: &Function) -> bool {
    instructions(function).map(|value| &function[value]).any(|inst| match inst.op {
        Op::Cast(CastOp::Bitcast) => is_real_address(function.ty(inst.args[0])),
        Op::Store(_) => is_real_address(function.ty(inst.args[1])),
        _ => false,
    })
}

/// Replaces the alignment that each access's type declares by what can be proved.
fn prove_alignment(code: &mut Code, program: &Program) {
    let mut propagation = Propagation::<Alignment>::new(Vec::new());
    for (id, function) in code.callers_first() {
        let alignments = propagation.through(id, function, program);
        for value in instructions(function).collect::<Vec<Value>>() {
            let inst = &mut function[value];
            if let Op::Load(access) | Op::Store(access) = &mut inst.op {
                *access = Access { align: alignments[inst.args[0]].bytes() };
            }
        }
    }
}
