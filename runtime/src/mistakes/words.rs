//! A mistake of the host's, and its report.

use std::sync::Arc;

use clc_backend::CheckKind;
use serde_json::json;

use crate::findings::Finding;
use crate::leaks::CallSite;

/// A command, or a call that learns of one's end.
#[derive(Clone)]
pub(super) struct Call {
    name: Arc<str>,
    site: CallSite,
}

impl Call {
    pub(super) fn here(name: String) -> Self {
        Self { name: name.into(), site: CallSite::here() }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Mapped,
    MappingsOverlap,
    Unordered,
    HostMemoryChanged,
}

pub(super) struct Mistake {
    pub(super) kind: Kind,
    /// The earlier and the later, each with whether it writes.
    pub(super) calls: [(Call, bool); 2],
    /// In the memory object, or in the transfer's part of the application's memory.
    pub(super) offset: usize,
}

impl From<Mistake> for Finding {
    fn from(Mistake { kind, calls, offset }: Mistake) -> Self {
        let [earlier, later] = calls.each_ref().map(|(call, _)| format!("{} in {}", call.name, call.site.text()));
        let [first, second] = calls.each_ref().map(|&(_, writes)| if writes { "writes" } else { "reads" });
        let (headline, lines) = match kind {
            Kind::Mapped => (
                "command on memory that is mapped",
                [
                    format!("{later} {second} offset {offset}"),
                    format!("{earlier} has it mapped, and no unmapping has been enqueued"),
                ],
            ),
            Kind::MappingsOverlap => (
                "mappings for writing overlap",
                [format!("{later} maps offset {offset}"), format!("{earlier} still has it mapped")],
            ),
            Kind::Unordered => (
                "commands with nothing to order them",
                [
                    format!("{later} {second} offset {offset} of a memory object"),
                    format!("{earlier} {first} it, and no event, barrier or wait lies between them"),
                ],
            ),
            Kind::HostMemoryChanged => (
                "host memory changed while a transfer owns it",
                [format!("{earlier} does not block"), format!("its byte {offset} was changed or freed before {later}")],
            ),
        };
        let details = json!({ "offset": offset, "calls": calls.map(|(call, _)| json!({ "name": &*call.name, "site": call.site.json() })) });
        let identity = format!("{headline} {earlier} {later}");
        Self { kind: CheckKind::Host, identity, text: format!("{headline}\n  {}\n  {}", lines[0], lines[1]), details }
    }
}
