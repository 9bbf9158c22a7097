//! Runs many work-items at once: chooses how, and makes the code.

mod adapt;
mod along;
mod assemble;
mod candidates;
mod choose;
mod group;
mod reshape;
mod walk;
mod widen;
mod width;

pub(crate) use self::adapt::Situation;
pub(crate) use self::assemble::{Widened, adapt, find_strips, reshape, widen_all};
pub(crate) use self::candidates::Prospects;
pub(crate) use self::choose::{Choice, Choices, Restraint, choose_walk, informed, wants_strips, with_best_vectors};
#[cfg(test)]
pub(crate) use self::reshape::merge_lane_tests;
pub(crate) use self::walk::{Walk, WalkPlan};
