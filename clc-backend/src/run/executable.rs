//! Code for a launch, as the runtime sees it.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::cells::Cells;
use super::compiled::Compiled;
use super::parts::Parts;
use super::trail::Trail;
use super::tuner::Tuner;
use super::{Host, report};
use crate::base::{Launch, MAX_LANES, Measuring};

/// A launch that is sure to be shorter than this is not worth a look at the clock.
const BRIEF_NANOSECONDS: u64 = 50_000;
/// Candidates take turns within a launch that is longer than this.
const LONG: Duration = Duration::from_millis(12);
/// What the rivals in such a launch may take beyond the champion.
const SPARE_STACK_BYTES: usize = 16 << 10;
const SPARE_SCRATCH_BYTES: usize = 256 << 10;

#[derive(Clone)]
pub struct Executable {
    code: Arc<Compiled>,
    /// Whether a better candidate may yet be found, and if so, whether brief launches are timed too.
    open: Option<Measuring>,
    timing: Option<Arc<Timing>>,
    /// If the groups are not uniform.
    parts: Option<Arc<Parts>>,
}

/// The measuring of one launch.
struct Timing {
    tuner: Arc<Tuner>,
    /// The units, if candidates take turns within the launch.
    cells: Option<Cells>,
    start: OnceLock<Instant>,
}

impl Executable {
    pub(super) fn of(code: Arc<Compiled>) -> Self {
        Self { code, open: None, timing: None, parts: None }
    }

    pub(super) fn in_parts(parts: Parts) -> Self {
        let first = Self::of(parts.first().clone());
        Self { parts: Some(Arc::new(parts)), ..first }
    }

    /// The best code so far.
    pub(super) fn best(tuner: &Tuner, launch: &Launch) -> Self {
        let contest = tuner.contest();
        let code = if contest.champion.suits(launch) { &contest.champion } else { &contest.general };
        Self { open: (!contest.is_settled).then_some(tuner.kernel.source.settings.measuring), ..Self::of(code.clone()) }
    }

    /// For a launch that is about to start, which is timed if that may lead to better code.
    pub(super) fn starting(tuner: &Arc<Tuner>, launch: &Launch) -> Self {
        let best = Self::best(tuner, launch);
        let bound = best.cost_bound(launch);
        if !best.awaits_measuring(bound) {
            return best;
        }
        let source = &tuner.kernel.source;
        tuner.contest().notice_arguments(|index| source.integer_argument(launch, index));
        let expected = Duration::from_nanos(tuner.last_nanoseconds.load(Relaxed).min(bound.unwrap_or(u64::MAX)));
        let is_long = expected > LONG || (best.open == Some(Measuring::AtOnce) && expected > LONG / 64);
        let cells = is_long.then(|| Cells::of(launch, &best.code, source.survey.interests.notices_groups())).flatten();
        let code = match cells {
            Some(_) => best.code,
            None => {
                tuner.bring_on_rival();
                Some(tuner.contest().take_turn(None, |_| true)).filter(|code| code.suits(launch)).unwrap_or(best.code)
            }
        };
        Self {
            code,
            open: None,
            parts: None,
            timing: Some(Arc::new(Timing { tuner: tuner.clone(), cells, start: OnceLock::new() })),
        }
    }

    /// Whether a launch with this `cost_bound` should get its code from `KernelCode::compile` instead, as it starts.
    pub fn awaits_measuring(&self, cost_bound: Option<u64>) -> bool {
        self.open
            .is_some_and(|when| when == Measuring::AtOnce || cost_bound.is_none_or(|time| time > BRIEF_NANOSECONDS))
    }

    fn cells(&self) -> Option<(&Tuner, &Cells)> {
        self.timing.as_deref().and_then(|timing| Some((&*timing.tuner, timing.cells.as_ref()?)))
    }

    /// Lines on each region's width, and on the source lines that need gathers.
    pub fn report(&self) -> String {
        let mut text = String::new();
        report::write_widths(&mut text, &self.code.kernel.source, &self.code.variant).expect("a string takes any text");
        text
    }

    /// How many pieces the launch has. They may run in any order, on any threads.
    pub fn units(&self, launch: &Launch) -> u64 {
        if let Some(parts) = &self.parts {
            return parts.units(launch);
        }
        self.cells().map_or_else(|| self.code.units(launch), |(_, cells)| cells.count())
    }

    /// The scratch memory that each thread needs.
    pub fn scratch_bytes(&self, launch: &Launch) -> usize {
        if let Some(parts) = &self.parts {
            return parts.each(launch).map(|(code, part)| code.scratch_bytes(&part)).max().unwrap_or(0);
        }
        let widest = || (usize::from(MAX_LANES) * self.code.variant.private_bytes).min(16 * SPARE_SCRATCH_BYTES);
        self.code.scratch_bytes(launch) + self.cells().map_or(0, |_| SPARE_SCRATCH_BYTES + widest())
    }

    /// A rough upper bound on the whole launch's time on one thread, in nanoseconds, if one is known.
    pub fn cost_bound(&self, launch: &Launch) -> Option<u64> {
        let Some(parts) = &self.parts else { return self.code.cost_bound(launch) };
        parts.each(launch).try_fold(0, |sum: u64, (code, part)| sum.checked_add(code.cost_bound(&part)?))
    }

    /// The most stack that `run` takes.
    pub fn stack_bytes(&self) -> usize {
        self.parts.as_deref().map_or_else(|| self.code.code.stack_bytes(), Parts::stack_bytes)
            + self.cells().map_or(0, |_| SPARE_STACK_BYTES)
    }

    /// Runs some of the launch's units on this thread. The caller sets the floating-point control word.
    ///
    /// # Safety
    /// This code was given for this launch, whose addresses are valid, and the units are among its `units`. `scratch` has
    /// `scratch_bytes`, is aligned to 4096 bytes, and is used by nothing else meanwhile. The kernel is trusted to stay
    /// inside its memory.
    pub unsafe fn run(&self, launch: &Launch, units: Range<u64>, scratch: *mut u8, host: &dyn Host) {
        if let Some(parts) = &self.parts {
            // SAFETY: the caller vouches for everything.
            return Trail::of(host, |trail| unsafe { parts.run(launch, units, scratch, host, trail) });
        }
        if let Some(timing) = &self.timing {
            timing.start.get_or_init(Instant::now);
        }
        let Some((tuner, cells)) = self.cells() else {
            // SAFETY: the caller vouches for everything.
            return Trail::of(host, |trail| unsafe { self.code.run_units(launch, units, scratch, host, trail) });
        };
        let fits = |code: &Compiled| {
            cells.cut_no_unit(launch, code)
                && code.suits(launch)
                && code.scratch_bytes(launch) <= self.scratch_bytes(launch)
                && code.code.stack_bytes() <= self.stack_bytes()
        };
        let mut last: Option<(Arc<Compiled>, u64, Duration, f64)> = None;
        for cell in units.map(Some).chain([None]) {
            let mut next = None;
            host.uninterrupted(&mut || {
                if let Some((code, number, time, count)) = last.take() {
                    tuner.record(&code, Some(number), time, count, host);
                }
                if cell.is_some() {
                    tuner.bring_on_rival();
                    next = Some(tuner.contest().take_turn(cell, fits));
                }
            });
            let Some(number) = cell else { return };
            let items = cells.items(number);
            // Another launch may have found a champion that this one has no room for.
            let code = next.filter(|code| fits(code)).unwrap_or_else(|| self.code.clone());
            let (count, start) = (items.iter().map(|range| (range.end - range.start) as f64).product(), Instant::now());
            // SAFETY: the caller vouches for the launch and the scratch memory, in which this code fits.
            unsafe { code.run_items(launch, items, scratch, host) };
            last = Some((code, number, start.elapsed(), count));
        }
    }

    /// Call it once all of the launch's units have run.
    pub fn finish(&self, launch: &Launch, host: &dyn Host) {
        let Some((timing, start)) = self.timing.as_deref().and_then(|timing| Some((timing, timing.start.get()?)))
        else {
            return;
        };
        let time = start.elapsed();
        timing.tuner.last_nanoseconds.store(time.as_nanos() as u64, Relaxed);
        if timing.cells.is_none() {
            host.uninterrupted(&mut || {
                let items = launch.range.global_size.iter().map(|&size| size as f64).product();
                timing.tuner.record(&self.code, None, time, items, host);
            });
        }
    }
}
