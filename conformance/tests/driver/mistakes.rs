//! What `FERROCL_CHECK=all` finds in kernels, and what it leaves alone. `examples/faults` has the host's mistakes.

use ferrocl_conformance::prelude::*;

const SOURCE: &str = include_str!("mistakes.cl");
const LATER: &str = include_str!("later_mistakes.cl");

/// 64 numbers that nobody has written.
fn unwritten(session: &Session) -> cl_mem {
    // SAFETY: the context is the session's, and neither pointer is needed.
    unsafe {
        session.platform().table().clCreateBuffer.unwrap()(
            session.context(),
            0,
            256,
            std::ptr::null_mut(),
            std::ptr::null_mut(),
        )
    }
}

fn run_all() {
    run_each(SOURCE, "", 64);
}

fn run_each(source: &str, options: &str, items: usize) {
    let session = session();
    let (program, input) = (session.build(source, options).unwrap(), session.zeroed::<i32>(64).unwrap());
    for name in source.lines().filter_map(|line| Some(line.strip_prefix("KERNEL(")?.split_once(')')?.0)) {
        let (kernel, out) = (program.kernel(name).unwrap(), session.zeroed::<i32>(64).unwrap());
        let fresh = unwritten(&session) as usize as u64;
        session.run(&kernel, Grid::new(&[items]).group(&[16]), &[&input, &out, &fresh, &Local(64)]).unwrap();
    }
}

fn findings(settings: &[(&str, &str)], body: fn()) -> Vec<String> {
    in_child(settings, body).passed().stderr.split("ferrocl: ").skip(1).map(String::from).collect()
}

fn assert_as_commented(source: &str, findings: &[String]) {
    let expected = (1..).zip(source.lines()).filter_map(|(line, text)| Some((line, text.split_once("; // ")?.1)));
    let mut lines = Vec::new();
    for (line, words) in expected {
        let place = format!("` at <source>:{line}:");
        let fits = |finding: &String| finding.contains(&place) && words.split(" | ").all(|part| finding.contains(part));
        assert!(findings.iter().any(fits), "line {line}: {words}\n{}", findings.concat());
        lines.push(format!("<source>:{line}:"));
    }
    let false_ones = Vec::from_iter(findings.iter().filter(|finding| !lines.iter().any(|line| finding.contains(line))));
    assert!(false_ones.is_empty(), "{false_ones:#?}");
}

#[test]
fn each_mistake_is_named_by_its_line_and_nothing_else_is() {
    assert_as_commented(SOURCE, &findings(&[("FERROCL_CHECK", "all")], run_all));
}

#[test]
fn races_are_found_in_sub_groups_and_in_the_smaller_groups_at_the_end() {
    let findings = findings(&[("FERROCL_CHECK", "all")], || run_each(LATER, "-cl-std=CL3.0", 56));
    assert_as_commented(LATER, &findings);
}

#[test]
fn findings_do_not_depend_on_the_width_the_threads_or_the_back_end() {
    let usual = findings(&[("FERROCL_CHECK", "all")], run_all);
    let other =
        [("FERROCL_CHECK", "all"), ("FERROCL_WIDTH", "4"), ("FERROCL_THREADS", "1"), ("FERROCL_BACKEND", "cranelift")];
    assert_eq!(findings(&other, run_all), usual);
}

#[test]
fn kinds_are_checked_only_on_request() {
    assert_eq!(findings(&[("FERROCL_CHECK", "1")], run_all), [""; 0]);
    let findings = findings(&[("FERROCL_CHECK", "same-writes")], run_all);
    assert!(findings.iter().all(|finding| finding.starts_with("data race")), "{findings:#?}");
    assert!(findings.iter().any(|finding| finding.contains("`same_value`")), "{findings:#?}");
}

#[test]
fn unset_bytes_follow_transfers() {
    let findings = findings(&[("FERROCL_CHECK", "unset")], || {
        let session = session();
        let source = "kernel void run(global int *a) { a[get_global_id(0)] += 1; }";
        let (kernel, target) = (session.kernel(source, "run").unwrap(), session.zeroed::<i32>(64).unwrap());
        let (copy, none) = (session.platform().table().clEnqueueCopyBuffer.unwrap(), std::ptr::null_mut());
        // SAFETY: the objects are the session's, and there are no events.
        assert_eq!(unsafe { copy(session.queue(), unwritten(&session), target.raw(), 0, 20, 4, 0, none, none) }, 0);
        session.run(&kernel, 64, &[&target]).unwrap();
    });
    assert!(matches!(&findings[..], [only] if only.contains("work-item (5)")), "{findings:#?}");
}

#[test]
fn a_function_on_line_0_is_checked() {
    let findings = findings(&[("FERROCL_CHECK", "1")], || {
        let session = session();
        let source = "#line 0\nint past(int i) { int own[2] = {i, 2}; return own[i]; }\nkernel void run(global int *a) { *a = past(*a + 2); }";
        session.run(&session.kernel(source, "run").unwrap(), 1, &[&session.zeroed::<i32>(1).unwrap()]).unwrap();
    });
    assert!(matches!(&findings[..], [only] if only.contains("variable `own`")), "{findings:#?}");
}
