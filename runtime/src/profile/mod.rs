//! `FERROCL_PROFILE`: where the time went, as a table and as a trace. Its memory does not grow with the launches.

mod record;
mod table;
mod timed;
mod trace;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use system::fork_gate::{self, Lazy};

use crate::object_lock::{INNER, ObjectGuard, ObjectLock};
use crate::{ProfileReport, settings, warn};
use record::{Activity, Record};
pub(crate) use timed::Timed;

/// Copies of the setting, made with the first context, so that a call pays one load when it is off.
static IS_ON: AtomicBool = AtomicBool::new(false);
static IS_TRACING: AtomicBool = AtomicBool::new(false);

pub(crate) fn start() {
    IS_ON.store(settings().profile != ProfileReport::Off, Relaxed);
    IS_TRACING.store(matches!(settings().profile, ProfileReport::Trace(_)), Relaxed);
}

#[inline]
pub(crate) fn is_on() -> bool {
    IS_ON.load(Relaxed)
}

#[inline]
fn is_tracing() -> bool {
    IS_TRACING.load(Relaxed)
}

/// A child of `fork` starts with an empty one.
fn record() -> ObjectGuard<'static, Record> {
    static RECORD: Lazy<ObjectLock<Record>> = Lazy::new(|| INNER.protect(Record::default()));
    let mut record = RECORD.lock();
    if record.generation != fork_gate::generation() {
        *record = Record::default();
        record.generation = fork_gate::generation();
    }
    record
}

/// One of the application's calls, which is in the trace once this is dropped.
pub struct TracedCall {
    name: &'static str,
    start: u64,
}

impl TracedCall {
    /// `None` unless a trace is being made.
    #[inline]
    pub fn begin(name: &'static str) -> Option<Self> {
        is_tracing().then(|| Self { name, start: system::now() })
    }
}

impl Drop for TracedCall {
    #[cold]
    fn drop(&mut self) {
        let times = self.start..system::now();
        record().add_span(Activity::Call(self.name), times);
    }
}

/// Counts the time of the front end.
pub(crate) fn building<T>(work: impl FnOnce() -> T) -> T {
    let (start, result) = (is_on().then(system::now), work());
    if let Some(nanoseconds) = start.map(|start| system::now() - start) {
        let mut record = record();
        record.builds += 1;
        record.build_nanoseconds += nanoseconds;
    }
    result
}

/// `None` if the process has neither built nor run anything.
pub(crate) fn table() -> Option<String> {
    is_on().then(|| table::text(&record()))?
}

pub(crate) fn write_trace() {
    let ProfileReport::Trace(pattern) = &settings().profile else { return };
    // A copy, so that the other threads can go on.
    let Some(record) = Some(record()).filter(|record| !record.is_empty()).map(|record| record.clone()) else { return };
    let path = system::with_process_id(pattern);
    if let Err(error) = std::fs::File::create(&path).and_then(|file| trace::write(file, &record)) {
        warn(format_args!("cannot write the trace to {path:?}: {error}"));
    }
}
