//! The work-items of one vector.

/// The most work-items in a vector.
pub(crate) const MAX_LANES: u16 = 64;
/// Each row repeats the scalar arithmetic of addresses.
pub(crate) const MAX_ROWS: u16 = 4;

/// How the work-items of one vector lie in their group: a part of each of some neighbouring rows, or all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Lanes {
    pub columns: u16,
    pub rows: u16,
}

impl std::fmt::Display for Lanes {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.rows {
            1 => write!(out, "{}", self.columns),
            rows => write!(out, "{} ({rows} rows of {})", self.count(), self.columns),
        }
    }
}

impl Lanes {
    pub const ONE: Self = Self { columns: 1, rows: 1 };

    pub fn count(self) -> u16 {
        self.columns * self.rows
    }
}
