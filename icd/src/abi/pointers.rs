//! The application's pointers that come with no count. Any of them may be null.

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_void};

use super::{FromRaw, cast};

/// Points at one value to read.
#[derive(Clone, Copy)]
pub(crate) struct In<T>(*const T);

/// Points at room for one result.
#[derive(Clone, Copy)]
pub(crate) struct Out<T>(*mut T);

/// An origin or a region.
#[derive(Clone, Copy)]
pub(crate) struct Triple(In<[usize; 3]>);

/// Pairs of a name and a value, which a name of 0 ends.
#[derive(Clone, Copy)]
pub(crate) struct Properties<T>(*const T);

/// Numbers, which a 0 ends.
#[derive(Clone, Copy)]
pub(crate) struct PartitionProperties(*const isize);

/// A C string.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Text(*const c_char);

/// A `void *` as a number: host memory, or a value for a callback.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Address(usize);

macro_rules! from_pointers {
    ($([$($generics:tt)*] $parameter:ty = |$raw:ident: $Raw:ty| $value:expr;)*) => {$(
        impl<$($generics)*> FromRaw<$Raw> for $parameter {
            unsafe fn from_raw($raw: $Raw) -> Self {
                $value
            }
        }
    )*};
}

from_pointers! {
    [T: Copy, R] In<T> = |raw: *const R| In(cast(raw));
    [T: Copy, R] Out<T> = |raw: *mut R| Out(cast::<T, R>(raw).cast_mut());
    [] Triple = |raw: *const usize| Triple(In(raw.cast()));
    [T: Copy] Properties<T> = |raw: *const T| Properties(raw);
    [] PartitionProperties = |raw: *const isize| PartitionProperties(raw);
    [] Text = |raw: *const c_char| Text(raw);
    [] Address = |raw: *const c_void| Address::of(raw);
    [] Address = |raw: *mut c_void| Address::of(raw);
}

impl<T: Copy> In<T> {
    pub(crate) fn read(self) -> Option<T> {
        // SAFETY: the application gave such a value.
        (!self.0.is_null()).then(|| unsafe { self.0.read_unaligned() })
    }
}

impl<T: Copy, const N: usize> In<[T; N]> {
    /// For where the application gives only one element.
    pub(crate) fn first(self) -> In<T> {
        In(self.0.cast())
    }
}

impl<T: Copy> Out<T> {
    pub(crate) const NULL: Self = Self(std::ptr::null_mut());

    pub(super) fn new(raw: *mut T) -> Self {
        Self(raw)
    }

    pub(crate) fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// Does nothing for a null pointer.
    pub(crate) fn write(self, value: T) {
        if !self.is_null() {
            // SAFETY: the application gave room for such a value.
            unsafe { self.0.write_unaligned(value) };
        }
    }
}

impl Triple {
    pub(crate) fn read(self) -> Option<[usize; 3]> {
        self.0.read()
    }
}

impl<T: Copy + Default + PartialEq> Properties<T> {
    pub(crate) fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = (T, T)> {
        until_zero(self.0, 2).filter_map(|(name, place)| Some((name, In(place.wrapping_add(1)).read()?)))
    }

    /// As the queries give it back: with its last 0, or empty if it is null.
    pub(crate) fn copy(self) -> Box<[T]> {
        self.iter().flat_map(|(name, value)| [name, value]).chain((!self.is_null()).then(T::default)).collect()
    }
}

impl PartitionProperties {
    pub(crate) fn iter(self) -> impl Iterator<Item = isize> {
        until_zero(self.0, 1).map(|(value, _)| value)
    }
}

/// Every `step`th value and its place. Nothing is read after a 0, however often the iterator is asked.
fn until_zero<T: Copy + Default + PartialEq>(start: *const T, step: usize) -> impl Iterator<Item = (T, *const T)> {
    let at = |place: *const T| In(place).read().filter(|value| *value != T::default()).map(|value| (value, place));
    (0..).map_while(move |index| at(start.wrapping_add(index * step))).fuse()
}

impl Text {
    pub(super) fn start(self) -> *const u8 {
        self.0.cast()
    }

    /// Up to the first zero byte.
    pub(crate) fn bytes(&self) -> Option<&[u8]> {
        // SAFETY: the application gave a C string.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_bytes())
    }

    pub(crate) fn text(&self) -> Option<Cow<'_, str>> {
        self.bytes().map(String::from_utf8_lossy)
    }
}

impl Address {
    pub(super) fn of<T>(pointer: *const T) -> Self {
        Self(pointer.expose_provenance())
    }

    pub(crate) fn is_null(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn get(self) -> usize {
        self.0
    }
}
