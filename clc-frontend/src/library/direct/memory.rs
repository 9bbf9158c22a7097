//! Vector loads and stores, atomics, and the shuffles.

use clc_ir::{AtomicOp, BinaryOp, Builder, CastOp, Flags, Op, Type, Value};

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
        ("shuffle", &[x, mask]) => permute(b, x, mask),
        ("shuffle2", &[x, y, mask]) => {
            let both = b.build(&[x, y]);
            permute(b, both, mask)
        }
        _ => {
            let operation = name.strip_prefix("atomic_").or_else(|| name.strip_prefix("atom_"))?;
            atomic(b, operation, overload.element.is_signed(), ty, args)?
        }
    })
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
    operands[1] = bits_of(b, operands[1]);
    let old = b.push(Op::Atomic(op), &operands, b.ty(operands[1]));
    Some(b.cast(CastOp::Bitcast, old, ty))
}
