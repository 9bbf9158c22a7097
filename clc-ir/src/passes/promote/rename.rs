//! Adds the block parameters for the pieces, and replaces their loads and stores, after Cytron and others.

use super::pieces::Pieces;
use super::placement::Placement;
use super::uses::Uses;
use crate::analysis::{Dominators, Lists};
use crate::passes::edit::Replacements;
use crate::{Block, Builder, EntityRef, Function, Value};

pub(super) fn rename(
    function: &mut Function,
    dominators: &Dominators,
    uses: &Uses,
    pieces: &Pieces,
    placement: &Placement,
) {
    let add = |&(block, piece): &(Block, u32)| {
        (block.as_u32(), (piece, function.add_param(block, pieces.pieces[piece as usize].ty)))
    };
    let params: Vec<_> = placement.params.iter().map(add).collect();
    let params = Lists::new(function.blocks.len(), &params);
    let mut access_of = vec![u32::MAX; function.values.len()];
    for (index, access) in
        (0..).zip(&uses.accesses).filter(|(_, access)| !placement.kept_in_memory.contains(access.slot))
    {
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
