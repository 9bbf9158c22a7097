//! Holds a variant's contest, and makes its rivals.

use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::compiled::{Compilable, Compiled};
use super::contest::Contest;
use super::duel::Piece;
use super::stack::on_own_stack;
use super::{Host, report};
use crate::base::{CompileError, Facts, Launch};

/// A rival that takes more stack than the champion and this is passed over.
const SPARE_STACK_BYTES: usize = 64 << 10;

pub(super) struct Tuner {
    pub kernel: Arc<Compilable>,
    pub facts: Facts,
    /// How long the last launch took.
    pub last_nanoseconds: AtomicU64,
    /// While a kernel runs, it is taken only inside `Host::uninterrupted`.
    contest: Mutex<Contest>,
}

impl Tuner {
    /// Makes the first code.
    pub fn new(kernel: &Arc<Compilable>, facts: Facts, launch: &Launch) -> Result<Self, CompileError> {
        let start = Instant::now();
        let first = Arc::new(on_own_stack(|| Compiled::first(kernel, &facts, launch))?);
        let steady = kernel.telling_values(&first, launch);
        let contest = Contest::new(first, steady, start.elapsed(), kernel.source.settings.measuring);
        Ok(Self { kernel: kernel.clone(), facts, last_nanoseconds: u64::MAX.into(), contest: Mutex::new(contest) })
    }

    pub fn contest(&self) -> MutexGuard<'_, Contest> {
        self.contest.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes the next rival, if one is due. The lock is free meanwhile, so others go on with the champion.
    pub fn bring_on_rival(&self) {
        let (tuning, most_stack) = {
            let mut contest = self.contest();
            let Some(tuning) = contest.call_for_rival() else { return };
            (tuning, contest.general.code.stack_bytes() + SPARE_STACK_BYTES)
        };
        let start = Instant::now();
        let code = on_own_stack(|| Compiled::rival(&self.kernel, &self.facts, &tuning));
        debug_assert!(code.is_ok(), "{tuning:?} gave {:?}", code.as_ref().err());
        self.contest().admit(code.ok().filter(|code| code.code.stack_bytes() <= most_stack), start.elapsed());
    }

    pub fn record(&self, code: &Arc<Compiled>, piece: Piece, time: Duration, items: f64, host: &dyn Host) {
        let verdict = self.contest().record(code, piece, time, items);
        if let Some(verdict) = verdict {
            host.measured(&|| report::describe_verdict(&self.kernel.source, &verdict));
        }
    }
}
