//! Rules for casts, which above all keep arithmetic in the narrowest type that gives the same result.

use super::folder::Folder;
use crate::BinaryOp::*;
use crate::CastOp::{self, *};
use crate::{Flags, Op, Precision, Scalar, Type, Value};

impl Folder<'_> {
    pub(super) fn fold_cast(&mut self, op: CastOp, a: Value, ty: Type) -> Option<Value> {
        let (from, to) = (self.ty(a).scalar, ty.scalar);
        if self.op(a) == Op::Undef {
            return Some(if matches!(op, Truncate | Bitcast) { self.function.undef(ty) } else { self.constant(ty, 0) });
        }
        match op {
            Truncate => self.fold_truncate(a, to),
            ZeroExtend | SignExtend => self.fold_extend(op, a, to),
            Bitcast => self.fold_bitcast(a, ty),
            HalfToFloat => self.as_cast(a, FloatToHalf).map(|float| self.unary(crate::UnaryOp::RoundToHalf, float)),
            FloatToHalf if self.op(a) == Op::Unary(crate::UnaryOp::RoundToHalf) => {
                Some(self.cast(op, self.arg(a, 0), to))
            }
            FloatResize => match (from.precision()?, to.precision()?) {
                (Precision::Double, Precision::Single) => self.fold_float_narrowing(a),
                (Precision::Single, Precision::Single | Precision::Double) | (Precision::Double, Precision::Double) => {
                    None
                }
            },
            // Signed conversion from 32 bits is the one that every vector unit has.
            SignedToFloat | UnsignedToFloat => {
                let range = self.range(a);
                let fits = range.fits_signed(Scalar::I32) && (op == SignedToFloat || range.is_non_negative());
                if fits && (from == Scalar::I64 || (from, op) == (Scalar::I32, UnsignedToFloat)) {
                    let narrow = self.cast(Truncate, a, Scalar::I32);
                    return Some(self.cast(SignedToFloat, narrow, to));
                }
                if from != Scalar::I64 || !range.is_non_negative() {
                    return None;
                }
                let narrow = if range.fits_unsigned(Scalar::I32) { Scalar::I32 } else { from };
                let conversion = if narrow == from { SignedToFloat } else { UnsignedToFloat };
                let a = self.cast(Truncate, a, narrow);
                ((conversion, narrow) != (op, from)).then(|| self.cast(conversion, a, to))
            }
            FloatToSigned | FloatToUnsigned if from == Scalar::F64 => {
                self.as_cast(a, FloatResize).map(|narrow| self.cast(op, narrow, to))
            }
            _ => None,
        }
    }

    /// Whether truncating a value takes no instruction beyond one that the wide value needs.
    pub(super) fn truncates_freely(&self, value: Value, to: Scalar, depth: u32) -> bool {
        match self.op(value) {
            Op::Const(_) | Op::ConstLanes(_) => true,
            Op::Query(_) => to == Scalar::I32,
            Op::Cast(ZeroExtend | SignExtend) => self.ty(self.arg(value, 0)).scalar.bits() <= to.bits(),
            Op::Binary(Add | Sub | Mul | And | Or | Xor) if to == Scalar::I32 && depth > 0 => {
                (0..2).all(|index| self.truncates_freely(self.arg(value, index), to, depth - 1))
            }
            Op::Binary(Shl) if to == Scalar::I32 && depth > 0 => {
                self.bits(self.arg(value, 1)).is_some_and(|count| count < 32)
                    && self.truncates_freely(self.arg(value, 0), to, depth - 1)
            }
            _ => false,
        }
    }

    fn fold_truncate(&mut self, a: Value, to: Scalar) -> Option<Value> {
        match self.op(a) {
            Op::Cast(inner @ (Truncate | ZeroExtend | SignExtend)) => {
                let x = self.arg(a, 0);
                Some(self.cast(if self.ty(x).scalar.bits() > to.bits() { Truncate } else { inner }, x, to))
            }
            Op::Binary(op @ (Add | Sub | Mul | And | Or | Xor | Shl)) => {
                let (x, y) = (self.arg(a, 0), self.arg(a, 1));
                if op == And && self.bits(y).is_some_and(|mask| !mask & to.all_ones() == 0) {
                    return Some(self.cast(Truncate, x, to));
                }
                if matches!(op, Add | Or | Xor)
                    && let Some((kept, _)) =
                        [(x, y), (y, x)].into_iter().find(|&(_, other)| self.range(other).bits & to.all_ones() == 0)
                {
                    return Some(self.cast(Truncate, kept, to));
                }
                let suits = match op {
                    Shl => to == Scalar::I32 && self.bits(y).is_some_and(|count| count < 32),
                    _ => to == Scalar::I32 || op != Mul,
                };
                if !suits || !self.truncates_freely(x, to, 2) || !self.truncates_freely(y, to, 2) {
                    return None;
                }
                let [x, y] = [x, y].map(|wide| self.cast(Truncate, wide, to));
                Some(self.binary(op, x, y))
            }
            Op::Binary(op @ (SMin | SMax | UMin | UMax)) => {
                let ((first, x), (second, y)) =
                    (self.as_extension(self.arg(a, 0))?, self.as_extension(self.arg(a, 1))?);
                let op = match (op, first) {
                    (SMin, ZeroExtend) => UMin,
                    (SMax, ZeroExtend) => UMax,
                    _ => op,
                };
                (first == second && self.ty(x).scalar == to && self.ty(y).scalar == to).then(|| self.binary(op, x, y))
            }
            // The upper half of a widening product.
            Op::Binary(LShr | AShr) if to == Scalar::I32 && self.bits(self.arg(a, 1)) == Some(32) => {
                let (x, y) = self.as_binary(self.arg(a, 0), Mul)?;
                let both = self.range(x).union(self.range(y));
                let op = if both.fits_unsigned(to) { UMulHigh } else { both.fits_signed(to).then_some(SMulHigh)? };
                let [x, y] = [x, y].map(|wide| self.cast(Truncate, wide, to));
                Some(self.binary(op, x, y))
            }
            _ => None,
        }
    }

    fn fold_extend(&mut self, op: CastOp, a: Value, to: Scalar) -> Option<Value> {
        let from = self.ty(a).scalar;
        match self.op(a) {
            Op::Cast(inner @ (ZeroExtend | SignExtend)) if inner == op || inner == ZeroExtend => {
                // An index stays an extended `I32`, which is what gathers take.
                let x = self.arg(a, 0);
                if (from, to) != (Scalar::I32, Scalar::I64) || self.ty(x).scalar == Scalar::Bool {
                    return Some(self.cast(inner, x, to));
                }
            }
            Op::Cast(Truncate) => {
                let x = self.arg(a, 0);
                let (range, wide) = (self.range(x), self.ty(x).scalar);
                if if op == SignExtend { range.fits_signed(from) } else { range.fits_unsigned(from) } {
                    return Some(self.cast(if wide.bits() > to.bits() { Truncate } else { op }, x, to));
                }
                if op == ZeroExtend && to == Scalar::I32 && wide == to {
                    return Some(self.binary_constant(And, x, from.all_ones()));
                }
            }
            _ => {}
        }
        (op == ZeroExtend && from == Scalar::I32 && self.range(a).is_non_negative())
            .then(|| self.cast(SignExtend, a, to))
    }

    fn fold_bitcast(&mut self, a: Value, ty: Type) -> Option<Value> {
        let from = self.ty(a);
        if from == ty {
            return Some(a);
        }
        if let Some(x) = self.as_cast(a, Bitcast) {
            return Some(self.emit(Op::Cast(Bitcast), &[x], ty, Flags::NONE));
        }
        if !matches!(self.op(a), Op::Const(_) | Op::ConstLanes(_)) || [from.scalar, ty.scalar].contains(&Scalar::Bool) {
            return None;
        }
        let lanes = (0..from.lanes).filter_map(|lane| self.constant_lane(a, lane));
        let bytes: Vec<u8> =
            lanes.flat_map(|bits| bits.to_le_bytes().into_iter().take(from.scalar.bytes() as usize)).collect();
        Some(self.constant_from_bytes(ty, &bytes))
    }

    pub(super) fn constant_from_bytes(&mut self, ty: Type, bytes: &[u8]) -> Value {
        let lane = |bytes: &[u8]| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let lanes: smallvec::SmallVec<[u64; 16]> = bytes.chunks(ty.scalar.bytes() as usize).map(lane).collect();
        self.function.constant_lanes(ty.scalar, &lanes)
    }
}
