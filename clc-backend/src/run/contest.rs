//! Chooses a variant's code by measurement.
//!
//! The model's code is the first champion. Once it has run many times longer than it took to compile, rivals are made one
//! at a time, each differing from the champion in one way. The two take turns on real work, and the quicker goes on. So
//! at most three candidates are alive: those two, and the best that suits any arguments.

use std::sync::Arc;
use std::time::Duration;

use super::compiled::Compiled;
use super::duel::{Duel, Piece, Side};
use crate::base::{Measuring, Tuning};

/// How many times its compiling a kernel must have run before the first rival is made, and before each later one.
const HOT: u32 = 20;
const STILL_HOT: u32 = 4;
/// Before this, a trial could cost more than any rival would save.
const WARM: Duration = Duration::from_millis(50);
const MOST_RIVALS: usize = 10;
/// How many times the time that a rival has lost must pass before the next.
const ATONEMENT: f64 = 4.0;
/// A rival that works in another way altogether may be many times slower, so this many cells must have run before its
/// turn. A whole launch counts as several.
const CELLS_BEFORE_RISK: u64 = 32;
const CELLS_IN_LAUNCH: u64 = 8;

pub(super) struct Contest {
    pub champion: Arc<Compiled>,
    /// The last champion that was made for no particular arguments.
    pub general: Arc<Compiled>,
    rival: Option<Rival>,
    tried: Vec<Tuning>,
    /// The arguments that might be made constants, with the values that they have always had.
    steady: Vec<(usize, u64)>,
    /// How much longer the kernel must run before another rival is made.
    cooling: Duration,
    cells_run: u64,
    is_eager: bool,
    pub is_settled: bool,
    is_compiling: bool,
}

struct Rival {
    code: Arc<Compiled>,
    duel: Duel,
}

/// The outcome of a duel.
pub(super) struct Verdict {
    pub rival: Arc<Compiled>,
    /// Its time over the champion's.
    pub ratio: f64,
    pub has_won: bool,
}

impl Contest {
    pub fn new(first: Arc<Compiled>, steady: Vec<(usize, u64)>, compiling: Duration, measuring: Measuring) -> Self {
        let is_eager = measuring == Measuring::AtOnce;
        Self {
            is_settled: !first.variant.prospects.is_open(),
            tried: vec![as_chosen(&first)],
            general: first.clone(),
            champion: first,
            rival: None,
            steady,
            cooling: if is_eager { Duration::ZERO } else { WARM.max(compiling * HOT) },
            cells_run: 0,
            is_eager,
            is_compiling: false,
        }
    }

    /// Forgets the arguments that now have other values, and any code that was made for them.
    pub fn notice_arguments(&mut self, value_of: impl Fn(usize) -> u64) {
        let holds = |&(index, bits): &(usize, u64)| value_of(index) == bits;
        self.steady.retain(holds);
        self.rival.take_if(|rival| !rival.code.variant.tuning.known.iter().all(holds));
        if !self.champion.variant.tuning.known.iter().all(holds) {
            self.champion = self.general.clone();
        }
    }

    /// What to compile now, if anything. The outcome must go to `admit`.
    pub fn call_for_rival(&mut self) -> Option<Tuning> {
        if self.is_settled || self.is_compiling || self.rival.is_some() || !self.cooling.is_zero() {
            return None;
        }
        let mut rivals = self.champion.rivals(&self.steady);
        rivals.retain(|rival| !self.tried.contains(rival) && self.tried.len() <= MOST_RIVALS);
        self.is_settled = rivals.is_empty();
        let (own, may_risk) = (as_chosen(&self.champion), self.is_eager || self.cells_run >= CELLS_BEFORE_RISK);
        let next = rivals.into_iter().find(|rival| may_risk || rival.is_like(&own));
        self.tried.extend(next.clone());
        self.is_compiling = next.is_some();
        next
    }

    /// A rival that could not be made, or that has come out just like the champion, is passed over.
    pub fn admit(&mut self, code: Option<Compiled>, compiling: Duration) {
        self.is_compiling = false;
        self.cooling = if self.is_eager { Duration::ZERO } else { compiling * STILL_HOT };
        let differs = |code: &Compiled| {
            as_chosen(code) != as_chosen(&self.champion)
                || code.variant.choices.lanes() != self.champion.variant.choices.lanes()
        };
        self.rival = code.filter(differs).map(|code| Rival { code: Arc::new(code), duel: Duel::default() });
    }

    /// The code whose turn it is. A rival that `fits` refuses is dropped.
    pub fn take_turn(&mut self, piece: Piece, fits: impl Fn(&Compiled) -> bool) -> Arc<Compiled> {
        self.rival.take_if(|rival| !fits(&rival.code));
        let Some(rival) = &mut self.rival else { return self.champion.clone() };
        match rival.duel.take_turn(piece) {
            Side::Champion => self.champion.clone(),
            Side::Rival => rival.code.clone(),
        }
    }

    pub fn record(&mut self, code: &Arc<Compiled>, piece: Piece, time: Duration, items: f64) -> Option<Verdict> {
        let side = if Arc::ptr_eq(code, &self.champion) { Side::Champion } else { Side::Rival };
        self.cells_run = self.cells_run.saturating_add(if piece.is_some() { 1 } else { CELLS_IN_LAUNCH });
        if side == Side::Champion {
            self.cooling = self.cooling.saturating_sub(time);
        }
        let is_entered = |rival: &&mut Rival| side == Side::Champion || Arc::ptr_eq(code, &rival.code);
        let duel = &mut self.rival.as_mut().filter(is_entered)?.duel;
        duel.record(piece, side, time, items);
        let (ratio, has_won) = duel.verdict()?;
        if !self.is_eager {
            self.cooling += duel.spent.mul_f64(ATONEMENT * (1.0 - 1.0 / ratio).max(0.0));
        }
        let rival = self.rival.take()?.code;
        if has_won {
            self.champion = rival.clone();
            if rival.variant.tuning.known.is_empty() {
                self.general = rival.clone();
            }
        }
        Some(Verdict { rival, ratio, has_won })
    }
}

/// The tuning that names all that the model chose for some code.
fn as_chosen(code: &Compiled) -> Tuning {
    Tuning { lanes: code.variant.choices.heaviest().map(|choice| choice.lanes), ..code.variant.tuning.clone() }
}
