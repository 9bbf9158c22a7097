use std::path::Path;

use ferrocl_conformance::prelude::*;

use crate::{assert_refused, ferrocl, ferrocl_with, script};

fn shell(script: &str) -> Finished {
    ferrocl(&["run", "--", "sh", "-c", script])
}

#[test]
fn the_program_sees_one_driver_and_its_settings() {
    let script = r#"echo "$OCL_ICD_VENDORS"; cat "$OCL_ICD_VENDORS"/*; echo "$FERROCL_CHECK $FERROCL_DEVICE_TYPE$OCL_ICD_FILENAMES""#;
    let arguments = ["run", "--check", "--as-gpu", "sh", "-c", script];
    let output = ferrocl_with(&[("OCL_ICD_FILENAMES", "libother.so")], &arguments).passed().stdout;
    let [folder, library, "1 gpu"] = output.lines().collect::<Vec<_>>()[..] else { panic!("{output}") };
    assert!(library.ends_with("/libferrocl.so") && Path::new(library).exists(), "{output}");
    assert!(!Path::new(folder).exists(), "{folder} was left behind");
}

#[test]
fn kinds_of_check_are_passed_on_and_an_unknown_one_is_refused() {
    assert_eq!(ferrocl(&["run", "--check=races,host", "printenv", "FERROCL_CHECK"]).passed().stdout, "races,host\n");
    assert_refused(&ferrocl(&["run", "--check=races,typo", "true"]), 2, "\"typo\" is no kind of check");
}

#[test]
fn the_driver_is_found_from_any_directory() {
    let library = script(r#"TMPDIR=. "$0" run sh -c 'cd /; cat "$OCL_ICD_VENDORS"/*'"#).passed().stdout;
    assert!(library.ends_with("/libferrocl.so\n"), "{library}");
}

#[test]
fn the_exit_status_is_passed_on() {
    assert_eq!(shell("exit 7").status.code(), Some(7));
    assert_eq!(shell("kill -TERM $$").status.code(), Some(128 + libc::SIGTERM));
    assert_refused(&ferrocl(&["run", "--", "/no/such/program"]), 127, "cannot run /no/such/program");
}

#[test]
fn signals_are_passed_on() {
    let finished = shell("trap 'exit 9' TERM; kill -TERM $PPID; while :; do sleep 0.01; done");
    assert_eq!(finished.status.code(), Some(9), "{finished:?}");
}

/// Runs this test program as the one under `ferrocl run`.
#[test]
fn only_a_leak_changes_the_status() {
    if let Ok(role) = std::env::var("ROLE") {
        let buffer = session().zeroed::<u8>(4096).unwrap();
        let _kept = (role == "leak").then(|| std::mem::ManuallyDrop::new(buffer));
        return;
    }
    let program = std::env::current_exe().unwrap();
    let arguments = ["run", "--leaks", program.to_str().unwrap(), "--exact", "run::only_a_leak_changes_the_status"];
    assert_eq!(ferrocl_with(&[("ROLE", "release")], &arguments).passed().stderr, "ferrocl: no leaks\n");
    assert_refused(&ferrocl_with(&[("ROLE", "leak")], &arguments), 23, "buffer");
    assert_refused(&ferrocl(&["run", "--leaks", "true"]), 0, "no leak report");
}

/// Runs this test program under `ferrocl run`, as one of a shell's children.
#[test]
fn a_fault_in_any_process_fails_a_program_that_succeeded() {
    if let Ok(role) = std::env::var("ROLE") {
        let session = session();
        let kernel = session.kernel("kernel void k(global int *out, int at) { out[at] = 1; }", "k").unwrap();
        let buffer = session.zeroed::<i32>(4).unwrap();
        session.run(&kernel, 1, &[&buffer, &if role.contains("fault") { 4 } else { 3 }]).unwrap();
        if role.contains("_exit") {
            // SAFETY: the call has no precondition.
            unsafe { libc::_exit(0) };
        }
        let _kept = role.contains("leak").then(|| std::mem::ManuallyDrop::new(buffer));
        return;
    }
    let program = std::env::current_exe().unwrap();
    for (role, own_status, expected) in [
        ("sound", 0, 0),
        ("leak", 0, 23),
        ("fault", 0, 24),
        ("fault leak", 0, 24),
        ("fault _exit", 0, 24),
        ("fault", 7, 7),
    ] {
        let script =
            format!(r#""$0" --exact run::a_fault_in_any_process_fails_a_program_that_succeeded; exit {own_status}"#);
        let arguments = ["run", "--leaks", "--check", "sh", "-c", &script, program.to_str().unwrap()];
        let finished = ferrocl_with(&[("ROLE", role)], &arguments);
        assert_eq!(finished.status.code(), Some(expected), "{role}: {finished:?}");
    }
}
