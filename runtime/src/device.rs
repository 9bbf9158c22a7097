//! The processor as a device, and its partitions.

use std::ops::Deref;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use system::fork_gate::Lazy;

use crate::handles::{self, Handle, Identity, Kind, Object};
use crate::{Context, settings};

pub struct Device {
    identity: Identity,
    partition: Option<Partition>,
}

struct Partition {
    parent: Arc<Device>,
    threads: usize,
    properties: Vec<isize>,
}

impl Device {
    /// Every OpenCL process asks for this while it loads the driver, so it looks at nothing.
    pub fn root() -> &'static Arc<Self> {
        static ROOT: Lazy<Arc<Device>> = Lazy::new(|| {
            let root = Arc::new(Device { identity: Identity::default(), partition: None });
            handles::publish(root.clone());
            root
        });
        &ROOT
    }

    /// A device whose commands each use at most `threads` threads. `properties` are kept for the queries.
    pub fn sub_device(self: &Arc<Self>, threads: usize, properties: Vec<isize>) -> Arc<Self> {
        let partition = Partition { parent: self.clone(), threads, properties };
        Arc::new(Self { identity: Identity::default(), partition: Some(partition) })
    }

    pub fn parent(&self) -> Option<&Arc<Self>> {
        self.partition.as_ref().map(|partition| &partition.parent)
    }

    pub fn partition_properties(&self) -> &[isize] {
        self.partition.as_ref().map_or(&[], |partition| &partition.properties)
    }

    pub fn threads(&self) -> usize {
        self.partition.as_ref().map_or_else(settings::thread_count, |partition| partition.threads)
    }

    /// Less than all, since programs size their buffers by it and the host needs room too.
    pub fn global_memory_bytes() -> u64 {
        (system::memory_bytes() / 4 * 3) & !0xfff
    }

    pub fn max_allocation_bytes() -> u64 {
        let global = Self::global_memory_bytes();
        ((global / 2) & !0xfff).max(global.min(128 << 20))
    }
}

/// Sub-devices can nest to any depth, so a line of them is not dropped by recursion.
impl Drop for Device {
    fn drop(&mut self) {
        let mut partition = self.partition.take();
        while let Some(mut parent) = partition.and_then(|partition| Arc::into_inner(partition.parent)) {
            partition = parent.partition.take();
        }
    }
}

/// A list that has each device once, and finds one without a search.
#[derive(Clone, Default)]
pub struct Devices {
    list: Vec<Arc<Device>>,
    /// By address, the indices of all but the first.
    later: FxHashMap<usize, usize>,
}

impl Devices {
    #[inline]
    pub fn index_of(&self, device: &Arc<Device>) -> Option<usize> {
        let is_first = Arc::ptr_eq(self.list.first()?, device);
        if is_first { Some(0) } else { self.later.get(&Arc::as_ptr(device).addr()).copied() }
    }
}

impl FromIterator<Arc<Device>> for Devices {
    fn from_iter<I: IntoIterator<Item = Arc<Device>>>(given: I) -> Self {
        let mut devices = Self::default();
        for device in given {
            if devices.index_of(&device).is_none() {
                if !devices.is_empty() {
                    devices.later.insert(Arc::as_ptr(&device).addr(), devices.list.len());
                }
                devices.list.push(device);
            }
        }
        devices
    }
}

impl Deref for Devices {
    type Target = [Arc<Device>];

    fn deref(&self) -> &[Arc<Device>] {
        &self.list
    }
}

impl Object for Device {
    fn kind() -> Kind {
        Kind::Device
    }

    fn identity(&self) -> &Identity {
        &self.identity
    }

    fn owner(&self) -> Option<&Arc<Context>> {
        None
    }

    fn holds(&self) -> Vec<Handle> {
        self.parent().map(|parent| parent.handle()).into_iter().collect()
    }
}
