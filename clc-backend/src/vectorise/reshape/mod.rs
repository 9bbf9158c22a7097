//! Changes to code for one work-item, or to the widened code, that make better vectors.

mod fission;
mod lane_tests;
mod packing;
mod row_walks;
mod short_loops;
mod streaming;
mod strips;

pub(super) use self::fission::split_crowded_loops;
pub(crate) use self::lane_tests::merge_lane_tests;
pub(super) use self::packing::pack_narrow_accesses;
pub(super) use self::row_walks::unroll_row_walks;
pub(super) use self::short_loops::{has_short_loop, unroll_short_loops};
pub(super) use self::streaming::{stream_unread_stores, unread_stores};
pub(crate) use self::strips::Strips;
