//! The entry points, one file for each subject. Each checks its arguments in full before it changes anything.

// The specification fixes the parameters.
#![allow(clippy::too_many_arguments)]

pub(crate) mod buffer;
pub(crate) mod building;
mod command;
pub(crate) mod context;
pub(crate) mod device;
pub(crate) mod device_info;
pub(crate) mod event;
pub(crate) mod groups;
pub(crate) mod image;
pub(crate) mod kernel;
mod later_device_info;
pub(crate) mod launch;
pub(crate) mod live_objects;
pub(crate) mod mapping;
pub(crate) mod memory;
mod memory_flags;
pub(crate) mod platform;
pub(crate) mod program;
pub(crate) mod queue;
pub(crate) mod sampler;
pub(crate) mod shared;
pub(crate) mod transfer;
pub(crate) mod variables;

/// What nearly every entry point needs.
mod prelude {
    pub(super) use std::sync::Arc;

    pub(super) use ferrocl_runtime::handles::{Handle, Object, publish};
    pub(super) use ferrocl_runtime::{Context, Device, Devices, Event, Kernel, Memory, Program, Queue, settings};
    pub(super) use opencl_sys::*;

    pub(super) use super::command::Command;
    pub(super) use crate::abi::{Address, Bytes, Id, In, List, Named, Out, Properties, Query, Room, Text, Triple};
    pub(super) use crate::error::{Result, error, require};
}
