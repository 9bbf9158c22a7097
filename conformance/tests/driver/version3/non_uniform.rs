//! Launches whose last groups are smaller.

use super::items::{Item, Shape, check, shape};
use super::*;

const SHAPES: [Shape; 5] = [
    shape(&[100], &[32]),
    shape(&[5], &[16]),
    Shape { offset: &[3, 1 << 33], ..shape(&[19, 7], &[8, 3]) },
    shape(&[8, 5], &[4, 4]),
    Shape { offset: &[1, 2, 3], ..shape(&[5, 7, 3], &[4, 2, 2]) },
];

/// As the macro `AXES`. The fourth axis gives `beyond`.
fn axes(beyond: usize, along: impl Fn(usize) -> usize) -> i64 {
    (along(0) + 1000 * along(1) + 1_000_000 * along(2) + 1_000_000_000 * beyond) as i64
}

#[test]
fn every_work_item_function_knows_of_the_smaller_groups() {
    everywhere(|| {
        let prelude = "#define AXES(f) r = f(0) + 1000 * f(1) + 1000000 * f(2) + 1000000000 * f(3);
            __attribute__((noinline)) size_t size_along(uint axis) { return get_local_size(axis); }";
        check(
            prelude,
            &SHAPES,
            &[
                ("r = get_work_dim();", &|it| it.dimensions as i64),
                ("r = get_global_linear_id();", &|it| it.i as i64),
                ("r = get_local_linear_id();", &|it| it.l as i64),
                ("AXES(get_global_id)", &|it| axes(0, |axis| it.at[axis] + it.offset[axis])),
                ("AXES(get_global_size)", &|it| axes(1, |axis| it.global[axis])),
                ("AXES(get_global_offset)", &|it| axes(0, |axis| it.offset[axis])),
                ("AXES(get_local_id)", &|it| axes(0, |axis| it.at[axis] % it.enqueued[axis])),
                ("AXES(get_local_size)", &|it| axes(1, |axis| it.local_size[axis])),
                ("AXES(get_enqueued_local_size)", &|it| axes(1, |axis| it.enqueued[axis])),
                ("AXES(get_group_id)", &|it| axes(0, |axis| it.at[axis] / it.enqueued[axis])),
                ("AXES(get_num_groups)", &|it| axes(1, |axis| it.global[axis].div_ceil(it.enqueued[axis]))),
                ("r = size_along(x % 3);", &|it| it.local_size[it.x as usize % 3] as i64),
            ],
        );
    });
}

#[test]
fn a_barrier_waits_only_for_the_items_that_exist() {
    everywhere(|| {
        let body = "barrier(CLK_LOCAL_MEM_FENCE);
            r = tile[get_local_size(0) * get_local_size(1) * get_local_size(2) - 1 - l];";
        check("", &SHAPES, &[(body, &|it: &Item| 2000 + it.group[it.group.len() - 1 - it.l])]);
    });
}

#[test]
fn a_kernel_that_ignores_its_groups_runs_each_item_once() {
    everywhere(|| {
        let session = session();
        let source = "kernel void run(global int *out) { out[get_global_id(1) * 21 + get_global_id(0)] += 1; }";
        let out = session.zeroed::<i32>(21 * 6).unwrap();
        session.run(&kernel_of(&session, source), Grid::new(&[21, 5]).group(&[16, 2]), &[&out]).unwrap();
        assert_eq!(session.read(&out).unwrap(), [[1; 105].as_slice(), &[0; 21]].concat());
    });
}

#[test]
fn the_group_must_divide_the_launch_unless_the_program_allows_otherwise() {
    let session = session();
    let source = "kernel void run(global int *out) { out[get_global_id(0)] = get_local_size(0); }";
    let out = session.zeroed::<i32>(1009).unwrap();
    for options in ["", "-cl-std=CL1.2", "-cl-std=CL3.0 -cl-uniform-work-group-size"] {
        let kernel = session.build(source, options).unwrap().kernel("run").unwrap();
        let launched = session.run(&kernel, Grid::new(&[10]).group(&[4]), &[&out]);
        assert_eq!(launched.map_err(|error| error.code), Err(CL_INVALID_WORK_GROUP_SIZE), "{options}");
    }
    // 1009 is prime, and the size that the driver chooses still divides it.
    let sizes = output_of(&session, &session.build(source, CL3).unwrap(), 1009);
    assert!(sizes == [1; 1009] || sizes == [1009; 1009], "{sizes:?}");
}
