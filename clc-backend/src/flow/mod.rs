//! Control flow for many lanes at once.

mod linearise;
mod order;

pub(crate) use linearise::{Linearised, Step};
pub(crate) use order::{LoopSpan, Order, Place};
