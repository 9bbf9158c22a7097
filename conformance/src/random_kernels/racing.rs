//! Takes a barrier out of a random kernel, to see that the checks find the race.

use std::sync::atomic::Ordering::Relaxed;

use clc_backend::{Backend, CheckKind, Measuring, Settings};

use super::RandomKernel;
use super::run::{self, Listener};

impl RandomKernel {
    /// Whether a race is found without a barrier that stands between each item's write to the tile and its neighbour's read.
    /// `None` if the launch reaches no such barrier.
    pub fn finds_removed_barrier(&self) -> Result<Option<bool>, String> {
        let items = self.plan.group_items();
        // With two items, each may read what it wrote itself. A huge buffer has no room for marks.
        let may_be_few = items <= 2 || self.plan.features.shortfall.is_some();
        if may_be_few || self.plan.crosses_buffers || !self.plan.checks().has(CheckKind::Races) {
            return Ok(None);
        }
        let (mut lines, write) = (Vec::from_iter(self.source.lines()), format!("tile[{} - lid] = mine;", items - 1));
        let is_exchange = |three: &[&str]| three[0].trim() == write && three[2].contains(" = tile[(lid + ");
        let Some(first) = lines.windows(3).position(is_exchange) else { return Ok(None) };
        // This shows whether the launch gets there.
        lines[first + 1] = r#"printf("here");"#;
        let program = run::build(&self.plan, &lines.join("\n"), self.plan.is_optimised)?;
        let (backend, checks, host) = (Backend::best(), self.plan.checks(), Listener::default());
        let settings = Settings { backend, width: None, measuring: Measuring::Never, checks, perf_map: false };
        run::heard_by(&host, &self.plan, &self.plan.buffers(), &program, settings)?;
        let is_found = host.findings.into_inner().expect("no panic").iter().any(|(kind, _)| *kind == CheckKind::Races);
        Ok((host.prints.load(Relaxed) > 0).then_some(is_found))
    }
}
