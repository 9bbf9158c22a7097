//! Child processes, for tests that need settings of their own, look at the driver's output, or count its objects.
//!
//! The child is the same test program. It is told where the function to run lies, relative to a fixed one, because
//! the program is loaded at a different address each time.

use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::Duration;

const BODY: &str = "CONFORMANCE_CHILD_BODY";
/// The test that calls `become_child_if_asked`.
const DOOR: &str = "harness::a_child_has_its_own_settings";
/// Separates the test runner's own output from the body's.
const MARK: &str = "\n-- child --\n";
const CHILD_LIMIT: Duration = Duration::from_secs(300);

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

/// Runs `body` in a new process with these variables set. Data reaches it through them, as it can capture none.
#[must_use = "check the status, for example with `passed`"]
pub fn in_child(settings: &[(&str, &str)], body: fn()) -> Finished {
    let mut command = Command::new(std::env::current_exe().expect("the path of this program"));
    command.args(["--exact", DOOR, "--nocapture"]).envs(settings.iter().copied());
    command.env(BODY, (body as usize).wrapping_sub(anchor()).to_string());
    let mut finished = run_with_limit(&mut command, CHILD_LIMIT).expect("a child process");
    let (_, output) = finished.stdout.split_once(MARK).expect("the child to reach `become_child_if_asked`");
    finished.stdout = output.into();
    finished
}

/// Runs `body` once with each back end that the processor has, and fails if any run does.
#[track_caller]
pub fn on_every_backend(body: fn()) {
    for backend in clc_backend::Backend::ALL.into_iter().filter(|backend| backend.is_available()) {
        println!("FERROCL_BACKEND={}", backend.name());
        in_child(&[("FERROCL_BACKEND", backend.name())], body).passed();
    }
}

/// In a process that `in_child` started, runs the body and exits.
pub fn become_child_if_asked() {
    let Ok(offset) = std::env::var(BODY) else { return };
    let address = anchor().wrapping_add(offset.parse().expect("an offset"));
    // SAFETY: the parent is this same program, and measured the offset to a `fn()` from the same anchor.
    let body = unsafe { std::mem::transmute::<usize, fn()>(address) };
    print!("{MARK}");
    body();
    io::stdout().flush().expect("a working stdout");
    std::process::exit(0);
}

fn anchor() -> usize {
    static ANCHOR: u8 = 0;
    &raw const ANCHOR as usize
}

/// Runs a command and collects its output. Past `limit` it is killed, with every process that it started.
pub fn run_with_limit(command: &mut Command, limit: Duration) -> io::Result<Finished> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    // SAFETY: prctl is async-signal-safe. In its own group the child misses Ctrl-C, so it must die with us instead.
    unsafe { command.pre_exec(|| Ok(_ = libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL))) };
    let mut child = command.spawn()?;
    let group = child.id() as libc::pid_t;
    let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
    let (ended, wait_for_end) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let watchdog = scope.spawn(move || {
            let timed_out = wait_for_end.recv_timeout(limit) == Err(mpsc::RecvTimeoutError::Timeout);
            if timed_out {
                // SAFETY: signals only the group that was made for the child.
                unsafe { libc::kill(-group, libc::SIGKILL) };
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
