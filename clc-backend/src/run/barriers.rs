//! Finds the work-items that a group's barrier is waiting for in vain.

use clc_ir::Position;

use super::Problem;
use super::watch::{FaultSite, Watch};
use crate::lower::check::{Topic, pack_position};

/// A work-item's global id, and the number and position of the barrier that it waits at.
type Waiting = ([u64; 3], u32, Option<Position>);

impl Watch<'_> {
    pub(super) fn divergence(&self, items: &[Waiting]) -> i32 {
        let Some(&(item, region, Some(position))) = items.iter().min_by_key(|(_, region, _)| *region) else { return 0 };
        let Some(&(absent, _, elsewhere)) = items.iter().find(|(_, other, _)| *other != region) else { return 0 };
        self.report(FaultSite { topic: Topic::Barrier, position: pack_position(position), detail: 0 }, item, || {
            Problem::Barrier {
                arrived: items.iter().filter(|(_, other, _)| *other == region).count() as u64,
                group_items: items.len() as u64,
                absent,
                absent_waits_at: elsewhere.map(|position| (self.file(position), position)),
            }
        });
        0
    }
}
