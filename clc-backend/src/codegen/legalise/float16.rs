//! Conversions between `half` and `float`. Where the emitter lacks them, they give the bits that x86's instructions do.

use clc_ir::BinaryOp::*;
use clc_ir::{CastOp, Comparison, Op, Scalar, Value};

use super::writer::Writer;

/// How much further up a float has its fraction.
const GAP: u64 = 13;
/// As floats.
const LEAST_NORMAL: u64 = 113 << 23;
const OVERFLOWING: u64 = 143 << 23;
const INFINITY: u64 = 255 << 23;
/// The difference between the biases.
const REBIAS: u64 = 112 << 23;

impl Writer<'_> {
    pub fn half_to_float(&mut self, half: Value) -> Value {
        let (op, ty) = (Op::Cast(CastOp::HalfToFloat), self.ty(half));
        if self.has_with(op, ty.with_scalar(Scalar::F32), ty) {
            return self.pure(op, &[half], ty.with_scalar(Scalar::F32));
        }
        let magnitude = self.binary_constant(And, half, 0x7fff);
        let (sign, raised) = (self.binary(Xor, half, magnitude), self.binary_constant(Shl, magnitude, GAP));
        // This makes no subnormal float, which might be flushed.
        let biased = self.binary_constant(Add, raised, LEAST_NORMAL);
        let biased = self.bitcast(biased, Scalar::F32);
        let subnormal = self.add_float(biased, -(2f64.powi(-14)));
        let ranges = [
            (0x400, self.bitcast(subnormal, Scalar::I32)),
            (0x7c00, self.binary_constant(Add, raised, REBIAS)),
            (0x7c01, self.constant(ty, INFINITY)),
        ];
        let nan = self.binary_constant(Or, raised, INFINITY | 1 << 22);
        let (bits, sign) = (self.by_range(magnitude, &ranges, nan), self.binary_constant(Shl, sign, 16));
        let bits = self.binary(Or, bits, sign);
        self.bitcast(bits, Scalar::F32)
    }

    pub fn float_to_half(&mut self, float: Value) -> Value {
        let (op, ty) = (Op::Cast(CastOp::FloatToHalf), self.ty(float).with_scalar(Scalar::I32));
        if self.has_with(op, ty, self.ty(float)) {
            return self.pure(op, &[float], ty);
        }
        let bits = self.bitcast(float, Scalar::I32);
        let magnitude = self.binary_constant(And, bits, 0x7fff_ffff);
        let (sign, kept) = (self.binary(Xor, bits, magnitude), self.binary_constant(LShr, magnitude, GAP));
        // The last place of 0.5 is that of a subnormal half.
        let absolute = self.bitcast(magnitude, Scalar::F32);
        let aligned = self.add_float(absolute, 0.5);
        let aligned = self.bitcast(aligned, Scalar::I32);
        let (is_odd, nudged) =
            (self.binary_constant(And, kept, 1), self.binary_constant(Sub, magnitude, REBIAS - 0xfff));
        let rounded = self.binary(Add, nudged, is_odd);
        let ranges = [
            (LEAST_NORMAL, self.binary_constant(Sub, aligned, 0.5f32.to_bits().into())),
            (OVERFLOWING, self.binary_constant(LShr, rounded, GAP)),
            (INFINITY + 1, self.constant(ty, 0x7c00)),
        ];
        let payload = self.binary_constant(And, kept, 0x3ff);
        let nan = self.binary_constant(Or, payload, 0x7e00);
        let (half, sign) = (self.by_range(magnitude, &ranges, nan), self.binary_constant(LShr, sign, 16));
        self.binary(Or, half, sign)
    }

    /// The value that goes with the first end that the magnitude is below.
    fn by_range(&mut self, magnitude: Value, ranges: &[(u64, Value)], beyond: Value) -> Value {
        ranges.iter().rfold(beyond, |later, &(end, value)| {
            let is_below = self.compare_constant(Comparison::SLt, magnitude, end);
            self.select(is_below, value, later)
        })
    }
}
