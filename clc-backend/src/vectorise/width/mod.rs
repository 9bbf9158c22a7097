//! Chooses how many work-items share a vector.
//!
//! Each layout that fits is priced in cycles per work-item, by a model of an out-of-order processor: a loop takes as long
//! as its instructions need to issue, or as its longest chain of dependent instructions, whichever is longer. Several
//! registers per value hide such chains, until the values no longer fit the registers.

mod access;
mod estimate;
mod options;
mod prices;

pub(crate) use self::estimate::Estimate;
pub(crate) use self::options::{Prices, Wanted};
pub(crate) use self::prices::{issue, latency};
