//! Conversions of legal values, expanded where the emitter lacks them.

use clc_ir::BinaryOp::*;
use clc_ir::CastOp::*;
use clc_ir::{CastOp, Comparison, Op, Scalar, Type, Value};

use super::writer::{LaneBits, Pieces, Writer};
use crate::codegen::form::is_wide;

impl Writer<'_> {
    /// The same bits as lanes of another type. A scalar keeps its size.
    pub fn bitcast(&mut self, a: Value, to: Scalar) -> Value {
        let from = self.ty(a);
        let ty = Type::new(to, (from.bytes() / to.bytes()) as u16);
        match self.function[a].op {
            _ if from == ty => a,
            Op::Cast(Bitcast) => self.bitcast(self.function[a].args[0], to),
            Op::Undef => self.function.undef(ty),
            Op::Const(_) | Op::ConstLanes(_) if from.lanes == ty.lanes => self.function.intern(self.function[a].op, ty),
            _ => self.pure(Op::Cast(Bitcast), &[a], ty),
        }
    }

    /// Converts lanes that may change their width, and so the number of their pieces.
    pub fn cast_pieces(&mut self, op: CastOp, pieces: &[Value], to: Scalar) -> Pieces {
        let from = self.ty(pieces[0]);
        let lanes = self.piece_lanes(to, from.lanes * pieces.len() as u16);
        if op == Truncate && lanes > from.lanes {
            let evens: LaneBits = (0..u64::from(lanes)).map(|lane| 2 * lane).collect();
            let pair = |pair: &[Value]| {
                let [low, high] = [pair[0], pair[1]].map(|piece| self.bitcast(piece, Scalar::I32));
                self.shuffle(low, high, &evens)
            };
            return pieces.chunks(2).map(pair).collect();
        }
        if from.is_vector() && !self.converts_whole(op, from.with_lanes(lanes.min(from.lanes)), to) {
            let scalars: Pieces = self.regroup(pieces, 1).iter().map(|&lane| self.cast(op, lane, to)).collect();
            return self.regroup(&scalars, lanes);
        }
        let converted: Pieces = match (op, from.scalar, to) {
            // Two 32-bit lanes take no arithmetic, so this does its 32-bit part on whole pieces.
            (UnsignedToFloat, Scalar::I32, Scalar::F64)
                if from.is_vector() && !self.has_with(Op::Cast(op), Type::new(to, lanes), from.with_lanes(lanes)) =>
            {
                let biased: Pieces = pieces.iter().map(|&piece| self.uniform_binary(Xor, piece, 1 << 31)).collect();
                let floats = self.cast_pieces(SignedToFloat, &biased, to);
                floats.iter().map(|&float| self.add_float(float, 2f64.powi(31))).collect()
            }
            (FloatToUnsigned, ..) if !self.has_with(Op::Cast(op), from.with_scalar(to), from) => {
                self.floats_to_unsigned(pieces, to)
            }
            _ => self.regroup(pieces, lanes.min(from.lanes)).iter().map(|&piece| self.cast(op, piece, to)).collect(),
        };
        self.regroup(&converted, lanes)
    }

    /// Whether a vector has a conversion that beats going lane by lane.
    fn converts_whole(&self, op: CastOp, from: Type, to: Scalar) -> bool {
        let needs_scalars =
            matches!((from.scalar, to), (Scalar::I64, Scalar::F32) | (Scalar::F32 | Scalar::F64, Scalar::I64));
        !needs_scalars || self.has_with(Op::Cast(op), from.with_scalar(to), from)
    }

    pub fn add_float(&mut self, a: Value, number: f64) -> Value {
        let number = self.function.float_constant(self.ty(a), number);
        self.binary(FAdd, a, number)
    }

    /// Converts a scalar, or a vector for which `cast_pieces` has found a way.
    pub fn cast(&mut self, op: CastOp, a: Value, to: Scalar) -> Value {
        let from = self.ty(a);
        let ty = from.with_scalar(to);
        if let Some(lanes) = self.lane_bits(a).filter(|_| matches!(op, Truncate | ZeroExtend | SignExtend)) {
            let extend = |&bits: &u64| if op == SignExtend { from.scalar.sign_extend(bits) as u64 } else { bits };
            return self.function.constant_lanes(to, &lanes.iter().map(extend).collect::<LaneBits>());
        }
        if let Some([scalar]) = self.operands_of(Op::Splat, a) {
            let scalar = self.cast(op, scalar, to);
            return self.splat(scalar, ty.lanes);
        }
        if self.has_with(Op::Cast(op), ty, from) {
            return self.pure(Op::Cast(op), &[a], ty);
        }
        match (op, is_wide(from), from.is_vector()) {
            (FloatToUnsigned, ..) => self.floats_to_unsigned(&[a], to)[0],
            (_, false, false) => {
                let wide = self.cast(ZeroExtend, a, Scalar::I64);
                self.cast(SignedToFloat, wide, to)
            }
            (_, false, true) => self.words_to_float(a),
            (_, true, false) => self.long_to_float(a, to),
            (_, true, true) => self.longs_to_double(a, op == SignedToFloat),
        }
    }

    /// What is past the signed range is converted less that range. Scalars go the same way as vectors, so that a number
    /// which is out of range gives the same bits at every width.
    fn floats_to_unsigned(&mut self, pieces: &[Value], to: Scalar) -> Pieces {
        let limit = 2f64.powi(to.bits() as i32 - 1);
        let [zero, above, below] =
            [0.0, limit, -limit].map(|number| self.function.float_constant(self.ty(pieces[0]), number));
        let bias = |&piece: &Value| {
            let is_large = self.compare(Comparison::FLe, above, piece);
            self.select(is_large, below, zero)
        };
        let biases: Pieces = pieces.iter().map(bias).collect();
        let biased: Pieces = pieces.iter().zip(&biases).map(|(&piece, &bias)| self.binary(FAdd, piece, bias)).collect();
        let [numbers, top_bits] = [biased, biases].map(|floats| self.cast_pieces(FloatToSigned, &floats, to));
        numbers.iter().zip(&top_bits).map(|(&number, &top_bit)| self.binary(Xor, number, top_bit)).collect()
    }

    /// Each half converts exactly, so only their sum rounds.
    fn words_to_float(&mut self, a: Value) -> Value {
        let halves = [self.binary_constant(LShr, a, 16), self.binary_constant(And, a, 0xffff)];
        let [high, low] = halves.map(|half| self.cast(SignedToFloat, half, Scalar::F32));
        let scale = self.function.float_constant(self.ty(high), 65536.0);
        let high = self.binary(FMul, high, scale);
        self.binary(FAdd, high, low)
    }

    /// A large unsigned number is halved, keeping its last bit for the rounding.
    fn long_to_float(&mut self, a: Value, to: Scalar) -> Value {
        let (half, last) = (self.binary_constant(LShr, a, 1), self.binary_constant(And, a, 1));
        let half = self.binary(Or, half, last);
        let [half, whole] = [half, a].map(|number| self.cast(SignedToFloat, number, to));
        let doubled = self.binary(FAdd, half, half);
        let is_large = self.compare_constant(Comparison::SLt, a, 0);
        self.select(is_large, doubled, whole)
    }

    /// Each half is put in the fraction of a power of two, which is then subtracted exactly.
    fn longs_to_double(&mut self, a: Value, signed: bool) -> Value {
        let (low_base, high_base) = (2f64.powi(52), 2f64.powi(84) + if signed { 2f64.powi(63) } else { 0.0 });
        let halves = [self.binary_constant(And, a, 0xffff_ffff), self.binary_constant(LShr, a, 32)];
        let [low, high] = [(halves[0], low_base), (halves[1], high_base)].map(|(half, base)| {
            let bits = self.binary_constant(Xor, half, base.to_bits());
            self.bitcast(bits, Scalar::F64)
        });
        let high = self.add_float(high, -(high_base + low_base));
        self.binary(FAdd, high, low)
    }
}
