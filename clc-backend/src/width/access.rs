//! The cycles that a load or store takes, by the means that widening will choose for it.

use clc_ir::{AddressSpace, Op, Position, Value};

use super::prices::*;
use crate::prepare::Prepared;
use crate::widen::{Analysed, Exchange, Lanes, Leap, RowWalk, Table, accessed_type, fields_per_record};

/// The share of a doubtful stride's tests that fail, for each doubling of the lanes.
const MISSES_PER_DOUBLING: f32 = 0.1;
/// How many lines of one set the first-level cache holds.
const CACHE_WAYS: f32 = 8.0;

#[derive(PartialEq)]
enum Means {
    Scalar,
    Vector,
    /// Among so many fields.
    Interleaved(u64),
    Table(u32),
    Scattered,
}

pub(super) fn issue(program: &Prepared, analysed: &Analysed, access: Value, lanes: Lanes) -> f32 {
    let Analysed { function, shapes, likely, .. } = analysed;
    let ty = accessed_type(function, access);
    let (pieces, count) = (pieces(&program.target, lanes, ty), f32::from(lanes.count()));
    let lines = (u32::from(lanes.count()) * ty.bytes()).div_ceil(64) as f32;
    let fetching = if Leap::find(analysed, access).is_some() { FAR_CACHE_LINE * lines } else { 0.0 };
    let usual = match means(program, analysed, access) {
        _ if lanes == Lanes::ONE => SCALAR_ACCESS * pieces,
        Means::Scalar => SCALAR_ACCESS * if shapes.get(access).is_per_row() { lanes.rows.into() } else { 1.0 },
        Means::Vector => VECTOR_ACCESS * pieces,
        Means::Interleaved(fields) => (VECTOR_ACCESS + SHUFFLE_ROUND * (fields as f32).log2()) * pieces,
        Means::Table(registers) => TABLE_REGISTER * registers as f32 * pieces,
        Means::Scattered => scattered(analysed, access, count),
    };
    let missing = match likely.is_doubtful(function[access].args[0]) {
        true => MISSES_PER_DOUBLING * count.log2() * scattered(analysed, access, count),
        false => 0.0,
    };
    fetching + usual + missing
}

fn scattered(analysed: &Analysed, access: Value, count: f32) -> f32 {
    let Analysed { function, groups, .. } = analysed;
    let neighbours = groups.get(access).map_or(1, Vec::len) as u32;
    let fields = fields_per_record(neighbours, accessed_type(function, access).bytes());
    let may_collide = RowWalk::find(analysed, access).is_some_and(|walk| walk.may_collide);
    let lane = if function[access].op.has_effect() { SCATTER } else { GATHER };
    count * lane / fields as f32 * if may_collide { 1.0 + count / CACHE_WAYS } else { 1.0 }
}

fn means(program: &Prepared, analysed: &Analysed, access: Value) -> Means {
    let Analysed { function, shapes, likely, groups, .. } = analysed;
    let (pointer, is_store) = (function[access].args[0], function[access].op.has_effect());
    let size = u64::from(accessed_type(function, access).bytes());
    let neighbours = groups.get(access).map_or(1, Vec::len) as u64;
    if function.ty(pointer).space() == Some(AddressSpace::Private) {
        return if shapes.get(pointer).is_uniform() { Means::Vector } else { Means::Scattered };
    }
    match likely.shape(shapes, pointer).exact_stride().map(i64::unsigned_abs) {
        Some(0) if !is_store || shapes.get(pointer).is_uniform() => Means::Scalar,
        Some(stride) if stride == size => Means::Vector,
        Some(stride @ 1..) if stride <= size * if is_store { neighbours } else { (4 * neighbours).min(16) } => {
            Means::Interleaved(stride.div_ceil(size))
        }
        _ if neighbours > 1 => Means::Scattered,
        _ if Exchange::find(analysed, access, program.aliasing.small_memory).is_some() => Means::Interleaved(2),
        _ => Table::find(analysed, program, access).map_or(Means::Scattered, |table| Means::Table(table.registers)),
    }
}

/// Where vectors need gathers or scatters.
pub(super) fn gathers(program: &Prepared, analysed: &Analysed) -> Vec<Position> {
    let Analysed { function, order, .. } = analysed;
    let values = order.blocks().flat_map(|(_, block)| function[block].insts.iter().copied());
    let accesses = values.filter(|&value| matches!(function[value].op, Op::Load(_) | Op::Store(_)));
    let gathers = accesses.filter(|&access| means(program, analysed, access) == Means::Scattered);
    gathers.map(|access| function[access].position).collect()
}
