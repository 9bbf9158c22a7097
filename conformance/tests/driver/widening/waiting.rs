//! Work-items that wait for one another. Each of these ends if they run one at a time, in order.

use ferrocl_conformance::prelude::*;

use super::{at_every_width, check_with};

const HELPERS: &str =
    "__attribute__((noinline)) bool try_lock(volatile local int *lock) { return !atomic_xchg(lock, 1); }
    __attribute__((noinline)) void take(volatile local int *lock) { while (!try_lock(lock)) {} }";

fn locks_of_every_shape_exclude() {
    let ways = [
        "while (atomic_cmpxchg(&lock, 0, 1) != 0) {}",
        "for (int pause = 1; atomic_xchg(&lock, 1); pause *= 2) for (volatile int k = 0; k < pause % 9; k++) {}",
        "while (atomic_inc(&lock) != 0) { atomic_dec(&lock); tries++; }",
        "for (;;) { int old = lock; if (old) continue; if (atomic_cmpxchg(&lock, old, 1) == old) break; }",
        "int got[2] = {0, 0}; for (int k = 0; !got[k & 1]; got[++k & 1] = !atomic_or(&lock, 1)) {}",
        "for (int k = 0; k < INT_MAX; k++) if (try_lock(&lock)) break;",
        "take(&lock);",
        "while (served != l) {}",
        "for (int ticket = atomic_inc(&tries); atomic_add(&served, 0) < ticket;) mem_fence(CLK_LOCAL_MEM_FENCE);",
    ];
    for way in ways {
        let body = format!(
            "volatile local int lock, sum, served, tries;
            if (l == 0) lock = sum = served = tries = 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            {way}
            sum += x;
            served++;
            atomic_xchg(&lock, 0);
            barrier(CLK_LOCAL_MEM_FENCE);
            out[i] = sum;"
        );
        check_with(HELPERS, &body, |item| item.group().iter().sum());
    }
}

#[test]
fn a_lock_is_taken_by_each_item_in_turn() {
    on_every_backend(locks_of_every_shape_exclude);
    in_child(&[("FERROCL_CHECK", "1")], locks_of_every_shape_exclude).passed();
}

#[test]
fn an_item_may_wait_for_the_one_before_it() {
    at_every_width(|| {
        for wait in ["while (!out[i - 1]) {}", "while (!out[i - 1]) mem_fence(CLK_GLOBAL_MEM_FENCE);"] {
            check_with("", &format!("if (l > 0) {wait} out[i] = l > 0 ? out[i - 1] + 1 : 1;"), |item| {
                item.l as i32 + 1
            });
        }
    });
}

#[test]
fn a_group_may_wait_for_the_one_before_it() {
    let session = session();
    let source = "kernel void run(volatile global int *done) {
        local int seen;
        int group = get_group_id(1) * get_num_groups(0) + get_group_id(0);
        do {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (get_local_id(1) == 0) seen = group ? done[group - 1] : 1;
            barrier(CLK_LOCAL_MEM_FENCE);
        } while (!seen);
        done[group] = seen + 1;
    }";
    let (kernel, done) = (session.kernel(source, "run").unwrap(), session.zeroed::<i32>(12).unwrap());
    // Lanes would run along dimension 1, were it only for speed.
    session.run(&kernel, Grid::new(&[3, 128]).group(&[1, 32]), &[&done]).unwrap();
    assert_eq!(session.read(&done).unwrap(), (2..14).collect::<Vec<_>>());
}
