//! Kernels under a real gdb.

use ferrocl_conformance::prelude::*;

use crate::ferrocl_with;

const SOURCE: &str = include_str!("debugged.cl");

/// What gdb runs, as its settings say.
#[test]
fn the_debugged_program_computes() -> Result<()> {
    let setting = |name, usual: &str| std::env::var(name).unwrap_or(usual.into());
    let (session, options) = (session(), setting("OPTIONS", "-g -cl-opt-disable"));
    let kernel = session.build(SOURCE, &options)?.kernel(&setting("KERNEL", "debugged"))?;
    let out = session.zeroed::<i32>(8)?;
    session.run(&kernel, Grid::new(&[8]).group(&[4]), &[&out, &10])?;
    assert_eq!(session.read(&out)?, [16, 14, 12, 10, 0, 22, 20, 18]);
    Ok(())
}

/// Runs each command, and checks that the words that follow it are in its answer.
#[track_caller]
fn converse(flags: &[&str], settings: &[(&str, &str)], exchanges: &[(&str, &[&str])]) {
    let program = std::env::current_exe().unwrap();
    let mut words = [&["run"], flags, &["--", "gdb", "-nx", "-batch", "-ex", "set breakpoint pending on"]].concat();
    words.extend(exchanges.iter().flat_map(|&(command, _)| ["-ex", "echo @@", "-ex", command]));
    words.extend(["--args", program.to_str().unwrap(), "--exact", "debugger::the_debugged_program_computes"]);
    let Finished { stdout, stderr, .. } = ferrocl_with(settings, &words);
    let answers: Vec<&str> = stdout.split("@@").skip(1).collect();
    assert_eq!(answers.len(), exchanges.len(), "is gdb installed?\n{stdout}{stderr}");
    for ((command, expected), answer) in exchanges.iter().zip(answers) {
        assert!(expected.iter().all(|words| answer.contains(words)), "{command}: {expected:?}\n{stdout}{stderr}");
    }
}

#[test]
#[ignore = "needs gdb"]
fn gdb_steps_through_a_kernel_from_a_string() {
    converse(
        &[],
        &[],
        &[
            ("break debugged", &[]),
            ("run", &["debugged (out=0x", "by=10) at ", "<source>:18", "int id = get_global_id(0);"]),
            ("continue", &["<source>:18"]),
            ("print get_global_id(0)", &["= 1"]),
            ("next", &["19\t"]),
            ("next", &["20\t"]),
            ("print lanes", &["= {1, 2, 3, 1}"]),
            ("print lanes.z", &["= 3"]),
            ("next", &["21\t"]),
            ("next", &["22\t"]),
            ("print first", &["{at = {3, 1}, tags = {1, 6, 0}, next = 0x"]),
            ("print first.next->next->tags[1]", &["= 6"]),
            ("print table", &["{5, 6, 7, 8}"]),
            ("step", &["twice (number=0x", "5\t"]),
            ("print *number", &["= 1"]),
            ("backtrace", &["#0  twice (", "in debugged (", "<source>:22", "start_thread"]),
            ("next", &["6\t"]),
            ("info locals", &["doubled = 2"]),
            ("next", &["7\t"]),
            ("next", &["23\t"]),
            ("next", &["24\t"]),
            ("next", &["25\t"]),
            ("print id", &["= 0"]),
            ("list 4,4", &["int twice(int *number) {"]),
            ("delete", &[]),
            ("continue", &["1 passed"]),
        ],
    );
}

#[test]
#[ignore = "needs gdb"]
fn a_flag_debugs_every_build_and_conditions_choose_the_work_item() {
    converse(
        &["--debug"],
        &[("OPTIONS", "")],
        &[
            ("break <source>:13 if get_group_id(0) == 1 && get_local_id(0) == 2", &[]),
            ("break <source>:28", &[]),
            ("run", &["<source>:28", "sum = 0;"]),
            ("print id", &["= 7"]),
            ("print tile", &["= {18, 20, 22, "]),
            ("next", &["29\t"]),
            ("step", &["mirrored (tile=0x", "own=0", "10\t"]),
            ("continue", &["mirrored (tile=0x", "own=22", "return other;"]),
            ("print other", &["= 20"]),
            ("backtrace 2", &["#0  mirrored (", "debugged (out=0x", "<source>:29"]),
            ("up", &["out[id] = mirrored(tile, sum);"]),
            ("print sum", &["= 22"]),
            ("print out[4]@2", &["{0, 22}"]),
            ("continue", &["1 passed"]),
        ],
    );
}

#[test]
#[ignore = "needs gdb"]
fn checks_work_in_a_debugged_kernel() {
    let exchanges: &[(&str, &[&str])] = &[
        ("break twice", &[]),
        ("run", &["5\t"]),
        ("print *number", &["= 0"]),
        ("delete", &[]),
        ("continue", &["1 passed"]),
    ];
    converse(&["--check=all"], &[], exchanges);
}

#[test]
#[ignore = "needs gdb"]
fn a_crash_in_optimised_code_shows_its_line_and_its_callers() {
    for backend in clc_backend::Backend::ALL.into_iter().filter(|backend| backend.is_available()) {
        converse(
            &[],
            &[("OPTIONS", ""), ("KERNEL", "stray"), ("FERROCL_BACKEND", backend.name())],
            &[
                ("run", &["SIGSEGV", "poke () at <source>:33"]),
                ("backtrace", &["stray () at <source>:37", "run_parts", "start_thread"]),
            ],
        );
    }
}
