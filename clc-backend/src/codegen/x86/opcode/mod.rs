//! The x86 instructions that we use, each described by how it is encoded.

pub(super) mod float;
pub(super) mod general;
pub(super) mod halves;
pub(super) mod lanes;
pub(super) mod masks;
pub(super) mod moves;

use clc_ir::{Scalar, Type};

use crate::codegen::form::{is_byte, is_wide};

/// Which operands go in which fields of the encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FieldOrder {
    /// The result in `reg`, `A` in `vvvv`, and `B` in `r/m`.
    Result,
    /// No result: `A` in `reg` and `B` in `r/m`.
    Sources,
    /// `A` in `reg` and the result in `r/m`.
    ResultInRm,
    /// `reg` holds more of the opcode. The result is in `vvvv` if there is such a field, and otherwise in `r/m`.
    Extended(u8),
    /// The opcode alone.
    Bare,
}

/// What operand `B` touches when it is in memory. EVEX scales short displacements by that size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reach {
    /// It must be a register.
    Never,
    /// The vector length divided by this, or under EVEX one lane that is broadcast.
    Lanes(u8),
    /// The vector length divided by this.
    Whole(u8),
    Bytes(u8),
    /// The size of the integer operand.
    Integer,
}

/// How sources may change places.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Symmetry {
    None,
    Commutes,
    /// Any two, by choosing among the 132, 213 and 231 forms.
    MultiplyAdd,
    /// Any two, by permuting the truth table.
    TruthTable,
    /// By mirroring the predicate: these bits of it flip unless it is symmetric.
    Predicate(u8),
    /// The first table and the indices of a two-table permutation.
    Tables,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Opcode {
    pub byte: u8,
    /// 0 for one-byte opcodes, then `0F`, `0F38` and `0F3A`.
    pub map: u8,
    /// As VEX numbers them: none, `66`, `F3`, `F2`.
    pub prefix: u8,
    pub layout: FieldOrder,
    pub reach: Reach,
    pub symmetry: Symmetry,
    traits: u16,
}

pub(super) const VEX: u16 = 1;
pub(super) const EVEX: u16 = 1 << 1;
pub(super) const VEX_W: u16 = 1 << 2;
pub(super) const EVEX_W: u16 = 1 << 3;
/// The W bit follows the size of the integer operand.
pub(super) const SIZED: u16 = 1 << 4;
pub(super) const IMM8: u16 = 1 << 5;
pub(super) const IMM32: u16 = 1 << 6;
/// The mask register is named by a last byte.
pub(super) const MASK_BYTE: u16 = 1 << 7;
/// Works on the low byte of a register, which for some needs a REX prefix.
pub(super) const LOW_BYTE: u16 = 1 << 8;
pub(super) const LOCK: u16 = 1 << 9;

const NONE: u8 = 0;
const P66: u8 = 1;
const PF3: u8 = 2;
const PF2: u8 = 3;

/// The prefix that tells `pd` from `ps`.
const fn packed_prefix(wide: bool) -> u8 {
    if wide { P66 } else { NONE }
}

/// The prefix that tells `sd` from `ss`.
const fn scalar_prefix(wide: bool) -> u8 {
    if wide { PF2 } else { PF3 }
}

impl Opcode {
    pub const fn has(self, traits: u16) -> bool {
        self.traits & traits != 0
    }

    pub const fn with(self, traits: u16) -> Self {
        Self { traits: self.traits | traits, ..self }
    }

    const fn without(self, traits: u16) -> Self {
        Self { traits: self.traits & !traits, ..self }
    }

    const fn layout(self, layout: FieldOrder) -> Self {
        Self { layout, ..self }
    }

    pub const fn reach(self, reach: Reach) -> Self {
        Self { reach, ..self }
    }

    const fn symmetry(self, symmetry: Symmetry) -> Self {
        Self { symmetry, ..self }
    }

    const fn commutes(self) -> Self {
        self.symmetry(Symmetry::Commutes)
    }

    const fn plus(self, offset: u8) -> Self {
        Self { byte: self.byte + offset, ..self }
    }

    /// The variant for 64-bit lanes of an instruction whose W bit tells them apart.
    const fn wide_if(self, wide: bool, bits: u16) -> Self {
        if wide { self.with(bits) } else { self }
    }

    /// The size of the lane that it can broadcast from memory.
    pub const fn lane_bytes(self) -> u8 {
        if self.has(EVEX_W) { 8 } else { 4 }
    }

    pub const fn has_result(self) -> bool {
        !matches!(self.layout, FieldOrder::Sources)
    }

    pub const fn is_legacy(self) -> bool {
        !self.has(VEX | EVEX)
    }
}

const fn new(prefix: u8, map: u8, byte: u8, reach: Reach, traits: u16) -> Opcode {
    Opcode { byte, map, prefix, layout: FieldOrder::Result, reach, symmetry: Symmetry::None, traits }
}

const fn integer(prefix: u8, map: u8, byte: u8) -> Opcode {
    new(prefix, map, byte, Reach::Integer, SIZED)
}

const fn vector(prefix: u8, map: u8, byte: u8) -> Opcode {
    new(prefix, map, byte, Reach::Lanes(1), VEX | EVEX)
}

const fn evex(prefix: u8, map: u8, byte: u8) -> Opcode {
    vector(prefix, map, byte).without(VEX)
}

const fn vex(prefix: u8, map: u8, byte: u8) -> Opcode {
    new(prefix, map, byte, Reach::Whole(1), VEX)
}

/// The condition of a jump, `set` or `cmov`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Condition(pub u8);

impl Condition {
    pub const BELOW: Self = Self(2);
    pub const NOT_BELOW: Self = Self(3);
    pub const EQUAL: Self = Self(4);
    pub const NOT_EQUAL: Self = Self(5);
    pub const NOT_ABOVE: Self = Self(6);
    pub const ABOVE: Self = Self(7);
    pub const PARITY: Self = Self(10);
    pub const LESS: Self = Self(12);
    pub const NOT_LESS: Self = Self(13);
    pub const NOT_GREATER: Self = Self(14);
    pub const GREATER: Self = Self(15);

    /// After `a` has been compared with `b`, both extended by their signs.
    pub fn holds(self, a: i32, b: i32) -> Option<bool> {
        let plain = match Self(self.0 & !1) {
            Self::BELOW => a.cast_unsigned() < b.cast_unsigned(),
            Self::EQUAL => a == b,
            Self::NOT_ABOVE => a.cast_unsigned() <= b.cast_unsigned(),
            Self::LESS => a < b,
            Self::NOT_GREATER => a <= b,
            _ => return None,
        };
        Some(plain != (self.0 & 1 == 1))
    }

    pub const fn inverse(self) -> Self {
        Self(self.0 ^ 1)
    }
}
