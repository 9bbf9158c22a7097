//! Gives a reducible function the shape that passes over loops rely on:
//!
//! - At most one block returns, and no branch has both edges to one block.
//! - A header has two predecessors, the preheader and the latch, and both end in a jump.
//! - An edge that leaves a loop is the only one to its target.
//! - Values leave a loop only as arguments of such edges.

use rustc_hash::FxHashMap;

use super::edit::{funnel, map_operands, split_edge};
use crate::analysis::uses::{homes, operands};
use crate::analysis::{Flow, Loop};
use crate::{Block, Edge, EntityRef, Function, SecondaryMap, Terminator, Type, Value};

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

/// Carries values out of one loop.
struct Carrier<'a> {
    flow: &'a Flow,
    id: Loop,
    /// For a block outside the loop, its highest dominator that is too.
    gates: FxHashMap<Block, Block>,
    /// The parameter that holds a value at such a dominator.
    params: FxHashMap<(Block, Value), Value>,
    /// Those among them whose arguments are still to be given, in the order of their making.
    unfilled: std::collections::VecDeque<(Block, Value)>,
}

impl Carrier<'_> {
    fn gate(&mut self, block: Block) -> Block {
        let outside =
            |block: Block| self.flow.dominators.idom(block).filter(|&idom| !self.flow.loops.contains(self.id, idom));
        let mut path = vec![block];
        let gate = loop {
            let last = path[path.len() - 1];
            match (self.gates.get(&last), outside(last)) {
                (Some(&gate), _) => break gate,
                (None, Some(idom)) => path.push(idom),
                (None, None) => break last,
            }
        };
        self.gates.extend(path.into_iter().map(|block| (block, gate)));
        gate
    }

    /// What stands for a value of the loop in a block.
    fn value_in(
        &mut self,
        function: &mut Function,
        homes: &mut Vec<Option<Block>>,
        block: Block,
        value: Value,
    ) -> Value {
        if self.flow.loops.contains(self.id, block) {
            return value;
        }
        let gate = self.gate(block);
        *self.params.entry((gate, value)).or_insert_with(|| {
            self.unfilled.push_back((gate, value));
            homes.push(Some(gate));
            function.add_param(gate, function.ty(value))
        })
    }
}

/// Loops go from the inside out, as the parameters that carry a value out of one may have to leave the next.
fn pass_values_on_exits(function: &mut Function, flow: &Flow) {
    let Flow { cfg, loops, .. } = flow;
    let mut homes = homes(function, cfg.order());
    let mut users = SecondaryMap::<Loop, Vec<Block>>::new();
    let left_loop = |homes: &[Option<Block>], value: Value, user: Block| {
        loops.loop_of(homes[value.index()]?).filter(|&id| !loops.contains(id, user))
    };
    let note = |users: &mut SecondaryMap<Loop, Vec<Block>>, homes: &[Option<Block>], value: Value, user: Block| {
        if let Some(id) = left_loop(homes, value, user).filter(|&id| users[id].last() != Some(&user)) {
            users[id].push(user);
        }
    };
    for &block in cfg.order() {
        operands(function, block).for_each(|value| note(&mut users, &homes, value, block));
    }
    for id in loops.iter().rev() {
        let mut carrier =
            Carrier { flow, id, gates: Default::default(), params: Default::default(), unfilled: Default::default() };
        for user in std::mem::take(&mut users[id]) {
            let leaving = operands(function, user).filter(|&value| left_loop(&homes, value, user) == Some(id));
            for value in leaving.collect::<Vec<Value>>() {
                let carried = carrier.value_in(function, &mut homes, user, value);
                note(&mut users, &homes, carried, user);
            }
            let gate = carrier.gate(user);
            map_operands(function, user, |value| carrier.params.get(&(gate, value)).copied().unwrap_or(value));
        }
        while let Some((gate, value)) = carrier.unfilled.pop_front() {
            for same in cfg.predecessors(gate).chunk_by(|a, b| a == b) {
                let arg = carrier.value_in(function, &mut homes, same[0], value);
                note(&mut users, &homes, arg, same[0]);
                let edges = function[same[0]].terminator.edges_mut().iter_mut();
                edges.filter(|edge| edge.block == gate).for_each(|edge| edge.args.push(arg));
            }
        }
    }
}
