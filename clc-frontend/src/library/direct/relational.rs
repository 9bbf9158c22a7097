//! Comparisons, classification and selection.

use clc_ir::{BinaryOp, Builder, CastOp, Comparison, Scalar, UnaryOp, Value};

use super::values::{bits_of, number};

pub fn lower(b: &mut Builder<'_>, name: &str, args: &[Value]) -> Option<Value> {
    Some(match (name, args) {
        ("any", &[x]) => fold_signs(b, BinaryOp::Or, x),
        ("all", &[x]) => fold_signs(b, BinaryOp::And, x),
        ("select", &[if_clear, if_set, condition]) => {
            let comparison = if b.ty(condition).is_vector() { Comparison::SLt } else { Comparison::Ne };
            let is_set = b.compare_constant(comparison, condition, 0);
            b.select(is_set, if_set, if_clear)
        }
        ("bitselect", &[x, y, mask]) => {
            let [if_clear, if_set, mask] = [x, y, mask].map(|value| bits_of(b, value));
            let different = b.binary(BinaryOp::Xor, if_clear, if_set);
            let flips = b.binary(BinaryOp::And, different, mask);
            let chosen = b.binary(BinaryOp::Xor, if_clear, flips);
            b.cast(CastOp::Bitcast, chosen, b.ty(x))
        }
        _ => {
            let holds = test(b, name, args)?;
            let ty = b.ty(args[0]);
            b.resize(holds, Scalar::int(if ty.is_vector() { ty.scalar.bits() } else { 32 }), ty.is_vector())
        }
    })
}

/// Gives `Bool` lanes.
fn test(b: &mut Builder<'_>, name: &str, args: &[Value]) -> Option<Value> {
    Some(match (name, args) {
        ("isequal", &[x, y]) => b.compare(Comparison::FEq, x, y),
        ("isnotequal", &[x, y]) => b.compare(Comparison::FNe, x, y),
        ("isless", &[x, y]) | ("isgreater", &[y, x]) => b.compare(Comparison::FLt, x, y),
        ("islessequal", &[x, y]) | ("isgreaterequal", &[y, x]) => b.compare(Comparison::FLe, x, y),
        ("isunordered", &[x, y]) => b.compare(Comparison::FUnordered, x, y),
        ("isordered", &[x, y]) => {
            let unordered = b.compare(Comparison::FUnordered, x, y);
            b.unary(UnaryOp::Not, unordered)
        }
        ("islessgreater", &[x, y]) => {
            let (less, greater) = (b.compare(Comparison::FLt, x, y), b.compare(Comparison::FLt, y, x));
            b.binary(BinaryOp::Or, less, greater)
        }
        ("isnan", &[x]) => b.compare(Comparison::FUnordered, x, x),
        ("isinf", &[x]) => compare_with_infinity(b, Comparison::FEq, x),
        ("isfinite", &[x]) => compare_with_infinity(b, Comparison::FLt, x),
        ("isnormal", &[x]) => {
            let least = b.ty(x).scalar.precision()?.least_normal();
            let (least, magnitude) = (number(b, x, least), b.unary(UnaryOp::FAbs, x));
            let large_enough = b.compare(Comparison::FLe, least, magnitude);
            let finite = compare_with_infinity(b, Comparison::FLt, x);
            b.binary(BinaryOp::And, large_enough, finite)
        }
        ("signbit", &[x]) => {
            let bits = bits_of(b, x);
            b.compare_constant(Comparison::SLt, bits, 0)
        }
        _ => return None,
    })
}

fn compare_with_infinity(b: &mut Builder<'_>, comparison: Comparison, x: Value) -> Value {
    let (magnitude, infinity) = (b.unary(UnaryOp::FAbs, x), number(b, x, f64::INFINITY));
    b.compare(comparison, magnitude, infinity)
}

/// Joins the sign bits of the lanes into an `int` of 0 or 1.
fn fold_signs(b: &mut Builder<'_>, op: BinaryOp, x: Value) -> Value {
    let negative = b.compare_constant(Comparison::SLt, x, 0);
    let first = b.extract(negative, 0);
    let folded = (1..b.ty(x).lanes).fold(first, |so_far, lane| {
        let next = b.extract(negative, lane);
        b.binary(op, so_far, next)
    });
    b.resize(folded, Scalar::I32, false)
}
