//! The shapes that a value can have.

/// The lanes of a vector are rows of neighbouring work-items.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    /// Each lane of a row holds its left neighbour's value plus this, wrapping.
    stride: Option<i64>,
    /// Rows with a stride start from different values.
    per_row: bool,
}

impl Shape {
    pub const UNIFORM: Self = Self::strided(0, false);
    pub const VARYING: Self = Self { stride: None, per_row: false };

    pub const fn strided(stride: i64, per_row: bool) -> Self {
        Self { stride: Some(stride), per_row }
    }

    pub fn is_uniform(self) -> bool {
        self == Self::UNIFORM
    }

    pub fn is_varying(self) -> bool {
        self.stride.is_none()
    }

    /// With it, the rows' first lanes are all that it takes to know every lane.
    pub fn stride(self) -> Option<i64> {
        self.stride
    }

    pub fn is_per_row(self) -> bool {
        self.per_row
    }

    /// The shape of a value that is one or the other, for all lanes alike.
    pub fn join(self, other: Self) -> Self {
        self.combine(other, |a, b| (a == b).then_some(a))
    }

    /// The shape of a function of two values, given what it does to strides.
    pub(super) fn combine(self, other: Self, strides: impl FnOnce(i64, i64) -> Option<i64>) -> Self {
        let stride = self.stride.zip(other.stride).and_then(|(a, b)| strides(a, b));
        stride.map_or(Self::VARYING, |stride| Self::strided(stride, self.per_row || other.per_row))
    }
}
