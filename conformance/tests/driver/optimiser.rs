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

#[test]
fn a_difference_of_addresses_leads_from_one_buffer_to_another() -> Result<()> {
    let source = "__attribute__((noinline)) long distance_to(global int *to, global int *from) { return to - from; }
        kernel void direct(global int *a, global int *b) { b[0] = 1; a[b - a] = 2; b[1] = b[0]; }
        kernel void called(global int *a, global int *b) { long d = distance_to(b, a); b[0] = 1; a[d] = 2; b[1] = b[0]; }";
    let session = session();
    let program = session.build(source, "")?;
    for name in ["direct", "called"] {
        let (a, b) = (session.zeroed::<i32>(2)?, session.zeroed::<i32>(2)?);
        session.run(&program.kernel(name)?, 1, &[&a, &b])?;
        assert_eq!(session.read(&b)?, [2, 2], "{name}");
    }
    Ok(())
}

#[test]
fn a_web_of_gotos_takes_the_way_that_it_should() -> Result<()> {
    const LABELS: i32 = 60;
    let target = |label: i32| (label * 37 + 11) % LABELS;
    let step = |label| {
        format!("l{label}: x = (x * 5 + {label}) & 1023; if (--n == 0) goto end; if (x & 4) goto l{};", target(label))
    };
    let steps: String = (0..LABELS).map(step).collect();
    let source = format!(
        "kernel void k(global int *out, int n) {{ int x = out[get_global_id(0)]; {steps} end: out[get_global_id(0)] = x; }}"
    );
    let expected = |mut x: i32| {
        let mut label = 0;
        for _ in 0..200 {
            if label < LABELS {
                x = (x * 5 + label) & 1023;
                label = if x & 4 != 0 { target(label) } else { label + 1 };
            }
        }
        x
    };
    assert_eq!(run(&source, 1, 200)?, (0..ITEMS as i32).map(expected).collect::<Vec<i32>>());
    Ok(())
}

#[test]
fn variables_too_many_to_be_values_keep_theirs() -> Result<()> {
    const COUNT: i32 = 300;
    let each = |text: &dyn Fn(i32) -> String| (0..COUNT).map(text).collect::<String>();
    let source = format!(
        "kernel void k(global int *out, int n) {{ int i = get_global_id(0); {}
            for (int j = 0; j < n; j++) switch ((i + j * j) % {COUNT}) {{ {} }}
            out[i] = 0 {}; }}",
        each(&|v| format!("int v{v} = {v};")),
        each(&|v| format!("case {v}: v{v} += j; break;")),
        each(&|v| format!("+ v{v} * {}", v % 7)),
    );
    let first: i32 = (0..COUNT).map(|v| v * (v % 7)).sum();
    let expected = |i: i32| first + (0..50).map(|j| j * ((i + j * j) % COUNT % 7)).sum::<i32>();
    assert_eq!(run(&source, 1, 50)?, (0..ITEMS as i32).map(expected).collect::<Vec<i32>>());
    Ok(())
}

#[test]
fn many_values_leave_a_loop_by_many_exits() -> Result<()> {
    const COUNT: i32 = 250;
    let each = |text: &dyn Fn(i32) -> String| (0..COUNT).map(text).collect::<String>();
    let source = format!(
        "kernel void k(global int *out, int n) {{ int x = out[get_global_id(0)]; {}
            for (;; x += n) {{ {} {} }}
            out[get_global_id(0)] = 0 {}; }}",
        each(&|v| format!("int v{v};")),
        each(&|v| if v % 2 == 0 { format!("v{v} = x ^ {v};") } else { format!("v{v} = x < {v};") }),
        each(&|v| format!("if (x == {}) {{ out[get_global_id(0)] = {v}; break; }}", 100 + v)),
        each(&|v| format!("+ (v{v} ? v{v} : 3)")),
    );
    let expected = |i: i32| {
        let x = (i..).step_by(7).find(|&x| x >= 100).unwrap();
        (0..COUNT).map(|v| if v % 2 == 0 { x ^ v } else { i32::from(x < v) }).map(|v| if v != 0 { v } else { 3 }).sum()
    };
    assert_eq!(run(&source, 1, 7)?, (0..ITEMS as i32).map(expected).collect::<Vec<i32>>());
    Ok(())
}

#[test]
fn a_function_whose_last_call_folds_away_is_dropped() {
    let source = "__attribute__((noinline)) int inner(void) { return get_global_id(0); }
        __attribute__((noinline)) float2 outer(void) { return (float2)(inner()); }
        kernel void run(global int *out) {
            float2 v = (float2)(1);
            switch ((uint)(1u > 1u) % 6) { case 3: case 1: v = outer(); }
            out[get_global_id(0)] = v.y;
        }";
    let session = session();
    let kernel = session.build(source, "-cl-opt-disable").unwrap().kernel("run").unwrap();
    let out = session.zeroed::<i32>(16).unwrap();
    session.run(&kernel, 16, &[&out]).unwrap();
    assert_eq!(session.read(&out).unwrap(), [1; 16]);
}
