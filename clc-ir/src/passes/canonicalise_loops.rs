//! Gives a reducible function the shape that passes over loops rely on:
//!
//! - At most one block returns, and no branch has both edges to one block.
//! - A header has two predecessors, the preheader and the latch, and both end in a jump.
//! - An edge that leaves a loop is the only one to its target.
//! - Values leave a loop only as arguments of such edges.

use rustc_hash::FxHashMap;

use super::edit::{funnel, split_edge};
use crate::analysis::uses::homes;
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
    /// The parameter that holds a value at a gate.
    params: FxHashMap<(Block, Value), Value>,
    /// Those among them whose arguments are still to be given, in the order of their making.
    unfilled: std::collections::VecDeque<(Block, Value)>,
}

impl Carrier<'_> {
    /// The highest dominator of a block beyond the loop that is beyond it too.
    fn gate(&self, block: Block) -> Block {
        let Flow { dominators, loops, .. } = self.flow;
        dominators.highest(block, |above| {
            dominators.dominates(loops.header(self.id), above) && !loops.contains(self.id, above)
        })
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

/// One operand of a block. Each is noted apart, as a block may use values from any number of loops.
#[derive(Clone, Copy)]
enum Operand {
    Inst(Value, usize),
    /// A branch's condition, or what is returned.
    Terminator,
    Edge(usize, usize),
}

impl Operand {
    fn all(function: &Function, block: Block, mut each: impl FnMut(Self, Value)) {
        let data = &function[block];
        for &inst in &data.insts {
            function[inst].args.iter().enumerate().for_each(|(at, &arg)| each(Self::Inst(inst, at), arg));
        }
        if let Terminator::Branch(value, _) | Terminator::Return(Some(value)) = data.terminator {
            each(Self::Terminator, value);
        }
        for (index, edge) in data.terminator.edges().iter().enumerate() {
            edge.args.iter().enumerate().for_each(|(at, &arg)| each(Self::Edge(index, at), arg));
        }
    }

    fn set(self, function: &mut Function, block: Block, value: Value) {
        match self {
            Self::Inst(inst, at) => function[inst].args[at] = value,
            Self::Edge(index, at) => function[block].terminator.edges_mut()[index].args[at] = value,
            Self::Terminator => {
                if let Terminator::Branch(own, _) | Terminator::Return(Some(own)) = &mut function[block].terminator {
                    *own = value;
                }
            }
        }
    }
}

/// For each loop, the uses beyond it of values whose innermost loop it is.
type LateUses = SecondaryMap<Loop, Vec<(Block, Operand, Value)>>;

/// Loops go from the inside out, as the parameters that carry a value out of one may have to leave the next.
fn pass_values_on_exits(function: &mut Function, flow: &Flow) {
    let Flow { cfg, loops, .. } = flow;
    let mut homes = homes(function, cfg.order());
    let mut late = LateUses::new();
    let note = |late: &mut LateUses, homes: &[Option<Block>], user: Block, operand: Operand, value: Value| {
        if let Some(id) =
            homes[value.index()].and_then(|home| loops.loop_of(home)).filter(|&id| !loops.contains(id, user))
        {
            late[id].push((user, operand, value));
        }
    };
    for &block in cfg.order() {
        Operand::all(function, block, |operand, value| note(&mut late, &homes, block, operand, value));
    }
    for id in loops.iter().rev() {
        let mut carrier = Carrier { flow, id, params: Default::default(), unfilled: Default::default() };
        for (user, operand, value) in std::mem::take(&mut late[id]) {
            let carried = carrier.value_in(function, &mut homes, user, value);
            operand.set(function, user, carried);
            note(&mut late, &homes, user, operand, carried);
        }
        while let Some((gate, value)) = carrier.unfilled.pop_front() {
            for from in cfg.predecessors(gate).chunk_by(|a, b| a == b).map(|same| same[0]) {
                let arg = carrier.value_in(function, &mut homes, from, value);
                for (index, edge) in function[from].terminator.edges_mut().iter_mut().enumerate() {
                    if edge.block == gate {
                        note(&mut late, &homes, from, Operand::Edge(index, edge.args.len()), arg);
                        edge.args.push(arg);
                    }
                }
            }
        }
    }
}
