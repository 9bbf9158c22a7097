//! Loops whose cost is bounded, and loops that only seem so.

use clc_ir::{parse_function, passes};

use super::Bound;

fn bound(blocks: &str) -> Option<f64> {
    let mut function = parse_function(&format!("fn run {{\n{blocks}\n}}")).unwrap();
    passes::canonicalise_loops(&mut function);
    Bound::of_function(&function, &[], &Default::default())?.evaluate(None)
}

/// A loop that steps `i` while `test` holds, which must define `more`.
fn single_loop(ty: &str, start: &str, step: &str, test: &str) -> Option<f64> {
    bound(&format!(
        "entry(unknown: {ty}):
           jump head({start})
         head(i: {ty}):
           {test}
           branch more, body, done
         body:
           next: {ty} = {step}
           jump head(next)
         done:
           return"
    ))
}

#[track_caller]
fn assert_rounds(bound: Option<f64>, rounds: f64) {
    assert!(bound.is_some_and(|bound| (4.0 * rounds..8.0 * rounds).contains(&bound)), "{bound:?}");
}

#[test]
fn counters_that_reach_their_limit_are_bounded() {
    assert_rounds(single_loop("i32", "0", "add i, 2", "more: bool = slt i, 200:i32"), 100.0);
    assert_rounds(single_loop("i32", "100", "sub i, 1", "more: bool = ult 0:i32, i"), 100.0);
    assert_rounds(single_loop("i32", "-50", "add i, 1", "more: bool = ne i, 50:i32"), 100.0);
    assert_rounds(single_loop("i32", "50", "add i, -1", "more: bool = ne i, -50:i32"), 100.0);
    assert_rounds(single_loop("i32", "1", "shl i, 1", "more: bool = slt i, 0x100000:i32"), 20.0);
    assert_rounds(single_loop("i32", "0x100000", "lshr i, 1", "more: bool = ne i, 0:i32"), 20.0);
}

#[test]
fn counters_that_may_wrap_are_not() {
    assert_eq!(single_loop("i8", "0", "add i, 1", "more: bool = sle i, 127:i8"), None);
    assert_eq!(single_loop("i32", "5", "sub i, 2", "more: bool = ult 0:i32, i"), None);
    assert_eq!(single_loop("i32", "0", "add i, 2", "more: bool = ne i, 5:i32"), None);
}

#[test]
fn a_narrow_counter_may_never_meet_its_limit() {
    let up_to = |limit| single_loop("i8", "0", "add i, 1", &format!("w: i32 = zext i\nmore: bool = ne w, {limit}:i32"));
    assert_rounds(up_to(100), 100.0);
    assert_eq!(up_to(300), None);
}

#[test]
fn a_distance_may_not_fit_in_a_signed_number() {
    assert_eq!(single_loop("i64", "unknown", "sub i, 1", "more: bool = ne i, 0x8000000000000000:i64"), None);
    assert_eq!(single_loop("i64", "unknown", "add i, 1", "more: bool = ne i, 0x7fffffffffffffff:i64"), None);
}

#[test]
fn an_inner_loop_before_the_test_sees_the_counter_past_its_limit() {
    let nest = |before: &str, after: &str| {
        bound(&format!(
            "entry:
               jump outer(0)
             outer(i: i32):
               more: bool = slt i, 1:i32
               {before}
             start:
               jump inner(0)
             inner(j: i32):
               again: bool = slt j, i
               branch again, body, end
             body:
               k: i32 = add j, 1
               jump inner(k)
             end:
               {after}
             latch:
               next: i32 = add i, 1000000
               jump outer(next)
             done:
               return"
        ))
    };
    assert!(nest("branch more, start, done", "jump latch").is_some_and(|bound| bound < 100.0));
    assert!(nest("jump start", "branch more, latch, done").is_none_or(|bound| bound > 1e6));
}
