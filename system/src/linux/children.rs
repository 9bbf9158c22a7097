//! Other processes, for the command and for the tests.

use std::ffi::c_int;
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicI32, Ordering};

pub use super::isolate::isolated;

static CHILD: AtomicI32 = AtomicI32::new(0);

/// Passes on the signals that another process sent. Those of the terminal reach the child by themselves.
extern "C" fn pass_on(signal: c_int, info: &libc::siginfo_t, _context: *mut libc::c_void) {
    if info.si_code != libc::SI_KERNEL {
        // SAFETY: kill is async-signal-safe, and the handler is installed only once there is a child.
        unsafe { libc::kill(CHILD.load(Ordering::Relaxed), signal) };
    }
}

/// Runs the command to its end in this process's place: it gets the signals, and dies with it.
pub fn supervise(command: &mut Command) -> io::Result<ExitStatus> {
    use libc::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    const SIGNALS: [c_int; 6] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2];
    // SAFETY: zeros are a valid signal set and action, the handler has the signature that SA_SIGINFO asks for, and
    // the calls between fork and exec are async-signal-safe.
    unsafe {
        let (mut held, mut usual, mut action): (libc::sigset_t, libc::sigset_t, libc::sigaction) = std::mem::zeroed();
        for signal in SIGNALS {
            libc::sigaddset(&mut held, signal);
        }
        // Signals wait until there is a child to give them to.
        libc::sigprocmask(libc::SIG_BLOCK, &held, &mut usual);
        command.pre_exec(move || {
            libc::sigprocmask(libc::SIG_SETMASK, &usual, null_mut());
            // This covers the one signal that cannot be passed on.
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            Ok(())
        });
        let mut child = command.spawn()?;
        CHILD.store(child.id() as i32, Ordering::Relaxed);
        action.sa_sigaction = pass_on as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
        for signal in SIGNALS {
            libc::sigaction(signal, &action, null_mut());
        }
        libc::sigprocmask(libc::SIG_SETMASK, &usual, null_mut());
        child.wait()
    }
}

/// As a shell gives it.
pub fn exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0))
}

pub fn is_running(process: u32) -> bool {
    Path::new(&format!("/proc/{process}/exe")).exists()
}

/// Call it before any thread starts. Rust ignores `SIGPIPE`, which would make `ferrocl info | head` panic.
pub fn end_quietly_on_closed_pipe() {
    // SAFETY: the default action is always valid.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
}

/// The ending of a script's name, and a script that runs `ferrocl` in a folder with these words and its own arguments.
pub fn script(folder: &Path, words: &[String]) -> (&'static str, String) {
    let quoted = |word: &String| format!("'{}'", word.replace('\'', r"'\''"));
    let (folder, words) = (quoted(&folder.display().to_string()), Vec::from_iter(words.iter().map(quoted)).join(" "));
    ("sh", format!("#!/bin/sh\ncd {folder} && exec ferrocl {words} \"$@\"\n"))
}

/// A child, with every process that it starts.
pub struct Family(libc::pid_t);

impl Family {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        // SAFETY: prctl is async-signal-safe. In its own group the child misses Ctrl-C, so it must die with us instead.
        unsafe { command.pre_exec(|| Ok(_ = libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL))) };
        let child = command.process_group(0).spawn()?;
        let group = child.id() as libc::pid_t;
        Ok((child, Self(group)))
    }

    pub fn kill(&self) {
        // SAFETY: signals only the group that was made for the child.
        unsafe { libc::kill(-self.0, libc::SIGKILL) };
    }
}

/// Ends this process once it has used so much processor time, and refuses it more than so much memory.
pub fn limit_self(seconds: u64, bytes: u64) -> io::Result<()> {
    for (resource, most) in [(libc::RLIMIT_CPU, seconds), (libc::RLIMIT_DATA, bytes), (libc::RLIMIT_CORE, 0)] {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: both calls take a local variable.
        unsafe {
            libc::getrlimit(resource, &mut limit);
            limit.rlim_cur = limit.rlim_cur.min(most);
            if libc::setrlimit(resource, &limit) != 0 {
                return Err(io::Error::last_os_error());
            }
        }
    }
    Ok(())
}

pub fn ran_out_of_time(status: ExitStatus) -> bool {
    status.signal() == Some(libc::SIGXCPU)
}

/// What keeps other users out of a new temporary folder.
pub fn private_folder() -> Option<std::fs::Permissions> {
    Some(std::os::unix::fs::PermissionsExt::from_mode(0o700))
}
