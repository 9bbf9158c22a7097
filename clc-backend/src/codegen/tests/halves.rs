//! Work that may be done in 16-bit lanes, with numbers at the ends of the ranges that allow it.

use clc_ir::BinaryOp::*;
use clc_ir::Comparison::*;
use clc_ir::{Op, Scalar, Type, UnaryOp, Value};

use super::case::{Case, for_each_type};

const NARROW: [Scalar; 2] = [Scalar::I8, Scalar::I16];

/// A load, a constant or a splat, as a value of type `ty`.
fn leaf(case: &mut Case, ty: Type) -> Value {
    let (narrow, signed) = (case.random.pick(&[Scalar::I8, Scalar::I8, Scalar::I16]), case.random.below(3) == 0);
    let lanes = match case.random.below(6) {
        0 => {
            let number = case.random.pick(&[1, 3, 127, 128, 255, 256, 257, 32_767, 32_768, 65_535, -1, -128, -32_768]);
            return case.function.constant(ty, number as u64);
        }
        1 => 1,
        _ => ty.lanes,
    };
    let loaded = case.load(Type::new(narrow, lanes));
    let resized = case.build().resize(loaded, ty.scalar, signed);
    if lanes == 1 { case.build().splat(resized, ty.lanes) } else { resized }
}

fn expression(case: &mut Case, ty: Type, depth: u32) -> Value {
    let Some(depth) = depth.checked_sub(1) else { return leaf(case, ty) };
    let (kind, signed, bits) = (case.random.below(12), case.random.below(2) == 0, case.random.below(18));
    let other = if kind == 0 { ty.with_scalar(case.random.pick(&[Scalar::I8, Scalar::I16, Scalar::I32])) } else { ty };
    let a = expression(case, other, depth);
    let shallower = case.random.below(u64::from(depth) + 1) as u32;
    let b = expression(case, ty, shallower);
    let (shift, comparison) = (case.random.pick(&[Shl, LShr, AShr]), case.random.pick(&[Eq, Ne, SLt, SLe, ULt, ULe]));
    let op = case.random.pick(&[Add, Add, Add, Sub, Sub, Mul, And, Or, Xor, SMin, SMax, UMin, UMax]);
    let mut builder = case.build();
    match kind {
        0 => builder.resize(a, ty.scalar, signed),
        1 => builder.unary(if signed { UnaryOp::Abs } else { UnaryOp::Not }, a),
        2 | 3 => builder.binary_constant(shift, a, bits),
        4 | 5 => {
            let (first, second) = (builder.compare(comparison, a, b), builder.compare_constant(Ne, b, bits));
            let mask = if bits < 6 { builder.binary([And, Or, Xor][bits as usize % 3], first, second) } else { first };
            if kind == 4 { builder.select(mask, b, a) } else { builder.resize(mask, ty.scalar, signed) }
        }
        _ => builder.binary(op, a, b),
    }
}

#[test]
fn expressions_of_narrow_numbers() {
    for_each_type(&[[Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I32]; 3].concat(), &[8, 16, 32, 64], |case, ty| {
        for _ in 0..20 {
            let value = expression(case, ty, 4);
            case.output(value);
        }
    });
}

#[test]
fn sums_that_outgrow_sixteen_bits() {
    for_each_type(&[Scalar::I32; 2], &[16, 32], |case, ty| {
        let mut sum = case.input(ty);
        for round in 0..60 {
            let bytes = case.load_with(ty.with_scalar(Scalar::I8), move |random| {
                vec![random.pick(&[255, 255, 128]); ty.lanes.into()]
            });
            let (signed, weight) = (round > 30 && case.random.below(2) == 0, case.random.pick(&[1, 20, 100, 128]));
            let term = case.build().resize(bytes, Scalar::I32, signed);
            let term = case.build().binary_constant(Mul, term, weight);
            sum = case.build().binary(Add, sum, term);
            if round % 10 == 9 {
                case.output(sum);
            }
        }
    });
}

#[test]
fn fields_of_records_are_worked_on_and_interleaved_again() {
    for_each_type(&NARROW, &[8, 16, 32, 64], |case, ty| {
        for stride in [2, 3, 4, 6] {
            let (records, lanes) = (case.load(ty.with_lanes(ty.lanes * stride)), u64::from(ty.lanes));
            let shuffle = |case: &mut Case, of: Value, ty: Type, picks: Vec<u64>| {
                let list = case.function.intern_lanes(&picks);
                case.build().push(Op::Shuffle(list), &[of, of], ty)
            };
            let (mut fields, step) = (Vec::new(), u64::from(stride));
            for first in 0..step {
                let field = shuffle(case, records, ty, (0..lanes).map(|lane| first + lane * step).collect());
                let (other, op) = (expression(case, ty, 1), case.random.pick(&[Add, UMax, SMin, UDiv]));
                fields.push(case.build().binary(op, field, other));
            }
            let whole = ty.with_lanes(ty.lanes * stride);
            let joined = case.build().push(Op::Build, &fields, whole);
            let mixed =
                shuffle(case, joined, whole, (0..lanes * step).map(|at| at % step * lanes + at / step).collect());
            (0..3).for_each(|_| case.output(mixed));
        }
    });
}
