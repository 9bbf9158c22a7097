//! Multiplication and division of integers, where the emitter lacks them or they could trap.

use clc_ir::BinaryOp::*;
use clc_ir::{BinaryOp, CastOp, Comparison, Flags, Op, Scalar, UnaryOp, Value};

use super::expand::{LOW_WORD, sign_bit};
use super::writer::{LaneBits, Pieces, Writer};

impl Writer<'_> {
    /// Whether each `I64` lane is known to be an extended 32-bit number.
    fn fits_word(&self, value: Value, signed: bool) -> bool {
        let inst = &self.function[value];
        let fits = |bits: u64| if signed { i32::try_from(bits as i64).is_ok() } else { bits <= LOW_WORD };
        let constant = || self.function.as_constant(inst.args[1]);
        match inst.op {
            Op::Const(bits) => fits(bits),
            Op::Splat => self.fits_word(inst.args[0], signed),
            Op::Cast(CastOp::ZeroExtend) => !signed,
            Op::Cast(CastOp::SignExtend) => signed,
            Op::Binary(And) => constant().is_some_and(|mask| mask <= LOW_WORD && fits(mask)),
            Op::Binary(LShr) => constant().is_some_and(|count| fits(u64::MAX >> (count % 64))),
            _ => false,
        }
    }

    pub fn multiply_extended(&mut self, a: Value, b: Value) -> Option<Value> {
        let ty = self.ty(a);
        let signed =
            [false, true].into_iter().find(|&signed| self.fits_word(a, signed) && self.fits_word(b, signed))?;
        self.has(Op::MulWide { signed }, ty).then(|| self.pure(Op::MulWide { signed }, &[a, b], ty))
    }

    /// Long multiplication, with 32-bit digits.
    pub fn multiply_by_words(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        let ty = self.ty(a);
        let [x, y] = [a, b].map(|operand| self.bitcast(operand, Scalar::I64));
        let wide = self.ty(x);
        let [x_high, y_high] = [x, y].map(|operand| self.binary_constant(LShr, operand, 32));
        let signed = op == SMulHigh && ty.scalar == Scalar::I32 && self.has(Op::MulWide { signed: true }, wide);
        let [low, left, right, high] = [[x, y], [x_high, y], [x, y_high], [x_high, y_high]]
            .map(|pair| self.pure(Op::MulWide { signed }, &pair, wide));
        if op == Mul {
            let mut middle = self.constant(ty, 0);
            for (operand, product) in [(a, left), (b, right)] {
                if !self.fits_word(operand, false) {
                    middle = self.binary(Add, middle, product);
                }
            }
            let middle = self.binary_constant(Shl, middle, 32);
            return self.binary(Add, low, middle);
        }
        let carry = self.binary_constant(LShr, low, 32);
        let mut product = if ty.scalar == Scalar::I32 {
            let [even, odd] = [carry, high].map(|products| self.bitcast(products, Scalar::I32));
            let lanes = u64::from(ty.lanes);
            self.shuffle(even, odd, &(0..lanes).map(|lane| lane + lane % 2 * lanes).collect::<LaneBits>())
        } else {
            let first = self.binary(Add, left, carry);
            let first_low = self.binary_constant(And, first, LOW_WORD);
            let second = self.binary(Add, right, first_low);
            [first, second].into_iter().fold(high, |sum, partial| {
                let carry = self.binary_constant(LShr, partial, 32);
                self.binary(Add, sum, carry)
            })
        };
        if op == SMulHigh && !signed {
            for (operand, other) in [(a, b), (b, a)] {
                let negative = self.compare_constant(Comparison::SLt, operand, 0);
                let less = self.binary(Sub, product, other);
                product = self.select(negative, less, product);
            }
        }
        product
    }

    /// Division or remainder of lanes that hold extended numbers of `bits` bits.
    pub fn divide(&mut self, op: BinaryOp, a: Value, b: Value, bits: u32) -> Value {
        let ty = self.ty(a);
        let signed = matches!(op, SDiv | SRem);
        if ty.is_vector() && ty.scalar == Scalar::I64 {
            return self.lane_by_lane(&[a, b], &mut |writer, lane| writer.divide(op, lane[0], lane[1], bits));
        }
        // The test for overflow and the division must see the same dividend.
        let a = if self.function[a].op == Op::Undef { self.constant(ty, 0) } else { a };
        let b = self.safe_divisor(a, b, signed && bits >= 32);
        if !ty.is_vector() {
            // It stays in place, as it is slow and may be rarely needed.
            return self.effect(Op::Binary(op), &[a, b], ty, Flags::NONE);
        }
        // A float with more bits than the operands cannot round a quotient up to the next integer.
        let float = if bits < 24 { Scalar::F32 } else { Scalar::F64 };
        let (to_float, from_float) = match signed || bits < 32 {
            true => (CastOp::SignedToFloat, CastOp::FloatToSigned),
            false => (CastOp::UnsignedToFloat, CastOp::FloatToUnsigned),
        };
        let [dividends, divisors] = [a, b].map(|operand| self.cast_pieces(to_float, &[operand], float));
        let quotients: Pieces = dividends.iter().zip(&divisors).map(|(&a, &b)| self.binary(FDiv, a, b)).collect();
        let quotient = if self.has_with(Op::Cast(from_float), ty, ty.with_scalar(float)) {
            self.cast_pieces(from_float, &quotients, Scalar::I32)[0]
        } else {
            // A quotient is in range, so one bias serves every lane.
            let whole: Pieces = quotients.iter().map(|&piece| self.unary(UnaryOp::Trunc, piece)).collect();
            let biased: Pieces = whole.iter().map(|&piece| self.add_float(piece, -(2f64.powi(31)))).collect();
            let number = self.cast_pieces(CastOp::FloatToSigned, &biased, Scalar::I32)[0];
            self.binary_constant(Xor, number, 1 << 31)
        };
        if matches!(op, SDiv | UDiv) {
            return quotient;
        }
        let product = self.binary(Mul, quotient, b);
        self.binary(Sub, a, product)
    }

    fn safe_divisor(&mut self, a: Value, b: Value, may_overflow: bool) -> Value {
        let ty = self.ty(a);
        if self.function.as_signed_constant(b).is_some_and(|divisor| divisor != 0 && divisor != -1) {
            return b;
        }
        let one = self.constant(ty, 1);
        let is_zero = self.compare_constant(Comparison::Eq, b, 0);
        let nonzero = self.select(is_zero, one, b);
        if !may_overflow {
            return nonzero;
        }
        let (from_least, from_minus_one) = (self.binary_constant(Xor, a, sign_bit(ty)), self.not(b));
        let distance = self.binary(Or, from_least, from_minus_one);
        let overflows = self.compare_constant(Comparison::Eq, distance, 0);
        self.select(overflows, one, nonzero)
    }
}
