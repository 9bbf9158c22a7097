//! Reading, writing, copying, filling and mapping images. No command converts a pixel, so each works on a box of bytes.

use ferrocl_runtime::work::{Fill, Region, RegionLayout, Transfer};
use ferrocl_runtime::{ChannelOrder, Image, ImageKind};

use super::{has_slices, image_of};
use crate::api::memory_flags::{check_host_reads, check_host_writes};
use crate::api::prelude::*;
use crate::api::{mapping, transfer};

/// A box of an image's pixels. The layers of a 1D array are its rows, as they are in the application's regions.
struct Part {
    memory: Arc<Memory>,
    image: Image,
    layout: RegionLayout,
    /// With its width in bytes.
    region: [usize; 3],
}

impl Part {
    fn new(command: &Command, id: Id<Memory>, origin: Triple, region: Triple) -> Result<Self> {
        let memory = command.memory(id)?;
        let image = image_of(&memory)?;
        let (origin, region) = (transfer::triple(origin, "origin")?, transfer::triple(region, "region")?);
        let (size, row_pitch) = match image.kind {
            ImageKind::Image1dArray => ([image.size[0], image.size[2], 1], image.slice_pitch),
            _ => (image.size, image.row_pitch),
        };
        let fits = (0..3).all(|axis| region[axis] > 0 && origin[axis].saturating_add(region[axis]) <= size[axis]);
        require!(fits, CL_INVALID_VALUE, "the region {region:?} at {origin:?} is no part of an image of {size:?}");
        let (pixel_bytes, slice_pitch) = (image.format.pixel_bytes(), image.slice_pitch);
        let offset = origin[0] * pixel_bytes + origin[1] * row_pitch + origin[2] * slice_pitch;
        let region = [region[0] * pixel_bytes, region[1], region[2]];
        Ok(Self { memory, image, layout: RegionLayout { offset, row_pitch, slice_pitch }, region })
    }

    fn in_image(&self) -> Result<Region> {
        transfer::within(self.memory.clone(), self.layout, self.region)
    }

    /// The same box on the host. A pitch of 0 leaves no gap.
    ///
    /// # Safety
    /// As for `transfer::on_host`.
    unsafe fn on_host(&self, host: Address, row_pitch: usize, slice_pitch: usize) -> Result<Region> {
        let pitch = |name: &str, given: usize, least: usize| {
            require!(given == 0 || given >= least, CL_INVALID_VALUE, "the {name} pitch {given} is less than {least}");
            Ok(given.max(least))
        };
        let row_pitch = pitch("row", row_pitch, self.region[0])?;
        let (row_pitch, slice_pitch) = match self.image.kind {
            ImageKind::Image1dArray => (pitch("slice", slice_pitch, row_pitch)?, 0),
            kind if has_slices(kind) => {
                (row_pitch, pitch("slice", slice_pitch, row_pitch.saturating_mul(self.region[1]))?)
            }
            _ => (row_pitch, 0),
        };
        // SAFETY: the caller's promise.
        unsafe { transfer::on_host(host, RegionLayout { offset: 0, row_pitch, slice_pitch }, self.region) }
    }

    /// The same box with no gaps, in a buffer.
    fn in_buffer(&self, buffer: Arc<Memory>, offset: usize) -> Result<Region> {
        let is_own = self.image.kind == ImageKind::Image1dBuffer
            && self.memory.parent().is_some_and(|parent| Arc::ptr_eq(parent, &buffer));
        require!(!is_own, CL_INVALID_MEM_OBJECT, "the image is made from that buffer");
        let [width, rows, _] = self.region;
        transfer::within(buffer, RegionLayout { offset, row_pitch: width, slice_pitch: width * rows }, self.region)
    }
}

pub(crate) fn read(
    queue: Id<Queue>,
    image: Id<Memory>,
    blocking: bool,
    origin: Triple,
    region: Triple,
    row_pitch: usize,
    slice_pitch: usize,
    host: Address,
    waits: List<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, waits, event)?;
    let part = Part::new(&command, image, origin, region)?;
    check_host_reads(&part.memory)?;
    // SAFETY: the application keeps the region that its arguments describe valid until the command is complete.
    let host = unsafe { part.on_host(host, row_pitch, slice_pitch) }?;
    let transfer = Transfer::new(part.in_image()?, host);
    command.enqueue(CL_COMMAND_READ_IMAGE, blocking, transfer)
}

pub(crate) fn write(
    queue: Id<Queue>,
    image: Id<Memory>,
    blocking: bool,
    origin: Triple,
    region: Triple,
    row_pitch: usize,
    slice_pitch: usize,
    host: Address,
    waits: List<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, waits, event)?;
    let part = Part::new(&command, image, origin, region)?;
    check_host_writes(&part.memory)?;
    // SAFETY: the application keeps the region that its arguments describe valid until the command is complete.
    let host = unsafe { part.on_host(host, row_pitch, slice_pitch) }?;
    let transfer = Transfer::new(host, part.in_image()?);
    command.enqueue(CL_COMMAND_WRITE_IMAGE, blocking, transfer)
}

pub(crate) fn copy(
    queue: Id<Queue>,
    source: Id<Memory>,
    target: Id<Memory>,
    source_origin: Triple,
    target_origin: Triple,
    region: Triple,
    waits: List<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, waits, event)?;
    let (from, to) =
        (Part::new(&command, source, source_origin, region)?, Part::new(&command, target, target_origin, region)?);
    let formats = (from.image.format, to.image.format);
    require!(formats.0 == formats.1, CL_IMAGE_FORMAT_MISMATCH, "the images have different formats: {formats:?}");
    let (from, to) = (from.in_image()?, to.in_image()?);
    require!(
        source.0 != target.0 || !from.overlaps(&to),
        CL_MEM_COPY_OVERLAP,
        "the source and the destination overlap"
    );
    command.enqueue(CL_COMMAND_COPY_IMAGE, false, Transfer::new(from, to))
}

pub(crate) fn copy_to_buffer(
    queue: Id<Queue>,
    image: Id<Memory>,
    buffer: Id<Memory>,
    origin: Triple,
    region: Triple,
    offset: usize,
    waits: List<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, waits, event)?;
    let buffer = command.buffer(buffer)?;
    let part = Part::new(&command, image, origin, region)?;
    command.enqueue(
        CL_COMMAND_COPY_IMAGE_TO_BUFFER,
        false,
        Transfer::new(part.in_image()?, part.in_buffer(buffer, offset)?),
    )
}

pub(crate) fn copy_from_buffer(
    queue: Id<Queue>,
    buffer: Id<Memory>,
    image: Id<Memory>,
    offset: usize,
    origin: Triple,
    region: Triple,
    waits: List<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, waits, event)?;
    let buffer = command.buffer(buffer)?;
    let part = Part::new(&command, image, origin, region)?;
    command.enqueue(
        CL_COMMAND_COPY_BUFFER_TO_IMAGE,
        false,
        Transfer::new(part.in_buffer(buffer, offset)?, part.in_image()?),
    )
}

pub(crate) fn fill(
    queue: Id<Queue>,
    image: Id<Memory>,
    colour: In<[u32; 4]>,
    origin: Triple,
    region: Triple,
    waits: List<Id<Event>>,
    event: Out<Handle>,
) -> Result {
    let command = Command::new(queue, waits, event)?;
    let part = Part::new(&command, image, origin, region)?;
    let is_depth = part.image.format.order == ChannelOrder::Depth;
    let colour = if is_depth { colour.first().read().map(|depth| [depth; 4]) } else { colour.read() };
    let colour = colour.ok_or_else(|| error!(CL_INVALID_VALUE, "the colour is null"))?;
    command.enqueue(CL_COMMAND_FILL_IMAGE, false, Fill::new(part.in_image()?, &part.image.format.encode(colour)))
}

pub(crate) fn map(
    queue: Id<Queue>,
    image: Id<Memory>,
    blocking: bool,
    flags: cl_map_flags,
    origin: Triple,
    region: Triple,
    row_pitch: Out<usize>,
    slice_pitch: Out<usize>,
    waits: List<Id<Event>>,
    event: Out<Handle>,
) -> Result<usize> {
    let command = Command::new(queue, waits, event)?;
    let part = Part::new(&command, image, origin, region)?;
    let Part { ref memory, image, layout, .. } = part;
    let lacks_room = row_pitch.is_null() || (has_slices(image.kind) && slice_pitch.is_null());
    require!(!lacks_room, CL_INVALID_VALUE, "the pointer for a pitch is null");
    let address =
        mapping::map(&command, CL_COMMAND_MAP_IMAGE, blocking, flags, memory, layout.offset, part.in_image()?)?;
    row_pitch.write(image.row_pitch);
    slice_pitch.write(if has_slices(image.kind) { image.slice_pitch } else { 0 });
    Ok(address)
}
