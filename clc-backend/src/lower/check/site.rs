//! How checked code tells the host what has happened, and where.

use clc_ir::{AddressSpace, Builder, HostCallId, Op, Position, Query, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    Read,
    Write,
    Atomic,
}

/// What an unset value must not do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnsetUse {
    Branch,
    Address,
    /// Something that was computed from it goes to global memory.
    Store,
}

/// The first operand of a call to the host. The others follow each name, and end with the work-item's global id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Topic {
    /// Position, packed access, object, and offset or address. If the access is good after all, the answer is the number of
    /// its stretch, or `NULL` if it is not followed. Otherwise it is 0.
    Bounds,
    /// Only the host uses this one.
    Barrier,
    /// Position, packed access, packed place, and the alignment.
    Alignment,
    /// Position, and three coordinates.
    Image,
    /// Position, the use, and the value's taint.
    Unset,
    /// This access's mark, the earlier one's, and the packed place.
    Race,
    /// The marks for local and for global memory, the packed place, and whether the result decides anything. The answer
    /// is how many such operations the work-item has made.
    Atomic,
}

impl Topic {
    pub fn numbered(number: u64) -> Self {
        [Self::Bounds, Self::Barrier, Self::Alignment, Self::Image, Self::Unset, Self::Race, Self::Atomic]
            [number as usize]
    }
}

impl UnsetUse {
    pub(crate) fn numbered(number: u64) -> Self {
        [Self::Branch, Self::Address, Self::Store][number as usize]
    }
}

/// Calls the host about the current work-item.
pub(super) fn tell(out: &mut Builder, call: HostCallId, topic: Topic, cells: &[Value]) -> Value {
    let ids = [0, 1, 2].map(|dimension| out.push(Op::Query(Query::GlobalId(dimension)), &[], Type::I64));
    let topic = out.constant(Type::I64, topic as u64);
    out.push(Op::HostCall(call), &[&[topic], cells, &ids].concat(), Type::I32)
}

/// Runs `body` only if `condition` holds.
pub(super) fn when(out: &mut Builder, condition: Value, is_rare: bool, body: impl FnOnce(&mut Builder)) {
    let [inside, after] = [(); 2].map(|()| out.function.add_block());
    let cold = out.function[out.block].cold;
    (out.function[inside].cold, out.function[after].cold) = (cold || is_rare, cold);
    out.branch(condition, inside, after);
    out.block = inside;
    body(out);
    out.jump(after, &[]);
    out.block = after;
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
