//! Order, events, callbacks and profiling.

use std::sync::Mutex;

use super::*;

#[test]
fn an_in_order_queue_keeps_short_commands_behind_a_gated_one() -> Result<()> {
    let session = session();
    let (gate, buffer) = (user_event(&session), session.buffer(&[0])?);
    let (first, second) = (fill(session.queue(), &buffer, 1, &[gate.raw()]), fill(session.queue(), &buffer, 2, &[]));
    assert_eq!([status(&first), status(&second), status(&gate)], [CL_QUEUED, CL_QUEUED, CL_SUBMITTED]);
    ok!(clSetUserEventStatus(gate.raw(), CL_COMPLETE));
    assert_eq!(session.read(&buffer)?, [2]);
    Ok(())
}

#[test]
fn out_of_order_a_command_passes_a_gated_one_but_no_barrier() -> Result<()> {
    let session = session();
    let (queue, gate, buffer) =
        (queue_with(&session, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), user_event(&session), session.buffer(&[0])?);
    let gated = fill(queue.raw(), &buffer, 1, &[gate.raw()]);
    let all_so_far = marker(queue.raw(), &[]);
    assert_eq!(wait(&fill(queue.raw(), &buffer, 2, &[])), CL_SUCCESS);
    ok!(clEnqueueBarrier(queue.raw()));
    let last = fill(queue.raw(), &buffer, 3, &[]);
    assert_eq!(session.read(&buffer)?, [2]);
    assert_eq!([&gated, &all_so_far, &last].map(status), [CL_QUEUED; 3]);
    ok!(clSetUserEventStatus(gate.raw(), CL_COMPLETE));
    ok!(clFinish(queue.raw()));
    assert_eq!([&gated, &all_so_far, &last].map(status), [CL_COMPLETE; 3]);
    assert_eq!(session.read(&buffer)?, [3]);
    Ok(())
}

#[test]
fn failure_spreads_along_wait_lists_and_not_along_the_queue() -> Result<()> {
    let session = session();
    let (failing, never, buffer) = (user_event(&session), user_event(&session), session.buffer(&[0])?);
    let doomed = fill(session.queue(), &buffer, 1, &[never.raw(), failing.raw()]);
    let next = fill(session.queue(), &buffer, 2, &[]);
    ok!(clSetUserEventStatus(failing.raw(), -77));
    assert_eq!(
        (wait(&doomed), wait(&next), status(&failing)),
        (CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, CL_SUCCESS, -77)
    );
    let (mut value, mut event) = (0, null_mut());
    let read = cl!(clEnqueueReadBuffer(
        session.queue(),
        buffer.raw(),
        CL_TRUE,
        0,
        4,
        (&raw mut value).cast(),
        1,
        &doomed.raw(),
        &mut event
    ));
    assert_eq!((read, value, event), (CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, 0, null_mut()));
    Ok(())
}

#[test]
fn callbacks_come_once_each_in_the_order_of_their_statuses() {
    unsafe extern "C" fn note(_: cl_event, status: cl_int, seen: *mut c_void) {
        // SAFETY: the test waits for every callback before the list goes.
        unsafe { &*seen.cast::<Mutex<Vec<cl_int>>>() }.lock().unwrap().push(status);
    }
    let (session, seen) = (session(), Mutex::new(Vec::<cl_int>::new()));
    let gate = user_event(&session);
    let event = marker(session.queue(), &[gate.raw()]);
    for status in [CL_COMPLETE, CL_RUNNING, CL_SUBMITTED] {
        ok!(clSetEventCallback(event.raw(), status, Some(note), as_data(&seen)));
    }
    ok!(clSetUserEventStatus(gate.raw(), CL_COMPLETE));
    wait(&event);
    ok!(clSetEventCallback(event.raw(), CL_SUBMITTED, Some(note), as_data(&seen)));
    eventually("four callbacks ran", || seen.lock().unwrap().len() == 4);
    assert_eq!(*seen.lock().unwrap(), [CL_SUBMITTED, CL_RUNNING, CL_COMPLETE, CL_SUBMITTED]);
}

#[test]
fn profiled_times_ascend_within_and_between_commands() -> Result<()> {
    let session = session();
    let (queue, gate, buffer) =
        (queue_with(&session, CL_QUEUE_PROFILING_ENABLE), user_event(&session), session.zeroed(1 << 18)?);
    session.finish()?;
    let time = |event: &Handle, name| info!(u64, clGetEventProfilingInfo(event.raw(), name));
    let events = [marker(queue.raw(), &[]), fill(queue.raw(), &buffer, 1, &[gate.raw()]), marker(queue.raw(), &[])];
    for unprofiled in [&gate, &events[1], &marker(session.queue(), &[])] {
        assert_eq!(time(unprofiled, CL_PROFILING_COMMAND_QUEUED), Err(CL_PROFILING_INFO_NOT_AVAILABLE));
    }
    ok!(clSetUserEventStatus(gate.raw(), CL_COMPLETE));
    ok!(clFinish(queue.raw()));
    let names = [
        CL_PROFILING_COMMAND_QUEUED,
        CL_PROFILING_COMMAND_SUBMIT,
        CL_PROFILING_COMMAND_START,
        CL_PROFILING_COMMAND_END,
    ];
    let times = events.each_ref().map(|event| names.map(|name| time(event, name).unwrap()));
    assert!(times.iter().all(|times| times[0] > 0 && times.is_sorted()), "{times:?}");
    assert!(times.iter().flat_map(|times| &times[2..]).is_sorted() && times[1][2] < times[1][3], "{times:?}");
    Ok(())
}

/// The kernel cannot end before the host has gone on, so this would hang if the launch ran in the call.
#[test]
fn a_launch_of_unknown_length_returns_at_once() -> Result<()> {
    let session = session();
    let kernel = session.kernel("kernel void spin(volatile global int *go) { while (!*go) {} }", "spin")?;
    let go = std::sync::atomic::AtomicI32::new(1);
    let flag = owned!(
        create!(clCreateBuffer(session.context(), CL_MEM_USE_HOST_PTR, 4, as_data(&go))).unwrap(),
        clReleaseMemObject
    );
    session.run(&kernel, 1, &[&flag])?;
    go.store(0, std::sync::atomic::Ordering::SeqCst);
    let launched = event_of(|event| cl!(clEnqueueTask(session.queue(), kernel.raw(), 0, null(), event)));
    eventually("the kernel started with no flush or wait", || status(&launched) == CL_RUNNING);
    go.store(1, std::sync::atomic::Ordering::SeqCst);
    session.finish()
}

#[test]
fn threads_that_share_a_queue_lose_no_launch() {
    for threads in ["1", "2", "5"] {
        in_child(&[("FERROCL_THREADS", threads)], || {
            const ITEMS: usize = 1 << 17;
            let session = session();
            let (program, values) = (session.build(ADD, "").unwrap(), session.zeroed::<i32>(ITEMS).unwrap());
            std::thread::scope(|scope| {
                for seed in 0..4 {
                    let (session, values, kernel) = (&session, &values, program.kernel("add").unwrap());
                    scope.spawn(move || {
                        let mut random = Random::new(seed);
                        kernel.set_arguments(&[values, &1]).unwrap();
                        for round in 0..300 {
                            session.launch(&kernel, if round % 3 == 0 { ITEMS } else { 64 }).unwrap();
                            if random.one_in(4) {
                                session.finish().unwrap();
                            }
                        }
                    });
                }
            });
            let values = session.read(&values).unwrap();
            assert!(values[..64].iter().all(|&value| value == 1200) && values[64..].iter().all(|&value| value == 400));
        })
        .passed();
    }
}

#[test]
fn a_native_kernel_gets_a_copy_of_its_arguments_with_addresses() -> Result<()> {
    #[repr(C)]
    struct Arguments {
        value: i32,
        target: *mut c_void,
    }
    unsafe extern "C" fn store(arguments: *mut c_void) {
        // SAFETY: the driver passes a copy of the block, with the buffer's address for its handle.
        unsafe {
            let Arguments { value, target } = arguments.cast::<Arguments>().read();
            target.cast::<i32>().write(value);
        }
    }
    let session = session();
    let (gate, buffer) = (user_event(&session), session.buffer(&[0])?);
    let arguments = Box::new(Arguments { value: 42, target: buffer.raw() });
    let (block, mut place) = (as_data(&*arguments), as_data(&arguments.target).cast_const());
    let size = size_of::<Arguments>();
    ok!(clEnqueueNativeKernel(
        session.queue(),
        Some(store),
        block,
        size,
        1,
        &buffer.raw(),
        &mut place,
        1,
        &gate.raw(),
        null_mut()
    ));
    drop(arguments);
    ok!(clSetUserEventStatus(gate.raw(), CL_COMPLETE));
    assert_eq!(session.read(&buffer)?, [42]);
    Ok(())
}

#[test]
fn a_queue_can_change_its_properties() {
    let session = session();
    let mut old = u64::MAX;
    ok!(clSetCommandQueueProperty(session.queue(), CL_QUEUE_PROFILING_ENABLE, CL_TRUE, &mut old));
    assert_eq!(
        (old, info!(u64, clGetCommandQueueInfo(session.queue(), CL_QUEUE_PROPERTIES))),
        (0, Ok(CL_QUEUE_PROFILING_ENABLE))
    );
    assert!(info!(u64, clGetEventProfilingInfo(marker(session.queue(), &[]).raw(), CL_PROFILING_COMMAND_END)).is_ok());
}
