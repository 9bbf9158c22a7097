//! A handle that has not been checked yet.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::sync::Arc;

use ferrocl_runtime::handles::{self, Handle, Invalid, Object};

use super::FromRaw;
use crate::error::{Error, Result};

/// It is meant to name a `T`. Each method checks that, and fails with the `CL_INVALID_` code of the type.
#[repr(transparent)]
pub(crate) struct Id<T>(pub(crate) Handle, PhantomData<fn() -> T>);

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> From<Handle> for Id<T> {
    fn from(handle: Handle) -> Self {
        Self(handle, PhantomData)
    }
}

impl<T> FromRaw<*mut c_void> for Id<T> {
    unsafe fn from_raw(raw: *mut c_void) -> Self {
        Handle(raw.addr()).into()
    }

    fn handle(self) -> Handle {
        self.0
    }
}

impl<T: Object> Id<T> {
    pub(crate) fn is_null(self) -> bool {
        self.0 == Handle::default()
    }

    pub(crate) fn get(self) -> Result<Arc<T>> {
        self.checked(handles::get(self.0))
    }

    pub(crate) fn references(self) -> Result<u32> {
        self.checked(handles::references(self.0, T::kind()))
    }

    pub(crate) fn retain(self) -> Result {
        self.checked(handles::retain(self.0, T::kind()))
    }

    pub(crate) fn release(self) -> Result {
        self.checked(handles::release(self.0, T::kind()))
    }

    fn checked<V>(self, outcome: std::result::Result<V, Invalid>) -> Result<V> {
        outcome.map_err(|invalid| Error::of_handle(self.0, T::kind(), invalid))
    }
}
