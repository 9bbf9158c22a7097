//! Constants as bytes. One that needs arithmetic is translated as a function, which the optimiser's rules then fold.

use clc_ir::{AddressSpace, BinaryOp, CastOp, Function, Global, GlobalId, Op, Relocation, Terminator, Type, Value};

use super::body::{Body, Steps};
use super::constants::leaves;
use crate::error::{Error, Result, refuse, require};
use crate::instruction::Id;
use crate::linker::Linker;
use crate::types::Ty;
use crate::unit::{Definition, Unit};

/// Making a function for a constant costs as much as this many simple steps.
const FOLDING_STEPS: usize = 8;
const BYTES_PER_STEP: usize = 64;

/// An integer that is needed while declarations are read.
pub fn evaluate(unit: &Unit, steps: &Steps, id: Id) -> Result<u64> {
    if let Ok(bits) = unit.scalar(id) {
        return Ok(bits);
    }
    let (function, value) = folded(unit, steps, id, None, None)?;
    let Some(bits) = function.as_constant(value) else { refuse!("%{id} is not an integer constant") };
    Ok(bits)
}

pub fn fill(unit: &Unit, steps: &Steps, id: Id, global: &mut Global, linker: &mut dyn Linker) -> Result {
    let variable = unit.variable(id)?;
    let Some(initialiser) = variable.initialiser else { return Ok(()) };
    let ty = unit.ty(unit.ty(variable.ty)?.pointer()?.1)?;
    for (offset, leaf, ty) in leaves(unit, steps, initialiser, ty)? {
        require!(global.space != AddressSpace::Local, "a variable of the work-group cannot have a first value");
        require!(!ty.is_aggregate(), "%{leaf} is not a constant that memory can start with");
        let mut write = |lanes: &[u64]| {
            let (bytes, contents) = (ty.holder()?.scalar.bytes() as usize, &mut global.contents);
            let end = offset as usize + bytes * lanes.len();
            steps.take(end.saturating_sub(contents.len()) / BYTES_PER_STEP)?;
            contents.resize(end.max(contents.len()), 0);
            let data = lanes.iter().flat_map(|lane| lane.to_le_bytes().into_iter().take(bytes));
            contents[offset as usize..].iter_mut().zip(data).for_each(|(place, byte)| *place = byte);
            Ok(())
        };
        if let Some(&Definition::Scalar(own, bits)) = unit.definitions.get(&leaf) {
            require!(unit.ty(own)?.ir()? == ty.ir()?, "%{leaf} has the wrong type");
            write(&[bits])?;
            continue;
        }
        let (function, value) = folded(unit, steps, leaf, Some(ty), Some(&mut *linker))?;
        match (function[value].op, address(&function, value)) {
            (Op::Const(bits), _) => write(&vec![bits; function.ty(value).lanes.into()])?,
            (Op::ConstLanes(list), _) => write(function.lanes(list))?,
            (Op::Undef, _) => {}
            (_, Some((target, addend))) if linker.module().globals[target].space != AddressSpace::Local => {
                global.relocations.push(Relocation { offset, target, addend });
            }
            _ => refuse!("%{leaf} is not a constant that memory can start with"),
        }
    }
    Ok(())
}

fn folded(
    unit: &Unit,
    steps: &Steps,
    id: Id,
    ty: Option<&Ty>,
    linker: Option<&mut dyn Linker>,
) -> Result<(Function, Value)> {
    steps.take(FOLDING_STEPS)?;
    let mut function = Function::new("a constant", &[], Type::VOID);
    let mut body = Body::new(unit, steps, &mut function, linker);
    let value = if let Some(ty) = ty { body.operand_like(id, ty)? } else { body.operand(id)?.value };
    body.out.terminate(Terminator::Return(Some(value)));
    function.result = function.ty(value);
    clc_ir::verify(&function, None).map_err(Error)?;
    clc_ir::passes::simplify(&mut function);
    match function[function.entry].terminator {
        Terminator::Return(Some(value)) => Ok((function, value)),
        _ => refuse!("%{id} is not a constant"),
    }
}

/// A variable and an offset from it, as a pointer or as an integer of that size.
fn address(function: &Function, mut value: Value) -> Option<(GlobalId, i64)> {
    let mut offset = 0i64;
    while !function.ty(value).is_vector() {
        let inst = &function[value];
        match inst.op {
            Op::GlobalAddress(global) => return Some((global, offset)),
            Op::Cast(CastOp::Bitcast) => {}
            Op::PtrAdd | Op::Binary(BinaryOp::Add) => {
                offset = offset.wrapping_add(function.as_signed_constant(inst.args[1])?);
            }
            _ => break,
        }
        value = inst.args[0];
    }
    None
}
