//! Long loops down columns, which whole blocks of work-items take a strip at a time.

use ferrocl_conformance::prelude::*;

use super::{at_every_width, input};

const TRIPS: usize = 211;

/// `body` has `in`, `x`, `y`, `width` and `trips`, and sets `sum`. `expected` is given `in`, `x`, `y` and `width`.
#[track_caller]
fn check(body: &str, expected: impl Fn(&[i32], usize, usize, usize) -> i32) {
    let session = session();
    let source = format!(
        "kernel void run(global const int *in, global int *out, int trips) {{
            int x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1);
            int width = get_global_size(0), sum = 0;
            {body}
            out[y * width + x] += sum;
        }}"
    );
    let kernel = session.kernel(&source, "run").unwrap();
    for (width, height, offset) in [(320, 64, 0), (333, 71, 5), (9, 600, 0)] {
        let input = input(TRIPS * width.max(height));
        let out = session.zeroed::<i32>(width * height).unwrap();
        let grid = Grid::new(&[width, height]).offset(&[offset, offset]);
        session.run(&kernel, grid, &[&session.buffer(&input).unwrap(), &out, &(TRIPS as i32)]).unwrap();
        let expected: Vec<i32> =
            (0..width * height).map(|at| expected(&input, at % width, at / width, width)).collect();
        assert!(session.read(&out).unwrap() == expected, "{width} by {height}: {body}");
    }
}

#[test]
fn a_product() {
    at_every_width(|| {
        check("for (int k = 0; k < trips; k++) sum += in[y * trips + k] * in[k * width + x];", |input, x, y, width| {
            (0..TRIPS).map(|k| input[y * TRIPS + k] * input[k * width + x]).sum()
        });
    });
}

#[test]
fn loops_that_some_work_items_skip_or_leave() {
    at_every_width(|| {
        let body = "if (x % 5 != 1) for (int k = 0; k < trips && sum < 20 * y + x; k++) sum += in[k * width + x];
            if (y & 1) for (int k = trips - 1; k >= 0; k--) sum ^= k * in[k * width + x];";
        check(body, |input, x, y, width| {
            let column = || (0..TRIPS).map(|k| input[k * width + x]);
            let add = |sum: i32, next: i32| if x % 5 != 1 && sum < (20 * y + x) as i32 { sum + next } else { sum };
            let mix = |sum: i32, (next, k): (i32, i32)| if y & 1 == 1 { sum ^ (k * next) } else { sum };
            column().zip(0..).fold(column().fold(0, add), mix)
        });
    });
}

#[test]
fn each_work_item_keeps_what_it_saw_of_a_flag() {
    let session = session();
    let source = "kernel void run(global const int *in, global int *out, global int *flag, int trips) {
        int x = get_global_id(0), y = get_global_id(1), sum = 0, seen = *flag;
        *flag = y;
        out[2 * (y * 256 + x)] = seen;
        for (int k = 0; k < trips; k++) sum += in[k * 256 + x] > 100;
        out[2 * (y * 256 + x) + 1] = seen + sum;
    }";
    let (kernel, input) = (session.kernel(source, "run").unwrap(), session.buffer(&input(TRIPS * 256)).unwrap());
    let [out, flag] = [2 * 256 * 256, 1].map(|count| session.zeroed::<i32>(count).unwrap());
    session.run(&kernel, Grid::new(&[256, 256]), &[&input, &out, &flag, &(TRIPS as i32)]).unwrap();
    assert!(session.read(&out).unwrap().chunks(2).all(|pair| pair[0] == pair[1]));
}
