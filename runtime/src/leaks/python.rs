//! The Python code that this thread is running, if the process is CPython 3.9 or later.
//!
//! It is read only while the thread holds the interpreter's lock. Taking that lock could deadlock a caller that
//! holds locks of its own, so it is taken only for PyOpenCL, which lets go of it just for the length of a call.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::NonNull;
use std::sync::Mutex;

use rustc_hash::FxHashMap;
use system::fork_gate::{self, Lazy};
use system::{Frame, exported, is_loader, module_at};

use crate::sync;

type PyObject = *mut c_void;

/// The functions of the C API, as `find` names them.
struct Python {
    running_thread: unsafe extern "C" fn() -> *mut c_void,
    this_thread: unsafe extern "C" fn() -> *mut c_void,
    is_initialised: unsafe extern "C" fn() -> c_int,
    take_lock: unsafe extern "C" fn() -> c_int,
    give_lock_back: unsafe extern "C" fn(c_int),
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

/// The first `most` that are `wanted`, innermost first. Empty unless the thread is inside a call from Python. `callers`
/// are the return addresses above the driver.
pub(super) fn python_frames(callers: &[usize], wanted: impl Fn(&Frame) -> bool, most: usize) -> Vec<Frame> {
    static PYTHON: Lazy<Option<Python>> = Lazy::new(Python::find);
    let Some(python) = &*PYTHON else { return Vec::new() };
    let may_take_lock = python.has_let_go() && !sync::in_callback() && is_pyopencl(callers);
    // SAFETY: the interpreter runs, and its lock is given back below, once every reference is dropped.
    let taken = may_take_lock.then(|| unsafe { (python.take_lock)() });
    let frames = std::iter::successors(python.innermost_frame(), Reference::caller).map_while(|frame| frame.describe());
    let frames = frames.filter(wanted).take(most).collect();
    if let Some(state) = taken {
        // SAFETY: the state is the one that taking the lock gave.
        unsafe { (python.give_lock_back)(state) };
    }
    frames
}

/// Whether the first caller that is not the loader is PyOpenCL's own module.
fn is_pyopencl(callers: &[usize]) -> bool {
    /// For each address, unless it is the loader's. Finding a module is slow.
    static KNOWN: Lazy<Mutex<FxHashMap<usize, Option<bool>>>> = Lazy::new(Mutex::default);
    let _no_fork = fork_gate::hold_in_turn();
    let verdict = |address| {
        let file = module_at(address).unwrap_or_default().0;
        (!is_loader(&file)).then(|| file.replace('\\', "/").contains("/pyopencl/_cl."))
    };
    let mut known = sync::lock(&KNOWN);
    callers.iter().find_map(|&address| *known.entry(address).or_insert_with(|| verdict(address))) == Some(true)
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
                is_initialised: exported(c"Py_IsInitialized")?,
                take_lock: exported(c"PyGILState_Ensure")?,
                give_lock_back: exported(c"PyGILState_Release")?,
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

    /// Whether this is a thread of a running interpreter that has let go of the lock.
    fn has_let_go(&self) -> bool {
        // SAFETY: these calls need no lock.
        unsafe {
            let own = (self.this_thread)();
            (self.is_initialised)() != 0 && !own.is_null() && own != (self.running_thread)()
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
