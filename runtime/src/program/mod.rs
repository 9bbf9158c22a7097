//! A program, and the state of its build for each device.

mod building;

use std::sync::{Arc, Weak};

pub use clc_frontend::{BinaryError, Program as Binary, ProgramKind as BinaryKind};

use crate::handles::{Identity, Kind, Object};
use crate::kernel::{Codes, DeviceCode};
use crate::object_lock::{INNER, ObjectLock};
use crate::{Context, Device, KernelError};
pub use building::{BuildError, Header};

/// Late failures are added to a log up to this length.
const MAX_LOG_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BuildStatus {
    #[default]
    None,
    InProgress,
    Failed,
    Succeeded,
}

/// A program's state for one device.
#[derive(Clone, Default)]
pub struct Build {
    pub status: BuildStatus,
    pub options: String,
    pub log: String,
    pub binary: Option<Binary>,
    /// Present when it is an executable.
    kernels: Option<Arc<[Arc<DeviceCode>]>>,
}

enum Origin {
    Source(Vec<u8>),
    /// One for each device.
    Binaries(Vec<Binary>),
    Linker,
}

/// Each kernel object has one. A program cannot be built again while any is alive.
pub(crate) type Attachment = Arc<()>;

struct State {
    /// One for each device.
    builds: Vec<Build>,
    attachment: Weak<()>,
}

pub struct Program {
    identity: Identity,
    origin: Origin,
    state: ObjectLock<State>,
    pub devices: Vec<Arc<Device>>,
    pub context: Arc<Context>,
}

impl Program {
    pub fn from_source(context: Arc<Context>, source: Vec<u8>) -> Arc<Self> {
        Self::new(context.devices().to_vec(), context, Origin::Source(source))
    }

    /// Takes one binary for each device.
    pub fn from_binaries(context: Arc<Context>, devices: Vec<Arc<Device>>, binaries: Vec<Binary>) -> Arc<Self> {
        Self::new(devices, context, Origin::Binaries(binaries))
    }

    fn new(devices: Vec<Arc<Device>>, context: Arc<Context>, origin: Origin) -> Arc<Self> {
        let builds =
            (0..devices.len()).map(|device| Build { binary: origin.binary(device), ..Build::default() }).collect();
        let state = INNER.protect(State { builds, attachment: Weak::new() });
        Arc::new(Self { identity: Identity::default(), origin, state, devices, context })
    }

    pub fn source(&self) -> Option<&[u8]> {
        match &self.origin {
            Origin::Source(source) => Some(source),
            Origin::Binaries(_) | Origin::Linker => None,
        }
    }

    pub fn device_index(&self, device: &Arc<Device>) -> Option<usize> {
        self.devices.iter().position(|own| Arc::ptr_eq(own, device))
    }

    /// The indices of the device and of its ancestors, nearest first, as far as they are the program's.
    pub(crate) fn lineage(&self, device: &Arc<Device>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(device), |device| device.parent()).filter_map(|device| self.device_index(device))
    }

    /// For each device. A sub-device that has no build of its own uses its parent's.
    fn builds<'a>(&'a self, state: &'a State) -> impl Iterator<Item = &'a Build> + Clone {
        self.devices.iter().zip(&state.builds).map(|(device, own)| {
            let mut builds = self.lineage(device).map(|index| &state.builds[index]);
            builds.find(|build| build.status != BuildStatus::None).unwrap_or(own)
        })
    }

    /// The state for the device with this index.
    pub fn build_for(&self, device: usize) -> Build {
        self.builds(&self.state.lock()).nth(device).cloned().unwrap_or_default()
    }

    /// Of the kernels that every executable has. `None` if there is no executable.
    pub fn kernel_names(&self) -> Option<Vec<String>> {
        let state = self.state.lock();
        let mut executables = state.builds.iter().filter_map(|build| build.kernels.as_ref());
        let first = executables.next()?;
        let names = first.iter().map(|kernel| &kernel.code.kernel().name);
        Some(names.filter(|name| executables.clone().all(|kernels| find(kernels, name).is_some())).cloned().collect())
    }

    pub(crate) fn attach_kernel(&self, name: &str) -> Result<(Codes, Attachment), KernelError> {
        let mut state = self.state.lock();
        let executables = self.builds(&state).filter(|build| build.kernels.is_some()).count();
        if executables == 0 || state.is_building() {
            return Err(KernelError::NotBuilt);
        }
        let codes: Vec<_> = self.builds(&state).map(|build| find(build.kernels.as_ref()?, name).cloned()).collect();
        let kinds =
            |kernel: &DeviceCode| kernel.code.kernel().parameters.iter().map(|parameter| parameter.kind).collect();
        let signatures: Vec<Vec<_>> = codes.iter().flatten().map(|kernel| kinds(kernel)).collect();
        let first = signatures.first().ok_or(KernelError::NoSuchKernel)?;
        if signatures.len() != executables || signatures.iter().any(|signature| signature != first) {
            return Err(KernelError::DefinitionsDiffer);
        }
        let attachment = state.attachment.upgrade().unwrap_or_default();
        state.attachment = Arc::downgrade(&attachment);
        Ok((codes, attachment))
    }

    pub(crate) fn append_to_log(&self, device: usize, text: &str) {
        let log = &mut self.state.lock().builds[device].log;
        if log.len() < MAX_LOG_BYTES && !log.ends_with(text) {
            log.push_str(text);
        }
    }
}

fn find<'a>(kernels: &'a [Arc<DeviceCode>], name: &str) -> Option<&'a Arc<DeviceCode>> {
    kernels.iter().find(|kernel| kernel.code.kernel().name == name)
}

impl Origin {
    fn binary(&self, device: usize) -> Option<Binary> {
        match self {
            Self::Binaries(binaries) => binaries.get(device).cloned(),
            Self::Source(_) | Self::Linker => None,
        }
    }
}

impl State {
    fn is_building(&self) -> bool {
        self.builds.iter().any(|build| build.status == BuildStatus::InProgress)
    }
}

impl Object for Program {
    fn kind() -> Kind {
        Kind::Program
    }

    fn identity(&self) -> &Identity {
        &self.identity
    }

    fn owner(&self) -> Option<&Arc<Context>> {
        Some(&self.context)
    }
}
