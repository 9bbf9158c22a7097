//! The same source must give the same results by way of clang and SPIR-V.

use ferrocl_conformance::spirv::compile;

use super::*;

const ITEMS: usize = 96;
const GROUP: usize = 48;
/// The most results of one work-item.
const ROOM: usize = 64;

#[test]
#[ignore = "needs clang-15 and llvm-spirv-15"]
fn built_ins_agree_with_source() -> Result<()> {
    let (session, source) = (session(), include_str!("built_ins.cl"));
    let results = |program: &Program, name| {
        let (out, counters) = (session.zeroed::<i64>(ITEMS * ROOM)?, session.zeroed::<i32>(16)?);
        session.run(&program.kernel(name)?, Grid::new(&[ITEMS]).group(&[GROUP]), &[&out, &counters])?;
        Result::Ok((session.read(&out)?, session.read(&counters)?))
    };
    let direct = session.build(source, "-cl-std=CL3.0")?;
    for level in ["-O0", "-O2 -fno-slp-vectorize", "-O1 -g"] {
        let module = compile(source, &format!("-cl-std=CL3.0 {level}")).unwrap_or_else(|log| panic!("{log}"));
        let translated = session.program_of_il(&module)?.build("")?;
        for name in source.lines().filter_map(|line| line.strip_prefix("TEST(")?.split(')').next()) {
            let (found, expected) = (results(&translated, name)?, results(&direct, name)?);
            let wrong = found.0.iter().zip(&expected.0).position(|(a, b)| a != b);
            assert_eq!(wrong.map(|at| (at / ROOM, at % ROOM)), None, "the item and result of {name} with {level}");
            assert_eq!(found.1, expected.1, "the counters of {name} with {level}");
            assert!(expected.0.iter().any(|&result| result != 0));
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs clang-15 and llvm-spirv-15"]
fn images_agree_with_source() -> Result<()> {
    let (session, source) = (session(), include_str!("images.cl"));
    let image = |image_channel_order, image_channel_data_type, pixels: &[u32]| {
        let format = cl_image_format { image_channel_order, image_channel_data_type };
        let (flags, host) = (CL_MEM_COPY_HOST_PTR, pixels.as_ptr().cast_mut().cast());
        owned!(create!(clCreateImage2D(session.context(), flags, &format, 4, 4, 0, host)).unwrap(), clReleaseMemObject)
    };
    let results = |program: Program, ty| {
        let depths = image(CL_DEPTH, CL_FLOAT, &Vec::from_iter((0..16).map(|at| (at as f32).to_bits())));
        let counts = image(CL_RGBA, ty, &Vec::from_iter((0..32u32).map(|at| at.wrapping_mul(0x9e37_79b9))));
        let out = session.zeroed::<i32>(16 * 3 * 4)?;
        session.run(&program.kernel("run")?, 16, &[&out, &depths, &counts])?;
        session.read(&out)
    };
    let module = compile(source, "-cl-std=CL3.0 -O0").unwrap_or_else(|log| panic!("{log}"));
    for ty in [CL_SIGNED_INT16, CL_UNSIGNED_INT16] {
        let expected = results(session.build(source, "-cl-std=CL3.0")?, ty)?;
        assert_eq!(results(session.program_of_il(&module)?.build("")?, ty)?, expected);
    }
    Ok(())
}
