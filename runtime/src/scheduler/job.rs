//! A scheduled command's work, with everything that it keeps alive.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use super::shares::Shares;
use crate::system::Claims;
use crate::work::{Failure, Plan, Work};
use crate::{Event, Queue, Status};

pub(super) struct Job {
    work: Box<dyn Work>,
    /// Missing until the work is prepared.
    shares: OnceLock<Shares>,
    /// An application thread has taken a seat.
    pub(super) is_helped: AtomicBool,
    pub(super) processors: Claims,
    event: Option<Arc<Event>>,
    pub(super) queue: Arc<Queue>,
}

impl Job {
    pub(super) fn new(queue: Arc<Queue>, event: Option<Arc<Event>>, work: Box<dyn Work>, plan: Option<Plan>) -> Self {
        let shares = plan.map_or_else(OnceLock::new, |plan| Shares::new(plan, queue.device.threads()).into());
        Self { work, shares, is_helped: false.into(), processors: Claims::default(), event, queue }
    }

    pub(super) fn is_prepared(&self) -> bool {
        self.shares.get().is_some()
    }

    pub(super) fn seats(&self) -> usize {
        self.shares.get().map_or(1, Shares::seats)
    }

    pub(super) fn suits_application_thread(&self) -> bool {
        self.shares.get().is_none_or(|shares| shares.plan.suits_application_thread())
    }

    /// Prepares the work if it needs that. Otherwise runs pieces of it until none is left.
    pub(super) fn serve(&self, seat: usize) -> Result<(), Status> {
        self.attempt(|| match self.shares.get() {
            Some(shares) => self.work.run(&mut shares.pieces(seat)),
            None => {
                let plan = self.work.prepare()?;
                self.shares.get_or_init(|| Shares::new(plan, self.queue.device.threads()));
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
        catch_unwind(AssertUnwindSafe(step))
            .unwrap_or_else(panicked)
            .map_err(|failure| self.queue.note_failure(failure))
    }
}
