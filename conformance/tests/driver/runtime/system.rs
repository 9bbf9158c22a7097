//! What the runtime must not assume about the system, or about the thread that calls it.

use super::*;

/// Runs `body` with traps for everything, rounding upward, and denormals flushed. It must leave the state as it is.
fn in_hostile_float_state(body: impl FnOnce()) {
    let (hostile, usual) = (hostile::WORD, hostile::swap(hostile::WORD));
    body();
    assert_eq!(hostile::swap(usual), hostile);
}

#[cfg(target_arch = "x86_64")]
mod hostile {
    pub const WORD: u32 = 0xc040;

    pub fn swap(new: u32) -> u32 {
        let mut old = 0;
        // SAFETY: reads and writes four bytes each, and no caller sets a reserved bit.
        unsafe { std::arch::asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &raw mut old, in(reg) &raw const new) };
        old
    }
}

/// Few of these processors can trap, so this has NaNs replaced by the default one instead.
#[cfg(target_arch = "aarch64")]
mod hostile {
    pub const WORD: u64 = 0x340_0000;

    pub fn swap(new: u64) -> u64 {
        let old;
        // SAFETY: no caller sets a reserved bit.
        unsafe { std::arch::asm!("mrs {}, fpcr", "msr fpcr, {}", out(reg) old, in(reg) new) };
        old
    }
}

#[test]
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
            let before = memory_mib(|memory| memory.resident).unwrap();
            let _buffers = [(); 16].map(|()| session.zeroed::<u8>(bytes).unwrap());
            session.finish().unwrap();
            let (grown, asked) = (memory_mib(|memory| memory.resident).unwrap() - before, (bytes >> 16) as f64);
            assert!(grown < asked * 1.15 + 2.0, "{asked} MiB of buffers took {grown}");
        }
    })
    .passed();
}

#[test]
fn the_hosts_rounding_mode_neither_reaches_a_kernel_nor_changes() {
    unsafe extern "C" {
        safe fn fesetround(mode: i32) -> i32;
        safe fn fegetround() -> i32;
    }
    in_child(&[], || {
        /// Downward.
        const MODE: i32 = if cfg!(target_arch = "x86_64") { 0x400 } else { 0x80_0000 };
        let third = || (std::hint::black_box(1.0_f32) / std::hint::black_box(3.0)).to_bits();
        let nearest = (1.0_f32 / 3.0).to_bits();
        assert_eq!(fesetround(MODE), 0);
        let session = session();
        let source = "kernel void k(global float *out, float one) { out[0] = one / 3; out[1] = 1.0f / 3; }";
        let (kernel, out) = (session.kernel(source, "k").unwrap(), session.zeroed::<u32>(2).unwrap());
        // The second launch runs in the call.
        for _ in 0..2 {
            session.run(&kernel, 1, &[&out, &1.0_f32]).unwrap();
            assert_eq!(session.read(&out).unwrap(), [nearest; 2]);
        }
        assert_eq!((fegetround(), third()), (MODE, nearest - 1));
    })
    .passed();
}
