//! What commands do. A piece of work owns its operands, and is split into units that may run on any threads.

mod fault_report;
mod host_calls;
mod launch;
mod place;
mod scratch;
mod transfer;

use std::ops::Range;
use std::sync::{Arc, Mutex};

use smallvec::SmallVec;

use crate::{Memory, sync};
pub(crate) use launch::Precedent;
pub use launch::{KernelLaunch, LaunchError};
pub use place::{Layout, Place};
pub use transfer::{Fill, Transfer};

/// The stack that work gets on a thread of the driver's.
pub(crate) const WORKER_STACK_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub units: u64,
    /// A rough upper bound on the time of all units on one thread, if one is known.
    pub nanoseconds: Option<u64>,
    pub stack_bytes: usize,
}

impl Plan {
    /// Less than this is done sooner than it is handed to another thread.
    pub(crate) const BRIEF_NANOSECONDS: u64 = 10_000;
    /// What the driver dares to take of a stack whose size it does not know.
    const BORROWED_STACK_BYTES: usize = 32 << 10;

    pub(crate) fn is_brief(&self) -> bool {
        self.nanoseconds.is_some_and(|time| time <= Self::BRIEF_NANOSECONDS)
    }

    pub(crate) fn suits_application_thread(&self) -> bool {
        self.stack_bytes <= Self::BORROWED_STACK_BYTES
    }

    /// Whether to run it in the call that enqueues it.
    pub(crate) fn is_short(&self) -> bool {
        self.is_brief() && self.suits_application_thread()
    }
}

/// Why a command failed, in words. Its event fails either way.
#[derive(Clone, Debug)]
pub enum Failure {
    /// The driver could not run it. The reason goes to stderr, and the next call that waits on the queue fails too.
    CannotRun(String),
    /// The kernel is at fault, and stderr has been told.
    Fault(String),
}

pub type Pieces<'a> = &'a mut dyn Iterator<Item = Range<u64>>;

pub trait Work: Send + Sync + 'static {
    /// Must be quick. `None` if `prepare` has to come first.
    fn plan(&self) -> Option<Plan>;

    /// Slow preparation, which stays out of the enqueuing call and of the profiled time.
    fn prepare(&self) -> Result<Plan, Failure> {
        self.plan().ok_or_else(|| Failure::CannotRun("a command has no plan".into()))
    }

    /// Runs the units that this thread gets. Every unit is given to one call.
    fn run(&self, pieces: Pieces) -> Result<(), Failure>;

    /// Called once, after every `run` has returned.
    fn finish(&self) -> Result<(), Failure> {
        Ok(())
    }
}

pub type Operands = SmallVec<[Arc<Memory>; 6]>;

/// Markers and barriers, and also maps and migrations, since the host and the device share memory. It only keeps its
/// operands alive.
#[derive(Default)]
pub struct NoWork(pub Operands);

impl Work for NoWork {
    fn plan(&self) -> Option<Plan> {
        Some(Plan { units: 1, nanoseconds: Some(0), stack_bytes: 0 })
    }

    fn run(&self, _: Pieces) -> Result<(), Failure> {
        Ok(())
    }
}

/// A function of the application's, which gets a worker's large stack.
pub struct NativeKernel {
    function: Mutex<Option<Box<dyn FnOnce() + Send>>>,
    _operands: Operands,
}

impl NativeKernel {
    pub fn new(function: Box<dyn FnOnce() + Send>, operands: Operands) -> Self {
        Self { function: Mutex::new(Some(function)), _operands: operands }
    }
}

impl Work for NativeKernel {
    fn plan(&self) -> Option<Plan> {
        Some(Plan { units: 1, nanoseconds: None, stack_bytes: WORKER_STACK_BYTES })
    }

    fn run(&self, _: Pieces) -> Result<(), Failure> {
        if let Some(function) = sync::lock(&self.function).take() {
            sync::as_callback(function);
        }
        Ok(())
    }
}
