//! Where a piece's value is still wanted. Without this, a short-lived one deep in a nest gets a parameter at every level.

use crate::analysis::Cfg;
use crate::{Block, EntityRef, Function};

/// Each entry is the last piece for which it held.
pub(super) struct Liveness {
    stored_in: Vec<u32>,
    live_at: Vec<u32>,
    pending: Vec<Block>,
    /// The blocks with several predecessors at which the last piece is live.
    pub joins: Vec<Block>,
}

impl Liveness {
    pub fn new(function: &Function) -> Self {
        let none = vec![u32::MAX; function.blocks.len()];
        Self { stored_in: none.clone(), live_at: none, pending: Vec::new(), joins: Vec::new() }
    }

    /// Walks back from the blocks that read the piece before they set it. Says whether `most_edges` were enough.
    pub fn find(&mut self, cfg: &Cfg, piece: u32, reads: &[Block], stores: &[Block], mut most_edges: usize) -> bool {
        stores.iter().for_each(|block| self.stored_in[block.index()] = piece);
        self.pending.clear();
        self.joins.clear();
        self.pending.extend(reads);
        while let Some(block) = self.pending.pop() {
            if std::mem::replace(&mut self.live_at[block.index()], piece) != piece {
                let predecessors = cfg.predecessors(block);
                let Some(left) = most_edges.checked_sub(predecessors.len()) else { return false };
                most_edges = left;
                self.joins.extend((predecessors.len() > 1).then_some(block));
                self.pending.extend(predecessors.iter().filter(|from| self.stored_in[from.index()] != piece));
            }
        }
        true
    }

    /// For the piece that was last found.
    pub fn is_live_at(&self, piece: u32, block: Block) -> bool {
        self.live_at[block.index()] == piece
    }
}
