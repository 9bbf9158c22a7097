//! The list through which gdb and lldb learn of generated code. They find it, and the function, by their names.

use std::ptr::null_mut;
use std::sync::atomic::{AtomicU32, Ordering};

const ADDED: u32 = 1;
const REMOVED: u32 = 2;

#[repr(C)]
struct Entry {
    next: *mut Entry,
    previous: *mut Entry,
    file: *const u8,
    file_bytes: u64,
}

#[repr(C)]
struct Descriptor {
    version: u32,
    action: u32,
    changed: *mut Entry,
    first: *mut Entry,
}

// SAFETY: each library that generates code has its own of these two, and the driver's link binds it to its own.
#[unsafe(export_name = "__jit_debug_descriptor")]
static mut DESCRIPTOR: Descriptor = Descriptor { version: 1, action: 0, changed: null_mut(), first: null_mut() };

/// A debugger has a breakpoint here.
// SAFETY: as above.
#[unsafe(export_name = "__jit_debug_register_code")]
#[inline(never)]
extern "C" fn tell_debugger() {
    // SAFETY: it only reads, under the lock. The read keeps the call, and keeps it apart from other empty functions.
    unsafe { (&raw const DESCRIPTOR.action).read_volatile() };
}

/// Guards the descriptor and every entry. It names the holder's process, so that a child of `fork` can take it over.
struct Lock;

static HOLDER: AtomicU32 = AtomicU32::new(0);

impl Lock {
    fn take() -> Self {
        let process = std::process::id();
        while HOLDER.swap(process, Ordering::Acquire) == process {
            std::thread::yield_now();
        }
        Self
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        HOLDER.store(0, Ordering::Release);
    }
}

pub(crate) struct Registration {
    entry: *mut Entry,
    _file: Vec<u8>,
}

// SAFETY: the entry is touched only under the lock.
unsafe impl Send for Registration {}
// SAFETY: a reference gives access to nothing.
unsafe impl Sync for Registration {}

impl Registration {
    pub(super) fn new(file: Vec<u8>) -> Self {
        let _lock = Lock::take();
        // SAFETY: the lock is held, and the list has only live entries.
        unsafe {
            let entry = Entry {
                next: DESCRIPTOR.first,
                previous: null_mut(),
                file: file.as_ptr(),
                file_bytes: file.len() as u64,
            };
            let entry = Box::into_raw(Box::new(entry));
            if let Some(next) = DESCRIPTOR.first.as_mut() {
                next.previous = entry;
            }
            (DESCRIPTOR.first, DESCRIPTOR.changed, DESCRIPTOR.action) = (entry, entry, ADDED);
            tell_debugger();
            Self { entry, _file: file }
        }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let _lock = Lock::take();
        // SAFETY: the lock is held, the list has only live entries, and this one came from a box.
        unsafe {
            let Entry { next, previous, .. } = *self.entry;
            match previous.as_mut() {
                Some(previous) => previous.next = next,
                None => DESCRIPTOR.first = next,
            }
            if let Some(next) = next.as_mut() {
                next.previous = previous;
            }
            (DESCRIPTOR.changed, DESCRIPTOR.action) = (self.entry, REMOVED);
            tell_debugger();
            drop(Box::from_raw(self.entry));
        }
    }
}
