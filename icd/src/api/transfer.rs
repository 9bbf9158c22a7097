//! Reading, writing, copying and filling buffers, whole rows or rectangles.

use ferrocl_runtime::work::{Fill, NoWork, Region, RegionLayout, Transfer};

use super::memory_flags::{check_host_reads, check_host_writes};
use super::prelude::*;

pub(super) fn within(memory: Arc<Memory>, layout: RegionLayout, region: [usize; 3]) -> Result<Region> {
    let (bytes, offset) = (memory.bytes(), layout.offset);
    Region::within(memory, layout, region).ok_or_else(|| match region {
        _ if region.contains(&0) => error!(CL_INVALID_VALUE, "the region is empty, or the host pointer is null"),
        [width, 1, 1] => error!(CL_INVALID_VALUE, "{width} bytes at {offset} pass the end of an object of {bytes}"),
        _ => error!(CL_INVALID_VALUE, "the region {region:?} at {offset} passes the end of an object of {bytes} bytes"),
    })
}

/// The host's side of a transfer.
///
/// # Safety
/// Unless `host` is null, the region stays valid while the result lives, and is writable if it is a destination.
pub(super) unsafe fn on_host(host: Address, layout: RegionLayout, region: [usize; 3]) -> Result<Region> {
    // SAFETY: the caller's promise.
    let region = unsafe { Region::of_application(host.get(), layout, region) }.filter(|_| !host.is_null());
    region.ok_or_else(|| error!(CL_INVALID_VALUE, "the host pointer is null, or its region is impossible"))
}

/// For `CL_MEM_COPY_HOST_PTR`. The region lies alike on both sides.
///
/// # Safety
/// Unless `host` is null, its region is readable.
pub(super) unsafe fn initialise(
    memory: &Arc<Memory>,
    host: Address,
    layout: RegionLayout,
    region: [usize; 3],
) -> Result {
    // SAFETY: the caller's promise, and the transfer is over when this returns.
    let transfer = Transfer::new(unsafe { on_host(host, layout, region) }?, within(memory.clone(), layout, region)?);
    Ok(Queue::run_alone(&memory.context, transfer)?)
}

pub(super) fn triple(values: Triple, what: &str) -> Result<[usize; 3]> {
    values.read().ok_or_else(|| error!(CL_INVALID_VALUE, "the {what} is null"))
}

/// Where a rectangle lies. A pitch of 0 leaves no gap.
fn rectangle(
    origin: Triple,
    [width, rows, _]: [usize; 3],
    row_pitch: usize,
    slice_pitch: usize,
) -> Result<RegionLayout> {
    let [x, y, z] = triple(origin, "origin")?;
    require!(width > 0 && rows > 0, CL_INVALID_VALUE, "the region is empty");
    let row_pitch = if row_pitch == 0 { width } else { row_pitch };
    require!(row_pitch >= width, CL_INVALID_VALUE, "the row pitch {row_pitch} is less than the region's width {width}");
    let least = row_pitch.saturating_mul(rows);
    let slice_pitch = if slice_pitch == 0 { least } else { slice_pitch };
    require!(
        slice_pitch >= least && slice_pitch.is_multiple_of(row_pitch),
        CL_INVALID_VALUE,
        "the slice pitch {slice_pitch} must be a multiple of the row pitch {row_pitch}, and at least {least}"
    );
    let offset = x.saturating_add(y.saturating_mul(row_pitch)).saturating_add(z.saturating_mul(slice_pitch));
    Ok(RegionLayout { offset, row_pitch, slice_pitch })
}

/// A read, write, copy or fill of no bytes is a command like any other, if its offsets lie within its buffers.
fn enqueue_empty(
    command: &Command,
    command_type: cl_command_type,
    blocking: bool,
    places: &[(&Memory, usize)],
) -> Result {
    for &(buffer, offset) in places {
        let bytes = buffer.bytes();
        require!(offset <= bytes, CL_INVALID_VALUE, "the offset {offset} passes the end of an object of {bytes}");
    }
    command.enqueue(command_type, blocking, NoWork::default())
}

/// Overlap is an error within one buffer and its sub-buffers.
fn copy(
    source: Arc<Memory>,
    from: RegionLayout,
    target: Arc<Memory>,
    to: RegionLayout,
    region: [usize; 3],
) -> Result<Transfer> {
    let are_related = Arc::ptr_eq(source.parent().unwrap_or(&source), target.parent().unwrap_or(&target));
    let (from, to) = (within(source, from, region)?, within(target, to, region)?);
    require!(!(are_related && from.overlaps(&to)), CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
    Ok(Transfer::new(from, to))
}

pub(crate) fn read_buffer(
    queue: Id<Queue>,
    buffer: Id<Memory>,
    blocking: bool,
    offset: usize,
    bytes: usize,
    host: Address,
    waits: List<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, waits, event)?;
    let buffer = command.buffer(buffer)?;
    check_host_reads(&buffer)?;
    if bytes == 0 && !host.is_null() {
        return enqueue_empty(&command, CL_COMMAND_READ_BUFFER, blocking, &[(&buffer, offset)]);
    }
    let from = within(buffer, RegionLayout::at(offset), [bytes, 1, 1])?;
    // SAFETY: the application keeps the region that its arguments describe valid until the command is complete.
    let to = unsafe { on_host(host, RegionLayout::at(0), [bytes, 1, 1]) }?;
    command.enqueue(CL_COMMAND_READ_BUFFER, blocking, Transfer::new(from, to))
}

pub(crate) fn write_buffer(
    queue: Id<Queue>,
    buffer: Id<Memory>,
    blocking: bool,
    offset: usize,
    bytes: usize,
    host: Address,
    waits: List<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, waits, event)?;
    let buffer = command.buffer(buffer)?;
    check_host_writes(&buffer)?;
    if bytes == 0 && !host.is_null() {
        return enqueue_empty(&command, CL_COMMAND_WRITE_BUFFER, blocking, &[(&buffer, offset)]);
    }
    let to = within(buffer, RegionLayout::at(offset), [bytes, 1, 1])?;
    // SAFETY: the application keeps the region that its arguments describe valid until the command is complete.
    let from = unsafe { on_host(host, RegionLayout::at(0), [bytes, 1, 1]) }?;
    command.enqueue(CL_COMMAND_WRITE_BUFFER, blocking, Transfer::new(from, to))
}

pub(crate) fn copy_buffer(
    queue: Id<Queue>,
    source: Id<Memory>,
    target: Id<Memory>,
    source_offset: usize,
    target_offset: usize,
    bytes: usize,
    waits: List<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, waits, event)?;
    let (source, target) = (command.buffer(source)?, command.buffer(target)?);
    if bytes == 0 {
        let places = [(&*source, source_offset), (&*target, target_offset)];
        return enqueue_empty(&command, CL_COMMAND_COPY_BUFFER, false, &places);
    }
    let transfer =
        copy(source, RegionLayout::at(source_offset), target, RegionLayout::at(target_offset), [bytes, 1, 1])?;
    command.enqueue(CL_COMMAND_COPY_BUFFER, false, transfer)
}

pub(crate) fn fill_buffer(
    queue: Id<Queue>,
    buffer: Id<Memory>,
    pattern: Bytes,
    offset: usize,
    bytes: usize,
    waits: List<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, waits, event)?;
    let buffer = command.buffer(buffer)?;
    let pattern = checked_pattern(&pattern, offset, bytes)?;
    if bytes == 0 {
        return enqueue_empty(&command, CL_COMMAND_FILL_BUFFER, false, &[(&buffer, offset)]);
    }
    command.enqueue(
        CL_COMMAND_FILL_BUFFER,
        false,
        Fill::new(within(buffer, RegionLayout::at(offset), [bytes, 1, 1])?, pattern),
    )
}

pub(crate) fn read_buffer_rect(
    queue: Id<Queue>,
    buffer: Id<Memory>,
    blocking: bool,
    buffer_origin: Triple,
    host_origin: Triple,
    region: Triple,
    buffer_row_pitch: usize,
    buffer_slice_pitch: usize,
    host_row_pitch: usize,
    host_slice_pitch: usize,
    host: Address,
    waits: List<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, waits, event)?;
    let (buffer, region) = (command.buffer(buffer)?, triple(region, "region")?);
    let from = rectangle(buffer_origin, region, buffer_row_pitch, buffer_slice_pitch)?;
    let to = rectangle(host_origin, region, host_row_pitch, host_slice_pitch)?;
    check_host_reads(&buffer)?;
    // SAFETY: the application keeps the region that its arguments describe valid until the command is complete.
    let transfer = Transfer::new(within(buffer, from, region)?, unsafe { on_host(host, to, region) }?);
    command.enqueue(CL_COMMAND_READ_BUFFER_RECT, blocking, transfer)
}

pub(crate) fn write_buffer_rect(
    queue: Id<Queue>,
    buffer: Id<Memory>,
    blocking: bool,
    buffer_origin: Triple,
    host_origin: Triple,
    region: Triple,
    buffer_row_pitch: usize,
    buffer_slice_pitch: usize,
    host_row_pitch: usize,
    host_slice_pitch: usize,
    host: Address,
    waits: List<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, waits, event)?;
    let (buffer, region) = (command.buffer(buffer)?, triple(region, "region")?);
    let to = rectangle(buffer_origin, region, buffer_row_pitch, buffer_slice_pitch)?;
    let from = rectangle(host_origin, region, host_row_pitch, host_slice_pitch)?;
    check_host_writes(&buffer)?;
    // SAFETY: the application keeps the region that its arguments describe valid until the command is complete.
    let transfer = Transfer::new(unsafe { on_host(host, from, region) }?, within(buffer, to, region)?);
    command.enqueue(CL_COMMAND_WRITE_BUFFER_RECT, blocking, transfer)
}

pub(crate) fn copy_buffer_rect(
    queue: Id<Queue>,
    source: Id<Memory>,
    target: Id<Memory>,
    source_origin: Triple,
    target_origin: Triple,
    region: Triple,
    source_row_pitch: usize,
    source_slice_pitch: usize,
    target_row_pitch: usize,
    target_slice_pitch: usize,
    waits: List<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, waits, event)?;
    let (source, target, region) = (command.buffer(source)?, command.buffer(target)?, triple(region, "region")?);
    let from = rectangle(source_origin, region, source_row_pitch, source_slice_pitch)?;
    let to = rectangle(target_origin, region, target_row_pitch, target_slice_pitch)?;
    let shares_a_pitch = from.row_pitch == to.row_pitch || from.slice_pitch == to.slice_pitch;
    require!(
        shares_a_pitch || !Arc::ptr_eq(&source, &target),
        CL_INVALID_VALUE,
        "within one buffer, both pitches differ"
    );
    command.enqueue(CL_COMMAND_COPY_BUFFER_RECT, false, copy(source, from, target, to, region)?)
}

/// For filling so many bytes from that offset or address.
pub(super) fn checked_pattern(pattern: &Bytes, start: usize, bytes: usize) -> Result<&[u8]> {
    let size = pattern.count();
    require!(
        size.is_power_of_two() && size <= 128,
        CL_INVALID_VALUE,
        "a pattern has 1, 2, 4, 8, 16, 32, 64 or 128 bytes, not {size}"
    );
    let is_whole = start.is_multiple_of(size) && bytes.is_multiple_of(size);
    require!(is_whole, CL_INVALID_VALUE, "the offset and the size must be multiples of the pattern's size");
    pattern.slice().ok_or_else(|| error!(CL_INVALID_VALUE, "the pattern is null"))
}
