//! The built-ins through which work-items cooperate.

use ferrocl_conformance::prelude::*;

#[test]
fn atomics_lose_no_update() -> Result<()> {
    let source = "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
    #pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
    kernel void k(global int *narrow, global long *wide, global int *tickets) {
        int i = get_global_id(0);
        tickets[atomic_inc(&narrow[0])] = 1;
        atomic_min(&narrow[1], -i);
        atomic_max((global uint *)&narrow[2], -i);
        for (int seen = 0, old; (old = atomic_cmpxchg(&narrow[3], seen, seen + 2)) != seen;) seen = old;
        atom_sub(&wide[0], 1L << 32);
        atom_or(&wide[1], 1L << (i & 63));
    }";
    let session = session();
    let (narrow, wide, tickets) = (session.zeroed::<i32>(4)?, session.zeroed::<i64>(2)?, session.zeroed::<i32>(1000)?);
    session.run(&session.kernel(source, "k")?, 1000, &[&narrow, &wide, &tickets])?;
    assert_eq!(session.read(&narrow)?, [1000, -999, -1, 2000]);
    assert_eq!(session.read(&wide)?, [-1000 << 32, -1]);
    assert_eq!(session.read(&tickets)?, [1; 1000]);
    Ok(())
}

#[test]
fn an_asynchronous_copy_is_whole_after_the_wait() -> Result<()> {
    let source = "kernel void k(global const int3 *in, global int3 *out) {
        local int3 tile[10];
        prefetch(in, 20);
        event_t event = async_work_group_strided_copy(tile, in, 10, 2, 0);
        wait_group_events(1, &event);
        event = async_work_group_copy(out, tile, 10, 0);
        wait_group_events(1, &event);
    }";
    let session = session();
    let values: Vec<_> = (0..20).map(|n| [n, n + 100, n + 200, n + 300]).collect();
    let (input, output) = (session.buffer(&values)?, session.zeroed::<[i32; 4]>(10)?);
    session.run(&session.kernel(source, "k")?, Grid::new(&[3, 2]).group(&[3, 2]), &[&input, &output])?;
    assert_eq!(session.read(&output)?, values.into_iter().step_by(2).collect::<Vec<_>>());
    Ok(())
}
