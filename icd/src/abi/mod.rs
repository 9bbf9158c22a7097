//! The meeting of C and Rust, and nearly all of this crate's `unsafe`.
//!
//! An entry point is a safe function whose parameters have the types of this module. Values of these types come only
//! from a C caller, who vouches for the pointers as the specification demands; the entry point's part is to pass the
//! counts and sizes that came with them.

mod callbacks;
mod id;
mod pointers;
mod query;
mod shim;

pub(crate) use callbacks::{ContextCallback, EventCallback, NativeFunction, ObjectCallback};
pub(crate) use id::Id;
pub(crate) use pointers::{Address, In, Out, Text};
pub(crate) use query::Query;
pub(crate) use shim::{Name, entry, unavailable};

use ferrocl_runtime::handles::Handle;

/// A parameter of an entry point, made from C's argument.
pub(crate) trait FromRaw<Raw>: Copy {
    /// # Safety
    /// `raw` is an argument of a call that keeps the specification's rules, and the result is used only during it.
    unsafe fn from_raw(raw: Raw) -> Self;

    /// The object that it names, if any.
    fn handle(self) -> Handle {
        Handle::default()
    }
}

macro_rules! passed_as_they_are {
    ($($number:ty),*) => {$(
        impl FromRaw<$number> for $number {
            unsafe fn from_raw(raw: Self) -> Self {
                raw
            }
        }
    )*};
}

passed_as_they_are!(i32, u32, u64, usize);

impl FromRaw<opencl_sys::cl_bool> for bool {
    unsafe fn from_raw(raw: opencl_sys::cl_bool) -> Self {
        raw != 0
    }
}

fn pointer_to<T>(address: usize) -> *mut T {
    std::ptr::with_exposed_provenance_mut(address)
}
