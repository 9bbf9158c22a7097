//! Gives every cycle a single entry.
//!
//! The entries of a cycle that has several are children of one block in the dominator tree. So it is enough to look at
//! the graph in which each block stands for its subtree, and edges join only siblings. In each strongly connected
//! component of that, the edges that enter it or go against the order are sent to one new header instead, with a number
//! that says which block was meant. Nothing is copied, and whatever dominated a block still does.

use rustc_hash::FxHashMap;

use crate::analysis::{Cfg, Dominators, Lists};
use crate::{Args, Block, Builder, Comparison, Edge, EntityRef, Function, Terminator, Type, Value};

pub fn make_reducible(function: &mut Function) {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(function, &cfg);
    if dominators.is_reducible(&cfg) {
        return;
    }
    // For each block, the siblings whose subtrees lead to it, or its parent where that leads to it directly.
    let mut pairs = Vec::new();
    let mut path = Vec::new();
    for &block in dominators.preorder() {
        path.truncate(dominators.depth(block) as usize);
        path.push(block);
        for to in function[block].terminator.successors() {
            let sibling = path.get(dominators.depth(to) as usize).copied().unwrap_or(block);
            pairs.extend((sibling != to).then_some((to.as_u32(), sibling)));
        }
    }
    let sources = Lists::new(function.blocks.len(), &pairs);
    // The second search of Kosaraju's algorithm: the order of the blocks serves as the first.
    let mut leaders = vec![None; function.blocks.len()];
    for &leader in cfg.order() {
        let mut claim =
            |block: &Block| leaders[block.index()].is_none() && leaders[block.index()].replace(leader).is_none();
        let mut component = Vec::from_iter(Some(leader).filter(&mut claim));
        let mut done = 0;
        while let Some(&block) = component.get(done) {
            component.extend(sources.get(block.index()).iter().copied().filter(&mut claim));
            done += 1;
        }
        if component.len() > 1 {
            let is_rerouted =
                |from: Block, to: Block| leaders[from.index()] != Some(leader) || cfg.is_retreating(from, to);
            component.retain(|&to| sources.get(to.index()).iter().any(|&from| is_rerouted(from, to)));
            add_header(function, &cfg, &dominators, &component);
        }
    }
}

fn add_header(function: &mut Function, cfg: &Cfg, dominators: &Dominators, entries: &[Block]) {
    let header = function.add_block();
    let choice = function.add_param(header, Type::I32);
    // Entries share the header's parameters, by type. Each has the indices of those that it takes.
    let mut shared = FxHashMap::<(Type, usize), usize>::default();
    let mut taken = Vec::new();
    for &entry in entries {
        let own = function[entry].params.clone();
        let mut counts = FxHashMap::<Type, usize>::default();
        let index_for = |param: Value| {
            let ty = function.ty(param);
            let count = counts.entry(ty).or_default();
            *count += 1;
            *shared.entry((ty, *count)).or_insert_with(|| {
                function.add_param(header, ty);
                function[header].params.len() - 1
            })
        };
        taken.push(own.into_iter().map(index_for).collect::<Vec<usize>>());
    }
    let params = function[header].params.clone();
    let mut blank: Args = params.iter().map(|&param| function.undef(function.ty(param))).collect();
    let mut onward = Vec::new();
    for ((number, &entry), taken) in (0..).zip(entries).zip(&taken) {
        blank[0] = function.constant(Type::I32, number);
        // An entry's own loop stays as it is.
        for &from in cfg.predecessors(entry).iter().filter(|&&from| !dominators.dominates(entry, from)) {
            for edge in function[from].terminator.edges_mut().iter_mut().filter(|edge| edge.block == entry) {
                let mut args = blank.clone();
                taken.iter().zip(&edge.args).for_each(|(&index, &arg)| args[index] = arg);
                *edge = Edge { block: header, args };
            }
        }
        onward.push(Edge { block: entry, args: taken.iter().map(|&index| params[index]).collect() });
    }
    dispatch(function, header, choice, 0, &onward);
}

/// Ends a block with a binary search for the edge whose number is `choice`. The first of at least two has `first`.
fn dispatch(function: &mut Function, block: Block, choice: Value, first: usize, edges: &[Edge]) {
    let (low, high) = edges.split_at(edges.len() / 2);
    let middle = first + low.len();
    let onward = [(first, low), (middle, high)].map(|(first, half)| match half {
        [only] => only.clone(),
        _ => {
            let next = function.add_block();
            dispatch(function, next, choice, first, half);
            Edge::new(next, &[])
        }
    });
    let mut builder = Builder::new(function, block);
    let is_low = builder.compare_constant(Comparison::ULt, choice, middle as u64);
    builder.terminate(Terminator::Branch(is_low, onward));
}
