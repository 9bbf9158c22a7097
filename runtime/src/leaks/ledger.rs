//! What is remembered of each object. It grows with live objects and call sites, never with calls.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::site::{Site, SiteId, Sites};
use crate::handles::{Handle, Kind};
use crate::memory::Mappings;

/// A number of objects, and their size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Amount {
    pub(super) bytes: u64,
    pub(super) count: u64,
}

impl Amount {
    pub(super) fn add(&mut self, bytes: u64) {
        self.bytes += bytes;
        self.count += 1;
    }

    /// Whether one line of a sound program is unlikely to hold this much at once.
    fn is_suspicious(self, kind: Kind) -> bool {
        let many = if matches!(kind, Kind::Context | Kind::Queue | Kind::Program) { 256 } else { 4096 };
        let much = (system::memory_bytes() / 8).min(256 << 20);
        self.count >= many || (self.count >= 32 && self.bytes >= much)
    }
}

/// How often each site made a call.
pub(super) type Calls = FxHashMap<SiteId, u64>;

/// All that a report needs of an object. It never takes hold of the object itself, which would put off its deletion.
#[derive(Clone)]
pub(super) struct Description {
    pub(super) kind: Kind,
    pub(super) name: &'static str,
    pub(super) bytes: u64,
    pub(super) holds: Vec<Handle>,
}

#[derive(Clone)]
pub(super) struct Record {
    pub(super) object: Description,
    /// What it counts as in its site's stock: its size when it was made.
    bytes: u64,
    pub(super) references: u64,
    pub(super) created: SiteId,
    pub(super) retains: Calls,
    pub(super) releases: Calls,
    last_released: Option<SiteId>,
    mappings: Mappings<SiteId>,
    awaits_status: bool,
}

/// The objects that one site has made and the application still refers to.
#[derive(Default)]
struct Stock {
    amount: Amount,
    is_reported: bool,
}

pub(super) struct Growth {
    pub(super) name: &'static str,
    pub(super) amount: Amount,
    pub(super) site: Arc<Site>,
}

pub(super) struct Misuse {
    pub(super) used: Arc<Site>,
    pub(super) created: Arc<Site>,
    pub(super) released: Arc<Site>,
    pub(super) is_first: bool,
}

#[derive(Default)]
pub(crate) struct Ledger {
    pub(super) sites: Sites,
    pub(super) records: FxHashMap<Handle, Record>,
    stocks: FxHashMap<SiteId, Stock>,
    /// The stale handles, with the sites that made and last released them. Each leaves when it serves a new object.
    graves: FxHashMap<Handle, (SiteId, SiteId)>,
    /// By site, the mappings that were open, and the user events that were unset, when their object was deleted.
    lost_mappings: Calls,
    lost_user_events: Calls,
    misusers: FxHashSet<SiteId>,
    /// This process came from `fork`, and has made no object of its own.
    pub(super) is_unused_copy: bool,
}

impl Ledger {
    /// The parent's objects are the parent's to release.
    pub(crate) fn start_anew_in_child(&mut self) {
        *self = Self { sites: std::mem::take(&mut self.sites), is_unused_copy: true, ..Self::default() };
    }

    /// Returns a warning the first time that the site holds suspiciously much.
    pub(super) fn create(&mut self, handle: Handle, object: Description, site: SiteId) -> Option<Growth> {
        let Description { kind, name, bytes, .. } = object;
        self.is_unused_copy = false;
        self.graves.remove(&handle);
        let (retains, releases, last_released, mappings) = Default::default();
        let awaits_status = name == super::USER_EVENT;
        let record = Record {
            object,
            bytes,
            references: 1,
            created: site,
            retains,
            releases,
            last_released,
            mappings,
            awaits_status,
        };
        self.records.insert(handle, record);
        let stock = self.stocks.entry(site).or_default();
        stock.amount.add(bytes);
        let is_news = stock.amount.is_suspicious(kind) && !std::mem::replace(&mut stock.is_reported, true);
        is_news.then(|| Growth { name, amount: stock.amount, site: self.sites[site].clone() })
    }

    pub(super) fn retain(&mut self, handle: Handle, site: SiteId) {
        let Some(record) = self.records.get_mut(&handle) else { return };
        *record.retains.entry(site).or_default() += 1;
        record.references += 1;
        if record.references == 1 {
            self.stocks.entry(record.created).or_default().amount.add(record.bytes);
        }
    }

    pub(super) fn release(&mut self, handle: Handle, site: SiteId) {
        let Some(record) = self.records.get_mut(&handle).filter(|record| record.references > 0) else { return };
        *record.releases.entry(site).or_default() += 1;
        record.last_released = Some(site);
        record.references -= 1;
        if record.references == 0 {
            let amount = &mut self.stocks.entry(record.created).or_default().amount;
            *amount = Amount { bytes: amount.bytes - record.bytes, count: amount.count - 1 };
        }
    }

    pub(super) fn resize(&mut self, handle: Handle, bytes: u64) {
        self.records.entry(handle).and_modify(|record| record.object.bytes = bytes);
    }

    pub(super) fn map(&mut self, handle: Handle, address: usize, site: SiteId) {
        self.records.entry(handle).and_modify(|record| record.mappings.open(address, site));
    }

    pub(super) fn unmap(&mut self, handle: Handle, address: usize) {
        if let Some(record) = self.records.get_mut(&handle) {
            record.mappings.close(address);
        }
    }

    pub(super) fn set_user_event(&mut self, handle: Handle) {
        self.records.entry(handle).and_modify(|record| record.awaits_status = false);
    }

    pub(super) fn delete(&mut self, handle: Handle) {
        let Some(record) = self.records.remove(&handle) else { return };
        record.count_loose_ends(&mut self.lost_mappings, &mut self.lost_user_events);
        self.graves.extend(record.last_released.map(|released| (handle, (record.created, released))));
    }

    /// `None` unless the application has released the handle for good.
    pub(super) fn misuse(&mut self, handle: Handle, used: SiteId) -> Option<Misuse> {
        let (created, released) = match self.records.get(&handle) {
            Some(record) => (record.created, record.last_released.filter(|_| record.references == 0)?),
            None => *self.graves.get(&handle)?,
        };
        let is_first = self.misusers.insert(used);
        let [used, created, released] = [used, created, released].map(|site| self.sites[site].clone());
        Some(Misuse { used, created, released, is_first })
    }

    /// By site, the mappings that were never unmapped, and the user events that were never set.
    pub(super) fn loose_ends(&self) -> [Calls; 2] {
        let (mut mappings, mut user_events) = (self.lost_mappings.clone(), self.lost_user_events.clone());
        self.records.values().for_each(|record| record.count_loose_ends(&mut mappings, &mut user_events));
        [mappings, user_events]
    }
}

impl Record {
    fn count_loose_ends(&self, mappings: &mut Calls, user_events: &mut Calls) {
        self.mappings.notes().for_each(|&site| *mappings.entry(site).or_default() += 1);
        if self.awaits_status {
            *user_events.entry(self.created).or_default() += 1;
        }
    }
}
