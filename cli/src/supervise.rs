//! Runs a child in the command's place: it gets the command's signals, and dies with it.

use std::ffi::c_int;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicI32, Ordering};

static CHILD: AtomicI32 = AtomicI32::new(0);

/// Passes on the signals that another process sent. Those of the terminal reach the child by themselves.
extern "C" fn pass_on(signal: c_int, info: &libc::siginfo_t, _context: *mut libc::c_void) {
    if info.si_code != libc::SI_KERNEL {
        // SAFETY: kill is async-signal-safe, and the handler is installed only once there is a child.
        unsafe { libc::kill(CHILD.load(Ordering::Relaxed), signal) };
    }
}

/// Runs the command to its end, outliving it so that the caller can tidy up.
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
