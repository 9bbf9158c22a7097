//! Gives a reducible function the shape that passes over loops rely on:
//!
//! - At most one block returns, and no branch has both edges to one block.
//! - A header has two predecessors, the preheader and the latch, and both end in a jump.
//! - An edge that leaves a loop is the only one to its target.
//! - Values leave a loop only as arguments of such edges.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::edit::{funnel, map_operands, split_edge};
use crate::analysis::Flow;
use crate::analysis::uses::{homes, operands};
use crate::{Block, Edge, EntityRef, Function, Terminator, Type, Value};

pub fn canonicalise_loops(function: &mut Function) {
    let order = function.reverse_postorder();
    join_returns(function, &order);
    for &block in &order {
        if matches!(&function[block].terminator, Terminator::Branch(_, [a, b]) if a.block == b.block) {
            split_edge(function, block, 0);
            split_edge(function, block, 1);
        }
    }
    close_loops(function, Flow::new(function));
}

/// The part of `canonicalise_loops` that concerns loops. Gives the new flow.
pub(super) fn close_loops(function: &mut Function, flow: Flow) -> Flow {
    let flow = add_loop_blocks(function, flow);
    if !flow.loops.is_empty() {
        pass_values_on_exits(function, &flow);
    }
    flow
}

fn join_returns(function: &mut Function, order: &[Block]) {
    let returns = |&&block: &&Block| matches!(function[block].terminator, Terminator::Return(_));
    let returning: Vec<Block> = order.iter().filter(returns).copied().collect();
    if returning.len() < 2 {
        return;
    }
    let exit = function.add_block();
    let result = (function.result != Type::VOID).then(|| function.add_param(exit, function.result));
    function[exit].terminator = Terminator::Return(result);
    for block in returning {
        let args = function[block].terminator.operands().collect();
        function[block].terminator = Terminator::Jump(Edge { block: exit, args });
    }
}

/// Adds preheaders, latches and exit blocks. Gives the new flow.
pub(super) fn add_loop_blocks(function: &mut Function, flow: Flow) -> Flow {
    let Flow { cfg, loops, .. } = &flow;
    let count = function.blocks.len();
    for id in loops.iter() {
        let header = loops.header(id);
        let (inside, outside): (Vec<Block>, _) =
            cfg.predecessors(header).iter().partition(|&&from| loops.contains(id, from));
        for sources in [outside, inside] {
            match sources[..] {
                [only] => {
                    if let Terminator::Branch(_, [first, _]) = &function[only].terminator {
                        split_edge(function, only, usize::from(first.block != header));
                    }
                }
                _ => drop(funnel(function, &sources, header)),
            }
        }
    }
    for &block in cfg.order() {
        let Some(id) = loops.loop_of(block) else { continue };
        for index in 0..function[block].terminator.edges().len() {
            // A new block stands for the header that it jumps to, and may have several predecessors if it has
            // parameters.
            let target = function[block].terminator.edges()[index].block;
            let is_new = target.index() >= count;
            let meant = if is_new { function[target].terminator.edges()[0].block } else { target };
            if !loops.contains(id, meant) && (is_new || cfg.predecessors(target).len() > 1) {
                split_edge(function, block, index);
            }
        }
    }
    if function.blocks.len() == count { flow } else { Flow::new(function) }
}

/// Carries values out of their loops.
struct Carrier<'a> {
    flow: &'a Flow,
    homes: Vec<Option<Block>>,
    /// The parameter that holds a value at a gate: a block beyond a loop whose immediate dominator is in it.
    params: FxHashMap<(Block, Value), Value>,
    /// Those whose arguments are still to be given, in the order of their making.
    unfilled: VecDeque<(Block, Value)>,
}

impl Carrier<'_> {
    /// What stands for a value in a block. Only the last loop that it leaves matters here: the edges to the gate ask
    /// in turn about those inside.
    fn value_in(&mut self, function: &mut Function, block: Block, value: Value) -> Value {
        let Flow { dominators, loops, .. } = self.flow;
        let Some(left) = self.homes[value.index()].and_then(|home| loops.outermost_left(home, block)) else {
            return value;
        };
        let is_beyond = |above: Block| dominators.dominates(loops.header(left), above) && !loops.contains(left, above);
        let gate = dominators.highest(block, is_beyond);
        *self.params.entry((gate, value)).or_insert_with(|| {
            self.unfilled.push_back((gate, value));
            function.add_param(gate, function.ty(value))
        })
    }
}

fn pass_values_on_exits(function: &mut Function, flow: &Flow) {
    let cfg = &flow.cfg;
    let mut carrier =
        Carrier { flow, homes: homes(function, cfg.order()), params: FxHashMap::default(), unfilled: VecDeque::new() };
    let mut used = Vec::new();
    for &block in cfg.order() {
        used.extend(operands(function, block));
        used.iter_mut().for_each(|value| *value = carrier.value_in(function, block, *value));
        let mut carried = used.drain(..);
        map_operands(function, block, |value| carried.next().unwrap_or(value));
    }
    while let Some((gate, value)) = carrier.unfilled.pop_front() {
        for from in cfg.predecessors(gate).chunk_by(|a, b| a == b).map(|same| same[0]) {
            let arg = carrier.value_in(function, from, value);
            let edges = function[from].terminator.edges_mut().iter_mut();
            edges.filter(|edge| edge.block == gate).for_each(|edge| edge.args.push(arg));
        }
    }
}
