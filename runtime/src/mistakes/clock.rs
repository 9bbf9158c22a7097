//! Which commands follow which, as vector clocks. A lane is a chain of commands, each of which follows the one before.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::handles::Handle;
use crate::{Ordering, Submission};

/// With yet more commands that follow none of each other, some are taken to.
const MOST_LANES: usize = 1024;

/// For each lane, how many of its commands come no later than this.
#[derive(Clone, Default)]
struct Clock(Vec<u64>);

impl Clock {
    fn at(&self, lane: usize) -> u64 {
        self.0.get(lane).copied().unwrap_or(0)
    }

    fn join(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(own, &other)| *own = other.max(*own));
    }
}

#[derive(Default)]
pub(crate) struct Stamp {
    clock: Clock,
    lane: usize,
    /// It waits, perhaps through others, for a user event, which the application may set after anything at all.
    pub(super) is_gated: bool,
}

impl Stamp {
    fn is_in(&self, clock: &Clock) -> bool {
        self.clock.at(self.lane) <= clock.at(self.lane)
    }

    pub(super) fn follows(&self, earlier: &Self) -> bool {
        earlier.is_in(&self.clock)
    }
}

#[derive(Default)]
struct QueueClock {
    /// What every later command follows.
    fence: Option<Arc<Stamp>>,
    all: Stamp,
}

#[derive(Default)]
pub(super) struct Clocks {
    lengths: Clock,
    /// What the application knows to have ended.
    known: Clock,
    /// Those with a command that is not known to have ended.
    queues: FxHashMap<Handle, QueueClock>,
}

impl Clocks {
    pub(super) fn stamp(&mut self, queue: Handle, is_out_of_order: bool, submission: &Submission) -> Arc<Stamp> {
        let queue = self.queues.entry(queue).or_default();
        let follows_all = !is_out_of_order || (submission.ordering != Ordering::Free && submission.waits.is_empty());
        let mut stamp = Stamp { clock: self.known.clone(), ..Stamp::default() };
        stamp.is_gated = submission.waits.iter().any(|event| event.command().is_none() && !event.status().is_final());
        let waits = submission.waits.iter().filter_map(|event| event.stamp.get()).chain(&queue.fence);
        for earlier in waits.map(|stamp| &**stamp).chain(follows_all.then_some(&queue.all)) {
            stamp.is_gated |= earlier.is_gated;
            stamp.clock.join(&earlier.clock);
        }
        let lanes = &mut self.lengths.0;
        stamp.lane =
            (0..lanes.len()).find(|&lane| stamp.clock.at(lane) == lanes[lane]).unwrap_or(lanes.len() % MOST_LANES);
        lanes.resize(lanes.len().max(stamp.lane + 1), 0);
        lanes[stamp.lane] += 1;
        stamp.clock.0.resize(lanes.len(), 0);
        stamp.clock.0[stamp.lane] = lanes[stamp.lane];
        queue.all.clock.join(&stamp.clock);
        queue.all.is_gated |= stamp.is_gated;
        let stamp = Arc::new(stamp);
        if !is_out_of_order || submission.ordering == Ordering::Barrier {
            queue.fence = Some(stamp.clone());
        }
        stamp
    }

    pub(super) fn ends_of(&self, queue: Handle) -> Stamp {
        Stamp {
            clock: self.queues.get(&queue).map(|queue| queue.all.clock.clone()).unwrap_or_default(),
            ..Stamp::default()
        }
    }

    pub(super) fn learn(&mut self, stamp: &Stamp) {
        self.known.join(&stamp.clock);
        let known = &self.known;
        self.queues.retain(|_, queue| (0..).zip(&queue.all.clock.0).any(|(lane, &count)| count > known.at(lane)));
    }

    pub(super) fn is_known(&self, stamp: &Stamp) -> bool {
        stamp.is_in(&self.known)
    }
}
