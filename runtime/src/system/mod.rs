//! What depends on the operating system or the processor.

mod float_control;
mod machine;
mod pages;
mod placement;
mod process;
mod stack;

pub(crate) use float_control::FloatControl;
pub use machine::{Processor, memory_bytes, processor, thread_count};
pub(crate) use pages::Pages;
pub(crate) use placement::Claims;
pub(crate) use process::{now, on_fork, spawn_thread};
pub(crate) use stack::{Frame, application_frames, return_addresses};
