//! The bytes of a memory object that a command touches.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::Memory;
use crate::handles::{Handle, Object};

/// Runs of addresses, in rising order. A kernel's are known only once it has run.
#[derive(Clone, Default)]
pub(crate) struct Footprint(Arc<OnceLock<Vec<Range<usize>>>>);

impl Footprint {
    pub(crate) fn of(runs: Vec<Range<usize>>) -> Self {
        Self(Arc::new(runs.into()))
    }

    pub(crate) fn whole(memory: &Memory) -> Self {
        Self::of(std::iter::once(memory.address()..memory.address() + memory.bytes()).collect())
    }

    pub(crate) fn set(&self, runs: Vec<Range<usize>>) {
        self.0.get_or_init(|| runs);
    }

    pub(super) fn runs(&self) -> Option<&[Range<usize>]> {
        self.0.get().map(Vec::as_slice)
    }

    /// It is not known, and no command is left that could make it so.
    pub(super) fn is_lost(&self) -> bool {
        self.runs().is_none() && Arc::strong_count(&self.0) == 1
    }
}

/// The lowest address that both have.
pub(super) fn first_shared(mut a: &[Range<usize>], mut b: &[Range<usize>]) -> Option<usize> {
    loop {
        match (a.first()?, b.first()?) {
            (first, other) if first.end <= other.start => a = &a[1..],
            (first, other) if other.end <= first.start => b = &b[1..],
            (first, other) => return Some(first.start.max(other.start)),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Read,
    Write,
    Map {
        writes: bool,
    },
    /// Its footprint is that of the mapping at this address.
    Unmap {
        address: usize,
    },
}

#[derive(Clone)]
pub struct Use {
    /// The buffer or image that has the bytes as its own, and its first address.
    pub(super) root: (Handle, usize),
    pub(super) footprint: Footprint,
    pub(super) role: Role,
}

impl Use {
    pub(crate) fn new(memory: &Memory, footprint: Footprint, role: Role) -> Self {
        Self { root: (memory.root().handle(), memory.root().address()), footprint, role }
    }

    pub(super) fn writes(&self) -> bool {
        matches!(self.role, Role::Write | Role::Map { writes: true })
    }
}
