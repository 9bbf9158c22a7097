//! `ferrocl run`: a program with ferrocl as its only platform.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitCode};

use ferrocl_client::Scratch;

use crate::driver::Library;
use crate::supervise::supervise;
use crate::{Result, style};

/// What LeakSanitizer exits with.
const LEAKED: u8 = 23;
const FAULTED: u8 = 24;

#[derive(clap::Args)]
#[command(after_help = "\
The exit status is the program's. If that is 0, it is 24 after a fault that --check found,
or else 23 after a leak that --leaks found.

Examples:
  ferrocl run -- clinfo --list
  ferrocl run --leaks -- python simulation.py
  ferrocl run --check --as-gpu -- ./renderer scene.json")]
pub struct Options {
    /// Report the objects that were never released, with the lines that made them
    #[arg(long)]
    leaks: bool,
    /// Report bad memory accesses and barriers in kernels
    #[arg(long)]
    check: bool,
    /// Answer as a GPU, for programs that ask for nothing else
    #[arg(long)]
    as_gpu: bool,
    #[command(flatten)]
    library: Library,
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    words: Vec<OsString>,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let (program, arguments) = options.words.split_first().ok_or("name a program")?;
    let mut command = Command::new(program);
    command.args(arguments);
    let library = options.library.find()?;
    let scratch = Scratch::new().map_err(|error| format!("cannot make a temporary folder: {error}"))?;
    scratch.select_driver(&library, &mut command)?;
    let faults = scratch.path().join("faults");
    if options.check {
        command.env("FERROCL_CHECK", "1").env("FERROCL_FAULT_LOG", &faults);
    }
    if options.as_gpu {
        command.env("FERROCL_DEVICE_TYPE", "gpu");
    }
    let reports = scratch.path().join("leaks");
    if options.leaks {
        std::fs::create_dir(&reports)?;
        command.env("FERROCL_LEAKS", OsString::from_iter(["json:".into(), reports.join("%p.json").into_os_string()]));
    }
    let status = match supervise(&mut command) {
        Ok(status) => status,
        Err(error) => {
            anstream::eprintln!("{}: cannot run {}: {error}", style::bad("error"), program.display());
            // As a shell does.
            return Ok(ExitCode::from(if error.kind() == ErrorKind::NotFound { 127 } else { 126 }));
        }
    };
    if status.success() && faults.try_exists()? {
        return Ok(ExitCode::from(FAULTED));
    }
    if options.leaks && status.success() && has_leaked(&reports)? {
        return Ok(ExitCode::from(LEAKED));
    }
    Ok(ExitCode::from(status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0)) as u8))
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
