//! Operations that work lane by lane.

use clc_ir::BinaryOp::*;
use clc_ir::Comparison::*;
use clc_ir::UnaryOp::*;
use clc_ir::{BinaryOp, CastOp, Comparison, Op, Scalar, Type, UnaryOp};

use super::case::for_each_type;
use super::{EVERY_SCALAR, FLOATS, INTEGERS, POINTER};

const LANES: [u16; 5] = [1, 3, 4, 8, 16];
const INTEGER_UNARY: [UnaryOp; 6] = [Not, Neg, Abs, LeadingZeros, TrailingZeros, PopCount];
const INTEGER_BINARY: [BinaryOp; 20] = [
    Add, Sub, Mul, SMulHigh, UMulHigh, SDiv, UDiv, SRem, URem, And, Or, Xor, Shl, LShr, AShr, RotateLeft, SMin, SMax,
    UMin, UMax,
];
const INTEGER_COMPARISONS: [Comparison; 6] = [Eq, Ne, SLt, SLe, ULt, ULe];

#[test]
fn integer_operations() {
    for_each_type(&INTEGERS, &LANES, |case, ty| {
        INTEGER_UNARY.into_iter().for_each(|op| case.apply(Op::Unary(op), &[ty], ty));
        INTEGER_BINARY.into_iter().for_each(|op| case.apply(Op::Binary(op), &[ty, ty], ty));
    });
}

#[test]
fn float_operations() {
    for_each_type(&FLOATS, &LANES, |case, ty| {
        let estimates = (ty.scalar == Scalar::F32).then_some(RecipEstimate);
        for op in [FNeg, FAbs, Sqrt, Floor, Ceil, Trunc, Rint, RsqrtEstimate].into_iter().chain(estimates) {
            case.apply(Op::Unary(op), &[ty], ty);
        }
        [FAdd, FSub, FMul, FDiv, FMin, FMax, FScale]
            .into_iter()
            .for_each(|op| case.apply(Op::Binary(op), &[ty, ty], ty));
        [Op::Fma, Op::MulAdd].into_iter().for_each(|op| case.apply(op, &[ty; 3], ty));
    });
}

#[test]
fn comparisons_and_selections() {
    for_each_type(&EVERY_SCALAR, &[1, 3, 4, 8, 16, 32], |case, ty| {
        let mask = ty.with_scalar(Scalar::Bool);
        let comparisons: &[Comparison] = match ty.scalar {
            Scalar::Bool => &[Eq, Ne],
            Scalar::F32 | Scalar::F64 => &[FEq, FNe, FLt, FLe, FUnordered],
            _ => &INTEGER_COMPARISONS,
        };
        comparisons.iter().for_each(|&comparison| case.apply(Op::Compare(comparison), &[ty, ty], mask));
        [mask, Type::BOOL].into_iter().for_each(|condition| case.apply(Op::Select, &[condition, ty, ty], ty));
        if ty.scalar == POINTER {
            case.apply(Op::PtrAdd, &[ty, ty.with_scalar(Scalar::I64)], ty);
        }
    });
}

#[test]
fn mask_operations() {
    for_each_type(&[Scalar::Bool; 3], &[1, 4, 8, 16, 32, 64], |case, ty| {
        case.apply(Op::Unary(Not), &[ty], ty);
        [And, Or, Xor].into_iter().for_each(|op| case.apply(Op::Binary(op), &[ty, ty], ty));
        case.apply(Op::MaskBits, &[ty], Type::I64);
        [Op::AnyLane, Op::AllLanes].into_iter().for_each(|op| case.apply(op, &[ty], Type::BOOL));
    });
}

fn conversions(from: Scalar, to: Scalar) -> &'static [CastOp] {
    match (from.is_float(), to.is_float()) {
        _ if from == to || (from == Scalar::Bool && to.is_float()) => &[],
        (true, true) => &[CastOp::FloatResize],
        (true, false) => &[CastOp::FloatToSigned, CastOp::FloatToUnsigned],
        (false, true) => &[CastOp::SignedToFloat, CastOp::UnsignedToFloat],
        _ if to.bits() < from.bits() => &[CastOp::Truncate],
        _ => &[CastOp::ZeroExtend, CastOp::SignExtend],
    }
}

#[test]
fn casts() {
    for_each_type(&EVERY_SCALAR[..7], &[1, 3, 4, 8, 16, 32], |case, ty| {
        for &to in &EVERY_SCALAR[1..7] {
            conversions(ty.scalar, to).iter().for_each(|&op| case.apply(Op::Cast(op), &[ty], ty.with_scalar(to)));
        }
    });
}

#[test]
fn half_numbers() {
    for_each_type(&[Scalar::F32], &LANES, |case, ty| {
        let halves = ty.with_scalar(Scalar::I16);
        case.apply(Op::Unary(RoundToHalf), &[ty], ty);
        case.apply(Op::Cast(CastOp::FloatToHalf), &[ty], halves);
        case.apply(Op::Cast(CastOp::HalfToFloat), &[halves], ty);
    });
}

#[test]
fn products_of_extended_words() {
    for_each_type(&[Scalar::I64], &LANES, |case, ty| {
        let words = [(); 2].map(|()| case.input(ty.with_scalar(Scalar::I32)));
        let long = case.input(ty);
        let mut factors = vec![
            long,
            case.build().binary_constant(LShr, long, 32),
            case.build().binary_constant(And, long, 0x8000_ffff),
        ];
        factors.extend(
            [(0, false), (1, false), (0, true), (1, true)]
                .map(|(at, signed)| case.build().resize(words[at], Scalar::I64, signed)),
        );
        factors.extend([0xffff_fff1, -7i64 as u64].map(|bits| case.function.constant(ty, bits)));
        for (at, &a) in factors.iter().enumerate() {
            factors[at..].iter().for_each(|&b| case.output_of(Op::Binary(Mul), &[a, b], ty));
        }
    });
}

/// What is known of one result's upper bits or mask width is relied on by the next operation.
#[test]
fn chains_of_integer_operations() {
    for_each_type(&[INTEGERS, INTEGERS].concat(), &[1, 4, 16, 64], |case, ty| {
        let mut values = vec![case.input(ty), case.input(ty), case.operand(ty)];
        for _ in 0..400 / (ty.lanes + 8) {
            let [a, b, c] = [(); 3].map(|()| case.random.pick(&values));
            let (unary, binary) = (case.random.pick(&INTEGER_UNARY), case.random.pick(&INTEGER_BINARY));
            let (comparison, other, signed) =
                (case.random.pick(&INTEGER_COMPARISONS), case.random.pick(&INTEGERS), case.random.below(2) == 0);
            let kind = case.random.below(6);
            let mut builder = case.build();
            let value = match kind {
                0 => builder.unary(unary, a),
                1 => {
                    let resized = builder.resize(a, other, signed);
                    builder.resize(resized, ty.scalar, !signed)
                }
                2 => {
                    let mask = builder.compare(comparison, a, c);
                    builder.select(mask, b, c)
                }
                _ => builder.binary(binary, a, b),
            };
            values.push(value);
            case.output(value);
        }
    });
}
