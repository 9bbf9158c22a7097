//! Makes the C function for a slot of the dispatch table from a safe entry point.
//!
//! The slot's type and the entry point's parameters decide the conversions, so a mismatch does not compile. An entry
//! point returns `Result<()>` for a status, or `Result<Handle>` or `Result<usize>` for a pointer with its code in
//! `errcode_ret`. A last parameter of type `Query` stands for C's three.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ferrocl_runtime::handles::Handle;
use opencl_sys::{CL_SUCCESS, cl_int};

use super::{FromRaw, Out, Query, pointer_to};
use crate::error::{Result, error};

/// A type that stands for one call of the API.
pub(crate) trait Name {
    const NAME: &str;
}

pub(crate) trait Entry<N, Parameters, Slot> {
    const SHIM: Slot;
}

pub(crate) const fn entry<N, Parameters, Slot, F: Entry<N, Parameters, Slot> + Copy>(_: N, _: F) -> Option<Slot>
where
    N: Copy,
{
    Some(F::SHIM)
}

pub(crate) trait Refusable<N> {
    const REFUSAL: Self;
}

/// For a call of a later version, or of an extension that the platform does not report.
pub(crate) const fn unavailable<N: Copy, Slot: Refusable<N>>(_: N) -> Option<Slot> {
    Some(Slot::REFUSAL)
}

/// What a call returns in place of a status.
pub(crate) trait Pointer {
    fn address(self) -> usize;
}

impl Pointer for Handle {
    fn address(self) -> usize {
        self.0
    }
}

impl Pointer for usize {
    fn address(self) -> usize {
        self
    }
}

/// The value of a function's own type.
fn function<F: Copy>() -> F {
    const { assert!(size_of::<F>() == 0) };
    // SAFETY: `F` has no bytes, and `entry` was given a value of it, which may be copied.
    unsafe { std::mem::zeroed() }
}

fn guarded<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|_| Err(error!(CL_OUT_OF_HOST_MEMORY, "internal error")))
}

fn as_status(call: &str, subject: Handle, outcome: Result) -> cl_int {
    outcome.map_or_else(|error| error.report(call, subject), |()| CL_SUCCESS)
}

fn as_pointer(call: &str, subject: Handle, outcome: Result<usize>, code: Out<cl_int>) -> *mut c_void {
    let (address, status) =
        outcome.map_or_else(|error| (error.created().0, error.report(call, subject)), |address| (address, CL_SUCCESS));
    code.write(status);
    pointer_to(address)
}

fn refusal<T>() -> Result<T> {
    Err(error!(CL_INVALID_OPERATION, "the call is not part of OpenCL 1.2 or of an extension that this platform has"))
}

macro_rules! shims {
    () => {};
    ($first:ident $First:ident $RawFirst:ident $(, $rest:ident $Rest:ident $RawRest:ident)*) => {
        shims!(@for $first $First $RawFirst; $first $First $RawFirst $(, $rest $Rest $RawRest)*);
        shims!($($rest $Rest $RawRest),*);
    };
    (@for $first:ident $First:ident $RawFirst:ident; $($argument:ident $Parameter:ident $Raw:ident),*) => {
        impl<N: Name, F, $($Parameter: FromRaw<$Raw>, $Raw),*>
            Entry<N, ($($Parameter,)*), unsafe extern "C" fn($($Raw),*) -> cl_int> for F
        where
            F: Fn($($Parameter),*) -> Result + Copy,
        {
            const SHIM: unsafe extern "C" fn($($Raw),*) -> cl_int = {
                unsafe extern "C" fn shim<N: Name, F, $($Parameter: FromRaw<$Raw>, $Raw),*>(
                    $($argument: $Raw),*
                ) -> cl_int
                where
                    F: Fn($($Parameter),*) -> Result + Copy,
                {
                    // SAFETY: these are the arguments of this call.
                    let ($($argument,)*) = unsafe { ($($Parameter::from_raw($argument),)*) };
                    as_status(N::NAME, $first.handle(), guarded(|| function::<F>()($($argument),*)))
                }
                shim::<N, F, $($Parameter, $Raw),*>
            };
        }

        impl<N: Name, F, P: Pointer, $($Parameter: FromRaw<$Raw>, $Raw),*>
            Entry<N, (P, $($Parameter,)*), unsafe extern "C" fn($($Raw,)* *mut cl_int) -> *mut c_void> for F
        where
            F: Fn($($Parameter),*) -> Result<P> + Copy,
        {
            const SHIM: unsafe extern "C" fn($($Raw,)* *mut cl_int) -> *mut c_void = {
                unsafe extern "C" fn shim<N: Name, F, P: Pointer, $($Parameter: FromRaw<$Raw>, $Raw),*>(
                    $($argument: $Raw,)*
                    code: *mut cl_int,
                ) -> *mut c_void
                where
                    F: Fn($($Parameter),*) -> Result<P> + Copy,
                {
                    // SAFETY: these are the arguments of this call.
                    let ($($argument,)* code) = unsafe { ($($Parameter::from_raw($argument),)* Out::from_raw(code)) };
                    let outcome = guarded(|| function::<F>()($($argument),*).map(P::address));
                    as_pointer(N::NAME, $first.handle(), outcome, code)
                }
                shim::<N, F, P, $($Parameter, $Raw),*>
            };
        }

        impl<N: Name, F, $($Parameter: FromRaw<$Raw>, $Raw),*>
            Entry<N, [($($Parameter,)*); 0], unsafe extern "C" fn($($Raw,)* usize, *mut c_void, *mut usize) -> cl_int>
            for F
        where
            F: Fn($($Parameter,)* Query) -> Result + Copy,
        {
            const SHIM: unsafe extern "C" fn($($Raw,)* usize, *mut c_void, *mut usize) -> cl_int = {
                unsafe extern "C" fn shim<N: Name, F, $($Parameter: FromRaw<$Raw>, $Raw),*>(
                    $($argument: $Raw,)*
                    room: usize,
                    value: *mut c_void,
                    size: *mut usize,
                ) -> cl_int
                where
                    F: Fn($($Parameter,)* Query) -> Result + Copy,
                {
                    // SAFETY: these are the arguments of this call.
                    let ($($argument,)* value, size) = unsafe {
                        ($($Parameter::from_raw($argument),)* FromRaw::from_raw(value), FromRaw::from_raw(size))
                    };
                    let outcome = guarded(|| function::<F>()($($argument,)* Query { room, value, size }));
                    as_status(N::NAME, $first.handle(), outcome)
                }
                shim::<N, F, $($Parameter, $Raw),*>
            };
        }

        impl<N: Name, $($Raw),*> Refusable<N> for unsafe extern "C" fn($($Raw),*) -> cl_int {
            const REFUSAL: Self = {
                extern "C" fn refuse<N: Name, $($Raw),*>($(_: $Raw),*) -> cl_int {
                    as_status(N::NAME, Handle::default(), refusal())
                }
                refuse::<N, $($Raw),*>
            };
        }

        impl<N: Name, $($Raw),*> Refusable<N> for unsafe extern "C" fn($($Raw,)* *mut cl_int) -> *mut c_void {
            const REFUSAL: Self = {
                unsafe extern "C" fn refuse<N: Name, $($Raw),*>($(_: $Raw,)* code: *mut cl_int) -> *mut c_void {
                    // SAFETY: this is an argument of this call.
                    as_pointer(N::NAME, Handle::default(), refusal(), unsafe { Out::from_raw(code) })
                }
                refuse::<N, $($Raw),*>
            };
        }
    };
}

shims!(
    a1 P1 R1, a2 P2 R2, a3 P3 R3, a4 P4 R4, a5 P5 R5, a6 P6 R6, a7 P7 R7,
    a8 P8 R8, a9 P9 R9, a10 P10 R10, a11 P11 R11, a12 P12 R12, a13 P13 R13, a14 P14 R14
);
