//! The OpenCL C ABI. `api` checks each call's arguments and hands it to the runtime, `dispatch` lists the calls, and
//! `abi` turns C's pointers and Rust's results into each other.

mod abi;
mod api;
mod dispatch;
mod error;
mod exports;

pub use api::live_objects::LiveObjects;
pub use exports::{clGetExtensionFunctionAddress, clGetPlatformInfo, clIcdGetPlatformIDsKHR};
pub use ferrocl_runtime::{Settings, settings};
