//! Promotes slots to SSA values.
//!
//! A slot qualifies when its address serves only loads, stores and copies at constant offsets. Those of integers may be
//! volatile, as nothing could observe them. Copies are first split along the fields that loads and stores reveal.
//! Accesses that overlap then share a piece, and each piece is a variable for the usual placing of block parameters at
//! dominance frontiers.

mod copies;
mod pieces;
mod rename;
mod uses;

use super::dead_code::remove_dead_code_in;
use crate::Function;
use crate::analysis::{Cfg, Dominators};
use pieces::Pieces;
use uses::Uses;

/// A slot whose address is kept in another qualifies only once that one is promoted.
const MAX_ROUNDS: usize = 8;

/// Says whether it promoted any slot. Those that it did are left with no bytes.
pub fn promote(function: &mut Function) -> bool {
    if function.slots.values().all(|slot| slot.bytes == 0) {
        return false;
    }
    let cfg = Cfg::new(function);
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
        rename::rename(
            function,
            &cfg,
            dominators.get_or_insert_with(|| Dominators::new(function, &cfg)),
            &uses,
            &pieces,
        );
        uses.accesses.iter().for_each(|access| function.slots[access.slot].bytes = 0);
        remove_dead_code_in(function, &cfg);
        if !uses.stores_an_address {
            break;
        }
        super::tidy::remove_trivial_params(function, &cfg);
    }
    dominators.is_some()
}
