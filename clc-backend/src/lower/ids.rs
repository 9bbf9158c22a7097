//! Rewrites the work-item queries to suit the way that a variant walks through its launch.

use clc_ir::{BinaryOp, Builder, Function, Op, Query, Scalar, Type, Value, passes};

use crate::base::{Facts, Whole, rewrite};

fn ask(out: &mut Builder, query: Query) -> Value {
    out.push(Op::Query(query), &[], Type::I64)
}

/// Leaves queries about the range that is walked, where that is not the one which the kernel sees.
pub(super) fn ask_about_walked_range(function: &mut Function, facts: &Facts) {
    let flattened = facts.flattened_group();
    rewrite(function, &[], |out, value| {
        let Op::Query(query) = out.function[value].op else { return None };
        Some(match (query, flattened) {
            (Query::LocalId(axis), Some(size)) => id_in_flat_group(out, size, axis),
            (Query::GlobalId(axis), Some(size)) => {
                let [offset, group] = [Query::GlobalOffset, Query::GroupId].map(|query| ask(out, query(axis)));
                let before = out.binary_constant(BinaryOp::Mul, group, size[usize::from(axis)].into());
                let (first, within) = (out.binary(BinaryOp::Add, offset, before), id_in_flat_group(out, size, axis));
                out.binary(BinaryOp::Add, first, within)
            }
            (Query::EnqueuedLocalSize(axis), _) if !facts.is_part => ask(out, Query::LocalSize(axis)),
            _ if !facts.is_part => return None,
            (Query::EnqueuedLocalSize(axis), _) => ask(out, Whole::LocalSize.query(axis)),
            (Query::GlobalSize(axis), _) => ask(out, Whole::GlobalSize.query(axis)),
            (Query::GlobalOffset(axis), _) => ask(out, Whole::GlobalOffset.query(axis)),
            (Query::GroupCount(axis), _) => ask(out, Whole::GroupCount.query(axis)),
            (Query::GroupId(axis), _) => {
                let [first, within] = [Whole::FirstGroup.query(axis), query].map(|query| ask(out, query));
                out.binary(BinaryOp::Add, first, within)
            }
            _ => return None,
        })
    });
    if flattened.is_some() {
        passes::simplify(function);
    }
}

fn id_in_flat_group(out: &mut Builder, size: [u32; 3], axis: u8) -> Value {
    let place = ask(out, Query::LocalId(0));
    let place = out.resize(place, Scalar::I32, false);
    let steps = out.binary_constant(BinaryOp::UDiv, place, size[..axis.into()].iter().product::<u32>().into());
    let id = out.binary_constant(BinaryOp::URem, steps, size[usize::from(axis)].into());
    out.resize(id, Scalar::I64, false)
}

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
