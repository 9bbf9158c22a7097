//! The reports for people.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use system::Frame;

use super::findings::{Birthplace, CallChains, Findings, Leak};
use super::ledger::{Amount, Growth, Misuse};
use super::site::CallChain;
use crate::words::{counted, printable};

/// Of the lines in one list, and of the ways to reach one line.
const MOST_SHOWN: usize = 5;
const MOST_LEAKS_SHOWN: usize = 50;

pub(super) fn report(findings: &Findings, verdict: &str) -> String {
    if findings.is_clean() {
        return "no leaks".into();
    }
    let count = findings.leaks.iter().map(|(_, leak)| leak.amount.count).sum();
    let mut lines = vec![format!("leak report: {} {verdict}", counted(count, "object"))];
    for (origin, leak) in findings.leaks.iter().take(MOST_LEAKS_SHOWN) {
        lines.push(String::new());
        add_leak(&mut lines, origin, leak);
    }
    if let Some(rest @ 1..) = findings.leaks.len().checked_sub(MOST_LEAKS_SHOWN) {
        lines
            .push(format!("\n  and smaller leaks from {}; the JSON report has them all", counted(rest as u64, "line")));
    }
    for (places, name, fault) in [
        (&findings.open_mappings, "mapping", "never unmapped, mapped"),
        (&findings.unset_user_events, "user event", "never set, created"),
    ] {
        for (line, count) in by_line(places) {
            lines.push(format!("\n  {} {fault} in {}", counted(count, name), frame(line)));
        }
    }
    lines.join("\n")
}

fn add_leak(lines: &mut Vec<String>, (name, line): &Birthplace, leak: &Leak) {
    lines.push(format!("  {} created in {}", amount(leak.amount, name), frame(line)));
    for (place, count) in most_first(&leak.creations).into_iter().take(MOST_SHOWN) {
        if !place.callers.is_empty() {
            let share = if leak.creations.len() > 1 { format!("{count} ") } else { String::new() };
            lines.push(format!("    {share}called from {}", callers(place)));
        }
    }
    for (places, verb) in [(&leak.retains, "retained"), (&leak.releases, "released")] {
        for (line, count) in by_line(places).into_iter().take(MOST_SHOWN) {
            lines.push(format!("    {verb} {} in {}", counted(count, "time"), frame(line)));
        }
    }
    let mut kept = Vec::from_iter(&leak.keeps_alive);
    kept.sort_by_key(|&(_, amount)| Reverse(amount));
    for ((name, line), kept) in kept {
        lines.push(format!("    keeps alive {} created in {}", amount(*kept, name), frame(line)));
    }
}

pub(super) fn growth(growth: &Growth) -> String {
    let (held, site) = (amount(growth.amount, growth.name), frame(&growth.site.place().line));
    format!("warning: possible leak: {held} created in {site} are not released, and their number is growing")
}

pub(super) fn misuse(misuse: &Misuse) -> String {
    let [used, created, released] =
        [&misuse.used, &misuse.created, &misuse.released].map(|site| frame(&site.place().line));
    format!("a released handle was used in {used}\n    created in {created}\n    released in {released}")
}

pub(super) fn history(misuse: &Misuse) -> String {
    format!("created in {}, released in {}", frame(&misuse.created.place().line), frame(&misuse.released.place().line))
}

pub(super) fn most_first<K>(counts: &BTreeMap<K, u64>) -> Vec<(&K, u64)> {
    let mut list: Vec<_> = counts.iter().map(|(key, &count)| (key, count)).collect();
    list.sort_by_key(|&(_, count)| Reverse(count));
    list
}

fn by_line(places: &CallChains) -> Vec<(&Frame, u64)> {
    let mut lines = BTreeMap::new();
    places.iter().for_each(|(place, count)| *lines.entry(&place.line).or_default() += count);
    most_first(&lines).into_iter().map(|(&line, count)| (line, count)).collect()
}

fn callers(place: &CallChain) -> String {
    place.callers.iter().map(frame).collect::<Vec<_>>().join(", from ")
}

pub(super) fn frame(frame: &Frame) -> String {
    let function = frame.function.as_deref().unwrap_or("an unnamed function");
    let text = match (&frame.source, &frame.binary) {
        (Some((file, line)), _) => format!("{function} at {file}:{line}"),
        (None, Some((binary, offset))) => format!("{function} ({binary}+{offset:#x})"),
        (None, None) => function.into(),
    };
    printable(&text)
}

fn amount(Amount { bytes, count }: Amount, name: &str) -> String {
    let unit = [(30, "GiB"), (20, "MiB"), (10, "KiB")].into_iter().find(|(shift, _)| bytes >> shift > 0);
    let size = match unit {
        Some((shift, unit)) => format!("{}.{} {unit}", bytes >> shift, ((bytes * 10) >> shift) % 10),
        None => counted(bytes, "byte"),
    };
    format!("{} ({size})", counted(count, name))
}
