//! Finds the work-items that a group's barrier is waiting for in vain.

use clc_ir::Position;

use super::Problem;
use super::watch::{Site, Watch, pack_position};
use crate::executable::{HostLink, without_unwinding};
use crate::regions::FINISHED;

/// What generated code calls when the work-items of the group at `x`, `y`, `z` do not all wait for the same region.
///
/// # Safety
/// `link` is the `host` of a running launch's context. `waiting` has each item's next region, in rows of `row_items`.
pub(crate) unsafe extern "C" fn report_divergence(
    link: *const (),
    waiting: *const u32,
    row_items: u64,
    x: u64,
    y: u64,
    z: u64,
) -> i32 {
    // SAFETY: `Executable::run` made the pointer from a `HostLink` that outlives the generated code's call.
    let link = unsafe { &*link.cast::<HostLink>() };
    let Some(watch) = &link.watch else { return -1 };
    let turned = |sizes| link.facts.plan.turned(sizes);
    let size @ [columns, rows, layers] = turned(watch.launch.range.local_size);
    let items = (0..columns * rows * layers).map(|item| {
        let local = [item % columns, item / columns % rows, item / columns / rows];
        // SAFETY: the item lies within the group, and the first region wrote the entry of every such item.
        let region = unsafe { waiting.add((item / columns * row_items + local[0]) as usize).read() };
        let id = turned([0, 1, 2].map(|axis| [x, y, z][axis] * size[axis] + local[axis]));
        let barrier = (region != FINISHED).then(|| link.facts.barriers[region as usize]);
        ([0, 1, 2].map(|axis| id[axis] + watch.launch.range.global_offset[axis]), region, barrier)
    });
    without_unwinding(|| watch.divergence(&items.collect::<Vec<_>>()))
}

/// A work-item's global id, its next region, and the barrier before that.
type Waiting = ([u64; 3], u32, Option<Position>);

impl Watch<'_> {
    fn divergence(&self, items: &[Waiting]) -> i32 {
        let Some(&(item, region, Some(position))) = items.iter().min_by_key(|(_, region, _)| *region) else { return 0 };
        let Some(&(absent, _, elsewhere)) = items.iter().find(|(_, other, _)| *other != region) else { return 0 };
        self.report(Site { position: pack_position(position), what: None }, item, || Problem::Barrier {
            arrived: items.iter().filter(|(_, other, _)| *other == region).count() as u64,
            group_items: items.len() as u64,
            absent,
            absent_waits_at: elsewhere.map(|position| (self.file(position), position)),
        });
        0
    }
}
