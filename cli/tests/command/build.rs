use ferrocl_client::Scratch;
use ferrocl_conformance::Finished;

use crate::{assert_refused, ferrocl, script};

const SOURCE: &str = "kernel void first(global int *out) { out[get_global_id(0)] = VALUE; }
kernel void second(global int *out, global int *index) { out[get_global_id(0)] = out[index[get_global_id(0)]]; }";

fn build(source: &str, options: &[&str]) -> Finished {
    let scratch = Scratch::new().unwrap();
    let file = scratch.path().join("sample.cl");
    std::fs::write(&file, source).unwrap();
    ferrocl(&[&["build", file.to_str().unwrap()], options].concat())
}

#[test]
fn a_good_source_builds_in_silence() {
    let finished = build(SOURCE, &["-D", "VALUE=1", "-cl-fast-relaxed-math"]).passed();
    assert_eq!(finished.stdout + &finished.stderr, "");
}

#[test]
fn an_error_names_its_file_line_and_column() {
    assert_refused(&build(SOURCE, &[]), 1, "sample.cl:1:62");
}

#[test]
fn the_command_s_options_mix_with_build_options() {
    for options in [["--emit", "preprocessed", "-DVALUE=4321"], ["-DVALUE=4321", "--emit", "preprocessed"]] {
        assert!(build(SOURCE, &options).passed().stdout.contains("4321"));
    }
    let report = build(SOURCE, &["--emit=report", "-DVALUE=1", "--kernel", "second", "-w"]).passed().stdout;
    assert!(report.contains("second") && !report.contains("first"), "{report}");
}

#[test]
fn options_may_come_before_the_file() {
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/particles.cl");
    let text = ferrocl(&["build", "-D", "relax=settle", "--emit", "preprocessed", example]).passed().stdout;
    assert!(text.contains("void settle"), "{text}");
    assert_refused(&ferrocl(&["build", example, example]), 1, "one source file");
}

#[test]
fn the_ir_and_the_machine_code_are_shown() {
    let emit = |stage| build(SOURCE, &["-DVALUE=4321", "--kernel", "first", "--group", "64", "--emit", stage]).passed();
    assert!(emit("ir").stdout.contains("4321"));
    assert!(emit("asm").stdout.contains("ret"));
}

#[test]
fn records_need_no_gathers_however_their_index_was_summed() {
    let source = format!(
        "kernel void k(global float4 *a, int n) {{ int i = get_global_id(0); float4 sum = 0; {} a[i] = sum; }}",
        "sum += a[i]; i += n;".repeat(12)
    );
    let report = build(&source, &["--emit", "report"]).stdout;
    assert!(report.contains("from the start: width") && !report.contains("gather"), "{report}");
}

#[test]
fn bad_requests_are_explained() {
    assert_refused(&build(SOURCE, &["-no-such-option"]), 1, "-no-such-option");
    assert_refused(&build(SOURCE, &["-DVALUE=1", "--kernel", "third"]), 1, "first, second");
    assert_refused(&build(SOURCE, &["-DVALUE=1", "--emit", "ir", "--group", "99999,99999"]), 1, "at most");
    assert_refused(&build(SOURCE, &["-DVALUE=1", "--group", "0"]), 2, "above 0");
    assert_refused(&ferrocl(&["build", "/no/such.cl"]), 1, "cannot read /no/such.cl");
    assert_refused(&script(r#"echo x | "$0" build - --emit preprocessed >/dev/full"#), 1, "cannot write");
}

#[test]
fn a_kernel_past_a_limit_fails_the_build_only_if_none_is_left() {
    const GREEDY: &str =
        "kernel void greedy(global int *out) { local int t[1 << 18]; t[out[0]] = 1; out[0] = t[out[1]]; }";
    let both = format!("{GREEDY} kernel void modest(global int *out) {{ *out = 1; }}");
    let finished = build(&both, &["--emit", "report"]);
    assert_refused(&finished, 0, "error: kernel `greedy`");
    assert!(finished.stdout.contains("modest") && !finished.stdout.contains("greedy"), "{finished:?}");
    assert_refused(&build(&both, &["--kernel", "greedy"]), 1, "error: kernel `greedy`");
    assert_refused(&build(GREEDY, &[]), 1, "error: kernel `greedy`");
}
