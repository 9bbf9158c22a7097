//! Images: their commands, their errors, and the functions that kernels call on them.

mod commands;
mod formats;
mod sampling;

use std::ffi::c_void;

use ferrocl_conformance::prelude::*;

const RGBA8: cl_image_format = format(CL_RGBA, CL_UNSIGNED_INT8);

pub const fn format(order: cl_channel_order, data_type: cl_channel_type) -> cl_image_format {
    cl_image_format { image_channel_order: order, image_channel_data_type: data_type }
}

/// The third size is the depth or the number of layers.
pub fn shape(kind: cl_mem_object_type, [width, height, depth]: [usize; 3]) -> cl_image_desc {
    cl_image_desc {
        image_type: kind,
        image_width: width,
        image_height: height,
        image_depth: depth,
        image_array_size: depth,
        image_row_pitch: 0,
        image_slice_pitch: 0,
        num_mip_levels: 0,
        num_samples: 0,
        buffer: null_mut(),
    }
}

pub fn create(
    session: &Session,
    flags: cl_mem_flags,
    format: cl_image_format,
    shape: cl_image_desc,
    host: *mut c_void,
) -> Status<Handle> {
    create!(clCreateImage(session.context(), flags, &format, &shape, host))
        .map(|image| owned!(image, clReleaseMemObject))
}

pub fn holding<T>(session: &Session, format: cl_image_format, shape: cl_image_desc, pixels: &[T]) -> Handle {
    create(session, CL_MEM_COPY_HOST_PTR, format, shape, pixels.as_ptr().cast_mut().cast()).unwrap()
}

pub fn read<T: Clone + Default>(session: &Session, image: &Handle, region: [usize; 3]) -> Vec<T> {
    let pixel_bytes = info!(usize, clGetImageInfo(image.raw(), CL_IMAGE_ELEMENT_SIZE)).unwrap();
    let mut values = vec![T::default(); region.iter().product::<usize>() * pixel_bytes / size_of::<T>()];
    let (origin, to) = ([0; 3], values.as_mut_ptr().cast());
    ok!(clEnqueueReadImage(
        session.queue(),
        image.raw(),
        CL_TRUE,
        origin.as_ptr(),
        region.as_ptr(),
        0,
        0,
        to,
        0,
        null(),
        null_mut()
    ));
    values
}

fn fill(session: &Session, image: &Handle, colour: [u32; 4], origin: [usize; 3], region: [usize; 3]) -> cl_int {
    let colour = colour.as_ptr().cast();
    cl!(clEnqueueFillImage(
        session.queue(),
        image.raw(),
        colour,
        origin.as_ptr(),
        region.as_ptr(),
        0,
        null(),
        null_mut()
    ))
}
