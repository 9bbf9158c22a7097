//! Builds a function forwards, simplifying each instruction as it is added.
//!
//! An instruction is first evaluated if its operands are constants, then offered to the rules of its kind, then looked
//! up among those that dominate it. Operands are already as simple as they get, so one sweep does the work of many.
//! Rules cannot count uses: each must pay even when the instructions that it looks through stay.

mod address;
mod bitwise;
mod building;
mod cast;
mod compare;
mod division;
mod evaluate;
mod float;
mod folder;
mod integer;
mod matching;
mod select;
mod table;
mod vector;

pub(crate) use evaluate::evaluate;
pub(crate) use folder::{Facts, Folder};
pub(crate) use table::{Key, Table};
