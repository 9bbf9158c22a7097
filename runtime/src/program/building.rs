//! Building, compiling and linking. Each runs in the call, and once for all devices that have the same input.

use std::sync::Arc;

pub use clc_frontend::SourceFile as Header;
use clc_frontend::{CompileOptions, LinkOptions, Outcome};
use clc_spirv::Il;

use super::compiler::in_compiler;
use super::{Binary, BinaryKind, Build, BuildStatus, Kernels, Program, ProgramOrigin};
use crate::{Context, Device, Devices, leaks, profile, settings};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BuildError {
    /// Nothing was tried, for this reason.
    Refused(&'static str),
    /// With the complaint.
    Options(String),
    /// With the log.
    Failed(String),
}

impl Program {
    /// `devices` are indices, as in the rest of this file.
    pub fn build(&self, devices: &[usize], options: &str) -> Result<(), BuildError> {
        match &self.origin {
            ProgramOrigin::Source(source) => {
                super::saving::save(source.bytes(), options, &[]);
                self.translate(devices, options, |_, parsed| source.translate(|text| clc_frontend::build(text, parsed)))
            }
            ProgramOrigin::Il(il) => self.translate_il(il, devices, options, BinaryKind::Executable),
            ProgramOrigin::Binaries(binaries) => {
                self.translate(devices, options, |device, parsed| binaries[device].build(parsed))
            }
            ProgramOrigin::Linker => Err(BuildError::Refused("the program was made by the linker")),
        }
    }

    pub fn compile(&self, devices: &[usize], options: &str, headers: &[Header]) -> Result<(), BuildError> {
        if let ProgramOrigin::Il(il) = &self.origin {
            return self.translate_il(il, devices, options, BinaryKind::Object);
        }
        let ProgramOrigin::Source(source) = &self.origin else {
            return Err(BuildError::Refused("the program has no source"));
        };
        super::saving::save(source.bytes(), options, headers);
        self.translate(devices, options, |_, parsed| {
            source.translate(|text| clc_frontend::compile(text, headers, parsed))
        })
    }

    fn translate_il(&self, il: &Arc<Il>, devices: &[usize], options: &str, kind: BinaryKind) -> Result<(), BuildError> {
        super::saving::save_module(il, options);
        let specialisations = self.state().specialisations.clone();
        self.translate(devices, options, |_, parsed| clc_frontend::from_il(il, &specialisations, parsed, kind))
    }

    fn translate(
        &self,
        devices: &[usize],
        options: &str,
        front_end: impl Fn(usize, &CompileOptions) -> Outcome,
    ) -> Result<(), BuildError> {
        in_compiler(|| {
            self.begin(devices, options)?;
            let mut parsed = CompileOptions::parse(options).and_then(|parsed| parsed.for_device(settings().version));
            parsed.iter_mut().for_each(|parsed| parsed.debugs_all = settings().debugs_all);
            let make = |device| match &parsed {
                Ok(parsed) => make_build(options, || front_end(device, parsed)),
                Err(error) => failed_build(options, format!("{error}\n")),
            };
            let outcome = self.make_builds(devices, |device| Vec::from_iter(self.origin.binary(device)), make);
            parsed.map_err(|error| BuildError::Options(error.to_string())).and(outcome)
        })
    }

    fn begin(&self, devices: &[usize], options: &str) -> Result<(), BuildError> {
        let mut state = self.state();
        if state.attachment.strong_count() > 0 {
            return Err(BuildError::Refused("the program has kernel objects"));
        }
        if devices.iter().any(|&device| state.builds[device].status == BuildStatus::InProgress) {
            return Err(BuildError::Refused("another build of the program is in progress"));
        }
        for &device in devices {
            let binary = self.origin.binary(device);
            state.builds[device] =
                Build { status: BuildStatus::InProgress, options: options.into(), binary, ..Build::default() };
        }
        Ok(())
    }

    /// Calls `make` for each device whose `inputs` differ from those of the one before.
    fn make_builds(
        &self,
        devices: &[usize],
        inputs: impl Fn(usize) -> Vec<Binary>,
        make: impl Fn(usize) -> Build,
    ) -> Result<(), BuildError> {
        let mut outcome = Ok(());
        let same_inputs =
            |&a: &usize, &b: &usize| inputs(a).iter().map(Binary::binary).eq(inputs(b).iter().map(Binary::binary));
        for alike in devices.chunk_by(same_inputs) {
            let mut build = profile::building(|| make(alike[0]));
            if build.status == BuildStatus::Failed {
                outcome = Err(BuildError::Failed(build.log.clone()));
                build.binary = self.origin.binary(alike[0]);
            }
            let mut state = self.state();
            alike.iter().for_each(|&device| state.builds[device] = build.clone());
        }
        leaks::rebuilt(self);
        outcome
    }

    /// A program comes back even if linking fails, for its log.
    pub fn link(
        context: Arc<Context>,
        devices: Devices,
        inputs: &[Arc<Self>],
        options: &str,
    ) -> Result<(Arc<Self>, Result<(), BuildError>), BuildError> {
        let mut parsed =
            in_compiler(|| LinkOptions::parse(options)).map_err(|error| BuildError::Options(error.to_string()))?;
        parsed.debugs_all = settings().debugs_all;
        let objects = devices.iter().map(|device| objects_for(device, inputs)).collect::<Result<Vec<_>, _>>()?;
        let linkable: Vec<usize> = (0..devices.len()).filter(|&device| !objects[device].is_empty()).collect();
        if linkable.is_empty() {
            return Err(BuildError::Refused("no input is a compiled object or a library"));
        }
        let program = Self::new(devices, context, ProgramOrigin::Linker);
        let make =
            |device: usize| make_build(options, || clc_frontend::link(&Vec::from_iter(&objects[device]), &parsed));
        let outcome = in_compiler(|| program.make_builds(&linkable, |device| objects[device].clone(), make));
        Ok((program, outcome))
    }
}

/// Every input's object or library for the device, or none at all.
fn objects_for(device: &Arc<Device>, inputs: &[Arc<Program>]) -> Result<Vec<Binary>, BuildError> {
    let builds: Vec<Build> =
        inputs.iter().filter_map(|input| Some(input.build_for(input.device_index(device)?))).collect();
    if builds.iter().any(|build| build.status == BuildStatus::InProgress) {
        return Err(BuildError::Refused("an input is still being compiled"));
    }
    let binaries = builds.into_iter().filter_map(|build| build.binary);
    let objects: Vec<Binary> = binaries.filter(|binary| binary.kind() != BinaryKind::Executable).collect();
    if objects.is_empty() || objects.len() == inputs.len() {
        Ok(objects)
    } else {
        Err(BuildError::Refused("only some of the inputs are compiled objects or libraries"))
    }
}

fn make_build(options: &str, front_end: impl FnOnce() -> Outcome) -> Build {
    let Outcome { product, mut log } = front_end();
    let Some(binary) = product else { return failed_build(options, log) };
    binary.module().inspect(|module| super::debugging::write(module));
    let kernels = match binary.module().map(|module| Kernels::of(module, &mut log)) {
        Some(None) => return failed_build(options, log),
        kernels => kernels.flatten().or_else(|| binary.deferred().map(Kernels::deferred)).map(Arc::new),
    };
    Build { status: BuildStatus::Succeeded, options: options.into(), log, binary: Some(binary), kernels }
}

fn failed_build(options: &str, log: String) -> Build {
    Build { status: BuildStatus::Failed, options: options.into(), log, ..Build::default() }
}
