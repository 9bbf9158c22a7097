//! How values differ between the work-items that share a vector, and where those items part ways.

mod analysis;
mod divergence;
mod likely;

pub(crate) use analysis::{Given, Shapes};
pub(crate) use likely::{Evidence, LikelyStrides};

/// The lanes of a vector are rows of neighbouring work-items.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    /// Each lane of a row holds its left neighbour's value plus `stride`, wrapping.
    Strided {
        stride: i64,
        /// Rows start from different values.
        per_row: bool,
        /// The stride holds for the low 32 bits only, as after extending a 32-bit index that may wrap. That is enough
        /// to address memory of less than 1 GiB.
        low_bits_only: bool,
    },
    Varying,
}

impl Shape {
    pub const UNIFORM: Self = Self::strided(0, false);

    pub const fn strided(stride: i64, per_row: bool) -> Self {
        Self::Strided { stride, per_row, low_bits_only: false }
    }

    pub fn is_uniform(self) -> bool {
        self == Self::UNIFORM
    }

    /// The stride, if the rows' first lanes are all that it takes to know every lane.
    pub fn exact_stride(self) -> Option<i64> {
        match self {
            Self::Strided { stride, low_bits_only: false, .. } => Some(stride),
            _ => None,
        }
    }

    /// Inlined, it becomes a harmless branch on the unused bytes of `Varying`, which Valgrind reports in users' programs.
    #[inline(never)]
    pub fn is_per_row(self) -> bool {
        matches!(self, Self::Strided { per_row: true, .. })
    }

    pub fn is_low_bits_only(self) -> bool {
        matches!(self, Self::Strided { low_bits_only: true, .. })
    }

    /// The shape of a value that is one or the other, for all lanes alike.
    pub fn join(self, other: Self) -> Self {
        self.combine(other, |a, b| (a == b).then_some(a))
    }

    /// The shape of a function of two values, given what it does to strides.
    fn combine(self, other: Self, strides: impl FnOnce(i64, i64) -> Option<i64>) -> Self {
        let (Self::Strided { stride: a, .. }, Self::Strided { stride: b, .. }) = (self, other) else {
            return Self::Varying;
        };
        strides(a, b).map_or(Self::Varying, |stride| Self::Strided {
            stride,
            per_row: self.is_per_row() || other.is_per_row(),
            low_bits_only: self.is_low_bits_only() || other.is_low_bits_only(),
        })
    }
}
