//! The processor as a device, and its partitions.

use std::sync::{Arc, LazyLock};

use crate::handles::{self, Handle, Identity, Kind, Object};
use crate::{Context, settings, system};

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
        static ROOT: LazyLock<Arc<Device>> = LazyLock::new(|| {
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
