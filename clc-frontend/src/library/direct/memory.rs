//! Vector loads and stores, atomics, and the shuffles.

use clc_ir::{Access, AtomicOp, BinaryOp, Builder, CastOp, Flags, Op, Type, Value};

use super::values::bits_of;
use crate::library::catalogue::Overload;

pub fn lower(b: &mut Builder<'_>, overload: Overload, args: &[Value]) -> Option<Value> {
    let name = overload.declaration().name;
    let ty = Type::new(overload.element.scalar(), overload.lanes.into());
    Some(match (name, args) {
        ("vloadN", &[offset, pointer]) => {
            let address = nth(b, pointer, offset, ty);
            b.load(ty, address, ty.scalar.bytes())
        }
        ("vstoreN", &[data, offset, pointer]) => {
            let address = nth(b, pointer, offset, ty);
            b.store(address, data, ty.scalar.bytes())
        }
        ("__atomic_load", &[pointer]) => {
            b.push_with(Op::Load(whole(ty)), &[pointer], ty, Flags::VOLATILE | Flags::ATOMIC)
        }
        ("__atomic_store", _) => b.push_with(Op::Store(whole(ty)), args, Type::VOID, Flags::VOLATILE | Flags::ATOMIC),
        ("shuffle", &[x, mask]) => permute(b, x, mask),
        ("shuffle2", &[x, y, mask]) => {
            let both = b.build(&[x, y]);
            permute(b, both, mask)
        }
        _ => {
            let operation =
                ["__atomic_", "atomic_", "atom_"].into_iter().find_map(|prefix| name.strip_prefix(prefix))?;
            atomic(b, operation, overload.element.is_signed(), ty, args)?
        }
    })
}

fn whole(ty: Type) -> Access {
    Access { align: ty.bytes() }
}

fn nth(b: &mut Builder<'_>, pointer: Value, index: Value, ty: Type) -> Value {
    let stride = b.constant(Type::I64, ty.bytes().into());
    let bytes = b.push_with(Op::Binary(BinaryOp::Mul), &[index, stride], Type::I64, Flags::NO_SIGNED_WRAP);
    b.ptr_add(pointer, bytes)
}

fn permute(b: &mut Builder<'_>, vector: Value, mask: Value) -> Value {
    let ty = b.ty(vector).with_lanes(b.ty(mask).lanes);
    b.push(Op::Permute, &[vector, mask], ty)
}

fn atomic(b: &mut Builder<'_>, operation: &str, signed: bool, ty: Type, args: &[Value]) -> Option<Value> {
    let op = match operation {
        "add" | "inc" => AtomicOp::Add,
        "sub" | "dec" => AtomicOp::Sub,
        "and" => AtomicOp::And,
        "or" => AtomicOp::Or,
        "xor" => AtomicOp::Xor,
        "min" if signed => AtomicOp::SMin,
        "max" if signed => AtomicOp::SMax,
        "min" => AtomicOp::UMin,
        "max" => AtomicOp::UMax,
        "xchg" => AtomicOp::Exchange,
        "cmpxchg" => AtomicOp::CompareExchange,
        _ => return None,
    };
    let mut operands = clc_ir::Args::from_slice(args);
    if operands.len() == 1 {
        operands.push(b.constant(ty, 1));
    }
    operands[1..].iter_mut().for_each(|operand| *operand = bits_of(b, *operand));
    let old = b.push(Op::Atomic(op), &operands, b.ty(operands[1]));
    Some(b.cast(CastOp::Bitcast, old, ty))
}
