//! Checks what every stage may assume of the reachable blocks:
//!
//! - No edge leads to the entry, and each edge has an argument of the right type for each parameter.
//! - A value stands in one place, which dominates its uses. Constants stand nowhere.
//! - Operands and results have the types that `op.rs` gives. Vectors may have any length. The operations that only
//!   legalising makes are refused.

use crate::analysis::{Cfg, Dominators};
use crate::text::InstText;
use crate::{
    AtomicOp, BinaryOp, Block, CastOp, Comparison, Function, Inst, Module, Op, Query, Scalar, SecondaryMap, SubGroupOp,
    Terminator, Type, UnaryOp, Value,
};

/// Describes the first fault. Calls and globals are checked only when there is a module to check them against.
pub fn verify(function: &Function, module: Option<&Module>) -> Result<(), String> {
    Verifier::check(function, module).map_err(|fault| format!("invalid IR in `{}`: {fault}", function.name))
}

pub fn verify_module(module: &Module) -> Result<(), String> {
    module.functions.values().try_for_each(|function| verify(function, Some(module)))
}

struct Verifier<'f> {
    function: &'f Function,
    module: Option<&'f Module>,
    dominators: Dominators,
    /// Each value's block and its place there.
    places: SecondaryMap<Value, Option<(Block, usize)>>,
}

fn require(holds: bool, fault: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault()) }
}

impl<'f> Verifier<'f> {
    fn check(function: &'f Function, module: Option<&'f Module>) -> Result<(), String> {
        let cfg = Cfg::new(function);
        require(cfg.predecessors(function.entry).is_empty(), || "an edge leads to the entry".into())?;
        let dominators = Dominators::new(function, &cfg);
        let mut verifier = Self { function, module, dominators, places: SecondaryMap::new() };
        cfg.order().iter().try_for_each(|&block| verifier.define(block))?;
        cfg.order().iter().try_for_each(|&block| verifier.block(block).map_err(|fault| format!("{block}: {fault}")))
    }

    fn define(&mut self, block: Block) -> Result<(), String> {
        let data = &self.function[block];
        for (at, &value) in data.params.iter().chain(&data.insts).enumerate() {
            let op = self.function.values.get(value).ok_or_else(|| format!("{value} does not exist"))?.op;
            let fits = (op == Op::Param) == (at < data.params.len()) && !op.is_constant();
            require(fits, || format!("{value}, a {op:?}, cannot stand where it does in {block}"))?;
            require(self.places[value].replace((block, at)).is_none(), || format!("{value} stands in two places"))?;
        }
        Ok(())
    }

    fn operand(&self, value: Value, block: Block, at: usize) -> Result<(), String> {
        let inst = self.function.values.get(value).ok_or_else(|| format!("{value} does not exist"))?;
        require(inst.ty.scalar != Scalar::Void, || format!("{value} has no result"))?;
        let valid = match inst.op {
            Op::Const(bits) => bits <= inst.ty.scalar.all_ones(),
            Op::ConstLanes(list) => self.function.lanes(list).len() == usize::from(inst.ty.lanes),
            Op::Undef => true,
            Op::SlotAddress(slot) => self.function.slots.is_valid(slot),
            Op::GlobalAddress(id) => self
                .module
                .is_none_or(|module| module.globals.get(id).is_some_and(|global| Type::ptr(global.space) == inst.ty)),
            _ => {
                let (home, place) = self.places[value].ok_or_else(|| format!("{value} is in no reachable block"))?;
                let dominates = if home == block { place < at } else { self.dominators.dominates(home, block) };
                return require(dominates, || format!("{value}, of {home}, does not dominate this use"));
            }
        };
        require(valid, || format!("the constant {:?} is no {}", inst.op, inst.ty))
    }

    fn block(&self, block: Block) -> Result<(), String> {
        let function = self.function;
        let data = &function[block];
        for (at, &value) in (data.params.len()..).zip(&data.insts) {
            let inst = &function[value];
            let checked = inst.args.iter().try_for_each(|&arg| self.operand(arg, block, at)).and_then(|()| {
                let types: Vec<Type> = inst.args.iter().map(|&arg| function.ty(arg)).collect();
                require(self.is_well_typed(inst, &types), || {
                    let types: Vec<String> = types.iter().map(Type::to_string).collect();
                    format!("wrong types ({}) -> {}", types.join(", "), inst.ty)
                })
            });
            checked.map_err(|fault| format!("`{}`: {fault}", InstText(function, value)))?;
        }
        data.terminator.operands().try_for_each(|value| self.operand(value, block, usize::MAX))?;
        for edge in data.terminator.edges() {
            let ty = |&value: &Value| function.ty(value);
            let matches = edge.args.iter().map(ty).eq(function[edge.block].params.iter().map(ty));
            require(matches, || format!("the arguments for {} do not match its parameters", edge.block))?;
        }
        let (found, wanted) = match data.terminator {
            Terminator::Branch(condition, _) => (function.ty(condition), Type::BOOL),
            Terminator::Return(value) => (value.map_or(Type::VOID, |value| function.ty(value)), function.result),
            _ => return Ok(()),
        };
        require(found == wanted, || format!("the terminator needs a {wanted}, not a {found}"))
    }

    fn is_well_typed(&self, inst: &Inst, args: &[Type]) -> bool {
        let ty = inst.ty;
        let is_mask_of = |mask: Type, data: Type| mask == data.with_scalar(Scalar::Bool);
        let is_pointer = |ty: Type| ty.scalar.is_ptr() && !ty.is_vector();
        let is_word = |ty: Type| matches!(ty.scalar, Scalar::I32 | Scalar::I64);
        let is_indexed = |base: Type, indices: Type, data: Type, mask: Type, scale: u8| {
            is_pointer(base)
                && is_word(indices)
                && indices.lanes == data.lanes
                && is_mask_of(mask, data)
                && matches!(scale, 1 | 2 | 4 | 8)
        };
        let void = ty == Type::VOID;
        match (inst.op, args) {
            (Op::Unary(op), &[a]) => a == ty && unary_takes(op, ty.scalar),
            (Op::Binary(op), &[a, b]) => a == ty && b == ty && binary_takes(op, ty.scalar),
            (Op::Fma | Op::MulAdd, &[a, b, c]) => [a, b, c] == [ty; 3] && ty.scalar.is_float(),
            (Op::Compare(op), &[a, b]) => a == b && is_mask_of(ty, a) && comparison_takes(op, a.scalar),
            (Op::Select, &[condition, a, b]) => {
                [a, b] == [ty; 2] && (condition == Type::BOOL || is_mask_of(condition, ty))
            }
            (Op::Cast(op), &[a]) => is_valid_cast(op, a, ty),
            (Op::PtrAdd, &[a, b]) => a == ty && ty.scalar.is_ptr() && b == ty.with_scalar(Scalar::I64),
            (Op::Element { shift }, &[anchor, Type::I32]) => anchor == ty && is_pointer(ty) && shift < 32,
            (Op::Splat, &[a]) => a == ty.element(),
            (Op::Build, _) => {
                args.iter().all(|part| part.scalar == ty.scalar)
                    && args.iter().map(|part| u32::from(part.lanes)).sum::<u32>() == u32::from(ty.lanes)
            }
            (Op::Extract(lane), &[a]) => lane < a.lanes && ty == a.element(),
            (Op::Insert(lane), &[a, b]) => lane < a.lanes && a == ty && b == ty.element(),
            (Op::Shuffle(list), &[a, b]) => {
                let lanes = self.function.lanes(list);
                a == b
                    && ty == a.with_lanes(lanes.len() as u16)
                    && lanes.iter().all(|&lane| lane == u64::MAX || lane < 2 * u64::from(a.lanes))
            }
            (Op::Permute, &[a, b]) => a.lanes.is_power_of_two() && b.scalar.is_int() && ty == a.with_lanes(b.lanes),
            (Op::Load(_), &[pointer]) => is_pointer(pointer) && !void,
            (Op::Store(_), &[pointer, _]) | (Op::Zero { .. } | Op::Prefetch, &[pointer]) => is_pointer(pointer) && void,
            (Op::Copy { .. }, &[target, source]) => is_pointer(target) && is_pointer(source) && void,
            (Op::Atomic(op), &[pointer, ref values @ ..]) => {
                let count = if op == AtomicOp::CompareExchange { 2 } else { 1 };
                is_pointer(pointer) && is_word(ty) && values == &[ty; 2][..count]
            }
            (Op::Fence(_) | Op::Barrier, []) | (Op::Barrier | Op::StoreCarried(_), [_]) => void,
            (Op::SubGroup(op), _) => match (op, args) {
                (SubGroupOp::Barrier, [_]) | (SubGroupOp::Pause, []) => void,
                (SubGroupOp::Ballot, [Type::BOOL]) => ty == Type::I64,
                (SubGroupOp::Shuffle, &[a, Type::I32]) => a == ty && !ty.is_vector(),
                (SubGroupOp::Reduce(op) | SubGroupOp::Inclusive(op) | SubGroupOp::Exclusive(op), &[a])
                | (SubGroupOp::Cluster(op), &[a, Type::I32]) => {
                    a == ty && !ty.is_vector() && binary_takes(op, ty.scalar)
                }
                _ => false,
            },
            (Op::Query(Query::WorkDim | Query::EstimateBits), []) => ty == Type::I32,
            (Op::Query(_), []) => ty == Type::I64,
            (Op::Call(id), _) => self.module.is_none_or(|module| {
                module.functions.get(id).is_some_and(|callee| {
                    callee.result == ty
                        && callee.params().iter().map(|&param| callee.ty(param)).eq(args.iter().copied())
                })
            }),
            (Op::HostCall(id), _) => ty == Type::I32 && self.module.is_none_or(|module| module.host_calls.is_valid(id)),
            (Op::MaskedLoad(_), &[pointer, mask]) => is_pointer(pointer) && is_mask_of(mask, ty),
            (Op::MaskedStore(_), &[pointer, value, mask]) => is_pointer(pointer) && is_mask_of(mask, value) && void,
            (Op::Gather { scale }, &[base, indices, mask]) => is_indexed(base, indices, ty, mask, scale),
            (Op::Scatter { scale }, &[base, indices, value, mask]) => {
                is_indexed(base, indices, value, mask, scale) && void
            }
            (Op::MaskBits, &[mask]) => mask.scalar == Scalar::Bool && mask.lanes <= 64 && ty == Type::I64,
            (Op::AnyLane | Op::AllLanes, &[mask]) => mask.scalar == Scalar::Bool && ty == Type::BOOL,
            (Op::CallIndirect, _) => {
                (1..=7).contains(&args.len())
                    && args.iter().all(|&arg| is_pointer(arg) || arg == Type::I64)
                    && ty == Type::I32
            }
            (Op::LoadCarried(_), []) => !void,
            _ => false,
        }
    }
}

fn unary_takes(op: UnaryOp, scalar: Scalar) -> bool {
    use UnaryOp::*;
    match op {
        Not => scalar.is_int() || scalar == Scalar::Bool,
        Neg | Abs | LeadingZeros | TrailingZeros | PopCount => scalar.is_int(),
        FNeg | FAbs | Sqrt | Floor | Ceil | Trunc | Rint | RsqrtEstimate => scalar.is_float(),
        RecipEstimate | RoundToHalf => scalar == Scalar::F32,
    }
}

fn binary_takes(op: BinaryOp, scalar: Scalar) -> bool {
    use BinaryOp::*;
    match op {
        And | Or | Xor => scalar.is_int() || scalar == Scalar::Bool,
        FAdd | FSub | FMul | FDiv | FMin | FMax | FScale => scalar.is_float(),
        _ => scalar.is_int(),
    }
}

fn comparison_takes(op: Comparison, scalar: Scalar) -> bool {
    use Comparison::*;
    match op {
        Eq | Ne | SLt | SLe | ULt | ULe => scalar.is_int() || scalar.is_ptr(),
        FEq | FNe | FLt | FLe | FUnordered => scalar.is_float(),
    }
}

fn is_valid_cast(op: CastOp, from: Type, to: Type) -> bool {
    let (a, b) = (from.scalar, to.scalar);
    let scalars_fit = match op {
        CastOp::Bitcast => return a.bits() * u32::from(from.lanes) == b.bits() * u32::from(to.lanes),
        CastOp::Truncate => a.is_int() && b.is_int() && a.bits() > b.bits(),
        CastOp::ZeroExtend | CastOp::SignExtend => {
            (a.is_int() || a == Scalar::Bool) && b.is_int() && a.bits() < b.bits()
        }
        CastOp::HalfToFloat => (a, b) == (Scalar::I16, Scalar::F32),
        CastOp::FloatToHalf => (a, b) == (Scalar::F32, Scalar::I16),
        CastOp::ToSpace => a == Scalar::Ptr(crate::AddressSpace::Generic) && b.is_ptr(),
        CastOp::FloatResize => a.is_float() && b.is_float() && a != b,
        CastOp::FloatToSigned | CastOp::FloatToUnsigned => a.is_float() && b.is_int(),
        CastOp::SignedToFloat | CastOp::UnsignedToFloat => a.is_int() && b.is_float(),
    };
    scalars_fit && from.lanes == to.lanes
}
