//! Integers of more than 64 bits, through which LLVM takes the first lanes of a vector. They are lists of bytes, which can
//! only be reinterpreted, cut short and extended with zeros.

use clc_ir::{CastOp, Scalar, Type, Value};
use spirv::Op;

use super::body::Body;
use crate::decorations::Mark;
use crate::error::{Result, require};
use crate::instruction::{Id, Operands};
use crate::types::{Class, MAX_LANES, Number, Ty};

impl<'u> Body<'_, 'u> {
    pub fn gives_or_takes_wide(&self, words: Operands<'u>) -> bool {
        words.first().is_ok_and(|[ty, _, from]| self.unit.wide_bytes.contains_key(&ty) || self.wide.contains_key(&from))
    }

    /// For `OpBitcast` and `OpUConvert`.
    pub fn wide_conversion(&mut self, op: Op, words: Operands<'u>) -> Result {
        let [ty, id, from] = words.first()?;
        require!(!self.unit.decorations(id).has(Mark::Saturated), "an integer of more than 64 bits cannot saturate");
        let mut bytes = self.bytes_of(op, from)?;
        let (wide, ty) = (self.unit.wide_bytes.get(&ty), self.unit.ty(ty)?);
        let count = wide.map_or_else(|| byte_count(op, ty), |&count| Ok(count))?.into();
        require!(op == Op::UConvert || bytes.len() == count, "it cannot make {count} bytes of {}", bytes.len());
        bytes.resize(count, self.out.constant(Type::I8, 0));
        if wide.is_some() {
            require!(self.wide.insert(id, bytes).is_none(), "%{id} is defined twice");
            return Ok(());
        }
        let vector = self.out.build(&bytes);
        let value = self.out.cast(CastOp::Bitcast, vector, ty.ir()?);
        self.define(id, value, ty).map(drop)
    }

    fn bytes_of(&mut self, op: Op, id: Id) -> Result<Vec<Value>> {
        if let Some(bytes) = self.wide.get(&id) {
            return Ok(bytes.clone());
        }
        let operand = self.operand(id)?;
        let vector = self.out.cast(CastOp::Bitcast, operand.value, Type::new(Scalar::I8, byte_count(op, operand.ty)?));
        Ok(self.lanes(vector))
    }
}

/// Of the side of a conversion that is not wide.
fn byte_count(op: Op, ty: &Ty) -> Result<u16> {
    let number @ Number { class, lanes, .. } = ty.number()?;
    let bytes = number.holder().bytes();
    let suits = !number.is_odd() && bytes <= MAX_LANES && (op == Op::Bitcast || (class, lanes) == (Class::Int, 1));
    require!(suits, "this type and an integer of more than 64 bits cannot be converted");
    Ok(bytes as u16)
}
