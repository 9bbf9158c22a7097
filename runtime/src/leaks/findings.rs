//! What is left at exit, grouped by type and by the line that made it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use system::Frame;

use super::ledger;
use super::ledger::{Amount, Calls, Record};
use super::site::{CallChain, Site, SiteId};
use crate::handles::Handle;

/// How many calls came from each place.
pub(super) type CallChains = BTreeMap<CallChain, u64>;
/// An object's type, and the line that made it.
pub(super) type Birthplace = (&'static str, Frame);

/// Objects of one origin that the application still refers to.
#[derive(Default)]
pub(super) struct Leak {
    pub(super) amount: Amount,
    pub(super) creations: CallChains,
    pub(super) retains: CallChains,
    pub(super) releases: CallChains,
    /// What the application has released, but these hold.
    pub(super) keeps_alive: BTreeMap<Birthplace, Amount>,
}

impl Leak {
    pub(super) fn total_bytes(&self) -> u64 {
        self.amount.bytes + self.keeps_alive.values().map(|amount| amount.bytes).sum::<u64>()
    }
}

pub(super) struct Findings {
    /// Largest first.
    pub(super) leaks: Vec<(Birthplace, Leak)>,
    pub(super) open_mappings: CallChains,
    pub(super) unset_user_events: CallChains,
}

/// A copy of the ledger, so that debug information is read without its lock.
struct Snapshot {
    records: FxHashMap<Handle, Record>,
    sites: Vec<Arc<Site>>,
}

impl Findings {
    pub(super) fn gather() -> Self {
        let (snapshot, loose_ends) = {
            let ledger = ledger();
            let sites = (0..ledger.sites.len()).map(|site| ledger.sites[site as SiteId].clone()).collect();
            (Snapshot { records: ledger.records.clone(), sites }, ledger.loose_ends())
        };
        let [open_mappings, unset_user_events] = loose_ends.map(|calls| snapshot.places(&calls));
        Self { leaks: snapshot.leaks(), open_mappings, unset_user_events }
    }

    pub(super) fn is_clean(&self) -> bool {
        self.leaks.is_empty() && self.open_mappings.is_empty() && self.unset_user_events.is_empty()
    }
}

impl Snapshot {
    fn place(&self, site: SiteId) -> &CallChain {
        self.sites[site as usize].place()
    }

    fn places(&self, calls: &Calls) -> CallChains {
        let mut places = CallChains::new();
        calls.iter().for_each(|(&site, count)| *places.entry(self.place(site).clone()).or_default() += count);
        places
    }

    fn leaks(&self) -> Vec<(Birthplace, Leak)> {
        let mut groups: BTreeMap<(&str, &Frame), Vec<&Record>> = BTreeMap::new();
        for record in self.records.values().filter(|record| record.references > 0) {
            groups.entry((record.object.name, &self.place(record.created).line)).or_default().push(record);
        }
        let mut leaks: Vec<_> =
            groups.into_iter().map(|((name, line), group)| ((name, line.clone()), self.leak(&group))).collect();
        leaks.sort_by_key(|(_, leak)| Reverse((leak.total_bytes(), leak.amount.count)));
        leaks
    }

    fn leak(&self, group: &[&Record]) -> Leak {
        let places = |calls_of: fn(&Record) -> Calls| {
            let mut counts = Calls::default();
            group
                .iter()
                .flat_map(|record| calls_of(record))
                .for_each(|(site, count)| *counts.entry(site).or_default() += count);
            self.places(&counts)
        };
        let mut leak = Leak {
            creations: places(|record| Calls::from_iter([(record.created, 1)])),
            retains: places(|record| record.retains.clone()),
            releases: places(|record| record.releases.clone()),
            ..Leak::default()
        };
        group.iter().for_each(|record| leak.amount.add(record.object.bytes));
        let mut held: Vec<Handle> = group.iter().flat_map(|record| record.object.holds.clone()).collect();
        let mut visited = FxHashSet::default();
        while let Some(handle) = held.pop() {
            // One that the application still refers to is a leak of its own.
            if visited.insert(handle)
                && let Some(record) = self.records.get(&handle).filter(|record| record.references == 0)
            {
                leak.keeps_alive
                    .entry((record.object.name, self.place(record.created).line.clone()))
                    .or_default()
                    .add(record.object.bytes);
                held.extend(&record.object.holds);
            }
        }
        leak
    }
}
