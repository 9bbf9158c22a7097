//! The program and its libraries, as they lie in memory.

use std::ffi::{CStr, c_int, c_void};
use std::ops::Range;

/// A part of a file in memory.
struct MappedFile {
    addresses: Range<usize>,
    file_offset: usize,
    path: String,
}

fn mapping_at(address: usize) -> Option<MappedFile> {
    let parse = |line: &str| {
        let hex = |text| usize::from_str_radix(text, 16).ok();
        let mut fields = line.splitn(6, ' ');
        let (start, end) = fields.next()?.split_once('-')?;
        Some(MappedFile {
            addresses: hex(start)?..hex(end)?,
            file_offset: hex(fields.nth(1)?)?,
            path: fields.nth(2)?.trim().into(),
        })
    };
    // A file's name need not be UTF-8.
    let maps = std::fs::read("/proc/self/maps").ok()?;
    String::from_utf8_lossy(&maps).lines().filter_map(parse).find(|mapping| mapping.addresses.contains(&address))
}

/// The file that holds some code, and the offset there.
pub fn module_at(address: usize) -> Option<(String, usize)> {
    mapping_at(address).map(|mapping| (mapping.path, address - mapping.addresses.start + mapping.file_offset))
}

/// It covers at least the module's code.
pub(crate) fn extent_of_module_at(address: usize) -> Option<Range<usize>> {
    mapping_at(address).map(|mapping| mapping.addresses)
}

/// Gives the number of return addresses that it has stored.
pub(crate) fn walk_stack(frames: &mut [*mut c_void]) -> usize {
    // SAFETY: the slice has room for that many.
    unsafe { libc::backtrace(frames.as_mut_ptr(), frames.len() as c_int) as usize }
}

/// A function that the program or one of its libraries exports.
///
/// # Safety
/// `F` is a pointer to a function of its type.
pub unsafe fn exported<F>(name: &CStr) -> Option<F> {
    const { assert!(size_of::<F>() == size_of::<usize>()) };
    // SAFETY: the name is a C string, and the caller vouches for the type.
    unsafe {
        let address = libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr());
        (!address.is_null()).then(|| std::mem::transmute_copy(&address))
    }
}
