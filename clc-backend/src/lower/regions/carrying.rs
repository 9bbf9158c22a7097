//! Decides which of the values that live across barriers are stored, and which are computed again.

use clc_ir::{BinaryOp, EntitySet, Function, Op, SecondaryMap, Value};

use super::barriers::Crossings;
use crate::analysis::{Order, Shape, Shapes};

/// How many operations may stand in for one load. Those on strided values are scalar, and keep the stride visible.
const BUDGET: u32 = 20;
/// A pointer or an index that is loaded has no likely stride, so every access through it would be a gather or a scatter.
const ADDRESS_BUDGET: u32 = 60;
const VECTOR_OPERATION: u32 = 6;

pub(super) struct Carrying {
    pub stored: Vec<Value>,
    /// A value's index in `stored`.
    pub numbers: SecondaryMap<Value, Option<u32>>,
}

impl Carrying {
    pub fn decide(function: &Function, order: &Order, shapes: &Shapes, crossings: &Crossings) -> Self {
        let (mut parted, mut in_addresses) = (EntitySet::new(), EntitySet::new());
        for (_, block) in order.blocks().rev() {
            parted.extend(function[block].terminator.operands().filter(|&value| crossings.parts(value, block)));
            for &value in function[block].insts.iter().rev() {
                let inst = &function[value];
                parted.extend(inst.args.iter().copied().filter(|&arg| crossings.parts(arg, block)));
                if matches!(inst.op, Op::Element { .. }) {
                    in_addresses.extend(inst.args.iter().copied());
                }
            }
        }
        let mut this = Self { stored: Vec::new(), numbers: SecondaryMap::new() };
        for value in parted.iter() {
            let is_address = function.ty(value).scalar.is_ptr() || in_addresses.contains(value);
            let (mut leaves, mut budget) = (Vec::new(), if is_address { ADDRESS_BUDGET } else { BUDGET });
            if !recompute(function, shapes, value, &mut budget, &mut leaves) {
                leaves = vec![value];
            }
            for leaf in leaves {
                if this.numbers[leaf].is_none() {
                    this.numbers[leaf] = Some(this.stored.len() as u32);
                    this.stored.push(leaf);
                }
            }
        }
        this
    }
}

/// Whether a value follows within the budget from ids, parameters and uniform values, which are added to `leaves`.
///
/// A stored leaf still holds what the value was computed from: it dominates the value, so the way from a later
/// definition of it to the barrier passes through the value's definition again.
fn recompute(function: &Function, shapes: &Shapes, value: Value, budget: &mut u32, leaves: &mut Vec<Value>) -> bool {
    let inst = &function[value];
    if inst.op.is_constant() || matches!(inst.op, Op::Query(_)) || function.params().contains(&value) {
        return true;
    }
    let cost = match (shapes.get(value), inst.op) {
        (Shape::UNIFORM, _) => {
            leaves.push(value);
            return true;
        }
        (_, Op::Binary(BinaryOp::SDiv | BinaryOp::UDiv | BinaryOp::SRem | BinaryOp::URem)) => return false,
        (_, op) if !op.is_pure() || inst.ty.scalar.is_float() => return false,
        // Addresses are worked out anew in any case, in 32 bits or from the first lane's.
        _ if inst.ty.bytes() == 8 => 1,
        (Shape::VARYING, Op::Binary(_) | Op::Select | Op::Compare(_)) => VECTOR_OPERATION,
        _ => 1,
    };
    let Some(left) = budget.checked_sub(cost) else { return false };
    *budget = left;
    inst.args.iter().all(|&arg| recompute(function, shapes, arg, budget, leaves))
}
