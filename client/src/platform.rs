//! Finding a driver's platform and device, as a loader does.

use std::ffi::{CStr, c_char, c_void};
use std::path::Path;
use std::ptr::null_mut;

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;

use crate::handle::{checked, table_of};
use crate::{Answer, Result, check, entry, query};

type GetAddress = unsafe extern "C" fn(*const c_char) -> *mut c_void;
type GetPlatforms = unsafe extern "C" fn(cl_uint, *mut cl_platform_id, *mut cl_uint) -> cl_int;

/// A driver's first platform, with its first device.
#[derive(Clone, Copy)]
pub struct Platform {
    raw: cl_platform_id,
    device: cl_device_id,
}

// SAFETY: platforms and root devices never change and belong to no thread.
unsafe impl Send for Platform {}
// SAFETY: as above.
unsafe impl Sync for Platform {}

impl Platform {
    /// Loads a driver, for good, from its library or its `.icd` file.
    pub fn load(path: &Path) -> std::result::Result<Self, Box<dyn std::error::Error>> {
        let library = system::loader::library_named_by(path).map_err(|error| format!("{}: {error}", path.display()))?;
        // SAFETY: the caller names an OpenCL driver, whose initialisers are sound to run.
        let library = std::mem::ManuallyDrop::new(unsafe { libloading::Library::new(library) }?);
        // SAFETY: cl_khr_icd gives this symbol its type, and the library is never unloaded.
        Ok(unsafe { Self::from_icd(*library.get(b"clGetExtensionFunctionAddress")?) }?)
    }

    /// Takes the first platform of a loader, through which this process's calls then go.
    pub fn behind_loader(loader: &Path) -> std::result::Result<Self, Box<dyn std::error::Error>> {
        // SAFETY: the caller names an OpenCL loader, whose initialisers are sound to run.
        let loader = unsafe { libloading::Library::new(loader) }?;
        let (loader, mut raw, mut device) = (crate::handle::LOADER.get_or_init(|| loader), null_mut(), null_mut());
        // SAFETY: the specification gives the function its type, and each list has room for the one entry asked for.
        unsafe {
            check(loader.get::<GetPlatforms>(b"clGetPlatformIDs")?(1, &mut raw, null_mut()), "clGetPlatformIDs")?;
            checked!(table_of(raw), clGetDeviceIDs(raw, CL_DEVICE_TYPE_ALL, 1, &mut device, null_mut()))?;
        }
        Ok(Self { raw, device })
    }

    /// # Safety
    /// `get_address` is an ICD's `clGetExtensionFunctionAddress`.
    pub unsafe fn from_icd(get_address: GetAddress) -> Result<Self> {
        let (mut raw, mut device) = (null_mut(), null_mut());
        // SAFETY: cl_khr_icd gives the function its type, and each list has room for the one entry asked for.
        unsafe {
            let address = get_address(c"clIcdGetPlatformIDsKHR".as_ptr());
            let get_platforms = std::mem::transmute::<*mut c_void, Option<GetPlatforms>>(address);
            let status = get_platforms.map_or(CL_INVALID_PLATFORM, |get| get(1, &mut raw, null_mut()));
            check(status, "clIcdGetPlatformIDsKHR")?;
            checked!(table_of(raw), clGetDeviceIDs(raw, CL_DEVICE_TYPE_ALL, 1, &mut device, null_mut()))?;
        }
        Ok(Self { raw, device })
    }

    pub fn raw(&self) -> cl_platform_id {
        self.raw
    }

    pub fn device(&self) -> cl_device_id {
        self.device
    }

    pub fn table(&self) -> &'static cl_icd_dispatch {
        // SAFETY: the platform came from an ICD.
        unsafe { table_of(self.raw) }
    }

    pub fn info<T: Answer>(&self, name: cl_platform_info) -> Result<T> {
        // SAFETY: `query` passes room of the size that it states.
        query("clGetPlatformInfo", |size, value, needed| unsafe {
            entry!(self.table(), clGetPlatformInfo)(self.raw, name, size, value, needed)
        })
    }

    pub fn device_info<T: Answer>(&self, name: cl_device_info) -> Result<T> {
        // SAFETY: `query` passes room of the size that it states.
        query("clGetDeviceInfo", |size, value, needed| unsafe {
            entry!(self.table(), clGetDeviceInfo)(self.device, name, size, value, needed)
        })
    }

    /// The address of an extension function; null if there is none.
    pub fn extension_function(&self, name: &CStr) -> *mut c_void {
        // SAFETY: the name is a C string.
        unsafe { entry!(self.table(), clGetExtensionFunctionAddressForPlatform)(self.raw, name.as_ptr()) }
    }
}
