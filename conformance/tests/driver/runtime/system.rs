//! What the runtime must not assume about the system, or about the thread that calls it.

use super::*;

/// Runs `body` with traps for everything, rounding upward, and denormals flushed. It must leave the state as it is.
#[cfg(target_arch = "x86_64")]
fn in_hostile_float_state(body: impl FnOnce()) {
    fn swap(new: u32) -> u32 {
        let mut old = 0;
        // SAFETY: reads and writes four bytes each, and no caller sets a reserved bit.
        unsafe { std::arch::asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &raw mut old, in(reg) &raw const new) };
        old
    }
    const HOSTILE: u32 = 0xc040;
    let usual = swap(HOSTILE);
    body();
    assert_eq!(swap(usual), HOSTILE);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn nothing_depends_on_the_callers_floating_point_state() {
    let finished = in_child(&[("FERROCL_LEAKS", "1")], || {
        let source = r#"kernel void k(global float *out, float one, float tiny) {
            out[0] = one / 25; out[1] = 1.0f / 25; out[2] = 0.04; out[3] = 1e-40f * 2; out[4] = tiny * 2;
            printf("%.3g %.2f %f\n", tiny, one / 8, 16777217L << 30);
        }"#;
        let expected = [0.04_f32, 0.04, 0.04, 1e-40 * 2.0, 1e-40 * 2.0].map(f32::to_bits);
        in_hostile_float_state(|| {
            let session = session();
            let binary = session.build(source, "").unwrap().binary().unwrap();
            let kernel = session.build_binary(&binary, "").unwrap().kernel("k").unwrap();
            let out = session.zeroed::<u32>(5).unwrap();
            for _ in 0..2 {
                session.run(&kernel, 1, &[&out, &1.0_f32, &1e-40_f32]).unwrap();
                assert_eq!(session.read(&out).unwrap(), expected);
            }
            let format = cl_image_format { image_channel_order: CL_RGBA, image_channel_data_type: CL_UNORM_INT8 };
            let image = create!(clCreateImage2D(
                session.context(),
                0,
                std::ptr::from_ref(&format).cast_mut(),
                1,
                1,
                0,
                null_mut()
            ));
            let (image, queue) = (owned!(image.unwrap(), clReleaseMemObject), session.queue());
            let (colour, mut pixel) = ([0.001, 0.999, f32::NAN, 1e38], [9_u8; 4]);
            let (origin, region, host) = ([0; 3].as_ptr(), [1; 3].as_ptr(), pixel.as_mut_ptr().cast());
            ok!(clEnqueueFillImage(
                queue,
                image.raw(),
                as_data::<[f32; 4]>(&colour),
                origin,
                region,
                0,
                null(),
                null_mut()
            ));
            ok!(clEnqueueReadImage(queue, image.raw(), CL_TRUE, origin, region, 0, 0, host, 0, null(), null_mut()));
            assert_eq!(pixel, [0, 255, 0, 255]);
        });
    });
    assert_eq!(finished.passed().stdout, "1e-40 0.12 18014399583223808.000000\n".repeat(2));
}

#[test]
fn a_read_just_outside_a_buffer_is_harmless() -> Result<()> {
    let session = session();
    let source = "kernel void k(global int *out, global int *in, long at) { *out += in[at] * (at == 0); }";
    let (kernel, out) = (session.kernel(source, "k")?, session.zeroed::<i32>(1)?);
    for count in [32 << 10, 256 << 10, 512 << 10, 1 << 20] {
        let buffer = session.buffer(&vec![1; count])?;
        for at in [-1024, -1, 0, count as i64, count as i64 + 1024] {
            session.run(&kernel, 1, &[&out, &buffer, &at])?;
        }
    }
    assert_eq!(session.read(&out)?, [4]);
    Ok(())
}

#[test]
fn a_buffer_costs_about_its_size() {
    in_child(&[], || {
        let session = session();
        session.read(&session.zeroed::<u8>(8 << 20).unwrap()).unwrap();
        for bytes in [1 << 20, 1200 << 10, 3 << 20, 5 << 20] {
            let before = resident_mib("VmRSS").unwrap();
            let _buffers = [(); 16].map(|()| session.zeroed::<u8>(bytes).unwrap());
            session.finish().unwrap();
            let (grown, asked) = (resident_mib("VmRSS").unwrap() - before, (bytes >> 16) as f64);
            assert!(grown < asked * 1.15 + 2.0, "{asked} MiB of buffers took {grown}");
        }
    })
    .passed();
}

#[test]
fn many_compute_units_work_in_a_small_address_space() {
    in_child(&[("FERROCL_THREADS", "64")], || {
        let session = session();
        limit_address_space(Some(200));
        for _ in 0..3 {
            let (kernel, values) = (session.kernel(ADD, "add").unwrap(), session.zeroed::<i32>(1 << 20).unwrap());
            session.run(&kernel, 1 << 20, &[&values, &3]).unwrap();
            assert!(session.read(&values).unwrap().iter().all(|&value| value == 3));
        }
    })
    .passed();
}

#[test]
fn a_pinned_thread_decides_neither_the_compute_units_nor_where_they_run() {
    fn processors(thread: libc::pid_t) -> i32 {
        // SAFETY: zeros are a valid set, and the size given is its own.
        unsafe {
            let mut set = std::mem::zeroed();
            assert_eq!(libc::sched_getaffinity(thread, size_of_val(&set), &mut set), 0);
            libc::CPU_COUNT(&set)
        }
    }
    in_child(&[("FERROCL_THREADS", "")], || {
        let (all, usable) = (processors(0), std::thread::available_parallelism().unwrap().get());
        let pinned = std::thread::spawn(|| {
            // SAFETY: as above.
            unsafe {
                let mut one = std::mem::zeroed();
                libc::CPU_SET(libc::sched_getcpu() as usize, &mut one);
                assert_eq!(libc::sched_setaffinity(0, size_of_val(&one), &one), 0);
            }
            let session = session();
            session.read(&session.zeroed::<u8>(8 << 20).unwrap()).unwrap();
            (
                info!(u32, clGetDeviceInfo(session.device(), CL_DEVICE_MAX_COMPUTE_UNITS)).unwrap() as usize,
                processors(0),
            )
        });
        assert_eq!(pinned.join().unwrap(), (usable, 1));
        eventually("the workers had every processor", || {
            let tasks = std::fs::read_dir("/proc/self/task").unwrap().flatten();
            let is_worker = |task: &std::fs::DirEntry| {
                std::fs::read_to_string(task.path().join("comm")).is_ok_and(|name| name.starts_with("ferrocl-worker"))
            };
            let ids = tasks.filter(is_worker).map(|task| task.file_name().to_str().unwrap().parse().unwrap());
            ids.map(processors).eq(vec![all; usable])
        });
    })
    .passed();
}

#[test]
fn a_kernels_output_leaves_the_host_free_to_print_wide_characters() {
    unsafe extern "C" {
        fn wprintf(format: *const libc::wchar_t, ...) -> i32;
    }
    let finished = in_child(&[], || {
        let session = session();
        let kernel = session.kernel(r#"kernel void k() { printf("device "); }"#, "k").unwrap();
        let text = b"host \0".map(libc::wchar_t::from);
        for _ in 0..2 {
            session.run(&kernel, 1, &[]).unwrap();
            // SAFETY: the text ends with a zero, and has no conversion.
            assert_eq!(unsafe { wprintf(text.as_ptr()) }, 5);
        }
    });
    assert_eq!(finished.passed().stdout, "device host device host ");
}
