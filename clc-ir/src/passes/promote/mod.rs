//! Promotes slots to SSA values.
//!
//! A slot qualifies when its address serves only loads, stores and copies at constant offsets. Those of integers may be
//! volatile, as nothing could observe them. Copies are first split along the fields that loads and stores reveal.
//! Accesses that overlap then share a piece, and each piece is a variable for the usual placing of block parameters at
//! dominance frontiers.

mod copies;
mod frontiers;
mod liveness;
mod pieces;
mod placement;
mod rename;
mod uses;

use super::dead_code::remove_dead_code_in;
use super::tidy::remove_trivial_params;
use crate::Function;
use crate::analysis::uses::affordable_arguments;
use crate::analysis::{Cfg, Dominators};
use pieces::Pieces;
use uses::Uses;

/// A slot whose address is kept in another qualifies only once that one is promoted.
const MAX_ROUNDS: usize = 8;

/// Says whether it promoted any slot. Those that it did are left with no bytes.
pub fn promote(function: &mut Function) -> bool {
    promote_with(function, |_, _| usize::MAX)
}

/// The same, but in linear time and space: it leaves in memory the slots that would swell the function.
pub(super) fn promote_affordable(function: &mut Function) -> bool {
    promote_with(function, |function, cfg| {
        let arguments: usize =
            cfg.order().iter().map(|&block| function[block].params.len() * cfg.predecessors(block).len()).sum();
        affordable_arguments(function, cfg.order()).saturating_sub(arguments)
    })
}

fn promote_with(function: &mut Function, budget: impl FnOnce(&Function, &Cfg) -> usize) -> bool {
    if function.slots.values().all(|slot| slot.bytes == 0) {
        return false;
    }
    let cfg = Cfg::new(function);
    let (mut budget, mut changed) = (budget(function, &cfg), false);
    let mut dominators = None;
    for _ in 0..MAX_ROUNDS {
        let mut uses = Uses::new(function, &cfg);
        if uses.accesses.is_empty() && uses.copies.is_empty() {
            break;
        }
        if !uses.copies.is_empty() {
            copies::split(function, &uses);
            uses = Uses::new(function, &cfg);
        }
        let pieces = Pieces::new(&uses.accesses);
        let dominators = dominators.get_or_insert_with(|| Dominators::new(function, &cfg));
        let placement = placement::place(function, &cfg, dominators, &uses, &pieces, &mut budget);
        rename::rename(function, dominators, &uses, &pieces, &placement);
        for access in uses.accesses.iter().filter(|access| !placement.kept_in_memory.contains(access.slot)) {
            function.slots[access.slot].bytes = 0;
            changed = true;
        }
        remove_dead_code_in(function, &cfg);
        if !uses.stores_an_address {
            break;
        }
        remove_trivial_params(function, &cfg);
    }
    changed
}
