//! From a kernel's IR to machine code that runs many work-items at once. This interface is internal to ferrocl.

mod arguments;
mod bound;
mod check;
mod codegen;
mod executable;
mod facts;
mod flow;
mod frame;
mod group;
mod kernel_code;
mod launch;
mod pipeline;
mod plan;
mod prepare;
mod regions;
mod report;
mod shape;
mod survey;
mod target;
mod widen;
mod width;

pub use arguments::ArgumentLayout;
pub use check::{AccessKind, Fault, FaultTarget, Problem};
pub use executable::Executable;
pub use facts::MAX_GROUP_SIZE;
pub use kernel_code::{CompileError, KernelCode, LOCAL_MEMORY_BYTES, Resources, Settings};
pub use launch::{Extent, Host, Launch, Range};
pub use report::Explanation;
pub use target::{Backend, MaskForm, Target};

#[cfg(test)]
mod tests;
