//! From a kernel's IR to machine code that runs many work-items at once. This interface is internal to ferrocl.
//!
//! Each module imports only from those before it: `base`, `analysis`, `lower`, `vectorise`, `codegen`, `pipeline`, `run`.

mod analysis;
mod base;
mod codegen;
mod lower;
mod pipeline;
mod run;
#[cfg(test)]
mod tests;
mod vectorise;

pub use base::{
    ArgumentLayout, Backend, CheckKind, CheckKinds, CompileError, Extent, Launch, MAX_GROUP_SIZE, MaskForm, Measuring,
    Range, Settings, Target,
};
pub use lower::ProgramVariables;
pub use lower::check::{AccessKind, UNSET_BYTE, UnsetUse};
pub use run::{
    Executable, Explanation, Fault, FaultTarget, Host, KernelCode, LOCAL_MEMORY_BYTES, Problem, RacingAccess,
    Resources, Standing, UnsetSource,
};
