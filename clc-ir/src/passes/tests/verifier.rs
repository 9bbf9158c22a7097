//! The verifier and the parser must name what is wrong.

use crate::{parse_module, verify_module};

#[test]
fn faults_are_named() {
    for (body, expected) in [
        ("y: i64 = add x, 1\nreturn x", "wrong types (i32, i64) -> i64"),
        ("y: i32 = add z, 1\nz: i32 = add x, 1\nreturn y", "does not dominate"),
        ("branch c, b1, b2\nb1:\ny: i32 = not x\njump b2\nb2:\nreturn y", "does not dominate"),
        ("jump b1(c)\nb1(y: i32):\nreturn y", "do not match its parameters"),
        ("jump b0(x, c)", "an edge leads to the entry"),
        ("branch x, b1, b1\nb1:\nreturn x", "needs a bool, not a i32"),
        ("return", "needs a i32, not a void"),
        ("y: i32 = call f0 x\nreturn y", "wrong types (i32) -> i32"),
        ("y: i32 = load 4 g0:constant\nreturn y", "is no constant"),
        ("y: i32 = frobnicate x\nreturn y", "line 3: expected an operation, found `frobnicate`"),
        ("return w", "line 3: expected a value, found `w`"),
        ("jump nowhere", "line 3: expected a label"),
    ] {
        let text = format!("fn f -> i32 {{\nb0(x: i32, c: bool):\n{body}\n}}");
        let fault = parse_module(&text).and_then(|module| verify_module(&module)).unwrap_err();
        assert!(fault.contains(expected), "{body}: {fault}");
    }
}
