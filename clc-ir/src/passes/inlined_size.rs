//! How much code the calls that must be inlined make, and the limit on that.

use std::fmt;

use rustc_hash::FxHashMap;

use crate::analysis::Summaries;
use crate::analysis::uses::size;
use crate::{FuncId, Function, Inline, Module, Scalar, Type};

/// Instructions, once simplified, past which a kernel is refused.
pub(super) const LIMIT: usize = 4_000_000;

/// Instructions, as the front end makes them, past which no folding could bring a kernel within `LIMIT`.
pub(super) const HOPELESS: usize = 64 * LIMIT;

/// The calls that must be inlined make too much code.
#[derive(Clone, Copy, Debug)]
pub struct TooLarge;

impl fmt::Display for TooLarge {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "the kernel exceeds the limit of {LIMIT} instructions after inlining")
    }
}

impl std::error::Error for TooLarge {}

pub(super) fn takes_image(function: &Function) -> bool {
    function.params().iter().any(|&param| function.ty(param) == Type::new(Scalar::I64, 2))
}

/// Sizes as the front end makes code, so the most that folding can leave.
pub(super) struct InlinedSizes {
    /// Of each function that must be inlined, with what must be inlined into it.
    mandatory: FxHashMap<FuncId, usize>,
    /// What must be inlined into each of the others.
    brought: FxHashMap<FuncId, usize>,
}

impl InlinedSizes {
    pub fn new(module: &Module, summaries: &Summaries) -> Self {
        let mut sizes = Self { mandatory: FxHashMap::default(), brought: FxHashMap::default() };
        for &id in summaries.callees_first() {
            let function = &module.functions[id];
            let brought = sizes.inlined_into(function);
            // Regions are cut in one function, only that knows its sub-group, and an image's format must be a constant where it is read.
            if summaries[id].has_barrier
                || summaries[id].has_sub_groups
                || takes_image(function)
                || function.inline == Inline::Always
            {
                sizes.mandatory.insert(id, brought.saturating_add(size(function, &function.reverse_postorder())));
            } else {
                sizes.brought.insert(id, brought);
            }
        }
        sizes
    }

    pub fn is_mandatory(&self, id: FuncId) -> bool {
        self.mandatory.contains_key(&id)
    }

    pub fn inlined_into(&self, function: &Function) -> usize {
        function.callees().iter().filter_map(|id| self.mandatory.get(id).copied()).fold(0, usize::saturating_add)
    }

    /// What must be inlined into a function that need not be itself.
    pub fn brought_by(&self, id: FuncId) -> usize {
        self.brought.get(&id).copied().unwrap_or(0)
    }

    pub fn brought_by_all(&self, ids: impl Iterator<Item = FuncId>) -> usize {
        ids.map(|id| self.brought_by(id)).fold(0, usize::saturating_add)
    }
}
