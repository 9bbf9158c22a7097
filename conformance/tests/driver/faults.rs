//! `FERROCL_CHECK`: what it reports, what it prevents, and what it leaves alone.

use ferrocl_conformance::prelude::*;

const ITEMS: usize = 32;
const GROUP: usize = 8;
/// The buffer `a` lies in the middle of this many words, which show whether a stray write was made.
const WORDS: usize = 3 * ITEMS;

/// Launches the kernel `k` twice, and prints whether that failed and whether `a`'s surroundings are intact.
fn launch_in_child() {
    let session = session();
    let source = std::env::var("SOURCE").unwrap();
    let kernel = session.build(source, &std::env::var("OPTIONS").unwrap()).unwrap().kernel("k").unwrap();
    let mut words = [1i32; WORDS];
    let buffer = |flags, host: *mut i32| {
        owned!(create!(clCreateBuffer(session.context(), flags, 4 * ITEMS, host.cast())).unwrap(), clReleaseMemObject)
    };
    let a = buffer(CL_MEM_USE_HOST_PTR, words[ITEMS..].as_mut_ptr());
    let fixed = buffer(CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, [2; ITEMS].as_mut_ptr());
    for (index, memory) in (0..).zip([a.raw(), fixed.raw(), fixed.raw(), null_mut()]) {
        ok!(clSetKernelArg(kernel.raw(), index, size_of::<cl_mem>(), (&raw const memory).cast()));
    }
    ok!(clSetKernelArg(kernel.raw(), 4, 4 * GROUP, null()));
    for _ in 0..2 {
        let mut event = null_mut();
        ok!(clEnqueueNDRangeKernel(session.queue(), kernel.raw(), 1, null(), &ITEMS, &GROUP, 0, null(), &mut event));
        let event = owned!(event, clReleaseEvent);
        print!("{} ", if cl!(clWaitForEvents(1, &event.raw())) == CL_SUCCESS { "complete" } else { "failed" });
    }
    let is_intact = words[..ITEMS].iter().chain(&words[2 * ITEMS..]).all(|&word| word == 1);
    print!("{}", if is_intact { "intact" } else { "overwritten" });
}

/// The report for a kernel whose helpers are on line 1 and whose body starts on line 3. It must be the same without
/// optimisation, and with one work-item at a time.
#[track_caller]
fn report(helpers: &str, body: &str) -> String {
    let source = format!(
        "{helpers}\nkernel void k(global int *a, global int *fixed, constant int *table, global int *none, \
         local int *shared) {{ int i = get_global_id(0), l = get_local_id(0);\n{body}\n}}"
    );
    let [first, rest @ ..] =
        [("", "16", "3"), ("-cl-opt-disable", "4", "2"), ("", "1", "1")].map(|(options, width, threads)| {
            let driver = [("FERROCL_CHECK", "1"), ("FERROCL_WIDTH", width), ("FERROCL_THREADS", threads)];
            let settings = [&driver[..], &[("SOURCE", &source), ("OPTIONS", options)]].concat();
            let child = in_child(&settings, launch_in_child).passed();
            let status = if child.stderr.is_empty() { "complete" } else { "failed" };
            assert_eq!(child.stdout, format!("{status} {status} intact"), "{}", child.stderr);
            child.stderr
        });
    assert_eq!(rest, [first.clone(), first.clone()]);
    first
}

/// There must be one report, which holds each of `parts`.
#[track_caller]
fn reports(helpers: &str, body: &str, parts: &[&str]) {
    let report = report(helpers, body);
    assert_eq!(report.matches("ferrocl:").count(), 1, "{report}");
    assert!(parts.iter().all(|part| report.contains(part)), "{parts:?} are not all in:\n{report}");
}

#[test]
fn a_write_past_a_buffer_is_reported_once_and_not_made() {
    let report = report("", "a[i + 1] = 5;");
    let (headline, deed) = report.split_once('\n').unwrap();
    assert!(headline.starts_with("ferrocl: out-of-bounds write in global memory, in kernel `k` at "), "{report}");
    assert!(headline.ends_with(":3:10"), "{report}");
    assert_eq!(deed, "  work-item (31) tried to write 4 bytes at offset 128 of argument 0 `a`, which has 128 bytes\n");
}

#[test]
fn the_first_work_item_is_named_though_a_later_one_strays_sooner() {
    reports("", "for (int n = 0; n < 9; n++) if (n == 8 - l && i > 1) a[i + 32] = n;", &["work-item (2) "]);
}

#[test]
fn a_kernel_that_a_fault_keeps_from_ending_still_gets_its_report() {
    let folder = Scratch::new().unwrap();
    let log = folder.path().join("faults");
    let child = in_child(&[("FERROCL_CHECK", "1"), ("FERROCL_FAULT_LOG", log.to_str().unwrap())], || {
        std::thread::spawn(|| {
            let source = "kernel void k(volatile global int *a) { int step = a[1]; while (*a < 9) *a += step; }";
            let session = session();
            session.run(&session.kernel(source, "k").unwrap(), 1, &[&session.zeroed::<i32>(1).unwrap()])
        });
        while !std::fs::exists(std::env::var_os("FERROCL_FAULT_LOG").unwrap()).unwrap() {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
    });
    assert!(child.passed().stderr.contains("out-of-bounds read"));
}

#[test]
fn every_address_space_is_checked() {
    reports("", "a[i] = fixed[i - 1];", &["read in global", "(0)", "offset -4 of argument 1 `fixed`"]);
    reports("", "a[i] = table[i + 1];", &["read in constant", "offset 128 of argument 2 `table`"]);
    reports("constant int T[31] = {1};", "a[i] = T[i];", &["read in constant", "variable `T`, which has 124 bytes"]);
    reports("", "shared[l + i / 31] = i;", &["write in local", "offset 32 of argument 4 `shared`"]);
    reports("", "local char t[31]; t[i] = 1;", &["write in local", "1 byte at offset 31 of variable `t`"]);
    reports("", "int p[31]; p[i] = 1; a[i] = p[l];", &["write in private", "(31)", "variable `p`"]);
    reports("", "int p[2] = {1, 2}; a[i] = p[i / 31 * 2];", &["read in private", "offset 8 of variable `p`"]);
    reports("", "int p[2] = {i, l}; if (!i) a[i] = p[2];", &["read in private", "offset 8 of variable `p`"]);
}

#[test]
fn null_pointers_and_read_only_buffers() {
    reports("", "if (i == 3) a[i] = none[i];", &["null-pointer read", "offset 12 of argument 3 `none`"]);
    reports("", "global int *p = i == 9 ? 0 : a; p[i] = 1;", &["null-pointer write", "(9)", "offset 36"]);
    reports("", "if (i == 2) fixed[i] = 1;", &["write in a read-only buffer", "argument 1 `fixed`"]);
    reports("", "if (i == 2) atomic_inc(fixed);", &["atomic operation in a read-only buffer", ":3:13"]);
}

#[test]
fn built_ins_report_the_line_of_their_call() {
    reports("", "vstore2((int2)1, 0, a);\nvstore2((int2)1, 0, a + i);", &[":4:1", "(31)", "argument 0 `a`"]);
    reports("", "if (i == 1) sincos(1.0f * l, (global float *)a - 1);", &[":3:13", "offset -4"]);
}

#[test]
fn pointers_keep_their_object_through_calls_and_loops() {
    let helpers = "__attribute__((noinline)) global int *next(global int *p) { return p + 1; } \
                   __attribute__((noinline)) void put(int *p, int n) { p[n] = n; }";
    reports(helpers, "*next(a + i) = 1;", &[":3:", "offset 128 of argument 0 `a`"]);
    reports(helpers, "int own[31], other[9]; put(other, l); put(own, i);", &[":1:", "variable `own`"]);
    reports("", "global int *p = l % 2 ? a : fixed; for (int n = 0; n < i; n++) p++; a[i] = p[1];", &["argument 0"]);
    reports(
        "typedef struct { int w[3]; } S;",
        "if (i == 10) ((global S *)a)[i] = (S){i};",
        &["write in global", "(10)"],
    );
}

#[test]
fn a_function_that_only_returns_an_address_is_not_trusted() {
    let helpers = "constant int T[31] = {1}; constant int *first(void) { return T; } \
                   global int *nothing(void) { return 0; }";
    reports(helpers, "a[i] = first()[i];", &["read in constant", "offset 124 of variable `T`"]);
    reports(helpers, "if (i == 3) nothing()[i] = 1;", &["null-pointer write", "offset 12"]);
}

#[test]
fn pointers_from_memory_and_integers_must_be_in_some_object() {
    let helpers =
        "typedef struct { global int *p; } Box; __attribute__((noinline)) void put(Box *b, int n) { b->p[n] = 1; }";
    reports(helpers, "Box box = {a}; put(&box, i + 1);", &["write in global", "offset 128 of argument 0 `a`"]);
    reports(
        "",
        "if (!i) *(global int *)(1UL << 62) = 1;",
        &["0x4000000000000000, which is in no argument or variable"],
    );
    reports("", "int x, *p[2] = {&x, &x}; if (!i) p[l % 2][1 << 20] = 1;", &["write in private"]);
}

#[test]
fn a_search_that_runs_off_its_buffer_ends() {
    reports("", "if (!i) { int n = 0; while (fixed[n] != 77) n++; a[0] = n; }", &["offset 128 of argument 1"]);
    let together = "for (int n = 0; fixed[n] != 77; n++) barrier(CLK_LOCAL_MEM_FENCE);\na[i] = 0;";
    reports("", together, &["offset 128 of argument 1"]);
}

#[test]
fn barriers_that_part_of_a_group_misses() {
    let barrier = "barrier(CLK_LOCAL_MEM_FENCE);";
    let parts = [":4:1", "work-item (24) waits here, as 6 of its group's 8 do, but work-item (30) has returned"];
    reports("", &format!("if (i >= 30) return;\n{barrier}"), &parts);
    reports("", &format!("for (int n = 0; n < 1 + i / 31; n++)\n{barrier}"), &[":4:1", "(31) waits here, as 1 of"]);
    let report = report("", &format!("if (i != 5) {{ shared[l] = 1; {barrier} }}\nelse {barrier} a[i] = shared[0];"));
    assert!(report.contains("waits at ") && report.contains(":3:") && report.contains(":4:"), "{report}");
}

#[test]
fn correct_kernels_get_no_report() {
    let helpers = "typedef struct { global int *p; int *own; local int *l; } Box; \
        __attribute__((noinline)) int sum(Box *b, int n) { return b->p[n + 1] + b->own[1] + b->l[0]; }";
    let body = "int own[2] = {i, l}; local int tile[8]; Box box = {fixed - 1, own, tile};
        tile[l] = shared[l] = vload3(0, table + 29).z;
        if (table[l] == 2) barrier(CLK_LOCAL_MEM_FENCE);
        for (int n = 0; n < 32 && fixed[n] == 2; n++) own[0]++;
        global int *before = a - 1000;
        before[1000 + i] = sum(&box, i) + (none ? *none : 0) + (i < 31 && fixed[i + 1]);
        event_t copied = async_work_group_copy(shared, fixed + 24, 8, 0);
        wait_group_events(1, &copied);";
    assert_eq!(report(helpers, body), "");
}
