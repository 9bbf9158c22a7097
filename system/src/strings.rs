//! Text that comes from outside, and need not be UTF-8.

use std::ffi::OsString;
use std::path::Path;

use crate::os::pages::Prober;
use crate::text_of_bytes;

/// A longer string is cut off.
const MAX_STRING_BYTES: usize = 1 << 20;
/// Divides the size of a page, so an aligned piece is readable whole or not at all.
const PIECE_BYTES: usize = 256;

/// The bytes up to a NUL or to unreadable memory. The system does the reading, so a wild pointer cannot fault.
pub fn read_string(address: u64) -> Option<Vec<u8>> {
    let (mut prober, mut string) = (Prober::new()?, Vec::new());
    while string.len() < MAX_STRING_BYTES {
        let from = (address as usize).wrapping_add(string.len());
        let mut piece = [0u8; PIECE_BYTES];
        let piece = &mut piece[from % PIECE_BYTES..];
        if !prober.read(from, piece) {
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

/// Replaces each `%p`.
pub fn with_process_id(pattern: &Path) -> OsString {
    let mut path = Vec::new();
    for chunk in pattern.as_os_str().as_encoded_bytes().utf8_chunks() {
        path.extend(chunk.valid().replace("%p", &std::process::id().to_string()).bytes());
        path.extend(chunk.invalid());
    }
    text_of_bytes(&path)
}
