//! The floating-point functions that are an instruction or two.

use clc_ir::{BinaryOp, Builder, CastOp, Comparison, Op, Scalar, UnaryOp, Value};

use super::values::{bits_of, number};

pub fn lower(b: &mut Builder<'_>, name: &str, args: &[Value]) -> Option<Value> {
    Some(match (name, args) {
        (_, &[x]) => return unary_op(name).map(|op| b.unary(op, x)),
        ("mad", &[x, y, z]) => mad(b, x, y, z),
        ("fma", &[x, _, _]) => b.push(Op::Fma, args, b.ty(x)),
        ("native_divide" | "half_divide", &[x, y]) => b.binary(BinaryOp::FDiv, x, y),
        ("__ir_scale", &[x, y]) => b.binary(BinaryOp::FScale, x, y),
        ("__ir_min", &[x, y]) => b.binary(BinaryOp::FMin, x, y),
        ("__ir_max", &[x, y]) => b.binary(BinaryOp::FMax, x, y),
        ("min" | "__relaxed_fmin", &[x, y]) => extreme(b, BinaryOp::FMin, x, y),
        ("max" | "__relaxed_fmax", &[x, y]) => extreme(b, BinaryOp::FMax, x, y),
        ("fmin", &[x, y]) => extreme_of_numbers(b, BinaryOp::FMin, x, y),
        ("fmax", &[x, y]) => extreme_of_numbers(b, BinaryOp::FMax, x, y),
        ("clamp", &[x, low, high]) => {
            let raised = b.binary(BinaryOp::FMax, x, low);
            b.binary(BinaryOp::FMin, raised, high)
        }
        ("copysign", &[x, y]) => copy_sign(b, x, y),
        ("dot", &[x, y]) => dot(b, x, y),
        _ => return None,
    })
}

fn unary_op(name: &str) -> Option<UnaryOp> {
    Some(match name {
        "fabs" => UnaryOp::FAbs,
        "sqrt" | "native_sqrt" | "half_sqrt" => UnaryOp::Sqrt,
        "floor" => UnaryOp::Floor,
        "ceil" => UnaryOp::Ceil,
        "trunc" => UnaryOp::Trunc,
        "rint" => UnaryOp::Rint,
        "half_recip" => UnaryOp::RecipEstimate,
        "half_rsqrt" | "__ir_rsqrt_estimate" => UnaryOp::RsqrtEstimate,
        _ => return None,
    })
}

fn mad(b: &mut Builder<'_>, x: Value, y: Value, z: Value) -> Value {
    b.push(Op::MulAdd, &[x, y, z], b.ty(x))
}

/// The value in every lane of a constant, which may still be the conversion of an integer.
fn known_number(b: &Builder<'_>, value: Value) -> Option<f64> {
    let inst = &b.function[value];
    match (inst.op, inst.ty.scalar) {
        (Op::Const(bits), scalar) if let Some(precision) = scalar.precision() => Some(precision.value_of(bits)),
        (Op::Const(bits), scalar) => Some(scalar.sign_extend(bits) as f64),
        (Op::Splat | Op::Cast(CastOp::SignedToFloat), _) | (Op::Cast(CastOp::FloatResize), Scalar::F64) => {
            known_number(b, inst.args[0])
        }
        (Op::Unary(UnaryOp::FNeg | UnaryOp::Neg), _) => known_number(b, inst.args[0]).map(|number| -number),
        _ => None,
    }
}

fn is_known_number(b: &Builder<'_>, value: Value) -> bool {
    known_number(b, value).is_some_and(|number| !number.is_nan())
}

/// A NaN gives the second operand, so a constant goes there: programs written for GPUs count on `max(x, 0.0f)`.
fn extreme(b: &mut Builder<'_>, op: BinaryOp, x: Value, y: Value) -> Value {
    if is_known_number(b, y) { b.binary(op, x, y) } else { b.binary(op, y, x) }
}

/// Gives a NaN only when both are.
fn extreme_of_numbers(b: &mut Builder<'_>, op: BinaryOp, x: Value, y: Value) -> Value {
    let x_unless_beaten = extreme(b, op, x, y);
    if is_known_number(b, x) || is_known_number(b, y) {
        return x_unless_beaten;
    }
    let x_is_nan = b.compare(Comparison::FUnordered, x, x);
    b.select(x_is_nan, y, x_unless_beaten)
}

fn copy_sign(b: &mut Builder<'_>, magnitude: Value, sign: Value) -> Value {
    let ty = b.ty(magnitude);
    let sign_bit = 1 << (ty.scalar.bits() - 1);
    let (magnitude, sign) = (bits_of(b, magnitude), bits_of(b, sign));
    let magnitude = b.binary_constant(BinaryOp::And, magnitude, !sign_bit);
    let sign = b.binary_constant(BinaryOp::And, sign, sign_bit);
    let both = b.binary(BinaryOp::Or, magnitude, sign);
    b.cast(CastOp::Bitcast, both, ty)
}

fn dot(b: &mut Builder<'_>, x: Value, y: Value) -> Value {
    let (first_x, first_y) = (b.extract(x, 0), b.extract(y, 0));
    let first = b.binary(BinaryOp::FMul, first_x, first_y);
    (1..b.ty(x).lanes).fold(first, |sum, lane| {
        let (x, y) = (b.extract(x, lane), b.extract(y, lane));
        mad(b, x, y, sum)
    })
}

/// Horner's rule, with the constant term first among the coefficients.
pub fn polynomial(b: &mut Builder<'_>, x: Value, coefficients: &[Value]) -> Value {
    let sum = coefficients.iter().copied().rev().reduce(|sum, coefficient| mad(b, sum, x, coefficient));
    sum.expect("a polynomial has a coefficient")
}

/// `x` to a constant whole power, by squaring, where the roundings cannot add up to the 16 ulp that `pow` may have.
pub fn small_power(b: &mut Builder<'_>, x: Value, exponent: Value) -> Option<Value> {
    let exponent = known_number(b, exponent).filter(|n| n.fract() == 0.0 && (-7.0..=14.0).contains(n))?;
    let one = number(b, x, 1.0);
    let count = exponent.abs() as u32;
    let Some(top_bit) = count.checked_ilog2() else { return Some(one) };
    // Dividing first keeps the results that are subnormal, whose reciprocals overflow.
    let base = if exponent < 0.0 { b.binary(BinaryOp::FDiv, one, x) } else { x };
    Some((0..top_bit).rev().fold(base, |power, bit| {
        let square = b.binary(BinaryOp::FMul, power, power);
        if count >> bit & 1 == 1 { b.binary(BinaryOp::FMul, square, base) } else { square }
    }))
}
