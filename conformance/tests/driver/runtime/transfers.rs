//! Copies, fills and mappings, against the same done byte by byte.

use super::*;

fn random_bytes(random: &mut Random, count: usize) -> Vec<u8> {
    (0..count.div_ceil(8)).flat_map(|_| random.bits().to_ne_bytes()).take(count).collect()
}

struct Rectangle {
    origin: [usize; 3],
    row_pitch: usize,
    slice_pitch: usize,
}

impl Rectangle {
    fn random(random: &mut Random, region: [usize; 3]) -> Self {
        let row_pitch = region[0] + random.below(3);
        Self {
            origin: [(); 3].map(|()| random.below(3)),
            row_pitch,
            slice_pitch: row_pitch * (region[1] + random.below(2)),
        }
    }

    fn offsets(&self, [width, rows, slices]: [usize; 3]) -> impl Iterator<Item = usize> {
        let [x, y, z] = self.origin;
        let starts = (z..z + slices)
            .flat_map(move |z| (y..y + rows).map(move |y| x + y * self.row_pitch + z * self.slice_pitch));
        starts.flat_map(move |start| start..start + width)
    }
}

#[test]
fn rectangles_are_read_and_written_whatever_their_pitches() -> Result<()> {
    let (session, mut random) = (session(), Random::new(1));
    for round in 0..40 {
        // Long rows are cut into pieces for several threads.
        let region =
            [1 + random.below(if round % 10 == 0 { 50_000 } else { 9 }), 1 + random.below(4), 1 + random.below(3)];
        let (inside, host) = (Rectangle::random(&mut random, region), Rectangle::random(&mut random, region));
        let mut expected = random_bytes(&mut random, inside.offsets(region).last().unwrap() + 1);
        let source = random_bytes(&mut random, host.offsets(region).last().unwrap() + 1);
        let (buffer, mut read_back) = (session.buffer(&expected)?, vec![0_u8; source.len()]);
        macro_rules! transfer {
            ($call:ident, $memory:expr) => {
                ok!($call(
                    session.queue(),
                    buffer.raw(),
                    CL_TRUE,
                    inside.origin.as_ptr(),
                    host.origin.as_ptr(),
                    region.as_ptr(),
                    inside.row_pitch,
                    inside.slice_pitch,
                    host.row_pitch,
                    host.slice_pitch,
                    $memory.cast(),
                    0,
                    null(),
                    null_mut()
                ))
            };
        }
        transfer!(clEnqueueWriteBufferRect, source.as_ptr());
        transfer!(clEnqueueReadBufferRect, read_back.as_mut_ptr());
        let mut expected_back = vec![0; source.len()];
        for (to, from) in inside.offsets(region).zip(host.offsets(region)) {
            (expected[to], expected_back[from]) = (source[from], source[from]);
        }
        assert!(session.read(&buffer)? == expected && read_back == expected_back, "round {round}");
    }
    Ok(())
}

#[test]
fn a_copy_within_a_buffer_is_refused_exactly_when_it_overlaps() -> Result<()> {
    let (session, mut random) = (session(), Random::new(2));
    let mut outcomes = [0, 0];
    for _ in 0..300 {
        let region = [(); 3].map(|()| 1 + random.below(3));
        let from = Rectangle::random(&mut random, region);
        let to = Rectangle { origin: [(); 3].map(|()| random.below(3)), ..from };
        let mut expected = random_bytes(&mut random, 256);
        let buffer = session.buffer(&expected)?;
        let (raw, row, slice) = (buffer.raw(), from.row_pitch, from.slice_pitch);
        let (source, target) = (from.origin.as_ptr(), to.origin.as_ptr());
        let code = cl!(clEnqueueCopyBufferRect(
            session.queue(),
            raw,
            raw,
            source,
            target,
            region.as_ptr(),
            row,
            slice,
            row,
            slice,
            0,
            null(),
            null_mut()
        ));
        let overlaps = from.offsets(region).any(|byte| to.offsets(region).any(|other| other == byte));
        assert_eq!(code, if overlaps { CL_MEM_COPY_OVERLAP } else { CL_SUCCESS });
        if !overlaps {
            from.offsets(region).zip(to.offsets(region)).for_each(|(from, to)| expected[to] = expected[from]);
        }
        assert_eq!(session.read(&buffer)?, expected);
        outcomes[usize::from(overlaps)] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 30), "{outcomes:?}");
    Ok(())
}

#[test]
fn a_fill_repeats_each_size_of_pattern_and_no_further() -> Result<()> {
    let (session, mut random) = (session(), Random::new(3));
    for size in [1, 2, 4, 8, 16, 32, 64, 128] {
        for repeats in [1, 3, (1 << 19) / size + 1] {
            let pattern = random_bytes(&mut random, size);
            let buffer = session.zeroed::<u8>((repeats + 2) * size)?;
            ok!(clEnqueueFillBuffer(
                session.queue(),
                buffer.raw(),
                pattern.as_ptr().cast(),
                size,
                size,
                repeats * size,
                0,
                null(),
                null_mut()
            ));
            assert!(
                session.read(&buffer)? == [vec![0; size], pattern.repeat(repeats), vec![0; size]].concat(),
                "{repeats} of {size}"
            );
        }
    }
    Ok(())
}

#[test]
fn a_mapping_is_the_objects_own_memory() {
    let (session, mut host) = (session(), [0_u8; 513]);
    let address = host[1..].as_mut_ptr().cast::<c_void>();
    let buffer = owned!(
        create!(clCreateBuffer(session.context(), CL_MEM_USE_HOST_PTR, 512, address)).unwrap(),
        clReleaseMemObject
    );
    let part = sub_buffer(buffer.raw(), 0, 128, 256).unwrap();
    let map_count = || info!(u32, clGetMemObjectInfo(part.raw(), CL_MEM_MAP_COUNT));
    let view =
        create!(clEnqueueMapBuffer(session.queue(), part.raw(), CL_TRUE, CL_MAP_READ, 5, 9, 0, null(), null_mut()))
            .unwrap();
    assert_eq!((view, map_count()), (address.wrapping_byte_add(133), Ok(1)));
    let unmap = || cl!(clEnqueueUnmapMemObject(session.queue(), part.raw(), view, 0, null(), null_mut()));
    assert_eq!((unmap(), unmap(), map_count()), (CL_SUCCESS, CL_INVALID_VALUE, Ok(0)));
}

#[test]
fn buffers_are_aligned_as_the_device_says() {
    let session = session();
    let alignment = platform().device_info::<u32>(CL_DEVICE_MEM_BASE_ADDR_ALIGN).unwrap() as usize / 8;
    for bytes in [1, 100, 5000, 200_000, 3 << 20] {
        let buffer = session.zeroed::<u8>(bytes).unwrap();
        let view = create!(clEnqueueMapBuffer(
            session.queue(),
            buffer.raw(),
            CL_TRUE,
            CL_MAP_READ,
            0,
            1,
            0,
            null(),
            null_mut()
        ));
        assert!(alignment >= 128 && view.unwrap().addr().is_multiple_of(alignment));
    }
}
