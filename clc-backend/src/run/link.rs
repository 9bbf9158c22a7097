//! The functions that generated code calls.

use clc_ir::{EntityRef, HostCall, HostCallId};

use super::Host;
use super::watch::Watch;
use crate::base::FINISHED;
use crate::lower::KernelSource;
use crate::pipeline::Variant;

/// What generated code hands back when it calls out.
pub(super) struct HostLink<'a> {
    pub host: &'a dyn Host,
    pub source: &'a KernelSource,
    pub variant: &'a Variant,
    pub watch: Option<Watch<'a>>,
}

/// No panic may unwind into generated code.
fn without_unwinding(work: impl FnOnce() -> i32) -> i32 {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or(-1)
}

/// What generated code calls for `Op::HostCall`.
///
/// # Safety
/// `link` is the `host` of a running launch's context, and `cells` has `count` numbers.
pub(super) unsafe extern "C" fn call_host(link: *const (), id: u64, cells: *const u64, count: u64) -> i32 {
    // SAFETY: `run` made the pointer from a `HostLink` that outlives the generated code's call.
    let link = unsafe { &*link.cast::<HostLink>() };
    // SAFETY: the caller has just stored that many cells, aligned, in its scratch memory.
    let cells = unsafe { std::slice::from_raw_parts(cells, count as usize) };
    let call = &link.source.module.host_calls[HostCallId::new(id as usize)];
    without_unwinding(|| match (call, &link.watch) {
        (HostCall::Fault, Some(watch)) => watch.hear(cells),
        _ => link.host.call(call, cells, link.source.homes.constants(&link.variant.constants)),
    })
}

/// What generated code calls when the work-items of the group at `x`, `y`, `z` do not all wait at the same barrier.
///
/// # Safety
/// `link` is the `host` of a running launch's context. `waiting` has the barrier of each item, in rows of `row_items`.
pub(super) unsafe extern "C" fn report_divergence(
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
    let turned = |sizes| link.variant.plan.turned(sizes);
    let size @ [columns, rows, layers] = turned(watch.launch.range.local_size);
    let [row, ..] = link.variant.plan.walked(watch.launch.range.local_size);
    let items = (0..columns * rows * layers).map(|item| {
        let local = [item % columns, item / columns % rows, item / columns / rows];
        // SAFETY: the item lies within the group, and the first region wrote the entry of every such item.
        let region = unsafe { waiting.add((item / row * row_items + item % row) as usize).read() };
        let id = turned([0, 1, 2].map(|axis| [x, y, z][axis] * size[axis] + local[axis]));
        let barrier = (region != FINISHED).then(|| link.variant.barriers[region as usize]);
        ([0, 1, 2].map(|axis| id[axis] + watch.launch.range.global_offset[axis]), region, barrier)
    });
    without_unwinding(|| watch.divergence(&items.collect::<Vec<_>>()))
}
