//! Work-item functions, barriers and fences.

use clc_ir::{Builder, Comparison, Op, Order, Query, SubGroupOp, Type, Value};

pub fn lower(b: &mut Builder<'_>, name: &str, args: &[Value]) -> Option<Value> {
    Some(match name {
        "get_work_dim" => b.push(Op::Query(Query::WorkDim), &[], Type::I32),
        "get_global_id" => by_dimension(b, Query::GlobalId, args[0], 0),
        "get_local_id" => by_dimension(b, Query::LocalId, args[0], 0),
        "get_group_id" => by_dimension(b, Query::GroupId, args[0], 0),
        "get_global_offset" => by_dimension(b, Query::GlobalOffset, args[0], 0),
        "get_global_size" => by_dimension(b, Query::GlobalSize, args[0], 1),
        "get_local_size" => by_dimension(b, Query::LocalSize, args[0], 1),
        "get_num_groups" => by_dimension(b, Query::GroupCount, args[0], 1),
        "get_enqueued_local_size" => by_dimension(b, Query::EnqueuedLocalSize, args[0], 1),
        "barrier" | "work_group_barrier" => barrier(b, Op::Barrier, &args[..1], args.get(1)),
        "sub_group_barrier" => barrier(b, Op::SubGroup(SubGroupOp::Barrier), &args[..1], args.get(1)),
        "wait_group_events" => b.push(Op::Barrier, &[], Type::VOID),
        "mem_fence" => b.push(Op::Fence(Order::Sequential), &[], Type::VOID),
        "read_mem_fence" => b.push(Op::Fence(Order::Acquire), &[], Type::VOID),
        "write_mem_fence" => b.push(Op::Fence(Order::Release), &[], Type::VOID),
        "__estimate_bits" => b.push(Op::Query(Query::EstimateBits), &[], Type::I32),
        "__image_lanes" | "__sampler_bits" => args[0],
        _ => return None,
    })
}

/// A group runs on one thread, so only a wider scope needs fences.
fn barrier(b: &mut Builder<'_>, op: Op, flags: &[Value], scope: Option<&Value>) -> Value {
    if scope.is_none_or(|&scope| matches!(b.function.as_constant(scope), Some(0 | 1 | 4))) {
        return b.push(op, flags, Type::VOID);
    }
    b.push(Op::Fence(Order::Release), &[], Type::VOID);
    b.push(op, flags, Type::VOID);
    b.push(Op::Fence(Order::Acquire), &[], Type::VOID)
}

/// `beyond` is the answer for a dimension past the third.
fn by_dimension(b: &mut Builder<'_>, query: fn(u8) -> Query, dimension: Value, beyond: u64) -> Value {
    if let Some(known @ 0..3) = b.function.as_constant(dimension) {
        return b.push(Op::Query(query(known as u8)), &[], Type::I64);
    }
    let beyond = b.constant(Type::I64, beyond);
    (0..3).fold(beyond, |otherwise, candidate| {
        let is_asked = b.compare_constant(Comparison::Eq, dimension, candidate.into());
        let answer = b.push(Op::Query(query(candidate)), &[], Type::I64);
        b.select(is_asked, answer, otherwise)
    })
}
