//! The standard streams, which the driver shares with the application.

use std::fmt::Display;
use std::io::{Error, ErrorKind};
use std::os::fd::RawFd;

unsafe extern "C" {
    static mut stdout: *mut libc::FILE;
    fn flockfile(stream: *mut libc::FILE);
    fn funlockfile(stream: *mut libc::FILE);
}

/// Writes after what the application has printed on C's `stdout`, but past the stream, to its descriptor. A stream takes
/// either bytes or wide characters for good, and which is the application's choice.
pub fn write_out(bytes: &[u8]) {
    // SAFETY: `stdout` is the C library's own stream, whose lock is recursive, and the bytes are a live slice.
    unsafe {
        let stream = stdout;
        flockfile(stream);
        libc::fflush(stream);
        match libc::fileno(stream) {
            descriptor @ 0.. => write_all(descriptor, bytes),
            // A stream in memory has none.
            _ => {
                libc::fwrite(bytes.as_ptr().cast(), 1, bytes.len(), stream);
                libc::fflush(stream);
            }
        }
        funlockfile(stream);
    }
}

/// Waits for a descriptor that the application has made non-blocking. A closed one is no reason to fail.
fn write_all(descriptor: RawFd, mut bytes: &[u8]) {
    while !bytes.is_empty() {
        // SAFETY: the bytes are a live slice.
        match unsafe { libc::write(descriptor, bytes.as_ptr().cast(), bytes.len()) } {
            0 => return,
            written @ 1.. => bytes = &bytes[written as usize..],
            _ => match Error::last_os_error().kind() {
                ErrorKind::Interrupted => {}
                ErrorKind::WouldBlock => {
                    // SAFETY: the list has one entry.
                    unsafe {
                        libc::poll(&mut libc::pollfd { fd: descriptor, events: libc::POLLOUT, revents: 0 }, 1, -1)
                    };
                }
                _ => return,
            },
        }
    }
}

/// Writes a message to stderr in one piece.
pub fn warn(message: impl Display) {
    // Rust's own stderr has a lock, which a child of `fork` could find taken.
    write_all(libc::STDERR_FILENO, format!("ferrocl: {message}\n").as_bytes());
}
