//! Rewrites code to suit a walk through the launch.

use clc_ir::{FuncId, Function};

use super::walk::{Walk, WalkPlan};
use crate::analysis::Program;
use crate::base::{Facts, GroupSize, Tuning};
use crate::lower::{Anchors, KernelSource, derive_group_ids, swap_axes};

/// What every choice for one variant starts from.
#[derive(Clone, Copy)]
pub(crate) struct Situation<'a> {
    pub source: &'a KernelSource,
    pub facts: &'a Facts,
    pub tuning: &'a Tuning,
    pub program: &'a Program,
    pub may_widen: bool,
}

impl Situation<'_> {
    /// Takes the kernel's function, and then any callees, each after all that call it.
    pub(super) fn adapt<'f>(
        &self,
        plan: &WalkPlan,
        functions: impl Iterator<Item = (Option<FuncId>, &'f mut Function)>,
    ) {
        let mut anchors = None;
        for (id, function) in functions {
            swap_axes(function, plan.axis);
            if plan.walk == Walk::Items && self.source.survey.interests.asks_about_groups {
                let size = if let GroupSize::Known(size) = plan.group_size { Some(size) } else { None };
                derive_group_ids(function, size, self.facts.zero_offset, self.facts.small_ids);
            }
            if self.may_widen {
                let anchors = anchors.get_or_insert_with(|| Anchors::new(self.program, self.facts, function));
                anchors.anchor(self.program, id, function);
            }
        }
    }
}
