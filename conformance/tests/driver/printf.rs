//! `printf` in kernels, as it reaches the process's standard output.

use ferrocl_conformance::prelude::*;

#[test]
fn each_call_comes_out_whole_before_the_command_completes() {
    let child = in_child(&[], || {
        let source = r#"kernel void run(void) {
            int id = get_global_id(0);
            if (id % 3 == 0) printf("%05d %s %.1v2hlf %v3hhd\n", id, id & 1 ? "odd" : "even", (float2)(id, 0.5f), (char3)(-1));
        }"#;
        let session = session();
        session.run(&session.kernel(source, "run").unwrap(), 30_000, &[]).unwrap();
        println!("done");
    });
    let output = child.passed().stdout;
    let mut lines: Vec<&str> = output.strip_suffix("done\n").expect("the host's line is the last").lines().collect();
    lines.sort_unstable();
    let line = |id: usize| format!("{id:05} {} {id}.0,0.5 -1,-1,-1", ["even", "odd"][id % 2]);
    assert_eq!(lines, (0..30_000).step_by(3).map(line).collect::<Vec<_>>());
}
