//! Command queues. A short command on an idle queue runs in the call; any other goes to the scheduler.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::event::Progress;
use crate::handles::{Identity, Kind, Object};
use crate::object_lock::{OUTER, ObjectGuard, ObjectLock};
use crate::profile::{self, Timed};
use crate::scheduler::{self, Backlog, Order, Purpose, Submitted};
use crate::work::{Failure, Pieces, Plan, Transfer, Work};
use crate::{Context, Device, Event, Status, mistakes, warn};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct QueueMode {
    pub out_of_order: bool,
    pub profiling: bool,
}

/// How a command is ordered among the others of an out-of-order queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ordering {
    Free,
    /// With no event to wait for, it waits for every earlier command.
    Marker,
    /// A marker that every later command waits for.
    Barrier,
}

/// What every command has, whatever its work.
pub struct Submission<'a> {
    /// Kept for the queries.
    pub command_type: u32,
    /// What the profile calls it, unless it is a launch.
    pub command_name: &'static str,
    pub waits: &'a [Arc<Event>],
    pub ordering: Ordering,
    pub blocking: bool,
    pub wants_event: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QueueError {
    NoThread,
    /// A blocking command did not run, as an event that it waited for failed.
    DependencyFailed,
    /// A command could not be run, so its results are missing, and no wait has said so yet.
    CommandLost,
}

pub struct Queue {
    identity: Identity,
    pub context: Arc<Context>,
    pub device: Arc<Device>,
    /// The list that it was made with, for the queries.
    pub properties: Box<[u64]>,
    out_of_order: AtomicBool,
    profiling: AtomicBool,
    pub(crate) backlog: Arc<Backlog>,
    /// Held for the whole of a command that runs in the call.
    order: ObjectLock<Order>,
}

impl Queue {
    pub fn new(context: Arc<Context>, device: Arc<Device>, mode: QueueMode, properties: Box<[u64]>) -> Arc<Self> {
        mistakes::queue_made(mode.out_of_order);
        Self::unannounced(context, device, mode, properties)
    }

    fn unannounced(context: Arc<Context>, device: Arc<Device>, mode: QueueMode, properties: Box<[u64]>) -> Arc<Self> {
        let (identity, backlog) = Default::default();
        let order = OUTER.protect(Order::default());
        let (out_of_order, profiling) = (mode.out_of_order.into(), mode.profiling.into());
        Arc::new(Self { identity, context, device, properties, out_of_order, profiling, backlog, order })
    }

    /// Does a transfer now, outside any queue of the application's, and on several threads if it is large.
    pub fn run_alone(context: &Arc<Context>, transfer: Transfer) -> Result<(), QueueError> {
        const WORTH_WAKING_NANOSECONDS: u64 = 100_000;
        let is_small = |plan: &Plan| plan.nanoseconds.is_some_and(|time| time < WORTH_WAKING_NANOSECONDS);
        if let Some(plan) = transfer.plan().filter(is_small) {
            return transfer.run(Pieces(&mut std::iter::once(0..plan.units))).map_err(|_| QueueError::CommandLost);
        }
        let queue =
            Self::unannounced(context.clone(), context.devices()[0].clone(), QueueMode::default(), Box::default());
        let submission = Submission {
            command_type: 0,
            command_name: "",
            waits: &[],
            ordering: Ordering::Free,
            blocking: true,
            wants_event: false,
        };
        queue.run_or_schedule(transfer, &submission).map(drop)
    }

    pub fn mode(&self) -> QueueMode {
        QueueMode { out_of_order: self.out_of_order.load(Relaxed), profiling: self.profiling.load(Relaxed) }
    }

    /// A change of order waits for the commands so far.
    pub fn set_mode(&self, mode: QueueMode) {
        if mode.out_of_order != self.mode().out_of_order {
            self.drain();
            mistakes::queue_made(true);
        }
        self.out_of_order.store(mode.out_of_order, Relaxed);
        self.profiling.store(mode.profiling, Relaxed);
    }

    /// Returns the command's event if one is wanted.
    #[inline]
    pub fn enqueue(
        self: &Arc<Self>,
        work: impl Work,
        submission: &Submission,
    ) -> Result<Option<Arc<Event>>, QueueError> {
        if mistakes::is_on() {
            self.enqueue_checked(Box::new(work), submission)
        } else {
            self.enqueue_timed(work, submission)
        }
    }

    #[cold]
    fn enqueue_checked(
        self: &Arc<Self>,
        work: Box<dyn Work>,
        submission: &Submission,
    ) -> Result<Option<Arc<Event>>, QueueError> {
        let (stamp, work) = mistakes::enqueue(self, work, submission);
        let event = self.enqueue_timed(work, submission)?;
        if submission.blocking {
            mistakes::learn(&stamp, submission.command_name);
        }
        Ok(event.inspect(|event| _ = event.stamp.set(stamp)))
    }

    #[inline]
    fn enqueue_timed(
        self: &Arc<Self>,
        work: impl Work,
        submission: &Submission,
    ) -> Result<Option<Arc<Event>>, QueueError> {
        if profile::is_on() {
            self.run_or_schedule(Timed::new(Box::new(work), self.handle(), submission.command_name), submission)
        } else {
            self.run_or_schedule(work, submission)
        }
    }

    #[inline]
    fn run_or_schedule(
        self: &Arc<Self>,
        work: impl Work,
        submission: &Submission,
    ) -> Result<Option<Arc<Event>>, QueueError> {
        let plan = work.plan();
        // Declared after `work`, so it is unlocked before an operand's destructor can run.
        let order = self.order.lock();
        if let Some(plan) = &plan
            && plan.is_short()
            && self.backlog.is_clear()
            && submission.waits.iter().all(|event| event.status() == Status::COMPLETE)
        {
            self.run_now(order, &work, plan.units, submission)
        } else {
            self.schedule(order, Box::new(work), plan, submission)
        }
    }

    fn run_now(
        self: &Arc<Self>,
        order: ObjectGuard<Order>,
        work: &dyn Work,
        units: u64,
        submission: &Submission,
    ) -> Result<Option<Arc<Event>>, QueueError> {
        let start = (submission.wants_event && self.mode().profiling).then(system::now);
        let outcome = work.run(Pieces(&mut std::iter::once(0..units))).and(work.finish());
        let times = start.map(|start| [start, start, start, system::now()]);
        // Before the next command can be enqueued.
        if outcome.as_ref().is_err_and(Failure::is_loss) {
            scheduler::note_loss(&self.backlog);
        }
        drop(order);
        let status = outcome.inspect_err(|failure| self.explain(failure)).map_or(Status::FAILED, |()| Status::COMPLETE);
        if submission.blocking {
            self.check_nothing_lost_before(u64::MAX)?;
        }
        let event = || Event::of_command(self.clone(), submission.command_type, Progress::Over(status, times));
        Ok(submission.wants_event.then(event))
    }

    fn schedule(
        self: &Arc<Self>,
        mut order: ObjectGuard<Order>,
        work: Box<dyn Work>,
        plan: Option<Plan>,
        submission: &Submission,
    ) -> Result<Option<Arc<Event>>, QueueError> {
        let submitted = scheduler::submit(self, &mut order, work, plan, submission);
        drop(order);
        let Submitted { event, is_crowded } = submitted.map_err(|_refused_work| QueueError::NoThread)?;
        if let Some(event) = event.as_ref().filter(|_| submission.blocking) {
            let status = event.wait();
            // The command itself may be the lost one.
            self.check_nothing_lost_before(event.number() + 1)?;
            match status {
                Status::COMPLETE => {}
                Status::DEPENDENCY_FAILED => return Err(QueueError::DependencyFailed),
                _ => return Err(QueueError::CommandLost),
            }
        }
        if is_crowded {
            scheduler::make_room(&self.backlog);
        }
        Ok(event.filter(|_| submission.wants_event))
    }

    /// Every command is submitted when it is enqueued, so only a child of `fork` has anything to do.
    pub fn flush(&self) {
        scheduler::resume_after_fork();
    }

    /// Waits for every command so far, and works on them meanwhile.
    pub fn finish(&self) -> Result<(), QueueError> {
        let ends = mistakes::ends_of(self);
        self.drain();
        ends.inspect(|ends| mistakes::learn(ends, "clFinish"));
        self.check_nothing_lost_before(u64::MAX)
    }

    fn drain(&self) {
        if self.backlog.commands() != 0 {
            let last_commands = self.order.lock().ends(self.mode().out_of_order);
            for command in last_commands {
                scheduler::wait(command, Purpose::Queue);
            }
        }
    }

    /// Tells the application why a command failed. Call it with no lock held.
    pub(crate) fn explain(&self, failure: &Failure) {
        let (Failure::CannotRun(reason) | Failure::Fault(reason)) = failure;
        if failure.is_loss() {
            warn(reason);
        }
        self.context.report(reason);
    }

    /// Most programs look at no event, and must not take stale data for a result. Each loss is an error once.
    pub(crate) fn check_nothing_lost_before(&self, command: u64) -> Result<(), QueueError> {
        if scheduler::report_loss(&self.backlog, command) { Err(QueueError::CommandLost) } else { Ok(()) }
    }
}

impl Object for Queue {
    fn kind() -> Kind {
        Kind::Queue
    }

    fn identity(&self) -> &Identity {
        &self.identity
    }

    fn owner(&self) -> Option<&Arc<Context>> {
        Some(&self.context)
    }
}
