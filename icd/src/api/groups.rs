//! What a kernel's work-groups and sub-groups may be.

use ferrocl_runtime::work::LaunchSizes;

use super::launch;
use super::prelude::*;
use crate::abi::Suggestion;

/// The device's place among those of the kernel's program. Null stands for the only one.
fn device_index(kernel: &Kernel, device: Id<Device>) -> Result<usize> {
    let device = match &kernel.program.devices[..] {
        [only] if device.is_null() => only.clone(),
        _ => device.get()?,
    };
    kernel.device_index(&device).ok_or_else(|| error!(CL_INVALID_DEVICE, "the kernel is not built for the device"))
}

pub(crate) fn get_work_group_info(
    kernel: Id<Kernel>,
    device: Id<Device>,
    name: cl_kernel_work_group_info,
    query: Query,
) -> Result {
    let kernel = kernel.get()?;
    let device = device_index(&kernel, device)?;
    let (resources, required) = (kernel.resources(device), kernel.required_group_size(device).unwrap_or_default());
    match name {
        CL_KERNEL_WORK_GROUP_SIZE => query.value::<usize>(resources.max_group_size),
        CL_KERNEL_COMPILE_WORK_GROUP_SIZE => query.list(required.map(|size| size as usize)),
        CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => query.value::<usize>(resources.preferred_group_multiple),
        CL_KERNEL_LOCAL_MEM_SIZE => query.value(kernel.local_bytes(device) as cl_ulong),
        CL_KERNEL_PRIVATE_MEM_SIZE => query.value(resources.private_bytes as cl_ulong),
        CL_KERNEL_SPILL_MEM_SIZE_INTEL if settings().is_later() => query.value::<cl_ulong>(0),
        CL_KERNEL_GLOBAL_WORK_SIZE => Err(error!(CL_INVALID_VALUE, "only a built-in kernel has a largest global size")),
        _ => query.unknown(name),
    }
}

pub(crate) fn get_sub_group_info(
    kernel: Id<Kernel>,
    device: Id<Device>,
    name: cl_kernel_sub_group_info,
    input: Bytes,
    query: Query,
) -> Result {
    let kernel = kernel.get()?;
    let device = device_index(&kernel, device)?;
    let (declaration, most) = (kernel.declaration(device), kernel.resources(device).max_group_size);
    let size = usize::from(declaration.sub_group_size());
    let required = declaration.required_group_size.map(|sizes| sizes.map(|size| size as usize));
    let product = |most_numbers: usize| match input.slice().unwrap_or_default().as_chunks() {
        (numbers, []) if (1..=most_numbers).contains(&numbers.len()) => {
            Ok(numbers.iter().copied().map(usize::from_ne_bytes).fold(1, usize::saturating_mul))
        }
        _ => Err(error!(CL_INVALID_VALUE, "the input is null, or not from 1 to {most_numbers} sizes")),
    };
    match name {
        CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE => product(3).and_then(|_| query.value(size)),
        CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE => query.value(product(3)?.div_ceil(size)),
        CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT => {
            let (items, dimensions) =
                (product(1)?.saturating_mul(size), query.room().map_or(3, |bytes| bytes / size_of::<usize>()));
            require!(
                (1..=3).contains(&dimensions),
                CL_INVALID_VALUE,
                "a group has 1 to 3 dimensions, not {dimensions}"
            );
            let group = &required.unwrap_or([items, 1, 1])[..dimensions];
            let is_possible = items <= most && group.iter().product::<usize>() == items;
            query.list(group.iter().map(|&size| if is_possible { size } else { 0 }))
        }
        CL_KERNEL_MAX_NUM_SUB_GROUPS => query.value(most.div_ceil(size)),
        CL_KERNEL_COMPILE_NUM_SUB_GROUPS => query.value::<usize>(0),
        CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL => {
            query.value(declaration.required_sub_group_size.map_or(0, usize::from))
        }
        _ => query.unknown(name),
    }
}

pub(crate) fn suggest_size(
    queue: Id<Queue>,
    kernel: Id<Kernel>,
    Suggestion { offset, global, local }: Suggestion,
) -> Result {
    let (queue, kernel) = (queue.get()?, kernel.get()?);
    let device = launch::device_of(&kernel, &queue)?;
    let sizes = launch::sizes_of(global.count() as cl_uint, offset, global, List::NONE)?;
    let LaunchSizes { global, .. } = sizes;
    sizes.check_range().map_err(|error| launch::explain_sizes(&sizes, error))?;
    if let Some(index) = kernel.first_unset_argument() {
        return Err(error!(CL_INVALID_KERNEL_ARGS, "argument {index} has not been set"));
    }
    require!(!local.is_null(), CL_INVALID_VALUE, "there is no room for the group size");
    local.write_all(kernel.chosen_group_size(device, global).map(|size| size as usize));
    Ok(())
}
