//! Variables at program scope, and static ones.

use super::*;

const COUNTER: &str = "global int total = 5;
    int zeroed[64];
    kernel void add(int by) { zeroed[get_global_id(0)] += by; if (get_global_id(0) == 0) total += by; }
    kernel void run(global int *out) { out[get_global_id(0)] = 1000 * total + zeroed[get_global_id(0)]; }";

#[test]
fn kernels_and_their_variants_share_variables_and_programs_do_not() {
    everywhere(|| {
        let session = session();
        let [program, other] = [(); 2].map(|()| session.build(COUNTER, CL3).unwrap());
        assert_eq!(output_of(&session, &program, 2), [5000; 2]);
        // Each size gets code of its own, and each kernel object is gone before the next.
        for (items, by) in [(1, 1), (3, 10), (64, 100)] {
            session.run(&program.kernel("add").unwrap(), items, &[&by]).unwrap();
        }
        assert_eq!(output_of(&session, &program, 4), [116_111, 116_110, 116_110, 116_100]);
        assert_eq!(output_of(&session, &other, 2), [5000; 2]);
        let copy = session.build_binary(&program.binary().unwrap(), CL3).unwrap();
        assert_eq!(output_of(&session, &copy, 2), [5000; 2]);
    });
}

#[test]
fn variables_outlive_the_release_of_their_program_and_start_afresh_in_a_new_build() {
    let session = session();
    let program = session.build(COUNTER, CL3).unwrap();
    session.run(&program.kernel("add").unwrap(), 1, &[&1]).unwrap();
    ok!(clBuildProgram(program.raw(), 0, null(), c"-cl-std=CL2.0".as_ptr(), None, null_mut()));
    let ([add, run], out) =
        (["add", "run"].map(|name| program.kernel(name).unwrap()), session.zeroed::<i32>(1).unwrap());
    let size = CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE;
    assert!(info!(usize, clGetProgramBuildInfo(program.raw(), session.device(), size)).unwrap() >= 65 * 4);
    drop(program);
    session.run(&add, 1, &[&2]).unwrap();
    session.run(&run, 1, &[&out]).unwrap();
    assert_eq!(session.read(&out).unwrap(), [7002]);
}

#[test]
fn static_variables_keep_their_values_between_launches() {
    everywhere(|| {
        let session = session();
        let source = "int next(void) { static int count = 10; return count++; }
            int other(void) { static global int count; return count--; }
            kernel void run(global int *out) { static int count = 1; count *= 2; *out = next() * 100 + other() * 10 + count; }";
        for options in OPTIMISED_OR_NOT {
            let program = session.build(source, options).unwrap();
            assert_eq!([(); 3].map(|()| output_of(&session, &program, 1)[0]), [1002, 1094, 1188]);
        }
    });
}

#[test]
fn variables_may_point_to_each_other_and_to_a_buffer() {
    everywhere(|| {
        let session = session();
        let source = "typedef struct Ring { int value; global struct Ring *next; } Ring;
            Ring ring[3] = {{1, ring + 2}, {2, &ring[0]}, {3, ring + 1}};
            global Ring *global at = ring;
            int *last = &ring[2].value;
            constant int primes[3] = {2, 3, 5};
            constant int *global prime = primes + 1;
            kernel void step(void) { at = at->next; *last += 10; prime++; }
            kernel void run(global int *out) { *out = at->value * 100 + at->next->value * 10 + *prime; }";
        for options in OPTIMISED_OR_NOT {
            let program = session.build(source, options).unwrap();
            assert_eq!(output_of(&session, &program, 1), [133]);
            session.run(&program.kernel("step").unwrap(), 1, &[]).unwrap();
            assert_eq!(output_of(&session, &program, 1), [1325]);
        }
        // The store through `kept` changes what the argument points to.
        let source = "global int *global kept;
            kernel void keep(global int *out) { kept = out; }
            kernel void run(global int *out) { int i = get_global_id(0); out[i] = 1; kept[i] = i; out[i] += 100; }";
        let (program, out) = (session.build(source, CL3).unwrap(), session.zeroed::<i32>(32).unwrap());
        session.run(&program.kernel("keep").unwrap(), 1, &[&out]).unwrap();
        session.run(&program.kernel("run").unwrap(), 32, &[&out]).unwrap();
        assert_eq!(session.read(&out).unwrap(), Vec::from_iter(100..132));
    });
}

#[test]
fn units_share_external_variables_and_keep_static_ones() {
    let session = session();
    let first = "int shared = 1; static int own = 20; int bump(void) { shared++; return own++; }";
    let second = "extern global int shared; static int own = 300; int bump(void); global int *global alias = &shared;
        kernel void run(global int *out) { int theirs = bump(); *out = theirs + own++ + 1000 * *alias; }";
    let units = [first, second].map(|source| session.compile(source, CL3).unwrap());
    let [program, again] = [(); 2].map(|()| session.link(&units).unwrap());
    assert_eq!([(); 2].map(|()| output_of(&session, &program, 1)[0]), [2320, 3322]);
    assert_eq!(output_of(&session, &again, 1), [2320]);
}
