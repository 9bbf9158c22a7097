//! The choices that tell one candidate for a kernel's code from another. None of them changes a result.

use super::Lanes;

/// The default leaves everything to the cost model.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tuning {
    /// Whether the kernel's own vectors stay whole, with one work-item at a time.
    pub keep_vectors: Option<bool>,
    /// The launch's dimension that the lanes run along.
    pub axis: Option<u8>,
    /// For every region, or the widest that it has room for.
    pub lanes: Option<Lanes>,
    /// The index and the bits of each integer argument that the code is made for.
    pub known: Vec<(usize, u64)>,
    /// Whether the model takes loops to be long, as they were in the launch that the first code was made for.
    pub has_long_loops: bool,
    /// Whether loops that walk down columns are cut into strips.
    pub in_strips: Option<bool>,
    /// Short loops make several trips at a time.
    pub unrolls: bool,
    /// Stores to buffers that are never read go past the cache.
    pub streams: bool,
    /// A thread goes down a column of its piece of the launch before it goes on to the next.
    pub by_columns: bool,
}

impl Tuning {
    /// Whether both have lanes across work-items in the same direction, or neither has any.
    pub fn is_like(&self, other: &Self) -> bool {
        let manner = |tuning: &Self| (tuning.keep_vectors, tuning.axis, tuning.lanes == Some(Lanes::ONE));
        manner(self) == manner(other)
    }
}
