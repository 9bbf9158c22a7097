//! What is known of a kernel's code. Nothing here changes it.

mod access;
mod address;
mod analysed;
mod bound;
mod exits;
mod linearise;
mod order;
mod pointers;
mod program;
mod shape;
mod survey;
mod waiting;

pub(crate) use self::access::{
    AccessPlan, Direct, Exchange, Group, Interleaving, Leap, MAX_TABLE_BYTES, Means, RECORD_BYTES, Record, Scattering,
    Table, Transfer, find_adjacent,
};
pub(crate) use self::address::Sum;
pub(crate) use self::analysed::Analysed;
pub(crate) use self::bound::Bound;
pub(crate) use self::linearise::{Linearised, Step};
pub(crate) use self::order::{LoopSpan, Order, OrderPlace};
pub(crate) use self::pointers::{Alignment, Anchorage, Propagation};
pub(crate) use self::program::{CarriedSlot, Program, Role, Storage, Variable, VariableAddress};
pub(crate) use self::shape::{Evidence, Shape, Shapes};
pub(crate) use self::survey::Survey;
pub(crate) use self::waiting::Waiting;
