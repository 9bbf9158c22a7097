//! Where the memory is that follows an object's accesses. The host fills in a table with an entry for each object.

use clc_ir::{AddressSpace, BinaryOp, Builder, CastOp, Type, Value};

use super::limits::Limit;

/// Each address is that for the object's offset 0, or 0 where nothing is kept.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Planes {
    /// The mark of the last write to each granule. Two planes of marks of other accesses follow.
    pub marks: u64,
    /// From one plane of marks to the next.
    pub marks_pitch: u64,
    /// The taint of each byte.
    pub taints: u64,
    /// For each byte, whether it has been read, and whether it has been written.
    pub touched: [u64; 2],
}

/// Loads the field of an object's entry that lies at `offset`.
pub(super) fn field(out: &mut Builder, object: Value, offset: usize, ty: Type) -> Value {
    let table = Limit::Planes.read(out);
    let table = out.cast(CastOp::Bitcast, table, Type::ptr(AddressSpace::Constant));
    let before = out.binary_constant(BinaryOp::Mul, object, size_of::<Planes>() as u64);
    let entry = out.ptr_add(table, before);
    let address = out.ptr_offset(entry, offset as i64);
    out.load(ty, address, 8)
}
