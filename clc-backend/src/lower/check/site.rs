//! How checked code tells the host where a fault is, and in what kind of access.

use clc_ir::{AddressSpace, Position};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    Read,
    Write,
    Atomic,
}

const KINDS: [AccessKind; 3] = [AccessKind::Read, AccessKind::Write, AccessKind::Atomic];
const SPACES: [AddressSpace; 4] =
    [AddressSpace::Private, AddressSpace::Global, AddressSpace::Constant, AddressSpace::Local];

pub(crate) fn pack_position(position: Position) -> u64 {
    u64::from(position.line) << 32 | u64::from(position.file) << 16 | u64::from(position.column)
}

pub(crate) fn unpack_position(packed: u64) -> Position {
    Position { line: (packed >> 32) as u32, file: (packed >> 16) as u16, column: packed as u16 }
}

pub(super) fn pack_access(kind: AccessKind, space: AddressSpace, bytes: u32) -> u64 {
    u64::from(bytes) << 16 | (space as u64) << 8 | kind as u64
}

pub(crate) fn unpack_access(packed: u64) -> (AccessKind, AddressSpace, u32) {
    (KINDS[usize::from(packed as u8)], SPACES[usize::from((packed >> 8) as u8)], (packed >> 16) as u32)
}
