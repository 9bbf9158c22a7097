//! Typed buffers.

use std::ffi::c_void;
use std::marker::PhantomData;

use opencl_sys::cl_mem;

use crate::Handle;

/// Data that can be copied to and from a device.
///
/// # Safety
/// The type has no padding, and every bit pattern is valid.
pub unsafe trait Plain: Copy + 'static {}

macro_rules! plain {
    ($($type:ty),*) => {$(
        // SAFETY: numbers and raw pointers have no padding and no invalid value.
        unsafe impl Plain for $type {}
    )*};
}
plain!(u8, i8, u16, i16, u32, i32, u64, i64, usize, isize, f32, f64, *mut c_void);

// SAFETY: an array adds no padding.
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {}

pub fn bytes_of<T: Plain>(values: &[T]) -> &[u8] {
    // SAFETY: a `Plain` has no padding, so every byte is initialised.
    unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
}

pub struct Buffer<T> {
    pub(crate) handle: Handle,
    pub(crate) count: usize,
    pub(crate) element: PhantomData<T>,
}

impl<T> Buffer<T> {
    pub fn raw(&self) -> cl_mem {
        self.handle.raw()
    }

    pub fn bytes(&self) -> usize {
        self.count * size_of::<T>()
    }
}
