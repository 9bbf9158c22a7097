//! Makes the C function for a slot of the dispatch table from a safe entry point.
//!
//! The slot's type and the entry point's parameters decide the conversions, so a mismatch does not compile. An entry
//! point returns `Result<()>` for a status, or `Result<Handle>` or `Result<usize>` for a pointer with its code in
//! `errcode_ret`. One parameter may stand for several of C's arguments, such as a count and its list.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ferrocl_runtime::handles::Handle;
use ferrocl_runtime::{TracedCall, settings};
use opencl_sys::{CL_SUCCESS, cl_int};

use super::{FromRaw, FromRaws, Out, nest, pointer_to};
use crate::error::{Result, error};

/// A type that stands for one call of the API.
pub(crate) trait Name {
    const NAME: &str;
    /// Whether a 1.2 device refuses it.
    const IS_LATER: bool;
}

pub(crate) trait Entry<N, Signature, Slot> {
    const SHIM: Slot;
}

pub(crate) const fn entry<N, Signature, Slot, F: Entry<N, Signature, Slot> + Copy>(_: N, _: F) -> Option<Slot>
where
    N: Copy,
{
    Some(F::SHIM)
}

pub(crate) trait Refusable<N> {
    const REFUSAL: Self;
}

/// For a call of a feature or an extension that the platform does not report.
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

fn guarded<N: Name, T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    let _traced = TracedCall::begin(N::NAME);
    if N::IS_LATER && !settings().is_later() {
        return refusal();
    }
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
    Err(error!(CL_INVALID_OPERATION, "the call needs a feature or an extension that this device lacks"))
}

/// A list of parameters, such as `(A, (B, ()))`, that uses up exactly the arguments `Raws`.
pub(crate) trait Parameters<Raws>: Copy {
    /// # Safety
    /// As for `FromRaws::take`.
    unsafe fn from_raws(raws: Raws) -> Self;

    fn subject(self) -> Handle;
}

impl Parameters<()> for () {
    unsafe fn from_raws((): ()) {}

    fn subject(self) -> Handle {
        Handle::default()
    }
}

impl<Raws, First: FromRaws<Raws>, Others: Parameters<First::Rest>> Parameters<Raws> for (First, Others) {
    unsafe fn from_raws(raws: Raws) -> Self {
        // SAFETY: the caller's promise.
        unsafe {
            let (first, rest) = First::take(raws);
            (first, Others::from_raws(rest))
        }
    }

    fn subject(self) -> Handle {
        self.0.subject()
    }
}

/// A function that takes such a list, one by one.
pub(crate) trait EntryPoint<List, Value>: Copy {
    fn call(self, parameters: List) -> Result<Value>;
}

macro_rules! shims {
    () => {};
    ($first:ident $First:ident $(, $rest:ident $Rest:ident)*) => {
        shims!(@for $first $First $(, $rest $Rest)*);
        shims!($($rest $Rest),*);
    };
    (@for $($argument:ident $Raw:ident),*) => {
        impl<F: Fn($($Raw),*) -> Result<Value> + Copy, Value, $($Raw),*> EntryPoint<nest!($($Raw),*; ()), Value> for F {
            #[inline(always)]
            fn call(self, nest!($($argument),*; ()): nest!($($Raw),*; ())) -> Result<Value> {
                self($($argument),*)
            }
        }

        impl<N: Name, F: EntryPoint<L, ()>, L: Parameters<nest!($($Raw),*; ())>, $($Raw),*>
            Entry<N, L, unsafe extern "C" fn($($Raw),*) -> cl_int> for F
        {
            const SHIM: unsafe extern "C" fn($($Raw),*) -> cl_int = {
                unsafe extern "C" fn shim<N: Name, F: EntryPoint<L, ()>, L, $($Raw),*>($($argument: $Raw),*) -> cl_int
                where
                    L: Parameters<nest!($($Raw),*; ())>,
                {
                    // SAFETY: these are the arguments of this call.
                    let parameters = unsafe { L::from_raws(nest!($($argument),*; ())) };
                    as_status(N::NAME, parameters.subject(), guarded::<N, _>(|| function::<F>().call(parameters)))
                }
                shim::<N, F, L, $($Raw),*>
            };
        }

        impl<N: Name, F: EntryPoint<L, P>, P: Pointer, L: Parameters<nest!($($Raw),*; ())>, $($Raw),*>
            Entry<N, (P, L), unsafe extern "C" fn($($Raw,)* *mut cl_int) -> *mut c_void> for F
        {
            const SHIM: unsafe extern "C" fn($($Raw,)* *mut cl_int) -> *mut c_void = {
                unsafe extern "C" fn shim<N: Name, F: EntryPoint<L, P>, P: Pointer, L, $($Raw),*>(
                    $($argument: $Raw,)*
                    code: *mut cl_int,
                ) -> *mut c_void
                where
                    L: Parameters<nest!($($Raw),*; ())>,
                {
                    // SAFETY: these are the arguments of this call.
                    let (parameters, code) = unsafe { (L::from_raws(nest!($($argument),*; ())), Out::from_raw(code)) };
                    let outcome = guarded::<N, _>(|| function::<F>().call(parameters).map(P::address));
                    as_pointer(N::NAME, parameters.subject(), outcome, code)
                }
                shim::<N, F, P, L, $($Raw),*>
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

shims!(a1 R1, a2 R2, a3 R3, a4 R4, a5 R5, a6 R6, a7 R7, a8 R8, a9 R9, a10 R10, a11 R11, a12 R12, a13 R13, a14 R14);
