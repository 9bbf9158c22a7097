//! The allocations that were freed last, while there are checks. Their addresses are not handed out again meanwhile.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use clc_backend::CheckKind;
use serde_json::json;

use super::Allocation;
use crate::findings::{self, Finding};
use crate::leaks::CallSite;
use crate::memory::Storage;

/// The newest is kept whatever its size.
const MOST_BYTES: usize = 256 << 20;
const MOST_ALLOCATIONS: usize = 4096;

#[derive(Clone)]
pub(super) struct Record {
    pub start: usize,
    bytes: usize,
    allocated: Option<CallSite>,
    freed: CallSite,
    _storage: Arc<Storage>,
}

#[derive(Default)]
pub(super) struct Freed {
    records: BTreeMap<usize, Record>,
    oldest_first: VecDeque<usize>,
    bytes: usize,
}

impl Freed {
    pub fn add(&mut self, Allocation { memory, storage, site, .. }: &Allocation, freed: CallSite) {
        let (start, bytes) = (memory.address(), memory.bytes());
        while (self.bytes + bytes > MOST_BYTES || self.records.len() >= MOST_ALLOCATIONS)
            && let Some(oldest) = self.oldest_first.pop_front()
        {
            self.bytes -= self.records.remove(&oldest).map_or(0, |record| record.bytes);
        }
        self.records.insert(start, Record { start, bytes, allocated: site.clone(), freed, _storage: storage.clone() });
        self.oldest_first.push_back(start);
        self.bytes += bytes;
    }

    pub fn find(&self, address: usize) -> Option<Record> {
        let (start, record) = self.records.range(..=address).next_back()?;
        (address - start < record.bytes).then(|| record.clone())
    }
}

impl Record {
    pub fn history(&self) -> String {
        let allocated = self.allocated.as_ref().map(CallSite::text).unwrap_or_default();
        format!("allocated in {allocated}, and freed in {}", self.freed.text())
    }

    pub fn report_use(&self, call: &str) {
        let site = CallSite::here();
        let text = format!("use of freed shared memory by {call}, in {}\n  it was {}", site.text(), self.history());
        let details = json!({ "site": site.json(), "freed": self.freed.json() });
        findings::report(Finding { kind: CheckKind::Bounds, identity: text.clone(), text, details });
    }
}
