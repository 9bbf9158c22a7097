//! The error codes of the specification, and their reasons.

use std::ffi::{CStr, c_char};
use std::sync::Mutex;

use super::*;

#[test]
fn every_slot_of_the_table_is_filled() {
    // SAFETY: the table is 150 function pointers.
    let slots = unsafe { &*std::ptr::from_ref(platform().table()).cast::<[usize; 150]>() };
    assert!(!slots.contains(&0));
    let session = session();
    assert_eq!(create!(clCreatePipe(session.context(), 0, 4, 4, null())), Err(CL_INVALID_OPERATION));
    assert_eq!(
        cl!(clSetDefaultDeviceCommandQueue(session.context(), session.device(), session.queue())),
        CL_INVALID_OPERATION
    );
}

#[test]
fn the_reason_goes_to_the_contexts_callback() {
    unsafe extern "C" fn note(reason: *const c_char, _: *const c_void, _: usize, seen: *mut c_void) {
        // SAFETY: the driver passes a C string, and the list outlives the context.
        unsafe { (*seen.cast::<Mutex<String>>()).lock().unwrap().push_str(CStr::from_ptr(reason).to_str().unwrap()) };
    }
    let seen = Mutex::new(String::new());
    let context = create!(clCreateContext(null(), 1, &platform().device(), Some(note), as_data(&seen))).unwrap();
    let context = owned!(context, clReleaseContext);
    let buffer = owned!(create!(clCreateBuffer(context.raw(), 0, 256, null_mut())).unwrap(), clReleaseMemObject);
    assert_eq!(sub_buffer(buffer.raw(), 0, 4, 4).err(), Some(CL_MISALIGNED_SUB_BUFFER_OFFSET));
    assert_eq!(
        *seen.lock().unwrap(),
        "clCreateSubBuffer: CL_MISALIGNED_SUB_BUFFER_OFFSET: the origin 4 is no multiple of 128"
    );
}

#[test]
fn the_reason_goes_to_stderr_only_when_asked() {
    let fail = || assert_eq!(cl!(clFinish(null_mut())), CL_INVALID_COMMAND_QUEUE);
    let expected = "ferrocl: clFinish: CL_INVALID_COMMAND_QUEUE: the command queue is null\n";
    assert_eq!(in_child(&[("FERROCL_LOG", "1"), WITHOUT_LOADER], fail).passed().stderr, expected);
    assert_eq!(in_child(&[("FERROCL_LOG", "0"), WITHOUT_LOADER], fail).passed().stderr, "");
}

#[test]
fn a_query_without_room_writes_nothing() {
    let (mut name, mut size) = ([7_u8; 3], 99);
    let code = cl!(clGetPlatformInfo(platform().raw(), CL_PLATFORM_NAME, 3, name.as_mut_ptr().cast(), &mut size));
    assert_eq!((code, name, size), (CL_INVALID_VALUE, [7; 3], 99));
    assert_eq!(info!(u32, clGetDeviceInfo(platform().device(), 1)), Err(CL_INVALID_VALUE));
}

#[test]
fn contexts_and_queues() {
    let (session, ours) = (session(), platform().raw() as isize);
    let context =
        |properties: &[isize]| create!(clCreateContext(properties.as_ptr(), 1, &session.device(), None, null_mut()));
    assert_eq!(context(&[CL_CONTEXT_PLATFORM, 8, 0]), Err(CL_INVALID_PLATFORM));
    assert_eq!(context(&[CL_CONTEXT_PLATFORM, ours, CL_CONTEXT_PLATFORM, ours, 0]), Err(CL_INVALID_PROPERTY));
    assert_eq!(context(&[1, 1, 0]), Err(CL_INVALID_PROPERTY));
    assert_eq!(create!(clCreateContext(null(), 0, &session.device(), None, null_mut())), Err(CL_INVALID_VALUE));
    assert_eq!(create!(clCreateContext(null(), 1, &session.device(), None, as_data(&1))), Err(CL_INVALID_VALUE));
    assert_eq!(create!(clCreateContext(null(), 1, &session.queue(), None, null_mut())), Err(CL_INVALID_DEVICE));
    assert_eq!(create!(clCreateContextFromType(null(), 0, None, null_mut())), Err(CL_INVALID_DEVICE_TYPE));
    assert_eq!(
        create!(clCreateContextFromType(null(), CL_DEVICE_TYPE_ACCELERATOR, None, null_mut())),
        Err(CL_DEVICE_NOT_FOUND)
    );
    assert_eq!(create!(clCreateCommandQueue(session.context(), session.device(), 1 << 20)), Err(CL_INVALID_VALUE));
    assert_eq!(create!(clCreateSampler(session.context(), CL_TRUE, 0, CL_FILTER_LINEAR)), Err(CL_INVALID_VALUE));
}

#[test]
fn buffers_and_sub_buffers() {
    let session = session();
    let buffer = |flags, host| {
        create!(clCreateBuffer(session.context(), flags, 256, host)).map(|made| owned!(made, clReleaseMemObject))
    };
    let host = as_data(&[0_u8; 256]);
    for (flags, pointer, code) in [
        (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, null_mut(), CL_INVALID_VALUE),
        (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS, null_mut(), CL_INVALID_VALUE),
        (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, host, CL_INVALID_VALUE),
        (1 << 40, null_mut(), CL_INVALID_VALUE),
        (CL_MEM_COPY_HOST_PTR, null_mut(), CL_INVALID_HOST_PTR),
        (CL_MEM_ALLOC_HOST_PTR, host, CL_INVALID_HOST_PTR),
    ] {
        assert_eq!(buffer(flags, pointer).err(), Some(code), "{flags:#x}");
    }
    let flags = CL_MEM_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_ALLOC_HOST_PTR;
    let parent = buffer(flags, null_mut()).unwrap();
    for (flags, origin, size, code) in [
        (CL_MEM_READ_WRITE, 0, 4, CL_INVALID_VALUE),
        (CL_MEM_HOST_READ_ONLY, 0, 4, CL_INVALID_VALUE),
        (CL_MEM_ALLOC_HOST_PTR, 0, 4, CL_INVALID_VALUE),
        (0, 128, 129, CL_INVALID_VALUE),
        (0, 128, usize::MAX, CL_INVALID_VALUE),
        (0, 0, 0, CL_INVALID_BUFFER_SIZE),
    ] {
        assert_eq!(sub_buffer(parent.raw(), flags, origin, size).err(), Some(code), "{flags:#x}, {size} at {origin}");
    }
    let child = sub_buffer(parent.raw(), 0, 128, 128).unwrap();
    assert_eq!(info!(u64, clGetMemObjectInfo(child.raw(), CL_MEM_FLAGS)), Ok(flags));
    let (queue, child) = (session.queue(), child.raw());
    assert_eq!(
        cl!(clEnqueueReadBuffer(queue, child, CL_TRUE, 0, 4, host, 0, null(), null_mut())),
        CL_INVALID_OPERATION
    );
    assert_eq!(
        cl!(clEnqueueCopyBuffer(queue, parent.raw(), child, 120, 0, 9, 0, null(), null_mut())),
        CL_MEM_COPY_OVERLAP
    );
    let map = |flags| create!(clEnqueueMapBuffer(queue, child, CL_TRUE, flags, 0, 4, 0, null(), null_mut()));
    assert_eq!(map(CL_MAP_READ), Err(CL_INVALID_OPERATION));
    assert_eq!(map(CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION), Err(CL_INVALID_VALUE));
}

#[test]
fn transfers_and_wait_lists() -> Result<()> {
    let (session, other) = (session(), session());
    let (buffer, foreign, foreign_event) = (session.buffer(&[0; 4])?, other.buffer(&[0; 4])?, user_event(&other));
    let host = as_data(&[0; 4]);
    let write = |buffer: &Buffer<i32>, offset, bytes, host, count, waits| {
        cl!(clEnqueueWriteBuffer(session.queue(), buffer.raw(), CL_TRUE, offset, bytes, host, count, waits, null_mut()))
    };
    for (offset, bytes, host) in
        [(13, 4, host), (17, 0, host), (0, 0, null_mut()), (usize::MAX, 2, host), (0, 4, null_mut())]
    {
        assert_eq!(write(&buffer, offset, bytes, host, 0, null()), CL_INVALID_VALUE);
    }
    let waits = [foreign_event.raw()];
    assert_eq!(write(&foreign, 0, 4, host, 0, null()), CL_INVALID_CONTEXT);
    assert_eq!(write(&buffer, 0, 4, host, 1, waits.as_ptr()), CL_INVALID_CONTEXT);
    assert_eq!(write(&buffer, 0, 4, host, 0, waits.as_ptr()), CL_INVALID_EVENT_WAIT_LIST);
    assert_eq!(write(&buffer, 0, 4, host, 1, null()), CL_INVALID_EVENT_WAIT_LIST);
    for (size, offset, bytes) in [(3, 0, 12), (4, 2, 4), (4, 0, 6), (4, 8, 12), (256, 0, 256)] {
        let code =
            cl!(clEnqueueFillBuffer(session.queue(), buffer.raw(), host, size, offset, bytes, 0, null(), null_mut()));
        assert_eq!(code, CL_INVALID_VALUE);
    }
    let (huge, zero, one) = ([usize::MAX; 3].as_ptr(), [0; 3].as_ptr(), [1; 3].as_ptr());
    for (origin, region) in [(huge, one), (zero, huge), (zero, zero), (null(), one), (zero, null())] {
        let code = cl!(clEnqueueWriteBufferRect(
            session.queue(),
            buffer.raw(),
            CL_TRUE,
            origin,
            zero,
            region,
            0,
            0,
            0,
            0,
            host,
            0,
            null(),
            null_mut()
        ));
        assert_eq!(code, CL_INVALID_VALUE);
    }
    assert_eq!(cl!(clWaitForEvents(2, [marker(session.queue(), &[]).raw(), waits[0]].as_ptr())), CL_INVALID_CONTEXT);
    assert_eq!(cl!(clSetUserEventStatus(waits[0], CL_RUNNING)), CL_INVALID_VALUE);
    Ok(())
}

#[test]
fn a_transfer_of_no_bytes_is_a_command() -> Result<()> {
    let session = session();
    let (queue, gate, buffer) = (session.queue(), user_event(&session), session.buffer(&[7])?);
    let (raw, waits, mut host) = (buffer.raw(), &gate.raw(), 1);
    let pointer = (&raw mut host).cast();
    let events = [
        event_of(|event| cl!(clEnqueueReadBuffer(queue, raw, CL_FALSE, 4, 0, pointer, 1, waits, event))),
        event_of(|event| cl!(clEnqueueWriteBuffer(queue, raw, CL_FALSE, 0, 0, pointer, 1, waits, event))),
        event_of(|event| cl!(clEnqueueCopyBuffer(queue, raw, raw, 0, 0, 0, 1, waits, event))),
    ];
    assert_eq!(events.each_ref().map(status), [CL_QUEUED; 3]);
    assert_eq!(cl!(clEnqueueCopyBuffer(queue, raw, raw, 0, 5, 0, 0, null(), null_mut())), CL_INVALID_VALUE);
    ok!(clSetUserEventStatus(gate.raw(), CL_COMPLETE));
    assert_eq!((session.read(&buffer)?, host, events.each_ref().map(status)), (vec![7], 1, [CL_COMPLETE; 3]));
    Ok(())
}

#[test]
fn objects_of_another_context_and_null_objects() -> Result<()> {
    let (session, other) = (session(), session());
    let kernel = session.kernel("kernel void k(global int *out, read_only image2d_t image, sampler_t s) {}", "k")?;
    let sampler = create!(clCreateSampler(other.context(), CL_TRUE, CL_ADDRESS_NONE, CL_FILTER_LINEAR)).unwrap();
    assert_eq!(kernel.set_argument(0, &other.buffer(&[0])?).unwrap_err().code, CL_INVALID_CONTEXT);
    assert_eq!(kernel.set_argument(2, &owned!(sampler, clReleaseSampler)).unwrap_err().code, CL_INVALID_CONTEXT);
    let codes = [0, 1, 2].map(|index| cl!(clSetKernelArg(kernel.raw(), index, 8, null())));
    assert_eq!(codes, [CL_SUCCESS, CL_INVALID_MEM_OBJECT, CL_INVALID_SAMPLER]);

    let [own, foreign] = [&session, &other].map(|session| unbuilt_program(session.context(), ADD).unwrap());
    let [own, foreign] = [own, foreign].map(|program| owned!(program, clReleaseProgram));
    let (inputs, mut name) = (&foreign.raw(), c"a.h".as_ptr());
    let code = cl!(clCompileProgram(own.raw(), 0, null(), null(), 1, inputs, &mut name, None, null_mut()));
    assert_eq!(code, CL_INVALID_CONTEXT);
    let linked = create!(clLinkProgram(session.context(), 0, null(), null(), 1, inputs, None, null_mut()));
    assert_eq!(linked, Err(CL_INVALID_CONTEXT));
    Ok(())
}

#[test]
fn kernel_arguments_and_launches() -> Result<()> {
    let session = session();
    let source = "kernel void k(global int *out, int value, local int *scratch) { *out = *scratch = value; }
        kernel __attribute__((reqd_work_group_size(2, 1, 1))) void pairs() {}";
    let program = session.build(source, "")?;
    let (kernel, pairs, buffer) = (program.kernel("k")?, program.kernel("pairs")?, session.buffer(&[0])?);
    let value = as_data(&[0_u64; 2]);
    for (index, size, value, code) in [
        (3, 4, value, CL_INVALID_ARG_INDEX),
        (0, 4, value, CL_INVALID_ARG_SIZE),
        (1, 8, value, CL_INVALID_ARG_SIZE),
        (1, 4, null_mut(), CL_INVALID_ARG_VALUE),
        (2, 4, value, CL_INVALID_ARG_VALUE),
        (2, 0, null_mut(), CL_SUCCESS),
    ] {
        assert_eq!(cl!(clSetKernelArg(kernel.raw(), index, size, value)), code, "argument {index} of {size} bytes");
    }
    let launch = |kernel: &Kernel, grid| session.launch(kernel, grid).map_err(|error| error.code);
    assert_eq!(launch(&kernel, Grid::new(&[1])), Err(CL_INVALID_KERNEL_ARGS));
    kernel.set_arguments(&[&buffer, &1, &Local(usize::MAX)])?;
    assert_eq!(launch(&kernel, Grid::new(&[1])), Err(CL_OUT_OF_RESOURCES));
    kernel.set_argument(2, &Local(4))?;
    for (grid, code) in [
        (Grid::new(&[1 << 40, 1 << 40]), CL_INVALID_GLOBAL_WORK_SIZE),
        (Grid::new(&[4]).offset(&[usize::MAX - 1]), CL_INVALID_GLOBAL_OFFSET),
        (Grid::new(&[4]).group(&[3]), CL_INVALID_WORK_GROUP_SIZE),
        (Grid::new(&[4]).group(&[0]), CL_INVALID_WORK_GROUP_SIZE),
        (Grid::new(&[128, 128]).group(&[128, 128]), CL_INVALID_WORK_GROUP_SIZE),
        (Grid::new(&[8192]).group(&[8192]), CL_INVALID_WORK_ITEM_SIZE),
    ] {
        assert_eq!(launch(&kernel, grid), Err(code), "{grid:?}");
    }
    assert_eq!(launch(&kernel, Grid::new(&[4, 0])), Ok(()), "an empty launch does nothing");
    assert_eq!(launch(&pairs, Grid::new(&[4])), Ok(()));
    assert_eq!(launch(&pairs, Grid::new(&[3])), Err(CL_INVALID_WORK_GROUP_SIZE));
    assert_eq!(launch(&pairs, Grid::new(&[4]).group(&[4])), Err(CL_INVALID_WORK_GROUP_SIZE));
    let code = cl!(clEnqueueNDRangeKernel(session.queue(), kernel.raw(), 4, null(), &1, null(), 0, null(), null_mut()));
    assert_eq!(code, CL_INVALID_WORK_DIMENSION);
    Ok(())
}
