//! What depends on the operating system or the processor. This interface is internal to ferrocl.
//!
//! Each system has a folder and each processor a file, which give the names that are taken from `os` and `processor` here.
//! The other files hold what all of them share. No other crate asks which system it is on.

// Arithmetic must not depend on the application's floating-point state.
#![deny(clippy::float_arithmetic)]

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod os;
#[cfg_attr(target_arch = "x86_64", path = "processor/x86_64.rs")]
#[cfg_attr(target_arch = "aarch64", path = "processor/aarch64.rs")]
mod processor;

mod facts;
mod floats;
pub mod fork_gate;
mod frames;
mod memory;
mod strings;
mod threads;

pub use facts::{Architecture, Convention, Driver, Features, MemoryUse, Processor, Request, Scope};
pub use floats::{FloatControl, with_standard_floats};
pub use frames::{Frame, application_frames, is_loader, return_addresses, stack_room};
pub use os::code::{CONVENTION, CodeMemory};
pub use os::machine::{memory_bytes, memory_use, processor};
pub use os::modules::{exported, module_at};
pub use os::output::{warn, write_out};
pub use os::pages::{Pages, copy_if_mapped};
pub use os::process::{now, on_load, processor_time, text_of_bytes, threads_are_gone};
pub use os::signals::{catch_signals, deliver_deferred_signal, serve_request};
pub use os::threads::{Affinity, Claims, ready_for_compiler_thread, threads_that_fit, usable_processors};
pub use os::{children, loader};
pub use processor::{ARCHITECTURE, byte_shuffle, feature_names, features, fetch_instructions_anew};
pub use strings::{read_string, with_process_id};
pub use threads::{ThreadName, spawn_thread};
