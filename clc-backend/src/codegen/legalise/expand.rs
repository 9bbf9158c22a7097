//! Arithmetic on legal values, expanded where the emitter lacks it.

use clc_ir::BinaryOp::*;
use clc_ir::{BinaryOp, CastOp, Comparison, Op, Scalar, Type, UnaryOp, Value};

use super::writer::{LaneBits, Pieces, Writer};

pub(super) const LOW_WORD: u64 = 0xffff_ffff;

pub(super) fn sign_bit(ty: Type) -> u64 {
    1 << (ty.scalar.bits() - 1)
}

impl Writer<'_> {
    pub fn binary_constant(&mut self, op: BinaryOp, a: Value, bits: u64) -> Value {
        let b = self.constant(self.ty(a), bits);
        self.binary(op, a, b)
    }

    pub fn compare_constant(&mut self, comparison: Comparison, a: Value, bits: u64) -> Value {
        let b = self.constant(self.ty(a), bits);
        self.compare(comparison, a, b)
    }

    pub fn not(&mut self, a: Value) -> Value {
        self.unary(UnaryOp::Not, a)
    }

    /// Applies an operation with a constant before a splat rather than after, so that the result is still a splat.
    pub fn uniform_binary(&mut self, op: BinaryOp, a: Value, bits: u64) -> Value {
        let Some([scalar]) = self.operands_of(Op::Splat, a) else { return self.binary_constant(op, a, bits) };
        let scalar = self.binary_constant(op, scalar, bits);
        self.splat(scalar, self.ty(a).lanes)
    }

    /// Works on one lane at a time, and gives one piece of `result` lanes.
    pub fn lane_by_lane(&mut self, args: &[Value], work: &mut dyn FnMut(&mut Self, &[Value]) -> Value) -> Value {
        let lanes = self.ty(args[0]).lanes;
        let mut results = Pieces::new();
        for lane in 0..lanes {
            let scalars: Pieces = args.iter().map(|&arg| self.extract(arg, lane)).collect();
            results.push(work(self, &scalars));
        }
        self.regroup(&results, lanes)[0]
    }

    pub fn select(&mut self, mask: Value, a: Value, b: Value) -> Value {
        let ty = self.ty(a);
        if let Some([inverse]) = self.operands_of(Op::Unary(UnaryOp::Not), mask) {
            return self.select(inverse, b, a);
        }
        if a == b || self.is_all_ones(mask) || self.function[b].op == Op::Undef {
            return a;
        }
        if self.is_zero(mask) || self.function[a].op == Op::Undef {
            return b;
        }
        if self.ty(mask) == ty {
            if self.is_zero(b) {
                return self.binary(And, mask, a);
            }
            if self.is_all_ones(a) {
                return self.binary(Or, mask, b);
            }
            if self.is_zero(a) || ty.scalar == Scalar::Bool {
                let inverse = self.not(mask);
                let (a, b) = (self.binary(And, mask, a), self.binary(And, b, inverse));
                return self.binary(Or, a, b);
            }
        }
        self.pure(Op::Select, &[mask, a, b], ty)
    }

    pub fn compare(&mut self, comparison: Comparison, a: Value, b: Value) -> Value {
        use Comparison::*;
        let ty = self.ty(a);
        if self.has(Op::Compare(comparison), ty) {
            return self.pure(Op::Compare(comparison), &[a, b], self.mask_type(ty));
        }
        let inverse = match comparison {
            Ne => self.compare(Eq, a, b),
            SLe => self.compare(SLt, b, a),
            ULe if self.has(Op::Binary(UMin), ty) => {
                let least = self.binary(UMin, a, b);
                return self.compare(Eq, least, a);
            }
            ULe => self.compare(ULt, b, a),
            _ => {
                let [a, b] = [a, b].map(|operand| self.uniform_binary(Xor, operand, sign_bit(ty)));
                return self.compare(SLt, a, b);
            }
        };
        self.not(inverse)
    }

    pub fn unary(&mut self, op: UnaryOp, a: Value) -> Value {
        use UnaryOp::*;
        let ty = self.ty(a);
        if op == Not {
            if let Some([inner]) = self.operands_of(Op::Unary(Not), a) {
                return inner;
            }
            if self.function[a].op.is_constant() {
                return self.binary_constant(Xor, a, u64::MAX);
            }
        }
        if self.has(Op::Unary(op), ty) {
            return self.pure(Op::Unary(op), &[a], ty);
        }
        match op {
            Not => self.binary_constant(Xor, a, u64::MAX),
            Neg => {
                let zero = self.constant(ty, 0);
                self.binary(Sub, zero, a)
            }
            Abs => {
                let negated = self.unary(Neg, a);
                self.binary(SMax, a, negated)
            }
            FNeg | FAbs => {
                let bits = self.bitcast(a, Scalar::int(ty.scalar.bits()));
                let (op, constant) = if op == FNeg { (Xor, sign_bit(ty)) } else { (And, sign_bit(ty) - 1) };
                let bits = self.binary_constant(op, bits, constant);
                self.bitcast(bits, ty.scalar)
            }
            RecipEstimate | RsqrtEstimate => {
                let divisor = if op == RsqrtEstimate { self.unary(Sqrt, a) } else { a };
                let one = self.function.float_constant(ty, 1.0);
                self.binary(FDiv, one, divisor)
            }
            RoundToHalf => {
                let half = self.float_to_half(a);
                self.half_to_float(half)
            }
            PopCount => self.count_ones(a),
            LeadingZeros => self.count_leading_zeros(a),
            TrailingZeros => {
                let (below, inverse) = (self.binary_constant(Sub, a, 1), self.not(a));
                let trailing = self.binary(And, below, inverse);
                let rest = self.unary(LeadingZeros, trailing);
                let width = self.constant(ty, ty.scalar.bits().into());
                self.binary(Sub, width, rest)
            }
            Sqrt | Floor | Ceil | Trunc | Rint => unreachable!("every emitter has {op:?}"),
        }
    }

    /// Two factors reach the subnormals and infinity.
    fn scale(&mut self, a: Value, exponent: Value) -> Value {
        let ty = self.ty(a);
        let (mantissa_bits, bias) = if ty.scalar == Scalar::F32 { (23, 127.0) } else { (52, 1023.0) };
        // Adding the second leaves a biased exponent in the low bits.
        let [half, shifter] =
            [0.5, (3u64 << (mantissa_bits - 1)) as f64 + bias].map(|number| self.function.float_constant(ty, number));
        let first = self.binary(FMul, exponent, half);
        let first = self.unary(UnaryOp::Floor, first);
        [first, self.binary(FSub, exponent, first)].into_iter().fold(a, |product, part| {
            let shifted = self.binary(FAdd, part, shifter);
            let bits = self.bitcast(shifted, Scalar::int(ty.scalar.bits()));
            let bits = self.binary_constant(Shl, bits, mantissa_bits);
            let power = self.bitcast(bits, ty.scalar);
            self.binary(FMul, product, power)
        })
    }

    fn shift_and_mask(&mut self, a: Value, count: u64, mask: u64) -> Value {
        let shifted = self.binary_constant(LShr, a, count);
        self.binary_constant(And, shifted, mask)
    }

    /// Sums the bits in fields that double in size.
    fn count_ones(&mut self, a: Value) -> Value {
        let odd = self.shift_and_mask(a, 1, 0x5555_5555_5555_5555);
        let pairs = self.binary(Sub, a, odd);
        let [low, high] = [0, 2].map(|count| self.shift_and_mask(pairs, count, 0x3333_3333_3333_3333));
        let mut sum = self.binary(Add, low, high);
        let mut field = 4;
        while field < self.ty(a).scalar.bits() {
            let upper = self.binary_constant(LShr, sum, field.into());
            sum = self.binary(Add, sum, upper);
            if field == 4 {
                sum = self.binary_constant(And, sum, 0x0f0f_0f0f_0f0f_0f0f);
            }
            field *= 2;
        }
        self.binary_constant(And, sum, 0x7f)
    }

    fn count_leading_zeros(&mut self, a: Value) -> Value {
        let ty = self.ty(a);
        if ty.scalar == Scalar::I64 {
            let words = self.bitcast(a, Scalar::I32);
            let counts = self.unary(UnaryOp::LeadingZeros, words);
            let counts = self.bitcast(counts, Scalar::I64);
            let (high, low) = (self.binary_constant(LShr, counts, 32), self.binary_constant(And, counts, LOW_WORD));
            let high_is_empty = self.compare_constant(Comparison::Eq, high, 32);
            let both = self.binary(Add, high, low);
            return self.select(high_is_empty, both, high);
        }
        // The exponent of the number as a float tells. A bit cleared below the top one keeps it from rounding up.
        let below = self.binary_constant(LShr, a, 8);
        let below = self.not(below);
        let thinned = self.binary(And, a, below);
        let float = self.cast(CastOp::SignedToFloat, thinned, Scalar::F32);
        let bits = self.bitcast(float, Scalar::I32);
        let sign_and_exponent = self.binary_constant(LShr, bits, 23);
        let top_exponent = self.constant(ty, 127 + 31);
        let count = self.binary(Sub, top_exponent, sign_and_exponent);
        let count = self.binary_constant(SMax, count, 0);
        self.binary_constant(SMin, count, 32)
    }

    /// A vector's shift count must be below the width already. Division has `divide`.
    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        let ty = self.ty(a);
        if let Some(simple) = self.fold(op, a, b) {
            return simple;
        }
        if op == Mul
            && ty.scalar == Scalar::I64
            && ty.is_vector()
            && let Some(product) = self.multiply_extended(a, b)
        {
            return product;
        }
        let is_uniform_shift =
            matches!(op, Shl | LShr | AShr) && matches!(self.function[b].op, Op::Const(_) | Op::Splat);
        if self.has(Op::Binary(op), ty) || (is_uniform_shift && !self.has(Op::Binary(Shl), ty)) {
            return self.pure(Op::Binary(op), &[a, b], ty);
        }
        match op {
            SMin | SMax | UMin | UMax => {
                let less =
                    self.compare(if matches!(op, SMin | SMax) { Comparison::SLt } else { Comparison::ULt }, a, b);
                if matches!(op, SMin | UMin) { self.select(less, a, b) } else { self.select(less, b, a) }
            }
            FScale => self.scale(a, b),
            RotateLeft => {
                let complement = self.uniform_binary(Xor, b, u64::MAX);
                let negated = self.uniform_binary(Add, complement, 1);
                let back = self.uniform_binary(And, negated, u64::from(ty.scalar.bits() - 1));
                let (left, right) = (self.binary(Shl, a, b), self.binary(LShr, a, back));
                self.binary(Or, left, right)
            }
            AShr if self.has(Op::Binary(LShr), ty) => {
                let sign = self.constant(ty, sign_bit(ty));
                let (shifted, sign) = (self.binary(LShr, a, b), self.binary(LShr, sign, b));
                let flipped = self.binary(Xor, shifted, sign);
                self.binary(Sub, flipped, sign)
            }
            Shl if ty.scalar == Scalar::I32 => self.shift_by_multiplying(a, b),
            Mul | SMulHigh | UMulHigh
                if self.has(
                    Op::MulWide { signed: false },
                    ty.with_scalar(Scalar::I64).with_lanes((ty.bytes() / 8) as u16),
                ) =>
            {
                self.multiply_by_words(op, a, b)
            }
            _ => self.lane_by_lane(&[a, b], &mut |writer, lane| writer.binary(op, lane[0], lane[1])),
        }
    }

    /// The folds that expansions call for; the optimiser has done the rest.
    fn fold(&mut self, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
        let ty = self.ty(a);
        match op {
            Add | Sub | Or | Xor | Shl | LShr | AShr if self.is_zero(b) => return Some(a),
            Add | Or | Xor if self.is_zero(a) => return Some(b),
            And if self.is_all_ones(b) || self.is_zero(a) || a == b => return Some(a),
            And if self.is_all_ones(a) || self.is_zero(b) => return Some(b),
            Or if self.is_all_ones(a) || a == b => return Some(a),
            Or if self.is_all_ones(b) => return Some(b),
            _ => {}
        }
        let (a, b) = (self.lane_bits(a)?, self.lane_bits(b)?);
        let width = u64::from(ty.scalar.bits());
        let lanes = a.iter().zip(&b).map(|(&a, &b)| match op {
            Add => Some(a.wrapping_add(b)),
            Sub => Some(a.wrapping_sub(b)),
            And => Some(a & b),
            Or => Some(a | b),
            Xor => Some(a ^ b),
            Shl => Some(a << (b % width)),
            LShr => Some(a >> (b % width)),
            AShr => Some((ty.scalar.sign_extend(a) >> (b % width)) as u64),
            _ => None,
        });
        Some(self.function.constant_lanes(ty.scalar, &lanes.collect::<Option<LaneBits>>()?))
    }

    fn shift_by_multiplying(&mut self, a: Value, count: Value) -> Value {
        if let Some(counts) = self.lane_bits(count) {
            let powers: LaneBits = counts.iter().map(|count| 1 << count).collect();
            let powers = self.function.constant_lanes(Scalar::I32, &powers);
            return self.binary(Mul, a, powers);
        }
        // The power is made as a float, and negative, since 2^31 would be out of range.
        let exponent = self.binary_constant(Shl, count, 23);
        let bits = self.binary_constant(Add, exponent, (-1f32).to_bits().into());
        let float = self.bitcast(bits, Scalar::F32);
        let negative = self.cast(CastOp::FloatToSigned, float, Scalar::I32);
        let power = self.unary(UnaryOp::Neg, negative);
        self.binary(Mul, a, power)
    }
}
