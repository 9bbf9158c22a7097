//! Pointers that are not aligned, that stray and come back, or that pass through numbers and memory.

use ferrocl_conformance::prelude::*;

use super::{Item, at_every_width, check, check_with, input};

/// The `int` that starts at any byte of the input.
fn word_at(item: &Item, byte: usize) -> i32 {
    i32::from_le_bytes([0, 1, 2, 3].map(|more| item.input[(byte + more) / 4].to_le_bytes()[(byte + more) % 4]))
}

#[test]
fn global_accesses_need_no_alignment() {
    at_every_width(|| {
        let body = |index: &str| format!("out[i] = ((global const int *)((global const char *)in + 1))[{index}];");
        check(&body("i"), |item| word_at(&item, 1 + 4 * item.i));
        check(&body("3 * i"), |item| word_at(&item, 1 + 12 * item.i));
        check(&body("i ^ 2"), |item| word_at(&item, 1 + 4 * (item.i ^ 2)));
        check("out[i] = *(global const int *)((global const char *)in + x);", |item| word_at(&item, item.x() as usize));
    });
}

#[test]
fn look_ups_in_small_tables_need_no_alignment() {
    at_every_width(|| {
        let expected = |item: Item| i32::from_le_bytes([0, 1, 2, 3].map(|more| item.x() as u8 % 13 + more));
        check_with(
            "constant int table[4] = {0x03020100, 0x07060504, 0x0b0a0908, 0x0f0e0d0c};",
            "out[i] = *(constant int *)((constant char *)table + x % 13);",
            expected,
        );
        check(
            "local int table[4];
            if (l < 4) table[l] = 0x03020100 + 0x04040404 * l;
            barrier(CLK_LOCAL_MEM_FENCE);
            out[i] = *(local int *)((local char *)table + x % 13);",
            expected,
        );
    });
}

#[test]
fn private_accesses_need_no_alignment() {
    at_every_width(|| {
        for (attribute, at) in [("", "x % 7"), ("", "n % 7"), ("__attribute__((noinline))", "x % 7")] {
            check_with(
                &format!(
                    "typedef struct __attribute__((packed)) {{ uchar tag; long wide; int value; }} Record;
                    {attribute} void add(int *to, long *wide, int amount) {{ *to += amount; *wide -= amount; }}"
                ),
                &format!(
                    "Record r[40];
                    for (int k = 0; k < g && k < 9; k++) r[k] = (Record){{k, 1L << 32, 1000}};
                    add(&r[{at}].value, &r[{at}].wide, i + 1);
                    out[i] = r[{at}].value + r[{at} + 1].tag - {at} + (r[{at}].wide >> 16);"
                ),
                |item| 1002 + item.i as i32 + 0xffff,
            );
        }
    });
}

#[test]
fn pointers_may_stray_any_distance() {
    at_every_width(|| {
        // The compiler cannot know that `in[0]` is 0.
        for far in ["600000000L", "0x7fffffc0L", "0xffffff00L"] {
            let start = format!("long far = {far} + in[0]; global const int *whole = in - far; uint first = far;");
            check(&format!("{start} out[i] = whole[first + i];"), |item| item.x());
            check(&format!("{start} out[i] = whole[first + x];"), |item| item.input[item.x() as usize]);
            check(&format!("{start} out[i] = (in + (first + i))[-far];"), |item| item.x());
            check(
                &format!(
                    "{start} for (global const int *p = whole + (first + i); p < in + 2 * n; p += n) out[i] += *p;"
                ),
                |item| item.x() + item.input[item.i + item.n],
            );
        }
        check("out[i] = (in - (1L << 30))[(1u << 30) + x];", |item| item.input[item.x() as usize]);
    });
}

#[test]
fn pointers_may_pass_through_numbers_and_memory() {
    at_every_width(|| {
        let far = "ulong far = 0xfffffe00UL + in[0]; uint first = far;";
        check(&format!("{far} out[i] = ((global int *)((ulong)in - 4 * far))[first + i];"), |item| item.x());
        check(&format!("{far} global const int *volatile p = in - far; out[i] = p[first + x];"), |item| {
            item.input[item.x() as usize]
        });
        check_with(
            "__attribute__((noinline)) int at(global const int *p, uint index) { return p[index]; }",
            &format!("{far} out[i] = at(in - far, first + i) + at(in, i);"),
            |item| 2 * item.x(),
        );
        // The index wraps in the middle of a vector.
        check("if (i >= 3) out[i] = ((global int *)((ulong)in + in[0]))[(uint)i - 3];", |item| {
            item.i.checked_sub(3).map_or(0, |at| item.input[at])
        });
    });
}

#[test]
fn one_buffer_may_be_reached_from_another() {
    let session = session();
    let source = "kernel void run(global int *near, global int *far, global const int *in) {
        uint i = get_global_id(0);
        near[far - near + in[i]] = in[i];
    }";
    // A small buffer and a large one come from different parts of the address space.
    let (near, far) = (session.zeroed::<i32>(1).unwrap(), session.zeroed::<i32>(1 << 22).unwrap());
    let input = input(256);
    let kernel = session.kernel(source, "run").unwrap();
    session.run(&kernel, Grid::new(&[256]), &[&near, &far, &session.buffer(&input).unwrap()]).unwrap();
    let found = session.read(&far).unwrap();
    assert!(input.iter().all(|&number| found[number as usize] == number));
}
