//! What depends on the operating system or the processor.

mod float_control;
mod machine;
mod pages;
mod process;

pub(crate) use float_control::FloatControl;
pub use machine::{Processor, memory_bytes, processor, thread_count};
pub(crate) use pages::Pages;
pub(crate) use process::{now, on_exit, on_fork, spawn_thread};
