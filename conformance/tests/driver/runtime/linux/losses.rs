//! Kernels that are past a limit, and commands that the driver cannot run.

use std::sync::atomic::{AtomicI32, Ordering::SeqCst};

use super::*;

const GREEDY: &str = "kernel void greedy(global int *out) { local int t[1 << 18]; t[out[0]] = 1; out[0] = t[out[1]]; }";

#[test]
fn a_limit_refuses_its_kernel_alone() -> Result<()> {
    let session = session();
    let (program, values) = (session.build(format!("{GREEDY} {ADD}"), "")?, session.buffer(&[1, 2])?);
    let log = program.log()?;
    assert!(log.contains("kernel `greedy`") && !log.contains("`add`"), "{log}");
    let mut count = 0;
    ok!(clCreateKernelsInProgram(program.raw(), 0, null_mut(), &mut count));
    let names = info!(String, clGetProgramInfo(program.raw(), CL_PROGRAM_KERNEL_NAMES)).unwrap();
    assert_eq!((count, &*names), (2, "greedy;add"));

    let greedy = program.kernel("greedy")?;
    assert_eq!(info!(String, clGetKernelArgInfo(greedy.raw(), 0, CL_KERNEL_ARG_NAME)).unwrap(), "out");
    let local_bytes = info!(u64, clGetKernelWorkGroupInfo(greedy.raw(), null_mut(), CL_KERNEL_LOCAL_MEM_SIZE));
    assert_eq!(local_bytes, Ok(1 << 20));
    greedy.set_arguments(&[&values])?;
    assert_eq!(session.launch(&greedy, Grid::new(&[64]).group(&[64])).unwrap_err().code, CL_OUT_OF_RESOURCES);
    session.run(&program.kernel("add")?, 2, &[&values, &10])?;
    assert_eq!(session.read(&values)?, [11, 12]);

    let error = session.build(GREEDY, "").err().unwrap();
    assert!(error.code == CL_BUILD_PROGRAM_FAILURE && error.log.contains("kernel `greedy`"), "{error}");
    Ok(())
}

/// A launch that needs 32 MiB of working memory, while the system has less to give.
struct Loser {
    session: Session,
    kernel: Kernel,
    out: Buffer<i32>,
}

impl Loser {
    fn new() -> Self {
        let source = "kernel void k(global int *out, int at) {
            int table[1 << 17];
            table[at] = 7;
            barrier(CLK_GLOBAL_MEM_FENCE);
            out[get_global_id(0)] = table[out[64]];
        }";
        let session = session();
        let (kernel, out) = (session.kernel(source, "k").unwrap(), session.zeroed(65).unwrap());
        session.run(&kernel, Grid::new(&[64]).group(&[64]), &[&out, &0]).unwrap();
        session.clear(&out).unwrap();
        Self { session, kernel, out }
    }

    fn launch(&self, waits: &[cl_event]) -> Handle {
        let ((count, list), queue, kernel) = (list_of(waits), self.session.queue(), self.kernel.raw());
        event_of(|event| cl!(clEnqueueNDRangeKernel(queue, kernel, 1, null(), &64, &64, count, list, event)))
    }

    fn lose_a_launch(&self) -> Handle {
        limit_address_space(Some(16));
        let lost = self.launch(&[]);
        eventually("the launch failed", || status(&lost) == CL_OUT_OF_RESOURCES);
        limit_address_space(None);
        lost
    }

    #[track_caller]
    fn assert_queue_works(&self) {
        assert_eq!(wait(&self.launch(&[])), CL_SUCCESS);
        assert_eq!(self.session.read(&self.out).unwrap()[..64], [7; 64]);
        self.session.finish().unwrap();
    }
}

#[test]
fn the_first_wait_of_any_kind_returns_a_loss() {
    let finished = in_child(&[], || {
        let loser = Loser::new();
        let session = &loser.session;
        loser.lose_a_launch();
        assert_eq!(session.finish().unwrap_err().code, CL_OUT_OF_RESOURCES);
        loser.assert_queue_works();
        loser.lose_a_launch();
        assert_eq!(session.read(&loser.out).unwrap_err().code, CL_OUT_OF_RESOURCES);
        loser.assert_queue_works();
        loser.lose_a_launch();
        assert_eq!(wait(&marker(session.queue(), &[])), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        loser.assert_queue_works();
    });
    assert_eq!(finished.passed().stderr.matches("cannot run the kernel `k`").count(), 3);
}

#[test]
fn nothing_after_a_loss_shows_success_until_it_is_reported() {
    static SEEN: AtomicI32 = AtomicI32::new(99);
    unsafe extern "C" fn note(_: cl_event, status: cl_int, _: *mut c_void) {
        SEEN.store(status, SeqCst);
    }
    in_child(&[], || {
        let loser = Loser::new();
        let (queue, gate) = (loser.session.queue(), user_event(&loser.session));
        let (earlier, lost) = (marker(queue, &[]), loser.lose_a_launch());
        // Neither of these covers a later command.
        assert_eq!([wait(&earlier), wait(&lost)], [CL_SUCCESS, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST]);
        let (later, gated) = (marker(queue, &[]), marker(queue, &[gate.raw()]));
        ok!(clSetEventCallback(later.raw(), CL_COMPLETE, Some(note), null_mut()));
        eventually("the callback ran", || SEEN.load(SeqCst) != 99);
        assert_eq!([SEEN.load(SeqCst), status(&later)], [CL_OUT_OF_RESOURCES; 2]);

        assert_eq!(wait(&later), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        let afterwards = marker(queue, &[]);
        ok!(clSetUserEventStatus(gate.raw(), CL_COMPLETE));
        assert_eq!([wait(&afterwards), status(&gated)], [CL_SUCCESS, CL_OUT_OF_RESOURCES]);
        loser.assert_queue_works();
    })
    .passed();
}
