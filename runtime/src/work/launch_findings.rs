//! Holds what the checks find in a launch until its end, when the first work-item at each place is known.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use clc_backend::{CheckKind, Fault};
use rustc_hash::FxHashMap;
use system::fork_gate;

use super::fault_report;
use crate::findings::{self, Finding};
use crate::sync;

/// A fault may keep its kernel from ending, so a finding waits no longer than this.
const PATIENCE: Duration = Duration::from_secs(2);
const STACK_BYTES: usize = 256 << 10;

#[derive(Default)]
pub(super) struct LaunchFindings(OnceLock<Arc<Shared>>);

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    end: Condvar,
}

#[derive(Default)]
struct State {
    /// By the address of `is_reported`.
    held: FxHashMap<usize, Held>,
    /// The text of the first that has been reported, of those that fail a launch.
    first_fault: Option<String>,
    has_ended: bool,
}

struct Held {
    rank: [u64; 3],
    finding: Finding,
    is_reported: Arc<AtomicBool>,
    place: (u32, u16),
}

impl LaunchFindings {
    pub fn add(&self, fault: &Fault) {
        let _no_fork = fork_gate::hold();
        let mut state = sync::lock(&self.0.get_or_init(Shared::watched).state);
        let key = Arc::as_ptr(&fault.is_reported).addr();
        if state.held.get(&key).is_none_or(|held| fault.rank() < held.rank) {
            let (finding, is_reported) = (fault_report::finding(fault), fault.is_reported.clone());
            let place = (fault.position.line, fault.position.column);
            state.held.insert(key, Held { rank: fault.rank(), finding, is_reported, place });
        }
    }

    /// Call it at the launch's end. Gives the text of its first fault, unless other launches have had them all.
    #[inline]
    pub fn report(&self) -> Option<String> {
        self.0.get()?.end()
    }
}

impl Shared {
    fn watched() -> Arc<Self> {
        let shared = Arc::new(Self::default());
        let watched = shared.clone();
        // Without the thread, only a kernel that never ends loses its reports.
        let _ = system::spawn_thread("ferrocl-findings", STACK_BYTES, None, move || watched.watch());
        shared
    }

    fn watch(&self) {
        loop {
            let waited = self.end.wait_timeout_while(sync::lock(&self.state), PATIENCE, |state| !state.has_ended);
            let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
            if state.has_ended {
                return;
            }
            state.report();
        }
    }

    #[cold]
    fn end(&self) -> Option<String> {
        let mut state = sync::lock(&self.state);
        state.report();
        state.has_ended = true;
        self.end.notify_one();
        state.first_fault.take()
    }
}

impl State {
    fn report(&mut self) {
        let mut held = Vec::from_iter(std::mem::take(&mut self.held).into_values());
        held.sort_by(|a, b| (a.place, &a.finding.text).cmp(&(b.place, &b.finding.text)));
        for Held { finding, .. } in held.into_iter().filter(|held| !held.is_reported.swap(true, Relaxed)) {
            if finding.kind == CheckKind::Bounds {
                self.first_fault.get_or_insert_with(|| finding.text.clone());
            }
            findings::report(finding);
        }
    }
}
