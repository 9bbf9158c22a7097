//! Making vectors, arrays and structs, taking them apart, and choosing between values.

use clc_ir::{CastOp, Comparison, Op as Ir, Scalar, Type, Value};
use spirv::Op;

use super::body::{Body, Operation};
use crate::error::{Result, refuse, require};
use crate::instruction::Operands;
use crate::types::{Class, Shape, Ty};

const ANY_LANE: u32 = u32::MAX;

impl<'u> Body<'_, 'u> {
    pub fn composite(&mut self, o: Operation<'u>) -> Result<Option<Value>> {
        Ok(Some(match o.op {
            Op::Undef => self.undefined(o.ty)?,
            Op::CopyObject | Op::CopyLogical | Op::ExpectKHR | Op::ArithmeticFenceEXT => {
                self.operand_like(o.args.word(0)?, o.ty)?
            }
            Op::Select => {
                let ([condition], number) = self.numbers(o.args, Class::Bool)?;
                let (a, b) = (self.operand_like(o.args.word(1)?, o.ty)?, self.operand_like(o.args.word(2)?, o.ty)?);
                require!([1, self.out.ty(a).lanes].contains(&number.lanes), "the condition has the wrong length");
                let condition = self.truths(condition);
                self.out.select(condition, a, b)
            }
            Op::CompositeConstruct if o.ty.is_aggregate() => {
                let slot = self.temporary(o.ty);
                for (index, &part) in o.args.0.iter().enumerate() {
                    let ty = self.unit.ty(o.ty.part(index as u64)?.0)?;
                    let value = self.operand_like(part, ty)?;
                    self.set_member(slot, o.ty, index, value)?;
                }
                slot
            }
            Op::CompositeConstruct => self.vector(o.args, o.ty)?,
            Op::CompositeExtract => self.extract(o)?,
            Op::CompositeInsert => self.insert(o)?,
            Op::VectorShuffle => self.shuffle(o)?,
            Op::VectorExtractDynamic => {
                let vector = self.arg(o.args, 0)?;
                let (lanes, index) = (vector.ty.number()?.lanes, self.integer(o.args.word(1)?, Scalar::I32, false)?);
                let mut table = vector.value;
                if !lanes.is_power_of_two() {
                    let padded = Vec::from_iter((0..lanes.next_power_of_two()).map(|lane| u64::from(lane % lanes)));
                    table = self.out.shuffle(table, table, &padded);
                }
                let element = self.out.ty(table).element();
                let lane = if lanes == 1 { table } else { self.out.push(Ir::Permute, &[table, index], element) };
                self.of_lane(lane, o.ty)
            }
            Op::VectorInsertDynamic => {
                let (vector, lanes) = (self.operand_like(o.args.word(0)?, o.ty)?, o.ty.number()?.lanes);
                let lane = self.operand_like(o.args.word(1)?, self.unit.ty(o.ty.part(0)?.0)?)?;
                let (lane, index) = (self.as_lane(lane), self.integer(o.args.word(2)?, Scalar::I32, false)?);
                let numbers = self.out.function.constant_lanes(Scalar::I32, &Vec::from_iter(0..lanes.into()));
                let [lane, index] = [lane, index].map(|scalar| self.out.splat(scalar, lanes));
                let is_chosen = self.out.compare(Comparison::Eq, index, numbers);
                let vector = self.held(vector);
                let changed = self.out.select(is_chosen, lane, vector);
                self.unheld(changed, o.ty)
            }
            _ => return Ok(None),
        }))
    }

    fn as_lane(&mut self, value: Value) -> Value {
        if self.out.ty(value).scalar.is_ptr() {
            self.out.cast(CastOp::Bitcast, value, Type::I64)
        } else {
            self.held(value)
        }
    }

    fn of_lane(&mut self, lane: Value, ty: &Ty) -> Value {
        match ty.shape {
            Shape::Pointer(space, _) if self.out.ty(lane) == Type::I64 => {
                self.out.cast(CastOp::Bitcast, lane, Type::ptr(space))
            }
            _ => self.unheld(lane, ty),
        }
    }

    pub fn set_member(&mut self, address: Value, whole: &Ty, index: usize, value: Value) -> Result {
        let (ty, offset) = whole.part(index as u64)?;
        let ty = self.unit.ty(ty)?;
        require!(self.out.ty(value) == ty.ir()?, "member {index} has the wrong type");
        let address = self.out.ptr_offset(address, offset.into());
        self.store(address, value, ty, 1, false)
    }

    /// From scalars and shorter vectors.
    pub fn vector(&mut self, parts: Operands<'u>, ty: &Ty) -> Result<Value> {
        let (whole, mut values, mut lanes) = (ty.number()?, Vec::new(), 0);
        for &part in parts.0 {
            let part = self.operand(part)?;
            let own = part.ty.number()?;
            lanes += own.lanes;
            require!((own.class, own.bits) == (whole.class, whole.bits) && lanes <= whole.lanes, "a part does not fit");
            values.push(part.value);
        }
        require!(lanes == whole.lanes, "there are {lanes} lanes, and its type has {}", whole.lanes);
        let known = |&value: &Value| match self.out.function[value].op {
            _ if self.out.ty(value).is_vector() => None,
            Ir::Const(bits) => Some(bits),
            Ir::Undef => Some(0),
            _ => None,
        };
        if let Some(lanes) = values.iter().map(known).collect::<Option<Vec<_>>>() {
            return Ok(self.out.function.constant_lanes(whole.ir().scalar, &lanes));
        }
        let values = Vec::from_iter(values.into_iter().map(|value| self.held(value)));
        let vector = self.out.build(&values);
        Ok(self.unheld(vector, ty))
    }

    /// The type and the offset of what some indices lead to.
    fn walk(&self, whole: &'u Ty, indices: Operands<'u>) -> Result<(&'u Ty, u32)> {
        indices.0.iter().try_fold((whole, 0), |(ty, offset), &index| {
            let (part, own) = ty.part(index.into())?;
            Ok((self.unit.ty(part)?, offset + own))
        })
    }

    fn extract(&mut self, o: Operation<'u>) -> Result<Value> {
        let (whole, indices) = (self.arg(o.args, 0)?, o.args.after(1));
        let (ty, offset) = self.walk(whole.ty, indices)?;
        require!(ty.bytes == o.ty.bytes && ty.as_number() == o.ty.as_number(), "the part has another type");
        if !whole.ty.is_aggregate() {
            let lane = self.lane(whole.value, indices.word(0)? as u16);
            return Ok(self.of_lane(lane, ty));
        }
        let address = self.out.ptr_offset(whole.value, offset.into());
        if ty.is_aggregate() { Ok(address) } else { self.load(address, ty, 1, false) }
    }

    fn insert(&mut self, o: Operation<'u>) -> Result<Value> {
        let (whole, indices) = (self.operand_like(o.args.word(1)?, o.ty)?, o.args.after(2));
        let (first, (ty, offset)) = (indices.word(0)?, self.walk(o.ty, indices)?);
        let part = self.operand_like(o.args.word(0)?, ty)?;
        match o.ty.shape {
            Shape::Vector(number, _) if number.lanes == 1 => Ok(part),
            Shape::Vector(..) => {
                let part = self.as_lane(part);
                Ok(self.out.insert(whole, first as u16, part))
            }
            _ => {
                let copy = self.load(whole, o.ty, 1, false)?;
                let address = self.out.ptr_offset(copy, offset.into());
                self.store(address, part, ty, 1, false).map(|()| copy)
            }
        }
    }

    fn shuffle(&mut self, o: Operation<'u>) -> Result<Value> {
        let (a, b, picks) = (self.arg(o.args, 0)?, self.arg(o.args, 1)?, o.args.after(2).0);
        let [first, second, result] = [a.ty.number()?, b.ty.number()?, o.ty.number()?];
        let is_alike = [first, second].iter().all(|own| (own.class, own.bits) == (result.class, result.bits));
        require!(is_alike && picks.len() == usize::from(result.lanes), "the vectors do not suit the result");
        if let Some(lane) = picks.iter().find(|&&lane| lane != ANY_LANE && lane >= (first.lanes + second.lanes).into())
        {
            refuse!("there is no lane {lane}");
        }
        if first == second && first.lanes > 1 && result.lanes > 1 {
            let picks = Vec::from_iter(picks.iter().map(|&lane| if lane == ANY_LANE { u64::MAX } else { lane.into() }));
            return Ok(self.out.shuffle(a.value, b.value, &picks));
        }
        let [a, b] = [a.value, b.value].map(|vector| self.held(vector));
        let lanes = [self.lanes(a), self.lanes(b)].concat();
        let vector =
            self.out.build(&Vec::from_iter(picks.iter().map(|&lane| *lanes.get(lane as usize).unwrap_or(&lanes[0]))));
        Ok(self.unheld(vector, o.ty))
    }
}
