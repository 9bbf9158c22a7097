//! Facts about code, which change none of it. Each is a snapshot: one about control flow must be computed again after
//! changing any edge.

mod alias;
mod cfg;
mod counter;
mod dominators;
mod effects;
mod flow;
mod lists;
mod loops;
mod range;
mod summary;
mod tree;
pub(crate) mod uses;
mod varying;
mod waiting;

pub use alias::Aliases;
pub(crate) use alias::{KINDS, Region, are_apart, plain_access};
pub use cfg::Cfg;
pub(crate) use counter::{Counter, next_value, shrinks};
pub use dominators::{Dominators, PostDominators};
pub(crate) use effects::Effect;
pub use effects::{Effects, Writes};
pub use flow::Flow;
pub(crate) use lists::Lists;
pub use loops::{Loop, Loops};
pub(crate) use range::Range;
pub use summary::{Queries, Spaces, Summaries, Summary};
pub(crate) use tree::GrowingTree;
pub(crate) use varying::Varying;
pub(crate) use waiting::may_wait;
