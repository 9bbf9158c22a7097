//! One candidate's machine code, and how to run it on a part of a launch.

use std::ops::Range;
use std::sync::Arc;

use super::Host;
use super::link::{HostLink, call_host, report_divergence};
use super::trail::Trail;
use super::watch::{Checks, Watch};
use crate::base::{CompileError, Context, Facts, Lanes, Launch, MARGIN, Tuning, Whole};
use crate::codegen::{self, MachineCode};
use crate::lower::KernelSource;
use crate::pipeline::{self, Variant};
use crate::vectorise::Walk;

/// Takes the context, the scratch memory, a part of a row, and the row's two other coordinates.
type Entry = unsafe extern "C" fn(*const Context, *mut u8, u64, u64, u64, u64);

const SCRATCH_ALIGN: usize = 4096;

/// How far down a column a thread goes at a time, in units.
const COLUMN_UNITS: usize = 16;

/// A kernel, with what its variants share.
pub(super) struct Compilable {
    pub source: KernelSource,
    pub checks: Option<Checks>,
}

impl Compilable {
    /// The values that a launch gives the arguments which a candidate might be made for.
    pub fn telling_values(&self, code: &Compiled, launch: &Launch) -> Vec<(usize, u64)> {
        let indices = code.variant.prospects.telling_arguments.iter();
        indices.map(|&index| (index, self.source.integer_argument(launch, index))).collect()
    }
}

/// Its machine code is freed when it is dropped.
pub(super) struct Compiled {
    pub code: MachineCode,
    /// Without its functions.
    pub variant: Variant,
    pub kernel: Arc<Compilable>,
    /// Of a vector, unless the walk is by groups.
    lanes: Lanes,
    nanoseconds_per_operation: f64,
}

/// A range along each dimension.
pub(super) type Cuboid = [Range<u64>; 3];

impl Compiled {
    pub fn first(kernel: &Arc<Compilable>, facts: &Facts, launch: &Launch) -> Result<Self, CompileError> {
        Self::emit(kernel, pipeline::variant(&kernel.source, facts, &Tuning::default(), Some(launch))?)
    }

    pub fn rival(kernel: &Arc<Compilable>, facts: &Facts, tuning: &Tuning) -> Result<Self, CompileError> {
        Self::emit(kernel, pipeline::variant(&kernel.source, facts, tuning, None)?)
    }

    pub fn emit(kernel: &Arc<Compilable>, mut variant: Variant) -> Result<Self, CompileError> {
        let settings = kernel.source.settings;
        let (functions, module) = (std::mem::take(&mut variant.functions), &*kernel.source.module);
        let options =
            codegen::Options { perf_map: settings.perf_map, module: Some(module), spots: variant.spots.as_ref() };
        let code = codegen::compile(&functions, &settings.backend.target(), options)?;
        let (lanes, nanoseconds_per_operation) =
            (variant.choices.0[0].lanes, variant.choices.nanoseconds_per_operation());
        Ok(Self { code, variant, kernel: kernel.clone(), lanes, nanoseconds_per_operation })
    }

    /// `steady` has the arguments that may be made constants.
    pub fn rivals(&self, steady: &[(usize, u64)]) -> Vec<Tuning> {
        let Variant { prospects, tuning, plan, choices, .. } = &self.variant;
        prospects.rivals(tuning, plan, choices, steady)
    }

    /// Whether the launch has the arguments that the code was made for.
    pub fn suits(&self, launch: &Launch) -> bool {
        self.variant
            .tuning
            .known
            .iter()
            .all(|&(index, bits)| self.kernel.source.integer_argument(launch, index) == bits)
    }

    fn turned(&self, sizes: [u64; 3]) -> [u64; 3] {
        self.variant.plan.turned(sizes)
    }

    /// The work-items of a unit, which is a group, a block or a vector, in the launch's order of dimensions.
    #[inline]
    pub fn unit_size(&self, launch: &Launch) -> [u64; 3] {
        match self.variant.plan.walk {
            Walk::Groups => launch.range.local_size,
            Walk::Blocks => self.turned(self.variant.plan.block_size(launch, self.lanes)),
            Walk::Items => self.turned([self.lanes.columns.into(), self.lanes.rows.into(), 1]),
        }
    }

    /// How many units there are along each of the variant's axes.
    fn grid(&self, launch: &Launch) -> [u64; 3] {
        self.turned(how_many(launch.range.global_size, self.unit_size(launch)))
    }

    /// Whether a launch cannot be shared out.
    fn is_whole(&self) -> bool {
        self.kernel.source.runs_in_order()
    }

    pub fn units(&self, launch: &Launch) -> u64 {
        if self.is_whole() { 1 } else { self.grid(launch).into_iter().fold(1, u64::saturating_mul) }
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
            plan.padded_items(plan.walked(launch.range.local_size))
        } else {
            self.lanes.count().into()
        };
        self.scratch_offsets(launch)[1] + items * private_bytes
    }

    /// A rough upper bound on the whole launch's time on one thread, in nanoseconds, if one is known.
    pub fn cost_bound(&self, launch: &Launch) -> Option<u64> {
        let [columns, rows, layers] = self.turned(launch.range.global_size).map(|size| size as f64);
        let items = columns.max(self.lanes.columns.into()) * rows * layers;
        Some((items * self.variant.bound.as_ref()?.evaluate(Some(launch))? * self.nanoseconds_per_operation) as u64)
    }

    /// Runs the units with these numbers, which count along rows.
    ///
    /// # Safety
    /// As for `Executable::run`.
    pub unsafe fn run_units(
        &self,
        launch: &Launch,
        units: Range<u64>,
        scratch: *mut u8,
        host: &dyn Host,
        trail: &Trail,
    ) {
        let [columns, rows, layers] = self.grid(launch);
        let units =
            if self.is_whole() { 0..units.end * columns.saturating_mul(rows).saturating_mul(layers) } else { units };
        let (mut x, mut y, mut z) = match units.start {
            0 => (0, 0, 0),
            start => (start % columns, start / columns % rows, start / columns / rows),
        };
        let mut left = units.end.saturating_sub(units.start);
        // The rest of a row, or as many whole rows as the layer has.
        let parts = std::iter::from_fn(|| {
            let across = Some(left.min(columns - x)).filter(|&count| count > 0)?;
            let down = if across == columns && left > columns { (left / columns).min(rows - y) } else { 1 };
            let part = [x..x + across, y..y + down, z..z + 1];
            left -= across * down;
            (x, y, z) = if y + down == rows { (0, 0, z + 1) } else { (0, y + down, z) };
            Some(part)
        });
        // SAFETY: the caller vouches for all but the parts, which lie within the grid as the units do.
        unsafe { self.run_parts(launch, parts, scratch, host, trail) }
    }

    /// Runs a block of work-items, in the launch's order of dimensions.
    ///
    /// # Safety
    /// As for `Executable::run`. The block lies within the launch, and cuts no unit.
    pub unsafe fn run_items(&self, launch: &Launch, items: Cuboid, scratch: *mut u8, host: &dyn Host) {
        let size = self.unit_size(launch);
        let mut part = [0, 1, 2].map(|axis| items[axis].start / size[axis]..items[axis].end.div_ceil(size[axis]));
        part.swap(0, self.variant.plan.axis.into());
        // SAFETY: the caller vouches for everything.
        Trail::of(host, |trail| unsafe { self.run_parts(launch, [part].into_iter(), scratch, host, trail) });
    }

    /// # Safety
    /// As for `Executable::run`. The parts lie within the grid.
    unsafe fn run_parts(
        &self,
        launch: &Launch,
        parts: impl Iterator<Item = Cuboid>,
        scratch: *mut u8,
        host: &dyn Host,
        trail: &Trail,
    ) {
        let (range, source, variant) = (&launch.range, &self.kernel.source, &self.variant);
        let [local_arguments, private_memory] = self.scratch_offsets(launch).map(|offset| scratch.wrapping_add(offset));
        let watch = |checks| Watch::new(checks, source, launch, host, trail, local_arguments, variant.private_bytes);
        let watch = match self.kernel.checks.as_ref().map(watch) {
            Some(None) => return,
            watch => watch.flatten(),
        };
        let _debugger = variant.spots.as_ref().map(|spots| spots.private_memory.lock());
        let link = HostLink { host, source, variant, watch };
        let whole = launch.whole.map(|whole| Whole::table(whole, range));
        let parting = link.watch.as_ref().filter(|watch| watch.parts_groups());
        let [unit_columns, unit_rows, _] = self.turned(self.unit_size(launch));
        let context = Context {
            global_size: self.turned(range.global_size),
            global_offset: self.turned(range.global_offset),
            local_size: self.turned(range.local_size),
            group_count: self.turned(how_many(range.global_size, range.local_size)),
            block_rows: unit_rows,
            dimensions: range.dimensions,
            arguments: launch.arguments.as_ptr(),
            limits: link.watch.as_ref().map_or(std::ptr::null(), Watch::limits),
            whole: whole.as_ref().map_or(std::ptr::null(), |table| table.as_flattened().as_ptr()),
            local_arguments,
            private_memory,
            host: (&raw const link).cast(),
            call_host,
            report_divergence,
        };
        // SAFETY: the entry is the function that `group::Driver` builds, with these parameters.
        let entry = unsafe { std::mem::transmute::<*const u8, Entry>(self.code.entry()) };
        let (across, down, row_end) = match variant.plan.walk {
            Walk::Items | Walk::Blocks => (unit_columns, unit_rows, context.global_size[0]),
            Walk::Groups => (1, 1u64, context.group_count[0]),
        };
        let run = |columns: Range<u64>, y: u64, z: u64| {
            let (begin, end) = (columns.start * across, columns.end.saturating_mul(across).min(row_end));
            parting.inspect(|watch| watch.begin_group());
            // SAFETY: the caller vouches for the launch and the scratch memory, and the part lies within the row.
            unsafe { entry(&raw const context, scratch, begin, end, y * down, z) }
        };
        for [columns, rows, layers] in parts {
            for z in layers {
                let height = match variant.plan.walk {
                    _ if variant.tuning.by_columns => COLUMN_UNITS,
                    // The code takes one block at a time.
                    Walk::Blocks => 1,
                    Walk::Groups if parting.is_some() => 1,
                    Walk::Items | Walk::Groups => {
                        rows.clone().for_each(|y| run(columns.clone(), y, z));
                        continue;
                    }
                };
                for top in rows.clone().step_by(height) {
                    let column = top..rows.end.min(top.saturating_add(height as u64));
                    columns.clone().for_each(|x| column.clone().for_each(|y| run(x..x + 1, y, z)));
                }
            }
        }
    }
}

/// How many blocks of one size it takes to cover another. Dividing is slow beside the shortest launches.
pub(super) fn how_many(whole: [u64; 3], part: [u64; 3]) -> [u64; 3] {
    [0, 1, 2].map(|axis| match part[axis] {
        size if size.is_power_of_two() => ((whole[axis] - 1) >> size.trailing_zeros()) + 1,
        size => whole[axis].div_ceil(size),
    })
}
