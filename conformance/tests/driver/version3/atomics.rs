//! The atomic functions of C11, on integers and on floating-point numbers.

use super::items::{ROWS, check};
use super::*;

#[test]
fn each_function_returns_the_old_value_and_leaves_the_new() {
    everywhere(|| {
        let prelude = "#define CELL ((global atomic_int *)&cells[i])
            #define TILE ((local atomic_int *)&tile[l])";
        check(
            prelude,
            &ROWS,
            &[
                ("r = atomic_fetch_sub(CELL, x); r += 10000L * atomic_load(CELL);", &|it| 30_003_000 + it.x),
                ("atomic_fetch_and_explicit(TILE, 0xf0, memory_order_acq_rel); r = tile[l];", &|it| {
                    (2000 + it.x) & 0xf0
                }),
                ("atomic_fetch_min(CELL, -x); r = cells[i];", &|it| -it.x),
                ("atomic_fetch_max((atomic_uint *)CELL, -1u - x); r = cells[i];", &|it| -1 - it.x),
                ("r = atomic_exchange(TILE, 7); r += tile[l];", &|it| 2007 + it.x),
                (
                    "atomic_store_explicit(CELL, x, memory_order_release, memory_scope_device);
                    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
                    r = atomic_load_explicit(CELL, memory_order_acquire, memory_scope_work_group);",
                    &|it| it.x,
                ),
                (
                    "int guess = 3000 + (x & ~1); r = atomic_compare_exchange_strong(CELL, &guess, 5);
                    r += 10 * guess + 100000L * cells[i];",
                    &|it| 10 * (3000 + it.x) + if it.x & 1 == 0 { 500_001 } else { 100_000 * (3000 + it.x) },
                ),
                (
                    "atomic_flag *flag = (atomic_flag *)CELL; atomic_flag_clear(flag);
                    r = atomic_flag_test_and_set(flag); r += 2 * atomic_flag_test_and_set(flag);",
                    &|_| 2,
                ),
            ],
        );
    });
}

#[test]
fn no_update_is_lost_between_groups() {
    everywhere(|| {
        let session = session();
        let source = "atomic_int calls = ATOMIC_VAR_INIT(7);
            kernel void run(global atomic_ulong *wide, global atomic_float *floats, global atomic_double *doubles) {
                int i = get_global_id(0);
                local atomic_float sum;
                if (get_local_id(0) == 0) atomic_init(&sum, 0.0f);
                work_group_barrier(CLK_LOCAL_MEM_FENCE);
                atomic_fetch_add_explicit(&sum, 0.5f, memory_order_relaxed, memory_scope_work_group);
                atomic_fetch_add(wide, 1UL << 32 | 1);
                atomic_fetch_max(wide + 1, atomic_fetch_add_explicit(&calls, 1, memory_order_relaxed));
                ulong seen = atomic_load_explicit(wide + 2, memory_order_relaxed);
                while (!atomic_compare_exchange_weak(wide + 2, &seen, seen + i)) {}
                atomic_fetch_min(floats + 1, -0.25f * i);
                atomic_fetch_max(floats + 2, 0.25f * i);
                atomic_fetch_sub(doubles + i % 2, 0x1p40 + 1);
                work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
                if (get_local_id(0) == 0) atomic_fetch_add(floats, atomic_load(&sum));
            }";
        let (wide, floats) = (session.zeroed::<u64>(3).unwrap(), session.zeroed::<f32>(3).unwrap());
        let doubles = session.zeroed::<f64>(2).unwrap();
        let grid = Grid::new(&[4000]).group(&[40]);
        session.run(&kernel_of(&session, source), grid, &[&wide, &floats, &doubles]).unwrap();
        assert_eq!(session.read(&wide).unwrap(), [4000 << 32 | 4000, 4006, 3999 * 2000]);
        assert_eq!(session.read(&floats).unwrap(), [2000.0, -999.75, 999.75]);
        assert_eq!(session.read(&doubles).unwrap(), [-2000.0 * (2_f64.powi(40) + 1.0); 2]);
    });
}

#[test]
fn the_last_group_to_finish_sees_what_the_others_released() {
    everywhere(|| {
        let session = session();
        let source = "kernel void run(global int *parts, global atomic_int *done, global int *total) {
            int sum = work_group_reduce_add((int)get_global_id(0)), groups = get_num_groups(0);
            if (get_local_id(0) != 0) return;
            parts[get_group_id(0)] = sum;
            if (atomic_fetch_add_explicit(done, 1, memory_order_acq_rel, memory_scope_device) == groups - 1)
                for (int group = 0; group < groups; group++) *total += parts[group];
        }";
        let [parts, done, total] = [100, 1, 1].map(|count| session.zeroed::<i32>(count).unwrap());
        session.run(&kernel_of(&session, source), Grid::new(&[2000]).group(&[20]), &[&parts, &done, &total]).unwrap();
        assert_eq!(session.read(&total).unwrap(), [1999 * 1000]);
    });
}

#[test]
fn a_lock_made_of_a_flag_guards_plain_memory() {
    everywhere(|| {
        let session = session();
        let source = "kernel void run(global atomic_flag *lock, global int *total) {
            while (atomic_flag_test_and_set_explicit(lock, memory_order_acquire)) {}
            *total += get_global_id(0);
            atomic_flag_clear_explicit(lock, memory_order_release);
        }";
        let [lock, total] = [(); 2].map(|()| session.zeroed::<i32>(1).unwrap());
        session.run(&kernel_of(&session, source), Grid::new(&[400]).group(&[20]), &[&lock, &total]).unwrap();
        assert_eq!(session.read(&total).unwrap(), [399 * 200]);
    });
}
