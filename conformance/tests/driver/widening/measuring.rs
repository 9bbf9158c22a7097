//! Candidates take turns on real launches, and no result shows it.

use ferrocl_conformance::prelude::*;

use super::input;

const SIDE: usize = 256;

/// Runs `body` while every candidate is tried, and gives the verdicts.
fn verdicts(body: fn()) -> Vec<String> {
    let child = in_child(&[("FERROCL_MEASURE", "at-once,report")], body).passed();
    child.stderr.lines().filter(|line| line.contains("as long as the best")).map(String::from).collect()
}

/// Each launch adds to the last one's results, so a work-item that ran twice or never would show.
fn accumulate(divisor: impl Fn(i32) -> i32) {
    let session = session();
    let source = "kernel void run(global const int *in, global int *out, int n, int divisor) {
        int x = get_global_id(0), y = get_global_id(1), sum = 0;
        for (int k = 0; k < 8; k++) sum += in[x * n + (y + k) % n] * 1000 / divisor;
        out[y * n + x] += sum;
    }";
    let (kernel, numbers) = (session.kernel(source, "run").unwrap(), input(SIDE * SIDE));
    let (input, out) = (session.buffer(&numbers).unwrap(), session.zeroed::<i32>(SIDE * SIDE).unwrap());
    let mut quotients = [0; 100];
    for launch in 0..60 {
        session.run(&kernel, Grid::new(&[SIDE, SIDE]), &[&input, &out, &(SIDE as i32), &divisor(launch)]).unwrap();
        quotients.iter_mut().zip(0..).for_each(|(total, number)| *total += number * 1000 / divisor(launch));
    }
    let sum = |at: usize| (0..8).map(|k| quotients[numbers[at % SIDE * SIDE + (at / SIDE + k) % SIDE] as usize]).sum();
    assert!(session.read(&out).unwrap() == (0..SIDE * SIDE).map(sum).collect::<Vec<i32>>());
}

#[test]
fn every_work_item_runs_once_while_candidates_take_turns() {
    let verdicts = verdicts(|| accumulate(|_| 7));
    assert!(verdicts.iter().any(|line| line.contains("code for the value of n and divisor")), "{verdicts:?}");
    assert!((2..=10).contains(&verdicts.len()), "{verdicts:?}");
}

#[test]
fn code_for_an_argument_is_dropped_when_that_changes() {
    assert!(!verdicts(|| accumulate(|launch| if launch < 40 { 7 } else { launch })).is_empty());
}

#[test]
fn a_kernel_that_may_wait_meets_no_rival() {
    let verdicts = verdicts(|| {
        let session = session();
        let source = "kernel void run(volatile global int *turn) {
            while (*turn % get_global_size(0) != get_global_id(0)) {}
            atomic_inc(turn);
        }";
        let (kernel, turn) = (session.kernel(source, "run").unwrap(), session.zeroed::<i32>(1).unwrap());
        (0..20).for_each(|_| session.run(&kernel, Grid::new(&[256]).group(&[256]), &[&turn]).unwrap());
        assert_eq!(session.read(&turn).unwrap(), [20 * 256]);
    });
    assert_eq!(verdicts, [""; 0]);
}

#[test]
fn relaxed_sums_give_the_same_bits_in_every_launch() {
    verdicts(|| {
        let session = session();
        let source = "kernel void run(global const int *in, global float *out, int n, int step) {
            float sum = 0;
            for (int k = 0; k < n; k++) sum += 1.0f / (1 + in[get_global_id(0) * step + k]) + k / (float)step;
            out[get_global_id(0)] = sum;
        }";
        let kernel = session.build(source, "-cl-fast-relaxed-math").unwrap().kernel("run").unwrap();
        let input = session.buffer(&input(SIDE * SIDE)).unwrap();
        for items in [2, SIDE] {
            let out = session.zeroed::<u32>(items).unwrap();
            let launch = || {
                session.run(&kernel, items, &[&input, &out, &(SIDE as i32), &(SIDE as i32 - 1)]).unwrap();
                session.read(&out).unwrap()
            };
            let first = launch();
            (0..60).for_each(|_| assert_eq!(launch(), first));
        }
    });
}
