//! Making programs, and asking about them.

use ferrocl_runtime::Binary;

use super::device;
use super::prelude::*;

pub(crate) fn create_with_source(
    context: Id<Context>,
    count: cl_uint,
    strings: In<Text>,
    lengths: In<usize>,
) -> Result<Handle> {
    let context = context.get()?;
    require!(count > 0 && !strings.is_null(), CL_INVALID_VALUE, "the list of strings is null or has a length of 0");
    let mut source = Vec::new();
    for (index, string) in strings.iter(count).enumerate() {
        let address = string.address();
        let bytes = match lengths.at(index) {
            None | Some(0) => string.bytes(),
            Some(length) => address.bytes(length),
        };
        let bytes = bytes.ok_or_else(|| error!(CL_INVALID_VALUE, "string {index} is null"))?;
        // Programs often count the terminator in, or give the size of a larger array.
        let text = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
        require!(source.try_reserve(text.len()).is_ok(), CL_OUT_OF_HOST_MEMORY, "there is no memory for the source");
        source.extend_from_slice(text);
    }
    Ok(publish(Program::from_source(context, source)))
}

pub(super) fn check_devices(context: &Context, devices: &[Arc<Device>]) -> Result {
    let are_its_own = devices.iter().all(|device| context.has_device(device));
    require!(are_its_own, CL_INVALID_DEVICE, "a device of the list is not one of the context's");
    Ok(())
}

pub(crate) fn create_with_binary(
    context: Id<Context>,
    count: cl_uint,
    device_ids: In<Id<Device>>,
    lengths: In<usize>,
    contents: In<Address>,
    statuses: Out<cl_int>,
) -> Result<Handle> {
    let context = context.get()?;
    let devices = device::list(count, device_ids)?;
    check_devices(&context, &devices)?;
    require!(!lengths.is_null() && !contents.is_null(), CL_INVALID_VALUE, "the list of lengths or of binaries is null");
    let load = |(index, (length, content)): (usize, (usize, Address))| {
        let bytes = content.bytes(length).filter(|bytes| !bytes.is_empty());
        let bytes = bytes.ok_or_else(|| error!(CL_INVALID_VALUE, "binary {index} is null or empty"))?;
        Binary::from_binary(bytes).map_err(|reason| error!(CL_INVALID_BINARY, "binary {index}: {reason}"))
    };
    let loaded: Vec<Result<Binary>> = lengths.iter(count).zip(contents.iter(count)).enumerate().map(load).collect();
    statuses.write_all(
        count,
        loaded.iter().map(|binary| binary.as_ref().map_or_else(|error| error.code(), |_| CL_SUCCESS)),
    );
    let loaded = loaded.into_iter().collect::<Result<Vec<_>>>()?;
    // A device may be listed twice.
    let binary_for = |device: &Arc<Device>| device_ids.iter(count).position(|id| id.0 == device.handle());
    let binaries = devices.iter().filter_map(binary_for).map(|index| loaded[index].clone()).collect();
    Ok(publish(Program::from_binaries(context, devices, binaries)))
}

pub(crate) fn create_with_built_in_kernels(
    context: Id<Context>,
    count: cl_uint,
    devices: In<Id<Device>>,
    _names: Text,
) -> Result<Handle> {
    check_devices(&*context.get()?, &device::list(count, devices)?)?;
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
            query.reserve(program.devices.len() * size_of::<Address>())?;
            for (binary, target) in binaries().zip(query.value.points_at::<Address>().iter(cl_uint::MAX)) {
                binary.inspect(|binary| target.write_bytes(0, binary.binary()));
            }
            Ok(())
        }
        CL_PROGRAM_NUM_KERNELS => query.value::<usize>(kernel_names(&program)?.len()),
        CL_PROGRAM_KERNEL_NAMES => query.text(kernel_names(&program)?.join(";")),
        _ => query.unknown(name),
    }
}
