//! What can be told of a kernel from its code as the front end made it, before any launch.

use clc_ir::{AddressSpace, FuncId, Function, Kernel, Module, Op, ParameterKind, Query, SecondaryMap, Type};

use crate::prepare::{callees_first, instructions, used_globals};
use crate::widen::accessed_type;

pub(crate) struct Survey {
    /// It has barriers or local memory, so a group's work-items must run together.
    pub needs_groups: bool,
    /// It asks for local or group ids, or their ranges.
    pub asks_about_groups: bool,
    pub local_bytes: usize,
    /// Along the deepest chain of calls.
    pub private_bytes: usize,
    pub work: Work,
}

/// How many lanes of arithmetic and of accesses to shared memory there are. Loops count once.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Work {
    /// In vectors of 256 bits or more.
    wide: f64,
    narrow: f64,
}

#[derive(Clone, Default)]
struct Summary {
    private_bytes: usize,
    work: Work,
}

impl Survey {
    pub fn of(module: &Module, kernel: &Kernel) -> Self {
        let root = &module.functions[kernel.function];
        let mut reached = callees_first(root, |callee| &module.functions[callee]);
        reached.push(kernel.function);
        let globals = used_globals(module, reached.iter().map(|&id| &module.functions[id]));
        let locals = globals.iter().map(|&id| &module.globals[id]).filter(|global| global.space == AddressSpace::Local);
        let local_bytes = locals.map(|global| global.bytes as usize).sum();
        let takes_local =
            kernel.parameters.iter().any(|parameter| parameter.kind == ParameterKind::Pointer(AddressSpace::Local));

        let mut this = Self {
            needs_groups: local_bytes > 0 || takes_local,
            asks_about_groups: false,
            local_bytes,
            private_bytes: 0,
            work: Work::default(),
        };
        let mut summaries = SecondaryMap::new();
        for id in reached {
            summaries[id] = this.summarise(&module.functions[id], &summaries);
        }
        let Summary { private_bytes, work } = summaries[kernel.function];
        Self { private_bytes, work, ..this }
    }

    pub fn notices_groups(&self) -> bool {
        self.needs_groups || self.asks_about_groups
    }

    fn summarise(&mut self, function: &Function, summaries: &SecondaryMap<FuncId, Summary>) -> Summary {
        let (mut deepest, mut work) = (0, Work::default());
        for (value, inst) in instructions(function).map(|value| (value, &function[value])) {
            match inst.op {
                Op::Barrier => self.needs_groups = true,
                Op::Query(Query::LocalId(_) | Query::GroupId(_) | Query::LocalSize(_) | Query::GroupCount(_)) => {
                    self.asks_about_groups = true;
                }
                Op::Call(callee) => {
                    let callee = &summaries[callee];
                    deepest = deepest.max(callee.private_bytes);
                    work.wide += callee.work.wide;
                    work.narrow += callee.work.narrow;
                }
                Op::Unary(_) | Op::Binary(_) | Op::Fma | Op::MulAdd | Op::Select => work.add(inst.ty),
                Op::Load(_) | Op::Store(_) if function.ty(inst.args[0]).space() != Some(AddressSpace::Private) => {
                    work.add(accessed_type(function, value));
                }
                _ => {}
            }
        }
        let own: usize = function.slots.values().map(|slot| slot.bytes as usize).sum();
        Summary { private_bytes: own + deepest, work }
    }
}

impl Work {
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
