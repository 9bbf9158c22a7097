//! The commands on shared memory. Each takes the host's own memory too.

use ferrocl_runtime::shared;
use ferrocl_runtime::work::{Fill, NativeKernel, NoWork, Operands, Region, RegionLayout, Transfer};

use super::check_not_freed;
use crate::abi::{Addresses, FreeCallback, Stretches};
use crate::api::prelude::*;
use crate::api::{mapping, memory, transfer};

/// The allocation that has the bytes, if they are not the host's own.
fn allocation(start: Address, bytes: usize) -> Result<Option<Arc<Memory>>> {
    require!(!start.is_null(), CL_INVALID_VALUE, "the address is null");
    let Some(memory) = shared::find(start.get()).map(|found| found.memory) else {
        return check_not_freed(start, "a command").map(|()| None);
    };
    let (offset, size) = (start.get() - memory.address(), memory.bytes());
    require!(
        memory.contains(offset, bytes),
        CL_INVALID_VALUE,
        "{bytes} bytes at {offset} pass the end of an allocation of {size}"
    );
    Ok(Some(memory))
}

/// # Safety
/// The application has given the bytes for a command.
unsafe fn region(start: Address, bytes: usize) -> Result<Region> {
    match allocation(start, bytes)? {
        Some(memory) => {
            transfer::within(memory.clone(), RegionLayout::at(start.get() - memory.address()), [bytes, 1, 1])
        }
        // SAFETY: the caller's promise.
        None => unsafe { transfer::on_host(start, RegionLayout::at(0), [bytes, 1, 1]) },
    }
}

/// One that has nothing to do, as there is one memory.
pub(super) fn enqueue_idle(
    command: &Command,
    kind: cl_command_type,
    blocking: bool,
    start: Address,
    bytes: usize,
) -> Result {
    command.enqueue(kind, blocking, NoWork(allocation(start, bytes)?.into_iter().collect()))
}

pub(super) fn enqueue_copy(
    command: &Command,
    kind: cl_command_type,
    blocking: bool,
    [to, from]: [Address; 2],
    bytes: usize,
) -> Result {
    if bytes == 0 {
        return command.enqueue(kind, blocking, NoWork::default());
    }
    // SAFETY: the application gave both for this command.
    let (from, to) = unsafe { (region(from, bytes)?, region(to, bytes)?) };
    require!(!from.overlaps(&to), CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
    command.enqueue(kind, blocking, Transfer::new(from, to))
}

pub(super) fn enqueue_fill(
    command: &Command,
    kind: cl_command_type,
    start: Address,
    pattern: &[u8],
    bytes: usize,
) -> Result {
    if bytes == 0 {
        return command.enqueue(kind, false, NoWork::default());
    }
    // SAFETY: the application gave it for this command.
    command.enqueue(kind, false, Fill::new(unsafe { region(start, bytes) }?, pattern))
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
    enqueue_copy(&Command::new(queue, waits, event)?, CL_COMMAND_SVM_MEMCPY, blocking, [to, from], bytes)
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
    enqueue_fill(
        &command,
        CL_COMMAND_SVM_MEMFILL,
        start,
        transfer::checked_pattern(&pattern, start.get(), bytes)?,
        bytes,
    )
}

pub(crate) fn map(
    queue: Id<Queue>,
    blocking: bool,
    flags: cl_map_flags,
    start: Address,
    bytes: usize,
    waits: List<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, waits, event)?;
    mapping::check_flags(flags)?;
    require!(bytes > 0, CL_INVALID_VALUE, "the size is 0");
    enqueue_idle(&command, CL_COMMAND_SVM_MAP, blocking, start, bytes)
}

pub(crate) fn unmap(queue: Id<Queue>, start: Address, waits: List<Id<Event>>, event: Out<Handle>) -> Result {
    enqueue_idle(&Command::new(queue, waits, event)?, CL_COMMAND_SVM_UNMAP, false, start, 0)
}

pub(crate) fn migrate(
    queue: Id<Queue>,
    Stretches { starts, sizes }: Stretches,
    flags: cl_mem_migration_flags,
    waits: List<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, waits, event)?;
    require!(starts.has_entries(), CL_INVALID_VALUE, "the list of addresses is null or has a length of 0");
    memory::check_migration(flags)?;
    let found = starts.iter().enumerate().map(|(index, start)| allocation(start, sizes.get(index).unwrap_or(0)));
    command.enqueue(
        CL_COMMAND_SVM_MIGRATE_MEM,
        false,
        NoWork(found.filter_map(Result::transpose).collect::<Result<_>>()?),
    )
}

pub(crate) fn free(
    queue: Id<Queue>,
    Addresses(list): Addresses,
    callback: Option<FreeCallback>,
    data: Address,
    waits: List<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, waits, event)?;
    require!(
        list.is_well_formed(),
        CL_INVALID_VALUE,
        "the list of addresses is null or has a length of 0, but not both"
    );
    let (mut addresses, context) = (Vec::from_iter(list.iter()), command.queue.context.clone());
    let run = move || match callback {
        Some(callback) => callback.call(queue.0, &mut addresses, data),
        None => addresses.into_iter().for_each(|address| _ = shared::free(&context, address.get())),
    };
    command.enqueue(
        CL_COMMAND_SVM_FREE,
        false,
        NativeKernel::new(Box::new(run), size_of::<usize>() * list.count(), Operands::new()),
    )
}
