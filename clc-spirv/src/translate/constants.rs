//! The module's constants and variables as values of a function. Each is made in the entry block when it is first used.

use clc_ir::{AddressSpace, Op as Ir, Position, Type, Value};
use spirv::Op;

use super::body::{Body, Operand, Operation, Steps};
use crate::error::{Result, refuse, require};
use crate::instruction::{Id, Instruction};
use crate::types::Ty;
use crate::unit::{Definition, Unit, Variable};

const MAX_DEPTH: usize = 64;

/// A part of a constant that is not made of others, with its offset and the type that its place has.
pub type Leaf<'u> = (u32, Id, &'u Ty);

/// An instruction has room for only so many parts.
fn continues_constant(instruction: Instruction<'_>) -> bool {
    let is_continued =
        instruction.is(Op::ConstantCompositeContinuedINTEL) || instruction.is(Op::SpecConstantCompositeContinuedINTEL);
    is_continued && !instruction.operands.0.is_empty()
}

/// Those of a constant of this type, in order, without the ones that are null or undefined.
pub fn leaves<'u>(unit: &'u Unit, steps: &Steps, id: Id, ty: &'u Ty) -> Result<Vec<Leaf<'u>>> {
    let (mut leaves, mut waiting) = (Vec::new(), vec![(0, id, ty)]);
    while let Some((offset, id, ty)) = waiting.pop() {
        let Some(&Definition::Constant(at)) = unit.definitions.get(&id) else {
            leaves.push((offset, id, ty));
            continue;
        };
        let instruction = unit.instruction(at);
        match instruction.op()? {
            Op::ConstantNull | Op::Undef => {}
            Op::SpecConstantOp => leaves.push((offset, id, ty)),
            _ => {
                let rest = unit.il.instructions_from(instruction.end()).take_while(|next| continues_constant(*next));
                let parts =
                    Vec::from_iter(instruction.operands.after(2).0.iter().chain(rest.flat_map(|next| next.operands.0)));
                steps.take(parts.len())?;
                for (index, &part) in parts.into_iter().enumerate().rev() {
                    let (part_type, own) = ty.part(index as u64).map_err(|error| error.within(instruction))?;
                    waiting.push((offset + own, part, unit.ty(part_type)?));
                }
            }
        }
    }
    Ok(leaves)
}

impl<'u> Body<'_, 'u> {
    pub fn outer_value(&mut self, id: Id) -> Result<Operand<'u>> {
        require!(self.depth < MAX_DEPTH, "constants are nested more than {MAX_DEPTH} deep");
        let (unit, back) = (self.unit, (self.out.block, self.out.position));
        (self.out.block, self.out.position) = (self.out.function.entry, Position::NONE);
        self.depth += 1;
        let (value, ty) = match unit.definitions.get(&id) {
            Some(&Definition::Scalar(ty, bits)) => (self.out.constant(unit.ty(ty)?.ir()?, bits), unit.ty(ty)?),
            Some(&Definition::Variable(variable)) => (self.outer_variable(id, variable)?, unit.ty(variable.ty)?),
            Some(&Definition::Constant(at)) => {
                let (instruction, is_outermost) = (unit.instruction(at), self.depth == 1);
                self.constant(instruction)
                    .map_err(|error| if is_outermost { error.within(instruction) } else { error })?
            }
            _ => refuse!("%{id} is not a value that is defined before this"),
        };
        self.depth -= 1;
        (self.out.block, self.out.position) = back;
        self.define(id, value, ty)
    }

    fn constant(&mut self, instruction: Instruction<'u>) -> Result<(Value, &'u Ty)> {
        let ([ty, id], args) = (instruction.operands.first()?, instruction.operands.after(2));
        let (ty, op) = (self.unit.ty(ty)?, instruction.op()?);
        self.steps.take(1 + args.0.len())?;
        let value = match op {
            Op::Undef => self.undefined(ty)?,
            Op::SpecConstantOp => {
                let Some(op) = Op::from_u32(args.word(0)?) else { refuse!("the opcode is unknown") };
                let Some(value) = self.calculation(Operation { op, ty, id, args: args.after(1) })? else {
                    refuse!("a constant cannot be made by Op{op:?}")
                };
                value
            }
            _ if ty.is_aggregate() => {
                let slot = self.temporary(ty);
                self.initialise(slot, id, ty)?;
                slot
            }
            Op::ConstantNull => self.out.constant(ty.ir()?, 0),
            _ => self.vector(args, ty)?,
        };
        Ok((value, ty))
    }

    pub fn undefined(&mut self, ty: &Ty) -> Result<Value> {
        Ok(if ty.is_aggregate() { self.temporary(ty) } else { self.out.function.undef(ty.ir()?) })
    }

    /// Writes a constant, or the address of a variable, to a slot.
    pub fn initialise(&mut self, slot: Value, id: Id, ty: &'u Ty) -> Result {
        if !ty.is_aggregate() {
            let value = self.operand_like(id, ty)?;
            return self.store(slot, value, ty, ty.align, false);
        }
        if ty.bytes > 0 {
            self.out.push(Ir::Zero { bytes: ty.bytes, align: ty.align }, &[slot], Type::VOID);
        }
        for (offset, leaf, ty) in leaves(self.unit, self.steps, id, ty)? {
            let (value, address) = (self.operand_like(leaf, ty)?, self.out.ptr_offset(slot, offset.into()));
            self.store(address, value, ty, 1, false)?;
        }
        Ok(())
    }

    /// Compilers put tables that never change in private memory, so each function can have its own.
    fn outer_variable(&mut self, id: Id, variable: Variable) -> Result<Value> {
        let (space, target) = self.unit.ty(variable.ty)?.pointer()?;
        let ty = self.unit.ty(target)?;
        if let Some(built_in) = self.unit.decorations(id).built_in {
            let (slot, value) = (self.temporary(ty), self.built_in_variable(built_in, ty)?);
            self.inputs.insert(slot);
            return self.store(slot, value, ty, ty.align, false).map(|()| slot);
        }
        if space == AddressSpace::Private {
            let Some(initialiser) = variable.initialiser else { refuse!("the private variable %{id} has no value") };
            let slot = self.out.function.add_slot(ty.bytes.max(1), self.unit.align_of(id, ty)?, None);
            return self.initialise(slot, initialiser, ty).map(|()| slot);
        }
        let unit = self.unit;
        let (linker, out) = self.linker()?;
        let Some(global) = linker.variable(id)? else {
            refuse!("undefined reference to variable '{}'", unit.shown_name(id))
        };
        let own = linker.module().globals[global].space;
        require!(own == space, "the variable '{}' is defined in another address space", unit.shown_name(id));
        Ok(out.function.intern(Ir::GlobalAddress(global), Type::ptr(space)))
    }
}
