//! The work-group collective functions.

use super::items::{Item, Shape, check, shape};
use super::*;

/// The last has smaller groups at its edges, down to one work-item.
const SHAPES: [Shape; 2] = [shape(&[256], &[128]), shape(&[11, 4, 3], &[5, 3, 2])];

fn sum(values: &[i64]) -> i64 {
    values.iter().sum()
}

#[test]
fn reductions_and_scans_go_by_linear_local_id() {
    everywhere(|| {
        check(
            "",
            &SHAPES,
            &[
                ("r = work_group_reduce_add(x);", &|it| sum(&it.group)),
                ("r = work_group_reduce_min((long)-x << 32);", &|it| -it.group.iter().max().unwrap() << 32),
                ("r = work_group_reduce_max((half)x);", &|it| *it.group.iter().max().unwrap()),
                ("r = work_group_scan_inclusive_add((float)x);", &|it| sum(&it.group[..=it.l])),
                ("r = work_group_scan_exclusive_add((double)x);", &|it| sum(&it.group[..it.l])),
                ("r = work_group_scan_exclusive_min((uint)x);", &|it| {
                    it.group[..it.l].iter().copied().fold(u32::MAX.into(), i64::min)
                }),
                ("r = work_group_scan_exclusive_max(x);", &|it| {
                    it.group[..it.l].iter().copied().fold(i32::MIN.into(), i64::max)
                }),
                ("r = work_group_reduce_xor(x);", &|it| it.group.iter().fold(0, |all, x| all ^ x)),
            ],
        );
    });
}

#[test]
fn votes_and_broadcasts_reach_every_item() {
    everywhere(|| {
        let last = |it: &Item| it.group[it.group.len() - 1];
        check(
            "#define LAST(axis) get_local_size(axis) - 1",
            &SHAPES,
            &[
                ("r = !!work_group_all(x > 3);", &|it| it.group.iter().all(|&x| x > 3).into()),
                ("r = !!work_group_any(x & 64);", &|it| it.group.iter().any(|&x| x >= 64).into()),
                ("r = work_group_broadcast(x, LAST(0), LAST(1), LAST(2));", &last),
                ("r = work_group_broadcast(x + 0.5, 0, 0, 0) * 2;", &|it| 2 * it.group[0] + 1),
            ],
        );
    });
}

#[test]
fn collectives_may_follow_each_other_in_loops_and_callees() {
    everywhere(|| {
        let prelude = "__attribute__((noinline)) int before(int x) { return work_group_scan_exclusive_add(x); }";
        check(
            prelude,
            &SHAPES,
            &[
                ("r = work_group_reduce_add(x) - work_group_reduce_add(1);", &|it| {
                    sum(&it.group) - it.group.len() as i64
                }),
                ("r = before(before(1));", &|it| (0..it.l as i64).sum()),
                ("while (work_group_any(mine > 1000)) mine -= 16, r++;", &|it| {
                    (it.group.iter().max().unwrap() + 15) / 16
                }),
                ("if (work_group_broadcast(x, 0, 0, 0) & 1) r = before(x);", &|it| {
                    (it.group[0] & 1) * sum(&it.group[..it.l])
                }),
            ],
        );
    });
}
