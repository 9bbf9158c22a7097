//! A kernel's functions, and walks over them. None takes time or memory for the rest of the module.

use clc_ir::analysis::{Cfg, Summaries};
use clc_ir::{AddressSpace, FuncId, Function, GlobalId, Module, Op, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// A kernel's function and those that it still calls.
#[derive(Clone)]
pub(crate) struct Code {
    pub kernel: Function,
    /// Each before those that call it.
    pub callees: Vec<(FuncId, Function)>,
}

impl Code {
    /// The kernel, which has no number, and then each callee after all that call it.
    pub fn callers_first(&mut self) -> impl Iterator<Item = (Option<FuncId>, &mut Function)> {
        let callees = self.callees.iter_mut().rev().map(|(id, function)| (Some(*id), function));
        std::iter::once((None, &mut self.kernel)).chain(callees)
    }

    /// A branch that has folded may have held a function's last call. Gives the summaries of those that stay.
    pub fn drop_uncalled(&mut self) -> Summaries {
        let summaries = self.summaries();
        let called: FxHashSet<_> = summaries.callees_first().iter().collect();
        self.callees.retain(|(id, _)| called.contains(id));
        summaries
    }

    pub fn summaries(&self) -> Summaries {
        let functions: FxHashMap<FuncId, &Function> =
            self.callees.iter().map(|(id, function)| (*id, function)).collect();
        Summaries::of_callees(&self.kernel, |callee| functions[&callee])
    }

    pub fn functions(&self) -> impl Iterator<Item = &Function> {
        std::iter::once(&self.kernel).chain(self.callees.iter().map(|(_, function)| function))
    }

    pub fn functions_mut(&mut self) -> impl Iterator<Item = &mut Function> {
        self.callers_first().map(|(_, function)| function)
    }
}

/// The instructions of the reachable blocks, each after those whose results it uses.
pub(crate) fn instructions(function: &Function) -> impl Iterator<Item = Value> + '_ {
    function.reverse_postorder().into_iter().flat_map(|block| function[block].insts.iter().copied())
}

pub(crate) fn has_loop(function: &Function) -> bool {
    let cfg = Cfg::new(function);
    cfg.order().iter().any(|&block| function[block].terminator.successors().any(|to| cfg.is_retreating(block, to)))
}

/// Every use of a value in the reachable blocks.
pub(crate) fn operands(function: &Function) -> impl Iterator<Item = Value> + '_ {
    function.reverse_postorder().into_iter().map(|block| &function[block]).flat_map(|data| {
        data.insts.iter().flat_map(|&value| function[value].args.iter().copied()).chain(data.terminator.operands())
    })
}

/// The type that a load, a store or an atomic operation moves.
pub(crate) fn accessed_type(function: &Function, access: Value) -> Type {
    function.ty(function[access].args.get(1).copied().unwrap_or(access))
}

/// Whether a pointer means the same memory in every work-item of a group. A private one is an offset into its own.
pub(crate) fn is_real_address(pointer: Type) -> bool {
    pointer.space().is_some_and(|space| !space.reaches_slots())
}

/// Whether a pointer leads into the scratch memory of the thread that runs the group, which no other thread touches.
pub(crate) fn is_local(pointer: Type) -> bool {
    match pointer.space() {
        Some(AddressSpace::Local) => true,
        Some(AddressSpace::Global | AddressSpace::Constant | AddressSpace::Private | AddressSpace::Generic) | None => {
            false
        }
    }
}

/// The variables that the functions name, and those that these point to, in the module's order.
pub(crate) fn used_globals<'a>(module: &Module, functions: impl Iterator<Item = &'a Function>) -> Vec<GlobalId> {
    let named = functions.flat_map(|function| operands(function).map(|value| function[value].op));
    let mut pending: Vec<GlobalId> =
        named.filter_map(|op| if let Op::GlobalAddress(global) = op { Some(global) } else { None }).collect();
    let mut used = std::collections::BTreeSet::new();
    while let Some(global) = pending.pop() {
        if used.insert(global) {
            pending.extend(module.globals[global].relocations.iter().map(|relocation| relocation.target));
        }
    }
    used.into_iter().collect()
}
