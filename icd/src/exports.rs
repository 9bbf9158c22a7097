//! The only symbols that the library exports: those that a loader looks up by name.

#![allow(non_snake_case)]

use std::ffi::{c_char, c_void};

use opencl_sys::{CL_INVALID_OPERATION, cl_int, cl_platform_id, cl_platform_info, cl_uint};

use crate::dispatch::{TABLE, extension_function};

/// # Safety
/// As for `clGetPlatformIDs`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clIcdGetPlatformIDsKHR(
    room: cl_uint,
    found: *mut cl_platform_id,
    count: *mut cl_uint,
) -> cl_int {
    // SAFETY: the caller's promise.
    TABLE.clGetPlatformIDs.map_or(CL_INVALID_OPERATION, |entry| unsafe { entry(room, found, count) })
}

/// # Safety
/// The pointers are valid as the specification demands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetPlatformInfo(
    platform: cl_platform_id,
    name: cl_platform_info,
    room: usize,
    value: *mut c_void,
    size: *mut usize,
) -> cl_int {
    // SAFETY: the caller's promise.
    TABLE.clGetPlatformInfo.map_or(CL_INVALID_OPERATION, |entry| unsafe { entry(platform, name, room, value, size) })
}

/// # Safety
/// `name` is null or a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetExtensionFunctionAddress(name: *const c_char) -> *mut c_void {
    // SAFETY: the caller's promise.
    unsafe { extension_function(name) }
}
