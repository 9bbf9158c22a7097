//! The `clGet*Info` protocol: ask for the size, then for the value.

use std::ffi::c_void;
use std::ptr::null_mut;

use opencl_sys::cl_int;

use crate::{Plain, Result, check};

/// A type that an info query can answer with.
pub trait Answer {
    /// Panics if `bytes` cannot be one.
    fn from_bytes(bytes: &[u8]) -> Self;
}

impl<T: Plain> Answer for T {
    fn from_bytes(bytes: &[u8]) -> Self {
        assert_eq!(bytes.len(), size_of::<T>(), "the size of the answer");
        // SAFETY: the size matches, and any bytes are a valid `Plain`.
        unsafe { bytes.as_ptr().cast::<T>().read_unaligned() }
    }
}

impl<T: Plain> Answer for Vec<T> {
    fn from_bytes(bytes: &[u8]) -> Self {
        bytes.chunks(size_of::<T>()).map(T::from_bytes).collect()
    }
}

impl Answer for String {
    fn from_bytes(bytes: &[u8]) -> Self {
        Self::from_utf8_lossy(bytes.strip_suffix(&[0]).unwrap_or(bytes)).into_owned()
    }
}

/// Runs a query. `ask` takes the last three arguments of the entry point named `call`.
pub fn query<T: Answer>(call: &str, ask: impl Fn(usize, *mut c_void, *mut usize) -> cl_int) -> Result<T> {
    let mut size = 0;
    check(ask(0, null_mut(), &mut size), call)?;
    // Words, because drivers store through the pointer as its own type.
    let mut words = vec![0_u64; size.div_ceil(8)];
    if size > 0 {
        check(ask(size, words.as_mut_ptr().cast(), null_mut()), call)?;
    }
    Ok(T::from_bytes(&crate::bytes_of(&words)[..size]))
}
