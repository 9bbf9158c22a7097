//! A small OpenCL host library for the `ferrocl` command and the tests. This interface is internal to ferrocl.
//!
//! It calls through a driver's dispatch table as a loader does, so it works with any ICD and needs no system
//! package. Kernels run with the host's rights: the safe functions here trust them to stay inside their buffers.

mod error;
mod handle;
mod info;
mod kernel;
mod memory;
mod platform;
mod process;
mod scratch;
mod session;

pub use error::{Error, Result, check};
pub use handle::{Handle, by_loader};
pub use info::{Answer, query};
pub use kernel::{Argument, Grid, Kernel, Local, Program};
pub use memory::{Buffer, Plain, bytes_of};
pub use platform::Platform;
pub use process::memory_mib;
pub use scratch::Scratch;
pub use session::Session;
