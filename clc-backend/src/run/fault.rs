//! A fault, as the runtime is told of it.

use clc_ir::{AddressSpace, Position};

use crate::lower::check::AccessKind;

#[derive(Clone, Debug)]
pub struct Fault<'a> {
    pub problem: Problem<'a>,
    pub kernel: &'a str,
    pub file: &'a str,
    pub position: Position,
    /// The global id of the work-item at fault.
    pub item: [u64; 3],
    pub dimensions: u32,
}

#[derive(Clone, Debug)]
pub enum Problem<'a> {
    Access {
        kind: AccessKind,
        space: AddressSpace,
        bytes: u32,
        offset: i64,
        target: FaultTarget<'a>,
    },
    /// The work-item waits at a barrier with `arrived - 1` others of its group, but the item `absent` does not.
    Barrier {
        arrived: u64,
        group_items: u64,
        absent: [u64; 3],
        absent_waits_at: Option<(&'a str, Position)>,
    },
}

/// What the offset of an access counts from.
#[derive(Clone, Debug)]
pub enum FaultTarget<'a> {
    /// A null pointer has no bytes.
    Argument {
        index: usize,
        name: &'a str,
        bytes: u64,
        is_read_only: bool,
    },
    Variable {
        name: Option<&'a str>,
        bytes: u64,
    },
    /// A null or uninitialised pointer.
    Null,
    /// The pointer is near no argument, and the offset is its address.
    Unknown,
}
