//! Tidies control flow in place: parameters that have only one value, empty blocks, and chains of jumps.

use rustc_hash::FxHashMap;

use super::edit::{Replacements, retain_params};
use crate::analysis::Cfg;
use crate::analysis::uses::edges_to;
use crate::{Block, Edge, EntityRef, Function, Op, Terminator, Unroll, Value};

/// Each sweep clears one more level of nested loops.
const MAX_SWEEPS: usize = 16;

/// Says whether any parameter went.
pub(super) fn remove_trivial_params(function: &mut Function, cfg: &Cfg) -> bool {
    let mut replacements = Replacements::default();
    let mut keep = Vec::new();
    for _ in 0..MAX_SWEEPS {
        let mut changed = false;
        for &block in &cfg.order()[1..] {
            keep.clear();
            for (index, &param) in function[block].params.iter().enumerate() {
                let edges = cfg.predecessors(block).iter().flat_map(|&from| edges_to(function, from, block));
                let args = edges.map(|edge| replacements.resolve(edge.args[index])).filter(|&arg| arg != param);
                let only = sole_value(function, args);
                only.into_iter().for_each(|only| replacements.insert(param, only));
                keep.push(only.is_none());
            }
            if keep.contains(&false) {
                retain_params(function, block, cfg.predecessors(block), &keep);
                changed = true;
            }
        }
        if !changed {
            break;
        }
    }
    replacements.apply(function, cfg.order());
    !replacements.is_empty()
}

/// `Undef` agrees only with a constant, as any other value might not dominate the block.
fn sole_value(function: &Function, mut args: impl Iterator<Item = Value>) -> Option<Value> {
    let first = args.next()?;
    args.try_fold(first, |only, arg| match (function[only].op, function[arg].op) {
        _ if only == arg => Some(only),
        (Op::Undef, op) if op.is_constant() => Some(arg),
        (op, Op::Undef) if op.is_constant() => Some(only),
        _ => None,
    })
}

/// Skips empty blocks and merges chains. Says whether a branch went, which may leave dead code.
pub(super) fn tidy_blocks(function: &mut Function, cfg: &Cfg) -> bool {
    let lost_branch = skip_empty_blocks(function, cfg);
    merge_blocks(function, &Cfg::new(function));
    lost_branch
}

fn skip_empty_blocks(function: &mut Function, cfg: &Cfg) -> bool {
    let forwards = forwarding_blocks(function, cfg);
    let mut changed = false;
    // Successors come first, so each edge moves at most once.
    for &block in cfg.order().iter().rev() {
        for index in 0..function[block].terminator.edges().len() {
            let edge = &function[block].terminator.edges()[index];
            let middle = &function[edge.block];
            if let Terminator::Jump(onward) = &middle.terminator
                && forwards[edge.block.index()]
                && is_cheap_to_skip(cfg, edge.block, onward)
                && !cfg.is_retreating(block, edge.block)
            {
                let passed: FxHashMap<&Value, &Value> = middle.params.iter().zip(&edge.args).collect();
                let pass = |arg: &Value| **passed.get(arg).unwrap_or(&arg);
                let edge = Edge { block: onward.block, args: onward.args.iter().map(pass).collect() };
                function[block].terminator.edges_mut()[index] = edge;
            }
        }
        if let Terminator::Branch(_, [first, second]) = &function[block].terminator
            && first == second
        {
            function[block].terminator = Terminator::Jump(first.clone());
            changed = true;
        }
    }
    changed
}

/// Many edges times many arguments would swell the function.
fn is_cheap_to_skip(cfg: &Cfg, block: Block, onward: &Edge) -> bool {
    let predecessors = cfg.predecessors(block).len();
    predecessors == 1 || (predecessors <= 8 && onward.args.len() <= 32)
}

/// The empty blocks that head no loop and whose parameters have no use beyond them.
fn forwarding_blocks(function: &Function, cfg: &Cfg) -> Vec<bool> {
    let mut forwards = vec![false; function.blocks.len()];
    for &block in cfg.order() {
        let data = &function[block];
        let predecessors = cfg.predecessors(block);
        // A block that dominates nothing has no such uses.
        let joins =
            |to: Block| cfg.predecessors(to).iter().filter(|&&from| !cfg.is_retreating(from, to)).nth(1).is_some();
        forwards[block.index()] = data.insts.is_empty()
            && data.unroll == Unroll::Auto
            && predecessors.iter().all(|&from| !cfg.is_retreating(from, block))
            && match &data.terminator {
                Terminator::Jump(edge) => {
                    data.params.is_empty() || cfg.is_retreating(block, edge.block) || joins(edge.block)
                }
                _ => false,
            };
    }
    forwards
}

/// Appends each block to its only predecessor, where that has no other successor.
fn merge_blocks(function: &mut Function, cfg: &Cfg) {
    let mut replacements = Replacements::default();
    for &block in cfg.order() {
        while let Terminator::Jump(edge) = &function[block].terminator
            && cfg.predecessors(edge.block).len() == 1
        {
            let edge = edge.clone();
            let next = std::mem::take(&mut function[edge.block]);
            next.params.iter().zip(&edge.args).for_each(|(&param, &arg)| replacements.insert(param, arg));
            function[block].insts.extend(next.insts);
            function[block].terminator = next.terminator;
        }
    }
    replacements.apply(function, cfg.order());
}
