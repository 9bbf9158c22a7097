//! Instructions that move lanes about.

use super::*;

pub const fn broadcast(lane_bytes: u32) -> Opcode {
    let wide = lane_bytes == 8;
    vector(P66, 2, 0x58 + wide as u8).wide_if(wide, EVEX_W).reach(Reach::Bytes(lane_bytes as u8))
}

pub const fn broadcast_general(ty: Type) -> Opcode {
    evex(P66, 2, 0x7c).wide_if(is_wide(ty), EVEX_W).reach(Reach::Never)
}

pub const fn insert_half(whole_bytes: u32) -> Opcode {
    let opcode = if whole_bytes == 64 { evex(P66, 3, 0x1a) } else { vector(P66, 3, 0x18) };
    opcode.reach(Reach::Whole(2)).with(IMM8)
}

pub const fn extract_half(whole_bytes: u32) -> Opcode {
    insert_half(whole_bytes).plus(1).layout(FieldOrder::ResultInRm).reach(Reach::Never)
}

/// Interleaves the lower or upper 32-bit or 64-bit lanes of each 128 bits.
pub const fn unpack(high: bool, wide: bool) -> Opcode {
    vector(packed_prefix(wide), 1, 0x14 + high as u8).wide_if(wide, EVEX_W)
}

/// `B`'s lanes in the order that `A` gives.
pub const fn permute(wide: bool) -> Opcode {
    if wide { evex(P66, 2, 0x16).with(EVEX_W) } else { vector(P66, 2, 0x16) }
}

/// `A`'s lanes in the order that `B` gives, within each 128 bits.
pub const fn permute_within(wide: bool) -> Opcode {
    vector(P66, 2, 0x0c + wide as u8).wide_if(wide, EVEX_W)
}

/// `vmovaps`, which faults on unaligned memory.
pub const COPY: Opcode = vector(NONE, 1, 0x28).reach(Reach::Never);
/// `vmovntps`, which does too.
pub const STREAM: Opcode = vector(NONE, 1, 0x2b).reach(Reach::Whole(1)).layout(FieldOrder::Sources);
pub const FROM_GENERAL: Opcode = vector(P66, 1, 0x6e).reach(Reach::Integer).with(SIZED);
pub const TO_GENERAL: Opcode = vector(P66, 1, 0x7e).reach(Reach::Never).with(SIZED).layout(FieldOrder::ResultInRm);
pub const INSERT_GENERAL: Opcode = vector(P66, 3, 0x22).reach(Reach::Integer).with(SIZED | IMM8);
pub const EXTRACT_GENERAL: Opcode =
    vector(P66, 3, 0x16).reach(Reach::Never).with(SIZED | IMM8).layout(FieldOrder::ResultInRm);
pub const INSERT_SINGLE: Opcode = vector(P66, 3, 0x21).reach(Reach::Bytes(4)).with(IMM8);
pub const INSERT_LOW_DOUBLE: Opcode = vector(PF2, 1, 0x10).reach(Reach::Never).with(EVEX_W);
/// `vmovhpd`, which has no form for a register.
pub const LOAD_HIGH_DOUBLE: Opcode = vector(P66, 1, 0x16).reach(Reach::Bytes(8)).with(EVEX_W);
pub const SHUFFLE_BYTES: Opcode = vector(P66, 2, 0x00).reach(Reach::Whole(1));
pub const SHUFFLE_ONE: Opcode = vector(P66, 1, 0x70).with(IMM8);
pub const SHUFFLE_TWO: Opcode = vector(NONE, 1, 0xc6).with(IMM8);
pub const BLEND: Opcode = vex(P66, 3, 0x02).with(IMM8);
pub const PERMUTE_QUADWORDS: Opcode = vector(P66, 3, 0x01).with(IMM8 | VEX_W | EVEX_W);
pub const PERMUTE_HALVES: Opcode = vex(P66, 3, 0x06).with(IMM8);
/// `vpermi2d`: the tied operand picks from `A` and `B`.
pub const PERMUTE_TWO: Opcode = evex(P66, 2, 0x76).symmetry(Symmetry::Tables);
pub const PERMUTE_TWO_QUADWORDS: Opcode = PERMUTE_TWO.with(EVEX_W);
/// `valignd`: `B` then `A`, from the lane that the immediate names.
pub const ALIGN: Opcode = evex(P66, 3, 0x03).with(IMM8);
