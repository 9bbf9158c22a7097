//! The dispatch table. No loader checks a slot for null, so every one is filled.

use std::ffi::{c_char, c_void};

use ferrocl_runtime::{Context, Event, Kernel, Memory, Program, Queue, Sampler, settings};
use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::{CL_SUCCESS, cl_context, cl_int, cl_platform_id, cl_svm_mem_flags, cl_uint};

use crate::abi::{FromRaw, Id, Text, entry, unavailable};
use crate::api::*;

/// A value of a type of its own that names the call.
macro_rules! name {
    ($call:ident, $is_later:literal) => {{
        #[derive(Clone, Copy)]
        struct Call;
        impl $crate::abi::Name for Call {
            const NAME: &str = stringify!($call);
            const IS_LATER: bool = $is_later;
        }
        Call
    }};
}

macro_rules! table {
    (entry_points { $($call:ident: $function:expr,)* } later { $($later:ident: $later_function:expr,)* }
     unavailable { $($refused:ident)* } others { $($other:tt)* }) => {
        cl_icd_dispatch {
            $($call: entry(name!($call, false), $function),)*
            $($later: entry(name!($later, true), $later_function),)*
            $($refused: unavailable(name!($refused, false)),)*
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
        clGetKernelWorkGroupInfo: groups::get_work_group_info,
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
    later {
        clGetDeviceAndHostTimer: device::get_both_timers,
        clGetHostTimer: device::get_host_timer,
        clSetContextDestructorCallback: context::set_destructor_callback,
        clGetPipeInfo: memory::get_pipe_info,
        clCreateProgramWithIL: program::create_with_il,
        clSetProgramSpecializationConstant: program::set_specialisation_constant,
        clCloneKernel: kernel::clone,
        clGetKernelSubGroupInfo: groups::get_sub_group_info,
        clGetKernelSubGroupInfoKHR: groups::get_sub_group_info,
        clGetKernelSuggestedLocalWorkSize: groups::suggest_size,
        clEnqueueSVMFree: shared::commands::free,
        clEnqueueSVMMemcpy: shared::commands::copy,
        clEnqueueSVMMemFill: shared::commands::fill,
        clEnqueueSVMMap: shared::commands::map,
        clEnqueueSVMUnmap: shared::commands::unmap,
        clEnqueueSVMMigrateMem: shared::commands::migrate,
        clSetKernelArgSVMPointer: shared::set_argument,
        clSetKernelExecInfo: shared::set_execution_info,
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
        clEnqueueReleaseEGLObjectsKHR clCreateEventFromEGLSyncKHR clCreatePipe
        clSetDefaultDeviceCommandQueue clSetProgramReleaseCallback
    }
    others {
        clUnloadCompiler: Some(unload_compiler),
        clGetExtensionFunctionAddress: Some(extension_function),
        clGetExtensionFunctionAddressForPlatform: Some(extension_function_for_platform),
        clSVMAlloc: Some(allocate_shared_memory),
        clSVMFree: Some(free_shared_memory),
    }
};

type Pointer = *mut c_void;
type Source = *const c_void;
type Events = *const Pointer;

macro_rules! extension_functions {
    ($name:ident; $($call:ident $is_later:literal: $function:expr => fn($($Raw:ty),*) -> $Result:ty;)*) => {
        match $name {
            $(stringify!($call) if !$is_later || settings().is_later() => {
                let shim: Option<unsafe extern "C" fn($($Raw),*) -> $Result> = entry(name!($call, $is_later), $function);
                shim.map(|shim| shim as Pointer)
            })*
            _ => None,
        }
    };
}

/// Those that are found by name.
fn extension_function_named(name: &str) -> Option<Pointer> {
    use shared::unified;
    extension_functions! {
        name;
        clIcdGetPlatformIDsKHR false: platform::get_ids => fn(u32, *mut Pointer, *mut u32) -> cl_int;
        // Some loaders find this one so.
        clGetPlatformInfo false: platform::get_info => fn(Pointer, u32, usize, Pointer, *mut usize) -> cl_int;
        clGetLiveObjectsFERROCL false: live_objects::get => fn(usize, Pointer) -> cl_int;
        clCreateCommandQueueWithPropertiesKHR true: queue::create_with_properties
            => fn(Pointer, Pointer, *const u64, *mut cl_int) -> Pointer;
        clCreateProgramWithILKHR true: program::create_with_il => fn(Pointer, Source, usize, *mut cl_int) -> Pointer;
        clGetKernelSubGroupInfoKHR true: groups::get_sub_group_info
            => fn(Pointer, Pointer, u32, usize, Source, usize, Pointer, *mut usize) -> cl_int;
        clGetKernelSuggestedLocalWorkSizeKHR true: groups::suggest_size
            => fn(Pointer, Pointer, u32, *const usize, *const usize, *mut usize) -> cl_int;
        clHostMemAllocINTEL true: unified::allocate_on_host => fn(Pointer, *const u64, usize, u32, *mut cl_int) -> Pointer;
        clDeviceMemAllocINTEL true: unified::allocate_on_device
            => fn(Pointer, Pointer, *const u64, usize, u32, *mut cl_int) -> Pointer;
        clSharedMemAllocINTEL true: unified::allocate_on_both
            => fn(Pointer, Pointer, *const u64, usize, u32, *mut cl_int) -> Pointer;
        clMemFreeINTEL true: shared::free => fn(Pointer, Pointer) -> cl_int;
        clMemBlockingFreeINTEL true: shared::free_and_wait => fn(Pointer, Pointer) -> cl_int;
        clGetMemAllocInfoINTEL true: unified::get_info => fn(Pointer, Source, u32, usize, Pointer, *mut usize) -> cl_int;
        clSetKernelArgMemPointerINTEL true: shared::set_argument => fn(Pointer, u32, Source) -> cl_int;
        clEnqueueMemFillINTEL true: unified::fill
            => fn(Pointer, Pointer, Source, usize, usize, u32, Events, *mut Pointer) -> cl_int;
        clEnqueueMemsetINTEL true: unified::set => fn(Pointer, Pointer, cl_int, usize, u32, Events, *mut Pointer) -> cl_int;
        clEnqueueMemcpyINTEL true: unified::copy
            => fn(Pointer, u32, Pointer, Source, usize, u32, Events, *mut Pointer) -> cl_int;
        clEnqueueMigrateMemINTEL true: unified::migrate
            => fn(Pointer, Source, usize, u64, u32, Events, *mut Pointer) -> cl_int;
        clEnqueueMemAdviseINTEL true: unified::advise
            => fn(Pointer, Source, usize, u32, u32, Events, *mut Pointer) -> cl_int;
        clEnqueueReadGlobalVariableINTEL true: crate::api::variables::copy::<true>
            => fn(Pointer, Pointer, *const c_char, u32, usize, usize, Pointer, u32, Events, *mut Pointer) -> cl_int;
        clEnqueueWriteGlobalVariableINTEL true: crate::api::variables::copy::<false>
            => fn(Pointer, Pointer, *const c_char, u32, usize, usize, Source, u32, Events, *mut Pointer) -> cl_int;
    }
}

extern "C" fn unload_compiler() -> cl_int {
    CL_SUCCESS
}

pub(crate) unsafe extern "C" fn extension_function(name: *const c_char) -> *mut c_void {
    // SAFETY: this is an argument of this call.
    let name = unsafe { Text::from_raw(name) };
    name.text().and_then(|name| extension_function_named(&name)).unwrap_or_default()
}

unsafe extern "C" fn extension_function_for_platform(platform: cl_platform_id, name: *const c_char) -> *mut c_void {
    // SAFETY: the caller's promise is the same.
    if platform.addr() == platform::handle().0 { unsafe { extension_function(name) } } else { std::ptr::null_mut() }
}

unsafe extern "C" fn allocate_shared_memory(
    context: cl_context,
    flags: cl_svm_mem_flags,
    bytes: usize,
    align: cl_uint,
) -> Pointer {
    let shim: Option<unsafe extern "C" fn(Pointer, u64, usize, u32, *mut cl_int) -> Pointer> =
        entry(name!(clSVMAlloc, true), shared::allocate);
    // SAFETY: these are the arguments of this call, which has nowhere to put a status.
    shim.map(|shim| unsafe { shim(context, flags, bytes, align, std::ptr::null_mut()) }).unwrap_or_default()
}

unsafe extern "C" fn free_shared_memory(context: cl_context, address: Pointer) {
    let shim: Option<unsafe extern "C" fn(Pointer, Pointer) -> cl_int> = entry(name!(clSVMFree, true), shared::free);
    // SAFETY: these are the arguments of this call.
    shim.into_iter().for_each(|shim| _ = unsafe { shim(context, address) });
}
