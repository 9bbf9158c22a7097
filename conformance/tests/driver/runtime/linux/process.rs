//! The driver inside someone else's process: threads and `fork`.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use super::*;

/// The state letter of each of the driver's threads.
fn driver_threads() -> Vec<char> {
    let tasks = std::fs::read_dir("/proc/self/task").unwrap().flatten();
    let stats = tasks.filter_map(|task| std::fs::read_to_string(task.path().join("stat")).ok());
    stats.filter_map(|stat| stat.split_once("(ferrocl-")?.1.split_once(") ")?.1.chars().next()).collect()
}

/// Runs `body` in a child of `fork`, which must end and return true.
#[track_caller]
fn holds_after_fork(body: impl FnOnce() -> bool) {
    let mut outcome = -1;
    // SAFETY: the child uses only the driver and the allocator, and leaves without unwinding further.
    unsafe {
        match libc::fork() {
            0 => {
                // Only keeps a failure from hanging.
                libc::alarm(120);
                let held = std::panic::catch_unwind(std::panic::AssertUnwindSafe(body)).unwrap_or(false);
                libc::exit(if held { 0 } else { 1 })
            }
            child => libc::waitpid(child, &mut outcome, 0),
        }
    };
    assert_eq!(outcome, 0, "the child's status");
}

#[test]
fn threads_start_only_for_work_and_sleep_after_it() {
    in_child(&[("FERROCL_THREADS", "3")], || {
        let session = session();
        session.read(&session.buffer(&[1]).unwrap()).unwrap();
        assert_eq!(driver_threads(), []);
        session.read(&session.zeroed::<u8>(8 << 20).unwrap()).unwrap();
        eventually("three workers slept", || driver_threads() == ['S'; 3]);
    })
    .passed();
}

#[test]
fn a_forked_child_goes_on_with_the_parents_objects() {
    in_child(&[], || {
        const ITEMS: usize = 1 << 18;
        let session = session();
        let (kernel, values) = (session.kernel(ADD, "add").unwrap(), session.zeroed::<i32>(ITEMS).unwrap());
        session.run(&kernel, ITEMS, &[&values, &1]).unwrap();
        let gate = user_event(&session);
        marker(session.queue(), &[gate.raw()]);
        session.launch(&kernel, ITEMS).unwrap();
        let go_on = || {
            ok!(clSetUserEventStatus(gate.raw(), CL_COMPLETE));
            let last = marker(session.queue(), &[]);
            eventually("workers ran the queue", || status(&last) == CL_COMPLETE);
            session.run(&session.kernel(ADD, "add").unwrap(), ITEMS, &[&values, &5]).unwrap();
            session.read(&values).unwrap() == [7; ITEMS]
        };
        holds_after_fork(go_on);
        assert!(go_on());
    })
    .passed();
}

#[test]
fn a_forked_child_can_use_what_another_thread_was_using() {
    in_child(&[], || {
        let session = session();
        let (kernel, values) = (session.kernel(ADD, "add").unwrap(), session.zeroed::<i32>(1).unwrap());
        session.run(&kernel, 1, &[&values, &1]).unwrap();
        let handles = [session.queue(), kernel.raw(), values.raw()].map(|handle| handle as usize);
        let step = || {
            let [queue, kernel, values] = handles.map(|handle| handle as *mut c_void);
            ok!(clSetKernelArg(kernel, 1, 4, as_data(&1)));
            ok!(clEnqueueNDRangeKernel(queue, kernel, 1, null(), &1, null(), 0, null(), null_mut()));
            let view = create!(clEnqueueMapBuffer(queue, values, CL_TRUE, CL_MAP_READ, 0, 4, 0, null(), null_mut()));
            cl!(clEnqueueUnmapMemObject(queue, values, view.unwrap(), 0, null(), null_mut())) == CL_SUCCESS
        };
        let is_over = AtomicBool::new(false);
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while !is_over.load(SeqCst) {
                    assert!(step());
                }
            });
            let forks = std::panic::catch_unwind(|| (0..100).for_each(|_| holds_after_fork(step)));
            is_over.store(true, SeqCst);
            forks.unwrap();
        });
    })
    .passed();
}

#[test]
fn a_forked_child_finds_no_build_compiler_or_backtrace_in_progress() {
    in_child(&[("FERROCL_LEAKS", "1"), ("FERROCL_CHECK", "1")], || {
        let session = session();
        let program = owned!(unbuilt_program(session.context(), ADD).unwrap(), clReleaseProgram);
        let faulty = session.build("kernel void k(global int *out) { out[1] = 1; }", "").unwrap();
        // Each size of group needs new code, and each launch takes the lock on the faults that were reported.
        let launch = |group| {
            let (own, kernel) = (queue_with(&session, 0), faulty.kernel("k").unwrap());
            let out = session.buffer(&[0]).unwrap();
            kernel.set_arguments(&[&out]).unwrap();
            ok!(clEnqueueNDRangeKernel(own.raw(), kernel.raw(), 1, null(), &group, &group, 0, null(), null_mut()));
            cl!(clFinish(own.raw())) == CL_SUCCESS
        };
        let build = || cl!(clBuildProgram(program.raw(), 0, null(), null(), None, null_mut())) == CL_SUCCESS;
        let fork_often = std::panic::AssertUnwindSafe(|| {
            (0..20).for_each(|_| {
                holds_after_fork(|| {
                    let is_well = build() && launch(3);
                    // SAFETY: the call has no precondition. It leaves out the leak report, which is slow.
                    unsafe { libc::_exit((!is_well).into()) }
                });
            });
        });
        let is_over = AtomicBool::new(false);
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while !is_over.load(SeqCst) {
                    assert!(build());
                }
            });
            scope.spawn(|| {
                (4..).take_while(|_| !is_over.load(SeqCst)).for_each(|group| assert!(launch(group % 64 + 1)))
            });
            let forks = std::panic::catch_unwind(fork_often);
            is_over.store(true, SeqCst);
            forks.unwrap();
        });
    })
    .passed();
}

#[test]
fn a_forked_child_learns_of_a_lost_command_and_runs_the_next() {
    static IS_OVER: AtomicBool = AtomicBool::new(false);
    unsafe extern "C" fn linger(_: *mut c_void) {
        eventually("the test ended", || IS_OVER.load(SeqCst));
    }
    in_child(&[], || {
        let session = session();
        let (queue, none, values) = (session.queue(), null_mut(), session.buffer(&[0]).unwrap());
        let running = event_of(|event| {
            cl!(clEnqueueNativeKernel(queue, Some(linger), none, 0, 0, null(), null_mut(), 0, null(), event))
        });
        let next = fill(queue, &values, 5, &[]);
        eventually("the command started", || status(&running) == CL_RUNNING);
        holds_after_fork(|| {
            eventually("the next command ended", || status(&next) <= CL_COMPLETE);
            [status(&running), status(&next), cl!(clFinish(queue))] == [CL_OUT_OF_RESOURCES; 3]
                && cl!(clFinish(queue)) == CL_SUCCESS
                && session.read(&values).unwrap() == [5]
        });
        IS_OVER.store(true, SeqCst);
        session.finish().unwrap();
    })
    .passed();
}
