//! Creating images, and the commands that move their pixels.

use super::*;

fn copy(session: &Session, from: (&Handle, [usize; 3]), to: (&Handle, [usize; 3]), region: [usize; 3]) -> cl_int {
    let (queue, region) = (session.queue(), region.as_ptr());
    cl!(clEnqueueCopyImage(
        queue,
        from.0.raw(),
        to.0.raw(),
        from.1.as_ptr(),
        to.1.as_ptr(),
        region,
        0,
        null(),
        null_mut()
    ))
}

#[test]
fn pixels_move_between_kinds_and_pitches() {
    let session = session();
    let pitched =
        cl_image_desc { image_row_pitch: 16, image_slice_pitch: 48, ..shape(CL_MEM_OBJECT_IMAGE3D, [3, 2, 2]) };
    let volume = holding(&session, RGBA8, pitched, &(0..24).collect::<Vec<u32>>());
    assert_eq!(read::<u32>(&session, &volume, [3, 2, 2]), [0, 1, 2, 4, 5, 6, 12, 13, 14, 16, 17, 18]);

    let layers = holding(&session, RGBA8, shape(CL_MEM_OBJECT_IMAGE1D_ARRAY, [2, 0, 3]), &[0u32; 6]);
    assert_eq!(copy(&session, (&volume, [1, 0, 1]), (&layers, [0, 1, 0]), [2, 2, 1]), CL_SUCCESS);
    assert_eq!(fill(&session, &layers, [9, 0, 0, 0], [1, 0, 0], [1, 2, 1]), CL_SUCCESS);
    assert_eq!(read::<u32>(&session, &layers, [2, 3, 1]), [0, 9, 13, 9, 17, 18]);

    let buffer = session.zeroed::<u32>(5).unwrap();
    let (queue, origin, region) = (session.queue(), [0, 1, 0], [2, 2, 1]);
    let (origin, region) = (origin.as_ptr(), region.as_ptr());
    ok!(clEnqueueCopyImageToBuffer(queue, layers.raw(), buffer.raw(), origin, region, 4, 0, null(), null_mut()));
    ok!(clEnqueueCopyBufferToImage(queue, buffer.raw(), layers.raw(), 0, origin, region, 0, null(), null_mut()));
    assert_eq!(read::<u32>(&session, &layers, [2, 3, 1]), [0, 9, 0, 13, 9, 17]);
}

#[test]
fn a_mapping_of_host_memory_is_that_memory() {
    let (session, mut host) = (session(), [0u32; 12]);
    let pitched = cl_image_desc { image_row_pitch: 16, ..shape(CL_MEM_OBJECT_IMAGE2D, [3, 3, 0]) };
    let image = create(&session, CL_MEM_USE_HOST_PTR, RGBA8, pitched, host.as_mut_ptr().cast()).unwrap();
    let (queue, origin, region, mut pitches) = (session.queue(), [1, 2, 0], [2, 1, 1], [9; 2]);
    let (origin, region, [row, slice]) = (origin.as_ptr(), region.as_ptr(), &mut pitches);
    let mapped = create!(clEnqueueMapImage(
        queue,
        image.raw(),
        CL_TRUE,
        CL_MAP_READ,
        origin,
        region,
        row,
        slice,
        0,
        null(),
        null_mut()
    ));
    assert_eq!((mapped, pitches), (Ok(host[9..].as_mut_ptr().cast()), [16, 0]));
    ok!(clEnqueueUnmapMemObject(queue, image.raw(), mapped.unwrap(), 0, null(), null_mut()));
    ok!(clFinish(queue));
}

#[test]
fn an_image_keeps_its_buffer_alive() {
    let session = session();
    let buffer = session.buffer(&(0..64).collect::<Vec<u32>>()).unwrap();
    let view = cl_image_desc { image_row_pitch: 128, buffer: buffer.raw(), ..shape(CL_MEM_OBJECT_IMAGE2D, [2, 2, 0]) };
    let too_tall = cl_image_desc { image_height: 3, ..view };
    assert_eq!(create(&session, 0, RGBA8, too_tall, null_mut()).err(), Some(CL_INVALID_IMAGE_SIZE));
    let image = create(&session, 0, RGBA8, view, null_mut()).unwrap();
    assert_eq!(info!(usize, clGetImageInfo(image.raw(), CL_IMAGE_BUFFER)), Ok(buffer.raw() as usize));
    drop(buffer);
    assert_eq!(read::<u32>(&session, &image, [2, 2, 1]), [0, 1, 32, 33]);
}

#[test]
fn bad_images_are_refused() {
    let (session, mut host) = (session(), [0u8; 64]);
    let (flat, host) = (shape(CL_MEM_OBJECT_IMAGE2D, [2, 2, 0]), host.as_mut_ptr().cast());
    let cases = [
        (0, format(CL_BGRA, CL_FLOAT), flat, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
        (0, format(7, CL_FLOAT), flat, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
        (0, format(CL_RGB, CL_UNORM_SHORT_565), flat, CL_IMAGE_FORMAT_NOT_SUPPORTED),
        (0, format(CL_RGBA, CL_UNORM_INT_101010_2), flat, CL_IMAGE_FORMAT_NOT_SUPPORTED),
        (0, format(CL_R, CL_UNORM_INT_101010_2), flat, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
        (0, RGBA8, shape(CL_MEM_OBJECT_BUFFER, [2; 3]), CL_INVALID_IMAGE_DESCRIPTOR),
        (0, RGBA8, shape(CL_MEM_OBJECT_IMAGE1D_BUFFER, [2; 3]), CL_INVALID_IMAGE_DESCRIPTOR),
        (0, RGBA8, shape(CL_MEM_OBJECT_IMAGE2D, [usize::MAX, 2, 0]), CL_INVALID_IMAGE_SIZE),
        (0, RGBA8, cl_image_desc { num_mip_levels: 2, ..flat }, CL_INVALID_IMAGE_DESCRIPTOR),
        (0, RGBA8, cl_image_desc { image_row_pitch: 8, ..flat }, CL_INVALID_IMAGE_DESCRIPTOR),
        (CL_MEM_COPY_HOST_PTR, RGBA8, cl_image_desc { image_row_pitch: 4, ..flat }, CL_INVALID_IMAGE_DESCRIPTOR),
        (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, RGBA8, flat, CL_INVALID_VALUE),
    ];
    for (index, (flags, format, shape, wanted)) in cases.into_iter().enumerate() {
        let host = if flags == CL_MEM_COPY_HOST_PTR { host } else { null_mut() };
        assert_eq!(create(&session, flags, format, shape, host).err(), Some(wanted), "case {index}");
    }
    assert_eq!(create(&session, 0, RGBA8, flat, host).err(), Some(CL_INVALID_HOST_PTR));
}

#[test]
fn bad_regions_are_refused() {
    let session = session();
    let new = |format| create(&session, 0, format, shape(CL_MEM_OBJECT_IMAGE2D, [4, 4, 0]), null_mut()).unwrap();
    let (image, other) = (new(RGBA8), new(format(CL_R, CL_FLOAT)));
    for (origin, region) in
        [([3, 0, 0], [2, 1, 1]), ([0, 0, 1], [1; 3]), ([0; 3], [0, 1, 1]), ([usize::MAX, 0, 0], [2, 1, 1])]
    {
        assert_eq!(fill(&session, &image, [0; 4], origin, region), CL_INVALID_VALUE, "{origin:?} {region:?}");
    }
    assert_eq!(copy(&session, (&image, [0; 3]), (&other, [0; 3]), [1; 3]), CL_IMAGE_FORMAT_MISMATCH);
    assert_eq!(copy(&session, (&image, [0; 3]), (&image, [1, 1, 0]), [2, 2, 1]), CL_MEM_COPY_OVERLAP);
    assert_eq!(copy(&session, (&image, [0; 3]), (&image, [2, 1, 0]), [2, 2, 1]), CL_SUCCESS);
}
