//! The profile in Chrome's JSON format for traces, which Perfetto opens.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::io::{self, BufWriter, Write};

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::record::{Activity, Record, Span};
use crate::handles::Handle;

/// Above every thread id that Linux gives.
const FIRST_QUEUE_TRACK: u32 = 1 << 23;

type FreeTracks = BinaryHeap<Reverse<(u64, u32)>>;

/// The rows of the picture, by their ids.
#[derive(Default)]
struct Tracks {
    names: BTreeMap<u32, String>,
    /// Each queue's number, and its tracks with the times at which they are free again.
    queues: FxHashMap<Handle, (usize, FreeTracks)>,
}

impl Tracks {
    /// Spans come in the order of their starts. Those of one track may not overlap, so a queue can need several.
    fn place(&mut self, span: &Span) -> u32 {
        let Activity::Command(_, queue) = span.activity else {
            self.names.entry(span.thread.id).or_insert_with(|| span.thread.role.into());
            return span.thread.id;
        };
        let next_number = self.queues.len() + 1;
        let (number, lanes) = self.queues.entry(queue).or_insert_with(|| (next_number, BinaryHeap::new()));
        let has_free_lane = lanes.peek().is_some_and(|Reverse((end, _))| *end <= span.times.start);
        let track =
            has_free_lane.then(|| lanes.pop()).flatten().map(|Reverse((_, track))| track).unwrap_or_else(|| {
                let track = FIRST_QUEUE_TRACK + self.names.len() as u32;
                self.names.insert(track, format!("queue {number}"));
                track
            });
        lanes.push(Reverse((span.times.end, track)));
        track
    }
}

pub(super) fn write(file: impl Write, record: &Record) -> io::Result<()> {
    let (mut out, mut tracks, process) = (BufWriter::new(file), Tracks::default(), std::process::id());
    let mut spans = Vec::from_iter(record.spans());
    spans.sort_by_key(|span| (span.times.start, Reverse(span.times.end)));
    writeln!(out, r#"{{"traceEvents":["#)?;
    for span in spans {
        let name_of = |row: usize| &*record.rows[row].name;
        let (category, name, command) = match span.activity {
            Activity::Call(call) => ("call", call, None),
            Activity::Command(row, _) => ("command", name_of(row), None),
            Activity::Work(row) => ("work", "work", Some(name_of(row))),
            Activity::Compiling(row) => ("building", "making code", Some(name_of(row))),
        };
        let (name, track) = (Value::from(name), tracks.place(span));
        let [start, length] = [span.times.start, span.times.end - span.times.start].map(microseconds);
        write!(out, r#"{{"name":{name},"cat":"{category}","ph":"X","ts":{start},"dur":{length},"#)?;
        if let Some(command) = command {
            write!(out, r#""args":{},"#, json!({ "command": command }))?;
        }
        writeln!(out, r#""pid":{process},"tid":{track}}},"#)?;
    }
    for (track, name) in tracks.names {
        let event = json!({ "name": "thread_name", "ph": "M", "pid": process, "tid": track, "args": { "name": name } });
        writeln!(out, "{event},")?;
    }
    let event = json!({ "name": "process_name", "ph": "M", "pid": process, "args": { "name": "ferrocl" } });
    writeln!(out, r#"{event}],"otherData":{}}}"#, json!({ "spans_left_out": record.spans_left_out }))?;
    out.flush()
}

fn microseconds(nanoseconds: u64) -> String {
    format!("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_that_overlap_get_tracks_of_their_own() {
        let mut record = Record::default();
        let row = record.row_of("a \"name\"");
        for times in [1000..3000, 2000..4500, 3000..5000] {
            record.add_span(Activity::Command(row, Handle(8)), times);
        }
        let mut text = Vec::new();
        write(&mut text, &record).unwrap();
        let events = &serde_json::from_slice::<Value>(&text).unwrap()["traceEvents"];
        assert!(events[0]["tid"] != events[1]["tid"] && events[0]["tid"] == events[2]["tid"], "{events}");
        assert!(events[1]["name"] == "a \"name\"" && events[1]["ts"] == 2.0 && events[1]["dur"] == 2.5, "{events}");
    }
}
