//! The profile for people.

use std::cmp::Reverse;

use super::record::{Record, Row};
use crate::words::{counted, printable};

/// The heaviest kernels get the back end's remarks, and so many lines of them.
const KERNELS_EXPLAINED: usize = 3;
const REMARKS_SHOWN: usize = 8;

/// `None` if there is nothing to say.
pub(super) fn text(record: &Record) -> Option<String> {
    if record.is_empty() {
        return None;
    }
    let mut rows = Vec::from_iter(&record.rows);
    rows.sort_by_key(|row| Reverse(row.nanoseconds));
    let total: u64 = rows.iter().map(|row| row.nanoseconds).sum();
    let width = rows.iter().map(|row| row.name.chars().count()).max().unwrap_or(0).clamp(4, 40);
    let line = |[name, count, total, mean, share, bandwidth, building]: [&str; 7]| {
        let line =
            format!("  {name:width$} {count:>10} {total:>10} {mean:>10} {share:>7} {bandwidth:>11} {building:>10}");
        line.trim_end().to_owned()
    };
    let (process, builds, front_end) =
        (std::process::id(), counted(record.builds, "build"), duration(record.build_nanoseconds));
    let mut lines = vec![
        format!("profile of process {process}: {} in commands, and {front_end} in {builds}", duration(total)),
        line(["name", "count", "total", "mean", "share", "bandwidth", "building"]),
    ];
    let mut explained = 0;
    for row in rows {
        lines.push(line(cells(row, total).each_ref().map(String::as_str)));
        if !row.remarks.is_empty() && explained < KERNELS_EXPLAINED {
            explained += 1;
            lines.extend(row.remarks.lines().take(REMARKS_SHOWN).map(|remark| format!("    {remark}")));
        }
    }
    Some(Vec::from_iter(lines.iter().map(|line| printable(line))).join("\n"))
}

fn cells(row: &Row, total: u64) -> [String; 7] {
    let nanoseconds = u128::from(row.nanoseconds);
    [
        row.name.clone(),
        row.count.to_string(),
        duration(row.nanoseconds),
        duration(row.nanoseconds / row.count.max(1)),
        format!("{} %", quotient(100 * nanoseconds, total.into())),
        if row.bytes > 0 { format!("{} GB/s", quotient(row.bytes, nanoseconds)) } else { String::new() },
        if row.compiling_nanoseconds > 0 { duration(row.compiling_nanoseconds) } else { String::new() },
    ]
}

/// To one decimal place.
fn quotient(dividend: u128, divisor: u128) -> String {
    let tenths = (10 * dividend + divisor / 2) / divisor.max(1);
    format!("{}.{}", tenths / 10, tenths % 10)
}

fn duration(nanoseconds: u64) -> String {
    let units = [(1_000_000_000, "s"), (1_000_000, "ms"), (1000, "us")];
    match units.into_iter().find(|&(size, _)| nanoseconds >= size) {
        Some((size, unit)) => format!("{} {unit}", quotient(nanoseconds.into(), size.into())),
        None => format!("{nanoseconds} ns"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rows_figures() {
        let (name, bytes) = ("copy".into(), 30_000_000);
        let row = Row { name, count: 4, nanoseconds: 2_460_000, bytes, compiling_nanoseconds: 950, ..Row::default() };
        assert_eq!(cells(&row, 9_840_000), ["copy", "4", "2.5 ms", "615.0 us", "25.0 %", "12.2 GB/s", "950 ns"]);
    }
}
