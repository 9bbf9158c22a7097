//! Divides slots into variables, and reads and writes parts of those.
//!
//! A piece is the extent of a run of overlapping accesses. Most have one type throughout. Where they differ, a part of
//! a scalar is reached by shifts, and a part of a vector through lanes small enough to divide it.

use super::uses::SlotAccess;
use crate::{BinaryOp, Builder, CastOp, Scalar, Slot, Type, Value};

/// Accesses that each overlap the next can make a piece of any size, and each costs as much as the whole of it.
const MAX_BYTES: u32 = 512;

#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub slot: Slot,
    pub offset: u32,
    pub ty: Type,
}

pub(super) struct Pieces {
    pub pieces: Vec<Piece>,
    /// The piece of each access.
    pub of_access: Vec<u32>,
    /// The slots that have a piece which is too large to be a value.
    pub tangled: Vec<Slot>,
}

fn integer(bytes: u32) -> Type {
    Type::new(Scalar::int(bytes * 8), 1)
}

/// Lanes that divide all of the sizes whose bits are in `sizes`: of the preferred type if it does.
fn common_lane(preferred: Scalar, sizes: u32) -> Scalar {
    let bytes = 1 << (sizes | preferred.bytes()).trailing_zeros();
    if bytes == preferred.bytes() { preferred } else { Scalar::int(bytes * 8) }
}

fn vector_of(lane: Scalar, bytes: u32) -> Type {
    Type::new(lane, (bytes / lane.bytes()) as u16)
}

impl Pieces {
    pub fn new(accesses: &[SlotAccess]) -> Self {
        let key = |(index, access): (usize, &SlotAccess)| {
            (u64::from(access.slot.as_u32()) << 32 | u64::from(access.offset), index as u32)
        };
        let mut sorted: Vec<(u64, u32)> = accesses.iter().enumerate().map(key).collect();
        sorted.sort_unstable();
        let mut result = Self { pieces: Vec::new(), of_access: vec![0; accesses.len()], tangled: Vec::new() };
        let mut rest = sorted.iter().map(|&(_, index)| (index as usize, &accesses[index as usize])).peekable();
        while let Some(&(_, first)) = rest.peek() {
            let (mut end, mut widest) = (first.offset + first.ty.bytes(), first.ty);
            while let Some((index, access)) = rest.next_if(|(_, next)| next.slot == first.slot && next.offset < end) {
                result.of_access[index] = result.pieces.len() as u32;
                end = end.max(access.offset + access.ty.bytes());
                if access.ty.bytes() > widest.bytes() {
                    widest = access.ty;
                }
            }
            result.tangled.extend((end - first.offset > MAX_BYTES).then_some(first.slot));
            let bytes = (end - first.offset).min(MAX_BYTES);
            result.pieces.push(Piece {
                slot: first.slot,
                offset: first.offset,
                ty: vector_of(common_lane(widest.scalar, bytes), bytes),
            });
        }
        result
    }
}

impl Piece {
    /// The value of type `ty` at `offset` in the slot.
    pub fn read(self, builder: &mut Builder, whole: Value, offset: u32, ty: Type) -> Value {
        let (at, bytes) = (offset - self.offset, self.ty.bytes());
        let part = if ty.bytes() == bytes {
            whole
        } else if !self.ty.is_vector() && ty.bytes().is_power_of_two() {
            let whole = builder.cast(CastOp::Bitcast, whole, integer(bytes));
            let shifted = builder.binary_constant(BinaryOp::LShr, whole, (at * 8).into());
            builder.resize(shifted, integer(ty.bytes()).scalar, false)
        } else {
            let lane = common_lane(self.ty.scalar, at | ty.bytes());
            let vector = builder.cast(CastOp::Bitcast, whole, vector_of(lane, bytes));
            let picks: Vec<u64> = (at / lane.bytes()..(at + ty.bytes()) / lane.bytes()).map(u64::from).collect();
            if let [only] = picks[..] {
                builder.extract(vector, only as u16)
            } else {
                builder.shuffle(vector, vector, &picks)
            }
        };
        builder.cast(CastOp::Bitcast, part, ty)
    }

    /// The piece's value once `part` is stored at `offset` in the slot.
    pub fn write(self, builder: &mut Builder, whole: Value, offset: u32, part: Value) -> Value {
        let (at, bytes, part_bytes) = (offset - self.offset, self.ty.bytes(), builder.ty(part).bytes());
        let merged = if part_bytes == bytes {
            part
        } else if !self.ty.is_vector() && part_bytes.is_power_of_two() {
            let whole = builder.cast(CastOp::Bitcast, whole, integer(bytes));
            let kept =
                builder.binary_constant(BinaryOp::And, whole, !(integer(part_bytes).scalar.all_ones() << (at * 8)));
            let part = builder.cast(CastOp::Bitcast, part, integer(part_bytes));
            let extended = builder.resize(part, integer(bytes).scalar, false);
            let shifted = builder.binary_constant(BinaryOp::Shl, extended, (at * 8).into());
            builder.binary(BinaryOp::Or, kept, shifted)
        } else {
            let lane = common_lane(self.ty.scalar, at | part_bytes);
            let part = builder.cast(CastOp::Bitcast, part, vector_of(lane, part_bytes));
            let whole = builder.cast(CastOp::Bitcast, whole, vector_of(lane, bytes));
            (0..builder.ty(part).lanes).fold(whole, |whole, index| {
                let scalar = builder.extract(part, index);
                builder.insert(whole, (at / lane.bytes()) as u16 + index, scalar)
            })
        };
        builder.cast(CastOp::Bitcast, merged, self.ty)
    }
}
