//! Rewrites the work-item queries to suit the way that a variant walks through its launch.

use clc_ir::{BinaryOp, Function, Op, Query, Scalar, Type, passes};

use crate::base::rewrite;

/// Exchanges dimension 0, along which the lanes run, with another.
pub(crate) fn swap_axes(function: &mut Function, axis: u8) {
    use Query::*;
    for inst in function.values.values_mut() {
        if let Op::Query(
            GlobalId(dimension)
            | LocalId(dimension)
            | GroupId(dimension)
            | GlobalSize(dimension)
            | LocalSize(dimension)
            | GroupCount(dimension)
            | GlobalOffset(dimension),
        ) = &mut inst.op
        {
            *dimension = if *dimension == 0 {
                axis
            } else if *dimension == axis {
                0
            } else {
                *dimension
            };
        }
    }
}

/// Computes local and group ids from global ones, for a variant that takes no notice of groups. Leaves loops
/// canonical.
pub(crate) fn derive_group_ids(
    function: &mut Function,
    local_size: Option<[u32; 3]>,
    zero_offset: bool,
    small_ids: bool,
) {
    let mut found = false;
    rewrite(function, &[], |out, value| {
        let (op, dimension) = match out.function[value].op {
            Op::Query(Query::LocalId(dimension)) => (BinaryOp::URem, dimension),
            Op::Query(Query::GroupId(dimension)) => (BinaryOp::UDiv, dimension),
            _ => return None,
        };
        found = true;
        let [id, offset, size] =
            [Query::GlobalId(dimension), Query::GlobalOffset(dimension), Query::LocalSize(dimension)]
                .map(|query| out.push(Op::Query(query), &[], Type::I64));
        let index = if zero_offset { id } else { out.binary(BinaryOp::Sub, id, offset) };
        let size = match local_size.map(|size| size[usize::from(dimension)]) {
            Some(1) if op == BinaryOp::UDiv => return Some(index),
            Some(1) => return Some(out.constant(Type::I64, 0)),
            Some(known) => out.constant(Type::I64, known.into()),
            None => size,
        };
        let [index, size] =
            [index, size].map(|wide| out.resize(wide, if small_ids { Scalar::I32 } else { Scalar::I64 }, false));
        let result = out.binary(op, index, size);
        Some(out.resize(result, Scalar::I64, false))
    });
    if found {
        passes::simplify(function);
        passes::canonicalise_loops(function);
    }
}
