//! When the leak report and the profile are made: at exit, and with `FERROCL_REPORT_FOLDER` also before it.
//!
//! A thread of its own then makes them when a signal asks. It also keeps a recent copy in the folder, as `PID.txt`, since
//! a process cannot see every end coming. `PID.over` says that the final reports have been printed instead.

use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use system::Request;
use system::fork_gate;

use crate::{leaks, profile, settings, warn};

const STACK_BYTES: usize = 8 << 20;
const SHORTEST_PERIOD: Duration = Duration::from_secs(1);
/// The period is at least this many times what a copy takes to make.
const REST: u32 = 20;
/// A copy from the moment of a signal says more than one from the tidying that follows it.
const PERIOD_AFTER_SIGNAL: Duration = Duration::from_secs(30);

static IS_OVER: AtomicBool = AtomicBool::new(false);

/// Sees that this process has the thread, if it should.
pub(crate) fn watch() {
    /// The last generation that got one, plus 1.
    static STARTED: AtomicU64 = AtomicU64::new(0);
    let Some(folder) = &settings().report_folder else { return };
    let generation = fork_gate::generation() + 1;
    if STARTED.swap(generation, Relaxed) != generation {
        IS_OVER.store(false, Relaxed);
        match system::spawn_thread("ferrocl-reports", STACK_BYTES, None, || serve(folder)) {
            Ok(_) => system::catch_signals(),
            Err(error) => warn(format_args!("there will be no report before exit, as no thread starts: {error}")),
        }
    }
}

fn serve(folder: &Path) {
    let mut period = SHORTEST_PERIOD;
    loop {
        system::serve_request(period, |request| {
            let start = Instant::now();
            match request {
                _ if IS_OVER.load(Relaxed) => {}
                None => keep_copy(folder, "shortly before its end"),
                Some(Request::Show) => show("so far"),
                Some(Request::MayEnd(signal)) => {
                    keep_copy(folder, &format!("when it got signal {signal}"));
                    profile::write_trace();
                }
                Some(Request::Ends(signal)) => {
                    show(&format!("as signal {signal} ends it"));
                    declare_over();
                }
            }
            let least = if matches!(request, Some(Request::MayEnd(_))) { PERIOD_AFTER_SIGNAL } else { SHORTEST_PERIOD };
            period = least.max(REST * start.elapsed());
        });
    }
}

/// `None` if there is nothing to report.
fn text(occasion: &str) -> Option<String> {
    let reports = Vec::from_iter([leaks::text_so_far(), profile::table()].into_iter().flatten());
    let heading = format!("process {}, {occasion}:", std::process::id());
    (!reports.is_empty()).then(|| format!("{heading}\nferrocl: {}", reports.join("\nferrocl: ")))
}

fn show(occasion: &str) {
    profile::write_trace();
    text(occasion).inspect(|text| warn(text));
}

/// The folder goes with the command that made it, which this process may outlive. So a failure is no news.
fn keep_copy(folder: &Path, occasion: &str) {
    let Some(text) = text(occasion) else { return };
    let [draft, copy] = ["new", "txt"].map(|ending| folder.join(format!("{}.{ending}", std::process::id())));
    let _ = std::fs::write(&draft, format!("ferrocl: {text}\n")).and_then(|()| std::fs::rename(draft, copy));
}

fn declare_over() {
    IS_OVER.store(true, Relaxed);
    if let Some(folder) = &settings().report_folder {
        let _ = std::fs::write(folder.join(format!("{}.over", std::process::id())), "");
    }
}

pub(crate) fn at_exit() {
    declare_over();
    if leaks::is_on() {
        leaks::report();
    }
    profile::write_trace();
    profile::table().inspect(|table| warn(table));
    system::deliver_deferred_signal();
}
