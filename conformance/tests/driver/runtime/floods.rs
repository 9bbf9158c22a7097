//! A producer is held back however its released memory is kept alive, and never so that it deadlocks.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use super::*;

const JOB_BYTES: usize = 8 << 20;

unsafe extern "C" fn dawdle(_: *mut c_void) {
    std::thread::sleep(Duration::from_millis(2));
}

/// Its pages are never touched, so it is made far sooner than a job is done.
fn untouched_buffer(session: &Session, bytes: usize) -> Handle {
    owned!(create!(clCreateBuffer(session.context(), 0, bytes, null_mut())).unwrap(), clReleaseMemObject)
}

/// `job` enqueues work on a buffer, which is then released. Unhindered, a gibibyte would pile up.
#[track_caller]
fn assert_bounded(job: impl Fn(&Session, &Handle)) {
    let (session, mut peak) = (session(), 0);
    for _ in 0..150 {
        job(&session, &untouched_buffer(&session, JOB_BYTES));
        peak = live_objects().memory_bytes.max(peak);
    }
    assert!(peak <= 300 << 20, "{peak} bytes were waiting");
}

#[test]
fn with_a_queue_for_each_job() {
    in_child(&[("FERROCL_THREADS", "1")], || {
        assert_bounded(|session, buffer| call_on(queue_with(session, 0).raw(), dawdle, buffer.raw(), &[]));
    })
    .passed();
}

#[test]
fn through_sub_buffers() {
    in_child(&[("FERROCL_THREADS", "1")], || {
        assert_bounded(|session, buffer| {
            call_on(session.queue(), dawdle, sub_buffer(buffer.raw(), 0, 0, 4).unwrap().raw(), &[]);
        });
    })
    .passed();
}

#[test]
fn behind_user_events_that_are_set_at_once_and_beside_one_that_is_not() {
    in_child(&[("FERROCL_THREADS", "1")], || {
        let other = session();
        let never = user_event(&other);
        marker(other.queue(), &[never.raw()]);
        assert_bounded(|session, buffer| {
            let gate = user_event(session);
            call_on(queue_with(session, 0).raw(), dawdle, buffer.raw(), &[gate.raw()]);
            ok!(clSetUserEventStatus(gate.raw(), CL_COMPLETE));
        });
    })
    .passed();
}

#[test]
fn with_small_jobs_in_many_queues() {
    unsafe extern "C" fn pause(_: *mut c_void) {
        std::thread::sleep(Duration::from_micros(50));
    }
    in_child(&[("FERROCL_THREADS", "1")], || {
        let (session, mut peak) = (session(), 0);
        let buffer = untouched_buffer(&session, 4);
        for _ in 0..25_000 {
            call_on(queue_with(&session, 0).raw(), pause, buffer.raw(), &[]);
            peak = live_objects().command_queues.max(peak);
        }
        assert!(peak <= 16_384 + 1, "{peak} queues were waiting");
    })
    .passed();
}

#[test]
fn not_while_everything_waits_for_a_user_event() {
    in_child(&[], || {
        let session = session();
        let gate = user_event(&session);
        let opened = marker(session.queue(), &[gate.raw()]);
        for _ in 0..50 {
            let buffer = untouched_buffer(&session, JOB_BYTES);
            call_on(queue_with(&session, 0).raw(), dawdle, buffer.raw(), &[opened.raw()]);
            call_on(session.queue(), dawdle, buffer.raw(), &[]);
        }
        assert_eq!(live_objects().memory_bytes, 50 * JOB_BYTES as u64);
        ok!(clSetUserEventStatus(gate.raw(), CL_COMPLETE));
        eventually("the buffers were freed", || live_objects().memory_bytes == 0);
    })
    .passed();
}

#[test]
fn not_for_ever_by_a_native_kernel_that_waits_for_the_producer() {
    static IS_OVER: AtomicBool = AtomicBool::new(false);
    unsafe extern "C" fn await_producer(_: *mut c_void) {
        eventually("the producer was done", || IS_OVER.load(SeqCst));
    }
    in_child(&[], || {
        let session = session();
        for _ in 0..50 {
            call_on(queue_with(&session, 0).raw(), await_producer, untouched_buffer(&session, JOB_BYTES).raw(), &[]);
        }
        IS_OVER.store(true, SeqCst);
        eventually("the buffers were freed", || live_objects().memory_bytes == 0);
    })
    .passed();
}
