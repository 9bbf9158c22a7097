//! Which formats are valid, and which of those are supported.

use ferrocl_runtime::ImageFormat;

use crate::api::memory_flags;
use crate::api::prelude::*;

pub(super) fn for_application(format: ImageFormat) -> cl_image_format {
    cl_image_format { image_channel_order: format.order as u32, image_channel_data_type: format.channel_type as u32 }
}

pub(super) fn checked(format: In<cl_image_format>) -> Result<ImageFormat> {
    let cl_image_format { image_channel_order: order, image_channel_data_type: data_type } =
        format.read().ok_or_else(|| error!(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the format is null"))?;
    let found =
        ImageFormat::supported().find(|format| (format.order as u32, format.channel_type as u32) == (order, data_type));
    found.ok_or_else(|| {
        if is_valid_but_unsupported(order, data_type) {
            error!(CL_IMAGE_FORMAT_NOT_SUPPORTED, "the order {order:#x} with the type {data_type:#x} is not supported")
        } else {
            error!(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the order {order:#x} with the type {data_type:#x} is no format")
        }
    })
}

/// Programs probe for the orders of later versions too, and fall back when they are not supported.
fn is_valid_but_unsupported(order: cl_channel_order, data_type: cl_channel_type) -> bool {
    let is_packed = matches!(data_type, CL_UNORM_SHORT_565 | CL_UNORM_SHORT_555 | CL_UNORM_INT_101010);
    if order == CL_RGB || order == CL_RGBx {
        return is_packed;
    }
    if data_type == CL_UNORM_INT_101010_2 {
        return order == CL_RGBA;
    }
    let is_other_order = order == CL_Rx || order == CL_RGx || (CL_DEPTH..=CL_ABGR).contains(&order);
    is_other_order && (CL_SNORM_INT8..=CL_FLOAT).contains(&data_type) && !is_packed
}

pub(crate) fn get_supported_formats(
    context: Id<Context>,
    flags: cl_mem_flags,
    object_type: cl_mem_object_type,
    formats: Room<cl_image_format>,
    count: Out<cl_uint>,
) -> Result {
    context.get()?;
    memory_flags::check(if settings().is_later() { flags & !CL_MEM_KERNEL_READ_AND_WRITE } else { flags })?;
    let kind =
        super::kind_of(object_type).ok_or_else(|| error!(CL_INVALID_VALUE, "{object_type:#x} is no type of image"))?;
    let supported = || ImageFormat::supported().filter(|format| format.suits(kind, flags & CL_MEM_READ_ONLY != 0));
    require!(formats.count() > 0 || formats.is_null(), CL_INVALID_VALUE, "the list of formats has room for none");
    formats.write_all(supported().map(for_application));
    count.write(supported().count() as cl_uint);
    Ok(())
}
