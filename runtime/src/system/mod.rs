//! What depends on the operating system or the processor.

mod address_space;
mod affinity;
mod float_control;
mod machine;
mod output;
mod pages;
mod placement;
mod process;
mod python;
mod signals;
mod stack;
mod strings;

pub(crate) use address_space::{ready_for_compiler_thread, threads_that_fit};
pub(crate) use affinity::{Affinity, usable_processors};
pub(crate) use float_control::{FloatControl, with_standard_floats};
pub(crate) use machine::memory_bytes;
pub use machine::{Processor, processor};
pub use output::warn;
pub(crate) use output::write_out;
pub(crate) use pages::Pages;
pub(crate) use placement::Claims;
use process::exported;
pub(crate) use process::{ThreadName, copy_if_mapped, now, on_fork, spawn_thread, with_process_id};
pub(crate) use python::python_frames;
pub(crate) use signals::{Request, catch_signals, deliver_deferred_signal, serve_request};
pub(crate) use stack::{Frame, application_frames, return_addresses, stack_room};
pub(crate) use strings::read_string;
