//! The integer functions. They are made here since C would promote narrow scalars, and the IR need not.

use clc_ir::BinaryOp::{self, *};
use clc_ir::{Builder, Comparison, Flags, Op, Scalar, UnaryOp, Value};

use super::values::limits;

/// The operations that depend on signedness.
struct Ops {
    signed: bool,
    min: BinaryOp,
    max: BinaryOp,
    shift_right: BinaryOp,
    mul_high: BinaryOp,
}

const SIGNED: Ops = Ops { signed: true, min: SMin, max: SMax, shift_right: AShr, mul_high: SMulHigh };
const UNSIGNED: Ops = Ops { signed: false, min: UMin, max: UMax, shift_right: LShr, mul_high: UMulHigh };

pub fn lower(b: &mut Builder<'_>, name: &str, signed: bool, args: &[Value]) -> Option<Value> {
    let ops = if signed { &SIGNED } else { &UNSIGNED };
    Some(match (name, args) {
        ("abs", &[x]) if signed => b.unary(UnaryOp::Abs, x),
        ("abs", &[x]) => x,
        ("clz", &[x]) => b.unary(UnaryOp::LeadingZeros, x),
        ("ctz", &[x]) => b.unary(UnaryOp::TrailingZeros, x),
        ("popcount", &[x]) => b.unary(UnaryOp::PopCount, x),
        ("min", &[x, y]) => b.binary(ops.min, x, y),
        ("max", &[x, y]) => b.binary(ops.max, x, y),
        ("rotate", &[x, y]) => b.binary(RotateLeft, x, y),
        ("mul_hi", &[x, y]) => b.binary(ops.mul_high, x, y),
        ("mul24", &[x, y]) => index_arithmetic(b, ops, Mul, x, y),
        ("mad24", &[x, y, z]) => {
            let product = index_arithmetic(b, ops, Mul, x, y);
            index_arithmetic(b, ops, Add, product, z)
        }
        ("mad_hi", &[x, y, z]) => {
            let high = b.binary(ops.mul_high, x, y);
            b.binary(Add, high, z)
        }
        ("clamp", &[x, low, high]) => {
            let raised = b.binary(ops.max, x, low);
            b.binary(ops.min, raised, high)
        }
        ("abs_diff", &[x, y]) => {
            let (larger, smaller) = (b.binary(ops.max, x, y), b.binary(ops.min, x, y));
            b.binary(Sub, larger, smaller)
        }
        ("hadd", &[x, y]) => average(b, ops, [And, Add], x, y),
        ("rhadd", &[x, y]) => average(b, ops, [Or, Sub], x, y),
        ("add_sat", &[x, y]) if signed => signed_saturating(b, Add, x, y),
        ("sub_sat", &[x, y]) if signed => signed_saturating(b, Sub, x, y),
        ("add_sat", &[x, y]) => unsigned_saturating_add(b, x, y),
        ("sub_sat", &[x, y]) => {
            let larger = b.binary(UMax, x, y);
            b.binary(Sub, larger, y)
        }
        ("mad_sat", &[x, y, z]) if b.ty(x).scalar == Scalar::I64 => long_mad_sat(b, ops, x, y, z),
        ("mad_sat", &[x, y, z]) => narrow_mad_sat(b, ops, x, y, z),
        ("upsample", &[high, low]) => {
            let bits = b.ty(high).scalar.bits();
            let [high, low] = [high, low].map(|half| b.resize(half, Scalar::int(2 * bits), false));
            let high = b.binary_constant(Shl, high, bits.into());
            b.binary(Or, high, low)
        }
        _ => return None,
    })
}

/// Programs index with `mad24`, so its signed form promises what the operators do.
fn index_arithmetic(b: &mut Builder<'_>, ops: &Ops, op: BinaryOp, x: Value, y: Value) -> Value {
    b.push_with(Op::Binary(op), &[x, y], b.ty(x), if ops.signed { Flags::NO_SIGNED_WRAP } else { Flags::NONE })
}

/// `x + y` is both `2 (x & y) + (x ^ y)` and `2 (x | y) - (x ^ y)`.
fn average(b: &mut Builder<'_>, ops: &Ops, [merge, correct]: [BinaryOp; 2], x: Value, y: Value) -> Value {
    let (merged, different) = (b.binary(merge, x, y), b.binary(Xor, x, y));
    let half = b.binary_constant(ops.shift_right, different, 1);
    b.binary(correct, merged, half)
}

fn unsigned_saturating_add(b: &mut Builder<'_>, x: Value, y: Value) -> Value {
    let room = b.unary(UnaryOp::Not, y);
    let fitting = b.binary(UMin, x, room);
    b.binary(Add, fitting, y)
}

/// Every bit a copy of the sign.
fn sign_fill(b: &mut Builder<'_>, x: Value) -> Value {
    b.binary_constant(AShr, x, (b.ty(x).scalar.bits() - 1).into())
}

/// The least value of the type where `x` is negative, and the greatest elsewhere.
fn limit_towards(b: &mut Builder<'_>, x: Value) -> Value {
    let fill = sign_fill(b, x);
    b.binary_constant(Xor, fill, b.ty(x).scalar.all_ones() >> 1)
}

fn signed_saturating(b: &mut Builder<'_>, op: BinaryOp, x: Value, y: Value) -> Value {
    let wrapped = b.binary(op, x, y);
    let changed_sign = b.binary(Xor, wrapped, x);
    let could_overflow = b.binary(Xor, if op == Add { wrapped } else { x }, y);
    let both = b.binary(And, changed_sign, could_overflow);
    let overflowed = b.compare_constant(Comparison::SLt, both, 0);
    let limit = limit_towards(b, x);
    b.select(overflowed, limit, wrapped)
}

fn narrow_mad_sat(b: &mut Builder<'_>, ops: &Ops, x: Value, y: Value, z: Value) -> Value {
    let scalar = b.ty(x).scalar;
    let [x, y, z] = [x, y, z].map(|value| b.resize(value, Scalar::int(2 * scalar.bits()), ops.signed));
    let product = b.binary(Mul, x, y);
    let sum = b.binary(Add, product, z);
    let (least, greatest) = limits(scalar.bits(), ops.signed);
    let raised = b.binary_constant(ops.max, sum, least as u64);
    let clamped = b.binary_constant(ops.min, raised, greatest as u64);
    b.resize(clamped, scalar, ops.signed)
}

/// Sums in 128 bits, which fit 64 when the high half only extends the low one.
fn long_mad_sat(b: &mut Builder<'_>, ops: &Ops, x: Value, y: Value, z: Value) -> Value {
    let (high, low) = (b.binary(ops.mul_high, x, y), b.binary(Mul, x, y));
    let low = b.binary(Add, low, z);
    let carried = b.compare(Comparison::ULt, low, z);
    let carry = b.resize(carried, Scalar::I64, false);
    let high = b.binary(Add, high, carry);
    let (fits, limit) = if ops.signed {
        let (z_high, extension) = (sign_fill(b, z), sign_fill(b, low));
        let high = b.binary(Add, high, z_high);
        (b.compare(Comparison::Eq, high, extension), limit_towards(b, high))
    } else {
        (b.compare_constant(Comparison::Eq, high, 0), b.constant(b.ty(x), u64::MAX))
    };
    b.select(fits, low, limit)
}
