//! Small values that several kinds of built-in need.

use clc_ir::{Builder, CastOp, Scalar, Value};

/// The same bits as integers.
pub(super) fn bits_of(b: &mut Builder<'_>, value: Value) -> Value {
    let ty = b.ty(value);
    b.cast(CastOp::Bitcast, value, ty.with_scalar(Scalar::int(ty.scalar.bits())))
}

/// A floating-point constant of the same type as `like`.
pub(super) fn number(b: &mut Builder<'_>, like: Value, number: f64) -> Value {
    let ty = b.ty(like);
    b.function.float_constant(ty, number)
}

/// The least and greatest values of an integer type.
pub(super) fn limits(bits: u32, signed: bool) -> (i128, i128) {
    if signed { (-(1 << (bits - 1)), (1 << (bits - 1)) - 1) } else { (0, (1 << bits) - 1) }
}
