//! Reading, writing, copying and filling buffers, whole rows or rectangles.

use ferrocl_runtime::work::{Fill, Layout, NoWork, Place, Transfer};

use super::memory_flags::{check_host_reads, check_host_writes};
use super::prelude::*;

pub(super) fn within(memory: Arc<Memory>, layout: Layout, region: [usize; 3]) -> Result<Place> {
    let (bytes, offset) = (memory.bytes(), layout.offset);
    Place::within(memory, layout, region).ok_or_else(|| match region {
        _ if region.contains(&0) => error!(CL_INVALID_VALUE, "the size is 0"),
        [width, 1, 1] => error!(CL_INVALID_VALUE, "{width} bytes at {offset} pass the end of an object of {bytes}"),
        _ => error!(CL_INVALID_VALUE, "the region {region:?} at {offset} passes the end of an object of {bytes} bytes"),
    })
}

pub(super) fn on_host(host: Address, layout: Layout, region: [usize; 3]) -> Result<Place> {
    host.place(layout, region)
        .ok_or_else(|| error!(CL_INVALID_VALUE, "the host pointer is null, or its region is impossible"))
}

/// For `CL_MEM_COPY_HOST_PTR`. The region lies alike on both sides.
pub(super) fn initialise(memory: &Arc<Memory>, host: Address, layout: Layout, region: [usize; 3]) -> Result {
    let transfer = Transfer::new(on_host(host, layout, region)?, within(memory.clone(), layout, region)?);
    Ok(Queue::run_alone(&memory.context, transfer)?)
}

pub(super) fn triple(values: In<usize>, what: &str) -> Result<[usize; 3]> {
    values.triple().ok_or_else(|| error!(CL_INVALID_VALUE, "the {what} is null"))
}

/// Where a rectangle lies. A pitch of 0 leaves no gap.
fn rectangle(origin: In<usize>, [width, rows, _]: [usize; 3], row_pitch: usize, slice_pitch: usize) -> Result<Layout> {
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
    Ok(Layout { offset, row_pitch, slice_pitch })
}

fn read(buffer: Arc<Memory>, from: Layout, host: Address, to: Layout, region: [usize; 3]) -> Result<Transfer> {
    check_host_reads(&buffer)?;
    Ok(Transfer::new(within(buffer, from, region)?, on_host(host, to, region)?))
}

fn write(buffer: Arc<Memory>, to: Layout, host: Address, from: Layout, region: [usize; 3]) -> Result<Transfer> {
    check_host_writes(&buffer)?;
    let to = within(buffer, to, region)?;
    Ok(Transfer::new(on_host(host, from, region)?, to))
}

/// Overlap is an error within one buffer and its sub-buffers.
fn copy(source: Arc<Memory>, from: Layout, target: Arc<Memory>, to: Layout, region: [usize; 3]) -> Result<Transfer> {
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
    wait_count: cl_uint,
    waits: In<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, wait_count, waits, event)?;
    let transfer = read(command.buffer(buffer)?, Layout::at(offset), host, Layout::at(0), [bytes, 1, 1])?;
    command.enqueue(CL_COMMAND_READ_BUFFER, blocking, transfer)
}

pub(crate) fn write_buffer(
    queue: Id<Queue>,
    buffer: Id<Memory>,
    blocking: bool,
    offset: usize,
    bytes: usize,
    host: Address,
    wait_count: cl_uint,
    waits: In<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, wait_count, waits, event)?;
    let transfer = write(command.buffer(buffer)?, Layout::at(offset), host, Layout::at(0), [bytes, 1, 1])?;
    command.enqueue(CL_COMMAND_WRITE_BUFFER, blocking, transfer)
}

pub(crate) fn copy_buffer(
    queue: Id<Queue>,
    source: Id<Memory>,
    target: Id<Memory>,
    source_offset: usize,
    target_offset: usize,
    bytes: usize,
    wait_count: cl_uint,
    waits: In<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, wait_count, waits, event)?;
    let (source, target) = (command.buffer(source)?, command.buffer(target)?);
    let transfer = copy(source, Layout::at(source_offset), target, Layout::at(target_offset), [bytes, 1, 1])?;
    command.enqueue(CL_COMMAND_COPY_BUFFER, false, transfer)
}

pub(crate) fn fill_buffer(
    queue: Id<Queue>,
    buffer: Id<Memory>,
    pattern: Address,
    pattern_bytes: usize,
    offset: usize,
    bytes: usize,
    wait_count: cl_uint,
    waits: In<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, wait_count, waits, event)?;
    let buffer = command.buffer(buffer)?;
    let is_size = pattern_bytes.is_power_of_two() && pattern_bytes <= 128;
    require!(is_size, CL_INVALID_VALUE, "a pattern has 1, 2, 4, 8, 16, 32, 64 or 128 bytes, not {pattern_bytes}");
    let pattern = pattern.bytes(pattern_bytes).ok_or_else(|| error!(CL_INVALID_VALUE, "the pattern is null"))?;
    let is_whole = offset.is_multiple_of(pattern_bytes) && bytes.is_multiple_of(pattern_bytes);
    require!(is_whole, CL_INVALID_VALUE, "the offset and the size must be multiples of the pattern's size");
    if bytes == 0 && buffer.contains(offset, 0) {
        return command.enqueue(CL_COMMAND_FILL_BUFFER, false, NoWork::default());
    }
    command.enqueue(
        CL_COMMAND_FILL_BUFFER,
        false,
        Fill::new(within(buffer, Layout::at(offset), [bytes, 1, 1])?, pattern),
    )
}

pub(crate) fn read_buffer_rect(
    queue: Id<Queue>,
    buffer: Id<Memory>,
    blocking: bool,
    buffer_origin: In<usize>,
    host_origin: In<usize>,
    region: In<usize>,
    buffer_row_pitch: usize,
    buffer_slice_pitch: usize,
    host_row_pitch: usize,
    host_slice_pitch: usize,
    host: Address,
    wait_count: cl_uint,
    waits: In<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, wait_count, waits, event)?;
    let (buffer, region) = (command.buffer(buffer)?, triple(region, "region")?);
    let from = rectangle(buffer_origin, region, buffer_row_pitch, buffer_slice_pitch)?;
    let to = rectangle(host_origin, region, host_row_pitch, host_slice_pitch)?;
    command.enqueue(CL_COMMAND_READ_BUFFER_RECT, blocking, read(buffer, from, host, to, region)?)
}

pub(crate) fn write_buffer_rect(
    queue: Id<Queue>,
    buffer: Id<Memory>,
    blocking: bool,
    buffer_origin: In<usize>,
    host_origin: In<usize>,
    region: In<usize>,
    buffer_row_pitch: usize,
    buffer_slice_pitch: usize,
    host_row_pitch: usize,
    host_slice_pitch: usize,
    host: Address,
    wait_count: cl_uint,
    waits: In<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, wait_count, waits, event)?;
    let (buffer, region) = (command.buffer(buffer)?, triple(region, "region")?);
    let to = rectangle(buffer_origin, region, buffer_row_pitch, buffer_slice_pitch)?;
    let from = rectangle(host_origin, region, host_row_pitch, host_slice_pitch)?;
    command.enqueue(CL_COMMAND_WRITE_BUFFER_RECT, blocking, write(buffer, to, host, from, region)?)
}

pub(crate) fn copy_buffer_rect(
    queue: Id<Queue>,
    source: Id<Memory>,
    target: Id<Memory>,
    source_origin: In<usize>,
    target_origin: In<usize>,
    region: In<usize>,
    source_row_pitch: usize,
    source_slice_pitch: usize,
    target_row_pitch: usize,
    target_slice_pitch: usize,
    wait_count: cl_uint,
    waits: In<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, wait_count, waits, event)?;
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
