//! Enqueuing kernels.

use ferrocl_runtime::work::{KernelLaunch, LaunchError, NativeKernel, Operands};
use ferrocl_runtime::{LOCAL_MEMORY_BYTES, MAX_GROUP_SIZE, Range};

use super::prelude::*;
use crate::abi::NativeFunction;
use crate::error::{Error, history};

/// The sizes of a launch as the application gives them, padded to three dimensions.
struct Sizes {
    dimensions: cl_uint,
    offset: [u64; 3],
    global: [u64; 3],
    local: Option<[u64; 3]>,
}

pub(crate) fn nd_range(
    queue: Id<Queue>,
    kernel: Id<Kernel>,
    dimensions: cl_uint,
    offset: In<usize>,
    global: In<usize>,
    local: In<usize>,
    wait_count: cl_uint,
    waits: In<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, wait_count, waits, event)?;
    let kernel = kernel.get()?;
    require!(
        (1..=3).contains(&dimensions),
        CL_INVALID_WORK_DIMENSION,
        "a launch has 1 to 3 dimensions, not {dimensions}"
    );
    let padded = |values: In<usize>, rest: usize| {
        let value =
            |axis: usize| if axis < dimensions as usize { values.at(axis) } else { Some(rest) }.map(|size| size as u64);
        Some([value(0)?, value(1)?, value(2)?])
    };
    let global = padded(global, 1).ok_or_else(|| error!(CL_INVALID_GLOBAL_WORK_SIZE, "the global size is null"))?;
    let sizes = Sizes { dimensions, offset: padded(offset, 0).unwrap_or_default(), global, local: padded(local, 1) };
    launch(&command, CL_COMMAND_NDRANGE_KERNEL, kernel, &sizes)
}

pub(crate) fn task(
    queue: Id<Queue>,
    kernel: Id<Kernel>,
    wait_count: cl_uint,
    waits: In<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, wait_count, waits, event)?;
    let sizes = Sizes { dimensions: 1, offset: [0; 3], global: [1; 3], local: Some([1; 3]) };
    launch(&command, CL_COMMAND_TASK, kernel.get()?, &sizes)
}

fn launch(command: &Command, command_type: cl_command_type, kernel: Arc<Kernel>, sizes: &Sizes) -> Result {
    command.check_context(&kernel.program.context, "the kernel")?;
    let device = kernel.device_index(&command.queue.device);
    let device = device
        .ok_or_else(|| error!(CL_INVALID_PROGRAM_EXECUTABLE, "the kernel is not built for the queue's device"))?;
    let range = check_range(&kernel, device, sizes)?;
    let mut launch = KernelLaunch::new(kernel, device, range);
    if let Err(error) = launch.capture_arguments() {
        return Err(explain(launch.kernel(), error));
    }
    command.enqueue(command_type, false, launch)
}

#[cold]
fn explain(kernel: &Kernel, error: LaunchError) -> Error {
    let argument =
        |index: usize| format!("argument {index} (`{}`) of `{}`", kernel.parameters()[index].name, kernel.name());
    match error {
        LaunchError::Unset(index) => error!(CL_INVALID_KERNEL_ARGS, "{} has not been set", argument(index)),
        LaunchError::Deleted(index, handle) => {
            error!(
                CL_INVALID_KERNEL_ARGS,
                "{} has been released; clSetKernelArg does not retain{}",
                argument(index),
                history(handle)
            )
        }
        LaunchError::LocalMemory(bytes) => {
            error!(CL_OUT_OF_RESOURCES, "the launch needs {bytes} bytes of local memory, of {LOCAL_MEMORY_BYTES}")
        }
    }
}

fn check_range(kernel: &Kernel, device: usize, &Sizes { dimensions, offset, global, local }: &Sizes) -> Result<Range> {
    let items = global.iter().try_fold(1u64, |items, &size| items.checked_mul(size));
    require!(
        items.is_some_and(|items| items > 0),
        CL_INVALID_GLOBAL_WORK_SIZE,
        "the global size {global:?} is empty or too large"
    );
    let ids_fit = (0..3).all(|axis| offset[axis].checked_add(global[axis]).is_some());
    require!(ids_fit, CL_INVALID_GLOBAL_OFFSET, "with the offset {offset:?} the ids do not fit in a size_t");
    let required = kernel.required_group_size(device).map(|size| size.map(u64::from));
    if let Some(required) = required {
        require!(
            local.is_none_or(|local| local == required),
            CL_INVALID_WORK_GROUP_SIZE,
            "the kernel requires the group size {required:?}"
        );
    }
    let local = local.or(required);
    if let Some(local) = local {
        let most = kernel.resources(device).max_group_size as u64;
        require!(
            local.iter().all(|&size| size <= MAX_GROUP_SIZE as u64),
            CL_INVALID_WORK_ITEM_SIZE,
            "the group size {local:?} passes {MAX_GROUP_SIZE} in one dimension"
        );
        require!(
            local.iter().product::<u64>() <= most,
            CL_INVALID_WORK_GROUP_SIZE,
            "a group of {local:?} has more than {most} work-items"
        );
        let divides = (0..3).all(|axis| global[axis].is_multiple_of(local[axis]));
        require!(
            divides,
            CL_INVALID_WORK_GROUP_SIZE,
            "the group size {local:?} does not divide the global size {global:?}"
        );
    }
    let local_size = local.unwrap_or_else(|| kernel.choose_group_size(device, global));
    Ok(Range { global_size: global, global_offset: offset, local_size, dimensions })
}

pub(crate) fn native_kernel(
    queue: Id<Queue>,
    function: Option<NativeFunction>,
    arguments: Address,
    bytes: usize,
    buffer_count: cl_uint,
    buffers: In<Id<Memory>>,
    locations: In<Address>,
    wait_count: cl_uint,
    waits: In<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, wait_count, waits, event)?;
    let function = function.ok_or_else(|| error!(CL_INVALID_VALUE, "the function is null"))?;
    require!(
        arguments.is_null() == (bytes == 0),
        CL_INVALID_VALUE,
        "the arguments are null or have a size of 0, but not both"
    );
    let lists_agree = buffers.is_null() == (buffer_count == 0) && locations.is_null() == (buffer_count == 0);
    require!(
        lists_agree,
        CL_INVALID_VALUE,
        "the lists of buffers and of their locations do not agree with their length"
    );
    let mut block = arguments.bytes(bytes).unwrap_or_default().to_vec();
    let mut operands = Operands::new();
    for (id, location) in buffers.iter(buffer_count).zip(locations.iter(buffer_count)) {
        let buffer = if id.is_null() { None } else { Some(command.buffer(id)?) };
        let place =
            block.get_mut(location.get().wrapping_sub(arguments.get())..).and_then(|rest| rest.first_chunk_mut());
        let place = place.ok_or_else(|| error!(CL_INVALID_VALUE, "a buffer's location lies outside the arguments"))?;
        *place = buffer.as_ref().map_or(0, |buffer| buffer.address()).to_ne_bytes();
        operands.extend(buffer);
    }
    command.enqueue(
        CL_COMMAND_NATIVE_KERNEL,
        false,
        NativeKernel::new(Box::new(move || function.call(&block)), operands),
    )
}
