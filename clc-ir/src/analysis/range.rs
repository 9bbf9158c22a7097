//! What is known of every lane of an integer: its bounds as a signed number, and bits that are clear.
//!
//! No-wrap flags play no part, as programs overflow in spite of them.

use crate::{BinaryOp, CastOp, Flags, Scalar, UnaryOp};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    pub min: i64,
    pub max: i64,
    /// The bits that may be set, within the lane's width.
    pub bits: u64,
}

fn low_bits(count: u32) -> u64 {
    1u64.checked_shl(count).map_or(u64::MAX, |bit| bit - 1)
}

impl Range {
    pub fn full(scalar: Scalar) -> Self {
        let max = (scalar.all_ones() >> 1) as i64;
        Self { min: !max, max, bits: scalar.all_ones() }
    }

    pub fn exactly(scalar: Scalar, bits: u64) -> Self {
        let number = scalar.sign_extend(bits);
        Self { min: number, max: number, bits }
    }

    /// Bounds that the type cannot hold say nothing, as the value may have wrapped.
    pub fn new(scalar: Scalar, min: i128, max: i128, bits: u64) -> Self {
        let full = Self::full(scalar);
        let mut range = Self { bits: bits & full.bits, ..full };
        if full.holds(min, max) {
            (range.min, range.max) = (min as i64, max as i64);
        }
        if range.min >= 0 {
            range.bits &= low_bits(64 - range.max.leading_zeros());
        }
        if range.bits <= full.max as u64 {
            range.min = range.min.max(0);
            range.max = range.max.min(range.bits as i64);
        }
        range
    }

    fn of_bits(scalar: Scalar, bits: u64) -> Self {
        Self::new(scalar, i128::MIN, i128::MAX, bits)
    }

    fn holds(self, min: i128, max: i128) -> bool {
        min >= self.min.into() && max <= self.max.into()
    }

    pub fn is_non_negative(self) -> bool {
        self.min >= 0
    }

    pub fn fits_signed(self, scalar: Scalar) -> bool {
        Self::full(scalar).holds(self.min.into(), self.max.into())
    }

    pub fn fits_unsigned(self, scalar: Scalar) -> bool {
        self.bits <= scalar.all_ones()
    }

    pub fn unsigned_min(self, scalar: Scalar) -> u64 {
        if self.min >= 0 || self.max < 0 { self.min as u64 & scalar.all_ones() } else { 0 }
    }

    pub fn unsigned_max(self, scalar: Scalar) -> u64 {
        if self.min >= 0 || self.max < 0 { self.max as u64 & scalar.all_ones() } else { self.bits }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max), bits: self.bits | other.bits }
    }

    fn wide(self) -> (i128, i128) {
        (self.min.into(), self.max.into())
    }

    /// The count of a shift, if it is a constant.
    fn count(self, scalar: Scalar) -> Option<u32> {
        (self.min == self.max).then(|| self.min as u32 % scalar.bits())
    }

    pub fn unary(self, op: UnaryOp, scalar: Scalar) -> Self {
        let (min, max) = self.wide();
        match op {
            UnaryOp::Not => Self::new(scalar, !max, !min, u64::MAX),
            UnaryOp::Abs => Self::new(scalar, 0, max.max(-min), u64::MAX),
            UnaryOp::LeadingZeros | UnaryOp::TrailingZeros | UnaryOp::PopCount => {
                Self::new(scalar, 0, scalar.bits().into(), u64::MAX)
            }
            _ => Self::full(scalar),
        }
    }

    /// The range of a sum, difference, product or left shift, and the no-wrap flags that the operands' ranges prove.
    pub fn arithmetic(self, op: BinaryOp, other: Self, scalar: Scalar) -> (Self, Flags) {
        let ((a_min, a_max), (b_min, b_max)) = (self.wide(), other.wide());
        let (a_zeros, b_zeros) = (self.bits.trailing_zeros(), other.bits.trailing_zeros());
        let (a_top, b_top) = (u128::from(self.unsigned_max(scalar)), u128::from(other.unsigned_max(scalar)));
        let limit = u128::from(scalar.all_ones());
        let (min, max, bits, unsigned_fits) = match (op, other.count(scalar)) {
            (BinaryOp::Add, _) => {
                let bits =
                    if self.bits & other.bits == 0 { self.bits | other.bits } else { !low_bits(a_zeros.min(b_zeros)) };
                (a_min + b_min, a_max + b_max, bits, a_top + b_top <= limit)
            }
            (BinaryOp::Sub, _) => {
                let bits = !low_bits(a_zeros.min(b_zeros));
                (a_min - b_max, a_max - b_min, bits, u128::from(self.unsigned_min(scalar)) >= b_top)
            }
            (BinaryOp::Mul, _) => {
                let [p, q, r, s] = [a_min * b_min, a_min * b_max, a_max * b_min, a_max * b_max];
                let bits = !low_bits(a_zeros + b_zeros);
                (p.min(q).min(r).min(s), p.max(q).max(r).max(s), bits, a_top * b_top <= limit)
            }
            (_, Some(count)) => (a_min << count, a_max << count, self.bits << count, a_top << count <= limit),
            (_, None) => {
                let most = b_top.min(u128::from(scalar.bits() - 1));
                ((a_min << most).min(0), (a_max << most).max(0), !low_bits(a_zeros), a_top << most <= limit)
            }
        };
        let flag = |holds: bool, flag: Flags| if holds { flag } else { Flags::NONE };
        let flags = flag(Self::full(scalar).holds(min, max), Flags::NO_SIGNED_WRAP);
        (Self::new(scalar, min, max, bits), flags | flag(unsigned_fits, Flags::NO_UNSIGNED_WRAP))
    }

    /// The range of the other operations.
    pub fn binary(self, op: BinaryOp, other: Self, scalar: Scalar) -> Self {
        let ((a_min, a_max), (b_min, b_max)) = (self.wide(), other.wide());
        let (a_top, b_top) = (self.unsigned_max(scalar), other.unsigned_max(scalar));
        let either = self.bits | other.bits;
        let up_to = |top: u64, bits: u64| Self::new(scalar, 0, top.into(), bits);
        match (op, other.count(scalar)) {
            (BinaryOp::And, _) => up_to(a_top.min(b_top), self.bits & other.bits),
            (BinaryOp::Or | BinaryOp::Xor, _) => Self::of_bits(scalar, either),
            (BinaryOp::LShr, Some(count)) => Self::new(
                scalar,
                (self.unsigned_min(scalar) >> count).into(),
                (a_top >> count).into(),
                self.bits >> count,
            ),
            (BinaryOp::LShr, None) => up_to(a_top, u64::MAX),
            (BinaryOp::AShr, Some(count)) => Self::new(scalar, a_min >> count, a_max >> count, u64::MAX),
            (BinaryOp::AShr, None) => Self::new(scalar, a_min.min(0), a_max.max(0), u64::MAX),
            (BinaryOp::UDiv, _) => up_to(a_top / other.unsigned_min(scalar).max(1), u64::MAX),
            (BinaryOp::URem, _) => up_to(a_top.min(b_top.saturating_sub(1)), u64::MAX),
            (BinaryOp::SDiv, _) if b_min >= 0 => Self::new(scalar, a_min.min(0), a_max.max(0), u64::MAX),
            (BinaryOp::SRem, _) => {
                let most = (b_max.max(-b_min) - 1).max(0);
                Self::new(scalar, a_min.clamp(-most, 0), a_max.clamp(0, most), u64::MAX)
            }
            (BinaryOp::UMulHigh, _) => {
                up_to(((u128::from(a_top) * u128::from(b_top)) >> scalar.bits()) as u64, u64::MAX)
            }
            (BinaryOp::SMin, _) => Self::new(scalar, a_min.min(b_min), a_max.min(b_max), either),
            (BinaryOp::SMax, _) => Self::new(scalar, a_min.max(b_min), a_max.max(b_max), either),
            (BinaryOp::UMin, _) => up_to(a_top.min(b_top), either),
            (BinaryOp::UMax, _) => self.union(other),
            _ => Self::full(scalar),
        }
    }

    pub fn cast(self, op: CastOp, from: Scalar, to: Scalar) -> Self {
        let (min, max) = self.wide();
        match op {
            CastOp::Truncate => Self::new(to, min, max, self.bits),
            CastOp::ZeroExtend => {
                Self::new(to, self.unsigned_min(from).into(), self.unsigned_max(from).into(), self.bits)
            }
            CastOp::SignExtend => Self::new(to, min, max, from.sign_extend(self.bits) as u64),
            _ => Self::full(to),
        }
    }
}
