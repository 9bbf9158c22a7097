//! The application's functions. It vouches for each, and for calling it from any thread with its user data.

use std::ffi::{CString, c_char, c_void};

use ferrocl_runtime::handles::Handle;
use opencl_sys::cl_int;

use super::{Address, FromRaw, pointer_to};

macro_rules! callback_types {
    ($($name:ident($($parameter:ty),*);)*) => {$(
        #[derive(Clone, Copy)]
        pub(crate) struct $name(unsafe extern "C" fn($($parameter),*));

        impl FromRaw<Option<unsafe extern "C" fn($($parameter),*)>> for Option<$name> {
            unsafe fn from_raw(raw: Option<unsafe extern "C" fn($($parameter),*)>) -> Self {
                raw.map($name)
            }
        }
    )*};
}

callback_types! {
    ContextCallback(*const c_char, *const c_void, usize, *mut c_void);
    ObjectCallback(*mut c_void, *mut c_void);
    EventCallback(*mut c_void, cl_int, *mut c_void);
    FreeCallback(*mut c_void, u32, *mut *mut c_void, *mut c_void);
    NativeFunction(*mut c_void);
}

impl ContextCallback {
    pub(crate) fn call(self, reason: &str, data: Address) {
        let reason = CString::new(reason.replace('\0', " ")).unwrap_or_default();
        // SAFETY: see the module's comment; the text outlives the call.
        unsafe { self.0(reason.as_ptr(), std::ptr::null(), 0, pointer_to(data.get())) }
    }
}

impl ObjectCallback {
    pub(crate) fn call(self, object: Handle, data: Address) {
        // SAFETY: see the module's comment.
        unsafe { self.0(pointer_to(object.0), pointer_to(data.get())) }
    }
}

impl EventCallback {
    pub(crate) fn call(self, event: Handle, status: cl_int, data: Address) {
        // SAFETY: see the module's comment.
        unsafe { self.0(pointer_to(event.0), status, pointer_to(data.get())) }
    }
}

impl FreeCallback {
    pub(crate) fn call(self, queue: Handle, addresses: &mut [Address], data: Address) {
        // SAFETY: see the module's comment; the list outlives the call.
        unsafe {
            self.0(pointer_to(queue.0), addresses.len() as u32, addresses.as_mut_ptr().cast(), pointer_to(data.get()))
        }
    }
}

impl NativeFunction {
    /// Passes a copy of the arguments that is aligned for any type, or null if there are none.
    pub(crate) fn call(self, arguments: &[u8]) {
        #[derive(Clone, Copy)]
        #[repr(C, align(128))]
        struct Aligned([u8; 128]);

        let mut copy = vec![Aligned([0; 128]); arguments.len().div_ceil(128)];
        copy.iter_mut().zip(arguments.chunks(128)).for_each(|(to, from)| to.0[..from.len()].copy_from_slice(from));
        let pointer = if copy.is_empty() { std::ptr::null_mut() } else { copy.as_mut_ptr().cast() };
        // SAFETY: see the module's comment; the copy outlives the call.
        unsafe { self.0(pointer) }
    }
}
