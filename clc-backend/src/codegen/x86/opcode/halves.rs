//! Instructions on 16-bit lanes.

use clc_ir::{BinaryOp, HalfOp};

use super::*;

pub fn of(op: HalfOp) -> Opcode {
    let shift = |extension| vex(P66, 1, 0x71).layout(FieldOrder::Extended(extension)).with(IMM8).reach(Reach::Never);
    let extend = |byte: u8, signed: bool| vex(P66, 2, byte + if signed { 0 } else { 0x10 }).reach(Reach::Whole(2));
    match op {
        HalfOp::Binary(BinaryOp::Add) => vex(P66, 1, 0xfd).commutes(),
        HalfOp::Binary(BinaryOp::Sub) => vex(P66, 1, 0xf9),
        HalfOp::Binary(BinaryOp::Mul) => vex(P66, 1, 0xd5).commutes(),
        HalfOp::Binary(BinaryOp::SMin) => vex(P66, 1, 0xea).commutes(),
        HalfOp::Binary(BinaryOp::SMax) => vex(P66, 1, 0xee).commutes(),
        HalfOp::Binary(BinaryOp::UMin) => vex(P66, 2, 0x3a).commutes(),
        HalfOp::Binary(BinaryOp::UMax) => vex(P66, 2, 0x3e).commutes(),
        HalfOp::Binary(BinaryOp::Shl) => shift(6),
        HalfOp::Binary(BinaryOp::LShr) => shift(2),
        HalfOp::Binary(BinaryOp::AShr) => shift(4),
        HalfOp::Binary(op) => unreachable!("{op:?} on halves is not legal"),
        HalfOp::Equal => vex(P66, 1, 0x75).commutes(),
        // "Greater", so it takes its operands the other way round.
        HalfOp::Less => vex(P66, 1, 0x65),
        HalfOp::Extend { signed, .. } => extend(0x23, signed),
        HalfOp::ExtendBytes { signed } => extend(0x20, signed),
        HalfOp::DotPairs => vex(P66, 1, 0xf5).commutes(),
        HalfOp::ShuffleBytes => vex(P66, 2, 0x00),
    }
}
