//! The platform and its extension functions.

use std::ffi::c_void;

use opencl_sys::cl_icd::cl_icd_dispatch;

use super::prelude::*;
use crate::dispatch::{GET_LIVE_OBJECTS, TABLE};

pub(super) const NAME: &str = "ferrocl";
pub(super) const PROFILE: &str = "FULL_PROFILE";
pub(super) const VERSION: &str = concat!("OpenCL 1.2 ferrocl ", env!("CARGO_PKG_VERSION"));

/// Like every object, it begins with the address of the dispatch table.
static PLATFORM: &cl_icd_dispatch = &TABLE;

/// Only `Id<Platform>` uses it.
pub(crate) struct Platform;

pub(crate) fn handle() -> Handle {
    Handle((&raw const PLATFORM).expose_provenance())
}

/// Null means this platform too.
pub(super) fn check(platform: Handle) -> Result {
    require!(platform == handle() || platform.0 == 0, CL_INVALID_PLATFORM, "{:#x} is not this platform", platform.0);
    Ok(())
}

pub(super) fn extensions() -> String {
    format!("cl_khr_icd {} cl_ferrocl_live_objects", ferrocl_runtime::EXTENSIONS.join(" "))
}

/// The rule for calls that return a list and its length.
pub(super) fn check_room(list: Room<Handle>, count: Out<cl_uint>) -> Result {
    require!(list.count() > 0 || list.is_null(), CL_INVALID_VALUE, "the list has room for no entry");
    require!(!list.is_null() || !count.is_null(), CL_INVALID_VALUE, "neither the list nor its length is asked for");
    Ok(())
}

/// Every other call needs a handle that comes from this one.
pub(crate) fn get_ids(platforms: Room<Handle>, count: Out<cl_uint>) -> Result {
    ferrocl_runtime::start((&raw const TABLE).expose_provenance());
    check_room(platforms, count)?;
    platforms.write_all([handle()]);
    count.write(1);
    Ok(())
}

pub(crate) fn get_info(platform: Id<Platform>, name: cl_platform_info, query: Query) -> Result {
    check(platform.0)?;
    match name {
        CL_PLATFORM_PROFILE => query.text(PROFILE),
        CL_PLATFORM_VERSION => query.text(VERSION),
        CL_PLATFORM_NAME | CL_PLATFORM_VENDOR => query.text(NAME),
        CL_PLATFORM_EXTENSIONS => query.text(extensions()),
        CL_PLATFORM_ICD_SUFFIX_KHR => query.text("FERROCL"),
        _ => query.unknown(name),
    }
}

/// The compiler keeps nothing between builds.
pub(crate) fn unload_compiler(platform: Id<Platform>) -> Result {
    require!(platform.0.0 != 0, CL_INVALID_PLATFORM, "the platform is null");
    check(platform.0)
}

pub(crate) fn extension_function(name: Text) -> *mut c_void {
    let function = match name.bytes() {
        Some(b"clIcdGetPlatformIDsKHR") => TABLE.clGetPlatformIDs.map(|function| function as *mut c_void),
        // Some loaders find this one so.
        Some(b"clGetPlatformInfo") => TABLE.clGetPlatformInfo.map(|function| function as *mut c_void),
        Some(b"clGetLiveObjectsFERROCL") => GET_LIVE_OBJECTS.map(|function| function as *mut c_void),
        _ => None,
    };
    function.unwrap_or_default()
}
