//! Finds the blocks that need a parameter for each piece, and the slots for which those would be too many.
//!
//! Many variables times many edges into a join is a product that no algorithm avoids. Each access pays for a few
//! arguments and a budget pays for the rest; a slot that is past both stays in memory.

use super::frontiers::Frontiers;
use super::liveness::Liveness;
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
    // A block that sets the piece before all its accesses: no parameter is needed outside what that block dominates.
    let mut scopes: Vec<Option<Block>> = vec![None; pieces.pieces.len()];
    let mut allowances = vec![0; pieces.pieces.len()];
    let (mut reads, mut stores) = (Vec::new(), Vec::new());
    for (access, &piece) in uses.accesses.iter().zip(&pieces.of_access) {
        let index = piece as usize;
        allowances[index] += COST_PER_ACCESS;
        if last_store[index] == Some(access.block) {
            continue;
        }
        let is_store = matches!(function[access.inst].op, Op::Store(_));
        let sets_whole = is_store && access.ty.bytes() == pieces.pieces[index].ty.bytes();
        reads.extend((!sets_whole).then_some((piece, access.block)));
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
    let [reads, stores] = [reads, stores].map(|pairs| Lists::new(pieces.pieces.len(), &pairs));
    let mut liveness = Liveness::new(function);
    let mut frontiers = Frontiers::new(function, cfg, dominators);
    let mut last_placed = vec![u32::MAX; function.blocks.len()];
    let mut params = Vec::new();
    let mut kept_in_memory = EntitySet::new();
    kept_in_memory.extend(pieces.tangled.iter().copied());
    let mut pending = Vec::new();
    // From the shallowest scope down, so that an edge which leaves one scope is of no use to those that follow.
    let scoped = (0..).zip(scopes).filter_map(|(piece, scope): (u32, _)| Some((piece, scope?)));
    let mut scoped = Vec::from_iter(scoped.filter(|&(piece, _)| !reads.get(piece as usize).is_empty()));
    scoped.sort_by_key(|&(_, scope)| dominators.depth(scope));
    for (piece, scope) in scoped {
        let data = &pieces.pieces[piece as usize];
        if kept_in_memory.contains(data.slot) {
            continue;
        }
        let (allowance, mut cost) = (allowances[piece as usize], 0);
        let is_short_lived =
            liveness.find(cfg, piece, reads.get(piece as usize), stores.get(piece as usize), allowance);
        let (most, before) = (if is_short_lived { allowance } else { budget.saturating_add(allowance) }, params.len());
        pending.clear();
        pending.extend(stores.get(piece as usize).iter().filter(|&&block| block != scope));
        while let Some(&block) = pending.last().filter(|_| cost <= most) {
            let Some(join) = frontiers.next(block) else {
                pending.pop();
                continue;
            };
            cost += 1;
            let is_in_scope = scope != join && dominators.dominates(scope, join);
            let is_wanted = !is_short_lived || liveness.is_live_at(piece, join);
            if is_in_scope && is_wanted && std::mem::replace(&mut last_placed[join.index()], piece) != piece {
                cost += cfg.predecessors(join).len();
                params.push((join, piece));
                pending.push(join);
            }
        }
        frontiers.reset(dominators.depth(scope));
        if is_short_lived && cost > most {
            // Some may be needless, but they are fewer than the edges that would tell.
            params.truncate(before);
            params.extend(liveness.joins.iter().map(|&join| (join, piece)));
            continue;
        }
        *budget = budget.saturating_sub(cost.saturating_sub(allowance));
        if cost > most {
            kept_in_memory.insert(data.slot);
        }
    }
    params.retain(|&(_, piece)| !kept_in_memory.contains(pieces.pieces[piece as usize].slot));
    params.sort_by_key(|&(_, piece)| piece);
    Placement { params, kept_in_memory }
}
