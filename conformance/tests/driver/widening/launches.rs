//! The shape of a launch: ids in every layout of lanes, and variants that suit their launches.

use ferrocl_conformance::prelude::*;

use super::{at_every_width, input};

/// Every id of every item, in a kernel that needs groups and in one that does not.
#[test]
fn ids_are_right_in_every_shape_of_group() {
    at_every_width(|| {
        let session = session();
        for wait in ["", "barrier(CLK_LOCAL_MEM_FENCE);"] {
            let source = format!(
                "#define ID(d) (get_global_id(d) - get_global_offset(d))
                #define CODE(d) (get_global_id(d) + 100 * get_local_id(d) + 10000 * get_group_id(d))
                kernel void run(global int *out) {{
                    int code = CODE(0) + 3 * CODE(1);
                    {wait}
                    out[(ID(0) * get_global_size(2) + ID(2)) * get_global_size(1) + ID(1)] = code + 7 * CODE(2);
                }}"
            );
            let kernel = session.kernel(&source, "run").unwrap();
            for (group, offset) in [([8, 8, 1], [0; 3]), ([1, 16, 2], [3, 5, 7]), ([3, 1, 1], [0; 3])] {
                let size = [24, 32, 2];
                let output = session.zeroed::<i32>(size.iter().product()).unwrap();
                session.run(&kernel, Grid::new(&size).group(&group).offset(&offset), &[&output]).unwrap();
                let code =
                    |d: usize, id: usize| (id + offset[d] + 100 * (id % group[d]) + 10000 * (id / group[d])) as i32;
                let expected: Vec<i32> =
                    (0..24 * 64).map(|at| code(0, at / 64) + 3 * code(1, at % 32) + 7 * code(2, at / 32 % 2)).collect();
                assert_eq!(session.read(&output).unwrap(), expected, "groups of {group:?} {wait}");
            }
        }
    });
}

#[test]
fn a_function_that_is_not_inlined_gets_each_items_own_ids() {
    at_every_width(|| {
        let session = session();
        let source = "#define ASK(f) ATTRIBUTE int ask_##f(int d) { return f(d); }
            ASK(get_group_id) ASK(get_local_id) ASK(get_global_id) ASK(get_num_groups) ASK(get_local_size)
            ATTRIBUTE int group(void) { return ask_get_group_id(0) + 100 * ask_get_group_id(1); }
            kernel void run(global int *out) {
                int sizes = ask_get_num_groups(0) * ask_get_local_size(0);
                out[ask_get_global_id(1) * sizes + get_global_id(0)] = group() + 10000 * ask_get_local_id(0);
            }";
        for options in ["-D ATTRIBUTE=__attribute__((noinline))", "-D ATTRIBUTE= -cl-opt-disable"] {
            let kernel = session.build(source, options).unwrap().kernel("run").unwrap();
            for [x, y] in [[1, 1], [2, 4], [8, 2], [32, 1]] {
                let output = session.zeroed::<i32>(64 * 8).unwrap();
                session.run(&kernel, Grid::new(&[64, 8]).group(&[x, y]), &[&output]).unwrap();
                let expected = (0..64 * 8).map(|at| (at % 64 / x + 100 * (at / 64 / y) + 10000 * (at % x)) as i32);
                assert_eq!(session.read(&output).unwrap(), expected.collect::<Vec<_>>(), "{x}x{y}, {options}");
            }
        }
    });
}

#[test]
fn the_generic_variant_takes_over_from_many_group_sizes() {
    let session = session();
    let source = "kernel void run(global const int *in, global int *out, local int *t) {
        int x = in[get_global_id(0)];
        t[get_local_id(0)] = x;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = t[get_local_size(0) - 1 - get_local_id(0)] - x;
    }";
    let kernel = session.kernel(source, "run").unwrap();
    for g in (20..40).chain([1, 5, 1000]) {
        let input = input(2 * g);
        let output = session.zeroed::<i32>(2 * g).unwrap();
        session
            .run(&kernel, Grid::new(&[2 * g]).group(&[g]), &[&session.buffer(&input).unwrap(), &output, &Local(4 * g)])
            .unwrap();
        let expected: Vec<i32> = (0..2 * g).map(|i| input[i / g * g + g - 1 - i % g] - input[i]).collect();
        assert_eq!(session.read(&output).unwrap(), expected, "groups of {g}");
    }
}

#[test]
fn a_buffer_passed_twice_is_not_taken_for_two() {
    let session = session();
    let source = "kernel void run(global int *a, global int *b) {
        size_t i = get_global_id(0);
        a[i] = 1;
        b[i] = 2;
        a[i] += 10;
    }";
    let kernel = session.kernel(source, "run").unwrap();
    let [first, second] = [(); 2].map(|()| session.zeroed::<i32>(64).unwrap());
    for (other, expected) in [(&second, 11), (&first, 12), (&second, 11)] {
        session.run(&kernel, Grid::new(&[64]), &[&first, other]).unwrap();
        assert_eq!(session.read(&first).unwrap(), [expected; 64]);
    }
}

#[test]
fn memory_past_the_limits_fails_the_build() {
    for (declaration, limit) in
        [("local int a[1 << 17]", "262144"), ("int a[3 << 20], b[3 << 20]; b[*p] = 1", "16777216")]
    {
        let source = format!("kernel void run(global int *p) {{ {declaration}; a[*p] = 2; *p = a[p[1]]; }}");
        let error = session().build(source, "").err().expect("a failure");
        assert!(error.log.contains("too large") && error.log.contains(limit), "{error}");
    }
}
