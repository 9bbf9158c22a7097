//! What the runtime tells the back end about one launch.

/// The work-items of a launch. Unused dimensions have size 1 and offset 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Range {
    pub global_size: [u64; 3],
    pub global_offset: [u64; 3],
    /// Where it does not divide the global size, the last group is smaller.
    pub local_size: [u64; 3],
    pub dimensions: u32,
}

impl Range {
    #[inline]
    pub fn is_uniform(&self) -> bool {
        (0..3).all(|axis| match self.local_size[axis] {
            size if size.is_power_of_two() => self.global_size[axis] & (size - 1) == 0,
            size => self.global_size[axis].is_multiple_of(size),
        })
    }

    /// Up to eight uniform ranges that together are this one.
    pub(crate) fn parts(self) -> impl Iterator<Item = Self> {
        (0..8).filter_map(move |edges| {
            let mut part = self;
            for axis in 0..3 {
                let rest = self.global_size[axis] % self.local_size[axis];
                part.global_size[axis] -= rest;
                if edges >> axis & 1 == 1 {
                    part.global_offset[axis] += part.global_size[axis];
                    (part.global_size[axis], part.local_size[axis]) = (rest, rest);
                }
            }
            (!part.global_size.contains(&0)).then_some(part)
        })
    }
}

/// What a part of a launch must know of the whole. `Query::Whole` numbers the three dimensions of each in turn.
#[derive(Clone, Copy)]
pub(crate) enum Whole {
    GlobalSize,
    GlobalOffset,
    LocalSize,
    GroupCount,
    /// The id of the part's first group.
    FirstGroup,
}

impl Whole {
    pub fn query(self, dimension: u8) -> clc_ir::Query {
        clc_ir::Query::Whole(3 * self as u8 + dimension)
    }

    pub fn table(whole: &Range, part: &Range) -> [[u64; 3]; 5] {
        let in_groups = |items: [u64; 3]| [0, 1, 2].map(|axis| items[axis].div_ceil(whole.local_size[axis]));
        let before = [0, 1, 2].map(|axis| part.global_offset[axis] - whole.global_offset[axis]);
        [whole.global_size, whole.global_offset, whole.local_size, in_groups(whole.global_size), in_groups(before)]
    }
}

/// The memory behind a pointer argument. Other arguments, and null pointers, have the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Extent {
    /// As in the argument block: an address, or an offset for `local` memory.
    pub start: u64,
    pub bytes: u64,
    /// How many bytes of the same object come before `start`.
    pub before: u64,
    pub read_only: bool,
}

impl Extent {
    /// For a launch that is only imagined: small, not null, and overlapping nothing.
    pub(crate) const ASSUMED: Self = Self { start: 128, bytes: 0, before: 0, read_only: false };

    /// For memory of the host's, whose ends nobody knows.
    pub const fn unbounded(start: u64) -> Self {
        Self { start, bytes: 0, before: u64::MAX, read_only: false }
    }

    pub fn is_unbounded(&self) -> bool {
        self.before == u64::MAX
    }

    /// The addresses that it may lead to.
    pub(crate) fn span(&self) -> std::ops::Range<u64> {
        if self.is_unbounded() { 0..u64::MAX } else { self.start - self.before..self.start + self.bytes }
    }
}

#[derive(Clone, Copy)]
pub struct Launch<'a> {
    pub range: Range,
    /// The launch that this is a uniform part of. Only the back end makes those.
    pub whole: Option<&'a Range>,
    /// Laid out as `ArgumentLayout` says.
    pub arguments: &'a [u8],
    /// One for each parameter.
    pub extents: &'a [Extent],
    /// The memory that the `local` pointer arguments take together.
    pub local_bytes: usize,
    /// How many threads there are to keep busy.
    pub threads: usize,
}
