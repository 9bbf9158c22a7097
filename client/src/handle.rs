//! Owned references to OpenCL objects, and calls through their dispatch table.

use std::ffi::c_void;

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::cl_int;

use crate::{Result, check};

type Release = Option<unsafe extern "C" fn(*mut c_void) -> cl_int>;

/// One reference to an object, released on drop.
pub struct Handle {
    raw: *mut c_void,
    release: Release,
}

// SAFETY: OpenCL objects belong to no thread.
unsafe impl Send for Handle {}
// SAFETY: every entry point but clSetKernelArg is thread-safe, and `Kernel` is not `Sync`.
unsafe impl Sync for Handle {}

impl Handle {
    /// Takes over a reference.
    ///
    /// # Safety
    /// `raw` is a live object, and `release` is the entry point that releases its type.
    pub unsafe fn new(raw: *mut c_void, release: Release) -> Self {
        Self { raw, release }
    }

    /// Takes over what `create` returns, unless it stores an error.
    ///
    /// # Safety
    /// As for `new`.
    pub(crate) unsafe fn create(
        call: &str,
        release: Release,
        create: impl FnOnce(&mut cl_int) -> *mut c_void,
    ) -> Result<Self> {
        let mut status = 0;
        let raw = create(&mut status);
        check(status, call).map(|()| Self { raw, release })
    }

    pub fn raw(&self) -> *mut c_void {
        self.raw
    }

    pub(crate) fn table(&self) -> &'static cl_icd_dispatch {
        // SAFETY: the object is live.
        unsafe { table_of(self.raw) }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            // SAFETY: this is the reference that the constructor took over.
            unsafe { release(self.raw) };
        }
    }
}

/// # Safety
/// `object` comes from an ICD, so its first word points at a table that lasts as long as the process.
pub(crate) unsafe fn table_of(object: *mut c_void) -> &'static cl_icd_dispatch {
    // SAFETY: the caller's promise.
    unsafe { &**object.cast::<*const cl_icd_dispatch>() }
}

/// Set if calls are to go through one.
pub(crate) static LOADER: std::sync::OnceLock<libloading::Library> = std::sync::OnceLock::new();

/// For `entry!`: the loader's function for a slot, if there is one.
#[doc(hidden)]
#[inline]
pub fn by_loader<F: Copy>(slot: F, name: &str) -> F {
    // SAFETY: a loader's function has the type of the slot of the same name.
    LOADER.get().and_then(|loader| unsafe { loader.get::<F>(name.as_bytes()) }.ok()).map_or(slot, |function| *function)
}

/// The function in a slot of a dispatch table: `entry!(table, clFinish)(queue)`.
#[macro_export]
macro_rules! entry {
    ($table:expr, $name:ident) => {
        $crate::by_loader($table.$name.expect(concat!("the driver has no ", stringify!($name))), stringify!($name))
    };
}

/// Calls an entry point that returns a status, and names it in the error.
macro_rules! checked {
    ($table:expr, $name:ident($($argument:expr),* $(,)?)) => {
        $crate::check($crate::entry!($table, $name)($($argument),*), stringify!($name))
    };
}

/// Calls an entry point that returns an object; its last argument, the status, is added here.
macro_rules! created {
    ($table:expr, $name:ident($($argument:expr),* $(,)?), $release:ident) => {
        $crate::Handle::create(stringify!($name), $table.$release, |status| {
            $crate::entry!($table, $name)($($argument,)* status)
        })
    };
}

pub(crate) use {checked, created};
