//! Atomic operations, fences and barriers. A scope or an order that is not a constant is taken as the strongest.

use clc_ir::{AddressSpace, AtomicOp, BinaryOp, CastOp, Op as Ir, Order, Scalar, Type, Value};
use spirv::{Op, Scope};

use super::body::{Body, Operation};
use super::library::Sign::{Signed, Unsigned};
use crate::error::{Result, require};
use crate::instruction::{Id, Operands};
use crate::linker::Argument;
use crate::types::{Class, Number, Ty};

const ACQUIRE: u64 = 2;
const RELEASE: u64 = 4;
const ACQUIRE_RELEASE: u64 = 8;
const SEQUENTIAL: u64 = 0x10;
const GLOBAL_MEMORY: u64 = 0x200;
const FLAG: Number = Number::scalar(Class::Int, 32);

fn atomic_type(ty: &Ty) -> Result<Number> {
    let number = ty.number()?;
    require!(number.lanes == 1 && matches!(number.bits, 32 | 64), "atomic types are scalars of 32 or 64 bits");
    Ok(number)
}

impl<'u> Body<'_, 'u> {
    pub fn atomic(&mut self, o: Operation<'u>) -> Result<Option<Value>> {
        use AtomicOp::*;
        Ok(Some(match o.op {
            Op::AtomicIAdd | Op::AtomicIIncrement => self.update(o, Add)?,
            Op::AtomicISub | Op::AtomicIDecrement => self.update(o, Sub)?,
            Op::AtomicAnd => self.update(o, And)?,
            Op::AtomicOr => self.update(o, Or)?,
            Op::AtomicXor => self.update(o, Xor)?,
            Op::AtomicSMin => self.update(o, SMin)?,
            Op::AtomicSMax => self.update(o, SMax)?,
            Op::AtomicUMin => self.update(o, UMin)?,
            Op::AtomicUMax => self.update(o, UMax)?,
            Op::AtomicExchange => self.update(o, Exchange)?,
            Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => self.update(o, CompareExchange)?,
            Op::AtomicFAddEXT => self.update_float(o, "atomic_fetch_add")?,
            Op::AtomicFMinEXT => self.update_float(o, "atomic_fetch_min")?,
            Op::AtomicFMaxEXT => self.update_float(o, "atomic_fetch_max")?,
            Op::AtomicLoad => {
                let args = [self.object(o.args.word(0)?, atomic_type(o.ty)?)?, self.order(o.args.word(2)?)?];
                self.library_value("atomic_load_explicit", &args)?
            }
            Op::AtomicFlagTestAndSet => {
                let flag = self.object(o.args.word(0)?, FLAG)?;
                self.library_result("atomic_flag_test_and_set", &[flag], o.ty)?
            }
            _ => return Ok(None),
        }))
    }

    /// A pointer that the IR's atomic operations can take.
    fn shared_address(&mut self, id: Id, is_generic: bool) -> Result<Value> {
        let pointer = self.operand(id)?;
        let (space, _) = pointer.ty.pointer()?;
        require!(space != AddressSpace::Constant, "an atomic object cannot be in constant memory");
        let space = if is_generic || space == AddressSpace::Private { AddressSpace::Generic } else { space };
        Ok(self.out.cast(CastOp::Bitcast, pointer.value, Type::ptr(space)))
    }

    fn object(&mut self, id: Id, number: Number) -> Result<Argument> {
        let address = self.shared_address(id, true)?;
        Ok(Argument { space: Some(AddressSpace::Generic), ..self.number_argument(address, number, Signed) })
    }

    fn semantics(&mut self, id: Id) -> Result<u64> {
        Ok(self.known(id)?.unwrap_or(SEQUENTIAL | GLOBAL_MEMORY))
    }

    /// As OpenCL C numbers it.
    fn order(&mut self, semantics: Id) -> Result<Argument> {
        let semantics = self.semantics(semantics)?;
        let orders = [(SEQUENTIAL, 5), (ACQUIRE_RELEASE, 4), (RELEASE, 3), (ACQUIRE, 2)];
        Ok(self
            .constant_argument(orders.into_iter().find(|(bit, _)| semantics & bit != 0).map_or(0, |(_, order)| order)))
    }

    fn update(&mut self, o: Operation<'u>, op: AtomicOp) -> Result<Value> {
        let (number, mut args) = (atomic_type(o.ty)?, vec![self.shared_address(o.args.word(0)?, false)?]);
        let bits = Type::new(Scalar::int(number.bits), 1);
        let places: &[usize] = match o.op {
            Op::AtomicIIncrement | Op::AtomicIDecrement => &[],
            _ if op == AtomicOp::CompareExchange => &[5, 4],
            _ => &[3],
        };
        for &place in places {
            let value = self.operand_like(o.args.word(place)?, o.ty)?;
            args.push(self.out.cast(CastOp::Bitcast, value, bits));
        }
        args.extend(places.is_empty().then(|| self.out.constant(bits, 1)));
        let old = self.out.push(Ir::Atomic(op), &args, bits);
        Ok(self.out.cast(CastOp::Bitcast, old, number.ir()))
    }

    fn update_float(&mut self, o: Operation<'u>, name: &str) -> Result<Value> {
        let object = self.object(o.args.word(0)?, atomic_type(o.ty)?)?;
        let value = self.operand_like(o.args.word(3)?, o.ty)?;
        self.library_value(name, &[object, self.plain(value, Signed)])
    }

    pub fn atomic_store(&mut self, op: Op, words: Operands<'u>) -> Result {
        let (value, number) = match op {
            Op::AtomicFlagClear => (self.out.constant(Type::I32, 0), FLAG),
            _ => self.arg(words, 3).and_then(|value| Ok((value.value, atomic_type(value.ty)?)))?,
        };
        let args = [self.object(words.word(0)?, number)?, self.plain(value, Signed), self.order(words.word(2)?)?];
        self.library_value("atomic_store_explicit", &args).map(drop)
    }

    fn reaches_other_groups(&mut self, scope: Id) -> Result<bool> {
        Ok(self.known(scope)?.is_none_or(|scope| scope < Scope::Workgroup as u64))
    }

    /// `mem_fence` has the work-group's scope, but programs rely on it between groups too.
    pub fn fence(&mut self, words: Operands<'u>) -> Result {
        let (is_wide, semantics) = (self.reaches_other_groups(words.word(0)?)?, self.semantics(words.word(1)?)?);
        let orders: &[Order] = match semantics & (ACQUIRE | RELEASE | ACQUIRE_RELEASE | SEQUENTIAL) {
            ACQUIRE => &[Order::Acquire],
            RELEASE => &[Order::Release],
            1.. if is_wide || semantics & GLOBAL_MEMORY != 0 => &[Order::Sequential],
            _ => &[Order::Acquire, Order::Release],
        };
        orders.iter().for_each(|&order| _ = self.out.push(Ir::Fence(order), &[], Type::VOID));
        Ok(())
    }

    pub fn barrier(&mut self, words: Operands<'u>) -> Result {
        let [execution, memory, semantics] = words.first()?;
        let name = format!("{}_barrier", self.group_kind(execution)?);
        // The bits for local and global memory are in the order of `cl_mem_fence_flags`, and that for images is one further.
        let flags_of = |bits: u64| bits >> 8 & 3 | bits >> 9 & 4;
        let flags = match self.known(semantics)? {
            Some(bits) => self.out.constant(Type::I32, flags_of(bits)),
            None => {
                let bits = self.integer(semantics, Scalar::I32, false)?;
                let lowered = self.out.binary_constant(BinaryOp::LShr, bits, 8);
                self.out.binary_constant(BinaryOp::And, lowered, 3)
            }
        };
        let (of_group, of_device) = (1, 2);
        let scope = if self.reaches_other_groups(memory)? { of_device } else { of_group };
        let args = [self.plain(flags, Unsigned), self.constant_argument(scope)];
        self.library_value(&name, &args).map(drop)
    }
}
