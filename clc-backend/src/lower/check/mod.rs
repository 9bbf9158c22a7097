//! Finds a kernel's faults as it runs: accesses outside their object, and barriers that part of a group misses.
//!
//! The kernel is instrumented as the front end made it, before the optimiser may assume that it has no faults. Each
//! pointer gets a shadow: the object that it was derived from, its offset there, and how much of the object may be read
//! and written. An access is made only if it fits, and otherwise calls the host. The optimiser then removes the tests
//! that it can prove, and the rest are widened like any other code.
//!
//! A pointer that comes out of memory or out of an integer has no known object, and may point into any object of its
//! address space.

mod endless;
mod excerpt;
mod guard;
mod instrument;
mod limits;
mod objects;
mod shadow;
mod shadowing;
mod site;

pub(crate) use self::instrument::instrument;
pub(crate) use self::limits::{Limit, limits_table};
pub(crate) use self::objects::{NULL, Object, Objects};
pub use self::site::AccessKind;
pub(crate) use self::site::{pack_position, unpack_access, unpack_position};
