//! The cycles that a load or store takes, by the means that the access plan gives it.

use clc_ir::Value;

use super::prices::*;
use crate::analysis::{Analysed, Direct, Means, Scattering, Transfer};
use crate::base::{Lanes, accessed_type};

/// The share of a doubtful stride's tests that fail, for each doubling of the lanes.
const MISSES_PER_DOUBLING: f32 = 0.1;

pub(super) fn issue(analysed: &Analysed, transfer: &Transfer, access: Value, lanes: Lanes) -> f32 {
    let Analysed { function, shapes, likely, program, .. } = analysed;
    let ty = accessed_type(function, access);
    let lanes = if transfer.is_common_to_rows { Lanes { rows: 1, ..lanes } } else { lanes };
    let (pieces, count) = (pieces(&program.target, lanes, ty), f32::from(lanes.count()));
    let lane_by_lane = |fields: usize| {
        let prices = Prices::of(&program.target);
        let lane = if function[access].op.has_effect() { prices.scatter } else { prices.gather };
        let may_collide = transfer.row_walk.is_some_and(|walk| walk.may_collide);
        count * lane / fields as f32 * if may_collide { 1.0 + count / f32::from(CACHE_WAYS) } else { 1.0 }
    };
    let scattered = |scattering: &Scattering| match scattering {
        Scattering::Table(table) => TABLE_REGISTER * table.registers as f32 * pieces,
        Scattering::Nearby => NEARBY_REGISTER * pieces,
        Scattering::Records(records) => {
            let member = transfer.members.iter().position(|&(member, _)| member == access);
            let record = records.iter().find(|record| member.is_some_and(|member| record.has(member)));
            lane_by_lane(record.map_or(1, |record| record.members.iter().flatten().count()))
        }
    };
    let shuffled = |fields: u16| (VECTOR_ACCESS + SHUFFLE_ROUND * f32::from(fields).log2()) * pieces;
    let usual = match &transfer.means {
        _ if lanes == Lanes::ONE => SCALAR_ACCESS * pieces,
        Means::Scalar if shapes.get(access).is_per_row() => SCALAR_ACCESS * f32::from(lanes.rows),
        Means::Scalar | Means::Direct(Direct::Consecutive { stride: 0 }, _) => SCALAR_ACCESS,
        Means::PrivateWord | Means::Direct(Direct::Consecutive { .. }, _) => shuffled(1),
        Means::Direct(Direct::Interleaved(interleaving), _) => shuffled(interleaving.fields),
        Means::Direct(Direct::Exchanged(_), _) => shuffled(2),
        Means::PrivateScattered => lane_by_lane(1),
        Means::Scattered(scattering) => scattered(scattering),
    };
    let missing = match &transfer.means {
        Means::Direct(_, otherwise) if likely.is_doubtful(function[access].args[0]) => {
            MISSES_PER_DOUBLING * count.log2() * scattered(otherwise)
        }
        _ => 0.0,
    };
    let lines = (u32::from(lanes.count()) * ty.bytes()).div_ceil(64) as f32;
    usual + missing + if transfer.prefetch.is_some() { FAR_CACHE_LINE * lines } else { 0.0 }
}
