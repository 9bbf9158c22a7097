//! Entry points that came after 1.2.

use std::ffi::c_void;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::*;

#[test]
fn a_clone_starts_with_the_arguments_of_its_kernel_and_then_has_its_own() {
    let session = session();
    let source = "kernel void run(global int *out, int at, local int *room) { *room = at + 1; out[at] = *room; }";
    let (kernel, out) = (kernel_of(&session, source), session.zeroed::<i32>(3).unwrap());
    kernel.set_arguments(&[&out, &0, &Local(4)]).unwrap();
    let clone = owned!(create!(clCloneKernel(kernel.raw())).unwrap(), clReleaseKernel);
    let launch_clone =
        || ok!(clEnqueueNDRangeKernel(session.queue(), clone.raw(), 1, null(), &1, &1, 0, null(), null_mut()));
    kernel.set_argument(1, &1).unwrap();
    launch_clone();
    assert_eq!(session.read(&out).unwrap(), [1, 0, 0]);
    ok!(clSetKernelArg(clone.raw(), 1, 4, [2_i32].as_ptr().cast()));
    session.launch(&kernel, 1).unwrap();
    assert_eq!(session.read(&out).unwrap(), [1, 2, 0]);
    drop(kernel);
    launch_clone();
    assert_eq!(session.read(&out).unwrap(), [1, 2, 3]);
    assert_eq!(info!(u32, clGetKernelInfo(clone.raw(), CL_KERNEL_REFERENCE_COUNT)), Ok(1));
}

#[test]
fn a_context_calls_its_destructors_in_reverse_after_its_last_object_has_gone() {
    static CALLS: Mutex<Vec<[usize; 2]>> = Mutex::new(Vec::new());
    extern "C" fn note(context: cl_context, data: *mut c_void) {
        CALLS.lock().unwrap().push([context.addr(), data.addr()]);
    }
    let session = session();
    let (context, buffer) = (session.context(), session.buffer(&[1]).unwrap());
    for number in [1, 2] {
        ok!(clSetContextDestructorCallback(context, Some(note), std::ptr::without_provenance_mut(number)));
    }
    assert_eq!(cl!(clSetContextDestructorCallback(context, None, null_mut())), CL_INVALID_VALUE);
    drop(session);
    assert_eq!(CALLS.lock().unwrap().len(), 0);
    drop(buffer);
    assert_eq!(*CALLS.lock().unwrap(), [[context.addr(), 2], [context.addr(), 1]]);
}

#[test]
fn the_timers_count_nanoseconds_on_the_clock_of_events() {
    let session = session();
    let both = || {
        let [mut device, mut host] = [0; 2];
        ok!(clGetDeviceAndHostTimer(session.device(), &mut device, &mut host));
        (device, host)
    };
    let properties = [CL_QUEUE_PROPERTIES.into(), CL_QUEUE_PROFILING_ENABLE, 0];
    let queue = create!(clCreateCommandQueueWithProperties(session.context(), session.device(), properties.as_ptr()));
    let (queue, mut event) = (owned!(queue.unwrap(), clReleaseCommandQueue), null_mut());
    let (start, before, mut between) = (Instant::now(), both(), 0);
    ok!(clEnqueueMarkerWithWaitList(queue.raw(), 0, null(), &mut event));
    let event = owned!(event, clReleaseEvent);
    ok!(clFinish(queue.raw()));
    std::thread::sleep(Duration::from_millis(5));
    ok!(clGetHostTimer(session.device(), &mut between));
    let (after, elapsed) = (both(), start.elapsed().as_nanos() as u64);
    let [end, complete] = [CL_PROFILING_COMMAND_END, CL_PROFILING_COMMAND_COMPLETE]
        .map(|name| info!(u64, clGetEventProfilingInfo(event.raw(), name)).unwrap());
    assert!([before.0, end, complete, after.0].is_sorted(), "{before:?} {end} {complete} {after:?}");
    assert!(
        [before.1 + 4_000_000, between, after.1, before.1 + elapsed + 1_000_000].is_sorted(),
        "{before:?} {after:?}"
    );
    assert_eq!(cl!(clGetHostTimer(session.device(), null_mut())), CL_INVALID_VALUE);
}
