//! One compiled variant of a kernel, and how to run it.

use crate::{Host, Launch};

/// Its machine code is freed when it is dropped.
pub struct Executable {}

impl Executable {
    /// How many pieces the launch has. They may run in any order, on any threads.
    pub fn units(&self, _launch: &Launch) -> u64 {
        0
    }

    /// The scratch memory that each thread needs.
    pub fn scratch_bytes(&self, _launch: &Launch) -> usize {
        0
    }

    /// A rough upper bound on the whole launch's time on one thread, in nanoseconds, if one is known.
    pub fn cost_bound(&self, _launch: &Launch) -> Option<u64> {
        None
    }

    /// The most stack that `run` takes.
    pub fn stack_bytes(&self) -> usize {
        0
    }

    /// Runs some of the launch's units on this thread. The caller sets the floating-point control word.
    ///
    /// # Safety
    /// This variant was given for this launch, whose addresses are valid. `scratch` has `scratch_bytes`, is aligned to
    /// 4096 bytes, and is used by nothing else meanwhile. The kernel is trusted to stay inside its memory.
    pub unsafe fn run(&self, _launch: &Launch, _units: std::ops::Range<u64>, _scratch: *mut u8, _host: &dyn Host) {}
}
