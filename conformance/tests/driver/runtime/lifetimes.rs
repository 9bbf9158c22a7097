//! Rules of docs/lifetimes.md that the C probe does not show.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use super::*;

unsafe extern "C" fn count_deletion(_: cl_mem, counter: *mut c_void) {
    // SAFETY: each test passes a counter that outlives the buffer.
    unsafe { &*counter.cast::<AtomicUsize>() }.fetch_add(1, SeqCst);
}

#[test]
fn an_operand_is_gone_when_its_command_is_seen_complete() -> Result<()> {
    let (session, deletions) = (session(), AtomicUsize::new(0));
    for round in 1..=200 {
        let (gate, buffer) = (user_event(&session), session.zeroed::<i32>(1 << 16)?);
        ok!(clSetMemObjectDestructorCallback(buffer.raw(), Some(count_deletion), as_data(&deletions)));
        let filled = fill(session.queue(), &buffer, 1, &[gate.raw()]);
        drop(buffer);
        assert_eq!(deletions.load(SeqCst), round - 1);
        ok!(clSetUserEventStatus(gate.raw(), CL_COMPLETE));
        while status(&filled) != CL_COMPLETE {
            std::thread::yield_now();
        }
        assert_eq!(deletions.load(SeqCst), round);
    }
    Ok(())
}

#[test]
fn releasing_an_unset_user_event_frees_its_waiters() -> Result<()> {
    let session = session();
    let (gate, buffer) = (user_event(&session), session.buffer(&[7])?);
    let filled = fill(session.queue(), &buffer, 1, &[gate.raw()]);
    drop(gate);
    assert_eq!(wait(&filled), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_eq!(session.read(&buffer)?, [7]);
    Ok(())
}

#[test]
fn nothing_is_left_right_after_the_last_release() {
    in_child(&[], || {
        for _ in 0..20 {
            let session = session();
            let (kernel, values) = (session.kernel(ADD, "add").unwrap(), session.zeroed::<i32>(1 << 18).unwrap());
            session.run(&kernel, 1 << 18, &[&values, &1]).unwrap();
            assert_eq!(live_objects().memory_bytes, 1 << 20);
            drop((session, kernel, values));
            assert_eq!(live_objects(), LiveObjects::default());
        }
    })
    .passed();
}

#[test]
fn an_open_mapping_does_not_keep_a_buffer() -> Result<()> {
    let (session, deletions) = (session(), AtomicUsize::new(0));
    let buffer = session.buffer(&[1, 2])?;
    ok!(clSetMemObjectDestructorCallback(buffer.raw(), Some(count_deletion), as_data(&deletions)));
    create!(clEnqueueMapBuffer(session.queue(), buffer.raw(), CL_TRUE, CL_MAP_READ, 0, 8, 0, null(), null_mut()))
        .unwrap();
    drop(buffer);
    assert_eq!(deletions.load(SeqCst), 1);
    Ok(())
}

#[test]
fn a_flood_of_released_buffers_holds_bounded_memory() {
    in_child(&[], || {
        let (session, mut peak) = (session(), 0);
        for _ in 0..300 {
            let buffer = session.zeroed::<i32>(1 << 20).unwrap();
            fill(session.queue(), &buffer, 1, &[]);
            drop(buffer);
            peak = live_objects().memory_bytes.max(peak);
        }
        assert!(peak <= 300 << 20, "{peak} bytes were waiting");
    })
    .passed();
}

#[test]
fn a_flood_is_held_back_while_it_passes_a_stuck_command() {
    static DONE: AtomicUsize = AtomicUsize::new(0);
    unsafe extern "C" fn dawdle(_: *mut c_void) {
        std::thread::sleep(Duration::from_micros(100));
        DONE.fetch_add(1, SeqCst);
    }
    in_child(&[("FERROCL_THREADS", "1")], || {
        let session = session();
        let (queue, gate) = (queue_with(&session, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), user_event(&session));
        marker(queue.raw(), &[gate.raw()]);
        for enqueued in 1..=8000 {
            let (queue, none) = (queue.raw(), null_mut());
            ok!(clEnqueueNativeKernel(queue, Some(dawdle), none, 0, 0, null(), null_mut(), 0, null(), null_mut()));
            let unfinished = enqueued - DONE.load(SeqCst);
            assert!(unfinished <= 4096, "{unfinished} commands were waiting");
        }
    })
    .passed();
}

#[test]
fn an_address_that_never_was_a_handle_is_refused() {
    in_child(&[WITHOUT_LOADER], || {
        let session = session();
        for address in
            [null_mut(), as_data(&[0_usize; 4]), session.context().wrapping_byte_add(8), usize::MAX as *mut c_void]
        {
            assert_eq!(cl!(clRetainContext(address)), CL_INVALID_CONTEXT);
        }
    })
    .passed();
}
