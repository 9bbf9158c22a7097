//! Operations that move lanes.

use clc_ir::{CastOp, Op, Scalar, Type, Value};

use super::case::{Case, for_each_type};
use super::{EVERY_SCALAR, INTEGERS};

fn output_shuffle(case: &mut Case, a: Value, b: Value, lanes: impl Iterator<Item = u64>) {
    let shuffled = case.build().shuffle(a, b, &lanes.collect::<Vec<u64>>());
    case.output(shuffled);
}

#[test]
fn single_lanes() {
    for_each_type(&EVERY_SCALAR, &[2, 3, 4, 8, 16, 64], |case, ty| {
        let lane = case.random.below(ty.lanes.into()) as u16;
        case.apply(Op::Splat, &[ty.element()], ty);
        for lane in [0, lane, ty.lanes - 1] {
            case.apply(Op::Extract(lane), &[ty], ty.element());
        }
        case.apply(Op::Insert(lane), &[ty, ty.element()], ty);
    });
}

#[test]
fn joined_rows() {
    for_each_type(&EVERY_SCALAR[..7], &[4, 8, 16, 32], |case, ty| {
        for row in [1, 2, 4, 8, 16].into_iter().filter(|&row| row < ty.lanes && ty.lanes / row <= 8) {
            case.apply(Op::Build, &vec![ty.with_lanes(row); (ty.lanes / row).into()], ty);
        }
        case.apply(Op::Build, &[ty.with_lanes(ty.lanes - 1), ty.element()], ty);
    });
}

#[test]
fn random_shuffles() {
    for_each_type(&EVERY_SCALAR[..7], &[3, 4, 8, 16, 32], |case, ty| {
        let (a, b, count) = (case.input(ty), case.operand(ty), u64::from(ty.lanes));
        for length in [2, 4, 8, 16, count] {
            let lane = |_| if case.random.below(8) == 0 { u64::MAX } else { case.random.below(2 * count) };
            let lanes: Vec<u64> = (0..length).map(lane).collect();
            output_shuffle(case, a, b, lanes.into_iter());
        }
        output_shuffle(case, a, b, (0..count).rev());
        output_shuffle(case, a, b, 1..=count);
        output_shuffle(case, a, b, (0..count).map(|lane| lane + lane % 2 * count));
        output_shuffle(case, a, b, (0..count).map(|lane| lane / 2 + lane % 2 * count));
        output_shuffle(case, a, b, (0..count).map(|_| count - 1));
    });
}

#[test]
fn interleaving() {
    for_each_type(&EVERY_SCALAR[..5], &[4, 8, 16], |case, ty| {
        let count = u64::from(ty.lanes);
        for fields in [2, 3, 4, case.random.pick(&[5, 8, 16])] {
            let records = case.load(ty.with_lanes(ty.lanes * fields as u16));
            for field in 0..fields {
                output_shuffle(case, records, records, (0..count).map(|lane| lane * fields + field));
            }
            let columns: Vec<Value> = (0..fields).map(|_| case.operand(ty)).collect();
            let joined = case.build().build(&columns);
            output_shuffle(case, joined, joined, (0..count * fields).map(|lane| lane % fields * count + lane / fields));
        }
    });
}

#[test]
fn permutations() {
    for_each_type(&EVERY_SCALAR[..7], &[2, 4, 8, 16, 32, 128], |case, ty| {
        for lanes in [1, 4, 8, 16] {
            let indices = Type::new(case.random.pick(&INTEGERS), lanes);
            case.apply(Op::Permute, &[ty, indices], ty.with_lanes(lanes));
        }
    });
}

#[test]
fn bitcasts() {
    for_each_type(&EVERY_SCALAR[1..], &[1, 2, 3, 4, 8, 16], |case, ty| {
        for &to in &EVERY_SCALAR[1..7] {
            if to != ty.scalar && ty.bytes().is_multiple_of(to.bytes()) {
                case.apply(Op::Cast(CastOp::Bitcast), &[ty], Type::new(to, (ty.bytes() / to.bytes()) as u16));
            }
        }
        if ty.scalar == Scalar::I32 {
            let words = case.input(ty);
            let bytes = case.build().cast(CastOp::Bitcast, words, Type::I8.with_lanes(4 * ty.lanes));
            let swapped: Vec<u64> = (0..4 * u64::from(ty.lanes)).map(|lane| lane ^ 3).collect();
            let swapped = case.build().shuffle(bytes, bytes, &swapped);
            case.output_of(Op::Cast(CastOp::Bitcast), &[swapped], ty);
        }
    });
}
