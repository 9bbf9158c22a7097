//! Where a kernel's arguments lie in the block of bytes that a launch passes.

use clc_ir::{Kernel, ParameterKind};

/// A value or aggregate is its own bytes. A `global` or `constant` pointer is an address. A `local` pointer is a 64-bit
/// offset, a multiple of 128, into the launch's local memory. An image is its descriptor's address, then its format.
#[derive(Clone, Debug)]
pub struct ArgumentLayout {
    pub offsets: Vec<usize>,
    pub bytes: usize,
}

impl ArgumentLayout {
    pub fn of(kernel: &Kernel) -> Self {
        let mut bytes = 0;
        let mut place = |size: u32| {
            let offset = bytes;
            bytes += (size as usize).next_multiple_of(8);
            offset
        };
        let offsets = kernel.parameters.iter().map(|parameter| match parameter.kind {
            ParameterKind::Value { bytes } | ParameterKind::Aggregate { bytes, .. } => place(bytes),
            ParameterKind::Pointer(_) | ParameterKind::Sampler => place(8),
            ParameterKind::Image(..) => place(16),
        });
        Self { offsets: offsets.collect(), bytes }
    }

    /// The eight bytes from where an argument starts.
    pub(crate) fn word(&self, arguments: &[u8], index: usize) -> u64 {
        arguments[self.offsets[index]..].first_chunk().map_or(0, |bytes| u64::from_ne_bytes(*bytes))
    }
}
