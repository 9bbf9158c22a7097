//! Bounds on integers, which say when 16 bits are enough.

use clc_ir::BinaryOp::{self, *};
use clc_ir::Scalar;

/// The least and the greatest. Both fit 33 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Range(pub i64, pub i64);

impl Range {
    pub fn of(scalar: Scalar, signed: bool) -> Self {
        let top = scalar.all_ones() as i64;
        if signed { Self(!(top >> 1), top >> 1) } else { Self(0, top) }
    }

    pub fn fits(self, scalar: Scalar, signed: bool) -> bool {
        self.union(Self::of(scalar, signed)) == Self::of(scalar, signed)
    }

    /// Whether 16 bits that hold such a number are read as signed. If neither way will do, they do not tell the number.
    pub fn sign_in_half(self) -> Option<bool> {
        [true, false].into_iter().find(|&signed| self.fits(Scalar::I16, signed))
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    /// Of an operation on unbounded integers, or of what it wraps to in 32 bits. A shift's count is one number.
    pub fn after(self, op: BinaryOp, other: Self) -> Self {
        let (Self(a, b), Self(c, d)) = (self, other);
        let range = match op {
            Add => Self(a + c, b + d),
            Sub => Self(a - d, b - c),
            Mul => {
                let ends = [(a, c), (a, d), (b, c), (b, d)].map(|(x, y)| x.saturating_mul(y));
                ends.into_iter().fold(Self(ends[0], ends[0]), |range, end| range.union(Self(end, end)))
            }
            Shl => Self(a << c, b << c),
            LShr | AShr => Self(a >> c, b >> c),
            SMin | UMin => Self(a.min(c), b.min(d)),
            SMax | UMax => Self(a.max(c), b.max(d)),
            And if a >= 0 && (c < 0 || b < d) => Self(0, b),
            And if c >= 0 => Self(0, d),
            And | Or | Xor => {
                // Above the bits that differ from the sign in some operand, the result has only a sign too.
                let top = (b.max(d).max(!a.min(c)) as u64 + 1).next_power_of_two() as i64 - 1;
                Self(if a.min(c) < 0 { !top } else { 0 }, top)
            }
            _ => Self::of(Scalar::I32, true),
        };
        if range.fits(Scalar::I32, true) { range } else { Self::of(Scalar::I32, true) }
    }
}
