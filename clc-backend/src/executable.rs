//! One compiled variant of a kernel, and how to run it.

use std::sync::Arc;

use clc_ir::{EntityRef, HostCall, HostCallId, Module, Position};

use crate::bound::Bound;
use crate::check::{Checks, Watch};
use crate::codegen::MachineCode;
use crate::frame::{Context, MARGIN};
use crate::plan::{Plan, Walk};
use crate::prepare::Constants;
use crate::{Host, Launch};

/// Takes the context, the scratch memory, a part of a row, and the row's two other coordinates.
type Entry = unsafe extern "C" fn(*const Context, *mut u8, u64, u64, u64, u64);

const SCRATCH_ALIGN: usize = 4096;

/// Its machine code is freed when it is dropped.
pub struct Executable {
    pub(crate) code: MachineCode,
    pub(crate) facts: Runnable,
}

/// What it takes to run a variant, apart from its machine code.
pub(crate) struct Runnable {
    pub module: Arc<Module>,
    pub constants: Constants,
    pub plan: Plan,
    /// The work-items in a vector, if the walk is by items.
    pub lanes: u16,
    pub fixed_scratch_bytes: usize,
    /// For each work-item.
    pub private_bytes: usize,
    /// Whether the whole group's private memory is alive at once, and not just one vector's.
    pub has_barriers: bool,
    pub checks: Option<Arc<Checks>>,
    /// For each region, the barrier that it follows.
    pub barriers: Vec<Position>,
    pub bound: Option<Bound>,
    pub nanoseconds_per_operation: f64,
}

/// What `call_host` is given back.
pub(crate) struct HostLink<'a> {
    host: &'a dyn Host,
    pub facts: &'a Runnable,
    pub watch: Option<Watch<'a>>,
}

/// No panic may unwind into generated code.
pub(crate) fn without_unwinding(work: impl FnOnce() -> i32) -> i32 {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or(-1)
}

/// What generated code calls for `Op::HostCall`.
///
/// # Safety
/// `link` is the `host` of a running launch's context, and `cells` has `count` numbers.
pub(crate) unsafe extern "C" fn call_host(link: *const (), id: u64, cells: *const u64, count: u64) -> i32 {
    // SAFETY: `run` made the pointer from a `HostLink` that outlives the generated code's call.
    let link = unsafe { &*link.cast::<HostLink>() };
    // SAFETY: the caller has just stored that many cells, aligned, in its scratch memory.
    let cells = unsafe { std::slice::from_raw_parts(cells, count as usize) };
    let call = &link.facts.module.host_calls[HostCallId::new(id as usize)];
    without_unwinding(|| match (call, &link.watch) {
        (HostCall::Fault, Some(watch)) => watch.access(cells),
        _ => link.host.call(call, cells, link.facts.constants.bytes()),
    })
}

impl Executable {
    fn turned(&self, sizes: [u64; 3]) -> [u64; 3] {
        self.facts.plan.turned(sizes)
    }

    fn group_count(&self, launch: &Launch) -> [u64; 3] {
        let range = &launch.range;
        self.turned([0, 1, 2].map(|axis| {
            if range.global_size[axis] == 1 { 1 } else { range.global_size[axis] / range.local_size[axis] }
        }))
    }

    /// How many units there are along each axis.
    fn grid(&self, launch: &Launch) -> [u64; 3] {
        if self.facts.plan.walk == Walk::Groups {
            return self.group_count(launch);
        }
        let [columns, rows, layers] = self.turned(launch.range.global_size);
        [((columns - 1) >> self.facts.lanes.ilog2()) + 1, rows, layers]
    }

    /// How many pieces the launch has. They may run in any order, on any threads.
    pub fn units(&self, launch: &Launch) -> u64 {
        self.grid(launch).into_iter().fold(1, u64::saturating_mul)
    }

    /// Where the `local` arguments start, and where private memory does.
    fn scratch_offsets(&self, launch: &Launch) -> [usize; 2] {
        let local = self.facts.fixed_scratch_bytes.next_multiple_of(128);
        [local, (local + launch.local_bytes + MARGIN).next_multiple_of(SCRATCH_ALIGN)]
    }

    /// The scratch memory that each thread needs.
    pub fn scratch_bytes(&self, launch: &Launch) -> usize {
        let Runnable { plan, lanes, private_bytes, has_barriers, .. } = self.facts;
        let items = if has_barriers { plan.padded_items(self.turned(launch.range.local_size)) } else { lanes.into() };
        self.scratch_offsets(launch)[1] + items * private_bytes
    }

    /// A rough upper bound on the whole launch's time on one thread, in nanoseconds, if one is known.
    pub fn cost_bound(&self, launch: &Launch) -> Option<u64> {
        let [columns, rows, layers] = self.turned(launch.range.global_size).map(|size| size as f64);
        let items = columns.max(self.facts.lanes.into()) * rows * layers;
        Some((items * self.facts.bound.as_ref()?.evaluate(Some(launch))? * self.facts.nanoseconds_per_operation) as u64)
    }

    /// The most stack that `run` takes.
    pub fn stack_bytes(&self) -> usize {
        self.code.stack_bytes()
    }

    /// Runs some of the launch's units on this thread. The caller sets the floating-point control word.
    ///
    /// # Safety
    /// This variant was given for this launch, whose addresses are valid. `scratch` has `scratch_bytes`, is aligned to
    /// 4096 bytes, and is used by nothing else meanwhile. The kernel is trusted to stay inside its memory.
    pub unsafe fn run(&self, launch: &Launch, units: std::ops::Range<u64>, scratch: *mut u8, host: &dyn Host) {
        let (range, facts) = (&launch.range, &self.facts);
        let [local_arguments, private_memory] = self.scratch_offsets(launch).map(|offset| scratch.wrapping_add(offset));
        let watch = |checks| Watch::new(checks, &facts.module, launch, host, local_arguments, facts.private_bytes);
        let link = HostLink { host, facts, watch: facts.checks.as_deref().map(watch) };
        let context = Context {
            global_size: self.turned(range.global_size),
            global_offset: self.turned(range.global_offset),
            local_size: self.turned(range.local_size),
            group_count: self.group_count(launch),
            dimensions: range.dimensions,
            arguments: launch.arguments.as_ptr(),
            limits: link.watch.as_ref().map_or(std::ptr::null(), Watch::limits),
            local_arguments,
            private_memory,
            host: (&raw const link).cast(),
        };
        // SAFETY: function 0 is the one that `group::Driver` builds, with these parameters.
        let entry = unsafe { std::mem::transmute::<*const u8, Entry>(self.code.address(0)) };
        let [columns, rows, _] = self.grid(launch);
        let (scale, row_end) = match self.facts.plan.walk {
            Walk::Items => (self.facts.lanes.into(), context.global_size[0]),
            Walk::Groups => (1, columns),
        };
        let (mut x, mut y, mut z) = match units.start {
            0 => (0, 0, 0),
            start => (start % columns, start / columns % rows, start / columns / rows),
        };
        let mut left = units.end.saturating_sub(units.start);
        while left > 0 {
            let count = left.min(columns - x);
            // SAFETY: the caller vouches for the launch and the scratch memory, and the part lies within the row.
            unsafe {
                entry(&raw const context, scratch, x * scale, ((x + count).saturating_mul(scale)).min(row_end), y, z)
            };
            left -= count;
            (x, y, z) = if y + 1 == rows { (0, 0, z + 1) } else { (0, y + 1, z) };
        }
    }
}
