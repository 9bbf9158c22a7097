//! The part of a scheduled command that its event reads without a lock.

use super::atomic::Ordering::{Acquire, Relaxed, Release};
use super::atomic::{AtomicI32, AtomicU64};

use super::nodes::NodeKey;
use crate::{Status, Times};

pub(crate) struct Signal {
    pub(crate) key: NodeKey,
    status: AtomicI32,
    times: Option<[AtomicU64; 4]>,
}

impl Signal {
    pub(super) fn new(key: NodeKey, status: Status, profiled: bool) -> Self {
        let times = profiled.then(|| [system::now(); 4].map(AtomicU64::new));
        Self { key, status: status.0.into(), times }
    }

    pub(crate) fn status(&self) -> Status {
        Status(self.status.load(Acquire))
    }

    pub(crate) fn times(&self) -> Option<Times> {
        self.times.as_ref().map(|times| times.each_ref().map(|time| time.load(Relaxed)))
    }

    pub(super) fn set(&self, status: Status) {
        self.status.store(status.0, Release);
    }

    /// Records the time of reaching a status that is no failure.
    pub(super) fn stamp(&self, status: Status) {
        if let Some(times) = &self.times {
            times[(Status::QUEUED.0 - status.0) as usize].store(system::now(), Relaxed);
        }
    }
}
