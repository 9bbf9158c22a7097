//! A guess at which values differ between work-items. It follows data and simple branches, and steers only choices that
//! are correct either way; the back end's classification is the exact one.

use super::cfg::Cfg;
use crate::{AddressSpace, EntityRef, Function, Op, Query, Terminator, Value};

/// Each sweep follows one more back edge.
const MAX_SWEEPS: usize = 3;

pub(crate) struct Varying(Vec<bool>);

impl Varying {
    pub fn new(function: &Function, cfg: &Cfg, is_kernel: bool) -> Self {
        let mut varies = vec![false; function.values.len()];
        function.params().iter().for_each(|param| varies[param.index()] = !is_kernel);
        // Blocks that work-items may reach at different times, as one arm of a branch.
        let mut is_arm = vec![false; function.blocks.len()];
        for _ in 0..MAX_SWEEPS {
            let mut is_stale = false;
            for &block in cfg.order() {
                for &value in &function[block].insts {
                    let inst = &function[value];
                    varies[value.index()] = match inst.op {
                        Op::Query(Query::GlobalId(_) | Query::LocalId(_) | Query::SubGroupLocalId)
                        | Op::Atomic(_)
                        | Op::Call(_) => true,
                        Op::Load(_) if function.ty(inst.args[0]).space().is_some_and(AddressSpace::reaches_slots) => {
                            true
                        }
                        _ => inst.args.iter().any(|arg| varies[arg.index()]),
                    };
                }
                let terminator = &function[block].terminator;
                let parts =
                    is_arm[block.index()] || matches!(terminator, Terminator::Branch(on, _) if varies[on.index()]);
                for edge in terminator.edges() {
                    let predecessors = cfg.predecessors(edge.block);
                    let joins = predecessors.get(1).is_some_and(|&second| !cfg.is_retreating(second, edge.block));
                    is_arm[edge.block.index()] = parts && predecessors.len() == 1;
                    for (param, arg) in function[edge.block].params.iter().zip(&edge.args) {
                        if (varies[arg.index()] || (parts && joins))
                            && !std::mem::replace(&mut varies[param.index()], true)
                        {
                            is_stale |= cfg.is_retreating(block, edge.block);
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
