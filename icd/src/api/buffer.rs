//! Making buffers and sub-buffers.

use ferrocl_runtime::work::RegionLayout;
use ferrocl_runtime::{ALIGNMENT, Backing, MemoryFlags, shared};

use super::prelude::*;
use super::{memory_flags, transfer};

const COPIED_BY_ONE_THREAD: usize = 1 << 20;

pub(crate) fn create(context: Id<Context>, flags: cl_mem_flags, contents: Bytes) -> Result<Handle> {
    make(context, flags, contents, false)
}

fn make(context: Id<Context>, flags: cl_mem_flags, contents: Bytes, has_properties: bool) -> Result<Handle> {
    let (context, bytes, host) = (context.get()?, contents.count(), contents.address());
    let flags = MemoryFlags { has_properties, ..memory_flags::of_new(flags, host)? };
    let most = Device::max_allocation_bytes();
    require!(
        (1..=most).contains(&(bytes as u64)),
        CL_INVALID_BUFFER_SIZE,
        "a buffer has from 1 to {most} bytes, not {bytes}"
    );
    let copies = flags.bits & CL_MEM_COPY_HOST_PTR != 0;
    if let Some(contents) = contents.slice().filter(|_| copies && bytes <= COPIED_BY_ONE_THREAD) {
        return Ok(publish(Memory::new(context, flags, Backing::copy_of(contents)?, None)));
    }
    let backing = match flags.bits & CL_MEM_USE_HOST_PTR {
        0 => Backing::allocate(bytes)?,
        // SAFETY: with this flag, the application keeps these bytes valid until the buffer is deleted.
        _ => unsafe { Backing::of_application(host.get(), bytes) },
    };
    let allocation =
        (flags.bits & CL_MEM_USE_HOST_PTR != 0).then(|| shared::find(host.get())).flatten().map(|found| found.memory);
    let fits = allocation.as_ref().is_none_or(|memory| memory.contains(host.get() - memory.address(), bytes));
    require!(fits, CL_INVALID_BUFFER_SIZE, "the buffer passes the end of its shared allocation");
    let buffer = Memory::new(context, flags, backing, None);
    if let Some(memory) = allocation {
        buffer.add_destructor(Box::new(move || drop(memory)));
    }
    if copies {
        // SAFETY: the application gave this many bytes.
        unsafe { transfer::initialise(&buffer, host, RegionLayout::at(0), [bytes, 1, 1]) }?;
    }
    Ok(publish(buffer))
}

pub(crate) fn create_with_properties(
    context: Id<Context>,
    properties: Properties<cl_mem_properties>,
    flags: cl_mem_flags,
    contents: Bytes,
) -> Result<Handle> {
    make(context, flags, contents, memory_flags::has_properties(properties)?)
}

pub(crate) fn create_sub_buffer(
    parent: Id<Memory>,
    flags: cl_mem_flags,
    create_type: cl_buffer_create_type,
    region: In<cl_buffer_region>,
) -> Result<Handle> {
    let parent = parent.get()?;
    let is_buffer = parent.image.is_none() && parent.parent().is_none();
    require!(is_buffer, CL_INVALID_MEM_OBJECT, "the parent is an image or itself a sub-buffer");
    let flags = memory_flags::of_child(flags, &parent)?;
    require!(
        create_type == CL_BUFFER_CREATE_TYPE_REGION,
        CL_INVALID_VALUE,
        "{create_type:#x} is no type of sub-buffer"
    );
    let cl_buffer_region { origin, size } =
        region.read().ok_or_else(|| error!(CL_INVALID_VALUE, "the region is null"))?;
    require!(size > 0, CL_INVALID_BUFFER_SIZE, "the region is empty");
    let backing = Backing::within(parent.clone(), origin, size).ok_or_else(|| {
        error!(CL_INVALID_VALUE, "{size} bytes at {origin} pass the end of a buffer of {}", parent.bytes())
    })?;
    require!(
        origin.is_multiple_of(ALIGNMENT),
        CL_MISALIGNED_SUB_BUFFER_OFFSET,
        "the origin {origin} is no multiple of {ALIGNMENT}"
    );
    Ok(publish(Memory::new(parent.context.clone(), flags, backing, None)))
}
