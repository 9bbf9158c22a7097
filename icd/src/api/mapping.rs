//! Mapping, which copies nothing: it gives the address of the object's own bytes.

use ferrocl_runtime::work::{Map, Region, RegionLayout, Unmap};

use super::prelude::*;
use super::{memory_flags, transfer};

pub(crate) fn map_buffer(
    queue: Id<Queue>,
    buffer: Id<Memory>,
    blocking: bool,
    flags: cl_map_flags,
    offset: usize,
    bytes: usize,
    waits: List<Id<Event>>,
    event: Out<Handle>,
) -> Result<usize> {
    let command = Command::new(queue, waits, event)?;
    let buffer = command.buffer(buffer)?;
    require!(
        bytes > 0 && buffer.contains(offset, bytes),
        CL_INVALID_VALUE,
        "{bytes} bytes at {offset} are no part of a buffer of {}",
        buffer.bytes()
    );
    let region = transfer::within(buffer.clone(), RegionLayout::at(offset), [bytes, 1, 1])?;
    map(&command, CL_COMMAND_MAP_BUFFER, blocking, flags, &buffer, offset, region)
}

/// Checks the flags, and maps a part of a buffer or an image, whose region starts at this offset.
pub(super) fn map(
    command: &Command,
    command_type: cl_command_type,
    blocking: bool,
    flags: cl_map_flags,
    memory: &Arc<Memory>,
    offset: usize,
    region: Region,
) -> Result<usize> {
    check_flags(flags)?;
    if flags & CL_MAP_READ != 0 {
        memory_flags::check_host_reads(memory)?;
    }
    if flags & !CL_MAP_READ != 0 {
        memory_flags::check_host_writes(memory)?;
    }
    command.enqueue(command_type, blocking, Map { region, writes: flags != CL_MAP_READ })?;
    Ok(memory.open_mapping(offset))
}

pub(crate) fn unmap(
    queue: Id<Queue>,
    memory: Id<Memory>,
    mapping: Address,
    waits: List<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, waits, event)?;
    let (memory, address) = (command.memory(memory)?, mapping.get());
    require!(memory.close_mapping(address), CL_INVALID_VALUE, "{address:#x} is no open mapping of the memory object");
    command.enqueue(CL_COMMAND_UNMAP_MEM_OBJECT, false, Unmap { memory, address })
}

pub(super) fn check_flags(flags: cl_map_flags) -> Result {
    let is_valid = flags == CL_MAP_WRITE_INVALIDATE_REGION || flags & !(CL_MAP_READ | CL_MAP_WRITE) == 0;
    require!(is_valid, CL_INVALID_VALUE, "{flags:#x} is no valid set of map flags");
    Ok(())
}
