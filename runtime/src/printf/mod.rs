//! The host's side of `printf` in kernels. The output of one call is never interleaved with another's.

mod conversion;
mod format;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::sync::Mutex;

use clc_ir::Type;

use crate::sync::lock;

/// More output than this is written at once, so there is no limit to what a launch prints.
const BUFFER_BYTES: usize = 64 << 10;

/// Collects the output of one launch.
#[derive(Default)]
pub(crate) struct Printer {
    unwritten: Mutex<Vec<u8>>,
}

impl Printer {
    /// Must run before the command completes.
    pub(crate) fn flush(&self) {
        let mut unwritten = lock(&self.unwritten);
        if !unwritten.is_empty() {
            system::write_out(&std::mem::take(&mut *unwritten));
        }
    }

    /// The cells are the format's address and then the lanes of the arguments. `constants` holds the literals.
    pub(crate) fn print(&self, arguments: &[Type], cells: &[u64], constants: &[u8]) -> i32 {
        let string_at = |address| string_at(address, constants);
        let Some(format) = cells.first().and_then(|&address| string_at(address)) else { return -1 };
        let mut text = Vec::new();
        let sound = format::write(&mut text, &format, arguments, &cells[1..], &string_at);
        let mut unwritten = lock(&self.unwritten);
        unwritten.append(&mut text);
        if unwritten.len() >= BUFFER_BYTES {
            system::write_out(&unwritten);
            unwritten.clear();
        }
        if sound { 0 } else { -1 }
    }
}

/// The specification allows only literals, but programs also print strings from buffers.
fn string_at(address: u64, constants: &[u8]) -> Option<Cow<'_, [u8]>> {
    match constants.get(address.wrapping_sub(constants.as_ptr() as u64) as usize..) {
        Some(rest @ [_, ..]) => rest.split(|&byte| byte == 0).next().map(Cow::Borrowed),
        _ => system::read_string(address).map(Cow::Owned),
    }
}
