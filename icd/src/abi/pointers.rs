//! The application's pointers. Any of them may be null.

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_void};

use ferrocl_runtime::Backing;
use ferrocl_runtime::work::{Layout, Place};

use super::{FromRaw, pointer_to};

/// Points at values to read.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct In<T>(*const T);

/// Points at room for results.
#[derive(Clone, Copy)]
pub(crate) struct Out<T>(*mut T);

/// A C string.
pub(crate) type Text = In<c_char>;

/// A `void *`: host memory, or a value for a callback.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Address(usize);

macro_rules! from_pointers {
    ($($raw:ty),*) => {$(
        impl<T: Copy, R> FromRaw<$raw> for In<T> {
            unsafe fn from_raw(raw: $raw) -> Self {
                const { assert!(size_of::<T>() == size_of::<R>()) };
                Self(raw as *const T)
            }
        }
    )*};
}

from_pointers!(*const R, *mut R);

impl<T: Copy, R> FromRaw<*mut R> for Out<T> {
    unsafe fn from_raw(raw: *mut R) -> Self {
        const { assert!(size_of::<T>() == size_of::<R>()) };
        Self(raw.cast())
    }
}

impl FromRaw<*const c_void> for Address {
    unsafe fn from_raw(raw: *const c_void) -> Self {
        Self(raw.expose_provenance())
    }
}

impl FromRaw<*mut c_void> for Address {
    unsafe fn from_raw(raw: *mut c_void) -> Self {
        Self(raw.expose_provenance())
    }
}

impl<T: Copy> In<T> {
    pub(crate) const NULL: Self = Self(std::ptr::null());

    pub(crate) fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub(crate) fn read(self) -> Option<T> {
        self.at(0)
    }

    pub(crate) fn at(self, index: usize) -> Option<T> {
        // SAFETY: the application gave an array that has this element.
        (!self.is_null()).then(|| unsafe { self.0.add(index).read_unaligned() })
    }

    /// Gives nothing for a null pointer.
    pub(crate) fn iter(self, count: u32) -> impl Iterator<Item = T> + Clone {
        (0..count as usize).map_while(move |index| self.at(index))
    }

    pub(crate) fn triple(self) -> Option<[T; 3]> {
        Some([self.at(0)?, self.at(1)?, self.at(2)?])
    }

    /// The pairs of a name and a value in a list of properties, which a name of 0 ends.
    pub(crate) fn properties(self) -> impl Iterator<Item = (T, T)>
    where
        T: Default + PartialEq,
    {
        (0..)
            .step_by(2)
            .map_while(move |at| Some((self.at(at).filter(|name| *name != T::default())?, self.at(at + 1)?)))
    }
}

impl Text {
    /// Up to the first zero byte.
    pub(crate) fn bytes(&self) -> Option<&[u8]> {
        // SAFETY: the application gave a C string.
        (!self.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_bytes())
    }

    pub(crate) fn text(&self) -> Option<Cow<'_, str>> {
        self.bytes().map(String::from_utf8_lossy)
    }

    pub(crate) fn address(self) -> Address {
        Address(self.0.expose_provenance())
    }
}

impl<T: Copy> Out<T> {
    pub(crate) const NULL: Self = Self(std::ptr::null_mut());

    pub(crate) fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// Does nothing for a null pointer, like the other ways to write.
    pub(crate) fn write(self, value: T) {
        self.write_at(0, value);
    }

    pub(crate) fn write_at(self, index: usize, value: T) {
        if !self.is_null() {
            // SAFETY: the application gave an array that has this element.
            unsafe { self.0.add(index).write_unaligned(value) };
        }
    }

    /// Writes as many as there is room for.
    pub(crate) fn write_all(self, room: u32, values: impl IntoIterator<Item = T>) {
        values.into_iter().take(room as usize).enumerate().for_each(|(index, value)| self.write_at(index, value));
    }
}

impl Address {
    pub(crate) fn is_null(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn get(self) -> usize {
        self.0
    }

    pub(crate) fn points_at<T>(self) -> In<T> {
        In(pointer_to(self.0))
    }

    pub(crate) fn bytes(&self, count: usize) -> Option<&[u8]> {
        // SAFETY: the application gave this many bytes.
        (!self.is_null() && isize::try_from(count).is_ok())
            .then(|| unsafe { std::slice::from_raw_parts(pointer_to(self.0), count) })
    }

    /// Does nothing for a null pointer.
    pub(crate) fn write_bytes(self, offset: usize, bytes: &[u8]) {
        if !self.is_null() {
            // SAFETY: the application gave room for these bytes.
            unsafe { pointer_to::<u8>(self.0).add(offset).copy_from(bytes.as_ptr(), bytes.len()) };
        }
    }

    /// The host's side of a transfer. `None` if the pointer is null, or the region is empty or impossibly large.
    pub(crate) fn place(self, layout: Layout, region: [usize; 3]) -> Option<Place> {
        // SAFETY: the application must keep the region valid until the command is complete.
        unsafe { Place::of_application(self.0, layout, region) }.filter(|_| !self.is_null())
    }

    /// For `CL_MEM_USE_HOST_PTR`.
    pub(crate) fn backing(self, bytes: usize) -> Backing {
        // SAFETY: the application must keep the bytes valid until the memory object is deleted.
        unsafe { Backing::of_application(self.0, bytes) }
    }
}
