//! What commands do. A piece of work owns its operands, and is split into units that may run on any threads.

mod checked_buffers;
mod fault_report;
mod host_calls;
mod launch;
mod launch_findings;
mod mapping;
mod region;
mod scratch;
mod sizes;
mod transfer;

use std::ops::Range;
use std::sync::{Arc, Mutex};

use smallvec::SmallVec;

use crate::mistakes::{Footprint, Role, Use};
use crate::orphans::Charge;
use crate::{Memory, sync};
pub(crate) use launch::Precedent;
pub use launch::{KernelLaunch, LaunchError};
pub use mapping::{Map, Unmap};
pub use region::{Region, RegionLayout};
pub use sizes::{LaunchSizes, SizeError};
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
    const NOTHING: Self = Self { units: 1, nanoseconds: Some(0), stack_bytes: 0 };
    /// Less than this is done sooner than it is handed to another thread.
    pub(crate) const BRIEF_NANOSECONDS: u64 = 10_000;
    /// The most that the driver takes of an application's stack.
    const BORROWED_STACK_BYTES: usize = 32 << 10;
    /// What any library's function may take without asking.
    const ORDINARY_STACK_BYTES: usize = 2 << 10;
    /// For `printf`, reports of faults and signal handlers, above the kernel's own frames.
    const HOST_CALL_STACK_BYTES: usize = 16 << 10;

    pub(crate) fn is_brief(&self) -> bool {
        self.nanoseconds.is_some_and(|time| time <= Self::BRIEF_NANOSECONDS)
    }

    /// Whether an application's thread may run it, given the room.
    pub(crate) fn may_borrow_stack(&self) -> bool {
        self.stack_bytes <= Self::BORROWED_STACK_BYTES
    }

    pub(crate) fn fits_this_stack(&self) -> bool {
        self.stack_bytes <= Self::ORDINARY_STACK_BYTES
            || (self.may_borrow_stack() && self.stack_bytes + Self::HOST_CALL_STACK_BYTES <= system::stack_room())
    }

    /// Whether to run it in the call that enqueues it.
    pub(crate) fn is_short(&self) -> bool {
        self.is_brief() && self.fits_this_stack()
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

impl Failure {
    pub(crate) fn is_loss(&self) -> bool {
        matches!(self, Self::CannotRun(_))
    }
}

/// Runs of units that lie inside the work's plan, and that no other thread gets. Work trusts that, so only this crate
/// can make them.
pub struct Pieces<'a>(pub(crate) &'a mut dyn Iterator<Item = Range<u64>>);

/// What the profile says that work is about.
pub enum Subject<'a> {
    Kernel(&'a str),
    /// So many are copied or filled.
    Bytes(usize),
}

pub trait Work: Send + Sync + 'static {
    /// Must be quick. `None` if `prepare` has to come first.
    fn plan(&self) -> Option<Plan>;

    /// Slow preparation, which stays out of the enqueuing call and of the profiled time.
    fn prepare(&self) -> Result<Plan, Failure> {
        self.plan().ok_or_else(|| Failure::CannotRun("a command has no plan".into()))
    }

    /// Whether it runs the application's code, which may wait for anything.
    fn calls_application(&self) -> bool {
        false
    }

    fn subject(&self) -> Subject<'_> {
        Subject::Bytes(0)
    }

    /// Lines for the profile on how it ran. Takes no lock.
    fn remarks(&self) -> String {
        String::new()
    }

    /// The bytes of memory objects that it touches, for the checks.
    fn uses(&self) -> Vec<Use> {
        Vec::new()
    }

    fn as_transfer(&mut self) -> Option<&mut Transfer> {
        None
    }

    /// Runs the units that this thread gets. Every unit is given to one call.
    fn run(&self, pieces: Pieces) -> Result<(), Failure>;

    /// Called once, after every `run` has returned.
    fn finish(&self) -> Result<(), Failure> {
        Ok(())
    }
}

pub type Operands = SmallVec<[Arc<Memory>; 6]>;

/// Markers and barriers, and also migrations, since the host and the device share memory. It only keeps its operands
/// alive.
#[derive(Default)]
pub struct NoWork(pub Operands);

impl Work for NoWork {
    fn plan(&self) -> Option<Plan> {
        Some(Plan::NOTHING)
    }

    fn run(&self, _: Pieces) -> Result<(), Failure> {
        Ok(())
    }
}

/// A function of the application's, which gets a worker's large stack.
pub struct NativeKernel {
    function: Mutex<Option<Box<dyn FnOnce() + Send>>>,
    operands: Operands,
    _arguments: Charge,
}

impl NativeKernel {
    /// The function owns a copy of its arguments, of this size.
    pub fn new(function: Box<dyn FnOnce() + Send>, argument_bytes: usize, operands: Operands) -> Self {
        let _arguments = Charge::default();
        _arguments.add(argument_bytes);
        Self { function: Mutex::new(Some(function)), operands, _arguments }
    }
}

impl Work for NativeKernel {
    fn plan(&self) -> Option<Plan> {
        Some(Plan { units: 1, nanoseconds: None, stack_bytes: WORKER_STACK_BYTES })
    }

    fn calls_application(&self) -> bool {
        true
    }

    fn uses(&self) -> Vec<Use> {
        self.operands.iter().map(|memory| Use::new(memory, Footprint::whole(memory), Role::Read)).collect()
    }

    fn run(&self, _: Pieces) -> Result<(), Failure> {
        self.operands.iter().for_each(|memory| memory.count_as_set(memory.address(), memory.bytes()));
        if let Some(function) = sync::lock(&self.function).take() {
            // What it does to the floating-point state ends with it.
            system::with_standard_floats(|| sync::as_callback(function));
        }
        Ok(())
    }
}
