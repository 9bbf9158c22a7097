//! The Python code that this thread is running, if the process is CPython 3.9 or later.
//!
//! It is read only while the thread holds the interpreter's lock. Taking that lock here could deadlock the program.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::NonNull;

use super::{Frame, exported};
use crate::fork_gate::Lazy;

type PyObject = *mut c_void;

/// The functions of the C API, as `find` names them.
struct Python {
    running_thread: unsafe extern "C" fn() -> *mut c_void,
    this_thread: unsafe extern "C" fn() -> *mut c_void,
    pending_error: unsafe extern "C" fn() -> PyObject,
    clear_error: unsafe extern "C" fn(),
    frame_of: unsafe extern "C" fn(*mut c_void) -> PyObject,
    caller_of: unsafe extern "C" fn(PyObject) -> PyObject,
    code_of: unsafe extern "C" fn(PyObject) -> PyObject,
    line_of: unsafe extern "C" fn(PyObject) -> c_int,
    attribute: unsafe extern "C" fn(PyObject, *const c_char) -> PyObject,
    encode: unsafe extern "C" fn(PyObject) -> PyObject,
    bytes_of: unsafe extern "C" fn(PyObject) -> *const c_char,
    release: unsafe extern "C" fn(PyObject),
}

/// Innermost first. Empty unless the thread is inside a call from Python.
pub(crate) fn python_frames() -> impl Iterator<Item = Frame> {
    static PYTHON: Lazy<Option<Python>> = Lazy::new(Python::find);
    let innermost = PYTHON.as_ref().and_then(Python::innermost_frame);
    std::iter::successors(innermost, Reference::caller).map_while(|frame| frame.describe())
}

impl Python {
    fn find() -> Option<Self> {
        // SAFETY: each field has the type that the C API gives its function.
        unsafe {
            Some(Self {
                // It got its public name in 3.13.
                running_thread: exported(c"PyThreadState_GetUnchecked")
                    .or_else(|| exported(c"_PyThreadState_UncheckedGet"))?,
                this_thread: exported(c"PyGILState_GetThisThreadState")?,
                pending_error: exported(c"PyErr_Occurred")?,
                clear_error: exported(c"PyErr_Clear")?,
                frame_of: exported(c"PyThreadState_GetFrame")?,
                caller_of: exported(c"PyFrame_GetBack")?,
                code_of: exported(c"PyFrame_GetCode")?,
                line_of: exported(c"PyFrame_GetLineNumber")?,
                attribute: exported(c"PyObject_GetAttrString")?,
                encode: exported(c"PyUnicode_EncodeFSDefault")?,
                bytes_of: exported(c"PyBytes_AsString")?,
                release: exported(c"Py_DecRef")?,
            })
        }
    }

    fn innermost_frame(&'static self) -> Option<Reference> {
        // SAFETY: the first two calls need no lock, and the others are made only if they show that this thread has it.
        unsafe {
            let thread = (self.running_thread)();
            let may_call = !thread.is_null() && thread == (self.this_thread)() && (self.pending_error)().is_null();
            may_call.then(|| self.adopt((self.frame_of)(thread)))?
        }
    }

    /// # Safety
    /// The thread holds the interpreter's lock, and `object` is a new reference, or null after a failure.
    unsafe fn adopt(&'static self, object: PyObject) -> Option<Reference> {
        if object.is_null() {
            // SAFETY: the caller's promise.
            unsafe { (self.clear_error)() };
        }
        NonNull::new(object).map(|object| Reference { python: self, object })
    }
}

/// One reference to an object. It exists only during the application's call, so the thread has the interpreter's lock.
struct Reference {
    python: &'static Python,
    object: NonNull<c_void>,
}

impl Reference {
    /// Of a frame.
    fn caller(&self) -> Option<Self> {
        // SAFETY: the object is a live frame, and the call gives a new reference.
        unsafe { self.python.adopt((self.python.caller_of)(self.object.as_ptr())) }
    }

    /// Of a frame.
    fn describe(&self) -> Option<Frame> {
        let (python, frame) = (self.python, self.object.as_ptr());
        // SAFETY: the object is a live frame, and its code comes as a new reference.
        let (code, line) = unsafe { (python.adopt((python.code_of)(frame))?, (python.line_of)(frame)) };
        let source = (code.text(c"co_filename")?, line.max(0) as u32);
        Some(Frame { function: code.text(c"co_name"), source: Some(source), binary: None })
    }

    fn text(&self, attribute: &CStr) -> Option<String> {
        let python = self.python;
        // SAFETY: both calls give new references, and the second one's is to bytes, which end with a zero.
        unsafe {
            let text = python.adopt((python.attribute)(self.object.as_ptr(), attribute.as_ptr()))?;
            let bytes = python.adopt((python.encode)(text.object.as_ptr()))?;
            Some(CStr::from_ptr((python.bytes_of)(bytes.object.as_ptr())).to_string_lossy().into_owned())
        }
    }
}

impl Drop for Reference {
    fn drop(&mut self) {
        // SAFETY: this is the reference that `adopt` took over.
        unsafe { (self.python.release)(self.object.as_ptr()) };
    }
}
