//! Clocks, the environment's text, loading, `fork` and exit.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::time::Duration;

fn read(clock: libc::clockid_t) -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is writable.
    unsafe { libc::clock_gettime(clock, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// Nanoseconds on the monotonic clock.
#[inline]
pub fn now() -> u64 {
    read(libc::CLOCK_MONOTONIC)
}

/// Of all of the process's threads.
pub fn processor_time() -> Duration {
    Duration::from_nanos(read(libc::CLOCK_PROCESS_CPUTIME_ID))
}

/// Undoes `OsStr::as_encoded_bytes`, for a whole text or a part that was cut at ASCII.
pub fn text_of_bytes(bytes: &[u8]) -> std::ffi::OsString {
    OsStr::from_bytes(bytes).into()
}

/// Whether the process is ending, and the system has stopped its other threads wherever they were.
#[inline]
pub fn threads_are_gone() -> bool {
    false
}

/// For `hooks!`. The handlers are those before `fork`, and after it in the parent and in the child.
pub fn on_load([before, in_parent, in_child]: [extern "C" fn(); 3]) {
    // SAFETY: the handlers are safe functions of a library that is never unloaded.
    unsafe { libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child)) };
}

/// Installs handlers as the library is loaded, so that no call can come before them.
///
/// Unlike an `atexit` handler, `exit` runs after the destructors of the application's static objects.
#[macro_export]
macro_rules! hooks {
    (fork: $fork:expr, exit: $exit:expr) => {
        const _: () = {
            extern "C" fn at_load() {
                $crate::on_load($fork);
            }
            // SAFETY: the section holds functions that may take nothing, and this is a safe one.
            #[unsafe(link_section = ".init_array")]
            #[used]
            static AT_LOAD: extern "C" fn() = at_load;
            // SAFETY: as above.
            #[unsafe(link_section = ".fini_array")]
            #[used]
            static AT_EXIT: extern "C" fn() = $exit;
        };
    };
}
