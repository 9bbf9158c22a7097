//! Places block parameters for the pieces, and replaces their loads and stores, after Cytron and others.

use super::pieces::Pieces;
use super::uses::Uses;
use crate::analysis::{Cfg, Dominators, Lists};
use crate::passes::edit::Replacements;
use crate::{Block, Builder, EntityRef, Function, Op, Value};

fn dominance_frontiers(function: &Function, cfg: &Cfg, dominators: &Dominators) -> Lists<Block> {
    let mut pairs = Vec::new();
    let mut last_join = vec![None; function.blocks.len()];
    for &join in cfg.order().iter().filter(|&&block| cfg.predecessors(block).len() > 1) {
        for &from in cfg.predecessors(join) {
            let above = std::iter::successors(Some(from), |&block| dominators.idom(block));
            for block in above.take_while(|&block| Some(block) != dominators.idom(join)) {
                if last_join[block.index()].replace(join) == Some(join) {
                    break;
                }
                pairs.push((block.as_u32(), join));
            }
        }
    }
    Lists::new(function.blocks.len(), &pairs)
}

/// Adds the parameters, and gives each block's with their pieces.
fn place_params(
    function: &mut Function,
    cfg: &Cfg,
    dominators: &Dominators,
    uses: &Uses,
    pieces: &Pieces,
) -> Lists<(u32, Value)> {
    let mut last_store: Vec<Option<Block>> = vec![None; pieces.pieces.len()];
    let mut is_read_from_afar = vec![false; pieces.pieces.len()];
    // A block that sets the piece before all its accesses: no parameter is needed outside what that block dominates.
    let mut scopes: Vec<Option<Block>> = vec![None; pieces.pieces.len()];
    let mut stores = Vec::new();
    for (access, &piece) in uses.accesses.iter().zip(&pieces.of_access) {
        let index = piece as usize;
        if last_store[index] == Some(access.block) {
            continue;
        }
        let is_store = matches!(function[access.inst].op, Op::Store(_));
        let sets_whole = is_store && access.ty.bytes() == pieces.pieces[index].ty.bytes();
        is_read_from_afar[index] |= !sets_whole;
        scopes[index] = Some(match scopes[index] {
            None if sets_whole => access.block,
            Some(scope) if dominators.dominates(scope, access.block) => scope,
            _ => function.entry,
        });
        if is_store {
            last_store[index] = Some(access.block);
            stores.push((piece, access.block));
        }
    }
    let stores = Lists::new(pieces.pieces.len(), &stores);
    let frontiers = dominance_frontiers(function, cfg, dominators);
    let mut last_placed = vec![u32::MAX; function.blocks.len()];
    let mut params = Vec::new();
    let mut pending = Vec::new();
    for (piece, data) in (0..).zip(&pieces.pieces).filter(|&(piece, _)| is_read_from_afar[piece as usize]) {
        let is_in_scope = |&&join: &&Block| {
            scopes[piece as usize].is_some_and(|scope| scope != join && dominators.dominates(scope, join))
        };
        pending.extend_from_slice(stores.get(piece as usize));
        while let Some(block) = pending.pop() {
            for &join in frontiers.get(block.index()).iter().filter(is_in_scope) {
                if std::mem::replace(&mut last_placed[join.index()], piece) != piece {
                    params.push((join.as_u32(), (piece, function.add_param(join, data.ty))));
                    pending.push(join);
                }
            }
        }
    }
    Lists::new(function.blocks.len(), &params)
}

pub(super) fn rename(function: &mut Function, cfg: &Cfg, dominators: &Dominators, uses: &Uses, pieces: &Pieces) {
    let params = place_params(function, cfg, dominators, uses, pieces);
    let mut access_of = vec![u32::MAX; function.values.len()];
    for (index, access) in (0..).zip(&uses.accesses) {
        access_of[access.inst.index()] = index;
    }
    let mut current: Vec<Value> = pieces.pieces.iter().map(|piece| function.undef(piece.ty)).collect();
    // What each definition hid, and how many of those there were on entering each block on the way from the root.
    let mut hidden: Vec<(u32, Value)> = Vec::new();
    let mut marks: Vec<usize> = Vec::new();
    let mut replacements = Replacements::default();
    for &block in dominators.preorder() {
        let depth = dominators.depth(block) as usize;
        if let Some(&mark) = marks.get(depth) {
            hidden.drain(mark..).rev().for_each(|(piece, value)| current[piece as usize] = value);
        }
        marks.truncate(depth);
        marks.push(hidden.len());
        for &(piece, param) in params.get(block.index()) {
            hidden.push((piece, std::mem::replace(&mut current[piece as usize], param)));
        }
        let mut builder = Builder::new(function, block);
        for value in std::mem::take(&mut builder.function[block].insts) {
            replacements.apply_to_inst(builder.function, value);
            let index = access_of[value.index()] as usize;
            let Some(access) = uses.accesses.get(index) else {
                builder.function[block].insts.push(value);
                continue;
            };
            builder.position = builder.function[value].position;
            let number = pieces.of_access[index];
            let (piece, whole) = (pieces.pieces[number as usize], current[number as usize]);
            if let Some(&stored) = builder.function[value].args.get(1) {
                current[number as usize] = piece.write(&mut builder, whole, access.offset, stored);
                hidden.push((number, whole));
            } else {
                replacements.insert(value, piece.read(&mut builder, whole, access.offset, access.ty));
            }
        }
        let terminator = &mut function[block].terminator;
        terminator.map_operands(|value| replacements.resolve(value));
        for edge in terminator.edges_mut() {
            edge.args.extend(params.get(edge.block.index()).iter().map(|&(piece, _)| current[piece as usize]));
        }
    }
}
