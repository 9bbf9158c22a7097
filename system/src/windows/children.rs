//! Other processes, for the command and for the tests.

use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::ptr::null;

use windows_sys::Win32::Foundation::{ERROR_NOT_ENOUGH_QUOTA, HANDLE, WAIT_TIMEOUT};
use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;
use windows_sys::Win32::System::JobObjects::*;
use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcess, PROCESS_SYNCHRONIZE, WaitForSingleObject};

/// Takes over a handle that a call has just made.
fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    // SAFETY: the handle is new, and nothing else closes it.
    if handle.is_null() { Err(io::Error::last_os_error()) } else { Ok(unsafe { OwnedHandle::from_raw_handle(handle) }) }
}

/// A new job that has the process in it.
fn job_for(process: HANDLE, limits: &JOBOBJECT_EXTENDED_LIMIT_INFORMATION) -> io::Result<OwnedHandle> {
    let (class, bytes) = (JobObjectExtendedLimitInformation, size_of_val(limits) as u32);
    // SAFETY: the handles are open, and the structure's size is given.
    unsafe {
        let job = own(CreateJobObjectW(null(), null()))?;
        let is_set = SetInformationJobObject(job.as_raw_handle(), class, std::ptr::from_ref(limits).cast(), bytes) != 0;
        if is_set && AssignProcessToJobObject(job.as_raw_handle(), process) != 0 {
            Ok(job)
        } else {
            Err(io::Error::last_os_error())
        }
    }
}

fn limits(flags: JOB_OBJECT_LIMIT) -> JOBOBJECT_EXTENDED_LIMIT_INFORMATION {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = flags;
    limits
}

pub fn supervise(command: &mut Command) -> io::Result<ExitStatus> {
    /// The console tells the child too.
    extern "system" fn outlive(_event: u32) -> i32 {
        1
    }
    // SAFETY: the handler is a safe function of this program.
    unsafe { SetConsoleCtrlHandler(Some(outlive), 1) };
    let mut child = command.spawn()?;
    // The child dies with this process. Its own children are left alone, as they are elsewhere.
    let _job = job_for(
        child.as_raw_handle(),
        &limits(JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK),
    );
    child.wait()
}

pub fn exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or(1)
}

pub fn is_running(process: u32) -> bool {
    // SAFETY: any id may be asked about, and the handle is open while it is waited for.
    unsafe {
        let process = own(OpenProcess(PROCESS_SYNCHRONIZE, 0, process));
        process.is_ok_and(|process| WaitForSingleObject(process.as_raw_handle(), 0) == WAIT_TIMEOUT)
    }
}

/// A closed pipe is an error like any other here.
pub fn end_quietly_on_closed_pipe() {}

/// It is for PowerShell, whose quotes keep any text.
pub fn script(folder: &Path, words: &[String]) -> (&'static str, String) {
    let quoted = |word: &String| {
        let doubled = |letter: char| std::iter::repeat_n(letter, 1 + usize::from("'‘’‚‛".contains(letter)));
        format!("'{}'", String::from_iter(word.chars().flat_map(doubled)))
    };
    let (folder, words) = (quoted(&folder.display().to_string()), Vec::from_iter(words.iter().map(quoted)).join(" "));
    // Without the mark, older versions read the file in the system's code page.
    let lines = format!(
        "Push-Location -LiteralPath {folder}\r\nferrocl {words} @args\r\nPop-Location\r\nexit $LASTEXITCODE\r\n"
    );
    ("ps1", format!("\u{feff}{lines}"))
}

pub struct Family(OwnedHandle);

impl Family {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        let mut child = command.spawn()?;
        match job_for(child.as_raw_handle(), &limits(JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)) {
            Ok(job) => Ok((child, Self(job))),
            Err(error) => child.kill().and(Err(error)),
        }
    }

    pub fn kill(&self) {
        // SAFETY: the job is the one that was made for the child.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }
}

pub fn limit_self(seconds: u64, bytes: u64) -> io::Result<()> {
    let mut limits = limits(JOB_OBJECT_LIMIT_PROCESS_TIME | JOB_OBJECT_LIMIT_PROCESS_MEMORY);
    limits.BasicLimitInformation.PerProcessUserTimeLimit = seconds as i64 * 10_000_000;
    limits.ProcessMemoryLimit = bytes as usize;
    // SAFETY: the call takes no arguments. A job lasts for as long as it has a process.
    job_for(unsafe { GetCurrentProcess() }, &limits).map(drop)
}

pub fn ran_out_of_time(status: ExitStatus) -> bool {
    status.code() == Some(ERROR_NOT_ENOUGH_QUOTA as i32)
}

/// With no `fork`, the work runs in this process and has no time limit, so a crash ends the program.
pub fn isolated(_seconds: u16, work: impl FnOnce(&dyn Fn()) -> Result<(), String>) -> (u64, Result<(), String>) {
    let steps = std::cell::Cell::new(0);
    let outcome = catch_unwind(AssertUnwindSafe(|| work(&|| steps.set(steps.get() + 1))));
    (steps.get(), outcome.unwrap_or_else(|_| Err("a panic".into())))
}

/// Each user has a folder of their own for temporary files.
pub fn private_folder() -> Option<std::fs::Permissions> {
    None
}
