//! Whether a loop's trips may run side by side, and what must be tested first. Nothing here changes code.

mod body;
mod dependence;
mod exits;
mod linear;
mod plan;
mod streams;
mod variables;

pub(super) use self::dependence::Separation;
pub(super) use self::exits::{Exit, Limit};
pub(super) use self::linear::{Linear, Term};
pub(super) use self::plan::LoopPlan;
pub(super) use self::variables::Variable;
