//! The standard streams, which the driver shares with the application.

use std::ffi::{CStr, c_int, c_uint};
use std::fmt::Display;
use std::io::{IsTerminal, Write};

use windows_sys::Win32::System::LibraryLoader::{GetModuleHandleA, GetProcAddress};

/// Of `FILE` in msvcrt.dll.
const OLD_STREAM_BYTES: usize = 48;

/// # Safety
/// `F` is a pointer to a function of its type.
unsafe fn function_of<F>(library: &CStr, name: &CStr) -> Option<F> {
    // SAFETY: both names are C strings, and the caller vouches for the type.
    unsafe {
        let module = Some(GetModuleHandleA(library.as_ptr().cast())).filter(|module| !module.is_null())?;
        GetProcAddress(module, name.as_ptr().cast()).map(|found| std::mem::transmute_copy(&found))
    }
}

/// Each C library has a `stdout` of its own, and the application may use any that is loaded.
fn flush_c_streams() {
    type Flush = unsafe extern "C" fn(*mut u8) -> c_int;
    // SAFETY: the functions have these types, and each library is given its own stream.
    unsafe {
        for library in [c"ucrtbase.dll", c"ucrtbased.dll"] {
            let stream = function_of::<unsafe extern "C" fn(c_uint) -> *mut u8>(library, c"__acrt_iob_func");
            stream.zip(function_of::<Flush>(library, c"fflush")).map(|(stream, flush)| flush(stream(1)));
        }
        let streams = function_of::<unsafe extern "C" fn() -> *mut u8>(c"msvcrt.dll", c"__iob_func");
        let flush = function_of::<Flush>(c"msvcrt.dll", c"fflush");
        streams.zip(flush).map(|(streams, flush)| flush(streams().add(OLD_STREAM_BYTES)));
    }
}

/// Writes after what the application has printed on C's `stdout`. A closed stream is no reason to fail.
pub fn write_out(bytes: &[u8]) {
    flush_c_streams();
    let mut out = std::io::stdout().lock();
    // A console takes only text.
    let text = out.is_terminal().then(|| String::from_utf8_lossy(bytes));
    let _ = out.write_all(text.as_ref().map_or(bytes, |text| text.as_bytes())).and_then(|()| out.flush());
}

pub fn warn(message: impl Display) {
    let _ = std::io::stderr().write_all(format!("ferrocl: {message}\n").as_bytes());
}
