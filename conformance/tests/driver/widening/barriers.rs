//! Barriers in loops and branches, and the values that cross them.

use super::{at_every_width, check};

#[test]
fn values_cross_barriers_in_loops() {
    at_every_width(|| {
        check(
            "local int t[128];
            t[l] = x;
            for (int d = 1; d < g; d *= 2) {
                barrier(CLK_LOCAL_MEM_FENCE);
                int before = l >= d ? t[l - d] : 0;
                barrier(CLK_LOCAL_MEM_FENCE);
                t[l] += before;
            }
            out[i] = t[l] + x;",
            |item| item.group()[..=item.l].iter().sum::<i32>() + item.x(),
        );
        check(
            "int at = i, sum = 0, own[3] = {x, 1, 2};
            for (int k = 0; k < in[0] % 3 + 4; k++, at += n) {
                if (k & 1) barrier(CLK_LOCAL_MEM_FENCE);
                sum += in[at] + own[k % 3]++;
            }
            out[i] = sum + at;",
            |item| {
                let rounds = item.input[0] as usize % 3 + 4;
                let term = |k: usize| item.input[item.i + k * item.n] + [item.x(), 1, 2][k % 3] + k as i32 / 3;
                (0..rounds).map(term).sum::<i32>() + (item.i + rounds * item.n) as i32
            },
        );
    });
}

#[test]
fn items_that_return_early_do_not_hold_up_the_rest() {
    at_every_width(|| {
        check(
            "local int t[128];
            t[l] = x;
            if (x % 3 == 0) return;
            int sum = 0;
            for (int k = 0; k < g; k += 9) { barrier(CLK_LOCAL_MEM_FENCE); sum += t[k] * x; }
            out[i] = sum;",
            |item| if item.x() % 3 == 0 { 0 } else { item.group().iter().step_by(9).sum::<i32>() * item.x() },
        );
    });
}

#[test]
fn local_atomics_count_every_item_once() {
    at_every_width(|| {
        check(
            "local int odd, bins[4], seen[128];
            if (l < 4) bins[l] = odd = 0;
            seen[l] = 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            if (x & 1) seen[atomic_inc(&odd)] += 1;
            atomic_add(&bins[x & 3], x);
            barrier(CLK_LOCAL_MEM_FENCE);
            out[i] = bins[l & 3] * 2 + seen[l];",
            |item| {
                let odd = item.group().iter().filter(|&&x| x & 1 == 1).count();
                item.group().iter().filter(|&&x| x & 3 == item.l as i32 & 3).sum::<i32>() * 2 + i32::from(item.l < odd)
            },
        );
    });
}

#[test]
fn a_row_of_conditional_barriers_shares_one_region() {
    at_every_width(|| {
        let stage = "if (turns >> @ & 1) {
                t[l] = x + count;
                barrier(CLK_LOCAL_MEM_FENCE);
                x = t[(l + 1) % last] + own[x & 1];
                count += in[@];
                barrier(CLK_LOCAL_MEM_FENCE);
            }
            x += @;";
        let row: String = (0..12).map(|number| stage.replace('@', &number.to_string())).collect();
        for early in [0, 5] {
            let leave = if early > 0 { "if (l >= last) return;" } else { "" };
            let body = format!(
                "local int t[128];
                int last = g - {early}, count = 0, own[2] = {{0, in[0]}};
                {leave}
                for (int turns = 0x5a3 + in[0]; turns < 0x2000; turns *= 3) {{ {row} }}
                out[i] = x + count;"
            );
            check(&body, |item| {
                let (mut values, mut count) = (item.group()[..item.g - early].to_vec(), 0);
                for (turns, number) in [0x5a3, 3 * 0x5a3].into_iter().flat_map(|turns| (0..12).map(move |k| (turns, k)))
                {
                    if turns >> number & 1 == 1 {
                        values.rotate_left(1);
                        values.iter_mut().for_each(|value| *value += count);
                        count += item.input[number];
                    }
                    values.iter_mut().for_each(|value| *value += number as i32);
                }
                values.get(item.l).map_or(0, |value| value + count)
            });
        }
    });
}

#[test]
fn a_tile_is_read_at_clamped_places() {
    at_every_width(|| {
        // The limits fall inside vectors, and the second leaves some lanes too far from the first for a window.
        check(
            "local int t[128];
            t[l] = x;
            barrier(CLK_LOCAL_MEM_FENCE);
            int edge = in[0] + 3;
            if (l % 32 > 20) out[i] = t[max(l - 1, edge + 22)] * 100 + t[l > edge + 22 ? l - 25 : l];
            out[i] += t[min(l + 2, g - edge)] * 10000;",
            |item| {
                let (l, t, edge) = (item.l, item.group(), item.input[0] as usize + 3);
                let near = || t[(l - 1).max(edge + 22)] * 100 + t[if l > edge + 22 { l - 25 } else { l }];
                t[(l + 2).min(item.g - edge)] * 10000 + if l % 32 > 20 { near() } else { 0 }
            },
        );
    });
}
