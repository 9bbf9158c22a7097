//! The function that the runtime calls: loops over work-items, round the widened regions of a kernel.
//!
//! It takes `(context, scratch, begin, end, y, z)` and runs part of one row of the launch, counted in groups or in
//! work-items as the plan says.

mod driver;
mod loops;
mod progress;

pub(super) use self::driver::Driver;
