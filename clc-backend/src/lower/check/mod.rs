//! Finds a kernel's mistakes as it runs.
//!
//! The kernel is instrumented as the front end made it, before the optimiser may assume that it has no faults. Each
//! pointer gets a shadow: the object that it was derived from, its offset there, and how much of the object may be read
//! and written. An access is made only if it fits, and otherwise calls the host. The optimiser then removes the tests
//! that it can prove, and the rest are widened like any other code.
//!
//! A pointer that comes out of memory or out of an integer has no known object, and may point into any object of its
//! address space.
//!
//! Races and unset values are followed in planes: memory beside each object, with an entry for each of its parts.

mod atomics;
mod endless;
mod excerpt;
mod granules;
mod guard;
mod helpers;
mod instrument;
mod limits;
mod marks;
mod objects;
mod planes;
mod races;
mod shadow;
mod shadowing;
mod site;
mod taint;
mod unset_memory;
mod unset_variables;

pub(crate) use self::granules::Granules;
pub(crate) use self::instrument::{Instrumented, instrument};
pub(crate) use self::limits::{Limit, limits_table};
pub(crate) use self::marks::{Flavour, Mark, MarkLayout};
pub(crate) use self::objects::{NULL, Object, Objects, STRETCH_BYTES, unpack_place};
pub(crate) use self::planes::Planes;
pub use self::site::{AccessKind, UnsetUse};
pub(crate) use self::site::{Topic, pack_position, unpack_access, unpack_position};
pub use self::taint::UNSET as UNSET_BYTE;
pub(crate) use self::taint::{origin_of, unset_byte};
