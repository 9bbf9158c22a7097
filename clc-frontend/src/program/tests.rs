use clc_ir::ParameterKind;

use super::*;

pub const OBJECT: &[u8] = include_bytes!("../../fixtures/object-v1.bin");
pub const LIBRARY: &[u8] = include_bytes!("../../fixtures/library-v1.bin");
pub const EXECUTABLE: &[u8] = include_bytes!("../../fixtures/executable-v1.bin");

fn made<T>(outcome: Outcome<T>) -> T {
    outcome.product.unwrap_or_else(|| panic!("{}", outcome.log))
}

fn compiled(name: &str, text: &str, options: &str) -> Program {
    made(compile(SourceFile { name, text: text.as_bytes() }, &[], &CompileOptions::parse(options).unwrap()))
}

fn linked(inputs: &[&Program], options: &str) -> Outcome {
    link(inputs, &LinkOptions::parse(options).unwrap())
}

fn code(program: &Program) -> String {
    program.module().unwrap().to_string()
}

#[test]
fn stored_binaries_mean_what_their_source_does() {
    let main = compiled("main.cl", include_str!("../../fixtures/main.cl"), "-cl-kernel-arg-info");
    let scale = compiled("scale.cl", include_str!("../../fixtures/scale.cl"), "");
    let fresh = made(linked(&[&main, &scale], ""));

    let [object, library, executable] = [OBJECT, LIBRARY, EXECUTABLE].map(|bytes| Program::from_binary(bytes).unwrap());
    assert_eq!(
        [object.kind, library.kind, executable.kind],
        [ProgramKind::Object, ProgramKind::Library, ProgramKind::Executable]
    );
    for program in [made(linked(&[&object, &library], "")), made(executable.build(&CompileOptions::default()))] {
        assert_eq!(code(&program), code(&fresh));
        assert!(program.keeps_argument_info());
        let header = &program.module().unwrap().kernels[0].parameters[1];
        assert_eq!(header.kind, ParameterKind::Aggregate { bytes: 5, align: 1 });
    }
}

#[test]
fn a_binary_is_not_preprocessed_again() {
    let source = SourceFile::unnamed(b"#undef NULL\nkernel void run(global int *NULL) { int N = SEED; *NULL = N; }");
    let built = made(build(source, &CompileOptions::parse("-DSEED=3").unwrap()));
    let options = CompileOptions::parse("-DN=5 -DSEED=4").unwrap();
    let reloaded = made(Program::from_binary(built.binary()).unwrap().build(&options));
    assert_eq!((code(&reloaded), reloaded.binary()), (code(&built), built.binary()));
}

#[test]
fn a_link_error_names_its_place() {
    let outcome = linked(&[&Program::from_binary(OBJECT).unwrap()], "");
    assert!(
        outcome.product.is_none() && outcome.log.contains("main.cl:") && outcome.log.contains("scale"),
        "{}",
        outcome.log
    );
}

#[test]
fn link_options_reach_a_library_only_if_it_allows() {
    let object = compiled("k.cl", "kernel void run(void) {}", "");
    for (options, wanted) in [("-create-library", false), ("-create-library -enable-link-options", true)] {
        let executable = made(linked(&[&made(linked(&[&object], options))], "-cl-denorms-are-zero"));
        assert_eq!(executable.module().unwrap().kernels[0].flush_denormals, wanted);
    }
    assert!(LinkOptions::parse("-enable-link-options").is_err() && LinkOptions::parse("-DX").is_err());
}

#[test]
fn a_panic_is_a_failed_build() {
    let outcome = guarded::<()>(|_| panic!("on {}", "purpose"));
    assert_eq!((outcome.product, outcome.log.as_str()), (None, "error: internal compiler error: on purpose\n"));
}

#[test]
fn a_refusal_names_the_limit() {
    let nested = |open: &str, count| format!("{}x{}", open.repeat(count), ")".repeat(count));
    let cases = [
        (format!("#define D(x) {}\n{}", "x ".repeat(3000), nested("D(", 9)), "limit of 4000000 tokens"),
        (format!("#define D(x) x\n{}", nested("D(", 1100)), "limit of 1024"),
        (format!("#if {}\n#endif", nested("(", 1100)), "limit of 1024"),
        (format!("#define J(x) x##x\n#define D(x) J(x)\n{}", nested("D(", 40)), "limit of 40000000 steps"),
        (format!("#define S \"{}\"\n{}", "s".repeat(1 << 20), "S ".repeat(200)), "limit of 128 MiB"),
        (" ".repeat(65 << 20), "limit of 64 MiB"),
    ];
    for (text, wanted) in cases {
        let outcome = build(SourceFile::unnamed(text.as_bytes()), &CompileOptions::default());
        assert!(
            outcome.product.is_none() && outcome.log.contains(wanted) && outcome.log.len() < 4000,
            "{}",
            outcome.log
        );
    }
}

#[test]
fn a_binary_keeps_its_language() {
    let later = |options| CompileOptions::parse(options).unwrap().for_device(300).unwrap();
    let source = SourceFile { name: "later.cl", text: include_bytes!("../../fixtures/later.cl") };
    let fresh = made(build(source, &later("-cl-std=CL3.0")));
    let stored = Program::from_binary(include_bytes!("../../fixtures/executable-v2.bin")).unwrap();
    assert_eq!(code(&made(stored.build(&later("-cl-std=CL1.2")))), code(&fresh));

    let old = |options: &CompileOptions| code(&made(Program::from_binary(EXECUTABLE).unwrap().build(options)));
    assert_eq!(old(&later("-cl-std=CL3.0")), old(&CompileOptions::default()));
}
