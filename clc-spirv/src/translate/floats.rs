//! Floating-point arithmetic and comparisons.

use clc_ir::{BinaryOp, Comparison, Flags, Op as Ir, UnaryOp, Value};
use spirv::Op;

use super::body::{Body, Operation};
use super::library::Sign::Signed;
use crate::decorations::Mark;
use crate::error::{Result, require};
use crate::types::{Class, Number};

const HALF_SIGN: u64 = 0x8000;

impl<'u> Body<'_, 'u> {
    pub fn float_operation(&mut self, o: Operation<'u>) -> Result<Option<Value>> {
        use Comparison::*;
        Ok(Some(match o.op {
            Op::FAdd => self.float_arithmetic(o, BinaryOp::FAdd)?,
            Op::FSub => self.float_arithmetic(o, BinaryOp::FSub)?,
            Op::FMul => self.float_arithmetic(o, BinaryOp::FMul)?,
            Op::FDiv => self.float_arithmetic(o, BinaryOp::FDiv)?,
            Op::FRem => self.library_operation(o, "fmod", o.args, Signed)?,
            Op::FMod => self.modulo(o)?,
            Op::FNegate => match self.numbers(o.args, Class::Float)? {
                ([a], number) if number.is_half() => self.out.binary_constant(BinaryOp::Xor, a, HALF_SIGN),
                ([a], _) => self.out.unary(UnaryOp::FNeg, a),
            },
            Op::VectorTimesScalar => {
                let ([vector], number) = self.reals(o)?;
                let factor = self.operand_like(o.args.word(1)?, self.unit.ty(o.ty.part(0)?.0)?)?;
                require!(o.ty.number()? == number, "the vector has the wrong type");
                let factor = self.real(factor, number);
                let factors = self.out.splat(factor, number.lanes);
                let product = self.float(o, Ir::Binary(BinaryOp::FMul), &[vector, factors]);
                self.rounded(product, number)
            }
            Op::Dot => {
                let ([a, b], number) = self.reals(o)?;
                let (a, b) = (self.lanes(a), self.lanes(b));
                let first = self.float(o, Ir::Binary(BinaryOp::FMul), &[a[0], b[0]]);
                let sum = a.iter().zip(&b).skip(1).fold(first, |sum, (&a, &b)| self.float(o, Ir::MulAdd, &[a, b, sum]));
                self.rounded(sum, number)
            }
            Op::IsNan => self.library_operation(o, "isnan", o.args, Signed)?,
            Op::IsInf => self.library_operation(o, "isinf", o.args, Signed)?,
            Op::IsFinite => self.library_operation(o, "isfinite", o.args, Signed)?,
            Op::IsNormal => self.library_operation(o, "isnormal", o.args, Signed)?,
            Op::SignBitSet => self.library_operation(o, "signbit", o.args, Signed)?,
            Op::FOrdNotEqual | Op::LessOrGreater | Op::FUnordEqual => {
                let ([a, b], _) = self.reals(o)?;
                let (less, greater) = (self.out.compare(FLt, a, b), self.out.compare(FLt, b, a));
                let differ = self.out.binary(BinaryOp::Or, less, greater);
                self.verdict(differ, o.op == Op::FUnordEqual)
            }
            // An unordered comparison is the opposite of an ordered one.
            Op::FOrdEqual => self.compare_floats(o, FEq, false, false)?,
            Op::FUnordNotEqual => self.compare_floats(o, FNe, false, false)?,
            Op::Unordered | Op::Ordered => self.compare_floats(o, FUnordered, false, o.op == Op::Ordered)?,
            Op::FOrdLessThan => self.compare_floats(o, FLt, false, false)?,
            Op::FOrdGreaterThan => self.compare_floats(o, FLt, true, false)?,
            Op::FOrdLessThanEqual => self.compare_floats(o, FLe, false, false)?,
            Op::FOrdGreaterThanEqual => self.compare_floats(o, FLe, true, false)?,
            Op::FUnordGreaterThanEqual => self.compare_floats(o, FLt, false, true)?,
            Op::FUnordLessThanEqual => self.compare_floats(o, FLt, true, true)?,
            Op::FUnordGreaterThan => self.compare_floats(o, FLe, false, true)?,
            Op::FUnordLessThan => self.compare_floats(o, FLe, true, true)?,
            _ => return Ok(None),
        }))
    }

    /// A `half` as a float, and any other as it is.
    pub fn real(&mut self, value: Value, number: Number) -> Value {
        if number.is_half() { self.out.half_to_float(value) } else { value }
    }

    /// The reverse of `real`.
    pub fn rounded(&mut self, value: Value, number: Number) -> Value {
        if number.is_half() { self.out.to_half(value) } else { value }
    }

    fn reals<const N: usize>(&mut self, o: Operation<'u>) -> Result<([Value; N], Number)> {
        let (args, number) = self.numbers(o.args, Class::Float)?;
        Ok((args.map(|arg| self.real(arg, number)), number))
    }

    fn float(&mut self, o: Operation<'u>, op: Ir, args: &[Value]) -> Value {
        let flags = if self.unit.decorations(o.id).has(Mark::Relaxed) { Flags::RELAXED } else { self.float_flags };
        self.out.push_with(op, args, self.out.ty(args[0]), flags)
    }

    fn float_arithmetic(&mut self, o: Operation<'u>, op: BinaryOp) -> Result<Value> {
        let (args, number) = self.reals::<2>(o)?;
        let result = self.float(o, Ir::Binary(op), &args);
        Ok(self.rounded(result, number))
    }

    /// The remainder with the divisor's sign.
    fn modulo(&mut self, o: Operation<'u>) -> Result<Value> {
        let ([a, b], number) = self.reals(o)?;
        let rest = self.library_value("fmod", &[self.plain(a, Signed), self.plain(b, Signed)])?;
        let signed = self.library_value("copysign", &[self.plain(rest, Signed), self.plain(b, Signed)])?;
        let (agree, moved) =
            (self.out.compare(Comparison::FEq, rest, signed), self.out.binary(BinaryOp::FAdd, rest, b));
        let result = self.out.select(agree, signed, moved);
        Ok(self.rounded(result, number))
    }

    fn compare_floats(
        &mut self,
        o: Operation<'u>,
        by: Comparison,
        is_swapped: bool,
        is_negated: bool,
    ) -> Result<Value> {
        let (args, _) = self.reals::<2>(o)?;
        let holds = self.out.compare(by, args[usize::from(is_swapped)], args[usize::from(!is_swapped)]);
        Ok(self.verdict(holds, is_negated))
    }

    fn verdict(&mut self, holds: Value, is_negated: bool) -> Value {
        let holds = if is_negated { self.out.unary(UnaryOp::Not, holds) } else { holds };
        self.of_truths(holds)
    }
}
