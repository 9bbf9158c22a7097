//! Compiled variants, their cache, and the host's side of a running kernel.

mod barriers;
mod cells;
mod compiled;
mod contest;
mod duel;
mod executable;
mod fault;
mod host;
mod kernel_code;
mod link;
mod locks;
mod mistakes;
mod parts;
mod planes;
mod report;
mod resources;
mod stack;
mod trail;
mod tuner;
mod watch;

pub use self::executable::Executable;
pub use self::fault::{Fault, FaultTarget, Problem, RacingAccess, UnsetSource};
pub use self::host::{Host, Standing};
pub use self::kernel_code::KernelCode;
pub use self::report::Explanation;
pub use self::resources::{LOCAL_MEMORY_BYTES, Resources};
