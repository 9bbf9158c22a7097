//! Sends an edge past a block that only tests a parameter, where the edge gives that parameter a constant.

use crate::analysis::Cfg;
use crate::analysis::uses::{operands, use_counts};
use crate::fold::evaluate;
use crate::{Block, Edge, EntityRef, Function, Op, Terminator, Value};

/// Whether a block does nothing but branch, perhaps on a comparison, and defines nothing that another uses.
fn only_tests(function: &Function, block: Block, uses: &[u32]) -> bool {
    let data = &function[block];
    let Terminator::Branch(condition, edges) = &data.terminator else { return false };
    let is_test = match data.insts[..] {
        [] => true,
        [only] => only == *condition && matches!(function[only].op, Op::Compare(_)) && uses[only.index()] == 1,
        _ => false,
    };
    let own_uses = |param: Value| operands(function, block).filter(|&operand| operand == param).count();
    is_test
        && edges.iter().all(|edge| edge.args.len() <= 16)
        && (1..=16).contains(&data.params.len())
        && data.params.iter().all(|&param| own_uses(param) == uses[param.index()] as usize)
}

/// Where an edge to such a block ends up, if that is known.
fn destination(function: &Function, edge: &Edge) -> Option<Edge> {
    let data = &function[edge.block];
    let Terminator::Branch(condition, edges) = &data.terminator else { return None };
    let pass = |value: Value| data.params.iter().position(|&param| param == value).map_or(value, |at| edge.args[at]);
    let bits = |value: Value| function.as_constant(pass(value));
    let test = &function[*condition];
    let outcome = match test.args[..] {
        [a, b] if !data.insts.is_empty() => {
            evaluate(test.op, function.ty(a).scalar, test.ty.scalar, &[bits(a)?, bits(b)?], None)?
        }
        _ => bits(*condition)?,
    };
    let taken = &edges[usize::from(outcome == 0)];
    Some(Edge { block: taken.block, args: taken.args.iter().map(|&arg| pass(arg)).collect() })
}

/// Never passes a loop's header, which would give the loop a second entry. Says whether it moved any edge.
pub(super) fn thread_jumps(function: &mut Function, cfg: &Cfg) -> bool {
    let uses = use_counts(function, cfg.order());
    let is_header = |block: Block| cfg.predecessors(block).iter().any(|&from| cfg.is_retreating(from, block));
    let tests: Vec<Block> =
        cfg.order().iter().copied().filter(|&block| only_tests(function, block, &uses) && !is_header(block)).collect();
    let mut changed = false;
    for &block in tests.iter().rev() {
        for &from in cfg.predecessors(block) {
            for index in 0..function[from].terminator.edges().len() {
                let edge = &function[from].terminator.edges()[index];
                if let Some(onward) = (edge.block == block).then(|| destination(function, edge)).flatten() {
                    function[from].terminator.edges_mut()[index] = onward;
                    changed = true;
                }
            }
        }
    }
    changed
}
