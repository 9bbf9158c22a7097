//! Sub-groups, which are runs of linear local ids.

use super::items::{Case, Item, Shape, check, shape};
use super::*;

const USUAL: usize = 16;
const WHOLE: Shape = shape(&[256], &[128]);
/// Sub-groups span rows, the last of each group is partial, and so are the groups at the edges.
const RAGGED: Shape = shape(&[9, 5, 4], &[7, 5, 2]);

/// Each `x` of the item's sub-group.
fn lanes(item: &Item, size: usize) -> &[i64] {
    item.group.chunks(size).nth(item.l / size).unwrap()
}

fn check_sized(size: usize, shapes: &[Shape], cases: &[Case]) {
    let prelude = format!(
        "#define LANE get_sub_group_local_id()
        __attribute__((noinline)) int total(int x) {{ return sub_group_reduce_add(x); }}
        {}",
        if size == USUAL { String::new() } else { format!("__attribute__((intel_reqd_sub_group_size({size})))") }
    );
    check(&prelude, shapes, cases);
}

fn check_the_basics(size: usize) {
    let ballot = |it: &Item| lanes(it, size).iter().rev().fold(0, |bits, x| bits << 1 | x & 1);
    check_sized(
        size,
        &[WHOLE, RAGGED],
        &[
            ("r = get_sub_group_id() * 100 + LANE;", &|it| (it.l / size * 100 + it.l % size) as i64),
            ("r = get_sub_group_size();", &|it| lanes(it, size).len() as i64),
            ("r = get_max_sub_group_size();", &|_| size as i64),
            ("r = get_num_sub_groups();", &|it| it.group.len().div_ceil(size) as i64),
            ("r = get_enqueued_num_sub_groups();", &|it| it.enqueued.iter().product::<usize>().div_ceil(size) as i64),
            ("r = total(x);", &|it| lanes(it, size).iter().sum()),
            ("r = sub_group_reduce_min((double)x);", &|it| *lanes(it, size).iter().min().unwrap()),
            ("r = sub_group_scan_exclusive_add((float)x);", &|it| lanes(it, size)[..it.l % size].iter().sum()),
            ("r = sub_group_scan_inclusive_max((char)x);", &|it| {
                *lanes(it, size)[..=it.l % size].iter().max().unwrap()
            }),
            ("r = sub_group_broadcast(x, get_sub_group_size() - 1);", &|it| *lanes(it, size).last().unwrap()),
            ("r = sub_group_shuffle((long)x << 32, x % get_sub_group_size());", &|it| {
                lanes(it, size)[it.x as usize % lanes(it, size).len()] << 32
            }),
            ("r = as_long(sub_group_ballot(x & 1).xy);", &ballot),
        ],
    );
}

#[test]
fn every_size_has_its_ids_reductions_scans_and_shuffles() {
    // In several children, as one would pass its time limit under an emulator.
    everywhere(|| [4, 8, USUAL].into_iter().for_each(check_the_basics));
    everywhere(|| check_the_basics(32));
    everywhere(|| check_the_basics(64));
}

#[test]
fn results_do_not_depend_on_the_width_asked_for() {
    for width in ["1", "64"] {
        in_child(&[("FERROCL_WIDTH", width)], || check_the_basics(USUAL)).passed();
    }
}

#[test]
fn values_move_between_lanes() {
    everywhere(|| {
        let from = |it: &Item, lane: fn(usize) -> usize| lanes(it, 8)[lane(it.l % 8) % 8];
        check_sized(
            8,
            &[WHOLE],
            &[
                ("r = sub_group_shuffle_xor((half)x, 5);", &|it| from(it, |lane| lane ^ 5)),
                ("int y = sub_group_shuffle_up(x, 2); r = LANE < 2 ? x : y;", &|it| {
                    from(it, |lane| lane.checked_sub(2).unwrap_or(lane))
                }),
                ("int y = sub_group_shuffle_down((uchar)x, 3); r = LANE < 5 ? y : x;", &|it| {
                    from(it, |lane| if lane < 5 { lane + 3 } else { lane })
                }),
                ("r = sub_group_rotate((short)x, 3);", &|it| from(it, |lane| lane + 3)),
                ("r = sub_group_clustered_rotate(x, 1, 4);", &|it| from(it, |lane| lane & 4 | (lane + 1) & 3)),
                ("r = sub_group_broadcast((int3)(0, 0, x), 6).z;", &|it| from(it, |_| 6)),
                ("r = sub_group_clustered_reduce_add(x, 2);", &|it| it.x + from(it, |lane| lane ^ 1)),
                ("r = intel_sub_group_shuffle_down(x, -x, 3);", &|it| {
                    from(it, |lane| lane + 3) * if it.l % 8 < 5 { 1 } else { -1 }
                }),
                ("r = intel_sub_group_shuffle((float4)(x), 7 - LANE).w;", &|it| from(it, |lane| 7 - lane)),
                (
                    "global uint *block = (global uint *)&cells[i - LANE];
                    sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
                    intel_sub_group_block_write(block, intel_sub_group_block_read(block) + LANE);
                    sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
                    r = cells[i];",
                    &|it| 3000 + it.x + it.l as i64 % 8,
                ),
                ("sub_group_barrier(CLK_LOCAL_MEM_FENCE); r = tile[l ^ 7];", &|it| 2000 + from(it, |lane| lane ^ 7)),
            ],
        );
    });
}

#[test]
fn only_the_items_on_the_same_path_take_part() {
    everywhere(|| {
        // The lanes whose `x` is as odd or even as this item's.
        let alike = |it: &Item| {
            Vec::from_iter(lanes(it, USUAL).iter().copied().enumerate().filter(|(_, x)| (x ^ it.x) & 1 == 0))
        };
        let sum_below = |it: &Item, end| alike(it).iter().filter(|(lane, _)| *lane < end).map(|(_, x)| x).sum::<i64>();
        check_sized(
            USUAL,
            &[WHOLE, RAGGED],
            &[
                // The two sides are the same, and must not be joined.
                (
                    "if (x & 1) r = sub_group_non_uniform_reduce_add(x); else r = sub_group_non_uniform_reduce_add(x);",
                    &|it| sum_below(it, USUAL),
                ),
                ("if (x & 1) r = sub_group_non_uniform_scan_exclusive_add(x);", &|it| {
                    (it.x & 1) * sum_below(it, it.l % USUAL)
                }),
                ("if (x & 1) r = sub_group_non_uniform_reduce_add(1);", &|it| (it.x & 1) * alike(it).len() as i64),
                ("if (x & 1) r = sub_group_broadcast_first(x);", &|it| (it.x & 1) * alike(it)[0].1),
                ("if (x & 1) r = !!sub_group_elect();", &|it| it.x & i64::from(alike(it)[0].0 == it.l % USUAL)),
                ("if (x & 1) r = !!sub_group_non_uniform_all_equal(x & 1);", &|it| it.x & 1),
                ("if (x & 1) r = sub_group_ballot_find_msb(sub_group_ballot(1));", &|it| {
                    (it.x & 1) * alike(it).last().unwrap().0 as i64
                }),
                (
                    "for (int turn = 0; turn < x % 5; turn++) r += sub_group_ballot_bit_count(sub_group_ballot(1));",
                    &|it| lanes(it, USUAL).iter().map(|x| (x % 5).min(it.x % 5)).sum(),
                ),
                // Each round serves the items that agree with the first of those left.
                ("for (bool done = false; !done; r++) done = sub_group_broadcast_first(x & 1) == (x & 1);", &|it| {
                    1 + ((it.x ^ lanes(it, USUAL)[0]) & 1)
                }),
                // They are together again.
                ("for (int turn = 0; turn < x % 5; turn++) mine++; r = total(mine - 1000 - x);", &|it| {
                    lanes(it, USUAL).iter().map(|x| x % 5).sum()
                }),
            ],
        );
    });
}

#[test]
fn sub_groups_of_one_group_may_take_different_paths() {
    everywhere(|| {
        let sum = |it: &Item| lanes(it, USUAL).iter().sum::<i64>();
        check_sized(
            USUAL,
            &[WHOLE, RAGGED],
            &[
                ("for (uint turn = 0; turn < get_sub_group_id(); turn++) r += total(x);", &|it| {
                    (it.l / USUAL) as i64 * sum(it)
                }),
                ("while (sub_group_any(mine > 1000)) mine -= 8, r++;", &|it| {
                    (lanes(it, USUAL).iter().max().unwrap() + 7) / 8
                }),
                // A value that is the same in each sub-group is still not the same in the group.
                ("int sum = sub_group_reduce_add(x); barrier(CLK_LOCAL_MEM_FENCE); r = sum;", &sum),
                (
                    "int sum = total(x);
                    barrier(CLK_LOCAL_MEM_FENCE);
                    if (LANE == 0) tile[get_sub_group_id()] = sum;
                    barrier(CLK_LOCAL_MEM_FENCE);
                    for (uint other = 0; other < get_num_sub_groups(); other++) r += tile[other];",
                    &|it| it.group.iter().sum(),
                ),
            ],
        );
    });
}

#[test]
fn a_sub_group_that_waits_for_a_later_one_lets_it_run() {
    everywhere(|| {
        // The last goes first, and each hands the sum so far to the one before it.
        let body = "local atomic_int *turn = (local atomic_int *)tile;
            int own = get_sub_group_id(), sum = total(x);
            if (l == 0) atomic_init(turn, get_num_sub_groups() - 1), tile[255] = 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            if (LANE == 0) {
                while (atomic_load_explicit(turn, memory_order_acquire, memory_scope_work_group) != own) {}
                sum = tile[255] += sum;
                atomic_store_explicit(turn, own - 1, memory_order_release, memory_scope_work_group);
            }
            r = sub_group_broadcast(sum, 0);";
        for size in [4, USUAL] {
            check_sized(size, &[WHOLE, RAGGED], &[(body, &|it| it.group[it.l / size * size..].iter().sum())]);
        }
    });
}

#[test]
fn the_host_is_told_the_size_and_the_count() {
    let session = session();
    let ask = |attribute: &str, name| {
        let kernel = kernel_of(&session, &format!("{attribute} kernel void run(global int *out) {{ *out = 1; }}"));
        let group: [usize; 2] = [7, 10];
        info!(usize, clGetKernelSubGroupInfo(kernel.raw(), session.device(), name, 16, group.as_ptr().cast())).unwrap()
    };
    let names = [CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE];
    assert_eq!(names.map(|name| ask("", name)), [16, 5]);
    assert_eq!(names.map(|name| ask("__attribute__((intel_reqd_sub_group_size(32)))", name)), [32, 3]);
    let error =
        session.build("__attribute__((intel_reqd_sub_group_size(12))) kernel void run() {}", CL3).err().unwrap();
    assert_eq!(error.code, CL_BUILD_PROGRAM_FAILURE);
}
