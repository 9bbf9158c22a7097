//! The words for a fault that `FERROCL_CHECK` has found in a kernel.

use clc_backend::{AccessKind, Fault, FaultTarget, Problem, RacingAccess, UnsetSource, UnsetUse};
use clc_ir::{AddressSpace, Position};
use serde_json::json;

use crate::findings::Finding;
use crate::words::counted;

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

fn memory(space: AddressSpace) -> String {
    format!("{space:?} memory").to_lowercase()
}

/// The noun and the verb.
fn words(kind: AccessKind) -> (&'static str, &'static str) {
    match kind {
        AccessKind::Read => ("read", "read"),
        AccessKind::Write => ("write", "write"),
        AccessKind::Atomic => ("atomic operation", "update"),
    }
}

fn name(target: &FaultTarget) -> String {
    match *target {
        FaultTarget::Argument { index, name, .. } => format!("argument {index} `{name}`"),
        FaultTarget::Variable { name: Some(name), .. } => format!("variable `{name}`"),
        FaultTarget::Shared { ref history } => format!("shared memory that was {history}"),
        FaultTarget::Variable { name: None, .. }
        | FaultTarget::Freed { .. }
        | FaultTarget::Null
        | FaultTarget::Unknown => "a temporary".into(),
    }
}

fn race(kind: AccessKind, at: String, other: &RacingAccess, dimensions: u32) -> String {
    let deed =
        |kind| if kind == AccessKind::Atomic { "atomically updates".into() } else { format!("{}s", words(kind).1) };
    let (who, place) = (item(other.item, dimensions), place(other.file, other.position));
    let others = if other.is_one_of_several { ", like others," } else { "" };
    let why = if other.is_in_group {
        ", with no barrier for this memory between them"
    } else {
        ", and nothing orders the two"
    };
    format!("{} {at}\n  work-item {who}{others} {} it at {place}{why}", deed(kind), deed(other.kind))
}

fn unset(purpose: UnsetUse, sources: &[UnsetSource]) -> (String, String) {
    let headline = match purpose {
        UnsetUse::Branch => "unset value decides a branch",
        UnsetUse::Address => "unset value decides an address",
        UnsetUse::Store => "result of an unset value is stored to global memory",
    };
    let source = |source: &UnsetSource| match *source {
        UnsetSource::Variable(space, name) => format!("variable `{name}` in {}", memory(space)),
        UnsetSource::Argument(space, index, name) => format!("argument {index} `{name}` in {}", memory(space)),
    };
    let sources = Vec::from_iter(sources.iter().map(source)).join(" or ");
    (headline.into(), format!("got it from bytes of {sources} that were never set"))
}

/// The headline of a bad access, and what the work-item did.
fn access(kind: AccessKind, space: AddressSpace, bytes: u32, offset: i64, target: &FaultTarget) -> (String, String) {
    let ((noun, verb), memory) = (words(kind), memory(space));
    let (outside, null) = (format!("out-of-bounds {noun} in {memory}"), format!("null-pointer {noun} in {memory}"));
    let (headline, object) = match *target {
        FaultTarget::Argument { index, name, bytes: 0, .. } => {
            (null, format!("argument {index} `{name}`, which is null"))
        }
        FaultTarget::Argument { index, name, bytes, is_read_only: true } if kind != AccessKind::Read => (
            format!("{noun} in a read-only buffer"),
            format!("argument {index} `{name}`, which has {} and is CL_MEM_READ_ONLY", counted(bytes, "byte")),
        ),
        FaultTarget::Argument { bytes, .. } | FaultTarget::Variable { bytes, .. } => {
            (outside, format!("{}, which has {}", name(target), counted(bytes, "byte")))
        }
        FaultTarget::Freed { ref history } => {
            (format!("{noun} in freed shared memory"), format!("memory that was {history}"))
        }
        FaultTarget::Shared { .. } => (outside, name(target)),
        FaultTarget::Null => (null, "a null or uninitialised pointer".to_owned()),
        FaultTarget::Unknown => {
            let size = counted(bytes.into(), "byte");
            return (
                outside,
                format!("tried to {verb} {size} at address {offset:#x}, which is in no argument or variable"),
            );
        }
    };
    (headline, format!("tried to {verb} {} at offset {offset} of {object}", counted(bytes.into(), "byte")))
}

/// Two or three lines, without a final line end.
fn describe(fault: &Fault) -> String {
    let (headline, deed) = match fault.problem {
        Problem::Access { kind, space, bytes, offset, ref target } => access(kind, space, bytes, offset, target),
        Problem::NoMemory => {
            return format!("kernel `{}` did not run, as the system refused the memory for checking it", fault.kernel);
        }
        Problem::Race { kind, space, offset, ref target, ref other } => {
            let at = match target {
                FaultTarget::Unknown => format!("address {offset:#x}"),
                _ => format!("offset {offset} of {}", name(target)),
            };
            (format!("data race in {}", memory(space)), race(kind, at, other, fault.dimensions))
        }
        Problem::Unset { purpose, ref sources } => unset(purpose, sources),
        Problem::Misaligned { kind, space, align, offset, ref target, .. } => (
            format!("misaligned {} in {}", words(kind).0, memory(space)),
            format!("used offset {offset} of {} for a type that needs a multiple of {align}", name(target)),
        ),
        Problem::OutsideImage { pixel: [x, y, z] } => (
            "coordinates outside the image".into(),
            format!("used the pixel ({x}, {y}, {z}), and no sampler clamps it"),
        ),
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

pub(super) fn finding(fault: &Fault) -> Finding {
    let (text, Position { line, column, .. }) = (describe(fault), fault.position);
    let item = &fault.item[..fault.dimensions as usize];
    let mut details =
        json!({ "kernel": fault.kernel, "file": fault.file, "line": line, "column": column, "item": item });
    if let Problem::Race { other: RacingAccess { item, file, position, .. }, offset, .. } = fault.problem {
        let item = &item[..fault.dimensions as usize];
        details["offset"] = offset.into();
        details["other"] = json!({ "file": file, "line": position.line, "column": position.column, "item": item });
    }
    Finding { kind: fault.problem.kind(), identity: text.clone(), text, details }
}
