//! Moves a loop's test from its top to its bottom, so that a trip takes one branch rather than two. A copy of the
//! header runs once before the loop, and the block after the header becomes the new one.

use rustc_hash::FxHashMap;

use super::canonicalise_loops::close_loops;
use super::edit::{map_operands, split_edge};
use super::simplify::clean_up;
use crate::analysis::uses::{operands, size};
use crate::analysis::{Flow, Loop};
use crate::{Block, Function, Inst, Op, Terminator, Value};

const MAX_HEADER_SIZE: usize = 16;

/// A longer loop does not notice one more jump.
const MAX_LOOP_SIZE: usize = 200;

/// Which of the header's edges stays in the loop, if the loop is worth rotating.
fn staying_edge(function: &Function, Flow { cfg, loops, .. }: &Flow, id: Loop) -> Option<usize> {
    let header = &function[loops.header(id)];
    let Terminator::Branch(_, edges) = &header.terminator else { return None };
    let leaves = |block: Block| function[block].terminator.successors().any(|to| !loops.contains(id, to));
    // An empty latch stands for the blocks that lead to it.
    let is_tested = |&latch: &Block| {
        leaves(latch) || (function[latch].insts.is_empty() && cfg.predecessors(latch).iter().any(|&from| leaves(from)))
    };
    let suits = loops.is_innermost(id)
        && !header.cold
        && leaves(loops.header(id))
        && header.insts.len() <= MAX_HEADER_SIZE
        && header.insts.iter().all(|&value| function[value].op != Op::Barrier)
        && size(function, loops.blocks(id)) <= MAX_LOOP_SIZE
        && !cfg.predecessors(loops.header(id)).iter().filter(|&&from| loops.contains(id, from)).any(is_tested);
    edges.iter().position(|edge| loops.contains(id, edge.block)).filter(|_| suits)
}

fn rotate(function: &mut Function, blocks: &[Block], preheader: Block, staying: usize) {
    let header = blocks[0];
    let top = split_edge(function, header, staying);
    function[top].unroll = std::mem::take(&mut function[header].unroll);
    let own: Vec<Value> = function[header].params.iter().chain(&function[header].insts).copied().collect();
    let mut passed = FxHashMap::default();
    for &block in blocks[1..].iter().chain([&top]) {
        for value in operands(function, block).filter(|value| own.contains(value)).collect::<Vec<Value>>() {
            passed.entry(value).or_insert_with(|| {
                function[header].terminator.edges_mut()[staying].args.push(value);
                function.add_param(top, function.ty(value))
            });
        }
        map_operands(function, block, |value| passed.get(&value).copied().unwrap_or(value));
    }
    let data = function[header].clone();
    let mut copies: FxHashMap<Value, Value> =
        data.params.into_iter().zip(function[preheader].terminator.operands()).collect();
    for value in data.insts {
        let args = function[value].args.iter().map(|arg| *copies.get(arg).unwrap_or(arg)).collect();
        copies.insert(value, function.append(preheader, Inst { args, ..function[value].clone() }));
    }
    function[preheader].terminator = data.terminator;
    function[preheader].terminator.map_operands(|value| copies.get(&value).copied().unwrap_or(value));
}

/// The function must be reducible. Says whether it rotated any loop, in which case `simplify` may fold the copy.
pub fn rotate_loops(function: &mut Function) -> bool {
    let flow = Flow::new(function);
    if flow.loops.iter().all(|id| staying_edge(function, &flow, id).is_none()) {
        return false;
    }
    let flow = close_loops(function, flow);
    for id in flow.loops.iter() {
        if let Some((preheader, staying)) =
            flow.loops.preheader(id, function, &flow.cfg).zip(staying_edge(function, &flow, id))
        {
            rotate(function, flow.loops.blocks(id), preheader, staying);
        }
    }
    clean_up(function);
    true
}
