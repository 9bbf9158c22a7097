//! Events: the application's view of a command's progress, and user events.

use std::sync::{Arc, OnceLock};

use crate::handles::{Handle, Identity, Kind, Object};
use crate::mistakes::{self, Stamp};
use crate::scheduler::{self, NoThread, Signal};
use crate::{Context, Queue, QueueError, leaks};

/// An execution status, numbered as in the specification: it falls as a command proceeds, and a failure is negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Status(pub i32);

impl Status {
    pub const QUEUED: Self = Self(3);
    pub const SUBMITTED: Self = Self(2);
    pub const RUNNING: Self = Self(1);
    pub const COMPLETE: Self = Self(0);
    /// `CL_OUT_OF_RESOURCES`: the command itself failed, or followed one that was lost.
    pub const FAILED: Self = Self(-5);
    /// `CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST`.
    pub const DEPENDENCY_FAILED: Self = Self(-14);
    /// `CL_INVALID_EVENT`: a user event was released before it was set.
    pub const ABANDONED: Self = Self(-58);

    pub fn is_final(self) -> bool {
        self <= Self::COMPLETE
    }

    pub fn is_failure(self) -> bool {
        self < Self::COMPLETE
    }
}

/// When a command was queued, submitted, started and ended, in nanoseconds.
pub type Times = [u64; 4];

pub(crate) enum Progress {
    /// The command ran in the call that enqueued it.
    Over(Status, Option<Times>),
    Scheduled(Arc<Signal>),
}

enum EventOrigin {
    User(Arc<Context>),
    Command { queue: Arc<Queue>, command_type: u32 },
}

pub struct Event {
    identity: Identity,
    origin: EventOrigin,
    progress: Progress,
    /// Its command's, if the host's mistakes are checked.
    pub(crate) stamp: OnceLock<Arc<Stamp>>,
}

impl Event {
    pub fn user(context: Arc<Context>) -> Arc<Self> {
        let progress = Progress::Scheduled(scheduler::add_user_event());
        Arc::new(Self {
            identity: Identity::default(),
            origin: EventOrigin::User(context),
            progress,
            stamp: OnceLock::new(),
        })
    }

    pub(crate) fn of_command(queue: Arc<Queue>, command_type: u32, progress: Progress) -> Arc<Self> {
        Arc::new(Self {
            identity: Identity::default(),
            origin: EventOrigin::Command { queue, command_type },
            progress,
            stamp: OnceLock::new(),
        })
    }

    pub fn context(&self) -> &Arc<Context> {
        match &self.origin {
            EventOrigin::User(context) => context,
            EventOrigin::Command { queue, .. } => &queue.context,
        }
    }

    /// The queue and the type of the command, unless this is a user event.
    pub fn command(&self) -> Option<(&Arc<Queue>, u32)> {
        match &self.origin {
            EventOrigin::User(_) => None,
            EventOrigin::Command { queue, command_type } => Some((queue, *command_type)),
        }
    }

    pub(crate) fn signal(&self) -> Option<&Signal> {
        match &self.progress {
            Progress::Over(..) => None,
            Progress::Scheduled(signal) => Some(signal),
        }
    }

    pub(crate) fn status(&self) -> Status {
        match &self.progress {
            Progress::Over(status, _) => *status,
            Progress::Scheduled(signal) => signal.status(),
        }
    }

    /// The status, for an application that may ask until it changes and make no other call.
    pub fn poll(&self) -> Status {
        scheduler::resume_after_fork();
        self.tell(self.status(), "a query of its status")
    }

    /// For a status that the application is about to see.
    fn tell(&self, status: Status, how: &str) -> Status {
        if status.is_final() {
            mistakes::learn_of_event(self, how);
        }
        status
    }

    /// There are times once a command of a profiling queue is complete.
    pub fn times(&self) -> Option<Times> {
        match &self.progress {
            _ if self.tell(self.status(), "a query of its times") != Status::COMPLETE => None,
            Progress::Over(_, times) => *times,
            Progress::Scheduled(signal) => signal.times(),
        }
    }

    /// Returns the final status. The thread works on the command meanwhile.
    pub fn wait(&self) -> Status {
        if let Some(signal) = self.signal()
            && !signal.status().is_final()
        {
            scheduler::wait(signal.key, scheduler::Purpose::Command);
        }
        self.tell(self.status(), "a wait")
    }

    /// Its place among all commands. One that ran in its call came when no loss was pending, so it may count as the first.
    pub(crate) fn number(&self) -> u64 {
        self.signal().map_or(0, |signal| signal.key.number)
    }

    /// For after `wait`: fails if an earlier command of its queue was lost, and no wait has said so yet.
    pub fn check_nothing_lost(&self) -> Result<(), QueueError> {
        self.command().map_or(Ok(()), |(queue, _)| queue.check_nothing_lost_before(self.number()))
    }

    /// Gives a user event its final status. False if it has one already.
    pub fn set(&self, status: Status) -> bool {
        leaks::user_event_set(self.handle());
        self.end_user_event(status)
    }

    fn end_user_event(&self, status: Status) -> bool {
        let signal = self.signal().filter(|_| self.command().is_none());
        signal.is_some_and(|signal| scheduler::set_user_event(signal.key, status))
    }

    /// Has the callback thread call `callback` once the status has reached `status`, with that or with the failure. The
    /// event lives until then.
    pub fn on_status(
        self: &Arc<Self>,
        status: Status,
        callback: impl FnOnce(Status) + Send + 'static,
    ) -> Result<(), NoThread> {
        let stamp = self.stamp.get().cloned();
        let function = Box::new(move |reached: Status| {
            stamp.filter(|_| reached.is_final()).inspect(|stamp| mistakes::learn(stamp, "its callback"));
            callback(reached);
        });
        scheduler::add_callback(scheduler::Callback { event: self.clone(), status, function })
    }
}

impl Object for Event {
    fn kind() -> Kind {
        Kind::Event
    }

    fn identity(&self) -> &Identity {
        &self.identity
    }

    fn owner(&self) -> Option<&Arc<Context>> {
        Some(self.context())
    }

    fn holds(&self) -> Vec<Handle> {
        vec![self.command().map_or_else(|| self.context().handle(), |(queue, _)| queue.handle())]
    }

    /// Nobody can set it any more, so what waits for it would never be freed.
    fn abandoned(&self, _dies_now: bool) {
        if !self.status().is_final() {
            self.end_user_event(Status::ABANDONED);
        }
    }
}
