//! Which language a source is built as, and how programs written for 1.2 keep their meaning.

use super::*;

/// Each gives 7, and is not OpenCL C 1.2.
const LATER_SOURCES: [&str; 3] = [
    "void set(int *p) { *p = 7; } kernel void run(global int *out) { set(out); }",
    "const int seven = 7; kernel void run(global int *out) { *out = seven; }",
    "global int six = 6; kernel void run(global int *out) { *out = ++six; }",
];

#[test]
fn the_macros_tell_the_language_and_its_features() {
    let session = session();
    let source = "kernel void run(global int *out) {
        *out = __OPENCL_C_VERSION__;
        #if defined __opencl_c_generic_address_space && defined __opencl_c_program_scope_global_variables
        *out += 1;
        #endif
        #if defined __opencl_c_pipes || defined __opencl_c_device_enqueue || !defined cl_khr_fp16
        *out = -1;
        #endif
    }";
    let answer = |options| output_of(&session, &session.build(source, options).unwrap(), 1)[0];
    assert_eq!(["", "-cl-std=CL1.2", "-cl-std=CL2.0", CL3].map(answer), [120, 120, 201, 301]);
}

#[test]
fn a_later_source_builds_with_a_warning_unless_it_names_a_version() {
    let session = session();
    for source in LATER_SOURCES {
        let program = session.build(source, "").unwrap();
        let log = program.log().unwrap();
        assert!(log.contains("warning") && log.contains(CL3), "{log}");
        assert_eq!(output_of(&session, &program, 1), [7]);
        assert_eq!(session.build(source, CL3).unwrap().log().unwrap(), "");
    }
    assert_eq!(session.build(LATER_SOURCES[0], "-cl-std=CL1.2").err().unwrap().code, CL_BUILD_PROGRAM_FAILURE);
}

#[test]
fn a_source_that_is_wrong_in_every_language_gets_its_own_error() {
    let log = session().build("kernel void run(global int *out) { *out = missing; }", "").err().unwrap().log;
    assert!(log.contains("missing") && !log.contains("-cl-std"), "{log}");
}

#[test]
fn a_feature_that_the_device_lacks_is_named() {
    for (source, feature) in [
        ("kernel void run(read_only pipe int numbers) {}", "__opencl_c_pipes"),
        ("kernel void run(void) { queue_t queue = get_default_queue(); }", "__opencl_c_device_enqueue"),
    ] {
        let log = session().build(source, "-cl-std=CL2.0").err().unwrap().log;
        assert!(log.contains(feature), "{log}");
    }
}

#[test]
fn only_the_3_1_device_has_that_language() {
    fn versions(options: &str) -> Result<Vec<i32>> {
        let source = "kernel void run(global int2 *out) { *out = (int2)(__OPENCL_VERSION__, __OPENCL_C_VERSION__); }";
        let session = session();
        let out = session.zeroed::<i32>(2)?;
        session.run(&session.build(source, options)?.kernel("run")?, 1, &[&out])?;
        session.read(&out)
    }
    assert_eq!(versions("-cl-std=CL3.1").unwrap(), [310, 310]);
    let body = || {
        assert!(versions("-cl-std=CL3.1").is_err());
        assert_eq!(versions(CL3).unwrap(), [300, 300]);
        let kernel = session().kernel("kernel void run(local int *tile) {}", "run").unwrap();
        assert_eq!(kernel.set_argument(0, &Local(0)).map_err(|error| error.code), Err(CL_INVALID_ARG_SIZE));
    };
    in_child(&[("FERROCL_API_VERSION", "3.0")], body).passed();
}

#[test]
fn a_device_set_to_1_2_refuses_the_later_language() {
    let body = || {
        let session = session();
        assert!(platform().device_info::<String>(CL_DEVICE_VERSION).unwrap().starts_with("OpenCL 1.2 "));
        let extensions: String = platform().device_info(CL_DEVICE_EXTENSIONS).unwrap();
        assert!(!extensions.contains("fp16") && !extensions.contains("subgroup"), "{extensions}");
        let uses = ["get_sub_group_size()", "work_group_reduce_add(1)", "get_global_linear_id()", "(half)1 + (half)2"];
        let uses = uses.map(|value| format!("kernel void run(global int *out) {{ *out = {value}; }}"));
        for source in uses.iter().map(String::as_str).chain([LATER_SOURCES[0], LATER_SOURCES[2]]) {
            for options in ["", CL3] {
                let refusal = session.build(source, options).err().map(|error| error.code);
                assert_eq!(refusal, Some(CL_BUILD_PROGRAM_FAILURE), "{options}: {source}");
            }
        }
    };
    in_child(&[("FERROCL_API_VERSION", "1.2")], body).passed();
}

#[test]
fn a_programs_own_function_replaces_a_new_built_in() {
    let session = session();
    let own = "int ctz(int x) { return 1; }
        int work_group_reduce_add(int x) { return 20; }
        uint get_sub_group_size(void) { return 300; }
        int atomic_load(global int *p) { return 4000; }\n";
    let declared =
        "int ctz(int); int work_group_reduce_add(int); uint get_sub_group_size(void); int atomic_load(global int *);\n";
    let kernel = "kernel void run(global int *out) { *out = ctz(8) + work_group_reduce_add(5) + get_sub_group_size() + atomic_load(out); }";
    for options in ["", "-cl-std=CL2.0"] {
        assert_eq!(
            output_of(&session, &session.build([own, kernel].concat(), options).unwrap(), 1),
            [4321],
            "{options}"
        );
        let units = [own, &[declared, kernel].concat()].map(|source| session.compile(source, options).unwrap());
        assert_eq!(output_of(&session, &session.link(&units).unwrap(), 1), [4321], "{options}, in two units");
    }
}

#[test]
fn later_keywords_are_still_names_in_1_2() {
    let session = session();
    let source = "typedef int atomic_int; enum memory_order { memory_order_relaxed = 5 };
        kernel void run(global atomic_int *out) { int pipe = 2, to_global = memory_order_relaxed; *out = pipe + to_global; }";
    let program = session.build(source, "").unwrap();
    assert_eq!((output_of(&session, &program, 1), program.log().unwrap()), (vec![7], String::new()));
}

#[test]
fn units_of_different_versions_link() {
    let session = session();
    let link = |units: [(&str, &str); 2]| {
        let program = session.link(&units.map(|(source, options)| session.compile(source, options).unwrap())).unwrap();
        [(); 2].map(|()| output_of(&session, &program, 1)[0])
    };
    let old = "int version(private int *to) { return *to = __OPENCL_C_VERSION__; }";
    let new = "int version(private int *); int calls;
        kernel void run(global int *out) { int own; version(&own); *out = own + __OPENCL_C_VERSION__ + calls++; }";
    assert_eq!(link([(old, "-cl-std=CL1.2"), (new, CL3)]), [420, 421]);
    // The same declaration means a private pointer in one unit, and a generic one in the other.
    let new = "void add(int *to) { static int calls; *to += ++calls; }";
    let old = "void add(int *to); kernel void run(global int *out) { int own = 10; add(&own); *out = own; }";
    assert_eq!(link([(old, ""), (new, "-cl-std=CL2.0")]), [11, 12]);
    let old = "int *second(int *pair) { return pair + 1; }";
    let new = "int *second(int *pair); kernel void run(global int *out) { int own[2] = {3, 4}; *out = *second(own); }";
    assert_eq!(link([(old, ""), (new, "-cl-std=CL2.0")]), [4, 4]);
}

#[test]
fn a_pointer_that_names_no_space_may_lead_anywhere_once_versions_mix() {
    everywhere(|| {
        let session = session();
        let library = "typedef struct { int *start; int index; } View;
            View view(int *start, int index) { View made = {start, index}; return made; }
            __attribute__((noinline)) void add(View to, int amount) { to.start[to.index] += amount; }
            void aim(int **pointer, int *at) { *pointer = at; }
            int sum(const int *pair) { int2 both = vload2(0, pair); return both.x + both.y; }";
        let head = "typedef struct { int *start; int index; } View;
            View view(int *, int); void add(View, int); void aim(int **, int *); int sum(const int *);
            kernel void run(global int *out) {
                int i = get_global_id(0), own[2] = {i, 100}, *p;
                aim(&p, own);
                View first = view(p, i & 1), second = {own, 0};
                first.start[first.index] += 1000;
                add(second, 10000);
                out[i] = sum(p);";
        let everywhere = "local int pairs[128];
            pairs[2 * i] = pairs[2 * i + 1] = 0;
            if (i % 3) aim(&p, pairs + 2 * i);
            add(view(p, 1), 7);
            add(view(out, i), i % 3 ? sum(p) : own[1] - 100 - 1000 * (i & 1));";
        let cases = [(["", CL3], "", 0), ([CL3, ""], "", 0), (["", CL3], everywhere, 7), (["", ""], everywhere, 7)];
        for (options, rest, more) in cases {
            for level in ["", " -cl-opt-disable"] {
                let sources = [library.to_owned(), format!("{head} {rest} }}")];
                let units =
                    [0, 1].map(|unit| session.compile(&sources[unit], &[options[unit], level].concat()).unwrap());
                let expected = Vec::from_iter((0..64).map(|i| i + 11100 + more));
                assert_eq!(output_of(&session, &session.link(&units).unwrap(), 64), expected, "{options:?}{level}");
            }
        }
    });
}
