//! Executable memory. No mapping is ever writable and executable at once.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use libc::{MAP_ANONYMOUS, MAP_FAILED, MAP_POPULATE, MAP_PRIVATE, MAP_SHARED, PROT_EXEC, PROT_READ, PROT_WRITE};
use libc::{c_int, c_void};

use crate::Convention;

pub const CONVENTION: Convention = Convention::Unix;

/// A readable mapping of its own, given back to the system when it is dropped.
pub struct CodeMemory {
    start: *mut c_void,
    len: usize,
}

// SAFETY: it owns its mapping, which nothing writes once `new` has returned.
unsafe impl Send for CodeMemory {}
// SAFETY: as above.
unsafe impl Sync for CodeMemory {}

impl CodeMemory {
    pub fn new(code: &[u8]) -> io::Result<Self> {
        // Populating takes one system call instead of a fault for each page.
        let mut memory = Self::map(code.len(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_POPULATE)?;
        // SAFETY: the mapping is writable, and as long as the code.
        unsafe { memory.start.copy_from(code.as_ptr().cast(), code.len()) };
        if memory.protect(PROT_READ | PROT_EXEC).is_err() {
            memory = Self::born_executable(code)?;
        }
        crate::processor::publish_instructions(memory.bytes());
        Ok(memory)
    }

    /// For a process in which no mapping may gain execution. The code goes in through a second view of the same pages,
    /// which takes no descriptor. That view is gone on return, so nothing writes the pages that a `fork` shares.
    fn born_executable(code: &[u8]) -> io::Result<Self> {
        let memory = Self::map(code.len(), PROT_READ | PROT_EXEC, MAP_SHARED)?;
        // SAFETY: with an old length of 0, a shared mapping stays as it is and is mapped again at a free address.
        let mut view =
            Self::own(unsafe { libc::mremap(memory.start, 0, memory.len, libc::MREMAP_MAYMOVE) }, memory.len)?;
        view.protect(PROT_READ | PROT_WRITE)?;
        // SAFETY: the view is writable, and as long as the code.
        unsafe { view.start.copy_from(code.as_ptr().cast(), code.len()) };
        Ok(memory)
    }

    /// `table` is where the code has its function table for Windows. Nothing here unwinds through generated code.
    pub fn register_frames(&mut self, _table: Range<usize>) {}

    /// Leaves the files that `perf` reads: lines for its map, and an ELF file that has the code at `offset`. Code that is
    /// mapped from a file has its lines and its frames read from there. A refusal changes nothing.
    pub fn show_to_profiler(&mut self, map_lines: &str, elf: &[u8], offset: usize) {
        static COUNT: AtomicU64 = AtomicU64::new(1);
        // `perf` fixes the path. Anyone can write to that folder, so a link there is not followed.
        let path = format!("/tmp/perf-{}.map", std::process::id());
        let map = OpenOptions::new().create(true).append(true).custom_flags(libc::O_NOFOLLOW).open(path);
        let _ = map.and_then(|mut map| map.write_all(map_lines.as_bytes()));
        let name = format!("ferrocl-{}-{}.elf", std::process::id(), COUNT.fetch_add(1, Relaxed));
        if let Ok(mut file) = File::create_new(std::env::temp_dir().join(name))
            && file.write_all(elf).is_ok()
        {
            let (protection, flags) = (PROT_READ | PROT_EXEC, MAP_PRIVATE | libc::MAP_FIXED);
            // SAFETY: the mapping is ours, and nothing refers to it.
            unsafe { libc::mmap(self.start, self.len, protection, flags, file.as_raw_fd(), offset as libc::off_t) };
        }
    }

    fn map(len: usize, protection: c_int, flags: c_int) -> io::Result<Self> {
        // SAFETY: the system picks a free address.
        Self::own(unsafe { libc::mmap(std::ptr::null_mut(), len, protection, flags | MAP_ANONYMOUS, -1, 0) }, len)
    }

    fn own(start: *mut c_void, len: usize) -> io::Result<Self> {
        if start == MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(Self { start, len }) }
    }

    fn protect(&mut self, protection: c_int) -> io::Result<()> {
        // SAFETY: the mapping is ours, and nothing refers to it.
        let failed = unsafe { libc::mprotect(self.start, self.len, protection) } != 0;
        if failed { Err(io::Error::last_os_error()) } else { Ok(()) }
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the mapping is readable and unchanging for as long as `self` lives.
        unsafe { std::slice::from_raw_parts(self.start.cast(), self.len) }
    }
}

impl Drop for CodeMemory {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and nothing refers to it.
        unsafe { libc::munmap(self.start, self.len) };
    }
}
