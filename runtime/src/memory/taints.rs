//! Which bytes of a buffer have never been set, while that is checked. Kernels read and write these bytes too.

use std::ptr;

use clc_backend::{CheckKind, UNSET_BYTE};
use system::Pages;

use super::Memory;
use crate::settings;

/// A byte for each of a buffer's.
pub(super) struct Taints(Pages);

impl Taints {
    /// `None` unless they are checked. Without memory for them, every byte counts as set.
    #[inline]
    pub(super) fn new(bytes: usize, is_unset: bool) -> Option<Box<Self>> {
        let pages = settings().code.checks.has(CheckKind::Unset).then(|| Pages::new(bytes))??;
        if is_unset {
            // SAFETY: the pages are new, and have that many bytes.
            unsafe { ptr::with_exposed_provenance_mut::<u8>(pages.address()).write_bytes(UNSET_BYTE, bytes) };
        }
        Some(Box::new(Self(pages)))
    }
}

impl Memory {
    #[inline]
    pub(crate) fn has_taints(&self) -> bool {
        self.root().taints.is_some()
    }

    /// Where the taint is of the byte at `address`, which is the object's.
    #[inline]
    pub(crate) fn taints_at(&self, address: usize) -> Option<usize> {
        let root = self.root();
        Some(root.taints.as_ref()?.0.address() + (address - root.address()))
    }

    pub(crate) fn count_as_set(&self, address: usize, bytes: usize) {
        self.copy_taints(address, None, bytes);
    }

    /// `source` is from `taints_at`, for an object with as many bytes from there. With none, the bytes are set.
    #[inline]
    pub(crate) fn copy_taints(&self, address: usize, source: Option<usize>, bytes: usize) {
        let Some(target) = self.taints_at(address).map(ptr::with_exposed_provenance_mut::<u8>) else { return };
        assert!(self.contains(address - self.address(), bytes));
        // SAFETY: both objects have taints for all of their bytes.
        unsafe {
            match source {
                Some(source) => target.copy_from(ptr::with_exposed_provenance(source), bytes),
                None => target.write_bytes(0, bytes),
            }
        }
    }
}
