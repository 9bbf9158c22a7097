//! A program, and the state of its build for each device.

mod building;
mod compiler;
mod constructors;
mod debugging;
mod kernels;
mod saving;
mod text;
mod variables;

use std::sync::{Arc, Weak};

use clc_spirv::{Il, Specialisations};
use system::fork_gate;

pub use clc_frontend::{BinaryError, Program as Binary, ProgramKind as BinaryKind};

use crate::handles::{Identity, Kind, Object};
use crate::kernel::{Codes, DeviceCode};
use crate::object_lock::{INNER, ObjectGuard, ObjectLock};
use crate::orphans::Users;
use crate::{Context, Device, Devices, KernelError};
pub use building::{BuildError, Header};
pub(crate) use constructors::Constructors;
pub(crate) use debugging::remove_texts;
use kernels::Kernels;
pub use kernels::refusal_line;
pub use text::SourceText;
pub use variables::Variable;

/// Late failures are added to a log up to this length.
const MAX_LOG_BYTES: usize = 1 << 20;
/// What a released program counts as, with its IR and its machine code, while launches keep it alive.
const NOMINAL_BYTES: usize = 1 << 20;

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
    kernels: Option<Arc<Kernels>>,
}

impl Build {
    /// Of the program's `global` variables.
    pub fn variable_bytes(&self) -> usize {
        self.kernels.as_ref().map_or(0, |kernels| kernels.variable_bytes)
    }

    pub fn has_constructors(&self) -> bool {
        self.binary
            .as_ref()
            .and_then(Binary::module)
            .is_some_and(|module| module.kernels.iter().any(|kernel| kernel.is_constructor))
    }
}

enum ProgramOrigin {
    Source(SourceText),
    Il(Arc<Il>),
    /// One for each device.
    Binaries(Vec<Binary>),
    Linker,
}

/// Each kernel object has one. A program cannot be built again while any is alive.
pub(crate) type Attachment = Arc<()>;

struct ProgramState {
    /// One for each device.
    builds: Vec<Build>,
    attachment: Weak<()>,
    /// For the builds to come.
    specialisations: Specialisations,
    /// The `fork_gate::generation` that last looked at it.
    generation: u64,
}

pub struct Program {
    identity: Identity,
    origin: ProgramOrigin,
    state: ObjectLock<ProgramState>,
    users: Users,
    pub devices: Devices,
    pub context: Arc<Context>,
}

impl Program {
    pub fn from_source(context: Arc<Context>, source: SourceText) -> Arc<Self> {
        Self::new(context.devices().clone(), context, ProgramOrigin::Source(source))
    }

    pub fn from_il(context: Arc<Context>, il: Il) -> Arc<Self> {
        Self::new(context.devices().clone(), context, ProgramOrigin::Il(Arc::new(il)))
    }

    /// Takes one binary for each device.
    pub fn from_binaries(context: Arc<Context>, devices: Devices, binaries: Vec<Binary>) -> Arc<Self> {
        Self::new(devices, context, ProgramOrigin::Binaries(binaries))
    }

    fn new(devices: Devices, context: Arc<Context>, origin: ProgramOrigin) -> Arc<Self> {
        let builds =
            (0..devices.len()).map(|device| Build { binary: origin.binary(device), ..Build::default() }).collect();
        let state = INNER.protect(ProgramState {
            builds,
            attachment: Weak::new(),
            specialisations: Specialisations::new(),
            generation: fork_gate::generation(),
        });
        Arc::new(Self { identity: Identity::default(), origin, state, users: Users::default(), devices, context })
    }

    fn state(&self) -> ObjectGuard<'_, ProgramState> {
        let mut state = self.state.lock();
        state.enter_generation(fork_gate::generation(), &self.origin);
        state
    }

    /// Reads a binary that the application has kept.
    pub fn load_binary(bytes: &[u8]) -> Result<Binary, BinaryError> {
        compiler::in_compiler(|| Binary::from_binary(bytes))
    }

    pub fn source(&self) -> Option<&[u8]> {
        match &self.origin {
            ProgramOrigin::Source(source) => Some(source.bytes()),
            ProgramOrigin::Il(_) | ProgramOrigin::Binaries(_) | ProgramOrigin::Linker => None,
        }
    }

    pub fn il(&self) -> Option<&Il> {
        if let ProgramOrigin::Il(il) = &self.origin { Some(il) } else { None }
    }

    /// Of the source or the module that it was made from.
    pub(crate) fn origin_bytes(&self) -> usize {
        self.source().map_or(0, <[u8]>::len) + self.il().map_or(0, Il::size)
    }

    /// Sets a specialisation constant for later builds.
    pub fn specialise(&self, number: u32, bits: u64) {
        self.state().specialisations.insert(number, bits);
    }

    pub fn device_index(&self, device: &Arc<Device>) -> Option<usize> {
        self.devices.index_of(device)
    }

    /// The indices of the device and of its ancestors, nearest first, as far as they are the program's.
    pub(crate) fn lineage(&self, device: &Arc<Device>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(device), |device| device.parent()).filter_map(|device| self.device_index(device))
    }

    /// For each device. A sub-device that has no build of its own uses its parent's.
    fn builds<'a>(&'a self, state: &'a ProgramState) -> impl Iterator<Item = &'a Build> + Clone {
        (0..self.devices.len()).map(|device| self.build_in(state, device))
    }

    fn build_in<'a>(&self, state: &'a ProgramState, device: usize) -> &'a Build {
        let mut builds = self.lineage(&self.devices[device]).map(|index| &state.builds[index]);
        builds.find(|build| build.status != BuildStatus::None).unwrap_or(&state.builds[device])
    }

    /// The state for the device with this index.
    pub fn build_for(&self, device: usize) -> Build {
        self.build_in(&self.state(), device).clone()
    }

    /// Of the kernels that every executable has. `None` if there is no executable.
    pub fn kernel_names(&self) -> Option<Vec<String>> {
        let state = self.state();
        let mut executables = state.builds.iter().filter_map(|build| build.kernels.as_ref());
        let first = executables.next()?;
        let names = first.names.iter().filter(|name| executables.clone().all(|kernels| kernels.has(name)));
        Some(names.map(|name| name.to_string()).collect())
    }

    pub(crate) fn attach_kernel(&self, name: &str) -> Result<(Codes, Attachment), KernelError> {
        let mut state = self.state();
        let executables = self.builds(&state).filter(|build| build.kernels.is_some()).count();
        if executables == 0 || state.is_building() {
            return Err(KernelError::NotBuilt);
        }
        let all = Vec::from_iter(self.builds(&state).map(|build| build.kernels.clone()));
        let attachment = state.attachment.upgrade().unwrap_or_default();
        state.attachment = Arc::downgrade(&attachment);
        drop(state);
        let find = |(device, kernels): (usize, Option<Arc<Kernels>>)| {
            let found = kernels.and_then(|kernels| kernels.find(name)).transpose();
            found.inspect_err(|log| self.append_to_log(device, log)).map_err(KernelError::NotTranslated)
        };
        let codes: Codes = all.into_iter().enumerate().map(find).collect::<Result<_, _>>()?;
        let kinds =
            |kernel: &DeviceCode| kernel.declaration().parameters.iter().map(|parameter| parameter.kind).collect();
        let signatures: Vec<Vec<_>> = codes.iter().flatten().map(|kernel| kinds(kernel)).collect();
        let first = signatures.first().ok_or(KernelError::NoSuchKernel)?;
        if signatures.len() != executables || signatures.iter().any(|signature| signature != first) {
            return Err(KernelError::DefinitionsDiffer);
        }
        Ok((codes, attachment))
    }

    pub(crate) fn append_to_log(&self, device: usize, text: &str) {
        let log = &mut self.state.lock().builds[device].log;
        if log.len() < MAX_LOG_BYTES && !log.ends_with(text) {
            log.push_str(text);
        }
    }
}

impl ProgramOrigin {
    fn binary(&self, device: usize) -> Option<Binary> {
        match self {
            Self::Binaries(binaries) => binaries.get(device).cloned(),
            Self::Source(_) | Self::Il(_) | Self::Linker => None,
        }
    }
}

impl ProgramState {
    /// A `fork` that could not wait for a build leaves the child without the thread that would have ended it.
    fn enter_generation(&mut self, generation: u64, origin: &ProgramOrigin) {
        if std::mem::replace(&mut self.generation, generation) != generation {
            for (device, build) in self.builds.iter_mut().enumerate() {
                if build.status == BuildStatus::InProgress {
                    *build = Build { binary: origin.binary(device), ..Build::default() };
                }
            }
        }
    }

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

    fn referenced(&self) {
        self.users.join();
    }

    fn abandoned(&self, _dies_now: bool) {
        self.users.leave(|| NOMINAL_BYTES + self.origin_bytes());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_build_is_not_in_progress_in_a_child() {
        let builds =
            [BuildStatus::InProgress, BuildStatus::Succeeded].map(|status| Build { status, ..Build::default() });
        let mut state = ProgramState {
            builds: builds.into(),
            attachment: Weak::new(),
            specialisations: Specialisations::new(),
            generation: 0,
        };
        state.enter_generation(0, &ProgramOrigin::Linker);
        assert!(state.is_building());
        state.enter_generation(1, &ProgramOrigin::Linker);
        assert_eq!([state.builds[0].status, state.builds[1].status], [BuildStatus::None, BuildStatus::Succeeded]);
    }
}
