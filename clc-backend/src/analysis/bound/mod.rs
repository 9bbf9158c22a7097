//! An upper bound on the operations that one work-item runs, as a function of the launch.
//!
//! The runtime runs a launch inside the call that enqueues it only if it is sure to be short. A loop counts if it steps
//! a counter towards a limit, and the start, step and limit follow from ids, sizes and scalar arguments.

mod interval;
mod operations;
mod rounds;
#[cfg(test)]
mod tests;

pub(crate) use self::operations::Bound;
