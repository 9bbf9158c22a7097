//! Runs work in a forked process, which may crash or hang.
//!
//! The child writes a zero byte to a pipe for each step that it begins, and then its problem, if it has one.

use std::io::{self, PipeWriter, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Each call of `work`'s argument begins a step and renews the time limit. Gives the number of steps, and the outcome.
///
/// The limit is of processor time, so that a busy machine causes no false alarm.
pub fn isolated(seconds: u16, work: impl FnOnce(&dyn Fn()) -> Result<(), String>) -> (u64, Result<(), String>) {
    let (mut reader, writer) = io::pipe().expect("a pipe");
    // SAFETY: this process has one thread, as only its children compile or load a driver. Whoever started it may have
    // ignored SIGCHLD, which would discard the child's status.
    let child = unsafe {
        libc::signal(libc::SIGCHLD, libc::SIG_DFL);
        libc::fork()
    };
    assert!(child >= 0, "no process could be started");
    if child == 0 {
        be_child(&writer, seconds, work);
    }
    drop(writer);
    let (mut message, mut status) = (String::new(), 0);
    reader.read_to_string(&mut message).expect("text from the child");
    // SAFETY: waits for the child made above, and writes to a local variable.
    let ended = unsafe { libc::waitpid(child, &mut status, 0) };
    assert_eq!(ended, child, "the child's status is lost: {}", io::Error::last_os_error());
    let problem = message.trim_start_matches('\0');
    let outcome = match libc::WIFSIGNALED(status).then(|| libc::WTERMSIG(status)) {
        Some(libc::SIGPROF) => Err(format!("no end within {seconds} s")),
        Some(signal) => Err(format!("killed by signal {signal}")),
        None if status == 0 => Ok(()),
        None => Err(problem.into()),
    };
    ((message.len() - problem.len()) as u64, outcome)
}

fn be_child(mut parent: &PipeWriter, seconds: u16, work: impl FnOnce(&dyn Fn()) -> Result<(), String>) -> ! {
    let step = move || {
        let mut parent = parent;
        renew_time_limit(seconds);
        parent.write_all(&[0]).expect("a parent");
    };
    renew_time_limit(seconds);
    std::panic::set_hook(Box::new(|_| {}));
    let outcome = catch_unwind(AssertUnwindSafe(|| work(&step))).unwrap_or_else(|_| Err("a panic".into()));
    if let Err(problem) = &outcome {
        let _ = parent.write_all(problem.as_bytes());
    }
    // SAFETY: ends the child without running the parent's exit handlers.
    unsafe { libc::_exit(outcome.is_err().into()) }
}

fn renew_time_limit(seconds: u16) {
    let [it_interval, it_value] = [0, seconds.into()].map(|tv_sec| libc::timeval { tv_sec, tv_usec: 0 });
    // SAFETY: only sets a timer, from a structure that outlives the call.
    unsafe { libc::setitimer(libc::ITIMER_PROF, &libc::itimerval { it_interval, it_value }, std::ptr::null_mut()) };
}
