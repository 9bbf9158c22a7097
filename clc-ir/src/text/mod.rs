//! The text form, for `--emit` and for tests.
//!
//! ```text
//! global g0 constant weight 8 align 4 = 01000000 04000000
//!
//! fn run -> void {
//!   slot0: 16 align 4
//! b0(p: global, n: i32):
//!   id: i64 = global_id 0
//!   bytes: i64 = mul nsw id, 4       // A bare number has the result's type.
//!   at: global = ptradd p, bytes
//!   x: f32x4 = load 16 at            // An operation's own numbers, here the alignment, come first.
//!   y: f32x2 = shuffle [3 _] x, undef:f32x4
//!   store 4 slot0, 1.5:f32
//!   small: bool = slt n, 8:i32
//!   branch small, b1(n), b1([1 2]:i32x2)
//! b1(k: i32) cold:
//!   return
//! }
//! ```
//!
//! A pointer's type is the name of its address space. Functions are `f0`, `f1` and so on in the order of the text.
//! `{:#}` numbers values and blocks afresh, so that equal functions print alike.

mod line;
mod names;
mod parse;
mod print;

pub use parse::{parse_function, parse_module};
pub(crate) use print::InstText;
