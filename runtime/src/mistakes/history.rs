//! The uses of memory objects that a later command could clash with: open mappings, and commands not known to have ended.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::clock::{Clocks, Stamp};
use super::footprint::{Role, Use, first_shared};
use super::words::{Call, Kind, Mistake};
use crate::handles::Handle;

/// For each memory object. Older uses are forgotten.
const MOST_USES: usize = 256;
const MOST_SUSPICIONS: usize = 1 << 12;

#[derive(Clone)]
struct Entry {
    call: Call,
    stamp: Arc<Stamp>,
    used: Use,
}

/// Two uses that are a mistake if they share a byte.
struct Suspicion(Kind, [Entry; 2]);

#[derive(Default)]
pub(super) struct History {
    pending: FxHashMap<Handle, VecDeque<Entry>>,
    mappings: FxHashMap<Handle, Vec<Entry>>,
    suspicions: Vec<Suspicion>,
}

impl History {
    pub(super) fn add(
        &mut self,
        call: &Call,
        stamp: &Arc<Stamp>,
        uses: Vec<Use>,
        clocks: &Clocks,
        mistakes: &mut Vec<Mistake>,
    ) {
        for used in uses {
            let (root, is_unmap) = (used.root.0, matches!(used.role, Role::Unmap { .. }));
            let Some(used) = self.with_mapped_bytes(used) else { continue };
            let (own, is_map) = (Entry { call: call.clone(), stamp: stamp.clone(), used }, |entry: &Entry| {
                matches!(entry.used.role, Role::Map { .. })
            });
            let mut suspect =
                |kind, earlier: &Entry| self.suspicions.push(Suspicion(kind, [earlier.clone(), own.clone()]));
            for mapping in self.mappings.get(&root).into_iter().flatten().filter(|_| !is_unmap) {
                match (is_map(&own), mapping.used.writes(), own.used.writes()) {
                    (true, true, true) => suspect(Kind::MappingsOverlap, mapping),
                    (false, true, _) | (false, _, true) => suspect(Kind::Mapped, mapping),
                    (true, ..) | (false, false, false) => {}
                }
            }
            let pending = self.pending.entry(root).or_default();
            for earlier in
                pending.iter().filter(|earlier| !stamp.follows(&earlier.stamp) && !clocks.is_known(&earlier.stamp))
            {
                let are_mappings = is_map(earlier) && is_map(&own);
                if (earlier.used.writes() || own.used.writes())
                    && !are_mappings
                    && !stamp.is_gated
                    && !earlier.stamp.is_gated
                {
                    suspect(Kind::Unordered, earlier);
                }
            }
            pending.drain(..pending.len().saturating_sub(MOST_USES));
            pending.push_back(own.clone());
            if is_map(&own) && !is_unmap {
                self.mappings.entry(root).or_default().push(own);
            }
        }
        self.settle_suspicions(mistakes);
    }

    /// Closes the mapping that an unmapping names, and gives that use. Any other stays as it is.
    fn with_mapped_bytes(&mut self, used: Use) -> Option<Use> {
        let Role::Unmap { address } = used.role else { return Some(used) };
        let open = self.mappings.get_mut(&used.root.0)?;
        let starts_there =
            |entry: &Entry| entry.used.footprint.runs().and_then(<[_]>::first).is_some_and(|run| run.start == address);
        let closed = open.remove(open.iter().rposition(starts_there)?);
        if open.is_empty() {
            self.mappings.remove(&used.root.0);
        }
        Some(closed.used)
    }

    /// Decides those whose bytes are known by now.
    pub(super) fn settle_suspicions(&mut self, mistakes: &mut Vec<Mistake>) {
        self.suspicions.retain(|Suspicion(kind, entries)| {
            let [Some(earlier), Some(later)] = entries.each_ref().map(|entry| entry.used.footprint.runs()) else {
                return !entries.iter().any(|entry| entry.used.footprint.is_lost());
            };
            mistakes.extend(first_shared(earlier, later).map(|address| Mistake {
                kind: *kind,
                calls: entries.each_ref().map(|entry| (entry.call.clone(), entry.used.writes())),
                offset: address - entries[0].used.root.1,
            }));
            false
        });
        self.suspicions.truncate(MOST_SUSPICIONS);
    }

    pub(super) fn forget_known(&mut self, clocks: &Clocks) {
        self.pending.retain(|_, entries| {
            entries.retain(|entry| !clocks.is_known(&entry.stamp));
            !entries.is_empty()
        });
    }

    pub(super) fn ungated_users(&self, root: Handle) -> Vec<Arc<Stamp>> {
        let stamps = self.pending.get(&root).into_iter().flatten().map(|entry| &entry.stamp);
        stamps.filter(|stamp| !stamp.is_gated).cloned().collect()
    }

    pub(super) fn is_mapped(&self, root: Handle) -> bool {
        self.mappings.contains_key(&root)
    }

    /// Whether no mapping of these addresses has yet to be made.
    pub(super) fn is_settled(&self, bytes: &Range<usize>, clocks: &Clocks) -> bool {
        let mut unmade = self.mappings.values().flatten().filter(|entry| !clocks.is_known(&entry.stamp));
        unmade.all(|entry| {
            first_shared(entry.used.footprint.runs().unwrap_or_default(), std::slice::from_ref(bytes)).is_none()
        })
    }
}
