//! The state of one function's translation, and the ways to get at operands.

use std::cell::Cell;

use clc_ir::{BinaryOp, Builder, CastOp, Comparison, FileId, Flags, Function, Scalar, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op;

use crate::error::{Result, refuse, require};
use crate::il::Il;
use crate::instruction::{Id, Operands};
use crate::linker::Linker;
use crate::types::{Class, Number, Ty};
use crate::unit::Unit;

/// Constants made of constants can stand for far more than the module holds. This is what may still be spent on them.
pub struct Steps(Cell<usize>);

impl Steps {
    pub fn for_module(il: &Il) -> Self {
        Self(Cell::new((1 << 20) + 2 * il.size()))
    }

    pub fn take(&self, count: usize) -> Result {
        let Some(left) = self.0.get().checked_sub(count) else {
            refuse!("the module's constants expand past the limit for its size")
        };
        self.0.set(left);
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub struct Operand<'u> {
    pub value: Value,
    pub ty: &'u Ty,
}

/// An instruction that has a result.
#[derive(Clone, Copy)]
pub struct Operation<'u> {
    pub op: Op,
    pub ty: &'u Ty,
    pub id: Id,
    pub args: Operands<'u>,
}

pub struct Body<'a, 'u> {
    pub unit: &'u Unit,
    pub steps: &'a Steps,
    /// There is none while declarations are read.
    linker: Option<&'a mut dyn Linker>,
    pub out: Builder<'a>,
    pub float_flags: Flags,
    pub values: FxHashMap<Id, Operand<'u>>,
    /// The image and the sampler of each sampled image.
    pub sampled: FxHashMap<Id, [Operand<'u>; 2]>,
    /// The bytes of each integer of more than 64 bits.
    pub wide: FxHashMap<Id, Vec<Value>>,
    /// Addresses in the copies of built-in variables. They are private, though some compilers declare them global.
    pub inputs: FxHashSet<Value>,
    pub files: FxHashMap<Id, FileId>,
    /// How many constants are being made, each for the one before.
    pub depth: usize,
}

impl<'a, 'u> Body<'a, 'u> {
    pub fn new(
        unit: &'u Unit,
        steps: &'a Steps,
        function: &'a mut Function,
        linker: Option<&'a mut (dyn Linker + '_)>,
    ) -> Self {
        let (entry, (values, sampled, wide, inputs, files)) = (function.entry, Default::default());
        let (out, linker) = (Builder::new(function, entry), linker.map(|linker| linker as &mut dyn Linker));
        Self { unit, steps, linker, out, float_flags: Flags::NONE, values, sampled, wide, inputs, files, depth: 0 }
    }

    pub fn linker(&mut self) -> Result<(&mut dyn Linker, &mut Builder<'a>)> {
        let Some(linker) = &mut self.linker else { refuse!("its value is not known before linking") };
        Ok((&mut **linker, &mut self.out))
    }

    pub fn define(&mut self, id: Id, value: Value, ty: &'u Ty) -> Result<Operand<'u>> {
        let (found, declared) = (self.out.ty(value), ty.ir()?);
        let fits = found == declared || (declared.scalar.is_ptr() && self.inputs.contains(&value));
        require!(fits && found != Type::VOID, "it gives {found}, and its type says {declared}");
        require!(self.values.insert(id, Operand { value, ty }).is_none(), "%{id} is defined twice");
        Ok(Operand { value, ty })
    }

    pub fn operand(&mut self, id: Id) -> Result<Operand<'u>> {
        self.values.get(&id).copied().map_or_else(|| self.outer_value(id), Ok)
    }

    pub fn arg(&mut self, args: Operands<'_>, index: usize) -> Result<Operand<'u>> {
        self.operand(args.word(index)?)
    }

    /// An operand that must be held as one of this type is.
    pub fn operand_like(&mut self, id: Id, ty: &Ty) -> Result<Value> {
        let operand = self.operand(id)?;
        let is_alike = self.out.ty(operand.value) == ty.ir()? && operand.ty.as_number() == ty.as_number();
        let is_alike = is_alike && operand.ty.bytes == ty.bytes && operand.ty.is_aggregate() == ty.is_aggregate();
        require!(is_alike, "%{id} has the wrong type");
        Ok(operand.value)
    }

    /// The first operands, which have one type of this class.
    pub fn numbers<const N: usize>(&mut self, args: Operands<'_>, class: Class) -> Result<([Value; N], Number)> {
        let first = self.arg(args, 0)?;
        let mut values = [first.value; N];
        for (index, value) in values.iter_mut().enumerate().skip(1) {
            *value = self.operand_like(args.word(index)?, first.ty)?;
        }
        Ok((values, first.ty.of_class(class)?))
    }

    /// An integer scalar, as another size.
    pub fn integer(&mut self, id: Id, to: Scalar, is_signed: bool) -> Result<Value> {
        let operand = self.operand(id)?;
        let number = operand.ty.of_class(Class::Int)?;
        require!(number.lanes == 1, "%{id} must be a scalar");
        let value = if is_signed { self.with_sign(operand.value, number) } else { operand.value };
        Ok(self.out.resize(value, to, is_signed))
    }

    /// The value of an operand, if it is a constant.
    pub fn known(&mut self, id: Id) -> Result<Option<u64>> {
        let value = self.operand(id)?.value;
        Ok(self.out.function.as_constant(value))
    }

    /// Fills the spare bits of an odd integer with its sign.
    pub fn with_sign(&mut self, value: Value, number: Number) -> Value {
        if !number.is_odd() {
            return value;
        }
        let spare = (number.holder().scalar.bits() - number.bits).into();
        let raised = self.out.binary_constant(BinaryOp::Shl, value, spare);
        self.out.binary_constant(BinaryOp::AShr, raised, spare)
    }

    /// Clears the spare bits of an odd integer.
    pub fn wrapped(&mut self, value: Value, number: Number) -> Value {
        if number.is_odd() { self.out.binary_constant(BinaryOp::And, value, (1 << number.bits) - 1) } else { value }
    }

    /// As lanes of `Bool`: whether each is not zero.
    pub fn truths(&mut self, value: Value) -> Value {
        match self.out.function[value] {
            ref inst if inst.ty.scalar == Scalar::Bool => value,
            ref inst if inst.op == clc_ir::Op::Cast(CastOp::ZeroExtend) => self.truths(inst.args[0]),
            _ => self.out.compare_constant(Comparison::Ne, value, 0),
        }
    }

    /// The value of a truth or a vector of them, from lanes of `Bool`.
    pub fn of_truths(&mut self, truths: Value) -> Value {
        if self.out.ty(truths).is_vector() { self.held(truths) } else { truths }
    }

    /// As it is in memory and in calls.
    pub fn held(&mut self, value: Value) -> Value {
        if self.out.ty(value).scalar == Scalar::Bool { self.out.resize(value, Scalar::I8, false) } else { value }
    }

    /// The reverse of `held`.
    pub fn unheld(&mut self, value: Value, ty: &Ty) -> Value {
        if ty.ir() == Ok(Type::BOOL) { self.truths(value) } else { value }
    }

    /// A lane, without an instruction if the vector was just put together.
    pub fn lane(&mut self, vector: Value, lane: u16) -> Value {
        let inst = &self.out.function[vector];
        let is_of_scalars = inst.op == clc_ir::Op::Build && inst.args.len() == usize::from(inst.ty.lanes);
        if is_of_scalars { inst.args[usize::from(lane)] } else { self.out.extract(vector, lane) }
    }

    pub fn lanes(&mut self, vector: Value) -> Vec<Value> {
        (0..self.out.ty(vector).lanes).map(|lane| self.lane(vector, lane)).collect()
    }
}
