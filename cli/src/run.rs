//! `ferrocl run`: a program with ferrocl as its only platform.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use clap::builder::{OsStringValueParser, TypedValueParser};
use ferrocl_client::Scratch;
use system::children::{exit_code, is_running, supervise};

use crate::driver::Library;
use crate::{Result, style};

/// What LeakSanitizer exits with.
const LEAKED: u8 = 23;
const FAULTED: u8 = 24;

#[derive(clap::Args)]
#[command(after_help = "\
The exit status is the program's. If that is 0, it is 24 after anything that --check found,
or else 23 after a leak that --leaks found.

Examples:
  ferrocl run -- clinfo --list
  ferrocl run --leaks -- python simulation.py
  ferrocl run --profile=trace.json -- ./simulation
  ferrocl run --debug -- gdb --args ./simulation
  ferrocl run --check --as-gpu -- ./renderer scene.json")]
pub struct Options {
    /// Report the objects that were never released, with the lines that made them
    #[arg(long)]
    leaks: bool,
    /// Report bad memory accesses and barriers in kernels, or these kinds of mistake: all, bounds, races, same-writes,
    /// unset, images, alignment, host. A last entry json:PATH also writes the findings to a file
    #[arg(long, value_name = "KINDS", num_args = 0..=1, require_equals = true, default_missing_value = "1")]
    #[arg(value_parser = OsStringValueParser::new().try_map(valid_checks))]
    check: Option<OsString>,
    /// Show where the time went, and write a trace for Perfetto to FILE; %p stands for the process id
    #[arg(long, value_name = "FILE", require_equals = true)]
    profile: Option<Option<PathBuf>>,
    /// Keep each program's source and options in this folder, with a script that builds it again
    #[arg(long, value_name = "FOLDER")]
    save_kernels: Option<PathBuf>,
    /// Build every kernel for a debugger, as -g -cl-opt-disable does
    #[arg(long)]
    debug: bool,
    /// Answer as a GPU, for programs that ask for nothing else
    #[arg(long)]
    as_gpu: bool,
    #[command(flatten)]
    library: Library,
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    words: Vec<OsString>,
}

fn valid_checks(list: OsString) -> std::result::Result<OsString, String> {
    ferrocl::parse_checks(&list).map(|_| list)
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let (program, arguments) = options.words.split_first().ok_or("name a program")?;
    let mut command = Command::new(program);
    command.args(arguments);
    let library = options.library.find()?;
    let scratch = Scratch::new().map_err(|error| format!("cannot make a temporary folder: {error}"))?;
    if let Some(warning) = scratch.select_driver(&library, &mut command)? {
        anstream::eprintln!("{}: {warning}", style::doubtful("warning"));
    }
    let faults = scratch.path().join("faults");
    if let Some(checks) = &options.check {
        command.env("FERROCL_CHECK", checks).env("FERROCL_FAULT_LOG", &faults);
    }
    if options.debug {
        // A program that is built from a stored binary has lost its macros and comments.
        command.env("FERROCL_DEBUG", "1").env("PYOPENCL_NO_CACHE", "1");
    }
    if options.as_gpu {
        command.env("FERROCL_DEVICE_TYPE", "gpu");
    }
    let reports = scratch.path().join("leaks");
    if options.leaks {
        std::fs::create_dir(&reports)?;
        command.env("FERROCL_LEAKS", OsString::from_iter(["json:".into(), reports.join("%p.json").into_os_string()]));
    }
    // Paths are made absolute here, as the program may start others elsewhere.
    match &options.profile {
        None => {}
        Some(None) => _ = command.env("FERROCL_PROFILE", "1"),
        Some(Some(file)) => {
            let file = std::path::absolute(file)?;
            // Better known now than after a long run.
            if file.is_dir() || !file.parent().is_some_and(Path::is_dir) {
                return Err(
                    format!("cannot write a trace to {}: name a file in a folder that exists", file.display()).into()
                );
            }
            command.env("FERROCL_PROFILE", OsString::from_iter(["trace:".into(), file.into_os_string()]));
        }
    }
    if let Some(folder) = &options.save_kernels {
        std::fs::create_dir_all(folder).map_err(|error| format!("cannot make {}: {error}", folder.display()))?;
        command.env("FERROCL_SAVE_KERNELS", std::path::absolute(folder)?);
    }
    let latest = scratch.path().join("latest");
    std::fs::create_dir(&latest)?;
    if options.leaks || options.profile.is_some() {
        command.env("FERROCL_REPORT_FOLDER", &latest);
    }
    let status = match supervise(&mut command) {
        Ok(status) => status,
        Err(error) => {
            anstream::eprintln!("{}: cannot run {}: {error}", style::bad("error"), program.display());
            // As a shell does.
            return Ok(ExitCode::from(if error.kind() == ErrorKind::NotFound { 127 } else { 126 }));
        }
    };
    if !status.success() {
        show_last_reports(&latest)?;
    }
    if status.success() && faults.try_exists()? {
        return Ok(ExitCode::from(FAULTED));
    }
    if options.leaks && status.success() && has_leaked(&reports)? {
        return Ok(ExitCode::from(LEAKED));
    }
    drop(scratch);
    // An `ExitCode` has only 8 of the 32 bits that a status has on Windows.
    std::process::exit(exit_code(status))
}

/// For the processes that have ended with no chance to print their own.
fn show_last_reports(latest: &Path) -> Result<()> {
    for entry in latest.read_dir()? {
        let copy = entry?.path();
        let is_alive = copy.file_stem().and_then(|process| process.to_str()?.parse().ok()).is_some_and(is_running);
        if copy.extension().is_some_and(|ending| ending == "txt") && !copy.with_extension("over").exists() && !is_alive
        {
            eprint!("{}", std::fs::read_to_string(copy)?);
        }
    }
    Ok(())
}

/// Each process that used the driver has left one report.
fn has_leaked(reports: &Path) -> Result<bool> {
    let mut verdicts = Vec::new();
    for entry in reports.read_dir()? {
        let report: serde_json::Value = serde_json::from_slice(&std::fs::read(entry?.path())?)?;
        verdicts.push(report["leaked"].as_bool().ok_or("a leak report has no verdict")?);
    }
    if verdicts.is_empty() {
        let reason = "no leak report was made: the program did not use ferrocl, or left through _exit";
        anstream::eprintln!("{}: {reason}", style::doubtful("warning"));
    }
    Ok(verdicts.contains(&true))
}
