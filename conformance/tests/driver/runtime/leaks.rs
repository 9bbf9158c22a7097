//! `FERROCL_LEAKS`. examples/leaks/test.sh checks the reports of C and C++ programs.

use super::*;

const ON: &[(&str, &str)] = &[("FERROCL_LEAKS", "1")];

#[inline(never)]
pub(super) fn new_buffer(session: &Session, bytes: usize) -> cl_mem {
    create!(clCreateBuffer(session.context(), 0, bytes, null_mut())).unwrap()
}

#[track_caller]
fn assert_in_order(report: &str, parts: &[&str]) {
    parts.iter().fold(report, |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in turn in:\n{report}")).1
    });
}

#[test]
fn a_clean_program_gets_one_line() {
    let child = in_child(ON, || {
        let session = session();
        let values = session.buffer(&[1]).unwrap();
        session.run(&session.kernel(ADD, "add").unwrap(), 1, &[&values, &1]).unwrap();
    });
    assert_eq!(child.passed().stderr, "ferrocl: no leaks\n");
}

fn leak_several_things() {
    let session = session();
    let parent = new_buffer(&session, 1 << 20);
    std::mem::forget(sub_buffer(parent, 0, 0, 128));
    ok!(clReleaseMemObject(parent));
    for _ in 0..std::hint::black_box(3) {
        let buffer = new_buffer(&session, 1024);
        ok!(clRetainMemObject(buffer));
        ok!(clReleaseMemObject(buffer));
    }
    let mapped = session.buffer(&[1]).unwrap();
    create!(clEnqueueMapBuffer(session.queue(), mapped.raw(), CL_TRUE, CL_MAP_READ, 0, 4, 0, null(), null_mut()))
        .unwrap();
    user_event(&session);
}

#[test]
fn the_report_blames_the_child_and_lists_the_largest_first() {
    let report = in_child(ON, leak_several_things).passed().stderr;
    let parts = [
        "4 objects never released",
        "1 sub-buffer (",
        "keeps alive 1 buffer (1.0 MiB)",
        "keeps alive 1 context",
        "3 buffers (3.0 KiB) created in",
        "retained 3 times",
        "released 3 times",
        "1 mapping never unmapped",
        "1 user event never set",
    ];
    assert_in_order(&report, &parts);
}

#[test]
fn the_report_for_tools_has_the_same_facts() {
    let scratch = Scratch::new().unwrap();
    let setting = format!("json:{}/%p.json", scratch.path().display());
    let _ = in_child(&[("FERROCL_LEAKS", &setting)], leak_several_things).passed();
    let file = scratch.path().read_dir().unwrap().next().unwrap().unwrap();
    let report: serde_json::Value = serde_json::from_slice(&std::fs::read(file.path()).unwrap()).unwrap();
    assert_eq!(file.file_name().to_str(), Some(&*format!("{}.json", report["process"])));
    let buffers = &report["leaks"][1];
    assert!(
        report["leaked"] == true && buffers["type"] == "buffer" && buffers["count"] == 3 && buffers["bytes"] == 3072,
        "{report}"
    );
    assert!(
        buffers["site"]["function"].as_str().unwrap().ends_with("new_buffer") && buffers["retains"][0]["count"] == 3,
        "{report}"
    );
    assert_eq!(report["open_mappings"][0]["count"], 1);
}

#[test]
fn a_growing_site_gets_one_warning_and_a_busy_one_none() {
    let child = in_child(ON, || {
        let session = session();
        (0..5000).for_each(|_| ok!(clReleaseMemObject(new_buffer(&session, 4))));
        eprintln!("now leaking");
        (0..9000).for_each(|_| std::mem::forget(marker(session.queue(), &[])));
    });
    let report = child.passed().stderr;
    assert_eq!(report.matches("possible leak").count(), 1, "{report}");
    assert_in_order(
        &report,
        &["now leaking", "possible leak: 4096 events", "9000 events", "keeps alive 1 command queue"],
    );
}

#[test]
fn use_of_a_released_handle_says_where_it_came_and_went() {
    #[inline(never)]
    fn dispose(buffer: cl_mem) {
        ok!(clReleaseMemObject(buffer));
    }
    let child = in_child(ON, || {
        let buffer = new_buffer(&session(), 4);
        dispose(buffer);
        (0..std::hint::black_box(3)).for_each(|_| assert_eq!(cl!(clRetainMemObject(buffer)), CL_INVALID_MEM_OBJECT));
    });
    let report = child.passed().stderr;
    assert_eq!(report.matches("a released handle was used").count(), 1, "{report}");
    assert_in_order(&report, &["created in", "new_buffer", "released in", "dispose", "no leaks"]);
}
