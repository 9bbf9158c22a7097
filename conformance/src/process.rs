//! Runs a command under a time limit.

use std::io::{self, Read};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use system::children::Family;

/// A process that has ended.
#[derive(Debug)]
pub struct Finished {
    pub status: ExitStatus,
    pub timed_out: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    /// Panics, with the output, unless the process succeeded.
    #[track_caller]
    pub fn passed(self) -> Self {
        assert!(self.status.success(), "the child ended with {}\n{}{}", self.status, self.stdout, self.stderr);
        self
    }
}

/// Runs a command and collects its output. Past `limit` it is killed, with every process that it started.
pub fn run_with_limit(command: &mut Command, limit: Duration) -> io::Result<Finished> {
    let (mut child, family) =
        Family::spawn(command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()))?;
    let family = &family;
    let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
    let (ended, wait_for_end) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let watchdog = scope.spawn(move || {
            let timed_out = wait_for_end.recv_timeout(limit) == Err(mpsc::RecvTimeoutError::Timeout);
            if timed_out {
                family.kill();
            }
            timed_out
        });
        let stderr = scope.spawn(|| text_of(stderr));
        let (stdout, stderr) = (text_of(stdout), stderr.join().expect("a reader does not panic"));
        let status = child.wait();
        drop(ended);
        let timed_out = watchdog.join().expect("the watchdog does not panic");
        Ok(Finished { status: status?, timed_out, stdout: stdout?, stderr: stderr? })
    })
}

fn text_of(pipe: Option<impl Read>) -> io::Result<String> {
    let mut bytes = Vec::new();
    pipe.expect("a piped stream").read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
