//! Making programs, and asking about them.

use ferrocl_runtime::spirv::Il;
use ferrocl_runtime::{Binary, SourceText};

use super::device;
use super::prelude::*;
use crate::abi::{Binaries, Strings};

pub(crate) fn create_with_source(context: Id<Context>, strings: Strings) -> Result<Handle> {
    let context = context.get()?;
    require!(strings.has_entries(), CL_INVALID_VALUE, "the list of strings is null or has a length of 0");
    let mut source = SourceText::default();
    for (index, string) in strings.iter().enumerate() {
        let string = string.ok_or_else(|| error!(CL_INVALID_VALUE, "string {index} is null"))?;
        require!(source.append(string).is_ok(), CL_OUT_OF_HOST_MEMORY, "there is no memory for the source");
    }
    Ok(publish(Program::from_source(context, source)))
}

pub(crate) fn create_with_il(context: Id<Context>, module: Bytes) -> Result<Handle> {
    let context = context.get()?;
    let bytes = module.slice().ok_or_else(|| error!(CL_INVALID_VALUE, "the module is null"))?;
    let il = Il::new(bytes).map_err(|reason| error!(CL_INVALID_VALUE, "{reason}"))?;
    Ok(publish(Program::from_il(context, il)))
}

pub(crate) fn set_specialisation_constant(program: Id<Program>, number: cl_uint, value: Bytes) -> Result {
    let program = program.get()?;
    let il = program.il().ok_or_else(|| error!(CL_INVALID_PROGRAM, "the program was not made from SPIR-V"))?;
    let size = il.constant_size(number);
    let size = size.ok_or_else(|| error!(CL_INVALID_SPEC_ID, "the module has no specialisation constant {number}"))?;
    let value = value.slice().ok_or_else(|| error!(CL_INVALID_VALUE, "the value is null"))?;
    require!(value.len() == size, CL_INVALID_VALUE, "the constant has {size} bytes, not {}", value.len());
    program.specialise(number, value.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)));
    Ok(())
}

pub(super) fn check_devices(context: &Context, devices: &[Arc<Device>]) -> Result {
    let are_its_own = devices.iter().all(|device| context.has_device(device));
    require!(are_its_own, CL_INVALID_DEVICE, "a device of the list is not one of the context's");
    Ok(())
}

pub(crate) fn create_with_binary(context: Id<Context>, given: Binaries) -> Result<Handle> {
    let context = context.get()?;
    let devices = device::list(given.devices)?;
    check_devices(&context, &devices)?;
    let contents =
        given.contents().ok_or_else(|| error!(CL_INVALID_VALUE, "the list of lengths or of binaries is null"))?;
    let load = |(index, bytes): (usize, Option<&[u8]>)| {
        let bytes = bytes.filter(|bytes| !bytes.is_empty());
        let bytes = bytes.ok_or_else(|| error!(CL_INVALID_VALUE, "binary {index} is null or empty"))?;
        Program::load_binary(bytes).map_err(|reason| error!(CL_INVALID_BINARY, "binary {index}: {reason}"))
    };
    let loaded: Vec<Result<Binary>> = contents.enumerate().map(load).collect();
    given
        .statuses
        .write_all(loaded.iter().map(|binary| binary.as_ref().map_or_else(|error| error.code(), |_| CL_SUCCESS)));
    // A device that is listed twice keeps its first binary.
    let mut binaries = Vec::new();
    for (id, binary) in given.devices.iter().zip(loaded) {
        let is_next = devices.get(binaries.len()).is_some_and(|next| next.handle() == id.0);
        binaries.extend(Some(binary?).filter(|_| is_next));
    }
    Ok(publish(Program::from_binaries(context, devices, binaries)))
}

pub(crate) fn create_with_built_in_kernels(
    context: Id<Context>,
    devices: List<Id<Device>>,
    _names: Text,
) -> Result<Handle> {
    check_devices(&*context.get()?, &device::list(devices)?)?;
    Err(error!(CL_INVALID_VALUE, "the device has no built-in kernels"))
}

pub(super) fn kernel_names(program: &Program) -> Result<Vec<String>> {
    program.kernel_names().ok_or_else(|| error!(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built"))
}

pub(crate) fn get_info(id: Id<Program>, name: cl_program_info, query: Query) -> Result {
    let program = id.get()?;
    let binaries = || (0..program.devices.len()).map(|device| program.build_for(device).binary);
    match name {
        CL_PROGRAM_REFERENCE_COUNT => query.value::<cl_uint>(id.references()?),
        CL_PROGRAM_CONTEXT => query.value(program.context.handle()),
        CL_PROGRAM_NUM_DEVICES => query.value(program.devices.len() as cl_uint),
        CL_PROGRAM_DEVICES => query.list(program.devices.iter().map(|device| device.handle())),
        CL_PROGRAM_SOURCE => query.text(program.source().unwrap_or_default()),
        CL_PROGRAM_BINARY_SIZES => {
            query.list::<usize>(binaries().map(|binary| binary.map_or(0, |binary| binary.binary().len())))
        }
        CL_PROGRAM_BINARIES => {
            let binaries = Vec::from_iter(binaries());
            let blocks = Vec::from_iter(binaries.iter().map(|binary| binary.as_ref().map_or(&[][..], Binary::binary)));
            // SAFETY: for this query the application gives a pointer for each device, with room for its binary.
            unsafe { query.through_pointers(&blocks) }
        }
        CL_PROGRAM_NUM_KERNELS => query.value::<usize>(kernel_names(&program)?.len()),
        CL_PROGRAM_KERNEL_NAMES => query.text(kernel_names(&program)?.join(";")),
        _ if !settings().is_later() => query.unknown(name),
        CL_PROGRAM_IL => query.list(program.il().map(Il::bytes).unwrap_or_default()),
        CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT => {
            kernel_names(&program)?;
            query.value((0..program.devices.len()).any(|device| program.build_for(device).has_constructors()))
        }
        CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT => kernel_names(&program).and_then(|_| query.value(false)),
        _ => query.unknown(name),
    }
}
