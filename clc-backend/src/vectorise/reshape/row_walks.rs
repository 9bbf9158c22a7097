//! Unrolls loops in which each work-item walks along a row of its own. One trip's access would be a gather or a scatter,
//! but those of several trips make a record.

use clc_ir::{Block, Function, Op, Value, passes};
use rustc_hash::FxHashMap;

use crate::analysis::{AccessPlan, Analysed, LoopSpan, Order, Program, RECORD_BYTES, Role};
use crate::base::Lanes;

/// Of all the copies of a loop's body.
const MAX_INSTRUCTIONS: usize = 320;

/// Takes and leaves canonical loops.
pub(crate) fn unroll_row_walks(program: &Program, function: &mut Function) {
    let order = Order::of(function);
    if order.loops.is_empty() {
        return;
    }
    let analysed = Analysed::new(program, function, &order, Lanes { columns: 16, rows: 1 }, Role::Kernel);
    let accesses = AccessPlan::of(&analysed);
    let wanted: FxHashMap<Block, u32> =
        order.loops.iter().filter_map(|&span| plan(&analysed, &accesses, span)).collect();
    if !wanted.is_empty() && passes::unroll_partly(function, &|body| wanted.get(&body).copied()) {
        passes::simplify(function);
        passes::canonicalise_loops(function);
    }
}

/// A loop's last block, and how many of its trips make a record.
fn plan(analysed: &Analysed, accesses: &AccessPlan, span: LoopSpan) -> Option<(Block, u32)> {
    let Analysed { function, order, shapes, .. } = analysed;
    let (header, body) = (order.block(span.header)?, order.block(span.end - 1)?);
    let insts = || function[header].insts.iter().chain(&function[body].insts).copied();
    let is_access = |&value: &Value| matches!(function[value].op, Op::Load(_) | Op::Store(_));
    // Rows whose ends are looked up, as in a sparse matrix, are ragged: what is left over would cost more than is saved.
    let is_looked_up = |&arg: &Value| function[arg].op.reads_memory() && !shapes.get(arg).is_uniform();
    if function[body].cold
        || insts().any(|value| function[value].has_effect() && !is_access(&value))
        || function[header].insts.iter().any(|&value| function[value].args.iter().any(is_looked_up))
    {
        return None;
    }
    let bytes =
        insts().filter(is_access).filter_map(|access| Some(accesses.transfer_of(access).row_walk?.bytes)).min()?;
    let trips = (RECORD_BYTES / bytes).min((MAX_INSTRUCTIONS / insts().count()) as u32);
    (trips > 1).then(|| (body, 1 << trips.ilog2()))
}
