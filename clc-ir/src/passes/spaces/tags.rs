//! A pointer as a number that tells its space: the address, plus a tag in the top four bits. A global one has no tag, so
//! the host's pointers are as they are. Nor has a null one.

use crate::{AddressSpace, BinaryOp, Builder, CastOp, Comparison, Op, Type, Value};

const SHIFT: u64 = 60;

fn tag(space: AddressSpace) -> u64 {
    match space {
        AddressSpace::Global | AddressSpace::Constant | AddressSpace::Generic => 0,
        AddressSpace::Local => 1,
        AddressSpace::Private => 2,
    }
}

/// Between plain pointers and tagged numbers, either way.
pub(super) fn convert(out: &mut Builder, value: Value, to: Type) -> Value {
    let (op, from) = (out.function[value].op, out.ty(value));
    match (from.space(), to.space()) {
        _ if from == to => value,
        _ if matches!(op, Op::Const(_) | Op::Undef) => out.function.intern(op, to),
        (None, _) => untagged(out, value, to),
        (Some(space), None) => {
            let number = out.cast(CastOp::Bitcast, value, to);
            if tag(space) == 0 {
                return number;
            }
            let tagged = out.binary_constant(BinaryOp::Add, number, tag(space) << SHIFT);
            let is_null = out.compare_constant(Comparison::Eq, number, 0);
            out.select(is_null, number, tagged)
        }
        (Some(_), Some(_)) => {
            let number = out.cast(CastOp::Bitcast, value, Type::I64);
            out.cast(CastOp::Bitcast, number, to)
        }
    }
}

/// A pointer that has strayed below 0 keeps its sign.
pub(super) fn untagged(out: &mut Builder, number: Value, to: Type) -> Value {
    let raised = out.binary_constant(BinaryOp::Shl, number, 64 - SHIFT);
    let address = out.binary_constant(BinaryOp::AShr, raised, 64 - SHIFT);
    out.cast(CastOp::Bitcast, address, to)
}

pub(super) fn is_in(out: &mut Builder, number: Value, space: AddressSpace) -> Value {
    let centred = out.binary_constant(BinaryOp::Add, number, 1 << (SHIFT - 1));
    let own = out.binary_constant(BinaryOp::LShr, centred, SHIFT);
    out.compare_constant(Comparison::Eq, own, tag(space))
}
