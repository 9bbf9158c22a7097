use std::time::{Duration, Instant};

use clc_ir::{Module, Op, Unroll};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{CompileOptions, LinkOptions, Outcome, Program, SourceFile, build, compile, link};

fn built(text: &str, options: &str) -> Outcome {
    let outcome = build(SourceFile { name: "a.cl", text: text.as_bytes() }, &CompileOptions::parse(options).unwrap());
    assert!(!outcome.log.contains("internal compiler error"), "{}\n{text}", outcome.log);
    if let Some(program) = &outcome.product {
        assert_eq!(clc_ir::verify_module(program.module().unwrap()), Ok(()), "{text}");
    }
    outcome
}

fn in_kernel(body: &str) -> String {
    format!("kernel void k(global int *out) {{\n{body}\n}}")
}

fn module(text: &str, options: &str) -> Module {
    let outcome = built(text, options);
    Module::clone(outcome.product.expect(&outcome.log).module().unwrap())
}

fn count(module: &Module, is_wanted: impl Fn(Op) -> bool) -> usize {
    module.functions.values().flat_map(|function| function.values.values()).filter(|inst| is_wanted(inst.op)).count()
}

/// The logs of the files in `tests/diagnostics` are in `snapshots`.
#[test]
fn diagnostics() {
    let files = [
        ("syntax", include_str!("../../tests/diagnostics/syntax.cl")),
        ("expressions", include_str!("../../tests/diagnostics/expressions.cl")),
        ("vectors", include_str!("../../tests/diagnostics/vectors.cl")),
        ("declarations", include_str!("../../tests/diagnostics/declarations.cl")),
        ("statements", include_str!("../../tests/diagnostics/statements.cl")),
        ("warnings", include_str!("../../tests/diagnostics/warnings.cl")),
    ];
    for (name, text) in files {
        let outcome = built(text, "");
        assert_eq!(outcome.product.is_some(), name == "warnings", "{}", outcome.log);
        insta::assert_snapshot!(name, outcome.log);
    }
}

#[test]
fn link_errors() {
    let linked = |units: &[&str]| {
        let options = CompileOptions::default();
        let objects =
            units.iter().map(|text| compile(SourceFile::unnamed(text.as_bytes()), &[], &options).product.unwrap());
        link(&objects.collect::<Vec<_>>().iter().collect::<Vec<_>>(), &LinkOptions::default())
    };
    let user = "int f(int); extern constant int C; kernel void k(global int *out) { *out = f(C); }";
    let (inline, constant) = ("inline int f(int a) { return a; }", "constant int C = 1;");
    assert!(linked(&[user, inline, inline, constant]).product.is_some());
    for (units, message) in [
        (&[user, constant][..], "undefined reference to function 'f'"),
        (&[user, inline], "undefined reference to variable 'C'"),
        (&[user, constant, "static int f(int a) { return a; }"], "undefined reference to function 'f'"),
        (&[user, inline, constant, constant], "multiple definitions of 'C'"),
        (&[user, user, inline, constant], "multiple definitions of 'k'"),
        (&[user, constant, "int f(float a) { return a; }"], "does not match"),
        (
            &[user, constant, "int g(int); int f(int a) { return g(a); }", "int f(int); int g(int a) { return f(a); }"],
            "recursion",
        ),
    ] {
        let outcome = linked(units);
        assert!(outcome.product.is_none() && outcome.log.contains(message), "{message}: {}", outcome.log);
    }
}

#[test]
fn chains_may_be_of_any_length() {
    for link in [" + 1", " < 2.0f", " && *out", ", *out"] {
        module(&in_kernel(&format!("*out = (*out{});", link.repeat(10_000))), "");
    }
    let calls: String = (1..5000).map(|n| format!("int f{n}(int a) {{ return f{}(a); }}\n", n - 1)).collect();
    module(&format!("int f0(int a) {{ return a; }}\n{calls}{}", in_kernel("*out = f4999(1);")), "");
    let cases: String = (0..5000).map(|n| format!("case {n}: ")).collect();
    module(&in_kernel(&format!("switch (*out) {{ {cases} *out = 1; }}")), "");
}

#[test]
fn nesting_works_up_to_its_limit_and_is_refused_beyond() {
    let forms = [
        ("*out = ", "(1 + ", "*out", ")", ";"),
        ("*out = ", "- ", "*out", "", ";"),
        ("", "*out = ", "1", "", ";"),
        ("*out = ", "*out ? 1 : ", "2", "", ";"),
        ("", "{", "", "}", ""),
        ("", "while (*out) ", ";", "", ""),
        ("int ", "(", "x", ")", ";"),
        ("int x = ", "{", "1", "}", ";"),
        ("", "struct { ", "int x; ", "} m; ", ""),
        ("struct S { struct S *n; } s; s.n = &s; s.n", "->n", "", "", ";"),
        ("*out = ", "sizeof(char[", "1", "])", ";"),
    ];
    for (before, opening, middle, closing, after) in forms {
        let text = |n| in_kernel(&format!("{before}{}{middle}{}{after}", opening.repeat(n), closing.repeat(n)));
        module(&text(1000), "");
        let log = built(&text(5000), "").log;
        assert!(log.contains("nesting is deeper than the limit") && log.matches("error:").count() == 1, "{log}");
    }
}

#[test]
fn sizes_are_limited() {
    for text in [
        "typedef int Big[1 << 29];",
        "typedef char Half[1 << 29]; struct S { Half a, b, c; };",
        "constant char A[] = {[1 << 29] = 1};",
        "constant char A[1 << 28] = {[0 ... (1 << 28) - 1] = 1};",
    ] {
        let log = built(text, "").log;
        assert!(log.contains("too large") && log.contains("limit"), "{text}: {log}");
    }
}

#[test]
fn work_that_a_short_source_can_repeat_is_limited() {
    let overload = |n| format!("struct S{n}; __attribute__((overloadable)) void f(struct S{n} *);");
    for (text, limit) in [
        (
            format!("constant char A[1][1 << 26] = {{[0][(1 << 26) - 1] = 1, {}}};", "[0] = {1},".repeat(9000)),
            "256 MiB",
        ),
        (format!("void f(void) {{ char a[9][1 << 24] = {{{}}}; }}", "[0 ... 8] = \"a\",".repeat(3)), "256 MiB"),
        ((0..1025).map(overload).collect(), "limit of 1024 overloads"),
    ] {
        let outcome = built(&text, "");
        assert!(outcome.product.is_none() && outcome.log.contains(limit), "{}", outcome.log);
    }
}

/// Each of these takes minutes if every step goes over all that came before.
#[test]
fn many_steps_in_one_statement_take_linear_time() {
    let start = Instant::now();
    let names: String = (0..60_000).map(|n| format!("name{n} + ")).collect();
    assert!(built(&in_kernel(&format!("*out = {names} 1;")), "").log.contains("too many errors"));
    module(
        &format!("void f(void) {{ char a[1 << 27] = {{{}}}; }}", "[1 << 26 ... (1 << 26) + 1] = 1,".repeat(4000)),
        "",
    );
    assert!(start.elapsed() < Duration::from_secs(120));
}

#[test]
fn only_what_kernels_reach_is_lowered() {
    let module = module(&format!("int unused(int a) {{ return unused(a); }}\n{}", in_kernel("*out = 1;")), "");
    assert_eq!(module.functions.len(), 1);
}

#[test]
fn variables_that_are_only_read_take_no_memory() {
    let module = module(&in_kernel("int table[] = {1, 2, 3}, i = *out, sum = 0; sum += table[i]; *out = sum;"), "");
    let names: Vec<_> = module
        .functions
        .values()
        .flat_map(|function| function.slots.values())
        .map(|slot| slot.name.as_deref())
        .collect();
    assert_eq!(names, [Some("sum")]);
}

#[test]
fn contraction_follows_its_pragma() {
    let text = in_kernel("float a = *out; *out = a * a + a;");
    assert_eq!(count(&module(&text, ""), |op| op == Op::MulAdd), 1);
    assert_eq!(count(&module(&format!("#pragma OPENCL FP_CONTRACT OFF\n{text}"), ""), |op| op == Op::MulAdd), 0);
}

#[test]
fn hints_reach_their_blocks() {
    let body = "#pragma unroll 4\nwhile (*out) if (!__builtin_expect(out[1], 1)) out[2] = 1;";
    let module = module(&in_kernel(body), "");
    let function = &module.functions[module.kernels[0].function];
    assert_eq!(function.blocks.values().filter(|block| block.unroll == Unroll::By(4)).count(), 1);
    let stores =
        |block: &clc_ir::BlockData| block.insts.iter().any(|&value| matches!(function[value].op, Op::Store(_)));
    assert!(function.blocks.values().all(|block| block.cold == stores(block)));
}

#[test]
fn the_count_of_pragma_unroll_may_be_any_constant() {
    for (count, wanted) in [
        ("THREE", Unroll::By(3)),
        ("(two * THREE)", Unroll::By(6)),
        ("HALF(sizeof(long))", Unroll::By(4)),
        ("two - 1", Unroll::Never),
        ("*out", Unroll::Auto),
        ("UNDEFINED", Unroll::Auto),
        ("factor=two", Unroll::Auto),
    ] {
        let pragma = format!("#pragma unroll {count}");
        let body =
            format!("enum {{ THREE = 3 }}; const int two = 2;\n{pragma}\nwhile (*out) *out =\n{pragma}\nout[1];");
        let text = format!("#define HALF(n) n / 2\n{}", in_kernel(&body));
        let program = built(&text, "-Werror").product.expect(count);
        let reloaded = Program::from_binary(program.binary()).unwrap().build(&CompileOptions::default());
        for program in [program, reloaded.product.unwrap()] {
            let blocks = program.module().unwrap().functions.values().flat_map(|function| function.blocks.values());
            let asked = blocks.map(|block| block.unroll).find(|&unroll| unroll != Unroll::Auto);
            assert_eq!(asked.unwrap_or_default(), wanted, "{count}");
        }
    }
}

#[test]
fn extensions_are_refused_outside_their_rules() {
    for (text, message) in [
        ("void f(__auto_type a);", "'__auto_type' is not allowed here"),
        ("void f(void) { __auto_type a; }", "needs a variable's name and an initializer"),
        ("void f(void) { __auto_type a = a; }", "undeclared identifier 'a'"),
        ("void f(void) { __auto_type a = f(); }", "incomplete type 'void'"),
        ("void f(a, b);", "expected a type"),
        ("void f(a) int a, b; {}", "names no parameter"),
        ("void f(a, a) int a; {}", "redefinition of 'a'"),
        ("union U { int a; }; void f(void) { (union U)1.0f; }", "invalid cast"),
        ("void f(void) __asm__(\"g\"); kernel void k(void) { f(); }", "undefined reference to function 'g'"),
        ("void f(int4 v, int i) { v.xx[i] = 1; }", "not assignable"),
    ] {
        let outcome = built(text, "");
        assert!(outcome.product.is_none() && outcome.log.contains(message), "{text}: {}", outcome.log);
    }
}

#[test]
fn a_universal_character_name_is_the_character_that_it_names() {
    let text = "#define JOIN(a, b) a##b\n#define \\u03c0 3\n\
        kernel void caf\\u00e9(global int *\\U000000e9t\\u00E9) { *été = π + JOIN(\\u00e9, t\\u00e9)[1]; }";
    let kernel = module(text, "-Werror").kernels.remove(0);
    assert_eq!((&*kernel.name, &*kernel.parameters[0].name), ("café", "été"));
    module("kernel void k(global int *e\\u0301) { *e\u{301} = 1; }", "-Werror");
    for name in ["\\u0041", "\\ud800", "a\\u00e", "\\U00110000", "\\u0301", "a\\u2018"] {
        assert!(built(&format!("constant int {name} = 1;"), "").log.contains("unexpected character"), "{name}");
    }
}

#[test]
fn a_breach_of_a_restriction_builds_with_a_warning() {
    for (text, message, fails_strictly) in [
        ("kernel void k(void) { { local int inner; } }", "outermost scope", true),
        ("kernel void k(void) { for (local int i;;); }", "outermost scope", true),
        ("typedef struct { size_t n; } S; kernel void k(S s) {}", "kernel parameter to hold", true),
        ("struct A { bool b[2]; }; union B { struct A a; }; kernel void k(union B b) {}", "to hold", true),
        ("struct S { global int *p; }; kernel void k(struct S s) {}", "to hold", true),
        ("typedef size_t A; typedef A B; kernel void k(B n) {}", "size is that of an address", true),
        ("int f(float x) { return x ? 1 : 2; }", "floating-point condition", true),
        ("void main(void) {}", "'main'", true),
        ("void f(sampler_t a, sampler_t b) { a = b; }", "sampler to be modified", true),
        ("sampler_t f(sampler_t a) { return a; }", "return a sampler", true),
        ("void f(global image2d_t i) {}", "address space on an image", true),
        ("void f(local event_t *e) {}", "event only in private", true),
        ("void f(const image2d_t i) {}", "'const' or 'volatile' on an image", false),
        ("struct S { int n, rest[]; };", "flexible array", false),
        ("int f(void) { constant int one = 1; return one; }", "'__constant' variable", false),
        ("int g(int); int f(int a) { return g(a); } int g(int a) { return f(a); }", "recursion", false),
    ] {
        let outcome = built(text, "");
        assert!(outcome.product.is_some() && outcome.log.contains(message), "{text}: {}", outcome.log);
        assert_eq!(built(text, "-Werror").product.is_none(), fails_strictly, "{text}");
    }
    let lawful = "typedef uint size_t; typedef struct { size_t n; float4 v[2]; } S; struct P { bool b; };
        constant int C = 1; int f(int a) { return a; }
        kernel void k(S s, global struct P *p, global uintptr_t *q) { local int t; constant int D = 2; t = f(f(C + D)); }";
    assert_eq!(built(lawful, "").log, "");
}

#[test]
fn every_depth_finds_a_stack_and_reports_once() {
    for levels in crate::stack::LEVELS {
        for depth in [levels - 12, levels + 1].into_iter().filter(|&depth| depth < 4096) {
            let climb = "1 || 1 && *out | 1 ^ 1 & 1 == 1 < 1 << 1 + 1 * (";
            let body = format!(
                "out[0] == 1; *out = {}*out{};",
                climb.replacen('1', "*out", 2).repeat(depth),
                ")".repeat(depth)
            );
            let outcome = built(&in_kernel(&body), "");
            assert!(outcome.product.is_some() && outcome.log.matches("warning:").count() == 1, "{}", outcome.log);
        }
    }
    let nested = |opening: &str| format!("{}1{}", opening.repeat(1000), ")".repeat(1000));
    module(
        &format!("#define D(x) x\n#if {}\n{}\n#endif", nested("("), in_kernel(&format!("*out = {};", nested("D(")))),
        "",
    );
}

/// These chains nest in meaning but not in syntax, so they must be walked without recursion.
#[test]
fn chains_of_declarations_need_no_larger_stack() {
    let chain = |first: &str, link: fn(usize, usize) -> String, body: &str| {
        let links: String = (1..=20_000).map(|n| link(n, n - 1)).collect();
        module(&format!("{first}\n{links}\n{}", in_kernel(body)), "");
    };
    let initialise = "T20000 t = {}; *out = *(int *)&t;";
    chain("typedef int T0;", |n, m| format!("typedef struct {{ T{m} a; }} T{n};"), initialise);
    chain("typedef int T0;", |n, m| format!("typedef T{m} T{n}[1];"), initialise);
    chain("constant int c0 = 1;", |n, m| format!("constant int c{n} = c{m} + 1;"), "*out = c20000;");
    chain(
        "constant int4 c0 = 1;",
        |n, m| format!("constant int4 c{n} = c{m} + (int4)(1, 2, 3, 4);"),
        "*out = c20000.y;",
    );
    chain("#define M0 1", |n, m| format!("#define M{n} M{m}\n"), "*out = M20000;");
}

#[test]
fn kernels_describe_their_arguments() {
    let text = "typedef float Real; struct S { int a; };
        kernel __attribute__((vec_type_hint(uint4), reqd_work_group_size(2 * 4, 1, 1)))
        void k(global const Real *restrict a, unsigned b, struct S c, local volatile int2 *d,
               write_only image2d_t e) {}";
    let kernel = module(text, "").kernels.remove(0);
    assert_eq!(kernel.attributes, "vec_type_hint(uint4) reqd_work_group_size(8,1,1)");
    let names: Vec<_> = kernel.parameters.iter().map(|parameter| &parameter.type_name).collect();
    assert_eq!(names, ["Real*", "uint", "struct S", "int2*", "image2d_t"]);
    assert!(kernel.parameters[0].is_const && kernel.parameters[0].is_restrict && kernel.parameters[3].is_volatile);
}

const SEED: &str = include_str!("../../tests/fuzz_seed.cl");

fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(seeded())]

    /// The seed has a space between any two tokens. `PROPTEST_CASES` makes the run longer.
    #[test]
    fn a_mutated_program_gives_errors_or_valid_code(edits in prop::collection::vec(any::<(u16, u16, u8)>(), 1..4)) {
        let code = SEED.lines().filter(|line| !line.starts_with("//"));
        let mut tokens: Vec<&str> = code.flat_map(str::split_whitespace).collect();
        for (at, from, how) in edits {
            let (at, other) = (usize::from(at) % tokens.len(), tokens[usize::from(from) % tokens.len()]);
            let is_word = |token: &str| token.starts_with(|letter: char| letter.is_alphanumeric());
            match how % 8 {
                0 => _ = tokens.remove(at),
                1 => tokens.insert(at, other),
                // A token of the same sort mostly keeps the syntax, and so reaches the checker's rules.
                _ if is_word(other) == is_word(tokens[at]) || how % 8 == 2 => tokens[at] = other,
                _ => {}
            }
        }
        let outcome = built(&tokens.join(" "), "-w");
        prop_assert_eq!(outcome.product.is_none(), outcome.log.contains("error"));
    }
}

#[test]
fn the_seed_is_valid() {
    module(SEED, "");
}
