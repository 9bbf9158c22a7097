//! Kernels whose optimised form the back end must still run rightly.

use ferrocl_conformance::prelude::*;

const ITEMS: usize = 37;

/// Runs `k(global int *out, int n)` on rows of `out` that start as 0, 1, 2 and so on.
fn run(source: &str, row: usize, n: i32) -> Result<Vec<i32>> {
    let session = session();
    let out = session.buffer(&(0..(ITEMS * row) as i32).collect::<Vec<i32>>())?;
    session.run(&session.kernel(source, "k")?, Grid::new(&[ITEMS]), &[&out, &n])?;
    session.read(&out)
}

#[test]
fn splats_and_constants_pass_to_a_call_that_remains() -> Result<()> {
    let source = "__attribute__((noinline)) int weigh(int4 v) { return v.x + 2 * v.y + 3 * v.z + 4 * v.w; }
        kernel void k(global int *out, int n) {
            int i = get_global_id(0);
            out[i] = weigh((int4)(out[i])) + weigh((int4)(1, 0, 0, 2));
        }";
    assert_eq!(run(source, 1, 0)?, (0..ITEMS as i32).map(|i| 10 * i + 9).collect::<Vec<i32>>());
    Ok(())
}

#[test]
fn a_small_array_is_read_and_written_at_each_item_s_own_index() -> Result<()> {
    let source = "kernel void k(global int *out, int n) {
            int i = get_global_id(0), counts[5] = {0, 10, 20, 30, 40};
            for (int j = 0; j < n; j++) counts[(i + j * j) % 5] += j;
            out[i] = counts[i % 3 + 1];
        }";
    let expected = |i: i32| 10 * (i % 3 + 1) + (0..7).filter(|j| (i + j * j) % 5 == i % 3 + 1).sum::<i32>();
    assert_eq!(run(source, 1, 7)?, (0..ITEMS as i32).map(expected).collect::<Vec<i32>>());
    Ok(())
}

#[test]
fn a_loop_that_does_not_run_touches_no_memory() -> Result<()> {
    // Items with no trips have addresses far outside the buffer.
    let source = "kernel void k(global int *out, int n) {
            int i = get_global_id(0), trips = i % n;
            global int *row = out + (trips ? 8 * i : 1L << 40);
            for (int j = 1; j <= trips; j++) row[j] += row[j - 1];
            for (int j = 0; j < trips; j++) row[7] += j;
        }";
    let mut expected: Vec<i32> = (0..8 * ITEMS as i32).collect();
    for (i, row) in expected.chunks_mut(8).enumerate() {
        for j in 1..=i % 6 {
            row[j] += row[j - 1];
            row[7] += j as i32 - 1;
        }
    }
    assert_eq!(run(source, 8, 6)?, expected);
    Ok(())
}
