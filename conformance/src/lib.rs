//! The harness of ferrocl's black-box tests and tools. This interface is internal to ferrocl.
//!
//! It loads the library that cargo built, or the driver that `FERROCL_TEST_DRIVER` names (a library or an `.icd`
//! file), and calls through its dispatch table as a loader does. `tests/driver/harness.rs` shows each part in use.

pub mod accuracy;
mod child;
mod driver;
mod live;
mod process;
mod random;
pub mod random_kernels;
mod raw;
pub mod spirv;

pub use child::{become_child_if_asked, in_child, on_every_backend, this_program};
pub use driver::{driver_path, platform, session};
pub use ferrocl_client::*;
pub use live::{LiveObjects, live_objects};
pub use process::{Finished, run_with_limit};
pub use random::Random;
pub use raw::Status;

/// What a test needs: this crate's items and OpenCL's types and constants.
pub mod prelude {
    pub use std::ptr::{null, null_mut};

    pub use opencl_sys::*;

    pub use crate::*;
}
