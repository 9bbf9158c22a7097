//! The one way out for whatever `FERROCL_CHECK` finds, in a kernel or in the host's calls.
//!
//! Everything is written at once, as the process may end without its exit handlers. `ferrocl run` takes a fault log that
//! exists for its status 24.

use std::fs::File;
use std::io::Write;
use std::sync::Mutex;

use clc_backend::CheckKind;
use rustc_hash::FxHashSet;
use serde_json::{Value, json};
use system::fork_gate::{self, Lazy};

use crate::{settings, sync, warn};

pub(crate) struct Finding {
    pub kind: CheckKind,
    /// Of the findings that share this, only the first is reported.
    pub identity: String,
    /// A headline, then indented lines, without a final line end.
    pub text: String,
    /// An object with the same facts for tools. `kind` and `text` are added to it.
    pub details: Value,
}

#[derive(Default)]
struct Reported {
    identities: FxHashSet<String>,
    /// Kept only if they are to be written as JSON.
    entries: Vec<Value>,
    /// That of the process whose entries they are.
    generation: u64,
}

impl Reported {
    /// A child of `fork` lists only its own findings.
    fn own_entries(&mut self) -> &mut Vec<Value> {
        if std::mem::replace(&mut self.generation, fork_gate::generation()) != self.generation {
            self.entries.clear();
        }
        &mut self.entries
    }
}

fn with_reported(work: impl FnOnce(&mut Reported)) {
    static REPORTED: Lazy<Mutex<Reported>> = Lazy::new(Mutex::default);
    let _no_fork = fork_gate::hold();
    work(&mut sync::lock(&REPORTED));
}

/// Writes to stderr, to the fault log and to the JSON report, unless the finding has been reported before.
pub(crate) fn report(finding: Finding) {
    let Finding { kind, identity, text, mut details } = finding;
    with_reported(|reported| {
        if !reported.identities.insert(identity) {
            return;
        }
        warn(&text);
        add_to_fault_log(&text);
        if settings().findings_json.is_some() {
            details["kind"] = kind.name().into();
            details["text"] = text.into();
            reported.own_entries().push(details);
            write_json(reported);
        }
    });
}

/// Leaves an empty JSON report for a process that found nothing.
pub(crate) fn at_exit() {
    if settings().findings_json.is_some() {
        with_reported(|reported| {
            // A child of `fork` that found nothing must not replace its parent's report.
            if fork_gate::generation() == 0 && reported.entries.is_empty() {
                write_json(reported);
            }
        });
    }
}

fn add_to_fault_log(text: &str) {
    let Some(path) = &settings().fault_log else { return };
    let log = File::options().create(true).append(true).open(path);
    if let Err(error) = log.and_then(|mut log| log.write_all(format!("{text}\n").as_bytes())) {
        warn(format_args!("cannot write to the fault log {path:?}: {error}"));
    }
}

fn write_json(reported: &Reported) {
    let Some(pattern) = &settings().findings_json else { return };
    let path = system::with_process_id(pattern);
    let report = json!({ "version": 1, "process": std::process::id(), "findings": reported.entries });
    if let Err(error) = std::fs::write(&path, format!("{report:#}\n")) {
        warn(format_args!("cannot write the findings to {path:?}: {error}"));
    }
}
