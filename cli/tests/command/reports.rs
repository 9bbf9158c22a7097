//! What `ferrocl run` can tell of a program: its profile, its sources, and its leaks when it does not reach its exit.

use std::mem::ManuallyDrop;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use ferrocl_conformance::prelude::*;
use serde_json::Value;

use crate::{assert_refused, ferrocl, ferrocl_with};

const SOURCE: &str = "kernel void pick(global int *out, global int *index) {
    out[get_global_id(0)] = index[index[get_global_id(0)]] + 1;
}";

/// Runs the test of this name under `ferrocl run`, where `role` gives it `ROLE`.
fn run_self(test: &str, role: &str, options: &[&str]) -> Finished {
    let (program, test) = (std::env::current_exe().unwrap(), format!("reports::{test}"));
    let words = ["--", program.to_str().unwrap(), "--exact", &test, "--nocapture"];
    ferrocl_with(&[("ROLE", role)], &[&["run"], options, &words].concat())
}

fn role() -> Option<String> {
    std::env::var("ROLE").ok()
}

fn signal_self(signal: i32) {
    // SAFETY: the signal goes to this process.
    unsafe { libc::raise(signal) };
}

#[test]
fn the_profile_counts_every_command_and_traces_it() {
    if role().is_some() {
        let session = session();
        let (kernel, values) = (session.kernel(SOURCE, "pick").unwrap(), [0; 1 << 16]);
        let (out, index) = (session.buffer(&values).unwrap(), session.buffer(&values).unwrap());
        for items in [1 << 16, 64, 64, 64, 1 << 16] {
            session.run(&kernel, items, &[&out, &index]).unwrap();
        }
        assert_eq!(session.read(&out).unwrap(), [1; 1 << 16]);
        return;
    }
    const NAME: &str = "the_profile_counts_every_command_and_traces_it";
    let scratch = Scratch::new().unwrap();
    let table = run_self(NAME, "work", &[&format!("--profile={}/%p.json", scratch.path().display())]).passed().stderr;
    let row = |name| table.lines().find_map(|line| line.trim().strip_prefix(name)).expect(&table).trim();
    assert!(row("pick").starts_with("5 ") && !row("pick").contains("GB/s") && table.contains("in 1 build"), "{table}");
    assert!(row("read buffer").starts_with("1 ") && row("read buffer").ends_with("GB/s"), "{table}");
    assert!(table.contains("width") && table.contains(":2 ") && table.contains("gather"), "{table}");

    let file = scratch.path().read_dir().unwrap().next().unwrap().unwrap();
    let trace: Value = serde_json::from_slice(&std::fs::read(file.path()).unwrap()).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let named = |name| Vec::from_iter(events.iter().filter(|event| event["name"] == name));
    let (launches, calls) = (named("pick"), named("clEnqueueNDRangeKernel"));
    assert_eq!([launches.len(), calls.len(), named("clBuildProgram").len()], [5, 5, 1]);
    assert_eq!(file.file_name().to_str(), Some(&*format!("{}.json", launches[0]["pid"])));
    assert!(launches.iter().zip(&calls).all(|(launch, call)| call["ts"].as_f64() <= launch["ts"].as_f64()));
    let track = |event: &Value| named("thread_name").into_iter().find(|name| name["tid"] == event["tid"]).unwrap();
    assert!(track(launches[0])["args"]["name"] == "queue 1" && track(calls[0])["args"]["name"] == "application");
    assert!(named("work").iter().filter(|work| work["args"]["command"] == "pick").count() >= 5);

    assert!(run_self(NAME, "work", &["--profile"]).passed().stderr.contains("pick"));
    assert_eq!(run_self(NAME, "work", &[]).passed().stderr, "");
    assert_refused(&ferrocl(&["run", "--profile=/no/such/trace.json", "true"]), 1, "cannot write a trace");
}

#[test]
fn a_program_that_is_killed_still_gets_its_reports() {
    static WAS_HANDLED: AtomicBool = AtomicBool::new(false);
    extern "C" fn note(_: i32) {
        WAS_HANDLED.store(true, SeqCst);
    }
    if let Some(role) = role() {
        // SAFETY: the handler only sets a flag.
        unsafe {
            libc::signal(
                libc::SIGINT,
                if role.contains("handles") { note as *const () as usize } else { libc::SIG_DFL },
            )
        };
        let session = session();
        let buffers = [(); 3].map(|()| session.zeroed::<u8>(1024).unwrap());
        match &*role {
            "interrupted" => signal_self(libc::SIGINT),
            "terminated" => signal_self(libc::SIGTERM),
            "killed" => {
                let folder = std::path::PathBuf::from(std::env::var_os("FERROCL_REPORT_FOLDER").unwrap());
                let copy = folder.join(format!("{}.txt", std::process::id()));
                while !std::fs::read_to_string(&copy)
                    .is_ok_and(|copy| copy.contains("3 buffers") && copy.contains("fill"))
                {
                    std::thread::sleep(Duration::from_millis(10));
                }
                signal_self(libc::SIGKILL);
            }
            _ => {
                signal_self(libc::SIGINT);
                while !WAS_HANDLED.load(SeqCst) {
                    std::thread::yield_now();
                }
                if role == "handles and leaves" {
                    drop(buffers);
                    // SAFETY: the call has no precondition.
                    unsafe { libc::_exit(5) };
                }
                return;
            }
        }
        // A signal is put off while a report takes long.
        loop {
            std::thread::park();
        }
    }
    let run = |role| run_self("a_program_that_is_killed_still_gets_its_reports", role, &["--leaks", "--profile"]);
    for (role, status) in [("interrupted", 130), ("terminated", 143), ("killed", 137), ("handles and leaves", 5)] {
        let finished = run(role);
        assert_refused(&finished, status, "3 buffers (3.0 KiB) created in");
        assert_eq!(["leak report", "fill buffer"].map(|part| finished.stderr.matches(part).count()), [1; 2], "{role}");
    }
    let tidy = run("handles and tidies").passed().stderr;
    assert!(tidy.contains("no leaks") && !tidy.contains("leak report"), "{tidy}");
}

#[test]
fn a_signal_gets_a_report_while_the_program_runs_on() {
    if let Some(log) = role() {
        use std::os::fd::AsRawFd;
        let file = std::fs::File::create(&log).unwrap();
        // SAFETY: both descriptors are open.
        unsafe { libc::dup2(file.as_raw_fd(), libc::STDERR_FILENO) };
        let _kept = ManuallyDrop::new(session().zeroed::<u8>(1024).unwrap());
        let second = session().zeroed::<u8>(1024).unwrap();
        signal_self(libc::SIGUSR2);
        while !std::fs::read_to_string(&log).unwrap().contains("so far") {
            std::thread::sleep(Duration::from_millis(10));
        }
        drop(second);
        return;
    }
    let scratch = Scratch::new().unwrap();
    let log = scratch.path().join("log");
    let finished = run_self("a_signal_gets_a_report_while_the_program_runs_on", log.to_str().unwrap(), &["--leaks"]);
    let log = std::fs::read_to_string(log).unwrap();
    let (early, last) = log.split_once("1 object never released").expect(&log);
    assert!(early.contains("2 objects not released") && last.contains("1 buffer"), "{log}");
    assert_eq!(finished.status.code(), Some(23));
}

#[test]
fn a_saved_program_builds_again_with_its_options() {
    if role().is_some() {
        let source = "kernel void run(global int *a) { *a = SIZE + sizeof NAME; missing; }";
        assert!(session().build(source, r#"-D SIZE="1 + 2" -DNAME=\"it's\""#).is_err());
        return;
    }
    let scratch = Scratch::new().unwrap();
    let folder = scratch.path().join("kept here");
    run_self(
        "a_saved_program_builds_again_with_its_options",
        "work",
        &[&format!("--save-kernels={}", folder.display())],
    )
    .passed();
    let mut files = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let script = files.find(|file| file.extension().is_some_and(|ending| ending == "sh")).unwrap();
    let path = std::path::Path::new(env!("CARGO_BIN_EXE_ferrocl")).parent().unwrap();
    let output = Command::new("/bin/sh").arg(script).arg("--emit=preprocessed").env("PATH", path).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.contains(r#"1 + 2 + sizeof "it's""#), "{text}");
}
