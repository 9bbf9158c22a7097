//! A fault, as the runtime is told of it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use clc_ir::{AddressSpace, Position};

use crate::base::CheckKind;
use crate::lower::check::{AccessKind, UnsetUse};

#[derive(Clone, Debug)]
pub struct Fault<'a> {
    pub problem: Problem<'a>,
    pub kernel: &'a str,
    pub file: &'a str,
    pub position: Position,
    /// The global id of the work-item at fault.
    pub item: [u64; 3],
    pub dimensions: u32,
    /// Shared by all faults of one kind at one place in a kernel. The host sets it when it reports one of them.
    pub is_reported: Arc<AtomicBool>,
}

impl Fault<'_> {
    /// Of one launch's faults at a place, the lowest is the one to report, so that threads and lanes have no say.
    pub fn rank(&self) -> [u64; 3] {
        rank(self.item)
    }
}

pub(super) fn rank([x, y, z]: [u64; 3]) -> [u64; 3] {
    [z, y, x]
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
    /// The system refused the memory that following the launch's accesses takes, so it did not run.
    NoMemory,
    Race {
        kind: AccessKind,
        space: AddressSpace,
        offset: u64,
        target: FaultTarget<'a>,
        other: RacingAccess<'a>,
    },
    /// The value comes from one of `sources`.
    Unset {
        purpose: UnsetUse,
        sources: Vec<UnsetSource<'a>>,
    },
    Misaligned {
        kind: AccessKind,
        space: AddressSpace,
        bytes: u32,
        align: u64,
        offset: u64,
        target: FaultTarget<'a>,
    },
    OutsideImage {
        pixel: [i32; 3],
    },
}

impl Problem<'_> {
    pub fn kind(&self) -> CheckKind {
        match self {
            Self::Access { .. } | Self::Barrier { .. } | Self::NoMemory => CheckKind::Bounds,
            Self::Race { .. } => CheckKind::Races,
            Self::Unset { .. } => CheckKind::Unset,
            Self::Misaligned { .. } => CheckKind::Alignment,
            Self::OutsideImage { .. } => CheckKind::Images,
        }
    }
}

/// The earlier access of a race.
#[derive(Clone, Debug)]
pub struct RacingAccess<'a> {
    pub kind: AccessKind,
    pub item: [u64; 3],
    /// Other work-items wrote the same value.
    pub is_one_of_several: bool,
    /// Whether a barrier could order the two.
    pub is_in_group: bool,
    pub file: &'a str,
    pub position: Position,
}

#[derive(Clone, Copy, Debug)]
pub enum UnsetSource<'a> {
    Variable(AddressSpace, &'a str),
    /// With its index and name.
    Argument(AddressSpace, usize, &'a str),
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
    /// Shared memory that no argument covers, with words on where it was allocated.
    Shared {
        history: String,
    },
    /// Shared memory, with words on where it was allocated and freed.
    Freed {
        history: String,
    },
    /// A null or uninitialised pointer.
    Null,
    /// The pointer is near no argument, and the offset is its address.
    Unknown,
}
