//! Any entry point, called as C would call it.
//!
//! The calls go through the platform's table rather than the first argument's, so null and stale handles reach the
//! driver. They are as unsafe as C: pointers must have the room that the specification asks for.

use opencl_sys::cl_int;

/// A value, or an OpenCL error code.
pub type Status<T> = std::result::Result<T, cl_int>;

/// Calls an entry point and returns what it does: `cl!(clFinish(queue))`.
#[macro_export]
macro_rules! cl {
    ($name:ident($($argument:expr),* $(,)?)) => {{
        let function = $crate::entry!($crate::platform().table(), $name);
        #[allow(unused_unsafe, clippy::macro_metavars_in_unsafe)]
        // SAFETY: the test vouches for its arguments, as a C program would.
        let returned = unsafe { function($($argument),*) };
        returned
    }};
}

/// Calls an entry point that must return `CL_SUCCESS`: `ok!(clFinish(queue))`.
#[macro_export]
macro_rules! ok {
    ($name:ident($($argument:expr),* $(,)?)) => {
        assert_eq!($crate::cl!($name($($argument),*)), 0, stringify!($name))
    };
}

/// Calls an entry point whose last argument, left out here, is `errcode_ret`, and returns a `Status`:
/// `create!(clCreateUserEvent(context))`.
#[macro_export]
macro_rules! create {
    ($name:ident($($argument:expr),* $(,)?)) => {{
        let mut status = i32::MIN;
        let object = $crate::cl!($name($($argument,)* &mut status));
        if status == 0 { $crate::Status::Ok(object) } else { Err(status) }
    }};
}

/// Makes a `Handle` that releases the object on drop: `owned!(event, clReleaseEvent)`.
#[macro_export]
macro_rules! owned {
    ($object:expr, $release:ident) => {{
        let (object, release) = ($object, $crate::platform().table().$release);
        // SAFETY: the test names the release function of the object's type.
        unsafe { $crate::Handle::new(object, release) }
    }};
}

/// Runs an info query without its last three arguments, and returns a `Status` of a number, `Vec` or `String`:
/// `info!(u32, clGetMemObjectInfo(buffer, CL_MEM_REFERENCE_COUNT))`.
#[macro_export]
macro_rules! info {
    ($answer:ty, $name:ident($($argument:expr),* $(,)?)) => {
        $crate::query::<$answer>(stringify!($name), |size, value, needed| {
            $crate::cl!($name($($argument,)* size, value, needed))
        })
        .map_err(|error| error.code)
    };
}
