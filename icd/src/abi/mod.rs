//! The meeting of C and Rust, and most of this crate's `unsafe`.
//!
//! An entry point is a safe function whose parameters have the types of this module. Values of these types come only
//! from a C caller, who vouches for the pointers as the specification demands. A pointer and the count that comes
//! with it make one value, so no safe method reaches past what the caller gave. Where the extent has to be worked out,
//! as for an image's pixels, the method is `unsafe`.

mod arrays;
mod callbacks;
mod id;
mod pointers;
mod query;
mod shim;

pub(crate) use arrays::{Addresses, Binaries, Bytes, List, NdRange, Paired, Room, Stretches, Strings, Suggestion};
pub(crate) use callbacks::{ContextCallback, EventCallback, FreeCallback, NativeFunction, ObjectCallback};
pub(crate) use id::Id;
pub(crate) use pointers::{Address, In, Out, PartitionProperties, Properties, Text, Triple};
pub(crate) use query::{Named, Query};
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

/// A parameter made from one or more arguments at the start of `Raws`, which is a list such as `(A, (B, ()))`.
pub(crate) trait FromRaws<Raws>: Copy {
    type Rest;

    /// # Safety
    /// As for `FromRaw::from_raw`, and the specification relates the arguments as this type says.
    unsafe fn take(raws: Raws) -> (Self, Self::Rest);

    /// The object whose context is told of an error, if this is the call's first parameter.
    fn subject(self) -> Handle {
        Handle::default()
    }
}

impl<Parameter: FromRaw<Raw>, Raw, Rest> FromRaws<(Raw, Rest)> for Parameter {
    type Rest = Rest;

    unsafe fn take((raw, rest): (Raw, Rest)) -> (Self, Rest) {
        // SAFETY: the caller's promise.
        (unsafe { Self::from_raw(raw) }, rest)
    }

    fn subject(self) -> Handle {
        self.handle()
    }
}

/// `nest!(A, B; Rest)` is `(A, (B, Rest))`, as a type, a value or a pattern.
macro_rules! nest {
    (; $rest:tt) => { $rest };
    ($first:tt $(, $other:tt)*; $rest:tt) => { ($first, $crate::abi::nest!($($other),*; $rest)) };
}

/// Says which consecutive arguments make a parameter, and how.
macro_rules! from_raws {
    ($([$($generics:tt)*] $parameter:ty = |$($raw:ident: $Raw:ty),+| $value:expr;)*) => {$(
        impl<Rest, $($generics)*> $crate::abi::FromRaws<$crate::abi::nest!($($Raw),+; Rest)> for $parameter {
            type Rest = Rest;

            unsafe fn take(raws: $crate::abi::nest!($($Raw),+; Rest)) -> (Self, Rest) {
                let $crate::abi::nest!($($raw),+; rest) = raws;
                ($value, rest)
            }
        }
    )*};
}

use {from_raws, nest};

/// Casts to the type that the entry point wants, which must have the size of C's, unless that is `void`.
fn cast<T, Raw>(pointer: *const Raw) -> *const T {
    const { assert!(size_of::<T>() == size_of::<Raw>() || size_of::<Raw>() == size_of::<std::ffi::c_void>()) };
    pointer.cast()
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
