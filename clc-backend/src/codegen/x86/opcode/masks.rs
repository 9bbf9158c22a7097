//! Instructions on mask registers. Those for up to eight lanes work on a byte.

use super::*;

const fn sized(byte: u8, lanes: u16) -> Opcode {
    vex(if lanes <= 8 { P66 } else { NONE }, 1, byte).reach(Reach::Never)
}

pub const fn and(lanes: u16) -> Opcode {
    sized(0x41, lanes)
}

/// `!A & B`.
pub const fn and_not(lanes: u16) -> Opcode {
    sized(0x42, lanes)
}

pub const fn not(lanes: u16) -> Opcode {
    sized(0x44, lanes)
}

pub const fn or(lanes: u16) -> Opcode {
    sized(0x45, lanes)
}

pub const fn xor(lanes: u16) -> Opcode {
    sized(0x47, lanes)
}

pub const fn to_general(lanes: u16) -> Opcode {
    sized(0x93, lanes)
}

/// Sets the zero flag if `A | B` is empty, and the carry flag if it is full.
pub const fn test_or(lanes: u16) -> Opcode {
    sized(0x98, lanes).layout(FieldOrder::Sources)
}

/// Sets the zero flag if `A & B` is empty, and the carry flag if `!A & B` is.
pub const fn test_and(lanes: u16) -> Opcode {
    sized(0x99, lanes).layout(FieldOrder::Sources)
}

pub const fn shift_right(lanes: u16) -> Opcode {
    vex(P66, 3, 0x30).reach(Reach::Never).with(IMM8).wide_if(lanes > 8, VEX_W)
}

pub const SHIFT_BYTE_LEFT: Opcode = shift_right(8).plus(2);
pub const XNOR: Opcode = sized(0x46, 16);
/// `A`'s low byte above `B`'s.
pub const JOIN_BYTES: Opcode = sized(0x4b, 8);
pub const LOAD: Opcode = sized(0x90, 16).reach(Reach::Bytes(2));
pub const STORE: Opcode = LOAD.plus(1).layout(FieldOrder::Sources);
pub const FROM_GENERAL: Opcode = sized(0x92, 16);
