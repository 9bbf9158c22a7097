//! The stack on which a build runs. The stages recurse as deep as the source nests, and a stack for the deepest nesting
//! takes more address space than a process may have left. So a build starts on a small one, and starts again on a
//! larger one if its source turns out to need that.

/// The levels of nesting that each stack in turn has room for. The last has room for all that the stages accept.
pub const LEVELS: [usize; 3] = [128, 768, 4096];

/// Several times what the costliest level takes. Only the pages that are touched take memory.
const BYTES_PER_LEVEL: usize = if cfg!(debug_assertions) { 64 << 10 } else { 24 << 10 };

/// For all that does not nest.
const FIXED_BYTES: usize = 1 << 20;

pub const fn bytes_for(levels: usize) -> usize {
    FIXED_BYTES + levels * BYTES_PER_LEVEL
}

pub struct StackRoom {
    levels: usize,
    has_run_out: bool,
}

impl Default for StackRoom {
    fn default() -> Self {
        Self::new(LEVELS[0])
    }
}

impl StackRoom {
    pub fn new(levels: usize) -> Self {
        Self { levels, has_run_out: false }
    }

    /// Whether a stage may go this deep. If not, it must give up, and what the build made and reported is void.
    pub fn admits(&mut self, depth: usize) -> bool {
        self.has_run_out |= depth > self.levels;
        !self.has_run_out
    }

    pub fn has_run_out(&self) -> bool {
        self.has_run_out
    }
}
