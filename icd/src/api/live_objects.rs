//! The extension `cl_ferrocl_live_objects`.

use ferrocl_runtime::handles::{self, Kind};

use super::prelude::*;

/// What `clGetLiveObjectsFERROCL` fills in: `cl_live_objects_ferrocl` of `include/cl_ferrocl.h`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct LiveObjects {
    pub sub_devices: u64,
    pub contexts: u64,
    pub command_queues: u64,
    pub memory_objects: u64,
    pub samplers: u64,
    pub programs: u64,
    pub kernels: u64,
    pub events: u64,
    pub memory_bytes: u64,
}

pub(crate) fn get(live: Room<u8>) -> Result {
    const { assert!(size_of::<LiveObjects>() == size_of::<[u64; Kind::COUNT + 1]>()) };
    require!(
        !live.is_null() && live.count() >= size_of::<LiveObjects>(),
        CL_INVALID_VALUE,
        "there is no room for the counts"
    );
    // The kinds are in the order of the fields.
    let fields = handles::live_counts().into_iter().chain([ferrocl_runtime::allocated_bytes()]);
    live.write_all(fields.flat_map(u64::to_ne_bytes).chain(std::iter::repeat(0)));
    Ok(())
}
