//! Threads: where they run, how many fit, their stacks and their signals.

use std::mem::MaybeUninit;
use std::ops::Range;

pub use super::address_space::{ready_for_compiler_thread, threads_that_fit};
pub use super::affinity::{Affinity, usable_processors};
pub use super::placement::Claims;

pub(crate) fn thread_id() -> u32 {
    // SAFETY: the call takes no arguments.
    unsafe { libc::syscall(libc::SYS_gettid) as u32 }
}

/// A thread that `start` makes gets only the signals of faults and of profiling.
pub(crate) fn without_signals<T>(start: impl FnOnce() -> T) -> T {
    use libc::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGPROF, SIGSEGV, SIGSYS, SIGTRAP};
    let (mut blocked, mut usual) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: `sigfillset` initialises `blocked` before its other uses, and `usual` is writable.
    unsafe {
        libc::sigfillset(blocked.as_mut_ptr());
        for own in [SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGPROF, SIGSEGV, SIGSYS, SIGTRAP] {
            libc::sigdelset(blocked.as_mut_ptr(), own);
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, blocked.as_ptr(), usual.as_mut_ptr());
    }
    let thread = start();
    // SAFETY: the call above initialised `usual`.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, usual.as_ptr(), std::ptr::null_mut()) };
    thread
}

pub(crate) fn own_stack() -> Option<Range<usize>> {
    let (mut attributes, mut start, mut bytes) = (MaybeUninit::uninit(), std::ptr::null_mut(), 0);
    // SAFETY: the attributes are used only once the first call has initialised them, and the results are writable.
    unsafe {
        (libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) == 0).then(|| {
            libc::pthread_attr_getstack(attributes.as_ptr(), &mut start, &mut bytes);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
            start.addr()..start.addr() + bytes
        })
    }
}
