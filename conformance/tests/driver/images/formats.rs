//! Every supported format, written and read by kernels and filled by the host.

use super::*;

const KERNELS: &str = "
#define PAIR(suffix, T) \\
    kernel void put_##suffix(write_only image2d_t image, global const T *colours) { \\
        write_image##suffix(image, (int2)(get_global_id(0), 0), colours[get_global_id(0)]); \\
    } \\
    kernel void get_##suffix(read_only image2d_t image, global T *colours) { \\
        colours[get_global_id(0)] = read_image##suffix(image, (int2)(get_global_id(0), 0)); \\
    }
PAIR(f, float4) PAIR(i, int4) PAIR(ui, uint4)";

/// What a channel holds after `value` is written to it.
fn stored(data_type: cl_channel_type, value: f64) -> f64 {
    let normalised = |least: f64, unit: f64| (value.clamp(least, 1.0) * unit).round_ties_even() / unit;
    match data_type {
        CL_UNORM_INT8 => normalised(0.0, 255.0),
        CL_UNORM_INT16 => normalised(0.0, 65535.0),
        CL_SNORM_INT8 => normalised(-1.0, 127.0),
        CL_SNORM_INT16 => normalised(-1.0, 32767.0),
        CL_SIGNED_INT8 => value.clamp(-128.0, 127.0),
        CL_SIGNED_INT16 => value.clamp(-32768.0, 32767.0),
        CL_UNSIGNED_INT8 => value.min(255.0),
        CL_UNSIGNED_INT16 => value.min(65535.0),
        CL_HALF_FLOAT => half::f16::from_f64(value).to_f64(),
        _ => value,
    }
}

fn read_back(order: cl_channel_order, [r, g, b, a]: [f64; 4]) -> [f64; 4] {
    match order {
        CL_R | CL_DEPTH => [r, 0.0, 0.0, 1.0],
        CL_A => [0.0, 0.0, 0.0, a],
        CL_RG => [r, g, 0.0, 1.0],
        CL_RA => [r, 0.0, 0.0, a],
        CL_INTENSITY => [r; 4],
        CL_LUMINANCE => [r, r, r, 1.0],
        _ => [r, g, b, a],
    }
}

#[test]
fn colours_survive_every_format() -> Result<()> {
    let session = session();
    let program = session.build(KERNELS, "")?;
    let (mut formats, mut count) = (vec![RGBA8; 200], 0);
    let (context, list) = (session.context(), formats.as_mut_ptr());
    ok!(clGetSupportedImageFormats(context, CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, 200, list, &mut count));
    assert!(count >= 4 * 12);
    for &format in &formats[..count as usize] {
        let (order, data_type) = (format.image_channel_order, format.image_channel_data_type);
        let (suffix, colours, to_number): (_, _, fn(u32) -> f64) = match data_type {
            CL_SIGNED_INT8 | CL_SIGNED_INT16 | CL_SIGNED_INT32 => {
                ("i", [[-3, 100, 7, -9], [-70_000, 70_000, 300, -300]].map(|c| c.map(i32::cast_unsigned)), |bits| {
                    (bits as i32).into()
                })
            }
            CL_UNSIGNED_INT8 | CL_UNSIGNED_INT16 | CL_UNSIGNED_INT32 => {
                ("ui", [[3, 200, 7, 9], [u32::MAX, 40_000, 300, 0]], f64::from)
            }
            _ => ("f", [[0.2, 0.85, -0.4, 0.6], [3.0, -2.0, 1.0, 0.001]].map(|c| c.map(f32::to_bits)), |bits| {
                f32::from_bits(bits).into()
            }),
        };
        let new = || create(&session, 0, format, shape(CL_MEM_OBJECT_IMAGE2D, [2, 1, 1]), null_mut()).unwrap();
        let (written, filled, buffer) = (new(), new(), session.buffer(colours.as_flattened())?);
        session.run(&program.kernel(&format!("put_{suffix}"))?, 2, &[&written, &buffer])?;
        session.run(&program.kernel(&format!("get_{suffix}"))?, 2, &[&written, &buffer])?;

        let wanted = colours.map(|colour| read_back(order, colour.map(|bits| stored(data_type, to_number(bits)))));
        for (&wanted, got) in wanted.as_flattened().iter().zip(session.read(&buffer)?) {
            assert!(
                (to_number(got) - wanted).abs() < 2e-7,
                "{order:#x} {data_type:#x}: {} for {wanted}",
                to_number(got)
            );
        }
        for (x, colour) in colours.into_iter().enumerate() {
            assert_eq!(fill(&session, &filled, colour, [x, 0, 0], [1; 3]), CL_SUCCESS);
        }
        let bytes = |image| read::<u8>(&session, image, [2, 1, 1]);
        assert_eq!(bytes(&filled), bytes(&written), "{order:#x} {data_type:#x}");
    }
    Ok(())
}

#[test]
fn channels_lie_in_memory_in_their_order() {
    let session = session();
    for (order, wanted) in
        [(CL_RGBA, &[1, 2, 3, 4][..]), (CL_BGRA, &[3, 2, 1, 4]), (CL_ARGB, &[4, 1, 2, 3]), (CL_RA, &[1, 4])]
    {
        let image =
            create(&session, 0, format(order, CL_UNSIGNED_INT8), shape(CL_MEM_OBJECT_IMAGE1D, [1; 3]), null_mut())
                .unwrap();
        assert_eq!(fill(&session, &image, [1, 2, 3, 4], [0; 3], [1; 3]), CL_SUCCESS);
        assert_eq!(read::<u8>(&session, &image, [1; 3]), wanted);
    }
}

#[test]
fn an_image_of_another_shows_its_pixels_in_another_order() -> Result<()> {
    let (session, size) = (session(), shape(CL_MEM_OBJECT_IMAGE2D, [1, 1, 1]));
    let linear = holding(&session, format(CL_RGBA, CL_UNORM_INT8), size, &[0_u8, 255, 188, 51]);
    let view = |of: &Handle, order, size| {
        let description = cl_image_desc { buffer: of.raw(), ..size };
        create(&session, CL_MEM_READ_ONLY, format(order, CL_UNORM_INT8), description, null_mut())
    };
    assert_eq!(view(&linear, CL_sBGRA, size).err(), Some(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR));
    assert_eq!(
        view(&linear, CL_sRGBA, cl_image_desc { image_width: 2, ..size }).err(),
        Some(CL_INVALID_IMAGE_DESCRIPTOR)
    );
    let encoded = view(&linear, CL_sRGBA, size).unwrap();
    drop(linear);
    let colour = session.buffer(&[0_f32; 4])?;
    session.run(&session.build(KERNELS, "")?.kernel("get_f")?, 1, &[&encoded, &colour])?;
    for (got, wanted) in session.read(&colour)?.into_iter().zip([0.0, 1.0, 0.502_886, 0.2]) {
        assert!((got - wanted).abs() < 1e-5, "{got} for {wanted}");
    }
    assert_eq!(std::iter::successors(Some(encoded), |last| view(last, CL_RGBA, size).ok()).count(), 16);
    Ok(())
}
