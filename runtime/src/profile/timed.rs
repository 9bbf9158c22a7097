//! Work that times itself. Only a profiled process wraps its commands so.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use system::now;

use super::record::Activity;
use super::{is_tracing, record};
use crate::handles::Handle;
use crate::work::{Failure, Pieces, Plan, Subject, Work};

pub(crate) struct Timed {
    work: Box<dyn Work>,
    queue: Handle,
    command_name: &'static str,
    /// Of its first thread.
    start: AtomicU64,
}

impl Timed {
    pub(crate) fn new(work: Box<dyn Work>, queue: Handle, command_name: &'static str) -> Self {
        Self { work, queue, command_name, start: u64::MAX.into() }
    }

    fn name(&self) -> &str {
        match self.work.subject() {
            Subject::Kernel(name) => name,
            Subject::Bytes(_) => self.command_name,
        }
    }
}

impl Work for Timed {
    fn plan(&self) -> Option<Plan> {
        self.work.plan()
    }

    fn prepare(&self) -> Result<Plan, Failure> {
        let (start, plan, end) = (now(), self.work.prepare(), now());
        let mut record = record();
        let row = record.row_of(self.name());
        record.rows[row].compiling_nanoseconds += end - start;
        if is_tracing() {
            record.add_span(Activity::Compiling(row), start..end);
        }
        plan
    }

    fn calls_application(&self) -> bool {
        self.work.calls_application()
    }

    fn run(&self, pieces: Pieces) -> Result<(), Failure> {
        let start = now();
        self.start.fetch_min(start, Relaxed);
        let outcome = self.work.run(pieces);
        if is_tracing() {
            let (end, mut record) = (now(), record());
            let row = record.row_of(self.name());
            record.add_span(Activity::Work(row), start..end);
        }
        outcome
    }

    fn finish(&self) -> Result<(), Failure> {
        let (outcome, end) = (self.work.finish(), now());
        let times = self.start.load(Relaxed).min(end)..end;
        let mut record = record();
        let index = record.row_of(self.name());
        let row = &mut record.rows[index];
        row.count += 1;
        row.nanoseconds += times.end - times.start;
        match self.work.subject() {
            Subject::Bytes(bytes) => row.bytes += bytes as u128,
            // Later launches may get other code, and asking at each would be slow.
            Subject::Kernel(_) if row.count.is_power_of_two() => row.remarks = self.work.remarks(),
            Subject::Kernel(_) => {}
        }
        if is_tracing() {
            record.add_span(Activity::Command(index, self.queue), times);
        }
        outcome
    }
}
