//! Images that one kernel reads and writes, depth images, and sRGB.

use system::Pages;

use super::*;
use crate::images::{create, format, holding, read, shape};

#[test]
fn a_kernel_reads_what_it_wrote_to_an_image() {
    everywhere(|| {
        let session = session();
        let source = "kernel void run(read_write image2d_t image) {
            int2 at = (int2)(get_global_id(0), get_global_id(1)), mirror = (int2)(get_image_width(image) - 1 - at.x, at.y);
            write_imagei(image, at, read_imagei(image, at) * 2);
            atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
            write_imagei(image, at, read_imagei(image, at) + 1);
            work_group_barrier(CLK_IMAGE_MEM_FENCE);
            int4 theirs = read_imagei(image, mirror);
            work_group_barrier(CLK_IMAGE_MEM_FENCE);
            write_imagei(image, at, theirs);
        }";
        let pixels = Vec::from_iter(0..60_i32);
        let image = holding(&session, format(CL_R, CL_SIGNED_INT32), shape(CL_MEM_OBJECT_IMAGE2D, [20, 3, 1]), &pixels);
        session.run(&kernel_of(&session, source), Grid::new(&[20, 3]).group(&[20, 1]), &[&image]).unwrap();
        let expected = Vec::from_iter(pixels.chunks(20).flat_map(|row| row.iter().rev().map(|pixel| 2 * pixel + 1)));
        assert_eq!(read::<i32>(&session, &image, [20, 3, 1]), expected);
    });
}

#[test]
fn a_depth_image_has_one_number_in_each_pixel() {
    everywhere(|| {
        let session = session();
        let source = "kernel void run(read_only image2d_depth_t from, write_only image2d_array_depth_t to) {
            const sampler_t between = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
            int x = get_global_id(0);
            write_imagef(to, (int4)(x, 0, 0, 0), read_imagef(from, (int2)(x, 0)));
            write_imagef(to, (int4)(x, 0, 1, 0), read_imagef(from, between, (float2)(x + 1, 0.5f)));
        }";
        let from = shape(CL_MEM_OBJECT_IMAGE2D, [3, 1, 1]);
        let from = holding(&session, format(CL_DEPTH, CL_FLOAT), from, &[0.0_f32, 0.4, 2.0]);
        let to = shape(CL_MEM_OBJECT_IMAGE2D_ARRAY, [3, 1, 2]);
        let to = holding(&session, format(CL_DEPTH, CL_UNORM_INT16), to, &[7_u16; 6]);
        session.run(&kernel_of(&session, source), 3, &[&from, &to]).unwrap();
        assert_eq!(read::<u16>(&session, &to, [3, 1, 2]), [0, 26214, 65535, 13107, 65535, 65535]);
    });
}

#[test]
fn a_depth_image_is_filled_from_one_number() {
    let (session, bytes) = (session(), Pages::GUARD_BYTES);
    let mut pages = Pages::guarded(bytes).unwrap();
    let depth = pages.part(bytes - 4..bytes);
    depth.copy_from_slice(&0.25_f32.to_ne_bytes());
    let image = holding(&session, format(CL_DEPTH, CL_FLOAT), shape(CL_MEM_OBJECT_IMAGE2D, [2, 1, 1]), &[0.0_f32; 2]);
    let (depth, origin, region) = (depth.as_ptr().cast(), [0; 3].as_ptr(), [2, 1, 1].as_ptr());
    ok!(clEnqueueFillImage(session.queue(), image.raw(), depth, origin, region, 0, null(), null_mut()));
    assert_eq!(read::<f32>(&session, &image, [2, 1, 1]), [0.25; 2]);
}

#[test]
fn srgb_colours_are_read_as_linear_ones_and_alpha_as_it_is() {
    everywhere(|| {
        let session = session();
        let source = "kernel void run(read_only image2d_t image, global float4 *out) {
            out[get_global_id(0)] = read_imagef(image, (int2)(get_global_id(0), 0));
        }";
        let mut pixels = Vec::from_iter((0..=255_u8).map(|byte| [byte, !byte, byte / 2, byte]));
        let (flags, row) = (CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, shape(CL_MEM_OBJECT_IMAGE2D, [256, 1, 1]));
        let image = create(&session, flags, format(CL_sRGBA, CL_UNORM_INT8), row, pixels.as_mut_ptr().cast()).unwrap();
        let out = session.zeroed::<[f32; 4]>(256).unwrap();
        session.run(&kernel_of(&session, source), 256, &[&image, &out]).unwrap();
        let linear = |level: f64| if level <= 0.04045 { level / 12.92 } else { ((level + 0.055) / 1.055).powf(2.4) };
        for (pixel, colour) in pixels.iter().zip(session.read(&out).unwrap()) {
            let [red, green, blue, alpha] = pixel.map(|byte| f64::from(byte) / 255.0);
            let errors = [linear(red), linear(green), linear(blue), alpha].into_iter().zip(colour);
            assert!(
                errors.map(|(exact, got)| (exact - f64::from(got)).abs()).all(|error| error < 1e-5),
                "{pixel:?}: {colour:?}"
            );
        }
    });
}
