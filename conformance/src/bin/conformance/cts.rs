//! Runs built programs of the Khronos conformance suite through the system loader, one sub-test to a process.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use ferrocl_conformance::{Finished, Scratch, driver_path, run_with_limit};

use crate::Outcome;
use crate::pattern::matches;
use crate::results::{Results, Verdict};

#[derive(clap::Args)]
pub struct Options {
    /// The built suite's test_conformance folder
    programs: PathBuf,
    /// SUITE or SUITE/TEST, where * stands for any text [default: everything]
    select: Vec<String>,
    /// Where the logs go. Tests that passed or were skipped there are not run again
    #[arg(long, default_value = "target/cts-results")]
    results: PathBuf,
    /// Run tests whatever their earlier results
    #[arg(long)]
    again: bool,
    /// Run nothing, and count the earlier results
    #[arg(long, conflicts_with = "again")]
    summary: bool,
    /// Seconds for each sub-test
    #[arg(long, default_value_t = 600)]
    time_limit: u64,
    /// More arguments for the test programs
    #[arg(last = true)]
    arguments: Vec<String>,
}

/// Name, program with its arguments, and the sub-tests that count. Together: the suite's quick list, as far as it
/// applies to a CPU device, and conversions, vectors and multiple_device_context.
const SUITES: &[(&str, &str, &[&str])] = &[
    ("allocations-multiple", "allocations/test_allocations multiple 5", ALL),
    ("allocations-single", "allocations/test_allocations single 5", ALL),
    ("api", "api/test_api", ALL),
    ("atomics", "atomics/test_atomics", ALL),
    ("basic", "basic/test_basic", ALL),
    ("buffers", "buffers/test_buffers", ALL),
    ("c11_atomics", "c11_atomics/test_c11_atomics", ALL),
    ("commonfns", "commonfns/test_commonfns", ALL),
    ("compiler", "compiler/test_compiler", ALL),
    ("computeinfo", "computeinfo/test_computeinfo", ALL),
    ("contractions", "contractions/test_contractions", ALL),
    ("conversions", "conversions/test_conversions -w", ALL),
    ("device_partition", "device_partition/test_device_partition", ALL),
    ("device_timer", "device_timer/test_device_timer", ALL),
    ("events", "events/test_events", ALL),
    ("generic_address_space", "generic_address_space/test_generic_address_space", ALL),
    ("geometrics", "geometrics/test_geometrics", ALL),
    ("half", "half/test_half -w", ALL),
    ("images-copy", "images/clCopyImage/test_cl_copy_images", ALL),
    ("images-copy-max", "images/clCopyImage/test_cl_copy_images max_images", ALL),
    ("images-fill", "images/clFillImage/test_cl_fill_images", ALL),
    ("images-fill-max", "images/clFillImage/test_cl_fill_images max_images", ALL),
    ("images-fill-pitch", "images/clFillImage/test_cl_fill_images use_pitches", ALL),
    ("images-info", "images/clGetInfo/test_cl_get_info", ALL),
    ("images-linear", "images/kernel_read_write/test_image_streams CL_FILTER_LINEAR", ALL),
    ("images-linear-max", "images/kernel_read_write/test_image_streams max_images CL_FILTER_LINEAR", ALL),
    ("images-linear-pitch", "images/kernel_read_write/test_image_streams use_pitches CL_FILTER_LINEAR", ALL),
    ("images-methods", "images/kernel_image_methods/test_kernel_image_methods", ALL),
    ("images-nearest", "images/kernel_read_write/test_image_streams CL_FILTER_NEAREST", ALL),
    ("images-nearest-max", "images/kernel_read_write/test_image_streams max_images CL_FILTER_NEAREST", ALL),
    ("images-nearest-pitch", "images/kernel_read_write/test_image_streams use_pitches CL_FILTER_NEAREST", ALL),
    ("images-readwrite", "images/clReadWriteImage/test_cl_read_write_images", ALL),
    ("images-readwrite-max", "images/clReadWriteImage/test_cl_read_write_images max_images", ALL),
    ("images-readwrite-pitch", "images/clReadWriteImage/test_cl_read_write_images use_pitches", ALL),
    ("images-samplerless", "images/samplerlessReads/test_samplerless_reads", ALL),
    ("images-samplerless-max", "images/samplerlessReads/test_samplerless_reads max_images", ALL),
    ("images-samplerless-pitch", "images/samplerlessReads/test_samplerless_reads use_pitches", ALL),
    ("integer_ops", "integer_ops/test_integer_ops", &["extended_*", "integer_*", "quick_*"]),
    ("math_brute_force", "math_brute_force/test_bruteforce -w", ALL),
    ("mem_host_flags", "mem_host_flags/test_mem_host_flags", ALL),
    ("multiple_device_context", "multiple_device_context/test_multiples", ALL),
    ("non_uniform_work_group", "non_uniform_work_group/test_non_uniform_work_group", ALL),
    ("printf", "printf/test_printf", ALL),
    ("profiling", "profiling/test_profiling", ALL),
    ("relationals", "relationals/test_relationals", ALL),
    ("select", "select/test_select -w", ALL),
    ("spirv_new", "spirv_new/test_spirv_new", ALL),
    ("subgroups", "subgroups/test_subgroups", ALL),
    ("SVM", "SVM/test_svm", ALL),
    ("thread_dimensions", "thread_dimensions/test_thread_dimensions", &["quick*"]),
    ("vectors", "vectors/test_vectors", ALL),
    ("workgroups", "workgroups/test_workgroups", ALL),
];
const ALL: &[&str] = &["*"];

struct Test {
    suite: &'static str,
    command_line: &'static str,
    name: String,
}

pub fn run(options: &Options) -> Outcome {
    let programs = std::path::absolute(&options.programs)?;
    let tests = selected_tests(&programs, &options.select)?;
    let results = Results(options.results.clone());
    let is_due = |test: &&Test| options.again || results.verdict(test.suite, &test.name).is_none_or(Verdict::is_fault);
    let due: Vec<_> = tests.iter().filter(|test| !options.summary && is_due(test)).collect();
    let driver =
        std::fs::canonicalize(driver_path()).map_err(|error| format!("{}: {error}", driver_path().display()))?;
    for (done, test) in due.iter().enumerate() {
        let scratch = Scratch::new()?;
        let report = scratch.path().join("report.json");
        let mut command = command(&programs, test.command_line);
        // This program would take its one test's name for a pair of types, skip that, and pass.
        let name = (test.suite != "conversions").then_some(&test.name);
        command.args(&options.arguments).args(name).env("CL_CONFORMANCE_RESULTS_FILENAME", &report);
        scratch.select_driver(&driver, &mut command)?;
        let start = Instant::now();
        let finished = run_with_limit(&mut command, Duration::from_secs(options.time_limit))?;
        let seconds = start.elapsed().as_secs_f64();
        let verdict = verdict(&finished, &std::fs::read_to_string(report).unwrap_or_default(), &test.name);
        println!("[{}/{}] {}/{} {} {seconds:.1} s", done + 1, due.len(), test.suite, test.name, verdict.word());
        let Finished { status, stdout, stderr, .. } = finished;
        let details = format!("{seconds:.1} s on {} ({status})\n{command:?}\n{stdout}{stderr}", driver.display());
        results.record(test.suite, &test.name, verdict, &details)?;
    }
    Ok(results.summarise(tests.iter().map(|test| (test.suite, test.name.as_str()))))
}

/// Programs run in their own folder, where some keep files to include.
fn command(programs: &Path, command_line: &str) -> Command {
    let mut words = command_line.split(' ');
    let program = programs.join(words.next().unwrap_or_default());
    let mut command = Command::new(&program);
    command.args(words).current_dir(program.parent().unwrap_or(programs));
    command
}

fn selected_tests(programs: &Path, select: &[String]) -> Result<Vec<Test>, Box<dyn Error>> {
    let mut patterns: Vec<_> = select.iter().map(|text| text.split_once('/').unwrap_or((text, "*"))).collect();
    if patterns.is_empty() {
        patterns.push(("*", "*"));
    }
    let mut tests = Vec::new();
    for &(suite, command_line, counted) in SUITES {
        let wanted: Vec<_> =
            patterns.iter().filter(|(pattern, _)| matches(pattern, suite)).map(|pair| pair.1).collect();
        if wanted.is_empty() {
            continue;
        }
        let listing = command(programs, command_line).arg("--list").output();
        let listing = listing.map_err(|error| format!("{}/{command_line}: {error}", programs.display()))?;
        let listing = String::from_utf8_lossy(&listing.stdout);
        let names: Vec<_> = listing.lines().filter_map(|line| line.strip_prefix('\t')).collect();
        if names.is_empty() {
            return Err(format!("`{command_line} --list` names no test").into());
        }
        let is_in = |patterns: &[&str], name| patterns.iter().any(|pattern| matches(pattern, name));
        let names = names.into_iter().filter(|name| is_in(counted, name) && is_in(&wanted, name));
        tests.extend(names.map(|name| Test { suite, command_line, name: name.into() }));
    }
    let is_unused =
        |(suite, name): &&(&str, &str)| !tests.iter().any(|t| matches(suite, t.suite) && matches(name, &t.name));
    if let Some((suite, name)) = patterns.iter().find(is_unused) {
        let suites: Vec<_> = SUITES.iter().map(|suite| suite.0).collect();
        return Err(format!("no test matches {suite}/{name}; the suites are {}", suites.join(", ")).into());
    }
    Ok(tests)
}

/// A pass needs both a clean exit and the word of the program's own report.
fn verdict(finished: &Finished, report: &str, test: &str) -> Verdict {
    let report: serde_json::Value = serde_json::from_str(report).unwrap_or_default();
    match (finished.status.code(), report["results"][test].as_str()) {
        _ if finished.timed_out => Verdict::TimedOut,
        (None, _) => Verdict::Crashed,
        (Some(0), Some("pass")) => Verdict::Passed,
        (Some(0), Some("skip")) => Verdict::Skipped,
        _ => Verdict::Failed,
    }
}

#[test]
#[cfg(unix)]
fn only_a_clean_exit_with_a_report_passes() {
    use std::os::unix::process::ExitStatusExt;
    let judge = |wait_status, timed_out, report| {
        let status = std::process::ExitStatus::from_raw(wait_status);
        verdict(&Finished { status, timed_out, stdout: String::new(), stderr: String::new() }, report, "t")
    };
    let pass = r#"{"results": {"t": "pass"}}"#;
    assert_eq!(judge(0, false, pass), Verdict::Passed);
    assert_eq!(judge(0, false, r#"{"results": {"t": "skip"}}"#), Verdict::Skipped);
    assert_eq!(judge(0, false, ""), Verdict::Failed);
    assert_eq!(judge(1 << 8, false, pass), Verdict::Failed);
    assert_eq!(judge(libc::SIGSEGV, false, pass), Verdict::Crashed);
    assert_eq!(judge(libc::SIGKILL, true, ""), Verdict::TimedOut);
}
