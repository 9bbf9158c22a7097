//! What the user may choose.

use super::Backend;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub backend: Backend,
    /// The work-items in a vector, where that many fit the launch, instead of what the cost model chooses.
    pub width: Option<u16>,
    /// Check memory accesses and barriers.
    pub check: bool,
    /// Name the generated code for `perf`.
    pub perf_map: bool,
}
