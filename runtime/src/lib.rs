//! Objects, lifetimes, queues and dispatch. The `icd` crate checks the application's arguments before they come here.
//!
//! An object's holds on others are plain `Arc`s. The application's references are counted apart, in [`handles`].

// Arithmetic must not depend on the application's floating-point state. See `system::with_standard_floats`.
#![deny(clippy::float_arithmetic)]

mod context;
mod device;
mod event;
mod findings;
pub mod handles;
mod kernel;
mod leaks;
mod memory;
mod mistakes;
mod object_lock;
mod orphans;
mod printf;
mod process;
mod profile;
mod program;
mod queue;
mod reports;
mod sampler;
mod scheduler;
mod settings;
pub mod shared;
mod sync;
mod words;
pub mod work;

pub use clc_backend::{LOCAL_MEMORY_BYTES, MAX_GROUP_SIZE, Resources, Target};
pub use clc_frontend::{FEATURES, Language};
pub use clc_ir::{AccessQualifier, AddressSpace, ImageKind, Parameter, ParameterKind, SUB_GROUP_SIZES};

pub use clc_spirv as spirv;
pub use context::{Context, Notify};
pub use device::{Device, Devices};
pub use event::{Event, Status, Times};
pub use kernel::{Argument, Kernel, KernelError};
pub use leaks::history_of_released;
pub use memory::{
    ALIGNMENT, Backing, ChannelOrder, ChannelType, Image, ImageFormat, Memory, MemoryFlags, OutOfMemory,
    allocated_bytes,
};
pub use process::start;
pub use profile::TracedCall;
pub use program::{
    Binary, BinaryError, BinaryKind, Build, BuildError, BuildStatus, Header, Program, SourceText, Variable,
    refusal_line,
};
pub use queue::{Ordering, Queue, QueueError, QueueMode, Submission};
pub use sampler::{Addressing, Filter, Sampler};
pub use scheduler::NoThread;
pub use settings::{DeviceType, LeakReport, ProfileReport, Settings, parse_checks, settings};
pub use system::{Processor, now, processor, warn};
