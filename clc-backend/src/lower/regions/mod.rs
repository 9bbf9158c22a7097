//! Cuts a kernel at its barriers into regions, each of which runs for the whole group and then names the next barrier.
//!
//! A region is a function of its own, with code that can be reached from the kernel's entry, or from a barrier, without
//! passing another. So barriers in loops and branches need no special case. A value that lives across a barrier is
//! recomputed where that is cheap; otherwise it is stored where it is defined, and loaded again afterwards.

mod barriers;
mod carrying;
mod cut;
mod extract;
mod partition;

pub(crate) use self::barriers::add_pauses;
pub(crate) use self::cut::Regions;
pub(crate) use self::extract::Region;
