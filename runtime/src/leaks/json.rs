//! The report for tools. docs/debugging.md describes the fields.

use serde_json::{Value, json};
use system::Frame;

use super::findings::{Birthplace, CallChains, Findings, Leak};
use super::ledger::Amount;
use super::site::CallChain;
use super::text::most_first;

pub(super) fn report(findings: &Findings) -> String {
    let report = json!({
        "version": 1,
        "process": std::process::id(),
        "leaked": !findings.is_clean(),
        "leaks": Vec::from_iter(findings.leaks.iter().map(|(origin, found)| leak(origin, found))),
        "open_mappings": calls(&findings.open_mappings),
        "unset_user_events": calls(&findings.unset_user_events),
    });
    format!("{report:#}\n")
}

fn leak(origin: &Birthplace, leak: &Leak) -> Value {
    let mut value = objects(origin, leak.amount);
    value["creations"] = calls(&leak.creations);
    value["retains"] = calls(&leak.retains);
    value["releases"] = calls(&leak.releases);
    value["keeps_alive"] = leak.keeps_alive.iter().map(|(origin, &amount)| objects(origin, amount)).collect();
    value
}

fn objects((name, line): &Birthplace, Amount { bytes, count }: Amount) -> Value {
    json!({ "type": name, "count": count, "bytes": bytes, "site": frame(line) })
}

fn calls(places: &CallChains) -> Value {
    let call = |(place, count): (&CallChain, u64)| {
        let callers = Vec::from_iter(place.callers.iter().map(frame));
        json!({ "count": count, "site": frame(&place.line), "callers": callers })
    };
    most_first(places).into_iter().map(call).collect()
}

pub(super) fn frame(frame: &Frame) -> Value {
    let ((file, line), (binary, offset)) = (frame.source.clone().unzip(), frame.binary.clone().unzip());
    json!({ "function": frame.function, "file": file, "line": line, "binary": binary, "offset": offset })
}
