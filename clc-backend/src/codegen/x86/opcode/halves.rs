//! Instructions on 16-bit lanes.

use clc_ir::{BinaryOp, HalfOp};

use super::*;

pub const SATURATING_SUB: Opcode = words(1, 0xe9);

/// None of these can broadcast a lane from memory.
const fn words(map: u8, byte: u8) -> Opcode {
    vector(P66, map, byte).reach(Reach::Whole(1))
}

/// The comparisons are for AVX2 alone.
pub fn of(op: HalfOp) -> Opcode {
    let shift = |extension| words(1, 0x71).layout(FieldOrder::Extended(extension)).with(IMM8).reach(Reach::Never);
    let extend = |byte: u8, signed: bool| words(2, byte + if signed { 0 } else { 0x10 }).reach(Reach::Whole(2));
    match op {
        HalfOp::Binary(BinaryOp::Add) => words(1, 0xfd).commutes(),
        HalfOp::Binary(BinaryOp::Sub) => words(1, 0xf9),
        HalfOp::Binary(BinaryOp::Mul) => words(1, 0xd5).commutes(),
        HalfOp::Binary(BinaryOp::SMin) => words(1, 0xea).commutes(),
        HalfOp::Binary(BinaryOp::SMax) => words(1, 0xee).commutes(),
        HalfOp::Binary(BinaryOp::UMin) => words(2, 0x3a).commutes(),
        HalfOp::Binary(BinaryOp::UMax) => words(2, 0x3e).commutes(),
        HalfOp::Binary(BinaryOp::Shl) => shift(6),
        HalfOp::Binary(BinaryOp::LShr) => shift(2),
        HalfOp::Binary(BinaryOp::AShr) => shift(4),
        HalfOp::Binary(op) => unreachable!("{op:?} on halves is not legal"),
        HalfOp::Equal => vex(P66, 1, 0x75).commutes(),
        // "Greater", so it takes its operands the other way round.
        HalfOp::Less => vex(P66, 1, 0x65),
        HalfOp::Extend { signed, .. } => extend(0x23, signed),
        HalfOp::ExtendBytes { signed } => extend(0x20, signed),
        HalfOp::DotPairs => words(1, 0xf5).commutes(),
        HalfOp::ShuffleBytes => words(2, 0x00),
    }
}
