//! A launch whose last groups are smaller, as the uniform launches that it is made of. Those are not measured.

use std::ops::Range;
use std::sync::Arc;

use super::Host;
use super::compiled::Compiled;
use super::trail::Trail;
use crate::base::{self, Launch};

pub(super) struct Parts(Vec<(base::Range, Arc<Compiled>)>);

fn part_of<'a>(launch: &'a Launch<'a>, range: base::Range) -> Launch<'a> {
    Launch { range, whole: Some(&launch.range), ..*launch }
}

impl Parts {
    pub fn of<E>(launch: &Launch, code_for: impl Fn(&Launch) -> Result<Arc<Compiled>, E>) -> Result<Self, E> {
        launch
            .range
            .parts()
            .map(|range| Ok((range, code_for(&part_of(launch, range))?)))
            .collect::<Result<_, _>>()
            .map(Self)
    }

    pub fn first(&self) -> &Arc<Compiled> {
        &self.0[0].1
    }

    pub fn each<'a>(&'a self, launch: &'a Launch) -> impl Iterator<Item = (&'a Compiled, Launch<'a>)> {
        self.0.iter().map(|(range, code)| (&**code, part_of(launch, *range)))
    }

    pub fn units(&self, launch: &Launch) -> u64 {
        let all = self.each(launch).map(|(code, part)| code.units(&part)).fold(0, u64::saturating_add);
        if self.first().kernel.source.runs_in_order() { 1 } else { all }
    }

    pub fn stack_bytes(&self) -> usize {
        self.0.iter().map(|(_, code)| code.code.stack_bytes()).max().unwrap_or(0)
    }

    /// # Safety
    /// As for `Executable::run`.
    pub unsafe fn run(&self, launch: &Launch, units: Range<u64>, scratch: *mut u8, host: &dyn Host, trail: &Trail) {
        let mut units = if self.first().kernel.source.runs_in_order() { 0..u64::MAX } else { units };
        for (code, part) in self.each(launch) {
            let count = code.units(&part);
            if units.start < units.end.min(count) {
                // SAFETY: the caller vouches for the whole launch, and these units are the part's.
                unsafe { code.run_units(&part, units.start..units.end.min(count), scratch, host, trail) };
            }
            units = units.start.saturating_sub(count)..units.end.saturating_sub(count);
        }
    }
}
