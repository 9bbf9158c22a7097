//! The dispatch table. No loader checks a slot for null, so every one is filled.

use std::ffi::{c_char, c_void};

use ferrocl_runtime::{Context, Event, Kernel, Memory, Program, Queue, Sampler};
use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::{CL_SUCCESS, cl_context, cl_int, cl_platform_id, cl_svm_mem_flags, cl_uint};

use crate::abi::{FromRaw, Id, entry, unavailable};
use crate::api::*;

/// A value of a type of its own that names the call.
macro_rules! name {
    ($call:ident) => {{
        #[derive(Clone, Copy)]
        struct Call;
        impl $crate::abi::Name for Call {
            const NAME: &str = stringify!($call);
        }
        Call
    }};
}

macro_rules! table {
    (entry_points { $($call:ident: $function:expr,)* } unavailable { $($refused:ident)* } others { $($other:tt)* }) => {
        cl_icd_dispatch {
            $($call: entry(name!($call), $function),)*
            $($refused: unavailable(name!($refused)),)*
            $($other)*
        }
    };
}

pub(crate) static TABLE: cl_icd_dispatch = table! {
    entry_points {
        clGetPlatformIDs: platform::get_ids,
        clGetPlatformInfo: platform::get_info,
        clUnloadPlatformCompiler: platform::unload_compiler,

        clGetDeviceIDs: device::get_ids,
        clGetDeviceInfo: device_info::get_info,
        clCreateSubDevices: device::create_sub_devices,
        clRetainDevice: device::retain,
        clReleaseDevice: device::release,

        clCreateContext: context::create,
        clCreateContextFromType: context::create_from_type,
        clRetainContext: Id::<Context>::retain,
        clReleaseContext: Id::<Context>::release,
        clGetContextInfo: context::get_info,

        clCreateCommandQueue: queue::create,
        clCreateCommandQueueWithProperties: queue::create_with_properties,
        clRetainCommandQueue: Id::<Queue>::retain,
        clReleaseCommandQueue: Id::<Queue>::release,
        clGetCommandQueueInfo: queue::get_info,
        clSetCommandQueueProperty: queue::set_property,
        clFlush: queue::flush,
        clFinish: queue::finish,
        clEnqueueMarker: queue::marker,
        clEnqueueMarkerWithWaitList: queue::marker_with_wait_list,
        clEnqueueBarrier: queue::barrier,
        clEnqueueBarrierWithWaitList: queue::barrier_with_wait_list,
        clEnqueueWaitForEvents: queue::wait_for_events,

        clCreateBuffer: buffer::create,
        clCreateBufferWithProperties: buffer::create_with_properties,
        clCreateSubBuffer: buffer::create_sub_buffer,
        clRetainMemObject: Id::<Memory>::retain,
        clReleaseMemObject: Id::<Memory>::release,
        clGetMemObjectInfo: memory::get_info,
        clSetMemObjectDestructorCallback: memory::set_destructor_callback,
        clEnqueueMigrateMemObjects: memory::migrate,
        clEnqueueMapBuffer: mapping::map_buffer,
        clEnqueueUnmapMemObject: mapping::unmap,
        clEnqueueReadBuffer: transfer::read_buffer,
        clEnqueueWriteBuffer: transfer::write_buffer,
        clEnqueueCopyBuffer: transfer::copy_buffer,
        clEnqueueFillBuffer: transfer::fill_buffer,
        clEnqueueReadBufferRect: transfer::read_buffer_rect,
        clEnqueueWriteBufferRect: transfer::write_buffer_rect,
        clEnqueueCopyBufferRect: transfer::copy_buffer_rect,

        clCreateImage: image::create,
        clCreateImageWithProperties: image::create_with_properties,
        clCreateImage2D: image::create_2d,
        clCreateImage3D: image::create_3d,
        clGetSupportedImageFormats: image::get_supported_formats,
        clGetImageInfo: image::get_info,
        clEnqueueReadImage: image::commands::read,
        clEnqueueWriteImage: image::commands::write,
        clEnqueueCopyImage: image::commands::copy,
        clEnqueueCopyImageToBuffer: image::commands::copy_to_buffer,
        clEnqueueCopyBufferToImage: image::commands::copy_from_buffer,
        clEnqueueFillImage: image::commands::fill,
        clEnqueueMapImage: image::commands::map,

        clCreateSampler: sampler::create,
        clCreateSamplerWithProperties: sampler::create_with_properties,
        clRetainSampler: Id::<Sampler>::retain,
        clReleaseSampler: Id::<Sampler>::release,
        clGetSamplerInfo: sampler::get_info,

        clCreateProgramWithSource: program::create_with_source,
        clCreateProgramWithBinary: program::create_with_binary,
        clCreateProgramWithBuiltInKernels: program::create_with_built_in_kernels,
        clRetainProgram: Id::<Program>::retain,
        clReleaseProgram: Id::<Program>::release,
        clGetProgramInfo: program::get_info,
        clBuildProgram: building::build,
        clCompileProgram: building::compile,
        clLinkProgram: building::link,
        clGetProgramBuildInfo: building::get_info,

        clCreateKernel: kernel::create,
        clCreateKernelsInProgram: kernel::create_all,
        clRetainKernel: Id::<Kernel>::retain,
        clReleaseKernel: Id::<Kernel>::release,
        clSetKernelArg: kernel::set_argument,
        clGetKernelInfo: kernel::get_info,
        clGetKernelArgInfo: kernel::get_argument_info,
        clGetKernelWorkGroupInfo: kernel::get_work_group_info,
        clEnqueueNDRangeKernel: launch::nd_range,
        clEnqueueTask: launch::task,
        clEnqueueNativeKernel: launch::native_kernel,

        clCreateUserEvent: event::create_user_event,
        clSetUserEventStatus: event::set_user_event_status,
        clRetainEvent: Id::<Event>::retain,
        clReleaseEvent: Id::<Event>::release,
        clWaitForEvents: event::wait,
        clSetEventCallback: event::set_callback,
        clGetEventInfo: event::get_info,
        clGetEventProfilingInfo: event::get_profiling_info,
    }
    unavailable {
        clCreateFromGLBuffer clCreateFromGLTexture2D clCreateFromGLTexture3D clCreateFromGLRenderbuffer
        clGetGLObjectInfo clGetGLTextureInfo clEnqueueAcquireGLObjects clEnqueueReleaseGLObjects
        clGetGLContextInfoKHR clGetDeviceIDsFromD3D10KHR clCreateFromD3D10BufferKHR clCreateFromD3D10Texture2DKHR
        clCreateFromD3D10Texture3DKHR clEnqueueAcquireD3D10ObjectsKHR clEnqueueReleaseD3D10ObjectsKHR
        clCreateSubDevicesEXT clRetainDeviceEXT clReleaseDeviceEXT clCreateEventFromGLsyncKHR clCreateFromGLTexture
        clGetDeviceIDsFromD3D11KHR clCreateFromD3D11BufferKHR clCreateFromD3D11Texture2DKHR
        clCreateFromD3D11Texture3DKHR clCreateFromDX9MediaSurfaceKHR clEnqueueAcquireD3D11ObjectsKHR
        clEnqueueReleaseD3D11ObjectsKHR clGetDeviceIDsFromDX9MediaAdapterKHR clEnqueueAcquireDX9MediaSurfacesKHR
        clEnqueueReleaseDX9MediaSurfacesKHR clCreateFromEGLImageKHR clEnqueueAcquireEGLObjectsKHR
        clEnqueueReleaseEGLObjectsKHR clCreateEventFromEGLSyncKHR clCreatePipe clGetPipeInfo clEnqueueSVMFree
        clEnqueueSVMMemcpy clEnqueueSVMMemFill clEnqueueSVMMap clEnqueueSVMUnmap clSetKernelArgSVMPointer
        clSetKernelExecInfo clGetKernelSubGroupInfoKHR clCloneKernel clCreateProgramWithIL clEnqueueSVMMigrateMem
        clGetDeviceAndHostTimer clGetHostTimer clGetKernelSubGroupInfo clSetDefaultDeviceCommandQueue
        clSetProgramReleaseCallback clSetProgramSpecializationConstant clSetContextDestructorCallback
        clGetKernelSuggestedLocalWorkSize
    }
    others {
        clUnloadCompiler: Some(unload_compiler),
        clGetExtensionFunctionAddress: Some(extension_function),
        clGetExtensionFunctionAddressForPlatform: Some(extension_function_for_platform),
        clSVMAlloc: Some(allocate_shared_memory),
        clSVMFree: Some(free_shared_memory),
    }
};

pub(crate) static GET_LIVE_OBJECTS: Option<unsafe extern "C" fn(usize, *mut c_void) -> cl_int> =
    entry(name!(clGetLiveObjectsFERROCL), live_objects::get);

extern "C" fn unload_compiler() -> cl_int {
    CL_SUCCESS
}

unsafe extern "C" fn extension_function(name: *const c_char) -> *mut c_void {
    // SAFETY: this is an argument of this call.
    platform::extension_function(unsafe { FromRaw::from_raw(name) })
}

unsafe extern "C" fn extension_function_for_platform(platform: cl_platform_id, name: *const c_char) -> *mut c_void {
    // SAFETY: the caller's promise is the same.
    if platform.addr() == platform::handle().0 { unsafe { extension_function(name) } } else { std::ptr::null_mut() }
}

extern "C" fn allocate_shared_memory(_: cl_context, _: cl_svm_mem_flags, _: usize, _: cl_uint) -> *mut c_void {
    std::ptr::null_mut()
}

extern "C" fn free_shared_memory(_: cl_context, _: *mut c_void) {}
