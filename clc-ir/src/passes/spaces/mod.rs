//! Takes the generic address space out of a module.
//!
//! `flow` finds the spaces that each generic pointer may lead to, in terms of its function's parameters. A function is
//! then copied for each combination that its callers give it. A pointer with one space becomes a plain one of that space.
//! Any other becomes a number with its space in the top bits (`tags`), and each access through it branches on those.

mod flow;
mod instances;
mod retype;
mod tags;

use rustc_hash::FxHashMap;

pub use self::flow::Generic;
use self::flow::{Flow, Set};
use self::instances::Instances;
use self::retype::Retyper;
use crate::analysis::Summaries;
use crate::{CastOp, FuncId, Module, Op};

/// No function may call itself, directly or not.
pub fn resolve_spaces(module: &mut Module, generic: Generic) {
    let insts =
        || module.functions.values().flat_map(|function| function.values.values().map(move |inst| (function, inst)));
    if !insts().any(|(_, inst)| Generic::Declared.has(inst.ty)) {
        return;
    }
    let tags_numbers = insts().any(|(function, inst)| {
        inst.op == Op::Cast(CastOp::Bitcast) && generic.has(inst.ty) && !function.ty(inst.args[0]).scalar.is_ptr()
    });
    let mut flows = FxHashMap::default();
    for &id in Summaries::of_module(module).callees_first() {
        flows.insert(id, Flow::of(&module.functions[id], &flows, generic, tags_numbers));
    }
    let roots: Vec<FuncId> = module.kernels.iter().map(|kernel| kernel.function).collect();
    let escapes = roots.iter().fold(Set::GLOBAL, |all, root| all | flows[root].escapes.given(&[], Set::GLOBAL));
    let (flows, (originals, copies, pending)) = (&flows, Default::default());
    let mut instances = Instances { module, flows, generic, stored: escapes, tags_numbers, originals, copies, pending };
    for root in roots {
        instances.get(root, Vec::new());
    }
    while let Some((original, id, params)) = instances.pending.pop() {
        let mut function = instances.originals[&original].clone();
        Retyper::run(&mut function, &flows[&original], &params, &mut instances);
        instances.module.functions[id] = function;
    }
}
