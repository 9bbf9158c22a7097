//! Each way of reaching memory: in runs, in records, by gathers, and lane by lane.

use ferrocl_conformance::prelude::*;

use super::{Item, at_every_width, check, check_with, input};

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
fn scattered_records_are_moved_whole() {
    at_every_width(|| {
        let partner = |item: &Item| if item.i % 2 == 1 { item.n - 1 - item.i / 2 } else { item.i / 2 };
        check(
            "int2 pair = vload2(x, in); long2 longs = vload2(x + 1, (global const long *)in);
            out[i] = pair.x - 100 * pair.y + (int)(longs.x >> 32) * (int)longs.y;",
            |item| {
                let at = |scale: usize, offset: usize| item.input[scale * item.x() as usize + offset];
                at(2, 0) - 100 * at(2, 1) + at(4, 5) * at(4, 6)
            },
        );
        for fields in [2, 4] {
            let body = format!(
                "int own = i & 1 ? n / {fields} - 1 - i / 2 : i / 2;
                if (i < n / {fields} && x % 3) vstore{fields}(vload{fields}(i, in), own, out);"
            );
            check(&body, |item| {
                let records = item.n / fields;
                let writes = |&i: &usize| partner(&Item { i, n: records, ..item }) == item.i / fields;
                let writer = (0..records).find(writes).filter(|&i| item.input[i] % 3 != 0);
                writer.map_or(0, |i| item.input[fields * i + item.i % fields])
            });
        }
    });
}

#[test]
fn grouped_accesses_keep_their_order_at_each_address() {
    at_every_width(|| {
        // The second load may not go up with the first, past the store that waits for the last of its own group.
        check(
            "if (i < n / 4) {
                global long *pairs = (global long *)out + 2 * i;
                global int *words = (global int *)pairs;
                pairs[0] = (long)x << 32; pairs[1] = words[2] + 1; words[3] = words[1] + 2;
            }",
            |item| match (item.i / 4 < item.n / 4, item.input[item.i / 4]) {
                (true, x) => [0, x, 1, x + 2][item.i % 4],
                _ => 0,
            },
        );
    });
}

#[test]
fn rows_are_walked_to_their_very_ends() {
    at_every_width(|| {
        check(
            "int sum = 0; for (int k = 0; k < x % 11; k++) sum = 3 * sum + in[x * g / 32 + k]; out[i] = sum;",
            |item| {
                let row = &item.input[item.x() as usize * item.g / 32..][..item.x() as usize % 11];
                row.iter().fold(0, |sum, number| 3 * sum + number)
            },
        );
        check(
            "global const uchar *row = (global const uchar *)in + 5 * x;
            uint sum = 0; for (uint k = 1; k <= g - 1; k++) sum = 3 * sum + row[k]; out[i] = sum;",
            |item| {
                let bytes = item.input.iter().flat_map(|number| number.to_le_bytes());
                let row = bytes.skip(5 * item.x() as usize + 1).take(item.g - 1);
                row.fold(0, |sum: i32, byte| sum.wrapping_mul(3).wrapping_add(byte.into()))
            },
        );
        // A bound at the bottom of its type must not wrap when the unrolled trips are taken from it.
        check(
            "int sum = 0; for (int k = INT_MIN; k < INT_MIN + (g & 3); k++) sum += in[x + (k - INT_MIN)]; out[i] = sum;",
            |item| item.input[item.x() as usize..][..item.g & 3].iter().sum(),
        );
    });
}

#[test]
fn vectors_of_every_size_move_through_indices_masked_at_run_time() {
    at_every_width(|| {
        for (ty, ints) in [("int2", 2), ("int4", 4), ("int8", 8), ("long4", 8), ("int16", 16), ("double16", 32)] {
            let session = session();
            let source = format!(
                "kernel void run(global const {ty} *in, global {ty} *out, int mask, int n) {{
                    int i = get_global_id(0), from = (i & ~mask) % n, to = (i & mask) + (i & ~mask);
                    out[to] = in[from];
                }}"
            );
            let kernel = session.kernel(&source, "run").unwrap();
            let (input, output) = (input(128 * ints), session.zeroed::<i32>(128 * ints).unwrap());
            let buffer = session.buffer(&input).unwrap();
            session.run(&kernel, Grid::new(&[128]), &[&buffer, &output, &16_i32, &100_i32]).unwrap();
            let expected: Vec<i32> = (0..128).flat_map(|i| &input[(i & !16) % 100 * ints..][..ints]).copied().collect();
            assert_eq!(session.read(&output).unwrap(), expected, "{ty}");
        }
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

#[test]
fn small_tables_are_looked_up_at_every_size() {
    at_every_width(|| {
        check_with(
            "constant char bytes[20] = {[3] = -7, [19] = 9}; constant short shorts[100] = {[41] = -300, [98] = 5};",
            "local int words[200];
            for (int k = l; k < 200; k += g) words[k] = k * k;
            barrier(CLK_LOCAL_MEM_FENCE);
            out[i] = bytes[x % 20] + shorts[x] + words[2 * x + 1];",
            |item| {
                let pick =
                    |index: i32, entries: [(i32, i32); 2]| entries.iter().find(|at| at.0 == index).map_or(0, |at| at.1);
                let x = item.x();
                pick(x % 20, [(3, -7), (19, 9)]) + pick(x, [(41, -300), (98, 5)]) + (2 * x + 1).pow(2)
            },
        );
    });
}

#[test]
fn butterflies_load_and_store_under_a_mask() {
    at_every_width(|| {
        check(
            "local int t[256];
            for (int k = l; k < 256; k += g) t[k] = -k;
            barrier(CLK_LOCAL_MEM_FENCE);
            if (x & 1) t[l ^ (g - 7)] = in[i ^ (g - 3)];
            barrier(CLK_LOCAL_MEM_FENCE);
            out[i] = t[l ^ (g - 7)];",
            |item| {
                if item.x() & 1 == 1 { item.input[item.i ^ (item.g - 3)] } else { -((item.l ^ (item.g - 7)) as i32) }
            },
        );
    });
}

#[test]
fn rows_of_a_narrow_group_share_records_or_have_their_own() {
    at_every_width(|| {
        let session = session();
        let source = "kernel void run(global const int *in, global int4 *out) {
            int x = get_global_id(0), y = get_global_id(1), at = y * get_global_size(0) + x;
            int4 shared = vload4(x, in), own = vload4(at, in);
            int3 odd = vload3(x, in);
            out[at] = shared * 100 + own.yzwx + (int4)(odd, in[2 * x]) * 10000;
        }";
        let kernel = session.kernel(source, "run").unwrap();
        for (columns, rows) in [(4, 16), (8, 8)] {
            let (input, output) = (input(256), session.zeroed::<i32>(256).unwrap());
            let grid = Grid::new(&[columns, rows]).group(&[columns, rows]);
            session.run(&kernel, grid, &[&session.buffer(&input).unwrap(), &output]).unwrap();
            let expected = (0..256).map(|index| {
                let (at, x, field) = (index / 4, index / 4 % columns, index % 4);
                let last = if field < 3 { input[3 * x + field] } else { input[2 * x] };
                input[4 * x + field] * 100 + input[4 * at + (field + 1) % 4] + last * 10000
            });
            assert_eq!(session.read(&output).unwrap(), expected.collect::<Vec<_>>(), "{columns} columns");
        }
    });
}

#[test]
fn a_flat_index_is_taken_apart_and_put_together() {
    at_every_width(|| {
        check(
            "int side = in[0] + 7, column = i % side, row = i / side % side;
            for (int layer = 0; layer < in[1] % 2 + 3; layer++) out[i] += in[(layer * side + row) * side + column];",
            |item| {
                let layers = 0..item.input[1] as usize % 2 + 3;
                let area = (item.input[0] as usize + 7).pow(2);
                layers.map(|layer| item.input[layer * area + item.i % area]).sum()
            },
        );
    });
}

#[test]
fn a_wide_field_is_read_from_a_copy_of_a_packed_record() {
    at_every_width(|| {
        check_with(
            "typedef struct __attribute__((packed)) { uchar tag; ulong wide; int narrow[2]; } Record;",
            "Record own[3] = {{1}, {2}};
            own[2] = ((global const Record *)in)[i];
            own[1].narrow[(uint)in[0] % 2] = x;
            out[i] = own[(uint)i % 3].wide >> 24;",
            |item| {
                let byte = |at: usize| item.input[at / 4].to_le_bytes()[at % 4];
                if item.i % 3 == 2 { i32::from_le_bytes([4, 5, 6, 7].map(|at| byte(17 * item.i + at))) } else { 0 }
            },
        );
    });
}
