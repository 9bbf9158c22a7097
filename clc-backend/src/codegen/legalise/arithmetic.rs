//! Splits the operations that work lane by lane. `I8` and `I16` lanes are worked on as `I32`, and are extended only
//! when an operation reads their upper bits.

use clc_ir::BinaryOp::*;
use clc_ir::{BinaryOp, CastOp, Comparison, Op, Scalar, Type, UnaryOp, Value};

use super::splitter::{Held, Splitter, Upper, is_narrow, legal_scalar, reads_as_signed};
use super::writer::Pieces;

impl Splitter<'_> {
    /// The lanes for which to combine masks: those that they share, or else those of their class.
    fn common_mask_lanes(&mut self, result: Value, masks: &[Value]) -> Scalar {
        let mut widths =
            masks.iter().filter(|&&mask| !self.is_constant(mask)).map(|&mask| self.held(mask).mask_lanes());
        let shared = widths.next().filter(|&first| widths.all(|other| other == first));
        shared.unwrap_or_else(|| self.mask_widths.preferred(result))
    }

    pub fn unary(&mut self, op: UnaryOp, result: Value, a: Value) -> Held {
        use UnaryOp::*;
        let scalar = self.source.ty(a).scalar;
        if scalar == Scalar::Bool {
            let lanes = self.common_mask_lanes(result, &[a]);
            return Held::mask(self.mask(a, lanes).iter().map(|&mask| self.out.not(mask)).collect(), lanes);
        }
        let (operand, upper) = match op {
            Abs => (Upper::Sign, Upper::Zeros),
            LeadingZeros | PopCount => (Upper::Zeros, Upper::Zeros),
            TrailingZeros => (Upper::Any, Upper::Zeros),
            _ => (Upper::Any, Upper::Any),
        };
        let operands = self.extended(a, operand);
        let out = &mut self.out;
        let piece = |&piece: &Value| match op {
            LeadingZeros if is_narrow(scalar) => {
                let count = out.unary(op, piece);
                out.binary_constant(Sub, count, u64::from(32 - scalar.bits()))
            }
            TrailingZeros if is_narrow(scalar) => {
                let bounded = out.binary_constant(Or, piece, 1 << scalar.bits());
                out.unary(op, bounded)
            }
            _ => out.unary(op, piece),
        };
        Held::with_upper(operands.iter().map(piece).collect(), upper)
    }

    pub fn pairwise(&mut self, op: BinaryOp, a: &[Value], b: &[Value]) -> Pieces {
        a.iter().zip(b).map(|(&a, &b)| self.out.binary(op, a, b)).collect()
    }

    pub fn add_to_pointer(&mut self, pointer: Value, bytes: Value) -> Held {
        if let (Some(bytes), false) = (self.source.as_constant(bytes), self.source.ty(pointer).is_vector()) {
            let pointer = self.scalar(pointer);
            return Held::one(self.out.offset(pointer, bytes));
        }
        let (pointers, bytes) = (self.numbers(pointer), self.numbers(bytes));
        self.pairwise(Add, &pointers, &bytes).into()
    }

    /// What both of two narrow values have, or get for nothing, above their lanes.
    fn common_upper(&self, a: Value, b: Value) -> Upper {
        match (self.upper_of(a), self.upper_of(b)) {
            (upper, _) if self.source.as_constant(b).is_some() => upper,
            (_, upper) if self.source.as_constant(a).is_some() => upper,
            (a, b) if a == b => a,
            _ => Upper::Any,
        }
    }

    /// The greater of two narrow numbers less the smaller. Their difference cannot wrap in the wider lanes.
    fn distance(&mut self, greater: Value, smaller: Value) -> Option<Held> {
        let [greater, smaller] = [greater, smaller].map(|value| &self.source[value]);
        let upper = match (greater.op, smaller.op) {
            _ if greater.args != smaller.args => return None,
            (Op::Binary(UMax), Op::Binary(UMin)) => Upper::Zeros,
            (Op::Binary(SMax), Op::Binary(SMin)) => Upper::Sign,
            _ => return None,
        };
        let (x, y) = (self.extended(greater.args[0], upper), self.extended(greater.args[1], upper));
        let differences = self.pairwise(Sub, &x, &y);
        let pieces = differences.iter().map(|&difference| self.out.unary(UnaryOp::Abs, difference));
        Some(Held::with_upper(pieces.collect(), Upper::Zeros))
    }

    pub fn binary(&mut self, op: BinaryOp, result: Value, a: Value, b: Value) -> Held {
        let scalar = self.source.ty(a).scalar;
        if scalar == Scalar::Bool {
            let lanes = self.common_mask_lanes(result, &[a, b]);
            let (a, b) = (self.mask(a, lanes), self.mask(b, lanes));
            return Held::mask(self.pairwise(op, &a, &b), lanes);
        }
        if matches!(op, Shl | LShr | AShr | RotateLeft) {
            return self.shift(op, a, b);
        }
        if op == Sub
            && is_narrow(scalar)
            && let Some(distance) = self.distance(a, b)
        {
            return distance;
        }
        let mut upper = match op {
            And | Or | Xor => self.common_upper(a, b),
            UMulHigh | UDiv | URem | UMin | UMax => Upper::Zeros,
            _ if reads_as_signed(Op::Binary(op)) => Upper::Sign,
            _ => Upper::Any,
        };
        let (x, y) = (self.extended(a, upper), self.extended(b, upper));
        let pieces = match op {
            SDiv | UDiv | SRem | URem => {
                x.iter().zip(&y).map(|(&x, &y)| self.out.divide(op, x, y, scalar.bits())).collect()
            }
            SMulHigh | UMulHigh if is_narrow(scalar) => {
                let shift = if op == SMulHigh { AShr } else { LShr };
                let products = self.pairwise(Mul, &x, &y);
                products.iter().map(|&product| self.out.binary_constant(shift, product, scalar.bits().into())).collect()
            }
            _ => self.pairwise(op, &x, &y),
        };
        match op {
            // The most negative number over -1 has not wrapped.
            SDiv => upper = Upper::Any,
            And if upper == Upper::Any && [a, b].iter().any(|&operand| self.upper_of(operand) == Upper::Zeros) => {
                upper = Upper::Zeros
            }
            _ => {}
        }
        Held::with_upper(pieces, upper)
    }

    fn shift(&mut self, op: BinaryOp, a: Value, count: Value) -> Held {
        let scalar = self.source.ty(a).scalar;
        let last = u64::from(scalar.bits() - 1);
        let operand = if op == Shl { Upper::Any } else { Upper::extended(op == AShr) };
        let (values, mut counts) = (self.extended(a, operand), self.numbers(count));
        if is_narrow(scalar) || self.out.ty(values[0]).is_vector() {
            for count in &mut counts {
                let mask = self
                    .out
                    .operands_of(Op::Binary(And), *count)
                    .and_then(|[_, mask]| self.out.function.as_constant(mask));
                if mask.is_none_or(|mask| mask > last) {
                    *count = self.out.uniform_binary(And, *count, last);
                }
            }
        }
        if op != RotateLeft || !is_narrow(scalar) {
            return Held::with_upper(self.pairwise(op, &values, &counts), operand);
        }
        let raised = self.pairwise(Shl, &values, &counts);
        let spilled: Pieces = raised.iter().map(|&piece| self.out.binary_constant(LShr, piece, last + 1)).collect();
        self.pairwise(Or, &raised, &spilled).into()
    }

    pub fn multiply_add(&mut self, fused: bool, args: &[Value]) -> Held {
        let [a, b, c] = [0, 1, 2].map(|index| self.numbers(args[index]));
        if !fused {
            let products = self.pairwise(FMul, &a, &b);
            return self.pairwise(FAdd, &products, &c).into();
        }
        let ty = self.out.ty(a[0]);
        (0..a.len()).map(|at| self.out.pure(Op::Fma, &[a[at], b[at], c[at]], ty)).collect::<Pieces>().into()
    }

    pub fn compare(&mut self, comparison: Comparison, result: Value, a: Value, b: Value) -> Held {
        let scalar = self.source.ty(a).scalar;
        if scalar == Scalar::Bool && matches!(comparison, Comparison::Eq | Comparison::Ne) {
            let mut held = self.binary(Xor, result, a, b);
            if comparison == Comparison::Eq {
                held.pieces.iter_mut().for_each(|mask| *mask = self.out.not(*mask));
            }
            return held;
        }
        // Sign extension keeps the unsigned order too.
        let signed = reads_as_signed(Op::Compare(comparison)) || self.common_upper(a, b) == Upper::Sign;
        let comparison = match comparison {
            Comparison::ULt if is_narrow(scalar) && !signed => Comparison::SLt,
            Comparison::ULe if is_narrow(scalar) && !signed => Comparison::SLe,
            other => other,
        };
        let [a, b] = [a, b].map(|operand| self.extended(operand, Upper::extended(signed)));
        Held::mask(a.iter().zip(&b).map(|(&a, &b)| self.out.compare(comparison, a, b)).collect(), scalar)
    }

    pub fn select(&mut self, result: Value, condition: Value, a: Value, b: Value) -> Held {
        let ty = self.source.ty(result);
        let is_mask = ty.scalar == Scalar::Bool;
        let lanes = if is_mask { self.common_mask_lanes(result, &[condition, a, b]) } else { ty.scalar };
        let upper = self.common_upper(a, b);
        let [a, b] =
            [a, b].map(|operand| if is_mask { self.mask(operand, lanes) } else { self.extended(operand, upper) });
        let masks = match self.source.ty(condition).lanes == ty.lanes {
            true => self.mask(condition, lanes),
            false => self.splat_mask(condition, ty.with_scalar(lanes)),
        };
        let pieces = (0..a.len()).map(|at| self.out.select(masks[at], a[at], b[at])).collect();
        Held { upper, ..Held::mask(pieces, lanes) }
    }

    pub fn cast(&mut self, op: CastOp, a: Value, ty: Type) -> Held {
        use CastOp::*;
        let from = self.source.ty(a).scalar;
        let to = legal_scalar(ty.scalar);
        let signed = reads_as_signed(Op::Cast(op));
        if from == Scalar::Bool {
            let is_integer = matches!(op, ZeroExtend | SignExtend);
            let numbers =
                self.mask_numbers(a, if is_integer { to } else { Scalar::I32 }, if signed { u64::MAX } else { 1 });
            let pieces = if is_integer { numbers } else { self.out.cast_pieces(SignedToFloat, &numbers, to) };
            return Held::with_upper(pieces, Upper::extended(signed));
        }
        if matches!(op, HalfToFloat | FloatToHalf) {
            let convert = if op == HalfToFloat {
                super::writer::Writer::half_to_float
            } else {
                super::writer::Writer::float_to_half
            };
            let pieces = self.extended(a, Upper::Zeros).iter().map(|&piece| convert(&mut self.out, piece)).collect();
            return Held::with_upper(pieces, Upper::Zeros);
        }
        let upper = if op == Truncate { Upper::Any } else { Upper::extended(signed) };
        let pieces = self.extended(a, upper);
        if legal_scalar(from) == to {
            return Held::with_upper(pieces, upper);
        }
        let op = match op {
            UnsignedToFloat if is_narrow(from) => SignedToFloat,
            FloatToUnsigned if is_narrow(ty.scalar) => FloatToSigned,
            other => other,
        };
        self.out.cast_pieces(op, &pieces, to).into()
    }
}
