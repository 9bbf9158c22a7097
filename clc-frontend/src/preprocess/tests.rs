use clc_ir::Unroll;

use super::special::date;
use crate::options::CompileOptions;
use crate::session::Session;
use crate::source::SourceFile;
use crate::unit::Unit;

fn run(text: &[u8], options: &str, headers: &[(&str, &str)]) -> (Session, Option<Unit>) {
    let mut session = Session::default();
    let headers: Vec<SourceFile<'_>> =
        headers.iter().map(|&(name, text)| SourceFile { name, text: text.as_bytes() }).collect();
    let unit = super::unit(&mut session, SourceFile::unnamed(text), &headers, &CompileOptions::parse(options).unwrap());
    (session, unit)
}

/// The tokens with one space between them. The log must be empty.
fn spelled(text: &[u8], options: &str, headers: &[(&str, &str)]) -> String {
    let (session, unit) = run(text, options, headers);
    assert_eq!(session.log(), "");
    let tokens = unit.unwrap().tokens;
    tokens[..tokens.len() - 1].iter().map(|token| session.interner.text(token.symbol)).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn gives(text: &str, expected: &str) {
    assert_eq!(spelled(text.as_bytes(), "", &[]), spelled(expected.as_bytes(), "", &[]));
}

fn log(text: &str, options: &str) -> String {
    run(text.as_bytes(), options, &[("self.h", "#include \"self.h\"\n"), ("bad.h", "\n#error no\n")]).0.log()
}

#[test]
fn splits_tokens() {
    let text = b"a+++b 1e+3f .5 0x1p-3 x.s0 'a' '\\'' \"a\\\"//\" a->b...<<= <:%> 1..2 /**/ /*/*/ $x // c";
    let expected = "a ++ + b 1e+3f .5 0x1p-3 x . s0 'a' '\\'' \"a\\\"//\" a -> b ... <<= [ } 1..2 $x";
    assert_eq!(spelled(text, "", &[]), expected);
}

#[test]
fn takes_source_as_editors_save_it() {
    let text = b"\xef\xbb\xbf#define A 1 \\ \r\n 2\rA /* \xe9 */ lo\\\nng\xc2\xa0\"\xe9\" \xcf\x80 ??( __LINE__\0";
    assert_eq!(spelled(text, "", &[]), "1 2 long \"\\351\" \u{3c0} [ 4");
}

#[test]
fn scans_again_without_recursion() {
    gives("#define a a b\n#define b a\nb", "a b");
    gives("#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)", "2*9*g");
    gives("#define f(x) x\n#define g f(g\ng)", "g");
    gives("#define f(x) [x]\nf f\n/**/\n(f(1)) f", "f [[1]] f");
    gives("#define E\n#define LATER(m) m E\n#define A() 1\n#define ID(x) x\nLATER(A)() ID(LATER(A)())", "A() 1");
    gives(
        "#define n 3\n#define f(a) f(n * (a))\n#define g f\n#define z z[0]\n#define h g(~\n#define t(a) a\n\
         f(f(z)) % t(t(g)(0) + t)(1); h 5)",
        "f(3 * (f(3 * (z[0])))) % f(3 * (0)) + t(1); f(3 * (~ 5))",
    );
}

#[test]
fn pastes_and_quotes() {
    gives(
        "#define t(x,y,z) x ## y ## z\nt(1,2,3) t(,4,5) t(6,,7) t(8,9,) t(,,) t(a b,,c d) t(<,<,=)",
        "123 45 67 89 a bc d <<=",
    );
    gives("#define A 1\n#define AB 2\n#define c(x,y) x##y x\nc(A,B)", "2 1");
    gives("#define s(x) #x\ns( a  +\nb ) s() s(\"q\\n\" '\"') s(@\\n)", r#""a + b" "" "\"q\\n\" '\"'" "@\n""#);
    gives("#define s(x) #x\n#define x(a) s(a)\n#define E\n#define V 2\nx(v.V E- V)", "\"v.2 - 2\"");
}

#[test]
fn takes_variable_arguments() {
    gives(
        "#define f(a, ...) g(a, ##__VA_ARGS__) #__VA_ARGS__\nf(1) f(1, 2, (3, 4))",
        "g(1) \"\" g(1, 2, (3, 4)) \"2, (3, 4)\"",
    );
    gives("#define f(rest...) [rest]\nf() f(1, 2)", "[] [1, 2]");
    gives("#define E\n#define f(a, ...) a __VA_OPT__(+ (__VA_ARGS__));\nf(1) f(1, E) f(1, 2)", "1; 1; 1 + (2);");
}

#[test]
fn evaluates_conditions() {
    let truths = [
        "1 + 2 * 3 == 7 && -1 < 0 && -1 > 0u && ~0u == 0xffffffffffffffff && 010 == 8",
        "-7 / 2 == -3 && -7 % 2 == -1 && -8 >> 1 == -4 && 1 << 40 > 0",
        "(0 && 1 / 0) + (1 || 1 / 0) + (1 ? 1 : 1 / 0) == 2 && (0 ? 1 : 0 ? 2 : 3) == 3",
        "'a' == 97 && '\\n' == 10 && '\\377' < 0 && !absent && true",
        "defined M_PI && defined(cl_khr_fp64) && !defined(cl_khr_fp16) && !defined __FAST_RELAXED_MATH__",
        "__OPENCL_VERSION__ == CL_VERSION_1_2 && __OPENCL_C_VERSION__ < CL_VERSION_2_0 && INT_MIN < 0",
        "__has_builtin(__builtin_bswap32) && __has_builtin(__builtin_astype) && !__has_builtin(__builtin_odd)",
        "__has_attribute(__packed__) && !__has_attribute(odd) && !__has_include(<no/such.h>) && defined __has_builtin",
    ];
    for truth in truths {
        gives(&format!("#if {truth}\nyes\n#endif\n#if !({truth})\nno\n#endif"), "yes");
    }
}

#[test]
fn skips_groups() {
    gives(
        "#if 0\ndon't\n#if 1/0\n#else\n#bad\n#endif\n/*\n#endif*/ \"/*\"\n#\n#elif 1\na\n#elif 1/0\nb\n#else\nc\n#endif",
        "a",
    );
    gives("#define S(a, b) a b\nS(1,\n#ifdef X\n2\n#else\n3\n#endif\n)", "1 3");
}

#[test]
fn includes_embedded_headers() {
    let headers = [("lib/a.h", "#pragma once\na __FILE__\n#include \"b.h\""), ("lib/b.h", "b"), ("lib/b.h", "second")];
    let text = b"#include \"lib/a.h\"\n#include \"./lib/../lib/a.h\"\n#define H(x) <lib/x.h>\n#include H(b)\n\
                 #if __has_include(\"lib/b.h\")\n#line 70 \"x.cl\"\n__LINE__ __FILE__\n#endif";
    assert_eq!(spelled(text, "", &headers), "a \"lib/a.h\" b b 70 \"x.cl\"");
}

#[test]
fn defines_macros_from_options() {
    let options =
        r#"-D A -DB=2 -D F(x,y)=x+y; -DC="1 + 2" -DS=\"s\" -DK='k' -D 'Q=a b' -DE= -DU -U U -cl-fast-relaxed-math"#;
    let text = b"A B F(3,4) C S K Q E U __FAST_RELAXED_MATH__";
    assert_eq!(spelled(text, options, &[]), "1 2 3 + 4 ; 1 + 2 \"s\" 'k' a b U 1");
    for bad in ["-D", "-D =1", "-I", "-I\"open", "-cl-std=x.1", "-unheard-of", "stray"] {
        assert!(CompileOptions::parse(bad).is_err(), "{bad}");
    }
}

#[test]
fn places_pragmas() {
    let text = b"#define N 2\n#pragma unroll N*2\na _Pragma(\"nounroll\") b\n#pragma pack(push, N)\nc {\n\
                 #pragma OPENCL FP_CONTRACT OFF\n#pragma pack(pop)\nd } e";
    let pragmas = run(text, "", &[]).1.unwrap().pragmas;
    assert_eq!([0, 1, 2].map(|at| pragmas.unroll_at(at)), [Some(Unroll::By(4)), Some(Unroll::Never), None]);
    assert_eq!([1, 2, 4].map(|at| pragmas.pack_at(at)), [None, Some(2), None]);
    assert_eq!([2, 4, 6].map(|at| pragmas.contracts_at(at)), [true, false, true]);
}

#[test]
fn printed_text_reads_back() {
    let text = b"#define M -\n#define P(x) x\n-M P(a)P(b) P(1)P(.) P(/)P(*)\n#pragma unroll 3\n\n\n\n\n\n  for";
    let (session, unit) = run(text, "", &[]);
    let printed = super::print(&session, &unit.unwrap());
    assert_eq!(printed, "# 3 \"<source>\"\n- - a b 1 . / *\n#pragma unroll 3\n# 10 \"<source>\"\n  for\n");
}

#[test]
fn snippets_have_their_own_macros() {
    let (mut session, _) = run(b"#define x 1\n#undef CHAR_BIT", "", &[]);
    let mut macros = super::Macros::default();
    for (text, expected) in [("#define T int\nT x CHAR_BIT", ["int", "x", "8"]), ("T x CHAR_BIT", ["T", "x", "8"])] {
        let tokens = super::snippet(&mut session, &mut macros, text).tokens;
        assert_eq!([0, 1, 2].map(|index| session.interner.text(tokens[index].symbol)), expected);
        assert_eq!(session.sources.position(tokens[1].loc).line, 0);
    }
}

#[test]
fn shows_macros_and_includes() {
    insta::assert_snapshot!(log("#define INNER @\n#define OUTER 1 + INNER\n\tx = OUTER;\n#include <bad.h>\n#define INNER", ""), @"
    <source>:3:6: error: unexpected character '@' in the program
        3 |     x = OUTER;
          |         ^
    <source>:2:19: note: expanded from macro 'OUTER'
        2 | #define OUTER 1 + INNER
          |                   ^
    <source>:1:15: note: expanded from macro 'INNER'
        1 | #define INNER @
          |               ^
    In file included from <source>:4:
    bad.h:2:2: error: no
        2 | #error no
          |  ^
    <source>:5:9: warning: 'INNER' macro redefined
        5 | #define INNER
          |         ^
    <source>:1:9: note: previous definition is here
        1 | #define INNER @
          |         ^
    1 warning and 2 errors generated.
    ");
}

#[test]
fn reports_each_mistake() {
    let cases = [
        ("#if 1", "1:2: error: unterminated conditional"),
        ("#else", "#else without #if"),
        ("#if 0\n#else\n#elif 1\n#endif", "3:2: error: #elif after #else"),
        ("#if 1 +\n#endif", "1:8: error: expected a value"),
        ("#if 1.0\n#endif", "invalid integer constant"),
        ("#if 1 % 0\n#endif", "division by zero"),
        ("#define f(a, a)", "duplicate macro parameter"),
        ("#define f(a) #b", "'#' is not followed"),
        ("#define f(a) a\nf(1, 2)", "too many arguments"),
        ("#define f(a) a\nf(1", "unterminated invocation"),
        ("#define f(a) a ## +\nf(x)", "pasting formed 'x+'"),
        ("#include \"absent.h\"", "'absent.h' file not found"),
        ("#include \".\"", "file not found"),
        ("#include \"self.h\"", "limit of 200"),
        ("a /* b", "1:3: error: unterminated /* comment"),
        ("\"a", "missing terminating \""),
        ("#frob", "invalid preprocessing directive"),
    ];
    for (text, expected) in cases {
        assert!(log(text, "").contains(expected), "{text:?} gave {}", log(text, ""));
    }
}

#[test]
fn obeys_warning_options() {
    assert!(log("#warning x", "").contains("warning: x"));
    assert!(log("#warning x", "-Werror").contains("error: x"));
    assert_eq!(log("#warning x", "-w -Werror"), "");
    assert!(!log("#pragma odd", "-cl-std=CL2.0 -Werror").contains("error"));
}

#[test]
fn writes_dates() {
    assert_eq!([0, 11_016, 19_783].map(date), ["Jan  1 1970", "Feb 29 2000", "Mar  1 2024"]);
}
