//! Building, compiling and linking. Each is done, and its callback called, before the call returns.

use ferrocl_runtime::{BinaryKind, BuildError, BuildStatus, Header};

use super::prelude::*;
use super::{device, program};
use crate::abi::{ObjectCallback, Paired};

/// The devices of a list, or with no list all of `all`.
fn devices_or(all: &Devices, ids: List<Id<Device>>) -> Result<Devices> {
    if ids.is_left_out() { Ok(all.clone()) } else { device::list(ids) }
}

fn index_of(program: &Program, device: &Arc<Device>) -> Result<usize> {
    program.device_index(device).ok_or_else(|| error!(CL_INVALID_DEVICE, "the device is not one of the program's"))
}

fn device_indices(program: &Program, ids: List<Id<Device>>) -> Result<Vec<usize>> {
    devices_or(&program.devices, ids)?.iter().map(|device| index_of(program, device)).collect()
}

fn check_context(program: &Program, context: &Arc<Context>, what: &str) -> Result {
    require!(Arc::ptr_eq(&program.context, context), CL_INVALID_CONTEXT, "{what} belongs to another context");
    Ok(())
}

/// Checks a callback, and returns what calls it if there was a build, good or bad.
fn notifier(callback: Option<ObjectCallback>, data: Address) -> Result<impl Fn(Handle, Option<&BuildError>)> {
    require!(callback.is_some() || data.is_null(), CL_INVALID_VALUE, "there is user data but no callback");
    Ok(move |program, error: Option<&BuildError>| {
        if let (Some(callback), None | Some(BuildError::Failed(_))) = (callback, error) {
            callback.call(program, data);
        }
    })
}

pub(crate) fn build(
    id: Id<Program>,
    devices: List<Id<Device>>,
    options: Text,
    callback: Option<ObjectCallback>,
    data: Address,
) -> Result {
    let program = id.get()?;
    let (devices, notify) = (device_indices(&program, devices)?, notifier(callback, data)?);
    let outcome = program.build(&devices, &options.text().unwrap_or_default());
    notify(id.0, outcome.as_ref().err());
    outcome.map_err(|error| match error {
        BuildError::Refused(reason) => error!(CL_INVALID_OPERATION, "{reason}"),
        BuildError::Options(reason) => error!(CL_INVALID_BUILD_OPTIONS, "{reason}"),
        BuildError::Failed(log) => error!(CL_BUILD_PROGRAM_FAILURE, "the log says:\n{}", log.trim_end()),
    })
}

pub(crate) fn compile(
    id: Id<Program>,
    devices: List<Id<Device>>,
    options: Text,
    Paired(header_ids, header_names): Paired<Id<Program>, Text>,
    callback: Option<ObjectCallback>,
    data: Address,
) -> Result {
    let program = id.get()?;
    let (devices, notify) = (device_indices(&program, devices)?, notifier(callback, data)?);
    let lists_agree = header_ids.is_well_formed() && header_names.is_well_formed();
    require!(lists_agree, CL_INVALID_VALUE, "the lists of headers and of their names do not agree with their length");
    let mut named = Vec::new();
    for (header, name) in header_ids.iter().zip(header_names.iter()) {
        let name = name.text().ok_or_else(|| error!(CL_INVALID_VALUE, "the name of a header is null"))?.into_owned();
        let header = header.get()?;
        check_context(&header, &program.context, "a header")?;
        require!(header.source().is_some(), CL_INVALID_OPERATION, "the header {name:?} has no source");
        named.push((name, header));
    }
    let headers = named.iter().map(|(name, header)| Header { name, text: header.source().unwrap_or_default() });
    let outcome = program.compile(&devices, &options.text().unwrap_or_default(), &Vec::from_iter(headers));
    notify(id.0, outcome.as_ref().err());
    outcome.map_err(|error| match error {
        BuildError::Refused(reason) => error!(CL_INVALID_OPERATION, "{reason}"),
        BuildError::Options(reason) => error!(CL_INVALID_COMPILER_OPTIONS, "{reason}"),
        BuildError::Failed(log) => error!(CL_COMPILE_PROGRAM_FAILURE, "the log says:\n{}", log.trim_end()),
    })
}

/// If linking itself fails, a program is returned all the same, for its log.
pub(crate) fn link(
    context: Id<Context>,
    devices: List<Id<Device>>,
    options: Text,
    input_ids: List<Id<Program>>,
    callback: Option<ObjectCallback>,
    data: Address,
) -> Result<Handle> {
    let context = context.get()?;
    let (devices, notify) = (devices_or(context.devices(), devices)?, notifier(callback, data)?);
    program::check_devices(&context, &devices)?;
    require!(input_ids.has_entries(), CL_INVALID_VALUE, "the list of inputs is null or has a length of 0");
    let inputs = input_ids.iter().map(Id::get).collect::<Result<Vec<_>>>()?;
    inputs.iter().try_for_each(|input| check_context(input, &context, "an input"))?;
    let explain = |error| match error {
        BuildError::Refused(reason) => error!(CL_INVALID_OPERATION, "{reason}"),
        BuildError::Options(reason) => error!(CL_INVALID_LINKER_OPTIONS, "{reason}"),
        BuildError::Failed(log) => error!(CL_LINK_PROGRAM_FAILURE, "the log says:\n{}", log.trim_end()),
    };
    let (program, outcome) =
        Program::link(context, devices, &inputs, &options.text().unwrap_or_default()).map_err(explain)?;
    let handle = publish(program);
    notify(handle, outcome.as_ref().err());
    outcome.map(|()| handle).map_err(|error| explain(error).with_created(handle))
}

pub(crate) fn get_info(program: Id<Program>, device: Id<Device>, name: cl_program_build_info, query: Query) -> Result {
    let program = program.get()?;
    let build = program.build_for(index_of(&program, &device.get()?)?);
    let variable_bytes = build.variable_bytes();
    match name {
        CL_PROGRAM_BUILD_STATUS => query.value::<cl_build_status>(match build.status {
            BuildStatus::None => CL_BUILD_NONE,
            BuildStatus::InProgress => CL_BUILD_IN_PROGRESS,
            BuildStatus::Failed => CL_BUILD_ERROR,
            BuildStatus::Succeeded => CL_BUILD_SUCCESS,
        }),
        CL_PROGRAM_BUILD_OPTIONS => query.text(build.options),
        CL_PROGRAM_BUILD_LOG => query.text(build.log),
        CL_PROGRAM_BINARY_TYPE => query.value::<cl_uint>(match build.binary.map(|binary| binary.kind()) {
            None => CL_PROGRAM_BINARY_TYPE_NONE,
            Some(BinaryKind::Object) => CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
            Some(BinaryKind::Library) => CL_PROGRAM_BINARY_TYPE_LIBRARY,
            Some(BinaryKind::Executable) => CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
        }),
        CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE if settings().is_later() => query.value(variable_bytes),
        _ => query.unknown(name),
    }
}
