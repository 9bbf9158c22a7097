//! Hands out a command's units to the threads that run it.
//!
//! Each seat has a share of consecutive units, so a thread streams through memory, and finds it in its own cache at the
//! next launch. It takes its share in shrinking pieces, and then helps with the others'.

use super::atomic::{AtomicU64, Ordering::Relaxed};
use std::ops::Range;

use crate::work::Plan;

/// No piece need be shorter than this.
const PIECE_NANOSECONDS: u64 = 1000;
/// A share's smallest piece is at least this fraction of it.
const FINEST_SPLIT: u64 = 128;

/// On a cache line of its own.
#[repr(align(64))]
struct Share {
    next: AtomicU64,
    end: u64,
}

pub(super) struct Shares {
    /// Empty when one thread does it all.
    shares: Box<[Share]>,
    smallest_piece: u64,
    pub(super) plan: Plan,
}

impl Shares {
    pub(super) fn new(plan: Plan, threads: usize) -> Self {
        let seats = match plan.nanoseconds {
            _ if plan.is_brief() => 1,
            Some(time) => plan.units.min(time / (Plan::BRIEF_NANOSECONDS / 2)),
            None => plan.units,
        };
        let seats = seats.clamp(1, threads as u64);
        let boundary = |seat: u64| (u128::from(plan.units) * u128::from(seat) / u128::from(seats)) as u64;
        let share = |seat| Share { next: boundary(seat).into(), end: boundary(seat + 1) };
        let shares = if seats > 1 { (0..seats).map(share).collect() } else { Box::default() };
        let most_pieces = plan.nanoseconds.map_or(u64::MAX, |time| time / PIECE_NANOSECONDS);
        Self { shares, smallest_piece: plan.units.div_ceil(most_pieces.clamp(1, seats * FINEST_SPLIT)), plan }
    }

    pub(super) fn seats(&self) -> usize {
        self.shares.len().max(1)
    }

    /// The pieces that the thread in this seat claims, until none is left.
    pub(super) fn pieces(&self, seat: usize) -> impl Iterator<Item = Range<u64>> {
        let whole = self.shares.is_empty().then_some(0..self.plan.units);
        let (before, from_own) = self.shares.split_at(seat.min(self.shares.len()));
        let claimed = from_own.iter().chain(before).flat_map(|share| std::iter::from_fn(|| self.claim(share)));
        whole.into_iter().chain(claimed)
    }

    fn claim(&self, share: &Share) -> Option<Range<u64>> {
        let end_of = |start: u64| start + ((share.end - start) / 4).max(self.smallest_piece).min(share.end - start);
        let start =
            share.next.fetch_update(Relaxed, Relaxed, |start| (start < share.end).then(|| end_of(start))).ok()?;
        Some(start..end_of(start))
    }
}
