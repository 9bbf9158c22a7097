//! The answer to a `clGet*Info` call.

use std::ffi::c_void;

use ferrocl_runtime::handles::Handle;
use opencl_sys::{cl_bool, cl_image_format};

use super::{Out, Room, from_raws};
use crate::error::{Result, error, require};

/// Where the answer goes: the last three arguments of such a call.
#[derive(Clone, Copy)]
pub(crate) struct Query {
    value: Room<u8>,
    size: Out<usize>,
}

from_raws! {
    [] Query = |room: usize, value: *mut c_void, size: *mut usize| {
        Query { value: Room::new(room, value), size: Out::new(size) }
    };
}

/// A value that C takes byte for byte.
pub(crate) trait Reply: Copy {
    fn append_to(self, bytes: &mut Answer);
}

type Answer = smallvec::SmallVec<[u8; 32]>;

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Reply for $number {
            fn append_to(self, bytes: &mut Answer) {
                bytes.extend_from_slice(&self.to_ne_bytes());
            }
        }
    )*};
}

numbers!(u8, i32, u32, u64, usize, isize);

impl Reply for bool {
    fn append_to(self, bytes: &mut Answer) {
        cl_bool::from(self).append_to(bytes);
    }
}

impl Reply for Handle {
    fn append_to(self, bytes: &mut Answer) {
        self.0.append_to(bytes);
    }
}

impl Reply for cl_image_format {
    fn append_to(self, bytes: &mut Answer) {
        self.image_channel_order.append_to(bytes);
        self.image_channel_data_type.append_to(bytes);
    }
}

/// A `cl_name_version`.
#[derive(Clone, Copy)]
pub(crate) struct Named(pub &'static str, pub u32);

impl Reply for Named {
    fn append_to(self, bytes: &mut Answer) {
        self.1.append_to(bytes);
        bytes.extend(self.0.bytes().chain(std::iter::repeat(0)).take(opencl_sys::CL_NAME_VERSION_MAX_NAME_SIZE));
    }
}

impl Query {
    /// In bytes, unless only the size is asked for.
    pub(crate) fn room(self) -> Option<usize> {
        (!self.value.is_null()).then(|| self.value.count())
    }

    /// Name the type at each use: the specification fixes it.
    pub(crate) fn value<T: Reply>(self, value: T) -> Result {
        self.list([value])
    }

    pub(crate) fn list<T: Reply>(self, values: impl IntoIterator<Item = T>) -> Result {
        let mut bytes = Answer::new();
        values.into_iter().for_each(|value| value.append_to(&mut bytes));
        self.reserve(bytes.len())?;
        self.value.write_all(bytes);
        Ok(())
    }

    pub(crate) fn text(self, text: impl AsRef<[u8]>) -> Result {
        let text = text.as_ref();
        self.reserve(text.len() + 1)?;
        self.value.write_all(text.iter().copied().chain([0]));
        Ok(())
    }

    /// Copies each of the blocks through the pointer that the application has put in its place, unless that is null.
    ///
    /// # Safety
    /// The query is one for which the application gives such pointers, each with room for its block.
    pub(crate) unsafe fn through_pointers(self, blocks: &[&[u8]]) -> Result {
        self.reserve(blocks.len() * size_of::<*mut u8>())?;
        for (block, target) in blocks.iter().zip(self.value.as_pointers().iter()) {
            Room::new(block.len(), target).write_all(block.iter().copied());
        }
        Ok(())
    }

    /// Checks that there is room for an answer of this size, and reports the size.
    fn reserve(self, bytes: usize) -> Result {
        let room = self.value.count();
        require!(
            self.value.is_null() || room >= bytes,
            CL_INVALID_VALUE,
            "the answer has {bytes} bytes, but there is room for {room}"
        );
        self.size.write(bytes);
        Ok(())
    }

    pub(crate) fn unknown(self, name: u32) -> Result {
        Err(error!(
            CL_INVALID_VALUE,
            "{name:#x} is no such query in OpenCL {}",
            ferrocl_runtime::settings().version_text()
        ))
    }
}
