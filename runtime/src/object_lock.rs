//! The lock of an object's own state.
//!
//! A child of `fork` must find no lock taken by a thread that it lacks, and there may be millions of objects. So they
//! share a few mutexes, handed out in turn, which `fork` takes all at once. Any two objects may have the same mutex:
//! a thread must never hold two locks of one set.

use std::cell::UnsafeCell;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};

use crate::sync::lock;

const MUTEXES: usize = 64;

/// Taken before every other lock of the driver's.
pub(crate) static OUTER: LockSet = LockSet::new();
/// No other lock of the runtime's is taken under one of these, and no object is dropped.
pub(crate) static INNER: LockSet = LockSet::new();

/// On a cache line of its own.
#[repr(align(64))]
struct Shared(Mutex<()>);

pub(crate) struct LockSet {
    mutexes: [Shared; MUTEXES],
    next: AtomicUsize,
}

pub(crate) type WholeSet = [MutexGuard<'static, ()>; MUTEXES];

impl LockSet {
    const fn new() -> Self {
        Self { mutexes: [const { Shared(Mutex::new(())) }; MUTEXES], next: AtomicUsize::new(0) }
    }

    pub(crate) fn protect<T>(&'static self, value: T) -> ObjectLock<T> {
        ObjectLock { mutex: &self.mutexes[self.next.fetch_add(1, Relaxed) % MUTEXES].0, value: value.into() }
    }

    pub(crate) fn lock_all(&'static self) -> WholeSet {
        std::array::from_fn(|index| lock(&self.mutexes[index].0))
    }
}

pub(crate) struct ObjectLock<T> {
    mutex: &'static Mutex<()>,
    value: UnsafeCell<T>,
}

// SAFETY: as with a `Mutex`, only the thread that holds the mutex reaches the value.
unsafe impl<T: Send> Sync for ObjectLock<T> {}

impl<T> ObjectLock<T> {
    #[inline]
    pub(crate) fn lock(&self) -> ObjectGuard<'_, T> {
        ObjectGuard { _held: lock(self.mutex), value: &self.value }
    }

    pub(crate) fn get_mut(&mut self) -> &mut T {
        self.value.get_mut()
    }
}

pub(crate) struct ObjectGuard<'a, T> {
    _held: MutexGuard<'static, ()>,
    value: &'a UnsafeCell<T>,
}

impl<T> Deref for ObjectGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: this guard holds the value's mutex, so there is no other.
        unsafe { &*self.value.get() }
    }
}

impl<T> DerefMut for ObjectGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as in `deref`, and the guard is borrowed exclusively.
        unsafe { &mut *self.value.get() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mutexes_are_handed_out_in_turn_when_the_count_wraps() {
        static SET: LockSet = LockSet::new();
        SET.next.store(usize::MAX, Relaxed);
        let [last, first] = [(); 2].map(|()| SET.protect(()).mutex);
        assert!(std::ptr::eq(last, &SET.mutexes[MUTEXES - 1].0) && std::ptr::eq(first, &SET.mutexes[0].0));
    }
}
