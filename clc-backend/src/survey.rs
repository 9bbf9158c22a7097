//! What can be told of a kernel from its code as the front end made it, before any launch.

use clc_ir::{AddressSpace, FuncId, Function, Kernel, Module, Op, ParameterKind, Query, SecondaryMap};

use crate::prepare::{callees_first, instructions, used_globals};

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

/// How many operations there are, by the size of their type. Loops count once.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Work {
    /// Lanes of operations on types of less than 256 bits, of 256 bits, and of more.
    pub lanes: [f64; 3],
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
        for inst in instructions(function).map(|value| &function[value]) {
            match inst.op {
                Op::Barrier => self.needs_groups = true,
                Op::Query(Query::LocalId(_) | Query::GroupId(_) | Query::LocalSize(_) | Query::GroupCount(_)) => {
                    self.asks_about_groups = true;
                }
                Op::Call(callee) => {
                    let callee = &summaries[callee];
                    deepest = deepest.max(callee.private_bytes);
                    for class in 0..3 {
                        work.lanes[class] += callee.work.lanes[class];
                    }
                }
                Op::Unary(_) | Op::Binary(_) | Op::Fma | Op::MulAdd | Op::Select => {
                    let class = if inst.ty.lanes < 4 { 0 } else { (inst.ty.bytes() as usize / 32).min(2) };
                    work.lanes[class] += f64::from(inst.ty.lanes);
                }
                _ => {}
            }
        }
        let own: usize = function.slots.values().map(|slot| slot.bytes as usize).sum();
        Summary { private_bytes: own + deepest, work }
    }
}

impl Work {
    /// Whether most of the arithmetic already fills the registers, so that it is best left as it is written.
    pub fn fills_registers(&self, register_bits: u32) -> bool {
        let first_full = if register_bits > 256 { 2 } else { 1 };
        let full: f64 = self.lanes[first_full..].iter().sum();
        full > 2.0 * self.lanes[..first_full].iter().sum::<f64>()
    }
}
