//! Threads. Windows keeps a mask of processors for the whole process, spreads busy threads by itself, and has no limit on
//! the address space, so there is little to do.

use std::ops::Range;

use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, GetCurrentThreadId, GetCurrentThreadStackLimits, GetProcessAffinityMask,
};

/// The system keeps about this much at the end of a stack, for handling its overflow.
const GUARD_BYTES: usize = 32 << 10;

#[derive(Clone, Copy)]
pub struct Affinity;

impl Affinity {
    pub fn at_first() -> Option<Self> {
        None
    }

    pub fn for_threads(_threads: usize) -> Option<Self> {
        None
    }

    pub(crate) fn apply(&self) {}
}

#[derive(Default)]
pub struct Claims(());

impl Claims {
    pub fn claim(&self) -> bool {
        true
    }

    pub fn move_aside(&self) {}
}

/// Those of the process's group, which has at most 64.
pub fn usable_processors() -> usize {
    let mut mask = 0;
    // SAFETY: both results are writable.
    unsafe { GetProcessAffinityMask(GetCurrentProcess(), &mut mask, &mut 0) };
    match mask.count_ones() {
        // The process has threads in several groups.
        0 => std::thread::available_parallelism().map_or(1, usize::from),
        count => count as usize,
    }
}

pub fn threads_that_fit(wanted: usize, _stack_bytes: usize) -> usize {
    wanted
}

pub fn ready_for_compiler_thread() {}

pub(crate) fn thread_id() -> u32 {
    // SAFETY: the call takes no arguments.
    unsafe { GetCurrentThreadId() }
}

pub(crate) fn without_signals<T>(start: impl FnOnce() -> T) -> T {
    start()
}

pub(crate) fn own_stack() -> Option<Range<usize>> {
    let (mut low, mut high) = (0, 0);
    // SAFETY: both results are writable.
    unsafe { GetCurrentThreadStackLimits(&mut low, &mut high) };
    Some(low + GUARD_BYTES..high)
}
