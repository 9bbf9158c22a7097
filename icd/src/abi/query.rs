//! The answer to a `clGet*Info` call.

use ferrocl_runtime::handles::Handle;
use opencl_sys::{cl_bool, cl_image_format};

use super::{Address, Out};
use crate::error::{Result, error, require};

/// Where the answer goes: the last three arguments of such a call.
#[derive(Clone, Copy)]
pub(crate) struct Query {
    pub(crate) room: usize,
    pub(crate) value: Address,
    pub(crate) size: Out<usize>,
}

/// A value that C takes byte for byte.
pub(crate) trait Reply: Copy {
    fn append_to(self, bytes: &mut Bytes);
}

type Bytes = smallvec::SmallVec<[u8; 32]>;

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Reply for $number {
            fn append_to(self, bytes: &mut Bytes) {
                bytes.extend_from_slice(&self.to_ne_bytes());
            }
        }
    )*};
}

numbers!(i32, u32, u64, usize, isize);

impl Reply for bool {
    fn append_to(self, bytes: &mut Bytes) {
        cl_bool::from(self).append_to(bytes);
    }
}

impl Reply for Handle {
    fn append_to(self, bytes: &mut Bytes) {
        self.0.append_to(bytes);
    }
}

impl Reply for cl_image_format {
    fn append_to(self, bytes: &mut Bytes) {
        self.image_channel_order.append_to(bytes);
        self.image_channel_data_type.append_to(bytes);
    }
}

impl Query {
    /// Name the type at each use: the specification fixes it.
    pub(crate) fn value<T: Reply>(self, value: T) -> Result {
        self.list([value])
    }

    pub(crate) fn list<T: Reply>(self, values: impl IntoIterator<Item = T>) -> Result {
        let mut bytes = Bytes::new();
        values.into_iter().for_each(|value| value.append_to(&mut bytes));
        self.reserve(bytes.len())?;
        self.value.write_bytes(0, &bytes);
        Ok(())
    }

    pub(crate) fn text(self, text: impl AsRef<[u8]>) -> Result {
        let text = text.as_ref();
        self.reserve(text.len() + 1)?;
        self.value.write_bytes(0, text);
        self.value.write_bytes(text.len(), &[0]);
        Ok(())
    }

    /// Checks that there is room for an answer of this size, and reports the size.
    pub(crate) fn reserve(self, bytes: usize) -> Result {
        let room = self.room;
        require!(
            self.value.is_null() || room >= bytes,
            CL_INVALID_VALUE,
            "the answer has {bytes} bytes, but there is room for {room}"
        );
        self.size.write(bytes);
        Ok(())
    }

    pub(crate) fn unknown(self, name: u32) -> Result {
        Err(error!(CL_INVALID_VALUE, "{name:#x} is no such query in OpenCL 1.2"))
    }
}
