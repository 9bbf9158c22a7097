//! The program and its libraries, as they lie in memory.

use std::ffi::{CStr, c_void};
use std::ops::Range;
use std::ptr::{null_mut, without_provenance};

use windows_sys::Win32::Foundation::HMODULE;
use windows_sys::Win32::System::Diagnostics::Debug::RtlCaptureStackBackTrace;
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT, GetModuleFileNameW,
    GetModuleHandleExW, GetProcAddress,
};
use windows_sys::Win32::System::ProcessStatus::{K32EnumProcessModules, K32GetModuleInformation, MODULEINFO};
use windows_sys::Win32::System::Threading::GetCurrentProcess;

const MOST_MODULES: usize = 2048;
const LONGEST_PATH: usize = 1 << 15;

pub(super) fn handle_at(address: usize, flags: u32) -> Option<HMODULE> {
    let (flags, mut module) = (flags | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, null_mut());
    // SAFETY: any address may be asked about, and the result is writable.
    (unsafe { GetModuleHandleExW(flags, without_provenance(address), &mut module) } != 0).then_some(module)
}

pub fn module_at(address: usize) -> Option<(String, usize)> {
    let (module, mut path) = (handle_at(address, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT)?, vec![0; LONGEST_PATH]);
    // SAFETY: the buffer has that much room.
    let length = unsafe { GetModuleFileNameW(module, path.as_mut_ptr(), path.len() as u32) };
    Some((String::from_utf16_lossy(&path[..length as usize]), address - module.addr()))
}

pub(crate) fn extent_of_module_at(address: usize) -> Option<Range<usize>> {
    let (module, mut info) = (handle_at(address, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT)?, MODULEINFO::default());
    // SAFETY: the structure is writable, and its size is given.
    let is_known =
        unsafe { K32GetModuleInformation(GetCurrentProcess(), module, &mut info, size_of_val(&info) as u32) };
    (is_known != 0).then(|| module.addr()..module.addr() + info.SizeOfImage as usize)
}

pub(crate) fn walk_stack(frames: &mut [*mut c_void]) -> usize {
    // SAFETY: the slice has room for that many.
    unsafe { RtlCaptureStackBackTrace(0, frames.len() as u32, frames.as_mut_ptr(), null_mut()).into() }
}

/// # Safety
/// `F` is a pointer to a function of its type.
pub unsafe fn exported<F>(name: &CStr) -> Option<F> {
    const { assert!(size_of::<F>() == size_of::<usize>()) };
    let mut modules = vec![null_mut(); MOST_MODULES];
    // SAFETY: the list's size is given, the name is a C string, and the caller vouches for the type.
    unsafe {
        K32EnumProcessModules(GetCurrentProcess(), modules.as_mut_ptr(), size_of_val(&modules[..]) as u32, &mut 0);
        let mut loaded = modules.into_iter().take_while(|module| !module.is_null());
        loaded
            .find_map(|module| GetProcAddress(module, name.as_ptr().cast()))
            .map(|found| std::mem::transmute_copy(&found))
    }
}
