//! OpenCL C as programs write it. The kernels here hold their own expectations: see `expect.h`.

use ferrocl_conformance::prelude::*;

fn meets_expectations(source: &str) -> Result<()> {
    let session = session();
    let names = source.lines().filter_map(|line| line.strip_prefix("TEST(")?.split(')').next());
    for options in ["", "-cl-opt-disable"] {
        let program = session.build(format!("{}#line 1\n{source}", include_str!("expect.h")), options)?;
        for name in names.clone() {
            let (results, memory) = (session.zeroed::<i32>(2)?, session.zeroed::<u32>(64)?);
            session.run(&program.kernel(name)?, Grid::new(&[1]), &[&results, &0, &memory])?;
            let results = session.read(&results)?;
            let (failed_line, met) = (results[0] as usize, results[1]);
            let text = source.lines().nth(failed_line.wrapping_sub(1));
            assert_eq!(text, None, "{name} fails at line {failed_line} with options '{options}'");
            assert!(met > 0, "{name} reached no expectation");
        }
    }
    Ok(())
}

#[test]
fn scalars() -> Result<()> {
    meets_expectations(include_str!("scalars.cl"))
}

#[test]
fn vectors() -> Result<()> {
    meets_expectations(include_str!("vectors.cl"))
}

#[test]
fn aggregates() -> Result<()> {
    meets_expectations(include_str!("aggregates.cl"))
}

#[test]
fn statements() -> Result<()> {
    meets_expectations(include_str!("statements.cl"))
}

#[test]
fn pointers() -> Result<()> {
    meets_expectations(include_str!("pointers.cl"))
}

#[test]
fn extensions() -> Result<()> {
    meets_expectations(include_str!("extensions.cl"))
}

#[test]
fn clang_builtins() -> Result<()> {
    meets_expectations(include_str!("clang_builtins.cl"))
}

#[test]
#[should_panic = "fails at line 2"]
fn a_false_expectation_is_noticed() {
    meets_expectations("TEST(wrong) {\nEXPECT(zero);\n}").unwrap();
}

#[test]
fn a_kernel_that_takes_a_struct_can_be_both_launched_and_called() -> Result<()> {
    let session = session();
    let source = "typedef struct { int a, b; } Pair;
        kernel void inner(global int *out, Pair pair) { pair.a += pair.b; *out = pair.a; }
        kernel void outer(global int *out, Pair pair) { inner(out, pair); inner(out + 1, (Pair){pair.a, 1}); }";
    let (program, out) = (session.build(source, "")?, session.zeroed::<i32>(2)?);
    let pair = 30u64 << 32 | 4;
    session.run(&program.kernel("inner")?, Grid::new(&[1]), &[&out, &pair])?;
    assert_eq!(session.read(&out)?, [34, 0]);
    session.run(&program.kernel("outer")?, Grid::new(&[1]), &[&out, &pair])?;
    assert_eq!(session.read(&out)?, [34, 5]);
    Ok(())
}

#[test]
fn neighbours_may_write_different_lanes_of_one_vector() -> Result<()> {
    let session = session();
    let source = "kernel void k(global int4 *out) {
        int id = get_global_id(0);
        if (id % 2) out[id / 2].yw = id; else out[id / 2].xz = id;
    }";
    let out = session.zeroed::<i32>(128)?;
    session.run(&session.kernel(source, "k")?, Grid::new(&[64]), &[&out])?;
    assert_eq!(session.read(&out)?, (0..128).map(|cell| cell / 4 * 2 + cell % 2).collect::<Vec<_>>());
    Ok(())
}

#[test]
fn neighbours_may_move_private_bytes_in_different_directions() -> Result<()> {
    let session = session();
    let source = "kernel void k(global uchar8 *out) {
        int id = get_global_id(0);
        uchar own[8] = {0, 1, 2, 3, 4, 5, 6, 7}, other[8];
        __builtin_memmove(own + id % 4, own + id / 4 % 4, id / 16 + 1);
        __builtin_memmove(other, own, 8);
        out[id] = vload8(0, other);
    }";
    let out = session.zeroed::<u8>(64 * 8)?;
    session.run(&session.kernel(source, "k")?, Grid::new(&[64]), &[&out])?;
    let moved = |id: usize| {
        let (mut own, from) = ([0, 1, 2, 3, 4, 5, 6, 7], id / 4 % 4);
        own.copy_within(from..=from + id / 16, id % 4);
        own
    };
    assert_eq!(session.read(&out)?, (0..64).flat_map(moved).collect::<Vec<u8>>());
    Ok(())
}
