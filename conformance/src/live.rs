//! The driver's count of live objects, by its extension function.

use std::ffi::c_void;

pub use ferrocl::LiveObjects;

/// Counts the whole process, so call it in a child or a tool.
pub fn live_objects() -> LiveObjects {
    type Function = unsafe extern "C" fn(usize, &mut LiveObjects) -> i32;
    let address = crate::platform().extension_function(c"clGetLiveObjectsFERROCL");
    // SAFETY: include/cl_ferrocl.h gives the function this type.
    let function = unsafe { std::mem::transmute::<*mut c_void, Option<Function>>(address) };
    let mut live = LiveObjects::default();
    // SAFETY: the size is that of `live`.
    assert_eq!(unsafe { function.expect("the driver is not ferrocl")(size_of_val(&live), &mut live) }, 0);
    live
}
