//! Images: making them, asking about them, and the commands on their pixels.

pub(crate) mod commands;
mod formats;

use ferrocl_runtime::work::RegionLayout;
use ferrocl_runtime::{Backing, Image, ImageFormat, ImageKind};

use super::prelude::*;
use super::{memory, memory_flags, transfer};
pub(crate) use formats::get_supported_formats;

const MOST_VIEWS: usize = 16;

/// `cl_image_desc`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Description {
    object_type: cl_mem_object_type,
    width: usize,
    height: usize,
    depth: usize,
    layers: usize,
    row_pitch: usize,
    slice_pitch: usize,
    mip_levels: cl_uint,
    samples: cl_uint,
    buffer: Handle,
}

pub(crate) fn create(
    context: Id<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    description: In<Description>,
    host: Address,
) -> Result<Handle> {
    make(context, flags, format, description.read(), host, false)
}

pub(crate) fn create_with_properties(
    context: Id<Context>,
    properties: Properties<cl_mem_properties>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    description: In<Description>,
    host: Address,
) -> Result<Handle> {
    make(context, flags, format, description.read(), host, memory_flags::has_properties(properties)?)
}

pub(crate) fn create_2d(
    context: Id<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    width: usize,
    height: usize,
    row_pitch: usize,
    host: Address,
) -> Result<Handle> {
    let description =
        Description { object_type: CL_MEM_OBJECT_IMAGE2D, width, height, row_pitch, ..Default::default() };
    make(context, flags, format, Some(description), host, false).map_err(without_description)
}

pub(crate) fn create_3d(
    context: Id<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    width: usize,
    height: usize,
    depth: usize,
    row_pitch: usize,
    slice_pitch: usize,
    host: Address,
) -> Result<Handle> {
    let object_type = CL_MEM_OBJECT_IMAGE3D;
    let description = Description { object_type, width, height, depth, row_pitch, slice_pitch, ..Default::default() };
    // This call refuses a depth of 1 as it does one of 0.
    let description = Description { depth: if depth == 1 { 0 } else { depth }, ..description };
    make(context, flags, format, Some(description), host, false).map_err(without_description)
}

/// The calls of OpenCL 1.1 have another code for a bad pitch.
fn without_description(error: crate::error::Error) -> crate::error::Error {
    if error.code() == CL_INVALID_IMAGE_DESCRIPTOR {
        error!(CL_INVALID_IMAGE_SIZE, "{}", error.reason())
    } else {
        error
    }
}

fn make(
    context: Id<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    description: Option<Description>,
    host: Address,
    has_properties: bool,
) -> Result<Handle> {
    let context = context.get()?;
    let own_flags = memory_flags::of_new(flags, host)?;
    let format = formats::checked(format)?;
    let description = description.ok_or_else(|| error!(CL_INVALID_IMAGE_DESCRIPTOR, "the descriptor is null"))?;
    let kind = kind_of(description.object_type)
        .ok_or_else(|| error!(CL_INVALID_IMAGE_DESCRIPTOR, "{:#x} is no type of image", description.object_type))?;
    let buffer = buffer_under(&description, kind, &context)?;
    let image = match buffer.as_ref().and_then(|under| under.image) {
        Some(other) => view_of(other, &description, kind, format)?,
        None => shape(&description, kind, format, buffer.is_some() || !host.is_null())?,
    };
    let bytes = image.slice_pitch.saturating_mul(image.size[2]);

    let own_flags = buffer.as_ref().map_or(Ok(own_flags), |buffer| memory_flags::of_child(flags, buffer))?;
    let own_flags = ferrocl_runtime::MemoryFlags { has_properties, ..own_flags };
    let suits = format.suits(kind, own_flags.kernels_only_read);
    require!(
        suits,
        CL_IMAGE_FORMAT_NOT_SUPPORTED,
        "the format is not supported for this type of image with these flags"
    );
    if let Some(buffer) = buffer {
        let room = buffer.bytes();
        let backing = Backing::within(buffer, 0, bytes)
            .ok_or_else(|| error!(CL_INVALID_IMAGE_SIZE, "the image takes {bytes} bytes, but its buffer has {room}"))?;
        return Ok(publish(Memory::new(context, own_flags, backing, Some(image))));
    }
    let most = Device::max_allocation_bytes();
    require!(bytes as u64 <= most, CL_INVALID_IMAGE_SIZE, "the image takes {bytes} bytes, but the most is {most}");
    let backing = match flags & CL_MEM_USE_HOST_PTR {
        0 => Backing::allocate(bytes)?,
        // SAFETY: with this flag, the application keeps an image of this shape there until the object is deleted.
        _ => unsafe { Backing::of_application(host.get(), bytes) },
    };
    let memory = Memory::new(context, own_flags, backing, Some(image));
    if flags & CL_MEM_COPY_HOST_PTR != 0 {
        let layout = RegionLayout { offset: 0, row_pitch: image.row_pitch, slice_pitch: image.slice_pitch };
        // SAFETY: with this flag, the application gave an image of this shape.
        unsafe { transfer::initialise(&memory, host, layout, image.region()) }?;
    }
    Ok(publish(memory))
}

fn kind_of(object_type: cl_mem_object_type) -> Option<ImageKind> {
    use ImageKind::*;
    let kinds = [Image1d, Image1dBuffer, Image1dArray, Image2d, Image2dArray, Image3d];
    kinds.into_iter().find(|&kind| memory::object_type(Some(kind)) == object_type)
}

fn has_slices(kind: ImageKind) -> bool {
    Image::max_size(kind)[2] > 1
}

fn buffer_under(description: &Description, kind: ImageKind, context: &Arc<Context>) -> Result<Option<Arc<Memory>>> {
    let id = Id::<Memory>::from(description.buffer);
    if id.is_null() && kind != ImageKind::Image1dBuffer {
        return Ok(None);
    }
    let takes_one = matches!(kind, ImageKind::Image1dBuffer | ImageKind::Image2d);
    require!(takes_one, CL_INVALID_IMAGE_DESCRIPTOR, "this type of image cannot be made from a buffer");
    let buffer = id.get().map_err(|error| error!(CL_INVALID_IMAGE_DESCRIPTOR, "{}", error.reason()))?;
    let suits = (buffer.image.is_none() || settings().is_later()) && Arc::ptr_eq(&buffer.context, context);
    require!(suits, CL_INVALID_IMAGE_DESCRIPTOR, "the descriptor names no buffer of this context");
    let depth = std::iter::successors(Some(&buffer), |memory| memory.parent()).count();
    require!(depth <= MOST_VIEWS, CL_OUT_OF_RESOURCES, "images of images may be {MOST_VIEWS} deep");
    Ok(Some(buffer))
}

/// The pixels of another 2D image, in another channel order.
fn view_of(other: Image, description: &Description, kind: ImageKind, format: ImageFormat) -> Result<Image> {
    let &Description { width, height, row_pitch, mip_levels, samples, .. } = description;
    let is_alike = [kind, other.kind] == [ImageKind::Image2d; 2]
        && ([width, height, 1], mip_levels, samples) == (other.size, 0, 0)
        && [0, other.row_pitch].contains(&row_pitch);
    require!(is_alike, CL_INVALID_IMAGE_DESCRIPTOR, "an image of another must be 2D, with the same size and pitch");
    let is_view = format.is_laid_out_as(other.format);
    require!(is_view, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the format does not suit that of the other image");
    Ok(Image { format, ..other })
}

/// Programs leave the fields that a type of image does not use unset, so those are never looked at.
fn shape(description: &Description, kind: ImageKind, format: ImageFormat, may_have_pitches: bool) -> Result<Image> {
    let &Description { width, height, depth, layers, row_pitch, slice_pitch, mip_levels, samples, .. } = description;
    require!(
        mip_levels == 0 && samples == 0,
        CL_INVALID_IMAGE_DESCRIPTOR,
        "the numbers of mip levels and samples must be 0"
    );
    let most = Image::max_size(kind);
    let given = [width, height, if kind == ImageKind::Image3d { depth } else { layers }];
    let size = [0, 1, 2].map(|axis| if most[axis] > 1 { given[axis] } else { 1 });
    let fits = (0..3).all(|axis| (1..=most[axis]).contains(&size[axis]));
    require!(fits, CL_INVALID_IMAGE_SIZE, "the size is {size:?}, but must be from [1, 1, 1] to {most:?}");

    let slice_pitch = if has_slices(kind) { slice_pitch } else { 0 };
    let are_allowed = may_have_pitches || (row_pitch, slice_pitch) == (0, 0);
    require!(are_allowed, CL_INVALID_IMAGE_DESCRIPTOR, "with no host pointer, the pitches must be 0");
    let pitch = |name: &str, given: usize, unit: usize, count: usize| {
        let least = unit.saturating_mul(count);
        let suits = given == 0 || (given >= least && given.is_multiple_of(unit));
        require!(
            suits,
            CL_INVALID_IMAGE_DESCRIPTOR,
            "the {name} pitch {given} must be a multiple of {unit}, and at least {least}"
        );
        Ok(given.max(least))
    };
    let row_pitch = pitch("row", row_pitch, format.pixel_bytes(), size[0])?;
    Ok(Image { kind, format, size, row_pitch, slice_pitch: pitch("slice", slice_pitch, row_pitch, size[1])? })
}

fn image_of(memory: &Memory) -> Result<Image> {
    memory.image.ok_or_else(|| error!(CL_INVALID_MEM_OBJECT, "the memory object is a buffer, not an image"))
}

pub(crate) fn get_info(id: Id<Memory>, name: cl_image_info, query: Query) -> Result {
    let memory = id.get()?;
    let Image { kind, format, size: [width, height, slices], row_pitch, slice_pitch } = image_of(&memory)?;
    let size_if = |applies: bool, size: usize| query.value::<usize>(if applies { size } else { 0 });
    match name {
        CL_IMAGE_FORMAT => query.value(formats::for_application(format)),
        CL_IMAGE_ELEMENT_SIZE => query.value::<usize>(format.pixel_bytes()),
        CL_IMAGE_ROW_PITCH => query.value::<usize>(row_pitch),
        CL_IMAGE_SLICE_PITCH => size_if(has_slices(kind), slice_pitch),
        CL_IMAGE_WIDTH => query.value::<usize>(width),
        CL_IMAGE_HEIGHT => size_if(Image::max_size(kind)[1] > 1, height),
        CL_IMAGE_DEPTH => size_if(kind == ImageKind::Image3d, slices),
        CL_IMAGE_ARRAY_SIZE => size_if(matches!(kind, ImageKind::Image1dArray | ImageKind::Image2dArray), slices),
        CL_IMAGE_BUFFER => {
            let buffer = memory.parent().filter(|parent| parent.image.is_none());
            query.value(buffer.map(|buffer| buffer.handle()).unwrap_or_default())
        }
        CL_IMAGE_NUM_MIP_LEVELS | CL_IMAGE_NUM_SAMPLES => query.value::<cl_uint>(0),
        _ => query.unknown(name),
    }
}
