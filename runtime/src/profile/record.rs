//! What the profile remembers: totals of everything, and the first and the latest spans.

use std::collections::VecDeque;
use std::ops::Range;

use rustc_hash::FxHashMap;
use system::ThreadName;

use crate::handles::Handle;

/// Of each end of the run.
const SPANS_KEPT: usize = 1 << 17;
/// Kernels with yet other names share one row.
const MOST_ROWS: usize = 1 << 14;

/// All launches of kernels with one name, or all commands of one type.
#[derive(Clone, Default)]
pub(super) struct Row {
    pub(super) name: String,
    pub(super) count: u64,
    pub(super) nanoseconds: u64,
    pub(super) bytes: u128,
    pub(super) compiling_nanoseconds: u64,
    /// What the back end chose for a recent launch.
    pub(super) remarks: String,
}

/// A number is a row's.
#[derive(Clone, Copy)]
pub(super) enum Activity {
    Call(&'static str),
    /// From its first thread's start to its last one's end.
    Command(usize, Handle),
    /// One thread's part of a command.
    Work(usize),
    Compiling(usize),
}

#[derive(Clone)]
pub(super) struct Span {
    pub(super) activity: Activity,
    pub(super) thread: ThreadName,
    pub(super) times: Range<u64>,
}

#[derive(Clone, Default)]
pub(super) struct Record {
    pub(super) generation: u64,
    pub(super) rows: Vec<Row>,
    by_name: FxHashMap<String, usize>,
    pub(super) builds: u64,
    pub(super) build_nanoseconds: u64,
    first_spans: Vec<Span>,
    latest_spans: VecDeque<Span>,
    pub(super) spans_left_out: u64,
}

impl Record {
    pub(super) fn is_empty(&self) -> bool {
        self.rows.is_empty() && self.builds == 0
    }

    pub(super) fn row_of(&mut self, name: &str) -> usize {
        if let Some(&row) = self.by_name.get(name) {
            return row;
        }
        let name = if self.rows.len() < MOST_ROWS { name } else { "all others" };
        *self.by_name.entry(name.into()).or_insert_with(|| {
            self.rows.push(Row { name: name.into(), ..Row::default() });
            self.rows.len() - 1
        })
    }

    /// It belongs to the calling thread.
    pub(super) fn add_span(&mut self, activity: Activity, times: Range<u64>) {
        let span = Span { activity, thread: ThreadName::current(), times };
        if self.first_spans.len() < SPANS_KEPT {
            return self.first_spans.push(span);
        }
        if self.latest_spans.len() == SPANS_KEPT {
            self.latest_spans.pop_front();
            self.spans_left_out += 1;
        }
        self.latest_spans.push_back(span);
    }

    pub(super) fn spans(&self) -> impl Iterator<Item = &Span> {
        self.first_spans.iter().chain(&self.latest_spans)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_ends_of_a_long_run_and_so_many_names_are_kept() {
        let (mut record, kept) = (Record::default(), SPANS_KEPT as u64);
        (0..3 * kept).for_each(|time| record.add_span(Activity::Work(0), time..time));
        assert!(record.spans().map(|span| span.times.start).eq((0..kept).chain(2 * kept..3 * kept)));
        assert_eq!(record.spans_left_out, kept);
        let rows = Vec::from_iter((0..MOST_ROWS + 9).map(|number| record.row_of(&number.to_string())));
        assert_eq!((record.row_of("7"), &rows[MOST_ROWS..]), (7, &[MOST_ROWS; 9][..]));
    }
}
