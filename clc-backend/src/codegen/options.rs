//! What the code's description is made from.

use clc_ir::Module;

use crate::base::Spots;

#[derive(Clone, Copy, Default)]
pub(crate) struct Options<'a> {
    /// Leave the files that `perf` reads.
    pub perf_map: bool,
    /// What the positions refer to.
    pub module: Option<&'a Module>,
    pub spots: Option<&'a Spots>,
}
