//! What can be told of a kernel from its code as the front end made it, before any launch.

use clc_ir::analysis::Summaries;
use clc_ir::{Flags, FuncId, Function, Kernel, Module, Op, ParameterKind, Query, Type};
use rustc_hash::FxHashMap;

use crate::base::{Interests, accessed_type, instructions, is_local, is_real_address, used_globals};

pub(crate) struct Survey {
    pub interests: Interests,
    pub local_bytes: usize,
    /// Those that it can reach, in the module's order.
    pub globals: Vec<clc_ir::GlobalId>,
    /// Along the deepest chain of calls.
    pub private_bytes: usize,
    pub work: Work,
    /// The optimiser may round its arithmetic in another way if its vectors are split.
    pub is_relaxed: bool,
    /// It has volatile accesses to local memory, as code does that counts on neighbours running in step.
    pub may_expect_lockstep: bool,
}

/// How many lanes of arithmetic and of accesses to shared memory there are. Loops count once.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Work {
    /// In vectors of 256 bits or more.
    wide: f64,
    narrow: f64,
}

impl Survey {
    pub fn of(module: &Module, kernel: &Kernel) -> Self {
        let root = &module.functions[kernel.function];
        let summaries = Summaries::of_callees(root, |callee| &module.functions[callee]);
        let (summary, callees) = (summaries.summarise(root), summaries.callees_first());
        let functions = || callees.iter().map(|&id| &module.functions[id]).chain([root]);
        let globals = used_globals(module, functions());
        let locals = globals.iter().map(|&id| &module.globals[id]).filter(|global| is_local(Type::ptr(global.space)));
        let local_bytes = locals.filter(|global| !global.is_built_in).map(|global| global.bytes as usize).sum();
        let takes_local = (kernel.parameters.iter())
            .any(|parameter| matches!(parameter.kind, ParameterKind::Pointer(space) if is_local(Type::ptr(space))));
        let about_groups =
            [Query::LocalId, Query::GroupId, Query::LocalSize, Query::EnqueuedLocalSize, Query::GroupCount];
        let interests = Interests {
            needs_groups: local_bytes > 0 || takes_local || summary.has_barrier || summary.has_sub_groups,
            sub_group: summary.has_sub_groups.then(|| kernel.sub_group_size()),
            asks_about_groups: about_groups.into_iter().any(|query| summary.queries.contains_any(query)),
        };
        let mut works = FxHashMap::default();
        for &id in callees {
            works.insert(id, Work::of(&module.functions[id], &works));
        }
        let mut this = Self {
            interests,
            local_bytes,
            globals,
            private_bytes: summary.private_bytes,
            work: Work::of(root, &works),
            is_relaxed: false,
            may_expect_lockstep: false,
        };
        for function in functions() {
            for inst in function.values.values() {
                this.is_relaxed |= inst.flags.contains(Flags::RELAXED);
                this.may_expect_lockstep |= inst.flags.contains(Flags::VOLATILE)
                    && matches!(inst.op, Op::Load(_))
                    && is_local(function.ty(inst.args[0]));
            }
        }
        this
    }
}

impl Work {
    fn of(function: &Function, callees: &FxHashMap<FuncId, Self>) -> Self {
        let mut work = Self::default();
        for (value, inst) in instructions(function).map(|value| (value, &function[value])) {
            match inst.op {
                Op::Call(callee) => {
                    work.wide += callees[&callee].wide;
                    work.narrow += callees[&callee].narrow;
                }
                Op::Unary(_) | Op::Binary(_) | Op::Fma | Op::MulAdd | Op::Select => work.add(inst.ty),
                Op::Load(_) | Op::Store(_) if is_real_address(function.ty(inst.args[0])) => {
                    work.add(accessed_type(function, value));
                }
                _ => {}
            }
        }
        work
    }

    fn add(&mut self, ty: Type) {
        *if ty.bytes() >= 32 { &mut self.wide } else { &mut self.narrow } += f64::from(ty.lanes);
    }

    pub fn wide_share(&self) -> f64 {
        self.wide / self.lanes().max(1.0)
    }

    pub fn lanes(&self) -> f64 {
        self.wide + self.narrow
    }
}
