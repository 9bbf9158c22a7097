//! What the runtime tells the back end about one launch.

/// The work-items of a launch. Unused dimensions have size 1 and offset 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Range {
    pub global_size: [u64; 3],
    pub global_offset: [u64; 3],
    /// Divides the global size.
    pub local_size: [u64; 3],
    pub dimensions: u32,
}

/// The memory behind a pointer argument. Other arguments, and null pointers, have the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Extent {
    /// As in the argument block: an address, or an offset for `local` memory.
    pub start: u64,
    pub bytes: u64,
    pub read_only: bool,
}

impl Extent {
    /// For a launch that is only imagined: small, not null, and overlapping nothing.
    pub(crate) const ASSUMED: Self = Self { start: 128, bytes: 0, read_only: false };
}

#[derive(Clone, Copy)]
pub struct Launch<'a> {
    pub range: Range,
    /// Laid out as `ArgumentLayout` says.
    pub arguments: &'a [u8],
    /// One for each parameter.
    pub extents: &'a [Extent],
    /// The memory that the `local` pointer arguments take together.
    pub local_bytes: usize,
    /// How many threads there are to keep busy.
    pub threads: usize,
}
