//! The work-items of one vector.

/// The most work-items in a vector.
pub(crate) const MAX_LANES: u16 = 64;

/// How the work-items of one vector lie in their group: `rows` whole rows, or a part of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Lanes {
    pub columns: u16,
    pub rows: u16,
}

impl Lanes {
    pub const ONE: Self = Self { columns: 1, rows: 1 };

    pub fn count(self) -> u16 {
        self.columns * self.rows
    }
}
