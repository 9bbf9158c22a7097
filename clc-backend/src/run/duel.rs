//! Decides between two candidates, from times that they take turns to give.

/// A rival must take this share of the time, or less.
const WORTHWHILE: f64 = 0.95;
/// No noise explains this much, in either direction.
const BEYOND_DOUBT: f64 = 1.6;
/// A time this short may be mostly that of code and data coming into the cache.
const SHORT_NANOSECONDS: f64 = 1e6;
const MOST_PAIRS: usize = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Champion,
    Rival,
}

#[derive(Default)]
pub(super) struct Duel {
    turns: usize,
    /// Nanoseconds for each work-item, by side. Those with the same index are of neighbouring pieces of work.
    times: [Vec<f64>; 2],
    is_short: bool,
}

impl Duel {
    /// The side that goes first changes from pair to pair, so that a trend in the work favours neither.
    pub fn take_turn(&mut self) -> Side {
        self.turns = (self.turns + 1) % 4;
        if self.turns < 2 { Side::Rival } else { Side::Champion }
    }

    pub fn record(&mut self, side: Side, nanoseconds: f64, items: f64) {
        self.is_short |= nanoseconds < SHORT_NANOSECONDS;
        let times = &mut self.times[side as usize];
        if times.len() < MOST_PAIRS {
            times.push(nanoseconds / items);
        }
    }

    /// Once there is enough to go by: the rival's time over the champion's, and whether it has won. `is_uneven` says that
    /// the pieces of a pair may hold different amounts of work.
    pub fn verdict(&self, is_uneven: bool) -> Option<(f64, bool)> {
        let mut ratios: Vec<f64> = self.times[1].iter().zip(&self.times[0]).map(|(rival, own)| rival / own).collect();
        ratios.sort_by(f64::total_cmp);
        let (least, most, middle) = (*ratios.first()?, *ratios.last()?, ratios[ratios.len() / 2]);
        let caution = usize::from(self.is_short || is_uneven);
        let is_clear = match ratios.len() {
            MOST_PAIRS => true,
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
    fn outcome(is_uneven: bool, time: impl Fn(usize, Side) -> f64) -> (usize, bool) {
        let mut duel = Duel::default();
        for turn in 1..100 {
            let side = duel.take_turn();
            duel.record(side, 1e7 * time(turn, side), 1.0);
            if let Some((_, has_won)) = duel.verdict(is_uneven) {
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
    fn shrinking_work_and_a_stall_favour_neither() {
        assert!(!outcome(true, |turn, _| 0.8f64.powi(turn as i32)).1);
        assert!(!outcome(false, |turn, _| if turn == 2 { 9.0 } else { 1.0 }).1);
    }
}
