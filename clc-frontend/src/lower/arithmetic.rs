//! Operators and conversions on values.

use clc_ir::{BinaryOp, CastOp, Comparison, Flags, Op, Scalar, UnaryOp, Value};

use super::function::Lowering;
use crate::library::Element;
use crate::tree::{Arithmetic, Relation, Type};

/// A result whose last instruction waits, because its user may not need it.
#[derive(Clone, Copy)]
pub enum Term {
    Value(Value),
    /// Of floats, which a sum may take in.
    Product(Value, Value),
    /// A `Bool`, which stands for 0 or 1 of this integer type.
    Truth(Value, clc_ir::Type),
}

fn integer_op(op: Arithmetic, signed: bool) -> BinaryOp {
    match (op, signed) {
        (Arithmetic::Add, _) => BinaryOp::Add,
        (Arithmetic::Sub, _) => BinaryOp::Sub,
        (Arithmetic::Mul, _) => BinaryOp::Mul,
        (Arithmetic::Div, true) => BinaryOp::SDiv,
        (Arithmetic::Div, false) => BinaryOp::UDiv,
        (Arithmetic::Rem, true) => BinaryOp::SRem,
        (Arithmetic::Rem, false) => BinaryOp::URem,
        (Arithmetic::And, _) => BinaryOp::And,
        (Arithmetic::Or, _) => BinaryOp::Or,
        (Arithmetic::Xor, _) => BinaryOp::Xor,
        (Arithmetic::Shl, _) => BinaryOp::Shl,
        (Arithmetic::Shr, true) => BinaryOp::AShr,
        (Arithmetic::Shr, false) => BinaryOp::LShr,
    }
}

impl Lowering<'_, '_> {
    pub fn settle(&mut self, term: Term) -> Value {
        match term {
            Term::Value(value) => value,
            Term::Product(a, b) => self.float(Op::Binary(BinaryOp::FMul), &[a, b]),
            Term::Truth(holds, ty) => self.builder.cast(CastOp::ZeroExtend, holds, ty),
        }
    }

    /// Whether a scalar is other than zero, as a `Bool`.
    pub fn is_nonzero(&mut self, term: Term, ty: Type) -> Value {
        if let Term::Truth(holds, _) = term {
            return holds;
        }
        let value = self.settle(term);
        let value = self.computable(value, ty);
        let comparison = if self.builder.ty(value).scalar.is_float() { Comparison::FNe } else { Comparison::Ne };
        self.builder.compare_constant(comparison, value, 0)
    }

    /// A `half` as a float, and any other value as it is.
    fn computable(&mut self, value: Value, ty: Type) -> Value {
        if ty.element() == Element::Half { self.builder.half_to_float(value) } else { value }
    }

    fn float(&mut self, op: Op, args: &[Value]) -> Value {
        self.builder.push_with(op, args, self.builder.ty(args[0]), self.float_flags)
    }

    pub fn arithmetic(&mut self, op: Arithmetic, operands: [Term; 2], ty: Type, fuse: bool) -> Term {
        if ty.element() == Element::Half {
            let operands = operands.map(|term| {
                let half = self.settle(term);
                Term::Value(self.computable(half, ty))
            });
            let exact = self.float_arithmetic(op, operands, false);
            let exact = self.settle(exact);
            return Term::Value(self.builder.to_half(exact));
        }
        if ty.has_floats() {
            return self.float_arithmetic(op, operands, fuse);
        }
        if let ([Term::Truth(a, ty), Term::Truth(b, _)], Arithmetic::And | Arithmetic::Or | Arithmetic::Xor) =
            (operands, op)
        {
            return Term::Truth(self.builder.binary(integer_op(op, false), a, b), ty);
        }
        let (operands, signed, ir) = (operands.map(|term| self.settle(term)), ty.element().is_signed(), self.ir(ty));
        let may_overflow = matches!(op, Arithmetic::Add | Arithmetic::Sub | Arithmetic::Mul);
        let is_undefined = may_overflow && signed && ir.scalar.bits() >= 32 && !self.tree.is_library;
        let flags = if is_undefined { Flags::NO_SIGNED_WRAP } else { Flags::NONE };
        Term::Value(self.builder.push_with(Op::Binary(integer_op(op, signed)), &operands, ir, flags))
    }

    fn float_arithmetic(&mut self, op: Arithmetic, operands: [Term; 2], fuse: bool) -> Term {
        let is_sum = matches!(op, Arithmetic::Add | Arithmetic::Sub);
        let signed = |lowering: &mut Self, value| match op {
            Arithmetic::Sub => lowering.builder.unary(UnaryOp::FNeg, value),
            _ => value,
        };
        let args = match operands {
            [Term::Product(a, b), addend] if is_sum && fuse => {
                let addend = self.settle(addend);
                [a, b, signed(self, addend)]
            }
            [addend, Term::Product(a, b)] if is_sum && fuse => [signed(self, a), b, self.settle(addend)],
            _ => {
                let [a, b] = operands.map(|term| self.settle(term));
                let op = match op {
                    Arithmetic::Mul if fuse => return Term::Product(a, b),
                    Arithmetic::Mul => BinaryOp::FMul,
                    Arithmetic::Add => BinaryOp::FAdd,
                    Arithmetic::Sub => BinaryOp::FSub,
                    _ => BinaryOp::FDiv,
                };
                return Term::Value(self.float(Op::Binary(op), &[a, b]));
            }
        };
        Term::Value(self.float(Op::MulAdd, &args))
    }

    pub fn compare(&mut self, relation: Relation, [a, b]: [Value; 2], ty: Type) -> Term {
        let [for_floats, for_signed, for_unsigned] = match relation {
            Relation::Eq => [Comparison::FEq, Comparison::Eq, Comparison::Eq],
            Relation::Ne => [Comparison::FNe, Comparison::Ne, Comparison::Ne],
            Relation::Lt | Relation::Gt => [Comparison::FLt, Comparison::SLt, Comparison::ULt],
            Relation::Le | Relation::Ge => [Comparison::FLe, Comparison::SLe, Comparison::ULe],
        };
        let for_integers = if ty.element().is_signed() { for_signed } else { for_unsigned };
        let [a, b] = [a, b].map(|operand| self.computable(operand, ty));
        let (a, b) = if matches!(relation, Relation::Gt | Relation::Ge) { (b, a) } else { (a, b) };
        let holds = self.builder.compare(if ty.has_floats() { for_floats } else { for_integers }, a, b);
        let result = self.ir(ty.truth());
        match ty.is_vector() {
            true => Term::Value(self.builder.cast(CastOp::SignExtend, holds, result)),
            false => Term::Truth(holds, result),
        }
    }

    /// `pointer + index * stride`.
    pub fn index(&mut self, pointer: Value, index: Value, stride: i64) -> Value {
        if let Some(index) = self.builder.function.as_signed_constant(index) {
            return self.builder.ptr_offset(pointer, index.wrapping_mul(stride));
        }
        let bytes = if stride == 1 {
            index
        } else {
            let stride = self.builder.constant(clc_ir::Type::I64, stride as u64);
            self.builder.push_with(
                Op::Binary(BinaryOp::Mul),
                &[index, stride],
                clc_ir::Type::I64,
                Flags::NO_SIGNED_WRAP,
            )
        };
        self.builder.ptr_add(pointer, bytes)
    }

    pub fn convert(&mut self, term: Term, from: Type, to: Type) -> Term {
        let target = self.ir(to);
        match term {
            _ if from == to => return term,
            _ if to == Type::VOID => return Term::Value(self.nothing()),
            _ if to == Type::BOOL => return Term::Truth(self.is_nonzero(term, from), target),
            Term::Truth(holds, _) if to.is_integer() => return Term::Truth(holds, target),
            _ => {}
        }
        let value = self.settle(term);
        if from.lanes() == to.lanes() && [from, to].iter().any(|ty| ty.element() == Element::Half) {
            return Term::Value(self.convert_half(value, from, to));
        }
        let (source, signed) = (self.builder.ty(value), from.element().is_signed());
        let op = match (source.scalar.is_float(), target.scalar.is_float()) {
            _ if source.lanes < target.lanes => return Term::Value(self.builder.splat(value, target.lanes)),
            (true, true) => CastOp::FloatResize,
            (true, false) if to.element().is_signed() => CastOp::FloatToSigned,
            (true, false) => CastOp::FloatToUnsigned,
            (false, true) if signed => CastOp::SignedToFloat,
            (false, true) => CastOp::UnsignedToFloat,
            (false, false) if source == target => return Term::Value(value),
            (false, false)
                if [source, target].contains(&clc_ir::Type::ptr(clc_ir::AddressSpace::Generic))
                    && source.bytes() == target.bytes() =>
            {
                CastOp::Bitcast
            }
            (false, false) => {
                let as_integer = |scalar: Scalar| if scalar.is_ptr() { Scalar::I64 } else { scalar };
                let value = self.builder.cast(CastOp::Bitcast, value, source.with_scalar(as_integer(source.scalar)));
                let value = self.builder.resize(value, as_integer(target.scalar), signed);
                return Term::Value(self.builder.cast(CastOp::Bitcast, value, target));
            }
        };
        Term::Value(self.builder.cast(op, value, target))
    }

    /// To a `half` or from one, by way of a float. That holds every integer which a `half` comes near.
    fn convert_half(&mut self, value: Value, from: Type, to: Type) -> Value {
        let float = Type::Basic(Element::Float, from.lanes());
        let value = Term::Value(self.computable(value, from));
        let number = match from.element() {
            Element::Half => self.convert(value, float, to),
            Element::Double => value,
            _ => self.convert(value, from, float),
        };
        let number = self.settle(number);
        if from.element() == Element::Half { number } else { self.builder.to_half(number) }
    }

    pub fn reinterpret(&mut self, value: Value, to: clc_ir::Type) -> Value {
        if self.builder.ty(value).lanes == to.lanes {
            return self.builder.cast(CastOp::Bitcast, value, to);
        }
        let padded = self.padded(value);
        let result = self.builder.cast(CastOp::Bitcast, padded, to.with_lanes(to.lanes.next_power_of_two()));
        if to.lanes == 3 { self.builder.shuffle(result, result, &[0, 1, 2]) } else { result }
    }
}
