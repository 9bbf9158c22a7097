//! Addressing and filtering, against the specification's formulas in double precision.

use super::*;

const SIZE: [usize; 3] = [8, 4, 2];

/// Each kind with its name, the coordinate that it takes, the axes that a sampler applies to, and its size.
const KINDS: [(cl_mem_object_type, &str, &str, usize, [usize; 3]); 5] = [
    (CL_MEM_OBJECT_IMAGE1D, "image1d_t", "x", 1, [8, 1, 1]),
    (CL_MEM_OBJECT_IMAGE1D_ARRAY, "image1d_array_t", "xz", 1, [8, 1, 2]),
    (CL_MEM_OBJECT_IMAGE2D, "image2d_t", "xy", 2, [8, 4, 1]),
    (CL_MEM_OBJECT_IMAGE2D_ARRAY, "image2d_array_t", "xyzw", 2, SIZE),
    (CL_MEM_OBJECT_IMAGE3D, "image3d_t", "xyzw", 3, SIZE),
];

#[derive(Clone, Copy, Debug)]
struct Sampler {
    normalised: bool,
    addressing: cl_addressing_mode,
    filter: cl_filter_mode,
}

impl Sampler {
    fn all() -> impl Iterator<Item = Self> {
        let modes = [
            (false, CL_ADDRESS_CLAMP_TO_EDGE),
            (false, CL_ADDRESS_CLAMP),
            (false, CL_ADDRESS_NONE),
            (true, CL_ADDRESS_REPEAT),
            (true, CL_ADDRESS_MIRRORED_REPEAT),
        ];
        modes.into_iter().flat_map(|(normalised, addressing)| {
            [CL_FILTER_NEAREST, CL_FILTER_LINEAR].map(|filter| Self { normalised, addressing, filter })
        })
    }

    fn create(self, session: &Session) -> Handle {
        let sampler = create!(clCreateSampler(session.context(), self.normalised.into(), self.addressing, self.filter));
        owned!(sampler.unwrap(), clReleaseSampler)
    }

    /// The pixels of one axis with their weights. The border is left out, since its red is 0.
    fn taps(self, at: f64, size: usize) -> Vec<(usize, f64)> {
        let scale = size as f64;
        let at = match self.addressing {
            CL_ADDRESS_REPEAT => (at - at.floor()) * scale,
            CL_ADDRESS_MIRRORED_REPEAT => (at - 2.0 * (at / 2.0).round_ties_even()).abs() * scale,
            _ => at,
        };
        let left = (at - 0.5).floor();
        let taps = match self.filter {
            CL_FILTER_NEAREST => vec![(at.floor(), 1.0)],
            _ => vec![(left, 1.5 - at + left), (left + 1.0, at - 0.5 - left)],
        };
        let place = |index: f64| match self.addressing {
            CL_ADDRESS_REPEAT => Some(index.rem_euclid(scale)),
            CL_ADDRESS_CLAMP | CL_ADDRESS_NONE => Some(index).filter(|index| (0.0..scale).contains(index)),
            _ => Some(index.clamp(0.0, scale - 1.0)),
        };
        taps.into_iter().filter_map(|(index, weight)| Some((place(index)? as usize, weight))).collect()
    }

    fn sample(self, pixels: &[f32], size: [usize; 3], axes: usize, at: &[f32]) -> f64 {
        let [xs, ys, zs] = [0, 1, 2].map(|axis| match f64::from(at[axis]) {
            at if axis < axes => self.taps(at, size[axis]),
            layer => vec![((layer.round_ties_even().max(0.0) as usize).min(size[axis] - 1), 1.0)],
        });
        let mut sum = 0.0;
        for (&(z, c), &(y, b)) in zs.iter().flat_map(|z| ys.iter().map(move |y| (z, y))) {
            sum += xs.iter().map(|&(x, a)| a * b * c * f64::from(pixels[(z * size[1] + y) * size[0] + x])).sum::<f64>();
        }
        sum
    }
}

fn reader(session: &Session, name: &str, coordinate: &str) -> Result<Kernel> {
    let source = format!(
        "kernel void run(read_only {name} image, sampler_t sampler, global const float4 *places, global float *out) {{
            float4 at = places[get_global_id(0)];
            out[get_global_id(0)] = read_imagef(image, sampler, {coordinate}).x;
        }}"
    );
    session.kernel(&source, "run")
}

#[test]
fn every_sampler_follows_the_specification() -> Result<()> {
    let (session, mut random) = (session(), Random::new(6));
    let pixels: Vec<f32> = (0..64).map(|_| random.uniform(1.0, 2.0) as f32).collect();
    for (kind, name, components, axes, size) in KINDS {
        let image = holding(&session, format(CL_R, CL_FLOAT), shape(kind, size), &pixels);
        let kernel = reader(&session, name, &format!("at.{components}"))?;
        for sampler in Sampler::all() {
            // Sixteenths are exact, and often fall on the edge of a pixel.
            let reach = |index: usize| if sampler.normalised { 2 } else { SIZE[index % 4 % 3] };
            let places: Vec<f32> =
                (0..4 * 101).map(|index| random.below(16 * reach(index) + 48) as f32 / 16.0 - 1.5).collect();
            let out = session.zeroed::<f32>(101)?;
            session.run(&kernel, 101, &[&image, &sampler.create(&session), &session.buffer(&places)?, &out])?;
            for (at, got) in places.chunks(4).zip(session.read(&out)?) {
                let wanted = sampler.sample(&pixels, size, axes, at);
                assert!((f64::from(got) - wanted).abs() < 1e-6, "{name} {sampler:?} at {at:?}: {got} for {wanted}");
            }
        }
    }
    Ok(())
}

/// The image is all ones, and lies amid a number that must never be read or overwritten.
#[test]
fn no_coordinate_leaves_the_image() -> Result<()> {
    let session = session();
    let wild = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 3e38, -3e38, 2.2e9, -2.2e9, -1e-30, -1.0, 8.0, 0.5];
    let places: Vec<f32> = wild.iter().flat_map(|&a| wild.map(|b| [a, b, b, 0.0])).flatten().collect();
    let (count, places) = (places.len() / 4, session.buffer(&places)?);
    let mut memory = [[-1e9f32; 64], [1.0; 64], [-1e9; 64]];
    let untouched = memory;
    let host = memory[1].as_mut_ptr().cast();
    let image = create(&session, CL_MEM_USE_HOST_PTR, format(CL_R, CL_FLOAT), shape(CL_MEM_OBJECT_IMAGE3D, SIZE), host)
        .unwrap();
    let out = session.zeroed::<f32>(count)?;
    for coordinate in ["at", "convert_int4_sat(at)"] {
        let kernel = reader(&session, "image3d_t", coordinate)?;
        for sampler in Sampler::all() {
            session.run(&kernel, count, &[&image, &sampler.create(&session), &places, &out])?;
            assert!(session.read(&out)?.iter().all(|value| (0.0..1.001).contains(value)), "{coordinate} {sampler:?}");
        }
    }
    let source = "kernel void run(write_only image3d_t image, global const float4 *places) {
        write_imagef(image, convert_int4_sat(places[get_global_id(0)]), 1.0f);
    }";
    session.run(&session.kernel(source, "run")?, count, &[&image, &places])?;
    assert_eq!(memory, untouched);
    Ok(())
}

/// The pitch is so great that the last row lies past 2 GiB. Only the pages of the pixels are ever touched.
#[test]
fn offsets_may_pass_31_bits() -> Result<()> {
    const PITCH: usize = (1 << 20) + (1 << 10);
    let session = session();
    let (mut memory, last) = (vec![0f32; 2048 * PITCH / 4], 2047 * PITCH / 4);
    memory[last..last + 2].copy_from_slice(&[2.0, 4.0]);
    let pitched = cl_image_desc { image_row_pitch: PITCH, ..shape(CL_MEM_OBJECT_IMAGE2D, [2, 2048, 1]) };
    let image = create(&session, CL_MEM_USE_HOST_PTR, format(CL_R, CL_FLOAT), pitched, memory.as_mut_ptr().cast());
    if session.platform().device_info::<u64>(CL_DEVICE_MAX_MEM_ALLOC_SIZE)? < 2048 * PITCH as u64 {
        assert_eq!(image.err(), Some(CL_INVALID_IMAGE_SIZE));
        return Ok(());
    }
    let sampler = Sampler { normalised: false, addressing: CL_ADDRESS_CLAMP_TO_EDGE, filter: CL_FILTER_LINEAR };
    let places = session.buffer([[1.0f32, 2047.5, 0.0, 0.0]; 64].as_flattened())?;
    let (kernel, out) = (reader(&session, "image2d_t", "at.xy")?, session.zeroed::<f32>(64)?);
    session.run(&kernel, 64, &[&image.unwrap(), &sampler.create(&session), &places, &out])?;
    assert_eq!(session.read(&out)?, [3.0; 64]);
    Ok(())
}

#[test]
fn whole_coordinates_meet_the_edge_and_the_border() -> Result<()> {
    let source = "constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    uint red(image2d_t image, sampler_t sampler, int x) { return read_imageui(image, sampler, (int2)(x, 1)).x; }
    kernel void run(image2d_t image, global uint *out) {
        const sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
        int x = get_global_id(0);
        out[x] = 1000 * red(image, edge, x - 2) + red(image, border, x - 2) + get_image_dim(image).y - 2;
    }";
    let session = session();
    let pixels: Vec<u8> = (0..120).collect();
    let image = holding(&session, format(CL_R, CL_UNSIGNED_INT8), shape(CL_MEM_OBJECT_IMAGE2D, [60, 2, 1]), &pixels);
    let out = session.zeroed::<u32>(64)?;
    session.run(&session.kernel(source, "run")?, 64, &[&image, &out])?;
    let wanted: Vec<u32> = [60_000; 2].into_iter().chain((60..120).map(|red| 1001 * red)).chain([119_000; 2]).collect();
    assert_eq!(session.read(&out)?, wanted);
    Ok(())
}
