//! `cl_intel_unified_shared_memory`.

use std::ffi::c_void;

use super::shared_memory::ADD;
use super::*;

/// Calls an extension function, whose type `opencl-sys` gives.
macro_rules! extension {
    ($name:literal as $type:ident($($argument:expr),*)) => {{
        let address = platform().extension_function($name);
        // SAFETY: the extension gives the function this type, and the test vouches for its arguments.
        unsafe { std::mem::transmute::<*mut c_void, $type>(address).expect("the function")($($argument),*) }
    }};
}

/// 16 bytes of the host's, of the device's, and of both.
fn one_of_each(session: &Session) -> [*mut c_void; 3] {
    let (context, device, status) = (session.context(), session.device(), null_mut());
    [
        extension!(c"clHostMemAllocINTEL" as clHostMemAllocINTEL_t(context, null(), 16, 0, status)),
        extension!(c"clDeviceMemAllocINTEL" as clDeviceMemAllocINTEL_t(context, device, null(), 16, 0, status)),
        extension!(c"clSharedMemAllocINTEL" as clSharedMemAllocINTEL_t(context, device, null(), 16, 0, status)),
    ]
}

fn free(session: &Session, pointer: *mut c_void) -> cl_int {
    extension!(c"clMemBlockingFreeINTEL" as clMemBlockingFreeINTEL_t(session.context(), pointer))
}

fn about<T: Answer>(session: &Session, pointer: *mut c_void, name: cl_uint) -> T {
    let ask = |size, value, needed| extension!(c"clGetMemAllocInfoINTEL" as clGetMemAllocInfoINTEL_t(session.context(), pointer, name, size, value, needed));
    query("clGetMemAllocInfoINTEL", ask).unwrap()
}

#[test]
fn data_passes_through_each_kind_of_allocation() {
    with_no_finding(|| {
        let session = session();
        let ([host, device, shared], queue, kernel) =
            (one_of_each(&session), session.queue(), kernel_of(&session, ADD));
        let (pattern, none) = ([100_i32].as_ptr().cast(), null_mut());
        // SAFETY: the host may use its own allocation, which has 16 bytes.
        unsafe { *host.cast() = [1, 2, 3, 4] };
        let mut statuses = vec![
            extension!(c"clEnqueueMemFillINTEL" as clEnqueueMemFillINTEL_t(queue, device, pattern, 4, 16, 0, null(), none)),
        ];
        statuses.extend([(0, device), (1, host)].map(|(index, pointer)| {
            extension!(c"clSetKernelArgMemPointerINTEL" as clSetKernelArgMemPointerINTEL_t(kernel.raw(), index, pointer))
        }));
        session.launch(&kernel, 4).unwrap();
        statuses.push(
            extension!(c"clEnqueueMemcpyINTEL" as clEnqueueMemcpyINTEL_t(queue, CL_TRUE, shared, device, 16, 0, null(), none)),
        );
        // SAFETY: the copy has filled these 16 bytes, which the host shares.
        assert_eq!(unsafe { *shared.cast::<[i32; 4]>() }, [101, 102, 103, 104]);
        statuses.extend([host, device, shared].map(|pointer| free(&session, pointer)));
        assert_eq!(statuses, [CL_SUCCESS; 7]);
    });
}

#[test]
fn any_address_in_an_allocation_tells_of_it_until_it_is_freed() {
    let session = session();
    let kinds = [CL_MEM_TYPE_HOST_INTEL, CL_MEM_TYPE_DEVICE_INTEL, CL_MEM_TYPE_SHARED_INTEL];
    for (start, kind) in one_of_each(&session).into_iter().zip(kinds) {
        let inside = start.wrapping_byte_add(15);
        assert_eq!(about::<u32>(&session, inside, CL_MEM_ALLOC_TYPE_INTEL), kind);
        assert_eq!(about::<*mut c_void>(&session, inside, CL_MEM_ALLOC_BASE_PTR_INTEL), start);
        assert_eq!(about::<usize>(&session, inside, CL_MEM_ALLOC_SIZE_INTEL), 16);
        assert_eq!([free(&session, inside), free(&session, start)], [CL_INVALID_VALUE, CL_SUCCESS]);
        assert_eq!(about::<u32>(&session, inside, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_UNKNOWN_INTEL);
    }
}

#[test]
fn a_blocking_free_waits_for_the_commands_that_use_the_allocation() {
    with_no_finding(|| {
        let session = session();
        let ([host, device, shared], queue) = (one_of_each(&session), session.queue());
        let slow =
            "kernel void run(global uint *p) { uint x = 0; for (int i = 0; i < 20000000; i++) x = 5 * x + 1; *p = x; }";
        let kernel = kernel_of(&session, slow);
        let mut result = [0_u32];
        let (target, none) = (result.as_mut_ptr().cast(), null_mut());
        let set =
            extension!(c"clSetKernelArgMemPointerINTEL" as clSetKernelArgMemPointerINTEL_t(kernel.raw(), 0, device));
        session.launch(&kernel, 1).unwrap();
        let copied = extension!(c"clEnqueueMemcpyINTEL" as clEnqueueMemcpyINTEL_t(queue, CL_FALSE, target, device, 4, 0, null(), none));
        assert_eq!([set, copied, free(&session, device)], [CL_SUCCESS; 3]);
        assert_eq!(result[0], (0..20_000_000).fold(0_u32, |x, _| x.wrapping_mul(5).wrapping_add(1)));
        assert_eq!([host, shared].map(|pointer| free(&session, pointer)), [CL_SUCCESS; 2]);
    });
}
