//! Buffers, sub-buffers and images. The host and the device share their bytes.

mod image;
mod mappings;
mod storage;
mod taints;

use std::sync::Arc;

use crate::handles::{Handle, Identity, Kind, Object};
use crate::object_lock::{INNER, ObjectLock};
use crate::orphans::Users;
use crate::{Context, leaks, mistakes, sync};
use image::Descriptor;
pub use image::{ChannelOrder, ChannelType, Image, ImageFormat};
pub(crate) use mappings::Mappings;
pub(crate) use storage::Storage;
pub use storage::{ALIGNMENT, OutOfMemory, allocated_bytes};
use taints::Taints;

/// Where a memory object's bytes are.
pub struct Backing {
    address: usize,
    bytes: usize,
    owner: Owner,
}

enum Owner {
    Driver {
        _storage: Storage,
        is_unset: bool,
    },
    /// Shared virtual memory, which the checks may keep from being used again.
    Shared {
        _storage: Arc<Storage>,
    },
    Application,
    Parent(Arc<Memory>),
}

impl Backing {
    /// The bytes are zero.
    pub fn allocate(bytes: usize) -> Result<Self, OutOfMemory> {
        let storage = Storage::new(bytes, false)?;
        Ok(Self { address: storage.address, bytes, owner: Owner::Driver { _storage: storage, is_unset: true } })
    }

    /// Copies on this thread.
    pub fn copy_of(contents: &[u8]) -> Result<Self, OutOfMemory> {
        let storage = Storage::copy_of(contents)?;
        Ok(Self {
            address: storage.address,
            bytes: contents.len(),
            owner: Owner::Driver { _storage: storage, is_unset: false },
        })
    }

    /// # Safety
    /// The bytes at `address` stay valid until the memory object is deleted.
    pub unsafe fn of_application(address: usize, bytes: usize) -> Self {
        Self { address, bytes, owner: Owner::Application }
    }

    /// `address` and the bytes after it lie in the storage.
    pub(crate) fn shared(storage: Arc<Storage>, address: usize, bytes: usize) -> Self {
        Self { address, bytes, owner: Owner::Shared { _storage: storage } }
    }

    /// `None` if the parent ends too soon.
    pub fn within(parent: Arc<Memory>, offset: usize, bytes: usize) -> Option<Self> {
        parent.contains(offset, bytes).then(|| Self {
            address: parent.address() + offset,
            bytes,
            owner: Owner::Parent(parent),
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct MemoryFlags {
    /// As the queries report them.
    pub bits: u64,
    pub kernels_only_read: bool,
    /// It was made with a list of properties, which can only be empty.
    pub has_properties: bool,
}

type Destructor = Box<dyn FnOnce() + Send>;

#[derive(Default)]
struct MemoryState {
    mappings: Mappings<()>,
    destructors: Vec<Destructor>,
}

pub struct Memory {
    identity: Identity,
    pub flags: MemoryFlags,
    pub image: Option<Image>,
    descriptor: Descriptor,
    state: ObjectLock<MemoryState>,
    backing: Backing,
    /// Of a buffer that has no parent.
    taints: Option<Box<Taints>>,
    /// Of its bytes, if they are not a parent's. It is dropped after them.
    users: Users,
    pub context: Arc<Context>,
}

impl Memory {
    pub fn new(context: Arc<Context>, flags: MemoryFlags, backing: Backing, image: Option<Image>) -> Arc<Self> {
        assert!(image.is_none_or(|image| image.fits_in(backing.bytes)));
        let (identity, users) = Default::default();
        let state = INNER.protect(MemoryState::default());
        let descriptor = image.as_ref().map(|image| Descriptor::new(image, backing.address)).unwrap_or_default();
        let taints = match &backing.owner {
            // What kernels write to an image is not followed.
            Owner::Parent(parent) if image.is_some() => {
                parent.count_as_set(backing.address, backing.bytes);
                None
            }
            Owner::Driver { is_unset, .. } if image.is_none() => Taints::new(backing.bytes, *is_unset),
            Owner::Application if image.is_none() => Taints::new(backing.bytes, false),
            // What the host writes to shared memory cannot be seen.
            Owner::Parent(_) | Owner::Driver { .. } | Owner::Shared { .. } | Owner::Application => None,
        };
        if matches!(backing.owner, Owner::Application) {
            mistakes::lend(backing.address..backing.address + backing.bytes);
        }
        Arc::new(Self { identity, flags, image, descriptor, state, backing, taints, users, context })
    }

    pub fn address(&self) -> usize {
        self.backing.address
    }

    pub fn bytes(&self) -> usize {
        self.backing.bytes
    }

    pub fn contains(&self, offset: usize, bytes: usize) -> bool {
        offset.checked_add(bytes).is_some_and(|end| end <= self.bytes())
    }

    /// The buffer that a sub-buffer, or an image made from a buffer, lies in.
    pub fn parent(&self) -> Option<&Arc<Self>> {
        match &self.backing.owner {
            Owner::Parent(parent) => Some(parent),
            Owner::Driver { .. } | Owner::Shared { .. } | Owner::Application => None,
        }
    }

    pub(crate) fn is_shared(&self) -> bool {
        matches!(self.backing.owner, Owner::Shared { .. })
    }

    #[inline]
    pub(crate) fn root(&self) -> &Self {
        self.parent().map_or(self, |parent| parent.root())
    }

    /// What deleting it gives back. The application may free its own bytes in a destructor.
    fn freed_bytes(&self) -> usize {
        let frees = matches!(self.backing.owner, Owner::Driver { .. } | Owner::Shared { .. })
            || !self.state.lock().destructors.is_empty();
        if frees { self.bytes() } else { 0 }
    }

    /// What a kernel gets for an image: the address of its descriptor, and its format.
    pub(crate) fn image_argument(&self) -> [u64; 2] {
        [
            std::ptr::from_ref(&self.descriptor).expose_provenance() as u64,
            self.image.as_ref().map_or(0, Image::format_lane),
        ]
    }

    /// Destructors run newest first, before the bytes are freed, on the thread that lets go of the object last.
    pub fn add_destructor(&self, destructor: Destructor) {
        self.state.lock().destructors.push(destructor);
    }

    /// Records a mapping, and returns its address.
    pub fn open_mapping(&self, offset: usize) -> usize {
        let address = self.address() + offset;
        self.state.lock().mappings.open(address, ());
        leaks::mapped(self.handle(), address);
        address
    }

    /// False if no mapping has that address.
    pub fn close_mapping(&self, address: usize) -> bool {
        leaks::unmapped(self.handle(), address);
        self.state.lock().mappings.close(address)
    }

    pub fn open_mappings(&self) -> usize {
        self.state.lock().mappings.len()
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if matches!(self.backing.owner, Owner::Application) {
            mistakes::take_back(self.address()..self.address() + self.bytes());
        }
        while let Some(destructor) = self.state.get_mut().destructors.pop() {
            sync::as_callback(destructor);
        }
    }
}

impl Object for Memory {
    fn kind() -> Kind {
        Kind::Memory
    }

    fn identity(&self) -> &Identity {
        &self.identity
    }

    fn owner(&self) -> Option<&Arc<Context>> {
        Some(&self.context)
    }

    fn referenced(&self) {
        self.root().users.join();
    }

    fn abandoned(&self, dies_now: bool) {
        if dies_now && self.parent().is_none() {
            return;
        }
        let root = self.root();
        root.users.leave(|| root.freed_bytes());
    }

    fn holds(&self) -> Vec<Handle> {
        self.parent().map(|parent| parent.handle()).into_iter().chain([self.context.handle()]).collect()
    }
}
