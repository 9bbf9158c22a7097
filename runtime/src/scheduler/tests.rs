use super::losses::Losses;
use super::shares::Shares;
use crate::work::Plan;

#[test]
fn every_unit_is_claimed_once() {
    for (units, threads) in [(1, 4), (2, 2), (3, 8), (1000, 3), (u64::MAX, 5)] {
        for nanoseconds in [None, Some(10), Some(100_000), Some(u64::MAX)] {
            let shares = Shares::new(Plan { units, nanoseconds, stack_bytes: 0 }, threads);
            let mut pieces: Vec<_> = shares.pieces(0).take(3).collect();
            pieces.extend((1..shares.seats()).flat_map(|seat| shares.pieces(seat)));
            pieces.sort_by_key(|piece| piece.start);
            let end = pieces.iter().try_fold(0, |next, piece| (piece.start == next).then_some(piece.end));
            assert_eq!(end, Some(units), "{units} units, {threads} threads, {nanoseconds:?}");
        }
    }
}

#[test]
fn each_loss_is_reported_by_the_first_wait_that_covers_a_later_command() {
    let losses = Losses::default();
    losses.note(6);
    losses.note(3);
    assert_eq!([2, 3, 4].map(|command| losses.spoil(command)), [false, false, true]);
    assert_eq!([2, 3, 4, 5, 7, 7].map(|awaited| losses.report(awaited, 9)), [false, false, true, false, true, false]);
    assert_eq!([9, 10].map(|command| losses.spoil(command)), [true, false]);
}
