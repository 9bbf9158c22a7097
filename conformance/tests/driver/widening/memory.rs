//! Each way of reaching memory: in runs, in records, by gathers, and lane by lane.

use super::{at_every_width, check, check_with};

#[test]
fn guessed_strides_hold_at_the_edges_too() {
    at_every_width(|| {
        check("out[i] = in[clamp(i - 3, 0, n - 9)] + 100 * in[(i + 5) % g] + 10000 * in[i / g];", |item| {
            let at = |index: usize| item.input[index];
            at(item.i.saturating_sub(3).min(item.n - 9)) + 100 * at((item.i + 5) % item.g) + 10000 * at(item.i / item.g)
        });
        check("uint u = i; if (u > 0) out[u] = in[u - 1] + 100 * in[n - u] + 10000 * in[u ^ 5];", |item| {
            match item.i {
                0 => 0,
                i => item.input[i - 1] + 100 * item.input[item.n - i] + 10000 * item.input[i ^ 5],
            }
        });
    });
}

#[test]
fn records_are_split_into_fields() {
    at_every_width(|| {
        check(
            "int3 v = vload3(i, in); if (x & 1) v.y = in[8 * i + 7] - in[8 * i + 2]; out[i] = v.x + 100 * v.y - v.z;",
            |item| {
                let (v, wide) = (&item.input[3 * item.i..], &item.input[8 * item.i..]);
                v[0] + 100 * if item.x() & 1 == 1 { wide[7] - wide[2] } else { v[1] } - v[2]
            },
        );
        check(
            "if (x > 20) {
                int4 v = vload4(x, in);
                ((global uchar4 *)out)[i] = convert_uchar4(v.wzyx);
            }",
            |item| match item.x() as usize {
                ..=20 => 0,
                x => item.input[4 * x..][..4].iter().fold(0, |word, byte| word << 8 | byte),
            },
        );
    });
}

#[test]
fn private_memory_takes_every_size_and_index() {
    at_every_width(|| {
        check_with(
            "typedef struct __attribute__((packed)) { char tag; long value; } Entry;",
            "Entry entries[5];
            for (int k = 0; k < 5; k++) entries[(k + g) % 5] = (Entry){k, (long)x << 30 | k};
            if (x & 2) ((uchar *)entries)[x % 5 * 9] += 10;
            out[i] = entries[x % 5].tag + (entries[x % 5].value >> 23) + (int)(entries[g % 5].value & 7);",
            |item| (item.x() + 5 - item.g as i32 % 5) % 5 + (item.x() & 2) * 5 + (item.x() << 7),
        );
    });
}
