//! The table of every object that the application can name, with the application's count of references.
//!
//! The table owns an object while that count is above zero. After that it only watches: the handle works for as long as
//! other objects or commands hold the object, and goes stale when it is dropped. No object is dropped under the table's
//! lock.

mod cells;

use std::any::Any;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, Weak};

use slotmap::{DefaultKey, SlotMap};

use crate::{Context, leaks};
use cells::Cells;

/// The address that the application knows an object by. Any value is safe to pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Handle(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    Device,
    Context,
    Queue,
    Memory,
    Sampler,
    Program,
    Kernel,
    Event,
}

impl Kind {
    pub const COUNT: usize = Self::Event as usize + 1;

    pub fn name(self) -> &'static str {
        match self {
            Self::Device => "device",
            Self::Context => "context",
            Self::Queue => "command queue",
            Self::Memory => "memory object",
            Self::Sampler => "sampler",
            Self::Program => "program",
            Self::Kernel => "kernel",
            Self::Event => "event",
        }
    }
}

pub trait Object: Any + Send + Sync {
    fn kind() -> Kind
    where
        Self: Sized;

    fn identity(&self) -> &Identity;

    /// The context that it was made in.
    fn owner(&self) -> Option<&Arc<Context>>;

    /// The objects that it keeps alive.
    fn holds(&self) -> Vec<Handle> {
        self.owner().map(|context| context.handle()).into_iter().collect()
    }

    /// The application has its first reference, or has one again. Called under the table's lock.
    fn referenced(&self) {}

    /// The application has released its last reference. `dies_now` says that nothing else holds the object.
    fn abandoned(&self, _dies_now: bool) {}

    /// Null until the object is published.
    fn handle(&self) -> Handle {
        Handle(self.identity().0.load(Relaxed))
    }
}

/// An object's place in the table, which it gives up when it is dropped.
#[derive(Default)]
pub struct Identity(AtomicUsize);

impl Drop for Identity {
    fn drop(&mut self) {
        let handle = Handle(*self.0.get_mut());
        if handle != Handle::default() {
            leaks::deleted(handle);
            table().remove(handle);
        }
    }
}

/// Why a handle was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Invalid {
    /// It never was a handle.
    Unknown,
    Deleted,
    /// The application has no reference left to release.
    OverReleased,
    OtherKind(Kind),
    /// The count has reached the most that a query can report.
    TooManyReferences,
}

struct Entry {
    kind: Kind,
    references: u32,
    object: Weak<dyn Object>,
    /// Present while there are references.
    owned: Option<Arc<dyn Object>>,
}

#[derive(Default)]
pub(crate) struct Table {
    cells: Cells,
    /// A key is kept only in its cell, which forgets it with the entry, so it does no harm when generations wrap.
    entries: SlotMap<DefaultKey, Entry>,
    counts: [u64; Kind::COUNT],
}

#[inline]
pub(crate) fn table() -> MutexGuard<'static, Table> {
    static TABLE: LazyLock<Mutex<Table>> = LazyLock::new(Mutex::default);
    crate::sync::lock(&TABLE)
}

impl Table {
    fn remove(&mut self, handle: Handle) {
        if let Some(entry) = self.cells.release(handle).and_then(|key| self.entries.remove(key)) {
            self.counts[entry.kind as usize] -= 1;
        }
    }

    #[inline]
    fn entry(&mut self, handle: Handle, kind: Kind) -> Result<&mut Entry, Invalid> {
        let key = self.cells.key(handle).ok_or(Invalid::Unknown)?;
        let entry = self.entries.get_mut(key).ok_or(Invalid::Deleted)?;
        if entry.kind == kind { Ok(entry) } else { Err(Invalid::OtherKind(entry.kind)) }
    }
}

/// Sets the word that every handle points at. Call it before the first `publish`.
pub(crate) fn set_header(header: usize) {
    table().cells.header = header;
}

/// Gives a new object its handle, and the application one reference.
pub fn publish<T: Object>(object: Arc<T>) -> Handle {
    let mut table = table();
    let weak = Arc::downgrade(&object);
    let key = table.entries.insert(Entry { kind: T::kind(), references: 1, object: weak, owned: None });
    let handle = table.cells.take(key);
    object.identity().0.store(handle.0, Relaxed);
    object.referenced();
    table.counts[T::kind() as usize] += 1;
    table.entries[key].owned = Some(object);
    drop(table);
    leaks::created(handle, T::kind());
    handle
}

pub fn get<T: Object>(handle: Handle) -> Result<Arc<T>, Invalid> {
    let object = table().entry(handle, T::kind())?.object.upgrade();
    let object: Arc<dyn Any + Send + Sync> = object.ok_or(Invalid::Deleted)?;
    object.downcast().map_err(|_| Invalid::Unknown)
}

/// The object of any kind that a handle names.
pub(crate) fn any(handle: Handle) -> Option<Arc<dyn Object>> {
    let table = table();
    table.entries.get(table.cells.key(handle)?)?.object.upgrade()
}

pub fn references(handle: Handle, kind: Kind) -> Result<u32, Invalid> {
    Ok(table().entry(handle, kind)?.references)
}

pub fn retain(handle: Handle, kind: Kind) -> Result<(), Invalid> {
    let mut table = table();
    let entry = table.entry(handle, kind)?;
    if entry.owned.is_none() {
        entry.owned.insert(entry.object.upgrade().ok_or(Invalid::Deleted)?).referenced();
    }
    entry.references = entry.references.checked_add(1).ok_or(Invalid::TooManyReferences)?;
    drop(table);
    leaks::retained(handle);
    Ok(())
}

pub fn release(handle: Handle, kind: Kind) -> Result<(), Invalid> {
    let mut table = table();
    let entry = table.entry(handle, kind)?;
    entry.references = entry.references.checked_sub(1).ok_or(Invalid::OverReleased)?;
    let abandoned = entry.owned.take_if(|_| entry.references == 0);
    // Mostly nothing else holds the object, and retiring its handle now saves taking the lock again.
    let is_last_owner = abandoned.as_ref().is_some_and(|object| Arc::strong_count(object) == 1) && !leaks::is_on();
    if let Some(object) = abandoned.as_ref().filter(|_| is_last_owner) {
        object.identity().0.store(0, Relaxed);
        table.remove(handle);
    }
    drop(table);
    leaks::released(handle);
    if let Some(object) = abandoned {
        object.abandoned(is_last_owner);
    }
    Ok(())
}

/// The context that a handle of any kind names or belongs to.
pub fn context_of(handle: Handle) -> Option<Arc<Context>> {
    let object = any(handle)?;
    object.owner().cloned().or_else(|| (object as Arc<dyn Any + Send + Sync>).downcast().ok())
}

/// How many objects of each kind are alive, whoever holds them. The root device is not counted.
pub fn live_counts() -> [u64; Kind::COUNT] {
    crate::Device::root();
    let mut counts = table().counts;
    counts[Kind::Device as usize] -= 1;
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_of_references_stops_at_its_end() {
        let handle = publish(Context::new(crate::Devices::default(), Vec::new(), None));
        table().entry(handle, Kind::Context).unwrap().references = u32::MAX - 1;
        assert_eq!([(); 2].map(|()| retain(handle, Kind::Context)), [Ok(()), Err(Invalid::TooManyReferences)]);
        assert_eq!(release(handle, Kind::Context), Ok(()));
        assert_eq!(references(handle, Kind::Context), Ok(u32::MAX - 1));
    }
}
