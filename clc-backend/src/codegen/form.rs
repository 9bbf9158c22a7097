//! The legal form: the part of the IR that an emitter must handle, and a checker for it.
//!
//! **Types.** Scalars are `Bool`, `I32`, `I64`, `F32` and `F64`; an address is an `I64`. Vectors have `I32`, `I64`,
//! `F32` or `F64` lanes and fill 128, 256 or 512 bits, up to the target's width. On a 128-bit target alone, two 32-bit
//! lanes may pass between `Half`, `Splat` or `Build` and a cast.
//!
//! **Masks.** With `MaskForm::Lanes`, a mask is an integer vector with the lane count and lane width of the data that it
//! comes from or governs, each lane 0 or -1; it may be used as a number. With `MaskForm::Registers`, it is a vector of
//! 4, 8 or 16 `Bool`s, made or used only by constants, block parameters, `Compare`, `Not`, `And`, `Or`, `Xor`, `Half`,
//! `Build`, `MaskBits`, `AnyLane`, `AllLanes`, and as the mask of a `Select` or a memory access.
//!
//! **Operations** mean what `Op` says, with these limits.
//! - Constants are `Const`, `ConstLanes`, `Undef` and `SlotAddress` (an `I64`; a slot needs no alignment). They may be
//!   any operand, and all of an instruction's operands.
//! - A scalar `Bool` is made or used by constants, block parameters, `Compare`, `Not`, `And`, `Or`, `Xor`, `AnyLane`,
//!   `AllLanes`, `ZeroExtend`, a branch, and as the condition of a scalar `Select`. A vector `Select` takes a mask.
//! - Integer division is scalar, and its operands never make the processor trap.
//! - A scalar shift or rotation takes its count modulo the width; a vector's count is below the width. If the emitter
//!   has no `Shl` for a vector type, it still gets `Shl`, `LShr` and `AShr` whose count is a `Const` or a `Splat`.
//! - A cast keeps the number of lanes, except `Bitcast`, which keeps the size. A `half` is an `I32` with clear upper bits.
//! - `Insert` and `Extract` work on 128 bits. `Build` joins two vectors of one type, and `Half` undoes it.
//! - A `Shuffle`'s operands have the result's type. So has a `Permute`'s vector, and its indices are as wide.
//!   `Permute(low, high, indices)` reads two vectors as one, of the type that `supports` is given as `operand`.
//! - No access is aligned, apart from an atomic one if `Emitter::aligns_atomics` asks for that, and a vector `Store`
//!   that says so. That one is to pass the caches by, and be visible to other threads once the function returns.
//! - A `Gather` or `Scatter` has as many indices as lanes, and a mask, which is often constant.
//! - There is no `MulAdd`, `PtrAdd`, `GlobalAddress`, `Copy`, `Zero`, `Barrier`, `Query`, `HostCall` or carried value.
//! - What `is_optional` names appears only where `Emitter::supports` allows it.
//!
//! **Control flow** is reducible, may have critical edges, and never returns to the entry. Every instruction is used or
//! has an effect. A function takes up to six `I64`s by the C convention and gives nothing.

use clc_ir::{BinaryOp, CastOp, Comparison, Function, HalfOp, Inst, Op, Scalar, Type, UnaryOp, Value};

use super::emitter::Emitter;
use crate::base::{MaskForm, Target};

/// Whether an emitter may refuse an operation. The arguments are those of `Emitter::supports`.
pub(super) fn is_optional(op: Op, ty: Type, operand: Type) -> bool {
    use BinaryOp::*;
    let vector = ty.is_vector();
    match op {
        _ if operand.scalar == Scalar::Bool => false,
        Op::Unary(UnaryOp::LeadingZeros | UnaryOp::TrailingZeros | UnaryOp::PopCount) => vector,
        Op::Unary(UnaryOp::Sqrt | UnaryOp::Floor | UnaryOp::Ceil | UnaryOp::Trunc | UnaryOp::Rint) => false,
        Op::Unary(_) | Op::Binary(RotateLeft | SMin | SMax | UMin | UMax | FScale) => true,
        Op::Binary(Mul) => vector && ty.scalar == Scalar::I64,
        Op::Binary(SMulHigh | UMulHigh | Shl | LShr | AShr) => vector,
        Op::Compare(Comparison::Ne | Comparison::SLe | Comparison::ULt | Comparison::ULe) => vector,
        Op::Cast(CastOp::FloatToUnsigned | CastOp::UnsignedToFloat | CastOp::HalfToFloat | CastOp::FloatToHalf) => true,
        Op::Cast(CastOp::FloatToSigned | CastOp::SignedToFloat) => {
            vector && (ty.scalar == Scalar::I64 || operand.scalar == Scalar::I64)
        }
        // Of the narrow accesses, only the masked ones.
        Op::LoadNarrow { .. } | Op::StoreNarrow { .. } => true,
        Op::MaskedLoad(_) | Op::MaskedStore(_) | Op::Gather { .. } | Op::Scatter { .. } => true,
        Op::Store(access) => access.align > 1,
        Op::Permute | Op::MulWide { .. } | Op::Halves(_) | Op::Prefetch => true,
        _ => false,
    }
}

/// The type of the mask that goes with data of a legal type.
pub(super) fn mask_type(target: &Target, data: Type) -> Type {
    match target.masks {
        MaskForm::Lanes if data.is_vector() => data.with_scalar(Scalar::int(data.scalar.bits())),
        _ => data.with_scalar(Scalar::Bool),
    }
}

/// Which of an instruction's two forms a lane takes, where it has one for 32 bits and one for 64.
pub(super) const fn is_wide(ty: Type) -> bool {
    match ty.scalar {
        Scalar::I64 | Scalar::F64 => true,
        Scalar::Bool | Scalar::I32 | Scalar::F32 => false,
        Scalar::Void | Scalar::I8 | Scalar::I16 | Scalar::Ptr(_) => panic!("no legal lane has this type"),
    }
}

/// The same for the two forms of a narrow access.
pub(super) const fn is_byte(stored: Scalar) -> bool {
    match stored {
        Scalar::I8 => true,
        Scalar::I16 => false,
        Scalar::Void | Scalar::Bool | Scalar::I32 | Scalar::I64 | Scalar::F32 | Scalar::F64 | Scalar::Ptr(_) => {
            panic!("no narrow access has this type")
        }
    }
}

/// Names the first instruction that is not in the legal form.
pub(super) fn check(function: &Function, target: &Target, emitter: &dyn Emitter) -> Result<(), String> {
    let checker = Checker { function, target, emitter };
    for block in function.reverse_postorder() {
        let data = &function[block];
        for &value in data.params.iter().chain(&data.insts) {
            let inst = &function[value];
            let types: Vec<Type> = inst.args.iter().map(|&arg| function.ty(arg)).collect();
            let types_are_legal = types.iter().chain([&inst.ty]).all(|&ty| checker.is_legal_type(ty, inst.op));
            if !(types_are_legal && checker.has_legal_shape(inst, &types) && checker.is_supported(inst, &types)) {
                return Err(format!("{value} = {:?} {types:?} -> {:?} is not legal", inst.op, inst.ty));
            }
        }
        for edge in data.terminator.edges() {
            let types = |values: &[Value]| values.iter().map(|&value| function.ty(value)).collect::<Vec<_>>();
            if types(&edge.args) != types(&function[edge.block].params) {
                return Err(format!("the edge from {block} does not match the parameters of {}", edge.block));
            }
        }
    }
    Ok(())
}

struct Checker<'a> {
    function: &'a Function,
    target: &'a Target,
    emitter: &'a dyn Emitter,
}

impl Checker<'_> {
    fn is_legal_type(&self, ty: Type, op: Op) -> bool {
        let bits = ty.bytes() * 8;
        match ty.scalar {
            Scalar::I8 | Scalar::I16 | Scalar::Ptr(_) => false,
            Scalar::Void | Scalar::Bool => {
                !ty.is_vector() || (self.target.masks == MaskForm::Registers && matches!(ty.lanes, 4 | 8 | 16))
            }
            Scalar::I32 | Scalar::I64 | Scalar::F32 | Scalar::F64 if ty.is_vector() && bits == 64 => {
                self.target.register_bits == 128 && matches!(op, Op::Half { .. } | Op::Build | Op::Splat | Op::Cast(_))
            }
            Scalar::I32 | Scalar::I64 | Scalar::F32 | Scalar::F64 => {
                bits.is_power_of_two() && bits <= self.target.register_bits
            }
        }
    }

    fn has_legal_shape(&self, inst: &Inst, types: &[Type]) -> bool {
        use BinaryOp::*;
        let ty = inst.ty;
        let mask = |data| mask_type(self.target, data);
        let is_mask =
            |ty: Type| ty.is_vector() && (ty.scalar == Scalar::Bool) == (self.target.masks == MaskForm::Registers);
        let indexes = |index: Type, data: Type| index.scalar.is_int() && index.lanes == data.lanes;
        let all_same = types.iter().all(|&other| other == ty);
        let is_data = ty.scalar != Scalar::Bool;
        match (inst.op, types) {
            (Op::Param | Op::Fence(_), []) => true,
            (Op::Unary(UnaryOp::Not), [_]) | (Op::Binary(And | Or | Xor), [_, _]) => all_same && !ty.scalar.is_float(),
            (Op::Binary(SDiv | UDiv | SRem | URem), [_, _]) => all_same && is_data && !ty.is_vector(),
            (Op::Unary(_), [_]) | (Op::Binary(_) | Op::Shuffle(_), [_, _]) | (Op::Fma, [_, _, _]) => {
                all_same && is_data
            }
            (Op::MulWide { .. }, [_, _]) => all_same && ty.scalar == Scalar::I64 && ty.is_vector(),
            (Op::Halves(HalfOp::ExtendBytes { .. }), &[a]) => {
                a == Type::I32.with_lanes((ty.lanes / 2).max(4)) && ty.scalar == a.scalar
            }
            (Op::Halves(_), _) => all_same && ty.scalar == Scalar::I32 && ty.is_vector(),
            (Op::Compare(_), &[a, b]) => a == b && a.scalar != Scalar::Bool && ty == mask(a),
            (Op::Select, &[condition, a, b]) => is_data && a == ty && b == ty && condition == mask(ty),
            (Op::Cast(op), &[Type::BOOL]) => op == CastOp::ZeroExtend && !ty.is_vector(),
            (Op::Cast(CastOp::Bitcast), &[a]) => is_data && a.bytes() == ty.bytes() && a.is_vector() == ty.is_vector(),
            (Op::Cast(_), &[a]) => is_data && a.scalar != Scalar::Bool && a.lanes == ty.lanes,
            (Op::Splat, &[a]) => is_data && a == ty.element(),
            (Op::Build, &[a, b]) => a == b && a.is_vector() && ty == a.with_lanes(a.lanes * 2),
            (Op::Half { .. }, &[a]) => ty.is_vector() && a == ty.with_lanes(ty.lanes * 2),
            (Op::Extract(lane), &[a]) => is_data && a.bytes() == 16 && lane < a.lanes && ty == a.element(),
            (Op::Insert(lane), &[a, b]) => is_data && a.bytes() == 16 && lane < a.lanes && a == ty && b == ty.element(),
            (Op::Permute, &[a, index]) => a == ty && indexes(index, ty) && index.bytes() == ty.bytes(),
            (Op::Permute, &[a, b, index]) => a == ty && b == ty && indexes(index, ty) && index.bytes() == ty.bytes(),
            (Op::Load(_), [Type::I64]) => is_data,
            (Op::Store(_), &[Type::I64, value]) => value.scalar != Scalar::Bool,
            (Op::LoadNarrow { .. }, [Type::I64]) => ty.scalar == Scalar::I32,
            (Op::StoreNarrow { .. }, &[Type::I64, value]) => value.scalar == Scalar::I32,
            (Op::MaskedLoad(_) | Op::LoadNarrow { .. }, &[Type::I64, m]) => is_mask(m) && m == mask(ty),
            (Op::MaskedStore(_) | Op::StoreNarrow { .. }, &[Type::I64, value, m]) => is_mask(m) && m == mask(value),
            (Op::Gather { .. }, &[Type::I64, index, m]) => indexes(index, ty) && m == mask(ty),
            (Op::Scatter { .. }, &[Type::I64, index, value, m]) => indexes(index, value) && m == mask(value),
            (Op::MaskBits, &[m]) => is_mask(m) && ty == Type::I64,
            (Op::AnyLane | Op::AllLanes, &[m]) => is_mask(m) && ty == Type::BOOL,
            (Op::Atomic(_), [Type::I64, values @ ..]) => values.iter().all(|&value| value == ty),
            (Op::Prefetch | Op::Call(_) | Op::CallIndirect, _) => types.iter().all(|&ty| ty == Type::I64),
            _ => false,
        }
    }

    fn is_supported(&self, inst: &Inst, types: &[Type]) -> bool {
        let (ty, operand) = match (inst.op, types) {
            (Op::LoadNarrow { .. }, [_]) | (Op::StoreNarrow { .. }, [_, _]) => return true,
            (Op::Compare(_), &[a, _]) | (Op::MaskedStore(_) | Op::StoreNarrow { .. }, &[_, a, _]) => (a, a),
            (Op::Cast(_), &[a]) | (Op::Gather { .. }, &[_, a, _]) => (inst.ty, a),
            (Op::Permute, &[a, _, _]) => (a, a.with_lanes(2 * a.lanes)),
            (Op::Scatter { .. }, &[_, index, value, _]) => (value, index),
            _ => (inst.ty, inst.ty),
        };
        let supports = |op| !is_optional(op, ty, operand) || self.emitter.supports(op, ty, operand);
        match inst.op {
            Op::Binary(BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr) if !supports(Op::Binary(BinaryOp::Shl)) => {
                matches!(self.function[inst.args[1]].op, Op::Const(_) | Op::Splat)
            }
            op => supports(op),
        }
    }
}
