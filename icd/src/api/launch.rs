//! Enqueuing kernels.

use ferrocl_runtime::work::{KernelLaunch, LaunchError, LaunchSizes, NativeKernel, NoWork, Operands, SizeError};
use ferrocl_runtime::{LOCAL_MEMORY_BYTES, MAX_GROUP_SIZE};

use super::prelude::*;
use crate::abi::{NativeFunction, NdRange, Paired};
use crate::error::{Error, history};

pub(crate) fn nd_range(
    queue: Id<Queue>,
    kernel: Id<Kernel>,
    NdRange { dimensions, offset, global, local }: NdRange,
    waits: List<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, waits, event)?;
    launch(&command, CL_COMMAND_NDRANGE_KERNEL, kernel, &sizes_of(dimensions, offset, global, local)?)
}

/// A null global size has no work-items.
#[inline]
pub(super) fn sizes_of(
    dimensions: cl_uint,
    offset: List<usize>,
    global: List<usize>,
    local: List<usize>,
) -> Result<LaunchSizes> {
    require!(
        (1..=3).contains(&dimensions),
        CL_INVALID_WORK_DIMENSION,
        "a launch has 1 to 3 dimensions, not {dimensions}"
    );
    let padded = |values: List<usize>, rest: usize| {
        (!values.is_null()).then(|| [0, 1, 2].map(|axis| values.get(axis).unwrap_or(rest) as u64))
    };
    let [offset, global] = [padded(offset, 0), padded(global, 1)].map(Option::unwrap_or_default);
    Ok(LaunchSizes { dimensions, offset, global, group: padded(local, 1) })
}

/// The place of the queue's device among those of the kernel's program.
#[inline]
pub(super) fn device_of(kernel: &Kernel, queue: &Queue) -> Result<usize> {
    let is_at_home = Arc::ptr_eq(&kernel.program.context, &queue.context);
    require!(is_at_home, CL_INVALID_CONTEXT, "the kernel belongs to another context than the queue");
    let device = kernel.device_index(&queue.device);
    device.ok_or_else(|| error!(CL_INVALID_PROGRAM_EXECUTABLE, "the kernel is not built for the queue's device"))
}

pub(crate) fn task(queue: Id<Queue>, kernel: Id<Kernel>, waits: List<Id<Event>>, event: Out<Handle>) -> Result {
    let command = Command::new(queue, waits, event)?;
    let sizes = LaunchSizes { dimensions: 1, offset: [0; 3], global: [1; 3], group: Some([1; 3]) };
    launch(&command, CL_COMMAND_TASK, kernel, &sizes)
}

fn launch(command: &Command, command_type: cl_command_type, id: Id<Kernel>, sizes: &LaunchSizes) -> Result {
    let kernel = id.get()?;
    let device = device_of(&kernel, &command.queue)?;
    match KernelLaunch::new(kernel, device, sizes) {
        Ok(launch) => command.enqueue(command_type, false, launch),
        Err(LaunchError::Sizes(SizeError::GlobalSize)) if sizes.global.contains(&0) && settings().is_later() => {
            command.enqueue(command_type, false, NoWork::default())
        }
        Err(error) => Err(explain(&*id.get()?, sizes, error)),
    }
}

#[cold]
pub(super) fn explain_sizes(LaunchSizes { offset, global, .. }: &LaunchSizes, error: SizeError) -> Error {
    match error {
        SizeError::GlobalSize => {
            error!(CL_INVALID_GLOBAL_WORK_SIZE, "the global size {global:?} is empty or too large")
        }
        SizeError::Offset => {
            error!(CL_INVALID_GLOBAL_OFFSET, "with the offset {offset:?} the ids do not fit in a size_t")
        }
        SizeError::GroupIsNot { required } => {
            error!(CL_INVALID_WORK_GROUP_SIZE, "the kernel requires the group size {required:?}")
        }
        SizeError::GroupTooLong { group } => {
            error!(CL_INVALID_WORK_ITEM_SIZE, "the group size {group:?} passes {MAX_GROUP_SIZE} in one dimension")
        }
        SizeError::GroupTooLarge { group, most } => {
            error!(CL_INVALID_WORK_GROUP_SIZE, "a group of {group:?} has more than {most} work-items")
        }
        SizeError::GroupDoesNotDivide { group } => {
            error!(CL_INVALID_WORK_GROUP_SIZE, "the group size {group:?} does not divide the global size {global:?}")
        }
    }
}

#[cold]
fn explain(kernel: &Kernel, sizes: &LaunchSizes, error: LaunchError) -> Error {
    let argument =
        |index: usize| format!("argument {index} (`{}`) of `{}`", kernel.parameters()[index].name, kernel.name());
    match error {
        LaunchError::Refused(reason) => error!(CL_OUT_OF_RESOURCES, "`{}` cannot run: {reason}", kernel.name()),
        LaunchError::Sizes(error) => explain_sizes(sizes, error),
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

pub(crate) fn native_kernel(
    queue: Id<Queue>,
    function: Option<NativeFunction>,
    arguments: Bytes,
    Paired(buffers, locations): Paired<Id<Memory>, Address>,
    waits: List<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, waits, event)?;
    let function = function.ok_or_else(|| error!(CL_INVALID_VALUE, "the function is null"))?;
    require!(arguments.is_well_formed(), CL_INVALID_VALUE, "the arguments are null or have a size of 0, but not both");
    let lists_agree = buffers.is_well_formed() && locations.is_well_formed();
    require!(
        lists_agree,
        CL_INVALID_VALUE,
        "the lists of buffers and of their locations do not agree with their length"
    );
    let mut block = Vec::new();
    let has_room = block.try_reserve_exact(arguments.count()).is_ok();
    require!(has_room, CL_OUT_OF_HOST_MEMORY, "there is no memory for a copy of the arguments");
    block.extend_from_slice(arguments.slice().unwrap_or_default());
    let mut operands = Operands::new();
    for (id, location) in buffers.iter().zip(locations.iter()) {
        let buffer = if id.is_null() { None } else { Some(command.buffer(id)?) };
        let place = block
            .get_mut(location.get().wrapping_sub(arguments.address().get())..)
            .and_then(|rest| rest.first_chunk_mut());
        let place = place.ok_or_else(|| error!(CL_INVALID_VALUE, "a buffer's location lies outside the arguments"))?;
        *place = buffer.as_ref().map_or(0, |buffer| buffer.address()).to_ne_bytes();
        operands.extend(buffer);
    }
    command.enqueue(
        CL_COMMAND_NATIVE_KERNEL,
        false,
        NativeKernel::new(Box::new(move || function.call(&block)), arguments.count(), operands),
    )
}
