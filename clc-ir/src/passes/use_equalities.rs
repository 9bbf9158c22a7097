//! Puts a constant in place of an integer where a branch has found the two equal. Under `if (id == 0)`, addresses that
//! follow from `id` become the same for all lanes.

use rustc_hash::FxHashMap;

use crate::analysis::{Cfg, Dominators};
use crate::{Block, Comparison, Function, Op, Terminator, Value};

/// The integer and the constant that are equal whenever a block is entered.
fn equality(function: &Function, cfg: &Cfg, block: Block) -> Option<(Value, Value)> {
    let &[from] = cfg.predecessors(block) else { return None };
    let Terminator::Branch(condition, [if_true, if_false]) = &function[from].terminator else { return None };
    let (equal, unequal) = match function[*condition].op {
        Op::Compare(Comparison::Eq) => (if_true, if_false),
        Op::Compare(Comparison::Ne) => (if_false, if_true),
        _ => return None,
    };
    let &[value, constant] = &function[*condition].args[..] else { return None };
    let is_number = function.ty(value).scalar.is_int() && function.as_constant(constant).is_some();
    (is_number && equal.block == block && unequal.block != block).then_some((value, constant))
}

/// Says whether it replaced any operand.
pub(super) fn use_equalities(function: &mut Function, cfg: &Cfg) -> bool {
    if cfg.order().iter().all(|&block| equality(function, cfg, block).is_none()) {
        return false;
    }
    let dominators = Dominators::new(function, cfg);
    let (mut known, mut changed) = (FxHashMap::<Value, (Block, Value)>::default(), false);
    for &block in dominators.preorder() {
        known.extend(equality(function, cfg, block).map(|(value, constant)| (value, (block, constant))));
        for at in 0..function[block].insts.len() {
            let value = function[block].insts[at];
            for arg in &mut function[value].args {
                if let Some(&(_, constant)) = known.get(arg).filter(|&&(from, _)| dominators.dominates(from, block)) {
                    changed |= std::mem::replace(arg, constant) != constant;
                }
            }
        }
    }
    changed
}
