//! A kernel and its current arguments. It holds its program, but none of its arguments.

use std::sync::{Arc, Weak};

use clc_backend::{ArgumentLayout, Extent, KernelCode, Resources};
use clc_ir::{AddressSpace, Module, Parameter, ParameterKind};
use smallvec::SmallVec;

use crate::handles::{Handle, Identity, Kind, Object};
use crate::object_lock::{INNER, ObjectGuard, ObjectLock};
use crate::program::{Attachment, Constructors};
use crate::work::Precedent;
use crate::{Context, Device, Memory, Program, Sampler};

pub(crate) type ArgumentBlock = SmallVec<[u8; 96]>;

/// A value for a parameter, which it suits in kind and size.
pub enum Argument<'a> {
    Bytes(&'a [u8]),
    NullPointer,
    /// Any other address, with the shared allocation that it lies in.
    Pointer(usize, Option<&'a Arc<Memory>>),
    /// A buffer or an image.
    Memory(&'a Arc<Memory>),
    Sampler(&'a Arc<Sampler>),
    /// This many bytes of local memory.
    Local(usize),
}

impl Argument<'_> {
    fn suits(&self, kind: ParameterKind) -> bool {
        match (kind, self) {
            (ParameterKind::Value { bytes } | ParameterKind::Aggregate { bytes, .. }, Self::Bytes(value)) => {
                value.len() == bytes as usize
            }
            (ParameterKind::Pointer(AddressSpace::Local), argument) => matches!(argument, Self::Local(_)),
            (ParameterKind::Pointer(_), Self::Memory(memory)) => memory.image.is_none(),
            (ParameterKind::Image(kind, _), Self::Memory(memory)) => {
                memory.image.is_some_and(|image| image.kind == kind)
            }
            (ParameterKind::Pointer(_), Self::NullPointer | Self::Pointer(..))
            | (ParameterKind::Sampler, Self::Sampler(_)) => true,
            _ => false,
        }
    }
}

#[derive(Clone)]
pub(crate) enum ArgumentState {
    Unset,
    Value,
    Memory(Weak<Memory>, Handle, Extent),
    /// With its shared allocation, unless it is the host's own memory.
    Pointer(Option<(Weak<Memory>, Handle)>, Extent),
    Sampler(Weak<Sampler>, Handle),
    Local(usize),
}

pub(crate) struct Arguments {
    /// Complete, but for the offsets of local memory.
    pub(crate) block: ArgumentBlock,
    pub(crate) settings: Vec<ArgumentState>,
    /// The application has said that the kernel reaches shared memory through pointers in memory.
    pub(crate) follows_pointers: bool,
    /// Forgotten when an argument is set.
    pub(crate) last_launch: Option<Precedent>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum KernelError {
    NotBuilt,
    NoSuchKernel,
    /// The builds for the program's devices do not agree on the kernel's parameters.
    DefinitionsDiffer,
    /// It is a SPIR-V module's, and was left until now. With the log.
    NotTranslated(String),
}

/// A kernel as built for one device.
pub(crate) struct DeviceCode {
    pub(crate) module: Arc<Module>,
    pub(crate) index: usize,
    pub(crate) layout: ArgumentLayout,
    pub(crate) resources: Resources,
    /// The reason, for a kernel that is past a limit. It can be asked about and given arguments, but not launched.
    pub(crate) code: Result<KernelCode, String>,
    pub(crate) constructors: Constructors,
}

impl DeviceCode {
    pub(crate) fn declaration(&self) -> &clc_ir::Kernel {
        &self.module.kernels[self.index]
    }
}

/// For each of the program's devices; `None` where it is not built.
pub(crate) type Codes = Vec<Option<Arc<DeviceCode>>>;

pub struct Kernel {
    identity: Identity,
    codes: Codes,
    /// Any of `codes`, for what they have in common.
    common: Arc<DeviceCode>,
    arguments: ObjectLock<Arguments>,
    attachment: Attachment,
    pub program: Arc<Program>,
}

impl Kernel {
    pub fn new(program: Arc<Program>, name: &str) -> Result<Arc<Self>, KernelError> {
        let (codes, attachment) = program.attach_kernel(name)?;
        let common = codes.iter().flatten().next().ok_or(KernelError::NoSuchKernel)?.clone();
        let block = SmallVec::from_elem(0, common.layout.bytes);
        let settings = vec![ArgumentState::Unset; common.declaration().parameters.len()];
        let arguments = INNER.protect(Arguments { block, settings, follows_pointers: false, last_launch: None });
        Ok(Arc::new(Self { identity: Identity::default(), codes, common, arguments, attachment, program }))
    }

    /// With the arguments that this one has now.
    pub fn duplicate(&self) -> Arc<Self> {
        let arguments = {
            let Arguments { block, settings, follows_pointers, .. } = &*self.arguments();
            Arguments {
                block: block.clone(),
                settings: settings.clone(),
                follows_pointers: *follows_pointers,
                last_launch: None,
            }
        };
        Arc::new(Self {
            identity: Identity::default(),
            codes: self.codes.clone(),
            common: self.common.clone(),
            arguments: INNER.protect(arguments),
            attachment: self.attachment.clone(),
            program: self.program.clone(),
        })
    }

    pub fn first_unset_argument(&self) -> Option<usize> {
        self.arguments().settings.iter().position(|setting| matches!(setting, ArgumentState::Unset))
    }

    pub fn set_follows_pointers(&self) {
        self.arguments().follows_pointers = true;
    }

    pub fn declaration(&self, device: usize) -> &clc_ir::Kernel {
        self.for_device(device).declaration()
    }

    /// What a launch gets that gives no group size.
    pub fn chosen_group_size(&self, device: usize, global: [u64; 3]) -> [u64; 3] {
        let chosen = || self.code(device).map_or([1; 3], |code| code.choose_group_size(global));
        self.required_group_size(device).map_or_else(chosen, |size| size.map(u64::from))
    }

    pub fn name(&self) -> &str {
        &self.common.declaration().name
    }

    /// As the application has it, where `name` is demangled.
    pub fn symbol(&self) -> &str {
        self.common.declaration().symbol()
    }

    pub fn attributes(&self) -> &str {
        &self.common.declaration().attributes
    }

    pub fn parameters(&self) -> &[Parameter] {
        &self.common.declaration().parameters
    }

    /// The place, among the program's devices, of this one or its nearest ancestor that the kernel is built for.
    pub fn device_index(&self, device: &Arc<Device>) -> Option<usize> {
        self.program.lineage(device).find(|&index| self.codes[index].is_some())
    }

    fn for_device(&self, device: usize) -> &DeviceCode {
        self.codes[device].as_ref().unwrap_or(&self.common)
    }

    pub(crate) fn code(&self, device: usize) -> Result<&KernelCode, &str> {
        self.for_device(device).code.as_ref().map_err(String::as_str)
    }

    pub(crate) fn constructors(&self, device: usize) -> &Constructors {
        &self.for_device(device).constructors
    }

    pub fn resources(&self, device: usize) -> &Resources {
        &self.for_device(device).resources
    }

    pub fn required_group_size(&self, device: usize) -> Option<[u32; 3]> {
        self.for_device(device).declaration().required_group_size
    }

    /// Of its `local` variables and its current `local` arguments.
    pub fn local_bytes(&self, device: usize) -> usize {
        self.arguments().settings.iter().fold(self.resources(device).local_bytes, |sum, setting| match setting {
            ArgumentState::Local(bytes) => sum.saturating_add(*bytes),
            _ => sum,
        })
    }

    pub(crate) fn arguments(&self) -> ObjectGuard<'_, Arguments> {
        self.arguments.lock()
    }

    pub(crate) fn offset_of(&self, parameter: usize) -> usize {
        self.common.layout.offsets[parameter]
    }

    /// Panics unless the argument suits the parameter, as a launch would take its bytes for something else.
    pub fn set_argument(&self, index: usize, argument: Argument) {
        assert!(argument.suits(self.parameters()[index].kind));
        let mut arguments = self.arguments();
        arguments.last_launch = None;
        let place = &mut arguments.block[self.offset_of(index)..];
        let mut write = |bytes: &[u8]| place[..bytes.len()].copy_from_slice(bytes);
        arguments.settings[index] = match argument {
            Argument::Bytes(bytes) => {
                write(bytes);
                ArgumentState::Value
            }
            Argument::NullPointer => {
                write(&[0; 8]);
                ArgumentState::Value
            }
            Argument::Pointer(address, memory) => {
                write(&address.to_ne_bytes());
                let extent = memory.map_or(Extent::unbounded(address as u64), |memory| {
                    let (before, read_only) = ((address - memory.address()) as u64, memory.flags.kernels_only_read);
                    Extent { start: address as u64, bytes: memory.bytes() as u64 - before, before, read_only }
                });
                ArgumentState::Pointer(memory.map(|memory| (Arc::downgrade(memory), memory.handle())), extent)
            }
            Argument::Memory(memory) => {
                let (start, bytes) = (memory.address() as u64, memory.bytes() as u64);
                match memory.image {
                    Some(_) => write(memory.image_argument().map(u64::to_ne_bytes).as_flattened()),
                    None => write(&start.to_ne_bytes()),
                }
                ArgumentState::Memory(
                    Arc::downgrade(memory),
                    memory.handle(),
                    Extent { start, bytes, before: 0, read_only: memory.flags.kernels_only_read },
                )
            }
            Argument::Sampler(sampler) => {
                write(&sampler.bits().to_ne_bytes());
                ArgumentState::Sampler(Arc::downgrade(sampler), sampler.handle())
            }
            Argument::Local(bytes) => ArgumentState::Local(bytes),
        };
    }
}

impl Object for Kernel {
    fn kind() -> Kind {
        Kind::Kernel
    }

    fn identity(&self) -> &Identity {
        &self.identity
    }

    fn owner(&self) -> Option<&Arc<Context>> {
        Some(&self.program.context)
    }

    fn holds(&self) -> Vec<Handle> {
        vec![self.program.handle()]
    }

    fn referenced(&self) {
        self.program.referenced();
    }

    fn abandoned(&self, _dies_now: bool) {
        self.program.abandoned(false);
    }
}
