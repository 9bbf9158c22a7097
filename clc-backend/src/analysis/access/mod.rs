//! The access plan: how each load and store is done. Pricing, widening and the report all read it.

mod exchange;
mod groups;
mod interleaving;
mod plan;
mod records;
mod rounds;
mod table;

pub(crate) use self::exchange::Exchange;
pub(crate) use self::groups::{Group, find_adjacent};
pub(crate) use self::interleaving::Interleaving;
pub(crate) use self::plan::{AccessPlan, Direct, Means, Scattering, Transfer};
pub(crate) use self::records::{RECORD_BYTES, Record};
pub(crate) use self::rounds::Leap;
pub(crate) use self::table::{MAX_TABLE_BYTES, Table};
