//! Floating-point instructions. Each function gives the packed or scalar, single or double form that a type needs.

use super::*;

const fn shaped(opcode: Opcode, ty: Type) -> Opcode {
    let opcode = opcode.wide_if(is_wide(ty), EVEX_W);
    if ty.is_vector() { opcode } else { opcode.reach(Reach::Bytes(ty.bytes() as u8)) }
}

const fn classic(byte: u8, ty: Type) -> Opcode {
    let prefix = if ty.is_vector() { packed_prefix(is_wide(ty)) } else { scalar_prefix(is_wide(ty)) };
    shaped(vector(prefix, 1, byte), ty)
}

/// For the later instructions, whose scalar form follows the packed one.
const fn paired(opcode: Opcode, ty: Type) -> Opcode {
    shaped(opcode.plus(!ty.is_vector() as u8), ty)
}

pub const fn sqrt(ty: Type) -> Opcode {
    classic(0x51, ty)
}

pub const fn add(ty: Type) -> Opcode {
    classic(0x58, ty).commutes()
}

pub const fn mul(ty: Type) -> Opcode {
    classic(0x59, ty).commutes()
}

pub const fn sub(ty: Type) -> Opcode {
    classic(0x5c, ty)
}

pub const fn min(ty: Type) -> Opcode {
    classic(0x5d, ty)
}

pub const fn div(ty: Type) -> Opcode {
    classic(0x5e, ty)
}

pub const fn max(ty: Type) -> Opcode {
    classic(0x5f, ty)
}

pub const fn estimate(ty: Type, root: bool, avx512: bool) -> Opcode {
    if avx512 { paired(evex(P66, 2, 0x4c + 2 * root as u8), ty) } else { classic(0x53 - root as u8, ty).without(EVEX) }
}

pub const fn scale(ty: Type) -> Opcode {
    paired(evex(P66, 2, 0x2c), ty)
}

pub const fn round(ty: Type) -> Opcode {
    shaped(vector(P66, 3, 8 + is_wide(ty) as u8 + 2 * !ty.is_vector() as u8), ty).with(IMM8)
}

/// The 231 form, which adds onto its tied operand.
pub const fn multiply_add(ty: Type, negate_product: bool, negate_addend: bool) -> Opcode {
    let opcode = vector(P66, 2, 0xb8 + 4 * negate_product as u8 + 2 * negate_addend as u8);
    paired(opcode, ty).wide_if(is_wide(ty), VEX_W).symmetry(Symmetry::MultiplyAdd)
}

/// The result is a mask register under EVEX, and lanes under VEX.
pub const fn compare(ty: Type, to_mask: bool) -> Opcode {
    classic(0xc2, ty).with(IMM8).symmetry(Symmetry::Predicate(15)).without(if to_mask { VEX } else { EVEX })
}

pub const fn compare_to_flags(ty: Type) -> Opcode {
    shaped(vector(packed_prefix(is_wide(ty)), 1, 0x2e), ty).layout(FieldOrder::Sources)
}

pub const fn load(ty: Type) -> Opcode {
    let opcode = classic(0x10, ty);
    if ty.is_vector() { opcode.reach(Reach::Whole(1)) } else { opcode }
}

pub const fn store(ty: Type) -> Opcode {
    load(ty).plus(1).layout(FieldOrder::Sources)
}

/// To the other precision.
pub const fn resize(from: Type) -> Opcode {
    let opcode = classic(0x5a, from);
    if from.is_vector() && !is_wide(from) { opcode.reach(Reach::Lanes(2)) } else { opcode }
}

pub const fn from_general(to: Type, signed: bool) -> Opcode {
    let prefix = scalar_prefix(is_wide(to));
    (if signed { vector(prefix, 1, 0x2a) } else { evex(prefix, 1, 0x7b) }).reach(Reach::Integer).with(SIZED)
}

pub const fn to_general(from: Type, signed: bool) -> Opcode {
    let prefix = scalar_prefix(is_wide(from));
    let opcode = if signed { vector(prefix, 1, 0x2c) } else { evex(prefix, 1, 0x78) };
    opcode.reach(Reach::Bytes(from.bytes() as u8)).with(SIZED)
}

const fn converting(opcode: Opcode, from: Type, to: Type) -> Opcode {
    if is_wide(from) { opcode.with(EVEX_W) } else { opcode.reach(Reach::Lanes(1 + is_wide(to) as u8)) }
}

pub const fn from_lanes(from: Type, to: Type, signed: bool) -> Opcode {
    let opcode = match (signed, is_wide(to)) {
        (true, false) => vector(NONE, 1, 0x5b),
        (true, true) => vector(PF3, 1, 0xe6),
        (false, false) => evex(PF2, 1, 0x7a),
        (false, true) => evex(PF3, 1, 0x7a),
    };
    converting(if is_wide(from) { opcode.without(VEX) } else { opcode }, from, to)
}

pub const fn to_lanes(from: Type, to: Type, signed: bool) -> Opcode {
    let opcode = match (signed, is_wide(to)) {
        (true, false) if is_wide(from) => vector(P66, 1, 0xe6),
        (true, false) => vector(PF3, 1, 0x5b),
        (true, true) => evex(P66, 1, 0x7a),
        (false, false) => evex(NONE, 1, 0x78),
        (false, true) => evex(P66, 1, 0x78),
    };
    converting(opcode, from, to)
}

pub const FROM_HALVES: Opcode = vector(P66, 2, 0x13).reach(Reach::Never);
/// An immediate of 0 rounds to nearest.
pub const TO_HALVES: Opcode = vector(P66, 3, 0x1d).with(IMM8).layout(FieldOrder::ResultInRm).reach(Reach::Never);
