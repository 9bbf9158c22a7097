//! Widening: code for one work-item becomes code for a vector of them.
//!
//! A uniform value stays one scalar, and a strided value one scalar for each row of lanes. Everything else becomes a
//! vector. Masks and the parameters of blocks are kept in slots while code is made, and promoted afterwards.

mod address;
mod atomics;
mod calls;
mod carried;
mod control;
mod exchange;
mod instances;
mod interleaved;
mod memory;
mod nearby;
mod per_lane;
mod prefetch;
mod private;
mod records;
mod sub_groups;
mod table;
mod values;
mod widener;

pub(crate) use self::per_lane::reduce;
pub(crate) use self::values::lane_numbers;
pub(crate) use self::widener::{Ids, Mask, Rows, Site, Unit, Wide, widen, widen_for};
