//! Integer and bitwise instructions on vectors.

use super::*;

const fn either(ty: Type, narrow: Opcode, wide: Opcode) -> Opcode {
    if is_wide(ty) { wide.with(EVEX_W) } else { narrow }
}

const fn by_w(ty: Type, opcode: Opcode) -> Opcode {
    opcode.wide_if(is_wide(ty), VEX_W | EVEX_W)
}

/// Stays in the floating-point units for floating-point types.
const fn bitwise(ty: Type, float: u8, int: u8) -> Opcode {
    let opcode = if ty.scalar.is_float() { vector(packed_prefix(is_wide(ty)), 1, float) } else { vector(P66, 1, int) };
    opcode.wide_if(is_wide(ty), EVEX_W)
}

pub const fn and(ty: Type) -> Opcode {
    bitwise(ty, 0x54, 0xdb).commutes()
}

/// `!A & B`.
pub const fn and_not(ty: Type) -> Opcode {
    bitwise(ty, 0x55, 0xdf)
}

pub const fn or(ty: Type) -> Opcode {
    bitwise(ty, 0x56, 0xeb).commutes()
}

pub const fn xor(ty: Type) -> Opcode {
    bitwise(ty, 0x57, 0xef).commutes()
}

pub const fn ternary(ty: Type) -> Opcode {
    by_w(ty, evex(P66, 3, 0x25)).with(IMM8).symmetry(Symmetry::TruthTable)
}

pub const fn add(ty: Type) -> Opcode {
    either(ty, vector(P66, 1, 0xfe), vector(P66, 1, 0xd4)).commutes()
}

pub const fn sub(ty: Type) -> Opcode {
    either(ty, vector(P66, 1, 0xfa), vector(P66, 1, 0xfb))
}

pub const fn mul(ty: Type) -> Opcode {
    either(ty, vector(P66, 2, 0x40), evex(P66, 2, 0x40)).commutes()
}

pub const fn mul_wide(signed: bool) -> Opcode {
    (if signed { vector(P66, 2, 0x28) } else { vector(P66, 1, 0xf4) }).with(EVEX_W).commutes()
}

pub const fn extreme(ty: Type, greatest: bool, signed: bool) -> Opcode {
    let byte = 0x39 + 4 * greatest as u8 + 2 * !signed as u8;
    either(ty, vector(P66, 2, byte), evex(P66, 2, byte)).commutes()
}

pub const fn abs(ty: Type) -> Opcode {
    either(ty, vector(P66, 2, 0x1e), evex(P66, 2, 0x1f))
}

pub const fn leading_zeros(ty: Type) -> Opcode {
    by_w(ty, evex(P66, 2, 0x44))
}

pub const fn pop_count(ty: Type) -> Opcode {
    by_w(ty, evex(P66, 2, 0x55))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shift {
    RotateLeft = 1,
    Right = 2,
    RightSigned = 4,
    Left = 6,
}

impl Shift {
    const fn shaped(self, ty: Type, opcode: Opcode) -> Opcode {
        let evex_only = matches!(self, Self::RotateLeft) || (matches!(self, Self::RightSigned) && is_wide(ty));
        if evex_only { opcode.without(VEX) } else { opcode }
    }

    pub const fn by_immediate(self, ty: Type) -> Opcode {
        let own_byte = is_wide(ty) && matches!(self, Self::Left | Self::Right);
        let opcode = vector(P66, 1, 0x72 + own_byte as u8).wide_if(is_wide(ty), EVEX_W);
        let opcode = self.shaped(ty, opcode.layout(FieldOrder::Extended(self as u8)).with(IMM8));
        if opcode.has(VEX) { opcode.reach(Reach::Never) } else { opcode }
    }

    pub const fn by_lanes(self, ty: Type) -> Opcode {
        let byte = match self {
            Self::RotateLeft => 0x15,
            Self::Right => 0x45,
            Self::RightSigned => 0x46,
            Self::Left => 0x47,
        };
        self.shaped(ty, by_w(ty, vector(P66, 2, byte)))
    }
}

pub const fn equal(ty: Type) -> Opcode {
    either(ty, vex(P66, 1, 0x76), vex(P66, 2, 0x29)).commutes()
}

pub const fn greater(ty: Type) -> Opcode {
    either(ty, vex(P66, 1, 0x66), vex(P66, 2, 0x37))
}

pub const fn compare_to_mask(ty: Type, signed: bool) -> Opcode {
    by_w(ty, evex(P66, 3, 0x1e + signed as u8)).with(IMM8).symmetry(Symmetry::Predicate(7))
}

/// Which lanes of `A & B` are zero, or are not.
pub const fn test_to_mask(ty: Type, zero: bool) -> Opcode {
    by_w(ty, evex(if zero { PF3 } else { P66 }, 2, 0x27)).commutes()
}

/// `B` where the mask register is set, and `A` elsewhere.
pub const fn blend_by_mask(ty: Type) -> Opcode {
    by_w(ty, evex(P66, 2, 0x64 + ty.scalar.is_float() as u8))
}

/// `B` where the mask's lane is negative, and `A` elsewhere.
pub const fn blend_by_sign(ty: Type) -> Opcode {
    vex(P66, 3, 0x4a + is_wide(ty) as u8).with(MASK_BYTE)
}

pub const fn signs(ty: Type) -> Opcode {
    vex(packed_prefix(is_wide(ty)), 1, 0x50).reach(Reach::Never)
}

pub const fn extend(from: Scalar, signed: bool) -> Opcode {
    let (byte, share) = match from {
        Scalar::I8 => (0x21, 4),
        Scalar::I16 => (0x23, 2),
        Scalar::I32 => (0x25, 2),
        Scalar::Void | Scalar::Bool | Scalar::I64 | Scalar::F32 | Scalar::F64 | Scalar::Ptr(_) => {
            panic!("no extension")
        }
    };
    vector(P66, 2, byte + if signed { 0 } else { 0x10 }).reach(Reach::Whole(share))
}

pub const fn store_narrow(to: Scalar) -> Opcode {
    Opcode { prefix: PF3, ..extend(to, false) }.without(VEX).layout(FieldOrder::Sources)
}

pub const fn masked_load(ty: Type) -> Opcode {
    vex(P66, 2, 0x2c + is_wide(ty) as u8)
}

pub const fn masked_store(ty: Type) -> Opcode {
    masked_load(ty).plus(2).layout(FieldOrder::Sources)
}

pub const fn gather(ty: Type, indices: Type) -> Opcode {
    by_w(ty, vector(P66, 2, 0x92 + is_wide(indices) as u8)).reach(Reach::Bytes(ty.scalar.bytes() as u8))
}

pub const fn scatter(ty: Type, indices: Type) -> Opcode {
    gather(ty, indices).plus(0x10).without(VEX).layout(FieldOrder::Sources)
}

pub const TRUNCATE: Opcode = evex(PF3, 2, 0x35).layout(FieldOrder::ResultInRm).reach(Reach::Never);
/// Sets the zero flag if `A & B` has no negative lane, and the carry flag if `!A & B` has none.
pub const TEST_SIGNS: Opcode = vex(P66, 2, 0x0e).layout(FieldOrder::Sources);
pub const TRUNCATE_TO_HALVES: Opcode = evex(PF3, 2, 0x33).layout(FieldOrder::ResultInRm).reach(Reach::Never);
/// The lanes of both operands as unsigned halves, saturated.
pub const PACK: Opcode = vex(P66, 2, 0x2b);
