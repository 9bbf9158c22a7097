//! From a kernel's IR to machine code that runs many work-items at once. This interface is internal to ferrocl.

mod arguments;
mod cranelift;
mod emit;
mod executable;
mod kernel_code;
mod launch;
mod legalise;
mod target;
mod x86;

pub use arguments::ArgumentLayout;
pub use executable::Executable;
pub use kernel_code::{CompileError, KernelCode, Resources, Settings};
pub use launch::{Extent, Host, Launch, Range};
pub use target::{Backend, MaskForm, Target};
