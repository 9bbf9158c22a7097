//! Decides between two candidates, from times that they take turns to give.

use std::collections::VecDeque;
use std::time::Duration;

/// A rival must take this share of the time, or less.
const WORTHWHILE: f64 = 0.95;
/// No noise explains this much, in either direction.
const BEYOND_DOUBT: f64 = 1.6;
/// Nor is this much worth a second look, unless the times are short.
const RUINOUS: f64 = 4.0;
/// A time this short may be mostly that of code and data coming into the cache.
const SHORT: Duration = Duration::from_millis(1);
const MOST_PAIRS: usize = 7;
const MOST_UNPAIRED: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Champion,
    Rival,
}

/// A whole launch, or one of its cells by number.
pub(super) type Piece = Option<u64>;

#[derive(Default)]
pub(super) struct Duel {
    launches: u64,
    /// Seconds for each work-item, of the pieces whose neighbours have not been timed yet.
    unpaired: VecDeque<(Piece, Side, f64)>,
    /// The rival's time over the champion's, for each pair of neighbouring pieces.
    ratios: Vec<f64>,
    is_short: bool,
    /// Cells may hold different amounts of work.
    is_uneven: bool,
    /// How long the rival has run.
    pub spent: Duration,
}

impl Duel {
    /// The side that goes first changes from pair to pair, so that a trend in the work favours neither.
    pub fn take_turn(&mut self, piece: Piece) -> Side {
        let number = piece.unwrap_or(self.launches);
        self.launches += u64::from(piece.is_none());
        if matches!(number % 4, 0 | 3) { Side::Rival } else { Side::Champion }
    }

    pub fn record(&mut self, piece: Piece, side: Side, time: Duration, items: f64) {
        self.is_short |= time < SHORT;
        self.is_uneven |= piece.is_some();
        self.spent += if side == Side::Rival { time } else { Duration::ZERO };
        let (pair, time) = (piece.map(|number| number / 2), time.as_secs_f64() / items);
        let neighbour = self.unpaired.iter().position(|&(own, by, _)| own == pair && by != side);
        match neighbour.and_then(|at| self.unpaired.remove(at)) {
            Some((.., other)) => self.ratios.push(if side == Side::Rival { time / other } else { other / time }),
            None => self.unpaired.push_front((pair, side, time)),
        }
        self.unpaired.truncate(MOST_UNPAIRED);
    }

    /// Once there is enough to go by: the rival's time over the champion's, and whether it has won.
    pub fn verdict(&self) -> Option<(f64, bool)> {
        let mut ratios = self.ratios.clone();
        ratios.sort_by(f64::total_cmp);
        let (least, most, middle) = (*ratios.first()?, *ratios.last()?, ratios[ratios.len() / 2]);
        let caution = usize::from(self.is_short || self.is_uneven);
        let is_clear = match ratios.len() {
            MOST_PAIRS.. => true,
            _ if least > RUINOUS && !self.is_short => true,
            count if count > caution && least > BEYOND_DOUBT => true,
            count if count > 1 + caution && (least > 1.0 || most < 1.0 / BEYOND_DOUBT) => true,
            count => count > 2 + caution && (least > WORTHWHILE || most < WORTHWHILE),
        };
        // A win on the last count must also be one in nearly every pair.
        let has_won = middle < WORTHWHILE && ratios[ratios.len() * 3 / 4] < 1.0;
        is_clear.then_some((middle, has_won))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many turns it takes, and whether the rival wins. `time` is given the turn's number.
    fn outcome(in_cells: bool, time: impl Fn(usize, Side) -> f64) -> (usize, bool) {
        let mut duel = Duel::default();
        for turn in 1..100 {
            let piece = in_cells.then_some(turn as u64 - 1);
            let side = duel.take_turn(piece);
            duel.record(piece, side, Duration::from_secs_f64(0.01 * time(turn, side)), 1.0);
            if let Some((_, has_won)) = duel.verdict() {
                return (turn, has_won);
            }
        }
        panic!("no verdict");
    }

    fn rival_takes(share: f64) -> impl Fn(usize, Side) -> f64 {
        move |_, side| if side == Side::Rival { share } else { 1.0 }
    }

    #[test]
    fn a_great_difference_is_soon_settled() {
        assert_eq!(outcome(false, rival_takes(5.0)), (2, false));
        assert_eq!(outcome(false, rival_takes(0.3)), (4, true));
    }

    #[test]
    fn a_small_gain_is_no_win() {
        assert_eq!(outcome(false, rival_takes(0.97)), (6, false));
        assert_eq!(outcome(false, rival_takes(0.9)), (6, true));
    }

    #[test]
    fn only_neighbouring_cells_are_compared() {
        let mut duel = Duel::default();
        // Two threads, of which the second has a tenth of the work in each cell, and is a cell ahead.
        for (number, time) in (0..20).flat_map(|step| [(step, 100), (101 + step, 10)]) {
            let side = duel.take_turn(Some(number));
            duel.record(Some(number), side, Duration::from_millis(time), 1.0);
        }
        assert_eq!(duel.ratios, [1.0; 19]);
    }

    #[test]
    fn shrinking_work_and_a_stall_favour_neither() {
        assert!(!outcome(true, |turn, _| 0.8f64.powi(turn as i32)).1);
        assert!(!outcome(false, |turn, _| if turn == 2 { 9.0 } else { 1.0 }).1);
    }
}
