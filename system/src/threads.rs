//! The driver's own threads.

use std::cell::Cell;
use std::io;
use std::thread::{Builder, JoinHandle};

use crate::os::threads::{thread_id, without_signals};
use crate::{Affinity, fork_gate, with_standard_floats};

thread_local! {
    static ROLE: Cell<&'static str> = const { Cell::new("application") };
}

/// How a trace names a thread.
#[derive(Clone, Copy)]
pub struct ThreadName {
    pub id: u32,
    pub role: &'static str,
}

impl ThreadName {
    pub fn current() -> Self {
        // With the generation that it holds for, as `fork` changes it.
        thread_local!(static ID: Cell<(u64, u32)> = const { Cell::new((u64::MAX, 0)) });
        if ID.get().0 != fork_gate::generation() {
            ID.set((fork_gate::generation(), thread_id()));
        }
        Self { id: ID.get().1, role: ROLE.get() }
    }
}

/// Starts a thread that leaves the process's signals to the application's threads, and takes neither its processors nor
/// its floating-point state from its creator.
pub fn spawn_thread(
    name: &'static str,
    stack_bytes: usize,
    processors: Option<Affinity>,
    body: impl FnOnce() + Send + 'static,
) -> io::Result<JoinHandle<()>> {
    without_signals(|| {
        Builder::new().name(name.to_owned()).stack_size(stack_bytes).spawn(move || {
            ROLE.set(name);
            processors.inspect(Affinity::apply);
            with_standard_floats(body);
        })
    })
}
