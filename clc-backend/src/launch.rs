//! What the runtime tells the back end about one launch.

use clc_ir::HostCall;

use crate::Fault;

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

/// The runtime's side of `Op::HostCall`.
pub trait Host: Sync {
    /// `constants` is the kernel's own constant data, which holds every string literal.
    fn call(&self, call: &HostCall, cells: &[u64], constants: &[u8]) -> i32;

    /// Checked code has found a fault, and the launch should fail. It is described only the first time at each site.
    fn fault(&self, first_at_site: Option<&Fault>);
}
