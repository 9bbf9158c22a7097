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
fn a_spin_lock_is_taken_by_each_item_in_turn() {
    at_every_width(|| {
        check(
            "volatile local int lock, sum;
            if (l == 0) lock = sum = 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            while (atomic_cmpxchg(&lock, 0, 1) != 0) {}
            sum += x;
            atomic_xchg(&lock, 0);
            barrier(CLK_LOCAL_MEM_FENCE);
            out[i] = sum;",
            |item| item.group().iter().sum(),
        );
    });
}
