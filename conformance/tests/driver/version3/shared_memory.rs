//! Shared virtual memory.

use std::ffi::c_void;
use std::slice;

use super::*;

pub const ADD: &str =
    "kernel void run(global int *to, global const int *from) { to[get_global_id(0)] += from[get_global_id(0)]; }";
const FINE: cl_svm_mem_flags = CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER;

/// An address as a kernel's argument.
struct Address<T>(*mut T);

impl<T> Argument for Address<T> {
    fn set(&self, kernel: &Kernel, index: u32) -> Result<()> {
        check(cl!(clSetKernelArgSVMPointer(kernel.raw(), index, self.0.cast())), "clSetKernelArgSVMPointer")
    }
}

/// A fine-grained allocation, freed on drop.
struct Shared<'a, T> {
    session: &'a Session,
    start: *mut T,
    count: usize,
}

impl<'a, T: Plain> Shared<'a, T> {
    fn new(session: &'a Session, values: &[T]) -> Self {
        let start: *mut T =
            cl!(clSVMAlloc(session.context(), FINE | CL_MEM_SVM_ATOMICS, size_of_val(values), 0)).cast();
        assert!(!start.is_null());
        // SAFETY: the new allocation has room for the values.
        unsafe { start.copy_from(values.as_ptr(), values.len()) };
        Self { session, start, count: values.len() }
    }

    fn at(&self, index: usize) -> Address<T> {
        Address(self.start.wrapping_add(index))
    }

    fn values(&self) -> Vec<T> {
        self.session.finish().unwrap();
        // SAFETY: the allocation is live and filled, and no command is using it.
        unsafe { slice::from_raw_parts(self.start, self.count) }.to_vec()
    }
}

impl<T> Drop for Shared<'_, T> {
    fn drop(&mut self) {
        cl!(clSVMFree(self.session.context(), self.start.cast()));
    }
}

fn declare_use(kernel: &Kernel, pointers: &[*mut c_void]) {
    ok!(clSetKernelExecInfo(
        kernel.raw(),
        CL_KERNEL_EXEC_INFO_SVM_PTRS,
        size_of_val(pointers),
        pointers.as_ptr().cast()
    ));
}

#[test]
fn coarse_memory_is_filled_copied_and_mapped() {
    with_no_finding(|| {
        let (session, none) = (session(), null_mut());
        let (context, queue) = (session.context(), session.queue());
        let [to, from] = [(); 2].map(|()| cl!(clSVMAlloc(context, CL_MEM_READ_WRITE, 16, 128)));
        assert!(!to.is_null() && to.addr().is_multiple_of(128));
        let (pattern, numbers) = (100_i32, [1, 2, 3, 4]);
        ok!(clEnqueueSVMMemFill(queue, to, (&raw const pattern).cast(), 4, 16, 0, null(), none));
        ok!(clEnqueueSVMMemcpy(queue, CL_TRUE, from, numbers.as_ptr().cast(), 16, 0, null(), none));
        session.run(&kernel_of(&session, ADD), 4, &[&Address(to), &Address(from)]).unwrap();
        ok!(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, to, 16, 0, null(), none));
        // SAFETY: these 16 bytes are mapped.
        assert_eq!(unsafe { *to.cast::<[i32; 4]>() }, [101, 102, 103, 104]);
        ok!(clEnqueueSVMUnmap(queue, to, 0, null(), none));
        ok!(clEnqueueSVMFree(queue, 2, [to, from].as_mut_ptr(), None, null_mut(), 0, null(), none));
        session.finish().unwrap();
    });
}

#[test]
fn a_kernel_follows_pointers_into_other_allocations() {
    everywhere(|| {
        let session = session();
        let source = "typedef struct Node { global struct Node *next; long value; } Node;
            kernel void run(global Node *heads) {
                global Node *head = heads + get_global_id(0);
                for (global Node *node = head->next; node; node = node->next) head->value += node->value;
            }";
        let last = Shared::new(&session, &[[0_usize, 100]]);
        let middle = Shared::new(&session, &[[last.start.addr(), 10], [0, 20]]);
        let nexts = [0, last.start.addr(), middle.start.addr(), middle.at(1).0.addr()];
        let heads = Shared::new(&session, &Vec::from_iter((0..40).map(|i| [nexts[i % 4], 1])));
        let kernel = kernel_of(&session, source);
        declare_use(&kernel, &[last.start.cast(), middle.start.cast()]);
        session.run(&kernel, 40, &[&heads.at(0)]).unwrap();
        assert_eq!(Vec::from_iter(heads.values().iter().map(|node| node[1])), [1, 101, 111, 21].repeat(10));
    });
}

#[test]
fn a_stored_pointer_may_lead_to_what_an_argument_does() {
    everywhere(|| {
        let session = session();
        let source = "kernel void run(global const int *seen, global const ulong *links, global int *out) {
            int i = get_global_id(0), before = seen[i];
            ((global int *)*links)[i] = 7;
            out[i] = 10 * before + seen[i];
        }";
        let (values, out) = (Shared::new(&session, &[3; 32]), session.zeroed::<i32>(32).unwrap());
        let links = Shared::new(&session, &[values.start.addr()]);
        session.run(&kernel_of(&session, source), 32, &[&values.at(0), &links.at(0), &out]).unwrap();
        assert_eq!(session.read(&out).unwrap(), [37; 32]);
    });
}

#[test]
fn arguments_may_point_inside_an_allocation_and_overlap() {
    everywhere(|| {
        let session = session();
        let values = Shared::new(&session, &Vec::from_iter(0..40));
        let source = "kernel void run(global int *middle) { int i = get_global_id(0); middle[i] += middle[-1 - i]; }";
        session.run(&kernel_of(&session, source), 20, &[&values.at(20)]).unwrap();
        assert_eq!(values.values(), Vec::from_iter((0..20).chain([39; 20])));

        // Each turn reads what the one before wrote, but only in the second launch.
        let source =
            "kernel void run(global int *to, global int *from) { for (int i = 0; i < 32; i++) to[i] = from[i] + 1; }";
        let (kernel, values) = (kernel_of(&session, source), Shared::new(&session, &[0; 64]));
        session.run(&kernel, 1, &[&values.at(32), &values.at(0)]).unwrap();
        session.run(&kernel, 1, &[&values.at(1), &values.at(0)]).unwrap();
        assert_eq!(values.values(), Vec::from_iter((0..=32).chain([1; 31])));
    });
}

#[test]
fn alignment_counts_from_the_start_of_the_allocation() {
    with_no_finding(|| {
        let session = session();
        let bytes = Shared::new(&session, &[0_u8; 8]);
        let source = "kernel void run(global uchar *second) { *(global int *)(second + 3) = 0x01020304; }";
        session.run(&kernel_of(&session, source), 1, &[&bytes.at(1)]).unwrap();
        assert_eq!(bytes.values(), [0, 0, 0, 0, 4, 3, 2, 1]);
    });
}

#[test]
fn any_memory_of_the_host_will_do() {
    everywhere(|| {
        let session = session();
        let (mut to, mut from) = (vec![1; 50], Vec::from_iter(0..50));
        session.run(&kernel_of(&session, ADD), 50, &[&Address(to.as_mut_ptr()), &Address(from.as_mut_ptr())]).unwrap();
        assert_eq!(to, Vec::from_iter(1..51));
    });
}

#[test]
fn a_buffer_can_be_made_of_shared_memory() {
    let session = session();
    let values = Shared::new(&session, &[21; 8]);
    let buffer = create!(clCreateBuffer(session.context(), CL_MEM_USE_HOST_PTR, 32, values.start.cast())).unwrap();
    let buffer = owned!(buffer, clReleaseMemObject);
    assert_eq!(info!(u32, clGetMemObjectInfo(buffer.raw(), CL_MEM_USES_SVM_POINTER)), Ok(CL_TRUE));
    session.run(&kernel_of(&session, ADD), 8, &[&buffer, &values.at(0)]).unwrap();
    assert_eq!(values.values(), [42; 8]);
}

#[test]
fn the_host_and_a_running_kernel_see_each_others_atomics() {
    use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
    everywhere(|| {
        let session = session();
        let source = "kernel void run(global atomic_int *question, global atomic_int *answer) {
            atomic_store_explicit(answer, 1, memory_order_seq_cst, memory_scope_all_devices);
            int asked;
            while (!(asked = atomic_load_explicit(question, memory_order_acquire, memory_scope_all_devices))) {}
            atomic_fetch_add(answer, asked);
        }";
        let (kernel, cells) = (kernel_of(&session, source), Shared::new(&session, &[0_i32; 2]));
        kernel.set_arguments(&[&cells.at(0), &cells.at(1)]).unwrap();
        session.launch(&kernel, 1).unwrap();
        ok!(clFlush(session.queue()));
        // SAFETY: the cells are live and aligned, and the kernel's accesses are atomic too.
        let [question, answer] = [0, 1].map(|index| unsafe { AtomicI32::from_ptr(cells.at(index).0) });
        while answer.load(SeqCst) == 0 {
            std::thread::yield_now();
        }
        question.store(41, SeqCst);
        assert_eq!(cells.values(), [41, 42]);
    });
}

#[test]
fn an_allocation_that_is_never_freed_is_named_by_its_line() {
    #[inline(never)]
    fn leak(session: &Session) -> u32 {
        let allocate = session.platform().table().clSVMAlloc.unwrap();
        // SAFETY: the context is live.
        std::hint::black_box((unsafe { allocate(session.context(), FINE, 3072, 0) }, line!())).1
    }
    let child = in_child(&[("FERROCL_LEAKS", "1")], || {
        let session = session();
        drop(Shared::new(&session, &[1]));
        print!("shared_memory.rs:{}", leak(&session));
    });
    let Finished { stdout: place, stderr: report, .. } = child.passed();
    assert!(report.contains("1 shared allocation (3.0 KiB)"), "{report}");
    // Elsewhere a test program's lines may be out of the driver's reach.
    assert!(report.contains(&place) || !cfg!(all(target_os = "linux", debug_assertions)), "{place}: {report}");
}

#[test]
fn a_kernel_that_uses_freed_memory_is_reported() {
    let by_argument = || {
        let session = session();
        let (kernel, kept, freed) =
            (kernel_of(&session, ADD), Shared::new(&session, &[1]), Shared::new(&session, &[2]));
        kernel.set_arguments(&[&kept.at(0), &freed.at(0)]).unwrap();
        drop(freed);
        let _ = session.launch(&kernel, 1);
        assert_eq!(kept.values(), [1]);
    };
    let by_stored_pointer = || {
        let session = session();
        let kernel = kernel_of(&session, "kernel void run(global ulong *link) { link[1] = *(global ulong *)link[0]; }");
        let freed = Shared::new(&session, &[2_usize]);
        let link = Shared::new(&session, &[freed.start.addr(), 0]);
        drop(freed);
        let _ = session.run(&kernel, 1, &[&link.at(0)]);
    };
    for body in [by_argument, by_stored_pointer] {
        let report = in_child(&[("FERROCL_CHECK", "1")], body).passed().stderr;
        assert!(report.contains("freed") && report.contains("`run`"), "{report}");
    }
}

#[test]
fn a_read_past_an_allocation_is_reported() {
    let child = in_child(&[("FERROCL_CHECK", "1")], || {
        let session = session();
        let [to, from] = [(); 2].map(|()| Shared::new(&session, &[1; 8]));
        let _ = session.run(&kernel_of(&session, ADD), 8, &[&to.at(0), &from.at(1)]);
    });
    let report = child.passed().stderr;
    assert!(["out-of-bounds read", "work-item (7)", "`from`"].iter().all(|part| report.contains(part)), "{report}");
}

#[test]
fn races_are_found_in_memory_that_no_argument_covers() {
    const NEIGHBOURS: &str = "void step(global int *p) { p[get_global_id(0)] += p[get_global_id(0) == 5 ? 9 : 16]; }
        kernel void run(global int *p) { step(p); }
        kernel void follow(global ulong *link) { step((global int *)*link); }";
    let by_stored_pointer = || {
        let session = session();
        let values = Shared::new(&session, &[1; 17]);
        let (link, program) = (Shared::new(&session, &[values.start.addr()]), session.build(NEIGHBOURS, CL3).unwrap());
        session.run(&program.kernel("follow").unwrap(), 16, &[&link.at(0)]).unwrap();
    };
    let of_the_host = || {
        let session = session();
        session.run(&kernel_of(&session, NEIGHBOURS), 16, &[&Address(vec![1; 17].as_mut_ptr())]).unwrap();
    };
    for (body, name) in
        [(by_stored_pointer as fn(), "shared memory that was allocated in"), (of_the_host, "argument 0 `p`")]
    {
        let report = in_child(&[("FERROCL_CHECK", "races")], body).passed().stderr;
        assert!(
            report.matches("data race").count() == 1 && report.contains(&format!("offset 36 of {name}")),
            "{report}"
        );
    }
}

#[test]
fn a_lock_may_lie_in_memory_that_no_argument_covers() {
    with_no_finding(|| {
        let session = session();
        let source = "kernel void run(global int *lock, global int *sum) {
            while (atomic_cmpxchg(lock, 0, 1)) {}
            *sum += 1, lock[1] += 2;
            atomic_xchg(lock, 0);
        }";
        let (mut lock, sum) = ([0; 2], Shared::new(&session, &[0]));
        session.run(&kernel_of(&session, source), 40, &[&Address(lock.as_mut_ptr()), &sum.at(0)]).unwrap();
        assert_eq!((sum.values()[0], lock), (40, [0, 80]));
    });
}
