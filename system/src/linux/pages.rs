//! Zeroed memory straight from the system, which gets it back on drop.

use std::ffi::c_int;
use std::io;
use std::ops::Range;

const HUGE_PAGE: usize = 2 << 20;

pub struct Pages {
    mapped: Range<usize>,
    pub(crate) usable: Range<usize>,
}

pub(super) fn page_bytes() -> usize {
    // SAFETY: `sysconf` has no precondition.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

impl Pages {
    /// The least that `for_bulk` puts on a huge page.
    pub const HUGE_FROM_BYTES: usize = (HUGE_PAGE * 8).div_ceil(9);

    pub fn new(bytes: usize) -> Option<Self> {
        let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        // SAFETY: a new mapping, at an address of the system's choice, touches nothing that exists.
        let start = unsafe { libc::mmap(std::ptr::null_mut(), bytes, access, kind, -1, 0) };
        let start = (start != libc::MAP_FAILED).then(|| start.expose_provenance())?;
        Some(Self { mapped: start..start + bytes, usable: start..start + bytes })
    }

    /// For memory that is likely to be touched all over, which a fault for each small page would make slow. It takes
    /// huge pages where they waste at most an eighth of its size, and if there is no such place, all its small pages at
    /// once. Kernels often read a little outside a buffer, so it has a margin on each side, which is free until touched.
    pub fn for_bulk(bytes: usize) -> Option<Self> {
        let page = page_bytes();
        let margin = (bytes / 8).clamp(32 << 10, HUGE_PAGE / 2).next_multiple_of(page);
        let huge_bytes = bytes.checked_add((bytes / 8).min(HUGE_PAGE / 2))? / HUGE_PAGE * HUGE_PAGE;
        let alignment = if huge_bytes > 0 { HUGE_PAGE } else { page };
        let inner_bytes = bytes.max(huge_bytes).checked_next_multiple_of(page)?;
        let mut pages = Self::new(inner_bytes.checked_add(2 * margin + alignment - page)?)?;
        let start = (pages.mapped.start + margin).next_multiple_of(alignment);
        pages.usable = start..start + bytes;
        // Where huge pages are the system's default, one would otherwise cover a margin.
        pages.advise(pages.mapped.clone(), libc::MADV_NOHUGEPAGE);
        if huge_bytes > 0 {
            pages.trim_to(start - margin..start + inner_bytes + margin);
            pages.advise(start..start + huge_bytes, libc::MADV_HUGEPAGE);
        } else {
            pages.advise(start..start + inner_bytes, libc::MADV_POPULATE_WRITE);
        }
        Some(pages)
    }

    /// For memory of which long runs will be touched.
    pub fn prefer_huge(&self) {
        self.advise(self.mapped.clone(), libc::MADV_HUGEPAGE);
    }

    /// Makes these offsets fault.
    pub(crate) fn forbid(&self, part: Range<usize>) -> bool {
        let start = std::ptr::with_exposed_provenance_mut(self.usable.start + part.start);
        // SAFETY: the part lies in this mapping, to which no reference exists.
        part.end <= self.bytes() && unsafe { libc::mprotect(start, part.len(), libc::PROT_NONE) } == 0
    }

    /// A system that refuses gives small pages as they are touched, which is only slower.
    fn advise(&self, part: Range<usize>, advice: c_int) {
        // SAFETY: the part lies in this mapping, and no advice that is given here changes its contents.
        unsafe { libc::madvise(std::ptr::with_exposed_provenance_mut(part.start), part.len(), advice) };
    }

    /// Gives back the address space around `kept`, which holds the usable part.
    fn trim_to(&mut self, kept: Range<usize>) {
        // SAFETY: both parts lie in this mapping, and nobody has been given their addresses.
        unsafe {
            if unmap(self.mapped.start..kept.start) {
                self.mapped.start = kept.start;
            }
            if unmap(kept.end..self.mapped.end) {
                self.mapped.end = kept.end;
            }
        }
    }
}

/// # Safety
/// The caller owns these pages, and nothing uses them afterwards.
unsafe fn unmap(part: Range<usize>) -> bool {
    // SAFETY: the caller's promise.
    !part.is_empty() && unsafe { libc::munmap(std::ptr::with_exposed_provenance_mut(part.start), part.len()) } == 0
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: this is the mapping's only owner.
        unsafe { unmap(self.mapped.clone()) };
    }
}

/// Copies between two addresses of this process. False if some of the memory is not there.
///
/// # Safety
/// The target's bytes may be overwritten.
pub unsafe fn copy_if_mapped(from: usize, to: usize, bytes: usize) -> bool {
    let [from, to] = [from, to]
        .map(|address| libc::iovec { iov_base: std::ptr::with_exposed_provenance_mut(address), iov_len: bytes });
    // SAFETY: the system checks both addresses, and the caller vouches for the target.
    let copied = unsafe { libc::process_vm_readv(libc::getpid(), &to, 1, &from, 1, 0) };
    if copied < 0 && io::Error::last_os_error().raw_os_error() != Some(libc::EFAULT) {
        // SAFETY: a sandbox forbids the call, which leaves the application's word that the memory is there.
        unsafe { to.iov_base.copy_from(from.iov_base, bytes) };
        return true;
    }
    copied == bytes as isize
}

/// Reads memory that may not be there.
pub(crate) struct Prober(io::PipeReader, io::PipeWriter);

impl Prober {
    pub fn new() -> Option<Self> {
        io::pipe().ok().map(|(reader, writer)| Self(reader, writer))
    }

    /// By way of a pipe, since sandboxes often forbid `process_vm_readv`, some on pain of death.
    pub fn read(&mut self, from: usize, piece: &mut [u8]) -> bool {
        let pipe = std::os::fd::AsRawFd::as_raw_fd(&self.1);
        // SAFETY: the system checks the address that it reads. The pipe is empty and has room, so the call does not block.
        let written = unsafe { libc::write(pipe, std::ptr::with_exposed_provenance(from), piece.len()) };
        written == piece.len() as isize && io::Read::read_exact(&mut self.0, piece).is_ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bulk_memory_has_margins_and_reserves_little_else() {
        for bytes in [128 << 10, (1 << 20) + 1, Pages::HUGE_FROM_BYTES, 2 << 20, 3 << 20, (63 << 20) + 5] {
            let pages = Pages::for_bulk(bytes).unwrap();
            let margins = [pages.usable.start - pages.mapped.start, pages.mapped.end - pages.usable.end];
            assert!(margins.iter().all(|&margin| margin >= 32 << 10), "{bytes}: {margins:?}");
            assert!(pages.bytes() == bytes && pages.mapped.len() <= bytes * 3 / 2 + 2 * page_bytes(), "{bytes}");
        }
    }
}
