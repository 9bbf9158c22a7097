//! Executable memory, which is never writable and executable at once.

use std::io;

use memmap2::{Mmap, MmapOptions};

/// Pages of its own, given back to the system when it is dropped.
pub(super) struct CodeMemory(Mmap);

impl CodeMemory {
    pub fn new(code: &[u8]) -> io::Result<Self> {
        // Populating takes one system call instead of a fault for each page.
        let mut pages = MmapOptions::new().len(code.len().max(1)).populate().map_anon()?;
        pages[..code.len()].copy_from_slice(code);
        let pages = pages.make_exec()?;
        synchronise_instruction_cache(&pages);
        Ok(Self(pages))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}

#[cfg(target_arch = "x86_64")]
fn synchronise_instruction_cache(_code: &[u8]) {}

#[cfg(not(target_arch = "x86_64"))]
fn synchronise_instruction_cache(code: &[u8]) {
    unsafe extern "C" {
        fn __clear_cache(start: *const u8, end: *const u8);
    }
    let range = code.as_ptr_range();
    // SAFETY: the range is mapped and readable, and this function of libgcc_s changes nothing in it.
    unsafe { __clear_cache(range.start, range.end) }
}
