//! Child processes, for tests that need settings of their own, look at the driver's output, or count its objects.
//!
//! The child is the same test program. It is told where the function to run lies, relative to a fixed one, because
//! the program is loaded at a different address each time.

use std::io::{self, Write};
use std::process::Command;
use std::time::Duration;

use crate::{Finished, run_with_limit};

const BODY: &str = "CONFORMANCE_CHILD_BODY";
/// The test that calls `become_child_if_asked`.
const DOOR: &str = "harness::a_child_has_its_own_settings";
/// Separates the test runner's own output from the body's.
const MARK: &str = "\n-- child --\n";
const CHILD_LIMIT: Duration = Duration::from_secs(300);

/// Runs `body` in a new process with these variables set. Data reaches it through them, as it can capture none.
#[must_use = "check the status, for example with `passed`"]
pub fn in_child(settings: &[(&str, &str)], body: fn()) -> Finished {
    let mut command = this_program();
    command.args(["--exact", DOOR, "--nocapture"]).envs(settings.iter().copied());
    command.env(BODY, (body as usize).wrapping_sub(anchor()).to_string());
    let mut finished = run_with_limit(&mut command, CHILD_LIMIT).expect("a child process");
    let (_, output) = finished.stdout.split_once(MARK).expect("the child to reach `become_child_if_asked`");
    finished.stdout = output.into();
    finished
}

/// By way of the emulator that `FERROCL_TEST_RUNNER` names, where the system does not start one by itself.
pub fn this_program() -> Command {
    let program = std::env::current_exe().expect("the path of this program");
    let Some(runner) = std::env::var_os("FERROCL_TEST_RUNNER") else { return Command::new(program) };
    let mut command = Command::new(runner);
    command.arg(program);
    command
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
