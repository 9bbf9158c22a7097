//! The sub-group functions that the others are made of.

use clc_ir::{BinaryOp, Builder, Comparison, Op, Query, Scalar, SubGroupOp, Type, Value};

use crate::library::Element;
use crate::library::catalogue::Overload;

pub fn lower(b: &mut Builder<'_>, overload: Overload, args: &[Value]) -> Option<Value> {
    let ask = |b: &mut Builder<'_>, query| {
        let answer = b.push(Op::Query(query), &[], Type::I64);
        b.resize(answer, Scalar::I32, false)
    };
    Some(match overload.declaration().name {
        "get_sub_group_id" => ask(b, Query::SubGroupId),
        "get_sub_group_local_id" => ask(b, Query::SubGroupLocalId),
        "get_max_sub_group_size" => ask(b, Query::SubGroupSize),
        "__ballot" => {
            let vote = b.compare_constant(Comparison::Ne, args[0], 0);
            b.push(Op::SubGroup(SubGroupOp::Ballot), &[vote], Type::I64)
        }
        "sub_group_shuffle" | "sub_group_broadcast" | "sub_group_non_uniform_broadcast" | "intel_sub_group_shuffle" => {
            let parts = (0..b.ty(args[0]).lanes).map(|index| {
                let part = b.extract(args[0], index);
                b.push(Op::SubGroup(SubGroupOp::Shuffle), &[part, args[1]], b.ty(part))
            });
            let parts = Vec::from_iter(parts);
            b.build(&parts)
        }
        name => return combine(b, name.strip_prefix("sub_group_")?, overload.element, args),
    })
}

fn combine(b: &mut Builder<'_>, name: &str, element: Element, args: &[Value]) -> Option<Value> {
    use BinaryOp::*;
    let (form, operation) = name.trim_start_matches("non_uniform_").rsplit_once('_')?;
    let [for_floats, for_signed, for_unsigned] = match operation {
        "add" => [FAdd, Add, Add],
        "mul" => [FMul, Mul, Mul],
        "min" => [FMin, SMin, UMin],
        "max" => [FMax, SMax, UMax],
        "and" => [And; 3],
        "or" => [Or; 3],
        "xor" => [Xor; 3],
        _ => return None,
    };
    let op = if element.is_float() {
        for_floats
    } else if element.is_signed() {
        for_signed
    } else {
        for_unsigned
    };
    let op = match form {
        "reduce" => SubGroupOp::Reduce(op),
        "clustered_reduce" => SubGroupOp::Cluster(op),
        "scan_inclusive" => SubGroupOp::Inclusive(op),
        "scan_exclusive" => SubGroupOp::Exclusive(op),
        _ => return None,
    };
    let term = if element == Element::Half { b.half_to_float(args[0]) } else { args[0] };
    let result = b.push(Op::SubGroup(op), &[&[term], &args[1..]].concat(), b.ty(term));
    Some(if element == Element::Half { b.to_half(result) } else { result })
}
