//! Clocks, the environment's text, loading and exit.

use std::ffi::OsString;
use std::time::Duration;

use windows_sys::Win32::Foundation::FILETIME;
use windows_sys::Win32::System::LibraryLoader::GET_MODULE_HANDLE_EX_FLAG_PIN;
use windows_sys::Win32::System::Performance::{QueryPerformanceCounter, QueryPerformanceFrequency};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, GetProcessTimes};

pub fn now() -> u64 {
    let (mut ticks, mut rate) = (0, 0);
    // SAFETY: both results are writable.
    unsafe { (QueryPerformanceCounter(&mut ticks), QueryPerformanceFrequency(&mut rate)) };
    let (ticks, rate) = (ticks as u64, rate as u64);
    ticks / rate * 1_000_000_000 + ticks % rate * 1_000_000_000 / rate
}

pub fn processor_time() -> Duration {
    let [mut created, mut ended, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: the results are writable.
    unsafe { GetProcessTimes(GetCurrentProcess(), &mut created, &mut ended, &mut kernel, &mut user) };
    let ticks = |time: FILETIME| u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
    Duration::from_nanos(100 * (ticks(kernel) + ticks(user)))
}

pub fn text_of_bytes(bytes: &[u8]) -> OsString {
    String::from_utf8_lossy(bytes).into_owned().into()
}

/// `ExitProcess` stops them first, and then runs the destructors of libraries, which may call the driver.
#[inline]
pub fn threads_are_gone() -> bool {
    #[link(name = "ntdll", kind = "raw-dylib")]
    unsafe extern "system" {
        safe fn RtlDllShutdownInProgress() -> u8;
    }
    RtlDllShutdownInProgress() != 0
}

/// For `hooks!`. Threads and handles outlive a `FreeLibrary`, so the library stays.
pub fn on_load(at_exit: extern "C" fn()) {
    super::modules::handle_at(at_exit as usize, GET_MODULE_HANDLE_EX_FLAG_PIN);
    // SAFETY: the handler is a safe function of a library that is never unloaded.
    unsafe { libc::atexit(at_exit) };
}

/// A library's own `atexit` handlers run when it is detached, after the destructors of the program's static objects.
#[macro_export]
macro_rules! hooks {
    (fork: $fork:expr, exit: $exit:expr) => {
        const _: () = {
            extern "C" fn at_load() {
                let _there_is_no_fork: [extern "C" fn(); 3] = $fork;
                $crate::on_load($exit);
            }
            // SAFETY: the section holds functions that take nothing, and this is a safe one.
            #[unsafe(link_section = ".CRT$XCU")]
            #[used]
            static AT_LOAD: extern "C" fn() = at_load;
        };
    };
}
