//! One compiled variant of a kernel, and how to run it.

use std::sync::Arc;

use clc_ir::Module;

use super::Host;
use super::link::{HostLink, call_host, report_divergence};
use super::watch::{Checks, Watch};
use crate::base::{CompileError, Context, Launch, MARGIN};
use crate::codegen::{self, MachineCode};
use crate::lower::KernelSource;
use crate::pipeline::Variant;
use crate::vectorise::Walk;

/// Takes the context, the scratch memory, a part of a row, and the row's two other coordinates.
type Entry = unsafe extern "C" fn(*const Context, *mut u8, u64, u64, u64, u64);

const SCRATCH_ALIGN: usize = 4096;

/// Its machine code is freed when it is dropped.
pub struct Executable {
    pub(super) code: MachineCode,
    /// Without its functions.
    pub(super) variant: Variant,
    module: Arc<Module>,
    checks: Option<Arc<Checks>>,
    /// The work-items in a vector, if the walk is by items.
    lanes: u16,
    nanoseconds_per_operation: f64,
}

impl Executable {
    pub(super) fn new(
        source: &KernelSource,
        mut variant: Variant,
        checks: Option<Arc<Checks>>,
    ) -> Result<Self, CompileError> {
        let options = codegen::Options { perf_map: source.settings.perf_map };
        let code =
            codegen::compile(&std::mem::take(&mut variant.functions), &source.settings.backend.target(), options)?;
        let (lanes, nanoseconds_per_operation) =
            (variant.choices.0[0].lanes.count(), variant.choices.nanoseconds_per_operation());
        Ok(Self { code, variant, module: source.module.clone(), checks, lanes, nanoseconds_per_operation })
    }

    fn turned(&self, sizes: [u64; 3]) -> [u64; 3] {
        self.variant.plan.turned(sizes)
    }

    fn group_count(&self, launch: &Launch) -> [u64; 3] {
        let range = &launch.range;
        self.turned([0, 1, 2].map(|axis| {
            if range.global_size[axis] == 1 { 1 } else { range.global_size[axis] / range.local_size[axis] }
        }))
    }

    /// How many units there are along each axis.
    fn grid(&self, launch: &Launch) -> [u64; 3] {
        if self.variant.plan.walk == Walk::Groups {
            return self.group_count(launch);
        }
        let [columns, rows, layers] = self.turned(launch.range.global_size);
        [((columns - 1) >> self.lanes.ilog2()) + 1, rows, layers]
    }

    /// How many pieces the launch has. They may run in any order, on any threads.
    pub fn units(&self, launch: &Launch) -> u64 {
        self.grid(launch).into_iter().fold(1, u64::saturating_mul)
    }

    /// Where the `local` arguments start, and where private memory does.
    fn scratch_offsets(&self, launch: &Launch) -> [usize; 2] {
        let local = self.variant.scratch.bytes().next_multiple_of(128);
        [local, (local + launch.local_bytes + MARGIN).next_multiple_of(SCRATCH_ALIGN)]
    }

    /// The scratch memory that each thread needs.
    pub fn scratch_bytes(&self, launch: &Launch) -> usize {
        let Variant { plan, private_bytes, barriers, .. } = &self.variant;
        // With barriers, the whole group's private memory is alive at once, and not just one vector's.
        let items = if barriers.len() > 1 {
            plan.padded_items(self.turned(launch.range.local_size))
        } else {
            self.lanes.into()
        };
        self.scratch_offsets(launch)[1] + items * private_bytes
    }

    /// A rough upper bound on the whole launch's time on one thread, in nanoseconds, if one is known.
    pub fn cost_bound(&self, launch: &Launch) -> Option<u64> {
        let [columns, rows, layers] = self.turned(launch.range.global_size).map(|size| size as f64);
        let items = columns.max(self.lanes.into()) * rows * layers;
        Some((items * self.variant.bound.as_ref()?.evaluate(Some(launch))? * self.nanoseconds_per_operation) as u64)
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
        let (range, module, variant) = (&launch.range, &*self.module, &self.variant);
        let [local_arguments, private_memory] = self.scratch_offsets(launch).map(|offset| scratch.wrapping_add(offset));
        let watch = |checks| Watch::new(checks, module, launch, host, local_arguments, variant.private_bytes);
        let link = HostLink { host, module, variant, watch: self.checks.as_deref().map(watch) };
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
            call_host,
            report_divergence,
        };
        // SAFETY: function 0 is the one that `group::Driver` builds, with these parameters.
        let entry = unsafe { std::mem::transmute::<*const u8, Entry>(self.code.address(0)) };
        let [columns, rows, _] = self.grid(launch);
        let (scale, row_end) = match self.variant.plan.walk {
            Walk::Items => (self.lanes.into(), context.global_size[0]),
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
