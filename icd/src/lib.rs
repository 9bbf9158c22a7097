//! The OpenCL C ABI. `api` checks each call's arguments and hands it to the runtime, `dispatch` lists the calls, and
//! `abi` turns C's pointers and Rust's results into each other.

// The application may have changed the floating-point state.
#![deny(clippy::float_arithmetic)]

mod abi;
mod api;
mod dispatch;
mod error;
mod exports;

pub use api::live_objects::LiveObjects;
pub use exports::{clGetExtensionFunctionAddress, clGetPlatformInfo, clIcdGetPlatformIDsKHR};
pub use ferrocl_runtime::{Settings, parse_checks, refusal_line, settings};
