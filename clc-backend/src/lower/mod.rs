//! Gets a kernel ready for widening: checked if asked, optimised for the launch, with an address for every variable, and
//! cut at its barriers.

mod anchor;
mod calls;
pub(crate) mod check;
mod globals;
mod ids;
mod layout;
mod notes;
mod private;
mod regions;
mod sampling;
mod settle;
mod source;

pub(crate) use self::anchor::Anchors;
pub(crate) use self::calls::flatten_vectors;
pub use self::globals::ProgramVariables;
pub(crate) use self::globals::{Constants, Homes, check_constants};
pub(crate) use self::ids::{derive_group_ids, swap_axes};
pub(crate) use self::layout::lay_out;
pub(crate) use self::private::interleave_private_memory;
pub(crate) use self::regions::{Region, Regions, add_pauses};
pub(crate) use self::settle::settle;
pub(crate) use self::source::KernelSource;
