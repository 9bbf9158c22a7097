//! Damaged sources, options and binaries must fail with a reason, or give valid IR.
//!
//! For a long run, set `PROPTEST_CASES`, and `PROPTEST_RNG_SEED` for other cases than the usual ones.

use std::path::Path;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::tests::{EXECUTABLE, LIBRARY, OBJECT};
use super::*;

/// Pieces that the sample kernels lack.
const SPICE: &str = r#"# ## #define #undef #if #ifdef #elif #else #endif #include #line #pragma _Pragma defined ... \ " ' /* */
    __VA_ARGS__ __VA_OPT__ __LINE__ __has_include pack unroll struct union enum typedef goto switch case default do sizeof
    typeof vec_step static extern inline volatile restrict constant local private void bool half double char16 long3
    image2d_t sampler_t event_t printf as_int4 __attribute__((packed)) __attribute__((aligned(64))) _Static_assert ({ })
    [] [0] {} {0} () .hi .s012 -> ? : 0x7fffffffffffffff 4294967296 1e999 0.f -1 'a' "s" "%v4d" NULL é"#;

/// Each kernel as its words, punctuation and white space.
static SAMPLES: LazyLock<Vec<Vec<String>>> = LazyLock::new(|| {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let entries =
        ["fixtures", "../conformance/kernels"].into_iter().flat_map(|folder| root.join(folder).read_dir().unwrap());
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "cl"));
    paths.sort();
    let texts = paths.iter().map(|path| std::fs::read_to_string(path).unwrap());
    texts.chain([MACROS.to_owned()]).map(|text| pieces(&text)).collect()
});

const MACROS: &str = r#"#define JOIN(a, b) a ## b
#define CALL(f, ...) f(#f __VA_OPT__(,) __VA_ARGS__)
#define EACH(i, n) _Pragma("unroll") for (int i = 0; i < (n); i++)
#if defined(JOIN) && (1 << 3) > 'a' % 7 ? !__has_include(<none.h>) : 0
typedef union { struct { int a, b[2]; }; JOIN(int, 4) v; } U;
#else
#line 9 "other"
#endif
enum E { A = 1, B }; constant U table[] = { {.b[1] = B}, [2].v = (int4)(A) };
kernel void run(global U *u) { EACH(i, __LINE__) switch (u[i].a) { case A: CALL(printf, i); default: u[i] = table[i]; } }
"#;

fn pieces(text: &str) -> Vec<String> {
    let code = text.lines().filter(|line| !line.starts_with("//")).collect::<Vec<_>>().join("\n");
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    code.as_bytes()
        .chunk_by(|a, b| is_word(a) && is_word(b))
        .map(|piece| String::from_utf8_lossy(piece).into())
        .collect()
}

fn damaged_source(sample: Index, edits: Vec<(u8, Index, Index)>) -> String {
    let mut pieces = sample.get(&SAMPLES).clone();
    let spice: Vec<&str> = SPICE.split_whitespace().collect();
    for (kind, at, other) in edits {
        let at = at.index(pieces.len());
        let class = |piece: &str| {
            piece.chars().next().map(|first| (first.is_alphabetic(), first.is_numeric(), first.is_whitespace()))
        };
        let alike: Vec<&String> = pieces.iter().filter(|piece| class(piece) == class(&pieces[at])).collect();
        pieces[at] = match kind {
            0 => String::new(),
            1 => other.get(&spice).to_string(),
            2 => format!("{} {}", other.get(&spice), pieces[at]),
            3 => format!("\n{} {}", other.get(&spice), pieces[at]),
            4 => pieces[other.index(pieces.len())..].iter().take(12).cloned().collect(),
            _ => other.get(&alike).to_string(),
        };
    }
    pieces.concat()
}

fn check(outcome: &Outcome, input: &str) {
    assert!(!outcome.log.contains("internal compiler error"), "{}\n{input}", outcome.log);
    match outcome.product.as_ref().and_then(Program::module) {
        Some(module) => assert_eq!(clc_ir::verify_module(module).map_err(|error| error.to_string()), Ok(()), "{input}"),
        None => assert!(outcome.log.contains("error: "), "{input}"),
    }
}

fn config() -> ProptestConfig {
    let config = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    let rng_seed = if config.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { config.rng_seed };
    ProptestConfig { rng_seed, ..config }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn sources(sample: Index, edits in prop::collection::vec((0..9u8, any::<Index>(), any::<Index>()), 1..4)) {
        let text = damaged_source(sample, edits);
        check(&build(SourceFile::unnamed(text.as_bytes()), &CompileOptions::default()), &text);
    }

    #[test]
    fn options(picks in prop::collection::vec(any::<Index>(), 0..10)) {
        let parts = ["-D", "-D", "-U", "-I", " ", "X", "=", "\"", "'", "\\", "(", ")", "#", "é", "\n", "\0", "/*", "-w", "-cl-std="];
        let text: String = picks.iter().map(|pick| *pick.get(&parts)).collect();
        if let Ok(options) = CompileOptions::parse(&text) {
            check(&build(SourceFile::unnamed(b"kernel void run(int X) {}"), &options), &text);
        }
    }

    /// The checksum is made to fit, so that the damage reaches the rest of the reader.
    #[test]
    fn binaries(sample: Index, edits in prop::collection::vec((any::<Index>(), any::<u8>()), 1..3)) {
        let mut bytes = sample.get(&[OBJECT, LIBRARY, EXECUTABLE]).to_vec();
        let (body, checksum) = bytes.split_last_chunk_mut::<4>().unwrap();
        for (at, byte) in edits {
            *at.get_mut(body) = byte;
        }
        *checksum = crc32fast::hash(body).to_le_bytes();
        if let Ok(program) = Program::from_binary(&bytes) {
            check(&program.build(&CompileOptions::default()), &format!("{bytes:?}"));
        }
    }
}

#[test]
fn every_cut_or_flipped_binary_is_refused() {
    for at in 0..EXECUTABLE.len() {
        let mut flipped = EXECUTABLE.to_vec();
        flipped[at] ^= 1 << (at % 8);
        assert!(Program::from_binary(&flipped).is_err() && Program::from_binary(&EXECUTABLE[..at]).is_err(), "{at}");
    }
    assert_eq!(Program::from_binary(b"\x7fELF and so on").err(), Some(BinaryError::Foreign));
}
