//! Zeroed memory straight from the system, which gets it back on drop.

use std::ops::Range;
use std::ptr::{null, null_mut, with_exposed_provenance, with_exposed_provenance_mut};

use windows_sys::Win32::System::Diagnostics::Debug::ReadProcessMemory;
use windows_sys::Win32::System::Memory::{
    MEM_COMMIT, MEM_RELEASE, MEM_RESERVE, PAGE_NOACCESS, PAGE_READWRITE, VirtualAlloc, VirtualFree, VirtualProtect,
};
use windows_sys::Win32::System::Threading::GetCurrentProcess;

pub struct Pages {
    allocation: usize,
    pub(crate) usable: Range<usize>,
}

impl Pages {
    /// Large pages take a privilege that few users have.
    pub const HUGE_FROM_BYTES: usize = usize::MAX;

    pub fn new(bytes: usize) -> Option<Self> {
        // SAFETY: a new allocation, at an address of the system's choice, touches nothing that exists.
        let start =
            unsafe { VirtualAlloc(null(), bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE) }.expose_provenance();
        (start != 0).then(|| Self { allocation: start, usable: start..start + bytes })
    }

    pub fn for_bulk(bytes: usize) -> Option<Self> {
        let margin = (bytes / 8).clamp(32 << 10, 1 << 20).next_multiple_of(4096);
        let mut pages = Self::new(bytes.checked_add(2 * margin)?)?;
        pages.usable = pages.allocation + margin..pages.allocation + margin + bytes;
        Some(pages)
    }

    pub fn prefer_huge(&self) {}

    pub(crate) fn forbid(&self, part: Range<usize>) -> bool {
        let start = with_exposed_provenance(self.usable.start + part.start);
        // SAFETY: the part lies in this allocation, to which no reference exists.
        part.end <= self.bytes() && unsafe { VirtualProtect(start, part.len(), PAGE_NOACCESS, &mut 0) } != 0
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: this is the allocation's only owner.
        unsafe { VirtualFree(with_exposed_provenance_mut(self.allocation), 0, MEM_RELEASE) };
    }
}

/// # Safety
/// The target's bytes may be overwritten.
pub unsafe fn copy_if_mapped(from: usize, to: usize, bytes: usize) -> bool {
    let (from, to) = (with_exposed_provenance(from), with_exposed_provenance_mut(to));
    // SAFETY: the system checks both addresses, and the caller vouches for the target.
    bytes == 0 || unsafe { ReadProcessMemory(GetCurrentProcess(), from, to, bytes, null_mut()) } != 0
}

pub(crate) struct Prober;

impl Prober {
    pub fn new() -> Option<Self> {
        Some(Self)
    }

    pub fn read(&mut self, from: usize, piece: &mut [u8]) -> bool {
        // SAFETY: the target is the caller's slice.
        unsafe { copy_if_mapped(from, piece.as_mut_ptr().expose_provenance(), piece.len()) }
    }
}
