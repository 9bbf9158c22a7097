//! The standard streams, which the driver shares with the application.

use std::fmt::Display;
use std::fs::File;
use std::io::Write;
use std::mem::ManuallyDrop;
use std::os::fd::FromRawFd;

unsafe extern "C" {
    static mut stdout: *mut libc::FILE;
}

/// Goes through C's `stdout`, so that what the application printed earlier comes out earlier.
pub(crate) fn write_out(bytes: &[u8]) {
    // SAFETY: `stdout` is the C library's own stream, which locks itself, and the bytes are a live slice.
    unsafe {
        libc::fwrite(bytes.as_ptr().cast(), 1, bytes.len(), stdout);
        libc::fflush(stdout);
    }
}

/// Writes a message to stderr in one piece. A closed stderr is no reason to fail.
pub fn warn(message: impl Display) {
    // Rust's own stderr has a lock, which a child of `fork` could find taken.
    // SAFETY: the descriptor is only borrowed, as the file is never dropped.
    let mut stderr = ManuallyDrop::new(unsafe { File::from_raw_fd(libc::STDERR_FILENO) });
    let _ = stderr.write_all(format!("ferrocl: {message}\n").as_bytes());
}
