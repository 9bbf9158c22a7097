//! The words for a fault that `FERROCL_CHECK` has found in a kernel.

use std::fs::File;
use std::io::Write;

use clc_backend::{AccessKind, Fault, FaultTarget, Problem};
use clc_ir::{AddressSpace, Position};

use crate::{settings, warn};

fn place(file: &str, position: Position) -> String {
    match position.line {
        0 => "an unknown line".to_owned(),
        line => format!("{}:{line}:{}", file.escape_debug(), position.column),
    }
}

fn item(id: [u64; 3], dimensions: u32) -> String {
    let id: Vec<String> = id.iter().take(dimensions as usize).map(u64::to_string).collect();
    format!("({})", id.join(", "))
}

fn counted(bytes: u64) -> String {
    format!("{bytes} {}", if bytes == 1 { "byte" } else { "bytes" })
}

/// The headline of a bad access, and what the work-item did.
fn access(kind: AccessKind, space: AddressSpace, bytes: u32, offset: i64, target: &FaultTarget) -> (String, String) {
    let (noun, verb) = match kind {
        AccessKind::Read => ("read", "read"),
        AccessKind::Write => ("write", "write"),
        AccessKind::Atomic => ("atomic operation", "update"),
    };
    let memory = format!("{space:?} memory").to_lowercase();
    let (outside, null) = (format!("out-of-bounds {noun} in {memory}"), format!("null-pointer {noun} in {memory}"));
    let (headline, object) = match *target {
        FaultTarget::Argument { index, name, bytes: 0, .. } => {
            (null, format!("argument {index} `{name}`, which is null"))
        }
        FaultTarget::Argument { index, name, bytes, is_read_only: true } if kind != AccessKind::Read => (
            format!("{noun} in a read-only buffer"),
            format!("argument {index} `{name}`, which has {} and is CL_MEM_READ_ONLY", counted(bytes)),
        ),
        FaultTarget::Argument { index, name, bytes, .. } => {
            (outside, format!("argument {index} `{name}`, which has {}", counted(bytes)))
        }
        FaultTarget::Variable { name, bytes } => {
            let variable = name.map_or_else(|| "a temporary".to_owned(), |name| format!("variable `{name}`"));
            (outside, format!("{variable}, which has {}", counted(bytes)))
        }
        FaultTarget::Null => (null, "a null or uninitialised pointer".to_owned()),
        FaultTarget::Unknown => {
            let size = counted(bytes.into());
            return (
                outside,
                format!("tried to {verb} {size} at address {offset:#x}, which is in no argument or variable"),
            );
        }
    };
    (headline, format!("tried to {verb} {} at offset {offset} of {object}", counted(bytes.into())))
}

/// Two lines, without a final line end.
pub(super) fn describe(fault: &Fault) -> String {
    let (headline, deed) = match fault.problem {
        Problem::Access { kind, space, bytes, offset, ref target } => access(kind, space, bytes, offset, target),
        Problem::Barrier { arrived, group_items, absent, absent_waits_at } => {
            let instead = match absent_waits_at {
                Some((file, position)) => format!("waits at {}", place(file, position)),
                None => "has returned".to_owned(),
            };
            let absent = item(absent, fault.dimensions);
            let deed =
                format!("waits here, as {arrived} of its group's {group_items} do, but work-item {absent} {instead}");
            ("barrier that only part of a work-group reaches".to_owned(), deed)
        }
    };
    let (place, item) = (place(fault.file, fault.position), item(fault.item, fault.dimensions));
    format!("{headline}, in kernel `{}` at {place}\n  work-item {item} {deed}", fault.kernel)
}

/// Writes to stderr and to the fault log at once, as the process may end without its exit handlers.
pub(super) fn publish(report: &str) {
    warn(report);
    if let Some(path) = &settings().fault_log {
        let log = File::options().create(true).append(true).open(path);
        if let Err(error) = log.and_then(|mut log| log.write_all(format!("{report}\n").as_bytes())) {
            warn(format_args!("cannot write to the fault log {path:?}: {error}"));
        }
    }
}
