//! Instructions on general registers.

use clc_ir::BinaryOp;

use super::*;

/// The operations that share the `add` family's encodings, by their number in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alu {
    Add = 0,
    Or = 1,
    And = 4,
    Sub = 5,
    Xor = 6,
    Compare = 7,
}

impl Alu {
    pub const fn of(op: BinaryOp) -> Option<Self> {
        Some(match op {
            BinaryOp::Add => Self::Add,
            BinaryOp::Sub => Self::Sub,
            BinaryOp::And => Self::And,
            BinaryOp::Or => Self::Or,
            BinaryOp::Xor => Self::Xor,
            _ => return None,
        })
    }

    pub const fn registers(self) -> Opcode {
        let opcode = integer(NONE, 0, self as u8 * 8 + 3);
        match self {
            Self::Sub => opcode,
            Self::Compare => opcode.layout(FieldOrder::Sources),
            _ => opcode.commutes(),
        }
    }

    pub const fn onto_memory(self) -> Opcode {
        integer(NONE, 0, self as u8 * 8 + 1).layout(FieldOrder::Sources)
    }

    pub const fn immediate(self, number: i32) -> Opcode {
        let (byte, size) = if number as i8 as i32 == number { (0x83, IMM8) } else { (0x81, IMM32) };
        extended(byte, self as u8).with(size)
    }
}

const fn extended(byte: u8, extension: u8) -> Opcode {
    integer(NONE, 0, byte).layout(FieldOrder::Extended(extension))
}

pub const fn set(condition: Condition) -> Opcode {
    new(NONE, 1, 0x90 + condition.0, Reach::Never, LOW_BYTE).layout(FieldOrder::Extended(0))
}

pub const fn move_if(condition: Condition) -> Opcode {
    integer(NONE, 1, 0x40 + condition.0)
}

pub const fn extend(from: Scalar, signed: bool) -> Opcode {
    let opcode = integer(NONE, 1, if signed { 0xbe } else { 0xb6 });
    if is_byte(from) { opcode.with(LOW_BYTE) } else { opcode.plus(1) }
}

pub const fn store_narrow(to: Scalar) -> Opcode {
    let opcode = if is_byte(to) { integer(NONE, 0, 0x88).with(LOW_BYTE) } else { integer(P66, 0, 0x89) };
    opcode.layout(FieldOrder::Sources)
}

pub const MOV: Opcode = integer(NONE, 0, 0x8b);
pub const STORE: Opcode = integer(NONE, 0, 0x89).layout(FieldOrder::Sources);
pub const MOV_IMMEDIATE: Opcode = extended(0xc7, 0).with(IMM32);
pub const MOVSXD: Opcode = integer(NONE, 0, 0x63);
pub const LEA: Opcode = integer(NONE, 0, 0x8d);
pub const TEST: Opcode = integer(NONE, 0, 0x85).layout(FieldOrder::Sources).commutes();
pub const TEST_IMMEDIATE: Opcode = extended(0xf7, 0).with(IMM32);
pub const NOT: Opcode = extended(0xf7, 2);
pub const NEG: Opcode = extended(0xf7, 3);
pub const MUL_WIDE: Opcode = extended(0xf7, 4);
pub const IMUL_WIDE: Opcode = extended(0xf7, 5);
pub const DIV: Opcode = extended(0xf7, 6);
pub const IDIV: Opcode = extended(0xf7, 7);
/// `cdq` or `cqo`.
pub const SPREAD_SIGN: Opcode = integer(NONE, 0, 0x99).layout(FieldOrder::Bare);
pub const IMUL: Opcode = integer(NONE, 1, 0xaf).commutes();
pub const IMUL_IMMEDIATE: Opcode = integer(NONE, 0, 0x69).with(IMM32);
pub const ROL_BY_CL: Opcode = extended(0xd3, 0);
pub const SHL: Opcode = extended(0xc1, 4).with(IMM8);
pub const SHR: Opcode = extended(0xc1, 5).with(IMM8);
pub const SAR: Opcode = extended(0xc1, 7).with(IMM8);
pub const SHLX: Opcode = integer(P66, 2, 0xf7).with(VEX);
pub const SHRX: Opcode = integer(PF2, 2, 0xf7).with(VEX);
pub const SARX: Opcode = integer(PF3, 2, 0xf7).with(VEX);
pub const RORX: Opcode = integer(PF2, 3, 0xf0).with(VEX | IMM8);
pub const ANDN: Opcode = integer(NONE, 2, 0xf2).with(VEX);
/// Clears the lowest set bit.
pub const BLSR: Opcode = integer(NONE, 2, 0xf3).with(VEX).layout(FieldOrder::Extended(1));
pub const POPCNT: Opcode = integer(PF3, 1, 0xb8);
pub const TZCNT: Opcode = integer(PF3, 1, 0xbc);
pub const LZCNT: Opcode = integer(PF3, 1, 0xbd);
pub const XCHG: Opcode = integer(NONE, 0, 0x87);
pub const XADD: Opcode = integer(NONE, 1, 0xc1).with(LOCK);
pub const CMPXCHG: Opcode = integer(NONE, 1, 0xb1).with(LOCK).layout(FieldOrder::Sources);
pub const PREFETCH: Opcode = integer(NONE, 1, 0x18).layout(FieldOrder::Extended(1));
pub const CALL: Opcode = extended(0xff, 2).without(SIZED);
