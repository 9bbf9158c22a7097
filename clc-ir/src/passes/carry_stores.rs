//! Gives a load what the previous trip stored at its address, as in `row[j] = f(row[j - 1])`, so that a loop's longest
//! chain does not pass through memory. The value lives in a new slot meanwhile, which the caller promotes.

use super::loop_entry::{LoopEntry, guard_edge};
use crate::analysis::{Effects, are_apart, next_value, plain_access};
use crate::{BinaryOp, Block, Builder, CastOp, Flags, Function, Op, Value};

const MAX_STORES: usize = 8;
const MAX_DEPTH: u32 = 6;

/// How much a value grows on each trip. Under an extension, each operation needs `no_wrap`.
fn stride(function: &Function, entry: &LoopEntry, value: Value, no_wrap: Flags, depth: u32) -> Option<i64> {
    if entry.is_invariant(value) {
        return Some(0);
    }
    let inst = &function[value];
    let of = |index: usize, no_wrap: Flags| stride(function, entry, inst.args[index], no_wrap, depth.checked_sub(1)?);
    let number = |value: Value| {
        function.as_signed_constant(value).filter(|&number| number >= 0 || no_wrap != Flags::NO_UNSIGNED_WRAP)
    };
    match inst.op {
        Op::Param => {
            let index = function[entry.header].params.iter().position(|&param| param == value)?;
            let next = &function[next_value(function, &entry.flow.cfg, entry.header, index)?];
            let is_step = matches!(next.op, Op::PtrAdd | Op::Binary(BinaryOp::Add)) && next.args[0] == value;
            (is_step && next.flags.contains(no_wrap)).then(|| number(next.args[1]))?
        }
        Op::Cast(CastOp::SignExtend) if no_wrap == Flags::NONE => of(0, Flags::NO_SIGNED_WRAP),
        Op::Cast(CastOp::ZeroExtend) if no_wrap == Flags::NONE => of(0, Flags::NO_UNSIGNED_WRAP),
        _ if !inst.flags.contains(no_wrap) => None,
        Op::PtrAdd | Op::Binary(BinaryOp::Add) => of(0, no_wrap)?.checked_add(of(1, no_wrap)?),
        Op::Binary(BinaryOp::Sub) => of(0, no_wrap)?.checked_sub(of(1, no_wrap)?),
        Op::Binary(BinaryOp::Mul) => of(0, no_wrap)?.checked_mul(number(inst.args[1])?),
        Op::Binary(BinaryOp::Shl) => {
            of(0, no_wrap)?.checked_mul(1 << number(inst.args[1]).filter(|count| (0..8).contains(count))?)
        }
        _ => None,
    }
}

/// The load that reads what `store` wrote on the previous trip.
fn reader(
    function: &Function,
    entry: &LoopEntry,
    effects: &Effects,
    stores: &[(Block, Value)],
    store: Value,
) -> Option<Value> {
    let (pointer, ty, _) = plain_access(function, store)?;
    let ((base, offset), region) = (function.split_offset(pointer), effects.region(function, pointer));
    let behind = offset.checked_sub(stride(function, entry, base, Flags::NONE, MAX_DEPTH)?)?;
    let is_harmless = |&(_, other): &(Block, Value)| {
        plain_access(function, other).is_some_and(|(pointer, other_type, _)| {
            let (other_base, at) = function.split_offset(pointer);
            let misses = |offset: i64| are_apart((offset, ty), (at, other_type));
            (other_base == base && misses(behind) && (other == store || misses(offset)))
                || !effects.region(function, pointer).may_overlap(region)
        })
    };
    let last_certain = stores.iter().all(is_harmless).then(|| entry.last_certain(function))?;
    let is_reader = |&(block, value): &(Block, Value)| {
        function.ty(value) == ty
            && plain_access(function, value)
                .is_some_and(|(pointer, ..)| function.split_offset(pointer) == (base, behind))
            && block != entry.header
            && entry.flow.dominators.dominates(block, last_certain)
    };
    entry.insts(function).find(is_reader).map(|(_, load)| load)
}

/// Says whether it replaced any load.
pub(super) fn carry_stores(function: &mut Function, entry: &LoopEntry, effects: &Effects) -> bool {
    let stores: Vec<(Block, Value)> =
        entry.insts(function).filter(|&(_, value)| function[value].has_effect()).take(MAX_STORES + 1).collect();
    if stores.len() > MAX_STORES || !entry.flow.loops.is_innermost(entry.id) {
        return false;
    }
    let mut carried = Vec::new();
    for &(_, store) in stores.iter().filter(|&&(block, _)| entry.flow.dominators.dominates(block, entry.latch)) {
        if let Some(load) = reader(function, entry, effects, &stores, store)
            && let Some(first) = entry.first_value(function, function[load].args[0])
        {
            carried.push((load, first, function[store].args[1]));
        }
    }
    let Some(test) = (!carried.is_empty()).then(|| entry.test(function)).flatten() else { return false };
    let [guarded, _] = guard_edge(function, (entry.preheader, 0), test);
    for (load, first, stored) in carried {
        let (op, ty, position) = (function[load].op, function.ty(load), function[load].position);
        let (slot, undef) = (function.add_slot(ty.bytes(), 1, None), function.undef(ty));
        function[load].args[0] = slot;
        let first = Builder { function, block: guarded, position }.push(op, &[first], ty);
        for (block, value) in [(entry.preheader, undef), (guarded, first), (entry.latch, stored)] {
            Builder::new(function, block).store(slot, value, 1);
        }
    }
    true
}
