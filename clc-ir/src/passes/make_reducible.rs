//! Gives every cycle a single entry.
//!
//! Where a strongly connected component has several entries, all edges to them go to one new header instead, with a
//! number that says which was meant. Nothing is copied, and whatever dominated a block still does. The same is then
//! done within the component, without its header.

use crate::analysis::{Cfg, Dominators};
use crate::{Args, Block, Builder, Comparison, Edge, EntityRef, Function, Terminator, Type};

pub fn make_reducible(function: &mut Function) {
    let cfg = Cfg::new(function);
    if Dominators::new(function, &cfg).is_reducible(&cfg) {
        return;
    }
    // The part of the graph that each block belongs to. Entries leave theirs, which breaks the cycles through them.
    let mut parts = vec![0; function.blocks.len()];
    let mut count = 0;
    let mut pending = vec![cfg.order().to_vec()];
    while let Some(blocks) = pending.pop() {
        for mut component in components(function, &cfg, &blocks, &mut parts, &mut count) {
            let part = parts[component[0].index()];
            let is_entry = |block: &mut Block| cfg.predecessors(*block).iter().any(|from| parts[from.index()] != part);
            let entries: Vec<Block> = component.extract_if(.., is_entry).collect();
            entries.iter().for_each(|entry| parts[entry.index()] = usize::MAX);
            if entries.len() > 1 {
                add_header(function, &cfg, &entries);
            }
            if component.len() > 1 {
                pending.push(component);
            }
        }
    }
}

/// Splits the blocks of one part into strongly connected components, by Kosaraju's two searches, and makes each a part.
fn components(
    function: &Function,
    cfg: &Cfg,
    blocks: &[Block],
    parts: &mut [usize],
    count: &mut usize,
) -> Vec<Vec<Block>> {
    let unseen = parts[blocks[0].index()];
    *count += 1;
    let seen = *count;
    let mut claim = |block: Block, old: usize, new: usize| {
        parts.get_mut(block.index()).filter(|part| **part == old).map(|part| *part = new).is_some()
    };
    let mut postorder = Vec::with_capacity(blocks.len());
    let mut stack = Vec::new();
    for &root in blocks {
        if claim(root, unseen, seen) {
            stack.push((root, function[root].terminator.successors()));
        }
        while let Some((block, successors)) = stack.last_mut() {
            match successors.next() {
                Some(next) if claim(next, unseen, seen) => stack.push((next, function[next].terminator.successors())),
                Some(_) => {}
                None => postorder.extend(Some(*block).filter(|_| stack.pop().is_some())),
            }
        }
    }
    let mut components = Vec::new();
    for &root in postorder.iter().rev() {
        *count += 1;
        let mut component = Vec::from_iter(claim(root, seen, *count).then_some(root));
        let mut done = 0;
        while let Some(&block) = component.get(done) {
            component.extend(cfg.predecessors(block).iter().filter(|&&from| claim(from, seen, *count)));
            done += 1;
        }
        if component.len() > 1 {
            components.push(component);
        }
    }
    components
}

fn add_header(function: &mut Function, cfg: &Cfg, entries: &[Block]) {
    let header = function.add_block();
    let choice = function.add_param(header, Type::I32);
    // Entries share the header's parameters, by type.
    let mut onward = Vec::new();
    for &entry in entries {
        let mut args = Args::new();
        for param in function[entry].params.clone() {
            let ty = function.ty(param);
            let free = function[header].params[1..]
                .iter()
                .find(|&&shared| function.ty(shared) == ty && !args.contains(&shared));
            args.push(free.copied().unwrap_or_else(|| function.add_param(header, ty)));
        }
        onward.push(Edge { block: entry, args });
    }
    let params = function[header].params.clone();
    let mut blank: Args = params.iter().map(|&param| function.undef(function.ty(param))).collect();
    for (number, target) in (0..).zip(&onward) {
        blank[0] = function.constant(Type::I32, number);
        for &from in cfg.predecessors(target.block) {
            for edge in function[from].terminator.edges_mut().iter_mut().filter(|edge| edge.block == target.block) {
                let passed =
                    |(param, blank)| target.args.iter().position(|arg| arg == param).map_or(blank, |at| edge.args[at]);
                *edge = Edge { block: header, args: params.iter().zip(blank.iter().copied()).map(passed).collect() };
            }
        }
    }
    let mut builder = Builder::new(function, header);
    let last = onward.len() as u64 - 1;
    for (number, edge) in (0..).zip(onward) {
        if number == last {
            return builder.terminate(Terminator::Jump(edge));
        }
        let is_meant = builder.compare_constant(Comparison::Eq, choice, number);
        let next = builder.function.add_block();
        builder.terminate(Terminator::Branch(is_meant, [edge, Edge::new(next, &[])]));
        builder.block = next;
    }
}
