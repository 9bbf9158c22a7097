//! A guess at which values differ between work-items. It follows data alone, and steers only choices that are correct
//! either way; the back end's classification is the exact one.

use crate::{AddressSpace, Block, EntityRef, Function, Op, Query, Value};

/// Each sweep follows one more back edge.
const MAX_SWEEPS: usize = 3;

pub(super) struct Varying(Vec<bool>);

impl Varying {
    pub fn new(function: &Function, order: &[Block], is_kernel: bool) -> Self {
        let mut varies = vec![false; function.values.len()];
        function.params().iter().for_each(|param| varies[param.index()] = !is_kernel);
        let mut is_visited = vec![false; function.blocks.len()];
        for _ in 0..MAX_SWEEPS {
            let mut is_stale = false;
            is_visited.fill(false);
            for &block in order {
                is_visited[block.index()] = true;
                for &value in &function[block].insts {
                    let inst = &function[value];
                    varies[value.index()] = match inst.op {
                        Op::Query(Query::GlobalId(_) | Query::LocalId(_)) | Op::Atomic(_) | Op::Call(_) => true,
                        Op::Load(_) if function.ty(inst.args[0]).space() == Some(AddressSpace::Private) => true,
                        _ => inst.args.iter().any(|arg| varies[arg.index()]),
                    };
                }
                for edge in function[block].terminator.edges() {
                    for (param, arg) in function[edge.block].params.iter().zip(&edge.args) {
                        if varies[arg.index()] && !std::mem::replace(&mut varies[param.index()], true) {
                            is_stale |= is_visited[edge.block.index()];
                        }
                    }
                }
            }
            if !is_stale {
                break;
            }
        }
        Self(varies)
    }

    /// A value made after the guess is taken to vary.
    pub fn contains(&self, value: Value) -> bool {
        self.0.get(value.index()).is_none_or(|&varies| varies)
    }

    pub fn set(&mut self, value: Value, varies: bool) {
        self.0.resize(self.0.len().max(value.index() + 1), false);
        self.0[value.index()] = varies;
    }
}
