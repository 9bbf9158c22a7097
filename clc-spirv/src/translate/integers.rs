//! Arithmetic, bit operations and comparisons on integers, and logic.

use clc_ir::{BinaryOp, CastOp, Comparison, Flags, Op as Ir, Scalar, Type, UnaryOp, Value};
use spirv::Op;

use super::body::{Body, Operation};
use super::library::Sign::{Signed, Unsigned};
use crate::decorations::Mark;
use crate::error::{Result, require};
use crate::types::{Class, Number};

impl<'u> Body<'_, 'u> {
    pub fn integer_operation(&mut self, o: Operation<'u>) -> Result<Option<Value>> {
        use {BinaryOp::*, Comparison::*};
        Ok(Some(match o.op {
            Op::IAdd => self.arithmetic(o, Add)?,
            Op::ISub => self.arithmetic(o, Sub)?,
            Op::IMul => self.arithmetic(o, Mul)?,
            Op::UDiv => self.arithmetic(o, UDiv)?,
            Op::UMod => self.arithmetic(o, URem)?,
            Op::SDiv => self.arithmetic(o, SDiv)?,
            Op::SRem | Op::SMod => self.arithmetic(o, SRem)?,
            Op::BitwiseAnd => self.arithmetic(o, And)?,
            Op::BitwiseOr => self.arithmetic(o, Or)?,
            Op::BitwiseXor => self.arithmetic(o, Xor)?,
            Op::ShiftLeftLogical => self.shift(o, Shl)?,
            Op::ShiftRightLogical => self.shift(o, LShr)?,
            Op::ShiftRightArithmetic => self.shift(o, AShr)?,
            Op::SNegate | Op::Not => {
                let ([a], number) = self.numbers(o.args, Class::Int)?;
                let result = self.out.unary(if o.op == Op::Not { UnaryOp::Not } else { UnaryOp::Neg }, a);
                self.wrapped(result, number)
            }
            Op::IEqual => self.compare_integers(o, Eq, false)?,
            Op::INotEqual => self.compare_integers(o, Ne, false)?,
            Op::ULessThan | Op::UGreaterThan => self.compare_integers(o, ULt, o.op == Op::UGreaterThan)?,
            Op::SLessThan | Op::SGreaterThan => self.compare_integers(o, SLt, o.op == Op::SGreaterThan)?,
            Op::ULessThanEqual | Op::UGreaterThanEqual => {
                self.compare_integers(o, ULe, o.op == Op::UGreaterThanEqual)?
            }
            Op::SLessThanEqual | Op::SGreaterThanEqual => {
                self.compare_integers(o, SLe, o.op == Op::SGreaterThanEqual)?
            }
            Op::LogicalAnd => self.logic(o, And)?,
            Op::LogicalOr => self.logic(o, Or)?,
            Op::LogicalEqual | Op::LogicalNotEqual => self.logic(o, Xor)?,
            Op::LogicalNot => {
                let ([a], _) = self.numbers(o.args, Class::Bool)?;
                let a = self.truths(a);
                let opposite = self.out.unary(UnaryOp::Not, a);
                self.of_truths(opposite)
            }
            Op::Any | Op::All => {
                let ([vector], _) = self.numbers(o.args, Class::Bool)?;
                let (lanes, op) = (self.lanes(vector), if o.op == Op::Any { Or } else { And });
                let whole = lanes[1..].iter().fold(lanes[0], |whole, &lane| self.out.binary(op, whole, lane));
                self.truths(whole)
            }
            Op::BitCount => {
                let ([a], _) = self.numbers(o.args, Class::Int)?;
                let count = self.out.unary(UnaryOp::PopCount, a);
                self.resized(count, o.ty.of_class(Class::Int)?, false)
            }
            // LLVM's optimiser also reverses integers of one bit.
            Op::BitReverse if o.ty.of_class(Class::Bool).is_ok() => self.operand_like(o.args.word(0)?, o.ty)?,
            Op::BitReverse => {
                let (a, number) = (self.operand_like(o.args.word(0)?, o.ty)?, o.ty.of_class(Class::Int)?);
                let reversed = self.library_value("bit_reverse", &[self.plain(a, Unsigned)])?;
                self.out.binary_constant(LShr, reversed, (number.holder().scalar.bits() - number.bits).into())
            }
            Op::BitFieldInsert => self.bit_field(o, "bitfield_insert", 2)?,
            Op::BitFieldSExtract => self.bit_field(o, "bitfield_extract_signed", 1)?,
            Op::BitFieldUExtract => self.bit_field(o, "bitfield_extract_unsigned", 1)?,
            Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => self.with_high_part(o)?,
            Op::SDot | Op::SDotAccSat => self.integer_dot(o, [true, true])?,
            Op::UDot | Op::UDotAccSat => self.integer_dot(o, [false, false])?,
            Op::SUDot | Op::SUDotAccSat => self.integer_dot(o, [true, false])?,
            _ => return Ok(None),
        }))
    }

    /// Extends or truncates an integer whose spare bits already suit `is_signed`.
    pub fn resized(&mut self, value: Value, to: Number, is_signed: bool) -> Value {
        let value = self.out.resize(value, to.holder().scalar, is_signed);
        self.wrapped(value, to)
    }

    fn promises(&self, o: Operation<'u>, number: Number) -> Flags {
        let decorations = self.unit.decorations(o.id);
        let flag = |mark, flag| if decorations.has(mark) && !number.is_odd() { flag } else { Flags::NONE };
        flag(Mark::NoSignedWrap, Flags::NO_SIGNED_WRAP) | flag(Mark::NoUnsignedWrap, Flags::NO_UNSIGNED_WRAP)
    }

    fn arithmetic(&mut self, o: Operation<'u>, op: BinaryOp) -> Result<Value> {
        use BinaryOp::*;
        let (mut args, number) = self.numbers::<2>(o.args, Class::Int)?;
        if matches!(op, SDiv | SRem) {
            args = args.map(|arg| self.with_sign(arg, number));
        }
        let flags = if matches!(op, Add | Sub | Mul) { self.promises(o, number) } else { Flags::NONE };
        let mut result = self.out.push_with(Ir::Binary(op), &args, number.ir(), flags);
        if o.op == Op::SMod {
            let signs = self.out.binary(Xor, result, args[1]);
            let differ = self.out.compare_constant(Comparison::SLt, signs, 0);
            let remains = self.out.compare_constant(Comparison::Ne, result, 0);
            let (is_moved, moved) = (self.out.binary(And, differ, remains), self.out.binary(Add, result, args[1]));
            result = self.out.select(is_moved, moved, result);
        }
        Ok(self.wrapped(result, number))
    }

    fn shift(&mut self, o: Operation<'u>, op: BinaryOp) -> Result<Value> {
        let (([mut base], number), count) = (self.numbers(o.args, Class::Int)?, self.arg(o.args, 1)?);
        require!(count.ty.of_class(Class::Int)?.lanes == number.lanes, "the count has the wrong length");
        let count = self.out.resize(count.value, number.holder().scalar, false);
        if op == BinaryOp::AShr {
            base = self.with_sign(base, number);
        }
        let flags = if op == BinaryOp::Shl { self.promises(o, number) } else { Flags::NONE };
        let result = self.out.push_with(Ir::Binary(op), &[base, count], number.ir(), flags);
        Ok(self.wrapped(result, number))
    }

    fn compare_integers(&mut self, o: Operation<'u>, comparison: Comparison, is_swapped: bool) -> Result<Value> {
        let (mut args, number) = self.numbers::<2>(o.args, Class::Int)?;
        if matches!(comparison, Comparison::SLt | Comparison::SLe) {
            args = args.map(|arg| self.with_sign(arg, number));
        }
        let holds = self.out.compare(comparison, args[usize::from(is_swapped)], args[usize::from(!is_swapped)]);
        Ok(self.of_truths(holds))
    }

    fn logic(&mut self, o: Operation<'u>, op: BinaryOp) -> Result<Value> {
        let [a, b] = self.numbers(o.args, Class::Bool)?.0.map(|arg| self.truths(arg));
        let result = self.out.binary(op, a, b);
        let result = if o.op == Op::LogicalEqual { self.out.unary(UnaryOp::Not, result) } else { result };
        Ok(self.of_truths(result))
    }

    /// Takes so many values, then an offset and a count.
    fn bit_field(&mut self, o: Operation<'u>, name: &str, values: usize) -> Result<Value> {
        let mut args = Vec::new();
        for index in 0..values + 2 {
            let id = o.args.word(index)?;
            let value =
                if index < values { self.operand_like(id, o.ty)? } else { self.integer(id, Scalar::I32, false)? };
            args.push(self.plain(value, Unsigned));
        }
        let number = o.ty.of_class(Class::Int)?;
        self.library_value(name, &args).map(|field| self.wrapped(field, number))
    }

    fn with_high_part(&mut self, o: Operation<'u>) -> Result<Value> {
        let ([a, b], number) = self.numbers(o.args, Class::Int)?;
        require!(!number.is_odd() && o.ty.is_aggregate(), "it is not supported for these types");
        let out = &mut self.out;
        let low = match o.op {
            Op::IAddCarry => out.binary(BinaryOp::Add, a, b),
            Op::ISubBorrow => out.binary(BinaryOp::Sub, a, b),
            _ => out.binary(BinaryOp::Mul, a, b),
        };
        let high = match o.op {
            Op::IAddCarry => out.compare(Comparison::ULt, low, a),
            Op::ISubBorrow => out.compare(Comparison::ULt, a, b),
            Op::UMulExtended => out.binary(BinaryOp::UMulHigh, a, b),
            _ => out.binary(BinaryOp::SMulHigh, a, b),
        };
        let (high, pair) = (self.resized(high, number, false), self.temporary(o.ty));
        self.set_member(pair, o.ty, 0, low)?;
        self.set_member(pair, o.ty, 1, high).map(|()| pair)
    }

    fn integer_dot(&mut self, o: Operation<'u>, signs: [bool; 2]) -> Result<Value> {
        let ((args, number), result) = (self.numbers::<2>(o.args, Class::Int)?, o.ty.of_class(Class::Int)?);
        let is_packed = number == Number::scalar(Class::Int, 32);
        require!(!number.is_odd() && !result.is_odd() && result.lanes == 1, "it is not supported for these types");
        let [a, b] = [0, 1].map(|side| {
            let ty = if is_packed { Type::new(Scalar::I8, 4) } else { number.ir() };
            let lanes = self.out.cast(CastOp::Bitcast, args[side], ty);
            self.out.resize(lanes, result.holder().scalar, signs[side])
        });
        let products = self.out.binary(BinaryOp::Mul, a, b);
        let products = self.lanes(products);
        let sum = products[1..].iter().fold(products[0], |sum, &next| self.out.binary(BinaryOp::Add, sum, next));
        if matches!(o.op, Op::SDot | Op::UDot | Op::SUDot) {
            return Ok(sum);
        }
        let (before, sign) = (self.operand_like(o.args.word(2)?, o.ty)?, if signs[0] { Signed } else { Unsigned });
        self.library_value("add_sat", &[self.plain(sum, sign), self.plain(before, sign)])
    }
}
