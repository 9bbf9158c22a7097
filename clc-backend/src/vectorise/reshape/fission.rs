//! Runs a loop several times over, each time for some of its independent chains.
//!
//! A loop on several `float8` has more chains than there are registers, once each lane has become a vector of
//! work-items. If it changes no memory and all items leave it together, copies of it can take turns. Each copy is whole
//! at first; removing dead code leaves it the chains whose results are taken from it.

use clc_ir::{Block, Edge, Function, Inst, SecondaryMap, Terminator, Value, passes};
use rustc_hash::FxHashMap;

use crate::analysis::{Order, Program, Role, Shape, Shapes};
use crate::base::rewrite;

const MAX_COPIES: usize = 16;
const MAX_INSTRUCTIONS: usize = 2000;

struct Split {
    preheader: Block,
    /// The header first.
    blocks: Vec<Block>,
    exit: Block,
    /// For each parameter of the exit block, the copy that gives it. Copy 0 is the loop itself.
    owners: Vec<usize>,
    copies: usize,
}

/// Takes and leaves canonical loops.
pub(crate) fn split_crowded_loops(program: &Program, function: &mut Function) {
    let registers = program.target.registers as usize;
    if function.blocks.values().all(|block| block.params.len() <= registers / 2) {
        return;
    }
    let order = Order::of(function);
    let shapes = program.shapes_across_group(function, &order, Role::Kernel);
    let splits: Vec<Split> = (0..order.loops.len())
        .filter(|&index| order.loops[index].end - order.loops[index].header <= MAX_INSTRUCTIONS)
        .filter_map(|index| plan(function, &order, &shapes, index, registers))
        .collect();
    if splits.is_empty() {
        return;
    }
    let replaced: Vec<(Value, Value)> = splits.iter().flat_map(|split| apply(function, split)).collect();
    rewrite(function, &replaced, |_, _| None);
    passes::simplify(function);
    passes::canonicalise_loops(function);
}

/// Sets of values that depend on the same varying parameters of a loop's header.
struct Chains(SecondaryMap<Value, Option<Value>>);

impl Chains {
    fn root(&mut self, value: Value) -> Option<Value> {
        let mut root = self.0[value]?;
        while let Some(above) = self.0[root].filter(|&above| above != root) {
            root = above;
        }
        self.0[value] = Some(root);
        Some(root)
    }

    fn depend(&mut self, value: Value, operand: Value) {
        if let Some(root) = self.root(operand) {
            let own = self.root(value).unwrap_or(value);
            self.0[own] = Some(root);
        }
    }
}

fn plan(function: &Function, order: &Order, shapes: &Shapes, index: usize, registers: usize) -> Option<Split> {
    let span = order.loops[index];
    let blocks: Vec<Block> = (span.header..span.end).map(|place| order.block(place)).collect::<Option<_>>()?;
    let exits: Vec<_> = order.exits(function, index).collect();
    let insts = || blocks.iter().flat_map(|&block| function[block].insts.iter().copied());
    let is_simple = (span.header..span.end).all(|place| !shapes.divergence.is_branch(place))
        && insts().all(|value| !function[value].has_effect())
        && insts().count() <= MAX_INSTRUCTIONS;
    let (&[exit], true) = (&exits[..], is_simple) else { return None };
    let exit = order.block(exit)?;

    let carried: Vec<Value> =
        function[blocks[0]].params.iter().copied().filter(|&param| shapes.get(param) == Shape::VARYING).collect();
    let mut chains = Chains(SecondaryMap::new());
    carried.iter().for_each(|&param| chains.0[param] = Some(param));
    for &block in &blocks {
        for &value in &function[block].insts {
            function[value].args.iter().for_each(|&arg| chains.depend(value, arg));
        }
        for edge in function[block].terminator.edges() {
            function[edge.block].params.iter().zip(&edge.args).for_each(|(&param, &arg)| chains.depend(param, arg));
        }
    }

    let weight = |value: Value| function.ty(value).bytes().div_ceil(4) as usize;
    let total: usize = carried.iter().map(|&param| weight(param)).sum();
    if total + 4 <= registers {
        return None;
    }
    let share = total.div_ceil(total.div_ceil(registers * 5 / 8));
    let mut sizes: FxHashMap<Value, usize> = FxHashMap::default();
    for &param in &carried {
        *sizes.entry(chains.root(param)?).or_default() += weight(param);
    }
    let (mut copy_of, mut copies, mut filled) = (FxHashMap::default(), 1, 0);
    for &param in &carried {
        let root = chains.root(param)?;
        let Some(size) = sizes.remove(&root) else { continue };
        if filled > 0 && filled + size > share {
            (copies, filled) = (copies + 1, 0);
        }
        filled += size;
        copy_of.insert(root, copies - 1);
    }

    // What belongs to no chain is done again in every copy.
    let (own, shared): (Vec<Value>, Vec<Value>) = insts().partition(|&value| chains.root(value).is_some());
    let repeated = shared.iter().filter(|&&value| shapes.get(value) == Shape::VARYING).count();
    if !(2..=MAX_COPIES).contains(&copies) || repeated * (copies - 1) > own.len() {
        return None;
    }
    let owners =
        function[exit].params.iter().map(|&param| chains.root(param).map_or(0, |root| copy_of[&root])).collect();
    Some(Split { preheader: order.block(order.parent(span.header))?, blocks, exit, owners, copies })
}

/// Puts the copies before the loop. Gives the exit's parameters that they replace.
fn apply(function: &mut Function, split: &Split) -> Vec<(Value, Value)> {
    let enter = function[split.preheader].terminator.clone();
    let mut before = split.preheader;
    let mut replaced = Vec::new();
    for copy in 1..split.copies {
        let blocks: FxHashMap<Block, Block> =
            split.blocks.iter().chain([&split.exit]).map(|&block| (block, function.add_block())).collect();
        let mut values: FxHashMap<Value, Value> = FxHashMap::default();
        let retarget = |mut terminator: Terminator| {
            terminator.edges_mut().iter_mut().for_each(|edge: &mut Edge| edge.block = blocks[&edge.block]);
            terminator
        };
        for &block in split.blocks.iter().chain([&split.exit]) {
            let (data, new) = (function[block].clone(), blocks[&block]);
            for &param in &data.params {
                values.insert(param, function.add_param(new, function.ty(param)));
            }
            if block == split.exit {
                let owned = data.params.iter().zip(&split.owners).filter(|&(_, &owner)| owner == copy);
                replaced.extend(owned.map(|(param, _)| (*param, values[param])));
                break;
            }
            for &value in &data.insts {
                let args = function[value].args.iter().map(|arg| *values.get(arg).unwrap_or(arg)).collect();
                values.insert(value, function.append(new, Inst { args, ..function[value].clone() }));
            }
            function[new].terminator = retarget(data.terminator);
            function[new].terminator.map_operands(|value| *values.get(&value).unwrap_or(&value));
            function[new].cold = data.cold;
        }
        function[before].terminator = retarget(enter.clone());
        before = blocks[&split.exit];
    }
    function[before].terminator = enter;
    replaced
}
