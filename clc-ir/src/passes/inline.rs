//! Decides which calls are inlined, as `rebuild` meets them from the top down.
//!
//! A call that remains is costly: it takes a mask, and keeps its pointer operands' targets in memory. So everything is
//! inlined if the whole fits the budget. If not, the budget goes to the calls in the deepest loops.

use std::borrow::Cow;
use std::rc::Rc;

use super::edit::size;
use super::promote::promote;
use super::rebuild::{CallSite, Policy, Source};
use super::simplify::simplify_with;
use crate::fold::Facts;
use crate::{AddressSpace, FuncId, Function, Inline, Module, Op, Scalar, SecondaryMap, Type};

/// A function no larger than this costs little more inlined than called.
const SMALL: usize = 100;

/// Instructions, as the front end makes them, up to which a kernel is inlined whole.
const WHOLE_BUDGET: usize = 40_000;

/// Instructions, once simplified, that optional inlining may add to a function.
const BUDGET: usize = 16_000;

/// Instructions, once simplified, past which a kernel is refused.
pub(super) const LIMIT: usize = 4_000_000;

/// Instructions, as the front end makes them, past which no folding could bring a kernel within `LIMIT`.
const HOPELESS: usize = 64 * LIMIT;

#[derive(Clone, Default)]
struct Callee<'m> {
    is_mandatory: bool,
    reaches_barrier: bool,
    touches_shared: bool,
    /// With every call inlined.
    whole_size: usize,
    /// With the calls inlined that must be.
    mandatory_size: usize,
    /// How many calls to it the kernel and its callees hold.
    sites: usize,
    /// Its code, ready to copy, and the size of that.
    template: Option<(Rc<Source<'m>>, usize)>,
}

pub(super) struct Inliner<'m> {
    module: &'m Module,
    facts: Facts<'m>,
    callees: SecondaryMap<FuncId, Callee<'m>>,
    /// The kernel's callees, each after those that it calls.
    pub order: Vec<FuncId>,
    fits_whole: bool,
    /// What is left of `BUDGET`.
    budget: usize,
    /// All that was inlined.
    total: usize,
}

fn calls(function: &Function) -> impl Iterator<Item = FuncId> + '_ {
    let insts = function.blocks.values().flat_map(|block| &block.insts);
    insts.filter_map(|&value| if let Op::Call(callee) = function[value].op { Some(callee) } else { None })
}

impl<'m> Inliner<'m> {
    pub fn new(module: &'m Module, kernel: &Function, facts: Facts<'m>) -> Self {
        let (callees, order) = (SecondaryMap::new(), Vec::new());
        let mut inliner = Self { module, facts, callees, order, fits_whole: false, budget: BUDGET, total: 0 };
        let mut stack = vec![(None, calls(kernel))];
        while let Some((caller, rest)) = stack.last_mut() {
            if let Some(callee) = rest.next() {
                inliner.callees[callee].sites += 1;
                if inliner.callees[callee].sites == 1 {
                    stack.push((Some(callee), calls(&module.functions[callee])));
                }
            } else {
                caller.iter().for_each(|&finished| inliner.summarise(finished));
                stack.pop();
            }
        }
        inliner.fits_whole = inliner.size_with(kernel, |callee| callee.whole_size) <= WHOLE_BUDGET;
        if inliner.size_with(kernel, |callee| callee.mandatory_size) > HOPELESS {
            inliner.total = usize::MAX;
        }
        inliner
    }

    fn size_with(&self, function: &Function, size_of: fn(&Callee) -> usize) -> usize {
        let own = function.blocks.values().map(|block| block.insts.len() + 1).sum();
        calls(function).fold(own, |size: usize, callee| size.saturating_add(size_of(&self.callees[callee])))
    }

    fn summarise(&mut self, id: FuncId) {
        let function = &self.module.functions[id];
        let reaches_barrier = function.values.values().any(|inst| match inst.op {
            Op::Call(callee) => self.callees[callee].reaches_barrier,
            op => op == Op::Barrier,
        });
        let touches_shared = function.values.values().any(|inst| match inst.op {
            Op::Call(callee) => self.callees[callee].touches_shared,
            Op::HostCall(_) => false,
            _ => {
                inst.has_effect()
                    && inst.args.first().is_none_or(|&to| function.ty(to) != Type::ptr(AddressSpace::Private))
            }
        });
        // An image's format must be a constant where it is read.
        let takes_image = function.params().iter().any(|&param| function.ty(param) == Type::new(Scalar::I64, 2));
        let is_mandatory = reaches_barrier || takes_image || function.inline == Inline::Always;
        let whole_size = self.size_with(function, |callee| callee.whole_size);
        let mandatory_size = if is_mandatory { self.size_with(function, |callee| callee.mandatory_size) } else { 0 };
        self.callees[id] = Callee {
            is_mandatory,
            reaches_barrier,
            touches_shared,
            whole_size,
            mandatory_size,
            ..self.callees[id].clone()
        };
        self.order.push(id);
    }

    /// A function with its variables promoted, so that constant operands decide its branches as it is copied.
    pub fn template(&mut self, id: FuncId) -> (Rc<Source<'m>>, usize) {
        let (callee, facts, fits_whole) = (&mut self.callees[id], self.facts, self.fits_whole);
        let prepare = || {
            let mut function = Cow::Borrowed(&self.module.functions[id]);
            if !facts.verbatim && !function.slots.is_empty() {
                promote(function.to_mut());
            }
            if !facts.verbatim && !fits_whole && function.values.len() > SMALL {
                simplify_with(function.to_mut(), facts);
                if promote(function.to_mut()) {
                    simplify_with(function.to_mut(), facts);
                }
            }
            let source = Source::new(function);
            let size = size(&source.function, source.order());
            (Rc::new(source), size)
        };
        callee.template.get_or_insert_with(prepare).clone()
    }

    fn is_worthwhile(&mut self, site: &CallSite) -> bool {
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
        (size <= SMALL + 2 * site.args.len() || self.callees[site.callee].sites == 1) && self.total < 16 * BUDGET
    }

    /// Whether a function writes, or waits for others to write, memory that is not private.
    pub fn touches_shared(&self, id: FuncId) -> bool {
        self.callees[id].touches_shared
    }

    pub fn is_past_limit(&self) -> bool {
        self.total > LIMIT
    }

    /// Starts on another function.
    pub fn renew_budget(&mut self) {
        self.budget = BUDGET / 2;
    }
}

impl<'m> Policy<'m> for Inliner<'m> {
    fn inline(&mut self, site: CallSite) -> Option<Rc<Source<'m>>> {
        if self.is_past_limit() || !(self.callees[site.callee].is_mandatory || self.is_worthwhile(&site)) {
            return None;
        }
        let (source, size) = self.template(site.callee);
        self.total += size;
        Some(source)
    }
}
