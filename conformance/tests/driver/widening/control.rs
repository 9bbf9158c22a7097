//! Branches, loops and calls that work-items take differently.

use super::{at_every_width, check, check_with};

#[test]
fn divergent_loops_keep_each_items_last_values() {
    at_every_width(|| {
        check("int k = 0; while (k * k < x) k++; out[i] = k;", |item| (0..).find(|k| k * k >= item.x()).unwrap());
        check(
            "int r = -1;
            for (int a = 0; a < n / 16; a++)
                for (int b = 0; b < x % 5; b++) {
                    if (in[a + b] > x) continue;
                    if (in[a * b] == x % 50) goto done;
                    r += a;
                }
            r = -r;
            done: out[i] = r;",
            |item| {
                let mut r = -1;
                for (a, b) in (0..item.n / 16).flat_map(|a| (0..item.x() as usize % 5).map(move |b| (a, b))) {
                    match item.input[a + b] > item.x() {
                        true => {}
                        false if item.input[a * b] == item.x() % 50 => return r,
                        false => r += a as i32,
                    }
                }
                -r
            },
        );
    });
}

#[test]
fn code_that_no_item_reaches_does_nothing() {
    at_every_width(|| {
        check("if (x > 1000) out[(long)n << 40] = in[(long)n << 41]; else out[i] = 1;", |_| 1);
        check("if (x < 0) while (n) out[0]++; out[i] = 2;", |_| 2);
        check("int r = 3; if (x & 1) { if (n > 200) r = in[1]; else r = in[2]; } out[i] = r;", |item| {
            if item.x() & 1 == 0 { 3 } else { item.input[if item.n > 200 { 1 } else { 2 }] }
        });
    });
}

#[test]
fn calls_that_remain_take_a_mask_and_the_ids() {
    at_every_width(|| {
        check_with(
            "__attribute__((noinline)) int2 both(int *sum, int by) { *sum += by; return (int2)(get_local_id(0), by); }
            __attribute__((noinline)) int twice(int a) { return 2 * a; }",
            "int sum = 1;
            int2 pair = 0;
            if (x & 1) pair = both(&sum, x);
            both(&sum, twice(n));
            out[i] = sum + 1000 * pair.x + pair.y;",
            |item| 1 + 2 * item.n as i32 + (item.x() & 1) * (2 * item.x() + 1000 * item.l as i32),
        );
    });
}

#[test]
fn a_call_may_return_a_vector_from_several_places() {
    at_every_width(|| {
        check_with(
            "__attribute__((noinline)) int8 pick(int x, int8 v) { if (x & 1) return v; return (int8)(1); }",
            "int8 v = pick(x, (int8)(0, 1, 2, 3, 4, 5, 6, 7) + x); out[i] = v.s0 + 100 * v.s7;",
            |item| if item.x() & 1 == 1 { 101 * item.x() + 700 } else { 101 },
        );
    });
}

#[test]
fn a_loop_with_more_chains_than_registers_gives_each_its_result() {
    at_every_width(|| {
        check(
            "uint4 v[10];
            _Pragma(\"unroll\") for (int k = 0; k < 10; k++) v[k] = x + (uint4)(0, 10, 20, 30) + k;
            for (int round = 0; round < g; round++)
                _Pragma(\"unroll\") for (int k = 0; k < 10; k++) v[k] = v[k] * 3 + round;
            uint4 all = 0;
            _Pragma(\"unroll\") for (int k = 0; k < 10; k++) all ^= v[k];
            out[i] = all.x ^ all.y ^ all.z ^ all.w;",
            |item| {
                let chain =
                    |start: i32| (0..item.g as i32).fold(start, |v, round| v.wrapping_mul(3).wrapping_add(round));
                (0..40).fold(0, |all, k| all ^ chain(item.x() + k))
            },
        );
    });
}
