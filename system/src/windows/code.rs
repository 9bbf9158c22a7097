//! Executable memory. No page is ever writable and executable at once.

use std::io;
use std::ops::Range;

use windows_sys::Win32::System::Diagnostics::Debug::{
    FlushInstructionCache, IMAGE_RUNTIME_FUNCTION_ENTRY, RtlAddFunctionTable, RtlDeleteFunctionTable,
};
use windows_sys::Win32::System::Memory::{PAGE_EXECUTE_READ, VirtualProtect};
use windows_sys::Win32::System::Threading::GetCurrentProcess;

use crate::{Convention, Pages};

pub const CONVENTION: Convention = Convention::Windows;

pub struct CodeMemory {
    pages: Pages,
    /// The address of its function table, once that is registered.
    table: Option<usize>,
}

impl CodeMemory {
    pub fn new(code: &[u8]) -> io::Result<Self> {
        let memory = Self { pages: Pages::new(code.len()).ok_or_else(io::Error::last_os_error)?, table: None };
        let start = std::ptr::with_exposed_provenance_mut::<u8>(memory.pages.address());
        // SAFETY: the pages are writable, as long as the code, and nothing refers to them.
        unsafe {
            start.copy_from(code.as_ptr(), code.len());
            if VirtualProtect(start.cast(), code.len(), PAGE_EXECUTE_READ, &mut 0) == 0 {
                return Err(io::Error::last_os_error());
            }
            FlushInstructionCache(GetCurrentProcess(), start.cast(), code.len());
        }
        crate::processor::publish_instructions(memory.bytes());
        Ok(memory)
    }

    /// Lets exceptions, debuggers and profilers pass through the code. `table` is where that has its function table.
    pub fn register_frames(&mut self, table: Range<usize>) {
        let table = &self.bytes()[table];
        let (start, count) = (table.as_ptr(), table.len() / size_of::<IMAGE_RUNTIME_FUNCTION_ENTRY>());
        // SAFETY: the table lies in these pages, and is taken away before they are.
        let is_added = unsafe { RtlAddFunctionTable(start.cast(), count as u32, self.pages.address() as _) };
        self.table = is_added.then(|| start.expose_provenance());
    }

    /// There is no `perf` here.
    pub fn show_to_profiler(&mut self, _map_lines: &str, _elf: &[u8], _offset: usize) {}

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the pages are readable and unchanging for as long as `self` lives.
        unsafe {
            std::slice::from_raw_parts(std::ptr::with_exposed_provenance(self.pages.address()), self.pages.bytes())
        }
    }
}

impl Drop for CodeMemory {
    fn drop(&mut self) {
        if let Some(table) = self.table {
            // SAFETY: it is the table that was added.
            unsafe { RtlDeleteFunctionTable(std::ptr::with_exposed_provenance(table)) };
        }
    }
}
