//! The clock, threads, symbols and `fork`.

use std::cell::Cell;
use std::ffi::{CStr, OsStr, OsString};
use std::io;
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::thread::{Builder, JoinHandle};

use super::{Affinity, with_standard_floats};
use crate::fork_gate;

/// Nanoseconds on the monotonic clock.
pub(crate) fn now() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is writable.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

thread_local! {
    static ROLE: Cell<&'static str> = const { Cell::new("application") };
}

/// How a trace names a thread.
#[derive(Clone, Copy)]
pub(crate) struct ThreadName {
    pub(crate) id: u32,
    pub(crate) role: &'static str,
}

impl ThreadName {
    pub(crate) fn current() -> Self {
        // With the generation that it holds for, as `fork` changes it.
        thread_local!(static ID: Cell<(u64, u32)> = const { Cell::new((u64::MAX, 0)) });
        if ID.get().0 != fork_gate::generation() {
            // SAFETY: the call takes no arguments.
            ID.set((fork_gate::generation(), unsafe { libc::syscall(libc::SYS_gettid) } as u32));
        }
        Self { id: ID.get().1, role: ROLE.get() }
    }
}

/// Starts a thread that leaves the process's signals to the application's threads, and takes neither its processors nor
/// its floating-point state from its creator.
pub(crate) fn spawn_thread(
    name: &'static str,
    stack_bytes: usize,
    processors: Option<Affinity>,
    body: impl FnOnce() + Send + 'static,
) -> io::Result<JoinHandle<()>> {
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
    let thread = Builder::new().name(name.to_owned()).stack_size(stack_bytes).spawn(move || {
        ROLE.set(name);
        processors.inspect(Affinity::apply);
        with_standard_floats(body);
    });
    // SAFETY: the call above initialised `usual`.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, usual.as_ptr(), std::ptr::null_mut()) };
    thread
}

/// A function that the program or one of its libraries exports.
///
/// # Safety
/// `F` is a pointer to a function of its type.
pub(super) unsafe fn exported<F>(name: &CStr) -> Option<F> {
    const { assert!(size_of::<F>() == size_of::<usize>()) };
    // SAFETY: the name is a C string, and the caller vouches for the type.
    unsafe {
        let address = libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr());
        (!address.is_null()).then(|| std::mem::transmute_copy(&address))
    }
}

pub(crate) fn on_fork(before: extern "C" fn(), in_parent: extern "C" fn(), in_child: extern "C" fn()) {
    // SAFETY: the handlers are safe functions of a library that is never unloaded.
    unsafe { libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child)) };
}

/// Replaces each `%p`. The path need not be UTF-8.
pub(crate) fn with_process_id(pattern: &Path) -> OsString {
    let mut path = OsString::new();
    for chunk in pattern.as_os_str().as_bytes().utf8_chunks() {
        path.push(chunk.valid().replace("%p", &std::process::id().to_string()));
        path.push(OsStr::from_bytes(chunk.invalid()));
    }
    path
}

/// Copies between two addresses of this process. False if some of the memory is not there.
///
/// # Safety
/// The target's bytes may be overwritten.
pub(crate) unsafe fn copy_if_mapped(from: usize, to: usize, bytes: usize) -> bool {
    let [from, to] = [from, to]
        .map(|address| libc::iovec { iov_base: std::ptr::with_exposed_provenance_mut(address), iov_len: bytes });
    // SAFETY: the system checks both addresses, and the caller vouches for the target.
    let copied = unsafe { libc::process_vm_readv(libc::getpid(), &to, 1, &from, 1, 0) };
    if copied < 0 && io::Error::last_os_error().raw_os_error() != Some(libc::EFAULT) {
        // SAFETY: a sandbox forbids the call, which leaves the application's word that the memory is there.
        unsafe { to.iov_base.copy_from(from.iov_base, bytes) };
        return true;
    }
    copied == bytes as isize
}
