//! `cl_intel_unified_shared_memory`, whose three kinds of allocation are all shared memory here.

use ferrocl_runtime::shared::{self, Purpose};

use super::commands::{enqueue_copy, enqueue_fill, enqueue_idle};
use crate::api::prelude::*;
use crate::api::{memory, transfer};

/// Write-combined, and first placed on the device or on the host.
const FLAGS: cl_bitfield = 7;

fn allocate(
    context: Id<Context>,
    kind: cl_uint,
    device: Option<Id<Device>>,
    properties: Properties<u64>,
    bytes: usize,
    align: cl_uint,
) -> Result<usize> {
    let (context, device) = (context.get()?, device.map(Id::get).transpose()?);
    let is_at_home = device.as_ref().is_none_or(|device| context.has_device(device));
    require!(is_at_home, CL_INVALID_DEVICE, "the device is not one of the context's");
    let mut flags = None;
    for (name, value) in properties.iter() {
        let is_new = name == CL_MEM_ALLOC_FLAGS_INTEL && flags.replace(value).is_none();
        require!(is_new, CL_INVALID_PROPERTY, "the property {name:#x} is unknown or given twice");
        require!(value & !FLAGS == 0 && value & 6 != 6, CL_INVALID_PROPERTY, "{value:#x} is no valid set of flags");
    }
    super::make(context, flags.unwrap_or(0), bytes, align, Purpose { kind, device })
}

pub(crate) fn allocate_on_host(
    context: Id<Context>,
    properties: Properties<u64>,
    bytes: usize,
    align: cl_uint,
) -> Result<usize> {
    allocate(context, CL_MEM_TYPE_HOST_INTEL, None, properties, bytes, align)
}

pub(crate) fn allocate_on_device(
    context: Id<Context>,
    device: Id<Device>,
    properties: Properties<u64>,
    bytes: usize,
    align: cl_uint,
) -> Result<usize> {
    allocate(context, CL_MEM_TYPE_DEVICE_INTEL, Some(device), properties, bytes, align)
}

pub(crate) fn allocate_on_both(
    context: Id<Context>,
    device: Id<Device>,
    properties: Properties<u64>,
    bytes: usize,
    align: cl_uint,
) -> Result<usize> {
    allocate(context, CL_MEM_TYPE_SHARED_INTEL, (!device.is_null()).then_some(device), properties, bytes, align)
}

pub(crate) fn get_info(context: Id<Context>, address: Address, name: cl_uint, query: Query) -> Result {
    let context = context.get()?;
    let found = shared::find(address.get())
        .filter(|found| found.purpose.kind != 0 && Arc::ptr_eq(&found.memory.context, &context));
    let (memory, purpose) = found.map(|found| (found.memory, found.purpose)).unzip();
    match name {
        CL_MEM_ALLOC_TYPE_INTEL => {
            query.value::<cl_uint>(purpose.map_or(CL_MEM_TYPE_UNKNOWN_INTEL, |purpose| purpose.kind))
        }
        CL_MEM_ALLOC_BASE_PTR_INTEL => query.value(memory.map_or(0, |memory| memory.address())),
        CL_MEM_ALLOC_SIZE_INTEL => query.value(memory.map_or(0, |memory| memory.bytes())),
        _ if u64::from(name) == CL_MEM_ALLOC_FLAGS_INTEL => {
            query.value::<cl_bitfield>(memory.map_or(0, |memory| memory.flags.bits))
        }
        CL_MEM_ALLOC_DEVICE_INTEL => {
            query.value(purpose.and_then(|purpose| Some(purpose.device?.handle())).unwrap_or_default())
        }
        _ => query.unknown(name),
    }
}

pub(crate) fn copy(
    queue: Id<Queue>,
    blocking: bool,
    to: Address,
    from: Address,
    bytes: usize,
    waits: List<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    enqueue_copy(&Command::new(queue, waits, event)?, CL_COMMAND_MEMCPY_INTEL, blocking, [to, from], bytes)
}

pub(crate) fn fill(
    queue: Id<Queue>,
    start: Address,
    pattern: Bytes,
    bytes: usize,
    waits: List<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, waits, event)?;
    // The SYCL runtime counts on drivers that take any address.
    enqueue_fill(&command, CL_COMMAND_MEMFILL_INTEL, start, transfer::checked_pattern(&pattern, 0, bytes)?, bytes)
}

pub(crate) fn set(
    queue: Id<Queue>,
    start: Address,
    byte: cl_int,
    bytes: usize,
    waits: List<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    enqueue_fill(&Command::new(queue, waits, event)?, CL_COMMAND_MEMFILL_INTEL, start, &[byte as u8], bytes)
}

pub(crate) fn migrate(
    queue: Id<Queue>,
    start: Address,
    bytes: usize,
    flags: cl_mem_migration_flags,
    waits: List<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, waits, event)?;
    memory::check_migration(flags)?;
    enqueue_idle(&command, CL_COMMAND_MIGRATEMEM_INTEL, false, start, bytes)
}

pub(crate) fn advise(
    queue: Id<Queue>,
    start: Address,
    bytes: usize,
    advice: cl_uint,
    waits: List<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, waits, event)?;
    require!(advice == 0, CL_INVALID_VALUE, "{advice:#x} is no advice that the device takes");
    enqueue_idle(&command, CL_COMMAND_MEMADVISE_INTEL, false, start, bytes)
}
