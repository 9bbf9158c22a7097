//! Finds the blocks that need a parameter for each piece, and the slots for which those would be too many.
//!
//! Many variables times many edges into a join is a product that no algorithm avoids. Each access pays for a few
//! arguments and a budget pays for the rest; a slot that is past both stays in memory.

use super::frontiers::Frontiers;
use super::pieces::Pieces;
use super::uses::Uses;
use crate::analysis::{Cfg, Dominators, Lists};
use crate::{Block, EntityRef, EntitySet, Function, Op, Slot};

/// The unit of cost is an edge that is looked at or gains an argument.
const COST_PER_ACCESS: usize = 8;

pub(super) struct Placement {
    /// A block, and a piece for which it needs a parameter.
    pub params: Vec<(Block, u32)>,
    pub kept_in_memory: EntitySet<Slot>,
}

pub(super) fn place(
    function: &Function,
    cfg: &Cfg,
    dominators: &Dominators,
    uses: &Uses,
    pieces: &Pieces,
    budget: &mut usize,
) -> Placement {
    let mut last_store: Vec<Option<Block>> = vec![None; pieces.pieces.len()];
    let mut is_read_from_afar = vec![false; pieces.pieces.len()];
    // A block that sets the piece before all its accesses: no parameter is needed outside what that block dominates.
    let mut scopes: Vec<Option<Block>> = vec![None; pieces.pieces.len()];
    let mut allowances = vec![0; pieces.pieces.len()];
    let mut stores = Vec::new();
    for (access, &piece) in uses.accesses.iter().zip(&pieces.of_access) {
        let index = piece as usize;
        allowances[index] += COST_PER_ACCESS;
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
    let mut frontiers = Frontiers::new(function, cfg, dominators);
    let mut last_placed = vec![u32::MAX; function.blocks.len()];
    let mut params = Vec::new();
    let mut kept_in_memory = EntitySet::new();
    kept_in_memory.extend(pieces.tangled.iter().copied());
    let mut pending = Vec::new();
    for (piece, data) in (0..).zip(&pieces.pieces).filter(|&(piece, _)| is_read_from_afar[piece as usize]) {
        let Some(scope) = scopes[piece as usize].filter(|_| !kept_in_memory.contains(data.slot)) else { continue };
        let (allowance, mut cost) = (allowances[piece as usize], 0);
        let most = budget.saturating_add(allowance);
        pending.clear();
        pending.extend(stores.get(piece as usize).iter().filter(|&&block| block != scope));
        while let Some(&block) = pending.last().filter(|_| cost <= most) {
            let Some(join) = frontiers.next(block) else {
                pending.pop();
                continue;
            };
            cost += 1;
            let is_in_scope = scope != join && dominators.dominates(scope, join);
            if is_in_scope && std::mem::replace(&mut last_placed[join.index()], piece) != piece {
                cost += cfg.predecessors(join).len();
                params.push((join, piece));
                pending.push(join);
            }
        }
        frontiers.reset();
        *budget = budget.saturating_sub(cost.saturating_sub(allowance));
        if cost > most {
            kept_in_memory.insert(data.slot);
        }
    }
    params.retain(|&(_, piece)| !kept_in_memory.contains(pieces.pieces[piece as usize].slot));
    Placement { params, kept_in_memory }
}
