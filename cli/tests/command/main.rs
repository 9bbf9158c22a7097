//! The `ferrocl` command, run as a user runs it. `packaging/tests` covers what needs a system loader.
// They are written for a POSIX shell. `packaging/tests/windows.sh` has those for Windows.
#![cfg(unix)]

mod build;
mod debugger;
mod register;
mod reports;
mod run;

use std::process::Command;
use std::time::Duration;

use ferrocl_conformance::{Finished, run_with_limit};

fn ferrocl(arguments: &[&str]) -> Finished {
    ferrocl_with(&[], arguments)
}

fn ferrocl_with(settings: &[(&str, &str)], arguments: &[&str]) -> Finished {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ferrocl"));
    command.args(arguments).envs(settings.iter().copied()).env_remove("CLICOLOR_FORCE");
    run_with_limit(&mut command, Duration::from_secs(300)).unwrap()
}

/// Runs a shell script in an empty folder, with the command's path as `$0`.
fn script(text: &str) -> Finished {
    let (scratch, mut command) = (ferrocl_client::Scratch::new().unwrap(), Command::new("sh"));
    command.args(["-ec", text, env!("CARGO_BIN_EXE_ferrocl")]).current_dir(scratch.path());
    run_with_limit(&mut command, Duration::from_secs(300)).unwrap()
}

/// The command must have exited with `code` and explained itself with `words`.
#[track_caller]
fn assert_refused(finished: &Finished, code: i32, words: &str) {
    assert!(finished.status.code() == Some(code) && finished.stderr.contains(words), "{finished:?}");
}

#[test]
fn the_demo_is_correct_and_leaves_nothing_alive() {
    let demo = ferrocl_with(&[("FERROCL_CHECK", "1"), ("FERROCL_LEAKS", "1")], &["demo"]).passed();
    assert_eq!(demo.stdout.matches(" correct: ").count(), 2, "{}", demo.stdout);
    assert!(demo.stdout.ends_with(" 0\n") && !demo.stdout.contains('\x1b'), "{}", demo.stdout);
    assert_eq!(demo.stderr, "ferrocl: no leaks\n");
}

#[test]
fn help_has_examples_and_the_version_is_the_package_s() {
    for arguments in [&["--help"][..], &["build", "--help"], &["run", "--help"], &["register", "--help"]] {
        assert!(ferrocl(arguments).passed().stdout.contains("Examples:"));
    }
    assert!(ferrocl(&["build", "kernel.cl", "--help"]).passed().stdout.contains("Examples:"));
    assert_eq!(ferrocl(&["--version"]).passed().stdout, format!("ferrocl {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn info_shows_settings_and_a_vendor_file_whose_library_is_gone() {
    let scratch = ferrocl_client::Scratch::new().unwrap();
    std::fs::write(scratch.path().join("ferrocl.icd"), "/moved/libferrocl.so\n").unwrap();
    let settings = [("OCL_ICD_VENDORS", scratch.path().to_str().unwrap()), ("FERROCL_THREADS", "3")];
    let report = ferrocl_with(&settings, &["info"]).passed().stdout;
    let line = |label| report.lines().find(|line| line.trim_start().starts_with(label)).expect(&report);
    assert!(line("threads").ends_with(" 3") && line("FERROCL_THREADS").ends_with(" 3"), "{report}");
    assert!(line("OCL_ICD_VENDORS").contains("replaces"), "{report}");
    assert!(line("ferrocl.icd").contains("/moved/libferrocl.so: cannot open"), "{report}");
    assert!(report.contains("Programs do not see ferrocl"), "{report}");
}

#[test]
fn the_manual_and_the_completions_know_each_option() {
    let page = script(r#""$0" manual new/folder && cat new/folder/ferrocl-run.1"#).passed().stdout;
    assert!(page.contains(r"\-\-save\-kernels"), "{page}");
    assert!(ferrocl(&["completions", "bash"]).passed().stdout.contains("--save-kernels"));
    assert_refused(&script(r#"touch file && "$0" manual file"#), 1, "cannot write to file");
}
