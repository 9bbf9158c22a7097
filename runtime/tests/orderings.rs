//! The scheduler's parts that take no lock, under every order that a weak memory allows. x86 and its emulators show none.
#![allow(dead_code, reason = "each part is taken whole")]

use ferrocl_runtime::{Status, Times};
use loom::cell::Cell;
use loom::sync::{Arc, atomic};
use loom::thread::spawn;

#[path = "../src/scheduler"]
mod scheduler {
    use super::atomic;

    mod backlog;
    mod losses;
    mod nodes {
        pub type NodeKey = ();
    }
    mod shares;
    mod signal;

    use super::*;

    #[test]
    fn whoever_sees_an_event_complete_sees_its_results_and_its_times() {
        loom::model(|| {
            let shared = Arc::new((signal::Signal::new((), Status::RUNNING, true), Cell::new(0), Cell::new(None)));
            let worker = shared.clone();
            spawn(move || {
                worker.1.set(7);
                worker.0.stamp(Status::COMPLETE);
                worker.2.set(worker.0.times());
                worker.0.set(Status::COMPLETE);
            });
            if shared.0.status() == Status::COMPLETE {
                assert_eq!((shared.0.times(), shared.1.get()), (shared.2.get(), 7));
            }
        });
    }

    #[test]
    fn a_command_that_finds_its_queue_clear_sees_the_results_before_it_and_no_loss() {
        for is_lost in [false, true] {
            loom::model(move || {
                let shared = Arc::new((backlog::Backlog::default(), Cell::new(0)));
                let worker = shared.clone();
                shared.0.add();
                spawn(move || {
                    if is_lost {
                        worker.0.losses.note(1)
                    } else {
                        worker.1.set(7)
                    }
                    worker.0.remove();
                });
                if shared.0.is_clear() {
                    assert_eq!(shared.1.get(), 7);
                }
            });
        }
    }

    #[test]
    fn two_threads_claim_each_unit_once() {
        loom::model(|| {
            let shares = Arc::new(shares::Shares::new(work::Plan { units: 3, nanoseconds: None }, 2));
            let theirs = shares.clone();
            let other = spawn(move || Vec::from_iter(theirs.pieces(1).flatten()));
            let mut units = Vec::from_iter(shares.pieces(0).flatten());
            units.extend(other.join().unwrap());
            units.sort_unstable();
            assert_eq!(units, [0, 1, 2]);
        });
    }
}

/// As much as `shares` needs.
mod work {
    pub struct Plan {
        pub units: u64,
        pub nanoseconds: Option<u64>,
    }

    impl Plan {
        pub const BRIEF_NANOSECONDS: u64 = 0x2000;

        pub fn is_brief(&self) -> bool {
            false
        }
    }
}
