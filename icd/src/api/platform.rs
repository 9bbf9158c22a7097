//! The platform and its extension functions.

use ferrocl_runtime::Language;
use opencl_sys::cl_icd::cl_icd_dispatch;

use super::prelude::*;
use crate::dispatch::TABLE;

pub(super) const NAME: &str = "ferrocl";
pub(super) const PROFILE: &str = "FULL_PROFILE";
/// Those of a later device that kernels see nothing of.
const LATER_EXTENSIONS: &[&str] = &[
    "cl_intel_global_variable_access",
    "cl_intel_unified_shared_memory",
    "cl_khr_create_command_queue",
    "cl_khr_device_uuid",
    "cl_khr_expect_assume",
    "cl_khr_extended_versioning",
    "cl_khr_il_program",
    "cl_khr_spirv_linkonce_odr",
    "cl_khr_spirv_no_integer_wrap_decoration",
    "cl_khr_spirv_queries",
    "cl_khr_suggested_local_work_size",
];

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

pub(super) fn version() -> String {
    format!("OpenCL {} ferrocl {}", settings().version_text(), env!("CARGO_PKG_VERSION"))
}

/// A `cl_version` from a number such as 120.
pub(super) const fn packed(version: u32) -> cl_version {
    make_version(version / 100, version / 10 % 10, 0)
}

pub(super) fn versioned_extensions() -> impl Iterator<Item = Named> {
    let (language, later) =
        if settings().is_later() { (Language::Extended, LATER_EXTENSIONS) } else { (Language::Original, &[][..]) };
    let names = ["cl_khr_icd"]
        .into_iter()
        .chain(language.extensions())
        .chain(later.iter().copied())
        .chain(["cl_ferrocl_live_objects"]);
    names.map(|name| Named(name, packed(if name == "cl_khr_integer_dot_product" { 200 } else { 100 })))
}

pub(super) fn extensions() -> String {
    Vec::from_iter(versioned_extensions().map(|Named(name, _)| name)).join(" ")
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
        CL_PLATFORM_VERSION => query.text(version()),
        CL_PLATFORM_NAME | CL_PLATFORM_VENDOR => query.text(NAME),
        CL_PLATFORM_EXTENSIONS => query.text(extensions()),
        CL_PLATFORM_ICD_SUFFIX_KHR => query.text("FERROCL"),
        _ if !settings().is_later() => query.unknown(name),
        CL_PLATFORM_NUMERIC_VERSION => query.value(packed(settings().version)),
        CL_PLATFORM_EXTENSIONS_WITH_VERSION => query.list(versioned_extensions()),
        CL_PLATFORM_HOST_TIMER_RESOLUTION => query.value::<cl_ulong>(1),
        _ => query.unknown(name),
    }
}

/// The compiler keeps nothing between builds.
pub(crate) fn unload_compiler(platform: Id<Platform>) -> Result {
    require!(platform.0.0 != 0, CL_INVALID_PLATFORM, "the platform is null");
    check(platform.0)
}
