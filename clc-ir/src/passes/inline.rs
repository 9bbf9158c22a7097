//! Decides which calls are inlined, as `rebuild` meets them from the top down.
//!
//! A call that remains is costly: it takes a mask, and keeps its pointer operands' targets in memory. So everything is
//! inlined if the whole fits the budget. If not, the budget goes to the calls in the deepest loops.

use std::borrow::Cow;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::inlined_size::{HOPELESS, InlinedSizes, LIMIT};
use super::promote::promote_affordable;
use super::rebuild::{CallSite, Original, Policy};
use super::simplify::simplify_with;
use crate::analysis::uses::size;
use crate::analysis::{Cfg, PostDominators, Summaries};
use crate::fold::Facts;
use crate::{FuncId, Function, Inline, Module};

/// A function no larger than this costs little more inlined than called.
const SMALL: usize = 100;

/// Instructions, as the front end makes them, up to which a kernel is inlined whole.
const WHOLE_BUDGET: usize = 40_000;

/// Instructions, once simplified, that optional inlining may add to a function.
const BUDGET: usize = 16_000;

/// The same for a kernel and all its callees together, with what must be inlined in turn.
const TOTAL_BUDGET: usize = LIMIT / 4;

pub(super) struct Inliner<'m> {
    module: &'m Module,
    facts: Facts<'m>,
    sizes: InlinedSizes,
    /// How many calls to each function the kernel and its callees hold.
    sites: FxHashMap<FuncId, usize>,
    /// Each function's code, ready to copy, and the size of that.
    templates: FxHashMap<FuncId, (Rc<Original<'m>>, usize)>,
    fits_whole: bool,
    /// Those in which a sub-group may wait for another. It can pause only in the kernel's own function.
    waiting: FxHashSet<FuncId>,
    /// What is left of `BUDGET` and of `TOTAL_BUDGET`.
    budget: usize,
    total_budget: usize,
    /// All that was inlined, and the most that may be.
    total: usize,
    limit: usize,
}

impl<'m> Inliner<'m> {
    /// `summaries` are those of the kernel's callees.
    pub fn new(module: &'m Module, kernel: &Function, summaries: &Summaries, facts: Facts<'m>) -> Self {
        let callees = || summaries.callees_first().iter().copied();
        let mut sites = FxHashMap::default();
        for callee in callees().map(|id| &module.functions[id]).chain([kernel]).flat_map(Function::callees) {
            *sites.entry(callee).or_default() += 1;
        }
        let sizes = InlinedSizes::new(module, summaries);
        let most = sizes.inlined_into(kernel).saturating_add(sizes.brought_by_all(callees()));
        let whole = summaries.summarise(kernel);
        let mut inliner = Self {
            module,
            facts,
            sizes,
            sites,
            templates: FxHashMap::default(),
            fits_whole: whole.size <= WHOLE_BUDGET,
            waiting: callees().filter(|&id| whole.has_sub_groups && summaries[id].may_hear_others()).collect(),
            budget: BUDGET,
            total_budget: TOTAL_BUDGET,
            total: 0,
            // What was inlined by choice must never be the reason for a refusal.
            limit: if most <= LIMIT { usize::MAX } else { LIMIT + TOTAL_BUDGET },
        };
        if most > HOPELESS || (most > LIMIT && inliner.least_total(kernel, summaries) > LIMIT) {
            inliner.total = usize::MAX;
        }
        inliner
    }

    /// Leaves every call that can stay, to find whether the others fit.
    pub fn inline_only_mandatory(&mut self) {
        self.total_budget = 0;
        self.limit = self.limit.saturating_sub(TOTAL_BUDGET);
    }

    /// What is inlined whichever branches fold: the calls that are on every path.
    fn least_total(&mut self, kernel: &Function, summaries: &Summaries) -> usize {
        let mut least = FxHashMap::<FuncId, usize>::default();
        let inlined_into = |function: &Function, least: &FxHashMap<FuncId, usize>| {
            let post_dominators = PostDominators::new(function, &Cfg::new(function));
            let certain = std::iter::successors(Some(function.entry), |&block| post_dominators.ipdom(block));
            let callees = certain.flat_map(|block| function.callees_in(block));
            callees.filter_map(|id| least.get(&id).copied()).fold(0, usize::saturating_add)
        };
        for &id in summaries.callees_first() {
            if self.sizes.is_mandatory(id) {
                let (template, size) = self.template(id);
                least.insert(id, inlined_into(&template.function, &least).saturating_add(size));
            }
        }
        inlined_into(kernel, &least)
    }

    /// A function with its variables promoted, so that constant operands decide its branches as it is copied.
    pub fn template(&mut self, id: FuncId) -> (Rc<Original<'m>>, usize) {
        let (facts, fits_whole) = (self.facts, self.fits_whole);
        let prepare = || {
            let mut function = Cow::Borrowed(&self.module.functions[id]);
            if !facts.verbatim && !function.slots.is_empty() {
                promote_affordable(function.to_mut());
            }
            if !facts.verbatim && !fits_whole && function.values.len() > SMALL {
                simplify_with(function.to_mut(), facts);
                if promote_affordable(function.to_mut()) {
                    simplify_with(function.to_mut(), facts);
                }
            }
            let source = Original::new(function);
            let size = size(&source.function, source.order());
            (Rc::new(source), size)
        };
        self.templates.entry(id).or_insert_with(prepare).clone()
    }

    fn is_worthwhile(&mut self, site: &CallSite) -> bool {
        if self.waiting.contains(&site.callee) {
            return true;
        }
        if self.facts.verbatim || self.module.functions[site.callee].inline == Inline::Never {
            return false;
        }
        if self.fits_whole {
            return true;
        }
        let size = self.template(site.callee).1;
        let is_cold = site.folder.function[site.folder.block].cold;
        // Calls outside loops leave most of the budget to those inside.
        let reserve = if is_cold { BUDGET } else { (BUDGET * 3 / 4) >> (2 * site.loop_depth.min(8)) };
        if size + reserve <= self.budget {
            self.budget -= size;
            return true;
        }
        (size <= SMALL + 2 * site.args.len() || self.sites[&site.callee] == 1) && self.total < 16 * BUDGET
    }

    fn chooses(&mut self, site: &CallSite) -> bool {
        if self.total_budget == 0 || !self.is_worthwhile(site) {
            return false;
        }
        let cost = self.template(site.callee).1.saturating_add(self.sizes.brought_by(site.callee));
        self.total_budget.checked_sub(cost).map(|left| self.total_budget = left).is_some()
    }

    pub fn is_past_limit(&self) -> bool {
        self.total > self.limit
    }

    /// Starts on another function.
    pub fn renew_budget(&mut self) {
        self.budget = BUDGET / 2;
    }
}

impl<'m> Policy<'m> for Inliner<'m> {
    fn inline(&mut self, site: CallSite) -> Option<Rc<Original<'m>>> {
        if self.is_past_limit() || !(self.sizes.is_mandatory(site.callee) || self.chooses(&site)) {
            return None;
        }
        let (source, size) = self.template(site.callee);
        self.total += size;
        Some(source)
    }
}
