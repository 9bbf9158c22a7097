//! Finds a kernel's faults as it runs: accesses outside their object, and barriers that part of a group misses.
//!
//! The kernel is instrumented as the front end made it, before the optimiser may assume that it has no faults. Each
//! pointer gets a shadow: the object that it was derived from, its offset there, and how much of the object may be read
//! and written. An access is made only if it fits, and otherwise calls the host. The optimiser then removes the tests
//! that it can prove, and the rest are widened like any other code.
//!
//! A pointer that comes out of memory or out of an integer has no known object, and may point into any object of its
//! address space.

mod barriers;
mod endless;
mod fault;
mod guard;
mod limits;
mod objects;
mod shadow;
mod watch;

use std::sync::Mutex;

use clc_ir::{FuncId, Function, HostCall, HostCallId, Module, Op, SecondaryMap, Type, passes};
use rustc_hash::FxHashSet;

pub(crate) use self::barriers::report_divergence;
pub use self::fault::{AccessKind, Fault, Problem, Target as FaultTarget};
use self::objects::Objects;
pub(crate) use self::watch::Watch;
use crate::prepare::{callees_first, instructions};

/// What running a kernel's instrumented code takes.
pub(crate) struct Checks {
    objects: Objects,
    /// The sites whose faults the host has been given, over all launches.
    reported: Mutex<FxHashSet<watch::Site>>,
}

/// What the instrumenting of every function shares.
struct Instrumenter {
    objects: Objects,
    fault: HostCallId,
    /// Library code has no positions of its own, and is trusted with all pointers but its parameters.
    is_library: SecondaryMap<FuncId, bool>,
    /// Whether a function takes the shadows of its pointers, as every one does that has any.
    takes_shadows: SecondaryMap<FuncId, bool>,
    reaches_barrier: SecondaryMap<FuncId, bool>,
}

/// Gives a module with one kernel, which is kernel number `index` with its checks.
pub(crate) fn instrument(source: &Module, index: usize) -> (Module, Checks) {
    let kernel = &source.kernels[index];
    let mut order = callees_first(&source.functions[kernel.function], |callee| &source.functions[callee]);
    order.push(kernel.function);
    let mut module = Module {
        // Those that the kernel reaches replace these.
        functions: source.functions.values().map(|function| Function::new(&*function.name, &[], Type::VOID)).collect(),
        globals: source.globals.clone(),
        host_calls: source.host_calls.clone(),
        kernels: vec![kernel.clone()],
        files: source.files.clone(),
    };
    let mut this = Instrumenter {
        objects: Objects::new(source, kernel, &order, module.functions.next_key()),
        fault: module.host_calls.push(HostCall::Fault),
        is_library: SecondaryMap::new(),
        takes_shadows: SecondaryMap::new(),
        reaches_barrier: SecondaryMap::new(),
    };
    for id in order {
        let mut function = source.functions[id].clone();
        this.survey(id, &function);
        passes::promote(&mut function);
        endless::bound_loops(&mut function, &this.reaches_barrier);
        shadow::instrument(&mut this, id, &mut function, id == kernel.function);
        module.functions[id] = function;
    }
    module.functions.extend(this.objects.search_functions());
    (module, Checks { objects: this.objects, reported: Mutex::default() })
}

impl Instrumenter {
    fn survey(&mut self, id: FuncId, function: &Function) {
        let types = function.params().iter().map(|&param| function.ty(param)).chain([function.result]);
        self.takes_shadows[id] = types.into_iter().any(|ty| ty.scalar.is_ptr());
        // A function that only returns an address has no instruction to carry a position.
        let is_bare_address = function.result.scalar.is_ptr() && instructions(function).next().is_none();
        self.is_library[id] =
            !is_bare_address && instructions(function).all(|value| function[value].position.line == 0);
        self.reaches_barrier[id] = instructions(function).any(|value| waits(function[value].op, &self.reaches_barrier));
    }
}

fn waits(op: Op, reaches_barrier: &SecondaryMap<FuncId, bool>) -> bool {
    op == Op::Barrier || matches!(op, Op::Call(callee) if reaches_barrier[callee])
}
