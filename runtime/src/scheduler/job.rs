//! A scheduled command's work, with everything that it keeps alive.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use system::Claims;
use system::fork_gate;

use super::shares::Shares;
use crate::work::{Failure, Pieces, Plan, Work};
use crate::{Event, Queue, Status};

pub(super) struct Job {
    work: Box<dyn Work>,
    /// Missing until the work is prepared.
    shares: OnceLock<Shares>,
    /// The most seats that it may have.
    threads: usize,
    /// An application thread has taken a seat.
    pub(super) is_helped: AtomicBool,
    /// The driver could not run it.
    pub(super) is_lost: AtomicBool,
    pub(super) processors: Claims,
    event: Option<Arc<Event>>,
    pub(super) queue: Arc<Queue>,
}

impl Job {
    /// A kernel's later units may wait for its earlier ones, so every seat must be able to get one of the `workers`.
    pub(super) fn new(
        queue: Arc<Queue>,
        event: Option<Arc<Event>>,
        work: Box<dyn Work>,
        plan: Option<Plan>,
        workers: usize,
    ) -> Self {
        let threads = queue.device.threads().min(workers);
        let shares = plan.map_or_else(OnceLock::new, |plan| Shares::new(plan, threads).into());
        let (is_helped, is_lost, processors) = Default::default();
        Self { work, shares, threads, is_helped, is_lost, processors, event, queue }
    }

    pub(super) fn is_prepared(&self) -> bool {
        self.shares.get().is_some()
    }

    pub(super) fn seats(&self) -> usize {
        self.shares.get().map_or(1, Shares::seats)
    }

    pub(super) fn may_borrow_stack(&self) -> bool {
        self.shares.get().is_none_or(|shares| shares.plan.may_borrow_stack())
    }

    pub(super) fn fits_this_stack(&self) -> bool {
        self.shares.get().is_none_or(|shares| shares.plan.fits_this_stack())
    }

    pub(super) fn calls_application(&self) -> bool {
        self.work.calls_application()
    }

    /// Prepares the work if it needs that. Otherwise runs pieces of it until none is left.
    pub(super) fn serve(&self, seat: usize) -> Result<(), Status> {
        self.attempt(|| match self.shares.get() {
            Some(shares) => self.work.run(Pieces(&mut shares.pieces(seat))),
            None => {
                let _no_fork = fork_gate::hold_in_turn();
                let plan = self.work.prepare()?;
                self.shares.get_or_init(|| Shares::new(plan, self.threads));
                Ok(())
            }
        })
    }

    pub(super) fn finish(&self) -> Result<(), Status> {
        if let Some(signal) = self.event.as_ref().and_then(|event| event.signal()) {
            signal.stamp(Status::COMPLETE);
        }
        self.attempt(|| self.work.finish())
    }

    fn attempt(&self, step: impl FnOnce() -> Result<(), Failure>) -> Result<(), Status> {
        let panicked = |_| Err(Failure::CannotRun("a command failed through an internal error".into()));
        catch_unwind(AssertUnwindSafe(step)).unwrap_or_else(panicked).map_err(|failure| {
            self.is_lost.fetch_or(failure.is_loss(), Relaxed);
            self.queue.explain(&failure);
            Status::FAILED
        })
    }
}
