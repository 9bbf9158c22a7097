//! OpenCL C's scalar and vector types.

use std::fmt;

use crate::Random;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Signed,
    Unsigned,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Type {
    pub kind: Kind,
    pub bits: usize,
    pub lanes: usize,
}

impl Type {
    pub const INT: Self = Self { kind: Kind::Signed, bits: 32, lanes: 1 };
    pub const UINT: Self = Self { kind: Kind::Unsigned, bits: 32, lanes: 1 };

    pub fn random_scalar(random: &mut Random) -> Self {
        let kind = random.pick(&[Kind::Signed, Kind::Unsigned, Kind::Float]);
        let bits = if kind == Kind::Float { random.pick(&[32, 32, 64]) } else { random.pick(&[8, 16, 32, 32, 64]) };
        Self { kind, bits, lanes: 1 }
    }

    pub fn random_narrow(random: &mut Random) -> Self {
        Self { kind: random.pick(&[Kind::Signed, Kind::Unsigned]), bits: random.pick(&[8, 8, 16]), lanes: 1 }
    }

    pub fn with_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    pub fn with_lanes(self, lanes: usize) -> Self {
        Self { lanes, ..self }
    }

    pub fn element(self) -> Self {
        self.with_lanes(1)
    }

    pub fn is_vector(self) -> bool {
        self.lanes > 1
    }

    pub fn is_float(self) -> bool {
        self.kind == Kind::Float
    }

    /// Three lanes are padded to four.
    pub fn bytes(self) -> usize {
        self.bits / 8 * self.lanes.next_power_of_two()
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match (self.is_float(), self.bits) {
            (true, 16) => "half",
            (true, 32) => "float",
            (true, _) => "double",
            (_, 8) => "char",
            (_, 16) => "short",
            (_, 32) => "int",
            _ => "long",
        };
        write!(formatter, "{}{name}", if self.kind == Kind::Unsigned { "u" } else { "" })?;
        if self.is_vector() { write!(formatter, "{}", self.lanes) } else { Ok(()) }
    }
}
