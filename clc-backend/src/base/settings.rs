//! What the user may choose.

use super::{Backend, CheckKinds};

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub backend: Backend,
    /// The work-items in a vector, where that many fit the launch, instead of what the cost model chooses.
    pub width: Option<u16>,
    pub measuring: Measuring,
    pub checks: CheckKinds,
    /// Name the generated code for `perf`.
    pub perf_map: bool,
}

/// When other candidates are tried against a kernel's first code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Measuring {
    Never,
    /// Once it has run many times longer than it took to compile.
    #[default]
    WhenHot,
    /// From the first launch on, however brief. For tests.
    AtOnce,
}
