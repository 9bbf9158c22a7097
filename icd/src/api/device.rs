//! Finding and partitioning devices.

use ferrocl_runtime::{DeviceType, settings};

use super::platform::{self, Platform};
use super::prelude::*;
use crate::abi::PartitionProperties;

pub(super) fn own_type() -> cl_device_type {
    match settings().device_type {
        DeviceType::Cpu => CL_DEVICE_TYPE_CPU,
        DeviceType::Gpu => CL_DEVICE_TYPE_GPU,
    }
}

pub(super) fn of_type(types: cl_device_type) -> Result<&'static Arc<Device>> {
    let known = CL_DEVICE_TYPE_DEFAULT
        | CL_DEVICE_TYPE_CPU
        | CL_DEVICE_TYPE_GPU
        | CL_DEVICE_TYPE_ACCELERATOR
        | CL_DEVICE_TYPE_CUSTOM;
    // Programs also clear single bits of `CL_DEVICE_TYPE_ALL`.
    require!(types & known != 0, CL_INVALID_DEVICE_TYPE, "{types:#x} is no device type");
    let hint = if types & CL_DEVICE_TYPE_GPU != 0 { "; FERROCL_DEVICE_TYPE=gpu makes it answer as a GPU" } else { "" };
    require!(
        types & (own_type() | CL_DEVICE_TYPE_DEFAULT) != 0,
        CL_DEVICE_NOT_FOUND,
        "the device has another type{hint}"
    );
    Ok(Device::root())
}

pub(crate) fn get_ids(
    platform: Id<Platform>,
    types: cl_device_type,
    devices: Room<Handle>,
    count: Out<cl_uint>,
) -> Result {
    platform::check(platform.0)?;
    platform::check_room(devices, count)?;
    count.write(0);
    devices.write_all([of_type(types)?.handle()]);
    count.write(1);
    Ok(())
}

/// The devices of a list that must have some, each once.
pub(super) fn list(ids: List<Id<Device>>) -> Result<Devices> {
    require!(ids.has_entries(), CL_INVALID_VALUE, "the list of devices is null or has a length of 0");
    ids.iter().map(Id::get).collect()
}

/// The root device is not counted.
pub(crate) fn retain(device: Id<Device>) -> Result {
    if device.0 == Device::root().handle() { Ok(()) } else { device.retain() }
}

pub(crate) fn release(device: Id<Device>) -> Result {
    if device.0 == Device::root().handle() { Ok(()) } else { device.release() }
}

pub(super) fn partition_types(device: &Device) -> &'static [cl_device_partition_property] {
    if device.threads() > 1 { &[CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS] } else { &[] }
}

pub(crate) fn create_sub_devices(
    device: Id<Device>,
    properties: PartitionProperties,
    devices: Room<Handle>,
    count: Out<cl_uint>,
) -> Result {
    let device = device.get()?;
    let mut listed = properties.iter();
    let scheme = listed.next().unwrap_or(0);
    require!(
        partition_types(&device).contains(&scheme),
        CL_INVALID_VALUE,
        "the device has no partition type {scheme:#x}"
    );
    let threads = device.threads();
    let (sizes, properties) = if scheme == CL_DEVICE_PARTITION_EQUALLY {
        let size = listed.next().unwrap_or(0);
        require!(size > 0 && listed.next().is_none(), CL_INVALID_VALUE, "the list must be one positive size, then 0");
        require!(
            size as usize <= threads,
            CL_INVALID_DEVICE_PARTITION_COUNT,
            "the device has only {threads} compute units"
        );
        require!(
            (size as usize) < threads,
            CL_DEVICE_PARTITION_FAILED,
            "a part must have fewer than the device's {threads} compute units"
        );
        (vec![size; threads / size as usize], vec![scheme, size, 0])
    } else {
        let sizes: Vec<isize> = listed.take(threads + 1).collect();
        let total = sizes.iter().try_fold(0usize, |total, &size| total.checked_add(size.try_into().ok()?));
        require!(
            total.is_some_and(|total| (1..=threads).contains(&total)),
            CL_INVALID_DEVICE_PARTITION_COUNT,
            "the counts {sizes:?} do not partition {threads} compute units"
        );
        let properties = [&[scheme], &sizes[..], &[CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0]].concat();
        (sizes, properties)
    };
    if !devices.is_null() {
        let room = devices.count();
        require!(room >= sizes.len(), CL_INVALID_VALUE, "{} sub-devices do not fit in a list of {room}", sizes.len());
        devices.write_all(sizes.iter().map(|&size| publish(device.sub_device(size as usize, properties.clone()))));
    }
    count.write(sizes.len() as cl_uint);
    Ok(())
}

/// The device's clock is the host's.
pub(crate) fn get_both_timers(device: Id<Device>, on_device: Out<cl_ulong>, on_host: Out<cl_ulong>) -> Result {
    device.get()?;
    require!(!on_device.is_null() && !on_host.is_null(), CL_INVALID_VALUE, "there is no room for a time");
    let time = ferrocl_runtime::now();
    [on_device, on_host].into_iter().for_each(|place| place.write(time));
    Ok(())
}

pub(crate) fn get_host_timer(device: Id<Device>, time: Out<cl_ulong>) -> Result {
    get_both_timers(device, time, time)
}
