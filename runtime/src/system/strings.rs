//! Reads a string at an address that a kernel gave, and that may be wild.

use std::io::{PipeReader, PipeWriter, Read};
use std::os::fd::AsRawFd;

/// A longer string is cut off.
const MAX_STRING_BYTES: usize = 1 << 20;
/// Divides the size of a page, so an aligned piece is readable whole or not at all.
const PIECE_BYTES: usize = 256;

/// The bytes up to a NUL or to unreadable memory. The system does the reading, so a wild pointer cannot fault.
pub(crate) fn read_string(address: u64) -> Option<Vec<u8>> {
    let (pipe, mut string) = (std::io::pipe().ok()?, Vec::new());
    while string.len() < MAX_STRING_BYTES {
        let from = (address as usize).wrapping_add(string.len());
        let mut piece = [0u8; PIECE_BYTES];
        let piece = &mut piece[from % PIECE_BYTES..];
        if !copy_through(&pipe, from, piece) {
            return Some(string).filter(|string| !string.is_empty());
        }
        let end = piece.iter().position(|&byte| byte == 0);
        string.extend_from_slice(&piece[..end.unwrap_or(piece.len())]);
        if end.is_some() {
            break;
        }
    }
    Some(string)
}

/// By way of a pipe, since sandboxes often forbid `process_vm_readv`, some on pain of death.
fn copy_through((reader, writer): &(PipeReader, PipeWriter), from: usize, piece: &mut [u8]) -> bool {
    // SAFETY: the system checks the address that it reads. The pipe is empty and has room, so the call does not block.
    let written = unsafe { libc::write(writer.as_raw_fd(), std::ptr::with_exposed_provenance(from), piece.len()) };
    written == piece.len() as isize && (&*reader).read_exact(piece).is_ok()
}
