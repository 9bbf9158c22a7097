//! The application's arrays, each with the count that came with it. Any of them may be null.

use std::ffi::{c_char, c_void};

use ferrocl_runtime::Device;
use ferrocl_runtime::handles::Handle;
use opencl_sys::{cl_int, cl_uint};

use super::{Address, Id, Text, cast, from_raws};

/// Values to read.
#[derive(Clone, Copy)]
pub(crate) struct List<T> {
    count: usize,
    start: *const T,
}

pub(crate) type Bytes = List<u8>;

/// Room for results.
#[derive(Clone, Copy)]
pub(crate) struct Room<T> {
    count: usize,
    start: *mut T,
}

/// Two lists with one count.
#[derive(Clone, Copy)]
pub(crate) struct Paired<A, B>(pub(crate) List<A>, pub(crate) List<B>);

/// The number of dimensions of a launch, and the three lists that have so many entries.
#[derive(Clone, Copy)]
pub(crate) struct NdRange {
    pub(crate) dimensions: cl_uint,
    pub(crate) offset: List<usize>,
    pub(crate) global: List<usize>,
    pub(crate) local: List<usize>,
}

/// The sizes of a launch, and room for a group size.
#[derive(Clone, Copy)]
pub(crate) struct Suggestion {
    pub(crate) offset: List<usize>,
    pub(crate) global: List<usize>,
    pub(crate) local: Room<usize>,
}

#[derive(Clone, Copy)]
pub(crate) struct Addresses(pub(crate) List<Address>);

/// Addresses, with a size for each if there are any.
#[derive(Clone, Copy)]
pub(crate) struct Stretches {
    pub(crate) starts: List<Address>,
    pub(crate) sizes: List<usize>,
}

/// The strings of a source, with their lengths.
#[derive(Clone, Copy)]
pub(crate) struct Strings {
    texts: List<Text>,
    lengths: List<usize>,
}

/// A binary for each device, and room for a status for each.
#[derive(Clone, Copy)]
pub(crate) struct Binaries {
    pub(crate) devices: List<Id<Device>>,
    lengths: List<usize>,
    contents: List<*const u8>,
    pub(crate) statuses: Room<cl_int>,
}

from_raws! {
    [T: Copy, R] List<T> = |count: cl_uint, start: *const R| List::new(count, start);
    [] Bytes = |count: usize, start: *const c_void| List { count, start: start.cast() };
    [] Bytes = |count: usize, start: *mut c_void| List { count, start: start.cast() };
    [] Bytes = |start: *const c_void, count: usize| List { count, start: start.cast() };
    [] Bytes = |start: *mut c_void, count: usize| List { count, start: start.cast() };
    [T: Copy, R] Room<T> = |count: cl_uint, start: *mut R| Room::new(count as usize, start);
    [] Room<u8> = |count: usize, start: *mut c_void| Room::new(count, start);
    [A: Copy, B: Copy, R, S] Paired<A, B> = |count: cl_uint, first: *const R, second: *mut S| {
        Paired(List::new(count, first), List::new(count, second))
    };
    [] Addresses = |count: cl_uint, start: *mut *mut c_void| Addresses(List::new(count, start));
    [] Stretches = |count: cl_uint, starts: *mut *const c_void, sizes: *const usize| {
        Stretches { starts: List::new(count, starts), sizes: List::new(count, sizes) }
    };
    [] Suggestion = |dimensions: cl_uint, offset: *const usize, global: *const usize, local: *mut usize| {
        let [offset, global] = [offset, global].map(|start| List::new(dimensions, start));
        Suggestion { offset, global, local: Room::new(dimensions as usize, local) }
    };
    [] NdRange = |dimensions: cl_uint, offset: *const usize, global: *const usize, local: *const usize| {
        let [offset, global, local] = [offset, global, local].map(|start| List::new(dimensions, start));
        NdRange { dimensions, offset, global, local }
    };
    [] Strings = |count: cl_uint, texts: *mut *const c_char, lengths: *const usize| {
        Strings { texts: List::new(count, texts), lengths: List::new(count, lengths) }
    };
    [] Binaries = |count: cl_uint, ids: *const *mut c_void, sizes: *const usize, data: *mut *const u8, out: *mut cl_int| {
        let (devices, lengths, contents) = (List::new(count, ids), List::new(count, sizes), List::new(count, data));
        Binaries { devices, lengths, contents, statuses: Room::new(count as usize, out) }
    };
}

impl<T: Copy> List<T> {
    pub(crate) const NONE: Self = Self { count: 0, start: std::ptr::null() };

    fn new<Raw>(count: cl_uint, start: *const Raw) -> Self {
        Self { count: count as usize, start: cast(start) }
    }

    pub(crate) fn count(self) -> usize {
        self.count
    }

    pub(crate) fn is_null(self) -> bool {
        self.start.is_null()
    }

    /// Whether it is null and has a count of 0, which is how an optional list is left out.
    pub(crate) fn is_left_out(self) -> bool {
        self.count == 0 && self.is_null()
    }

    pub(crate) fn has_entries(self) -> bool {
        self.count > 0 && !self.is_null()
    }

    pub(crate) fn is_well_formed(self) -> bool {
        self.is_left_out() || self.has_entries()
    }

    /// `None` past the end, or for a null pointer.
    pub(crate) fn get(self, index: usize) -> Option<T> {
        // SAFETY: the application gave an array of `count` elements.
        (index < self.count && !self.is_null()).then(|| unsafe { self.start.add(index).read_unaligned() })
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = T> + Clone {
        (0..).map_while(move |index| self.get(index))
    }
}

impl Bytes {
    pub(crate) fn address(self) -> Address {
        Address::of(self.start)
    }

    /// `None` for a null pointer, or a count that no object can have.
    pub(crate) fn slice(&self) -> Option<&[u8]> {
        // SAFETY: the application gave this many bytes, for the length of the call.
        unsafe { slice_at(self.start, self.count) }
    }

    /// The handle that the bytes are, or null.
    pub(crate) fn as_id<T>(self) -> Id<T> {
        Handle(self.slice().and_then(|bytes| bytes.try_into().ok()).map_or(0, usize::from_ne_bytes)).into()
    }
}

/// # Safety
/// Unless it is null, `start` points at `count` bytes that stay as they are for `'a`.
unsafe fn slice_at<'a>(start: *const u8, count: usize) -> Option<&'a [u8]> {
    // SAFETY: the caller's promise.
    (!start.is_null() && isize::try_from(count).is_ok()).then(|| unsafe { std::slice::from_raw_parts(start, count) })
}

impl<T: Copy> Room<T> {
    pub(super) fn new<Raw>(count: usize, start: *mut Raw) -> Self {
        Self { count, start: cast::<T, Raw>(start).cast_mut() }
    }

    pub(crate) fn count(self) -> usize {
        self.count
    }

    pub(crate) fn is_null(self) -> bool {
        self.start.is_null()
    }

    /// Writes as many as there is room for, and takes no more from the iterator. A null pointer has room for none.
    pub(crate) fn write_all(self, values: impl IntoIterator<Item = T>) {
        for (index, value) in values.into_iter().take(if self.is_null() { 0 } else { self.count }).enumerate() {
            // SAFETY: the application gave an array of `count` elements.
            unsafe { self.start.add(index).write_unaligned(value) };
        }
    }
}

impl Room<u8> {
    /// The pointers that the application has put there.
    pub(super) fn as_pointers(self) -> List<*mut u8> {
        List { count: self.count / size_of::<*mut u8>(), start: self.start.cast() }
    }
}

impl Strings {
    pub(crate) fn has_entries(self) -> bool {
        self.texts.has_entries()
    }

    /// `None` for one that is null. One without a length ends at its first zero byte.
    pub(crate) fn iter(&self) -> impl Iterator<Item = Option<&[u8]>> {
        // SAFETY: the application gave each string, with this length or a terminator, for the length of the call.
        self.texts.iter().enumerate().map(|(index, text)| unsafe {
            let length = self.lengths.get(index).filter(|&length| length > 0).or_else(|| Some(text.bytes()?.len()));
            slice_at(text.start(), length?)
        })
    }
}

impl Binaries {
    /// `None` if a list is null, and within it for a binary that is.
    pub(crate) fn contents(&self) -> Option<impl Iterator<Item = Option<&[u8]>>> {
        // SAFETY: the application gave each binary, with this length, for the length of the call.
        let binaries =
            self.contents.iter().zip(self.lengths.iter()).map(|(start, count)| unsafe { slice_at(start, count) });
        (!self.contents.is_null() && !self.lengths.is_null()).then_some(binaries)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_past_the_count_is_read_or_written() {
        let mut values = [1u32, 2, 3];
        let list = List::<u32>::new(2, values.as_ptr());
        assert_eq!((Vec::from_iter(list.iter()), list.get(2)), (vec![1, 2], None));
        assert_eq!(List::<u32>::new(2, std::ptr::null::<u32>()).get(0), None);
        Room::<u32>::new(2, values.as_mut_ptr()).write_all(7..);
        assert_eq!(values, [7, 8, 3]);
    }
}
