//! Conversions between numbers, between pointers, and of bits.

use clc_ir::{AddressSpace, BinaryOp, CastOp, Scalar, Type, Value};
use spirv::Op;

use super::body::{Body, Operand, Operation};
use super::library::{Sign, rounding_suffix};
use crate::decorations::Mark;
use crate::error::{Result, require};
use crate::types::{Class, Number, Shape, Ty, width};

/// One side of a conversion.
type Side = (Class, Sign);

impl<'u> Body<'_, 'u> {
    pub fn conversion(&mut self, o: Operation<'u>) -> Result<Option<Value>> {
        const FLOAT: Side = (Class::Float, Sign::Signed);
        const SIGNED: Side = (Class::Int, Sign::Signed);
        const UNSIGNED: Side = (Class::Int, Sign::Unsigned);
        Ok(Some(match o.op {
            Op::UConvert => self.convert(o, UNSIGNED, UNSIGNED)?,
            Op::SConvert => self.convert(o, SIGNED, SIGNED)?,
            Op::SatConvertSToU => self.convert(o, SIGNED, UNSIGNED)?,
            Op::SatConvertUToS => self.convert(o, UNSIGNED, SIGNED)?,
            Op::FConvert => self.convert(o, FLOAT, FLOAT)?,
            Op::ConvertFToU => self.convert(o, FLOAT, UNSIGNED)?,
            Op::ConvertFToS => self.convert(o, FLOAT, SIGNED)?,
            Op::ConvertUToF => self.convert(o, UNSIGNED, FLOAT)?,
            Op::ConvertSToF => self.convert(o, SIGNED, FLOAT)?,
            Op::ConvertPtrToU => {
                let pointer = self.arg(o.args, 0)?;
                pointer.ty.pointer()?;
                let address = self.out.cast(CastOp::Bitcast, pointer.value, Type::I64);
                self.resized(address, o.ty.of_class(Class::Int)?, false)
            }
            Op::ConvertUToPtr => {
                let address = self.integer(o.args.word(0)?, Scalar::I64, false)?;
                self.out.cast(CastOp::Bitcast, address, Type::ptr(o.ty.pointer()?.0))
            }
            Op::GenericCastToPtrExplicit => self.pointer_into_space(o)?,
            Op::Bitcast | Op::PtrCastToGeneric | Op::GenericCastToPtr => {
                let operand = self.arg(o.args, 0)?;
                require!(o.op == Op::Bitcast || operand.ty.pointer().is_ok(), "a pointer is needed");
                self.reinterpret(operand, o.ty)?
            }
            _ => return Ok(None),
        }))
    }

    pub fn pointer_into_space(&mut self, o: Operation<'u>) -> Result<Value> {
        let (pointer, (space, _)) = (self.arg(o.args, 0)?, o.ty.pointer()?);
        require!(pointer.ty.pointer()?.0 == AddressSpace::Generic, "the pointer is not generic");
        require!(space != AddressSpace::Constant, "a generic pointer cannot lead to constant memory");
        Ok(self.out.cast(CastOp::ToSpace, pointer.value, Type::ptr(space)))
    }

    fn convert(&mut self, o: Operation<'u>, (class, sign): Side, (to_class, to_sign): Side) -> Result<Value> {
        let (([value], from), to) = (self.numbers(o.args, class)?, o.ty.of_class(to_class)?);
        require!(from.lanes == to.lanes, "the lengths differ");
        let (decorations, is_signed) = (self.unit.decorations(o.id), sign == Sign::Signed);
        let value = if is_signed { self.with_sign(value, from) } else { value };
        let saturates = decorations.has(Mark::Saturated) || matches!(o.op, Op::SatConvertSToU | Op::SatConvertUToS);
        if saturates || decorations.rounding.is_some() {
            require!(!to.is_odd(), "it is not supported for integers of {} bits", to.bits);
            let prefix = if to_sign == Sign::Signed { "convert_" } else { "convert_u" };
            let suffixes = [if saturates { "_sat" } else { "" }, decorations.rounding.map_or(Ok(""), rounding_suffix)?];
            let name = |lanes: u16| format!("{prefix}{}{}{}", to.element_name(), width(lanes), suffixes.concat());
            return self.library_by_width(name, &[self.number_argument(value, from, sign)]);
        }
        let value = self.real(value, from);
        // A float holds every integer that a `half` comes near.
        let real = if to.is_half() { to.holder().with_scalar(Scalar::F32) } else { to.holder() };
        Ok(match (class, to_class) {
            (Class::Float, Class::Float) if to.is_half() => self.out.to_half(value),
            (Class::Float, Class::Float) => self.out.cast(CastOp::FloatResize, value, real),
            (Class::Float, _) => {
                let op = if to_sign == Sign::Signed { CastOp::FloatToSigned } else { CastOp::FloatToUnsigned };
                let whole = self.out.cast(op, value, real);
                self.wrapped(whole, to)
            }
            (_, Class::Float) => {
                let op = if is_signed { CastOp::SignedToFloat } else { CastOp::UnsignedToFloat };
                let number = self.out.cast(op, value, real);
                self.rounded(number, to)
            }
            _ => self.resized(value, to, is_signed),
        })
    }

    fn reinterpret(&mut self, operand: Operand<'u>, to: &Ty) -> Result<Value> {
        let bits_of = |ty: &Ty| if matches!(ty.shape, Shape::Pointer(..)) { Ok(Number::ADDRESS) } else { ty.number() };
        if let (Shape::Pointer(own, _), &Shape::Pointer(space, _)) = (&operand.ty.shape, &to.shape)
            && (*own == space || [*own, space].contains(&AddressSpace::Generic))
        {
            let ty = if *own == space { self.out.ty(operand.value) } else { Type::ptr(space) };
            return Ok(self.out.cast(CastOp::Bitcast, operand.value, ty));
        }
        let (from, number) = (bits_of(operand.ty)?, bits_of(to)?);
        let [size, wanted] = [from, number].map(|side| side.bits * u32::from(side.lanes));
        require!(size == wanted, "it cannot make {wanted} bits of {size}");
        let value = self.held(operand.value);
        let value = self.out.cast(CastOp::Bitcast, value, from.holder());
        let value = if from.is_odd() || number.is_odd() {
            require!(size <= 64, "it is not supported for odd integers of more than 64 bits in all");
            self.repack(value, from, number)
        } else {
            self.out.cast(CastOp::Bitcast, value, number.holder())
        };
        let value = self.out.cast(CastOp::Bitcast, value, to.holder()?);
        Ok(self.unheld(value, to))
    }

    /// By way of one integer, for lanes that do not fill their holders.
    fn repack(&mut self, value: Value, from: Number, to: Number) -> Value {
        let as_integers = |number: Number| Number { class: Class::Int, ..number };
        let value = self.out.cast(CastOp::Bitcast, value, as_integers(from).holder());
        let mut packed = self.out.constant(Type::I64, 0);
        for (index, lane) in (0..).zip(self.lanes(value)) {
            let lane = self.out.resize(lane, Scalar::I64, false);
            let lane = self.out.binary_constant(BinaryOp::Shl, lane, index * u64::from(from.bits));
            packed = self.out.binary(BinaryOp::Or, packed, lane);
        }
        let lanes = (0..u64::from(to.lanes)).map(|index| {
            let lane = self.out.binary_constant(BinaryOp::LShr, packed, index * u64::from(to.bits));
            self.resized(lane, as_integers(to), false)
        });
        let lanes = Vec::from_iter(lanes);
        let vector = self.out.build(&lanes);
        self.out.cast(CastOp::Bitcast, vector, to.holder())
    }
}
