//! The runtime: lifetimes, queues, transfers, errors and the process. conformance/probes/lifetime.c has more.

mod devices;
mod endings;
mod errors;
mod floods;
mod leaks;
mod lifetimes;
#[cfg(target_os = "linux")]
mod linux;
mod model;
mod programs;
mod queues;
mod system;
mod transfers;

use std::ffi::c_void;
use std::time::{Duration, Instant};

use ferrocl_conformance::prelude::*;

const ADD: &str = "kernel void add(global int *values, int by) { values[get_global_id(0)] += by; }";

/// A loader refuses a null handle by itself, and follows any other.
const WITHOUT_LOADER: (&str, &str) = ("FERROCL_TEST_LOADER", "");

fn user_event(session: &Session) -> Handle {
    owned!(create!(clCreateUserEvent(session.context())).unwrap(), clReleaseEvent)
}

fn queue_with(session: &Session, properties: cl_command_queue_properties) -> Handle {
    owned!(
        create!(clCreateCommandQueue(session.context(), session.device(), properties)).unwrap(),
        clReleaseCommandQueue
    )
}

fn list_of(events: &[cl_event]) -> (cl_uint, *const cl_event) {
    (events.len() as cl_uint, if events.is_empty() { null() } else { events.as_ptr() })
}

/// Runs a call that gives an event.
fn event_of(enqueue: impl FnOnce(*mut cl_event) -> cl_int) -> Handle {
    let mut event = null_mut();
    assert_eq!(enqueue(&raw mut event), CL_SUCCESS);
    owned!(event, clReleaseEvent)
}

fn marker(queue: cl_command_queue, waits: &[cl_event]) -> Handle {
    let (count, list) = list_of(waits);
    event_of(|event| cl!(clEnqueueMarkerWithWaitList(queue, count, list, event)))
}

fn fill(queue: cl_command_queue, buffer: &Buffer<i32>, value: i32, waits: &[cl_event]) -> Handle {
    let ((count, list), pattern) = (list_of(waits), (&raw const value).cast());
    event_of(|event| cl!(clEnqueueFillBuffer(queue, buffer.raw(), pattern, 4, 0, buffer.bytes(), count, list, event)))
}

fn status(event: &Handle) -> cl_int {
    info!(i32, clGetEventInfo(event.raw(), CL_EVENT_COMMAND_EXECUTION_STATUS)).unwrap()
}

fn wait(event: &Handle) -> cl_int {
    cl!(clWaitForEvents(1, &event.raw()))
}

fn sub_buffer(parent: cl_mem, flags: cl_mem_flags, origin: usize, size: usize) -> Status<Handle> {
    let region = cl_buffer_region { origin, size };
    let made = create!(clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION, (&raw const region).cast()));
    made.map(|buffer| owned!(buffer, clReleaseMemObject))
}

fn unbuilt_program(context: cl_context, source: &str) -> Status<cl_program> {
    create!(clCreateProgramWithSource(context, 1, &mut source.as_ptr().cast(), &source.len()))
}

/// Enqueues a function that gets no arguments, and holds `operand`.
fn call_on(queue: cl_command_queue, function: unsafe extern "C" fn(*mut c_void), operand: cl_mem, waits: &[cl_event]) {
    let ((count, list), block) = (list_of(waits), as_data(&operand));
    let mut place = block.cast_const();
    ok!(clEnqueueNativeKernel(queue, Some(function), block, 8, 1, &operand, &mut place, count, list, null_mut()));
}

fn as_data<T>(value: &T) -> *mut c_void {
    std::ptr::from_ref(value).cast_mut().cast()
}

/// For what another thread is about to do. The limit only keeps a failure from hanging.
#[track_caller]
fn eventually(what: &str, holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened that {what}");
        std::thread::sleep(Duration::from_micros(100));
    }
}
