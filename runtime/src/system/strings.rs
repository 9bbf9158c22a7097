//! Reads a string at an address that a kernel gave, and that may be wild.

/// A longer string is cut off.
const MAX_STRING_BYTES: usize = 1 << 20;
/// Divides the size of a page, so an aligned piece is readable whole or not at all.
const PIECE_BYTES: usize = 256;

/// The bytes up to a NUL or to unreadable memory. The system does the reading, so a wild pointer cannot fault.
pub(crate) fn read_string(address: u64) -> Option<Vec<u8>> {
    let mut string = Vec::new();
    while string.len() < MAX_STRING_BYTES {
        let from = (address as usize).wrapping_add(string.len());
        let mut piece = [0u8; PIECE_BYTES];
        let piece = &mut piece[from % PIECE_BYTES..];
        let local = libc::iovec { iov_base: piece.as_mut_ptr().cast(), iov_len: piece.len() };
        let remote = libc::iovec { iov_base: from as *mut libc::c_void, iov_len: piece.len() };
        // SAFETY: only `piece` is written, and the system checks the address that it reads.
        let read = unsafe { libc::process_vm_readv(libc::getpid(), &local, 1, &remote, 1, 0) };
        if read != piece.len() as isize {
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
