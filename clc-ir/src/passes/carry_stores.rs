//! Gives a load what the previous trip stored at its address, as in `row[j] = f(row[j - 1])`, so that a loop's longest
//! chain does not pass through memory. The value lives in a new slot meanwhile, which the caller promotes.

use smallvec::{SmallVec, smallvec};

use super::loop_entry::{LoopEntry, guard_edge};
use crate::analysis::{Effects, are_apart, next_value, plain_access};
use crate::{BinaryOp, Block, Builder, CastOp, Flags, Function, Op, Value};

const MAX_STORES: usize = 8;
const MAX_DEPTH: u32 = 7;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Extension {
    None,
    Signed,
    Unsigned,
}

impl Extension {
    /// What an operation needs if its operands are to be extended in its place.
    fn no_wrap(self) -> Flags {
        match self {
            Self::None => Flags::NONE,
            Self::Signed => Flags::NO_SIGNED_WRAP,
            Self::Unsigned => Flags::NO_UNSIGNED_WRAP,
        }
    }
}

/// Each value with its factor.
type Terms = SmallVec<[(Value, Extension, i64); 4]>;

/// Takes an address apart into terms and a constant, so that `row + (j - 1)` is seen to lie beside `row + j`.
fn split(function: &Function, pointer: Value) -> (Terms, i64) {
    let (mut terms, mut constant) = (Terms::new(), 0i64);
    let mut pending: SmallVec<[_; 8]> = smallvec![(pointer, Extension::None, 1i64, MAX_DEPTH)];
    while let Some((value, extension, factor, depth)) = pending.pop() {
        let inst = &function[value];
        let number = |value: Value| {
            function.as_signed_constant(value).filter(|&number| number >= 0 || extension != Extension::Unsigned)
        };
        let mut open = |index: usize, extension, by: i64| {
            pending.push((inst.args[index], extension, factor.wrapping_mul(by), depth - 1));
        };
        let is_exact = depth > 0 && inst.flags.contains(extension.no_wrap());
        match (inst.op, inst.args.get(1).copied().and_then(number)) {
            _ if let Some(number) = number(value) => constant = constant.wrapping_add(number.wrapping_mul(factor)),
            (Op::Cast(CastOp::SignExtend), _) if is_exact && extension == Extension::None => {
                open(0, Extension::Signed, 1)
            }
            (Op::Cast(CastOp::ZeroExtend), _) if is_exact && extension == Extension::None => {
                open(0, Extension::Unsigned, 1)
            }
            (Op::PtrAdd | Op::Binary(BinaryOp::Add), _) if is_exact => {
                (0..2).for_each(|index| open(index, extension, 1))
            }
            (Op::Binary(BinaryOp::Sub), _) if is_exact => {
                (0..2).for_each(|index| open(index, extension, [1, -1][index]))
            }
            (Op::Binary(BinaryOp::Mul), Some(by)) if is_exact => open(0, extension, by),
            (Op::Binary(BinaryOp::Shl), Some(count @ 0..)) if is_exact && count < inst.ty.scalar.bits().into() => {
                open(0, extension, 1 << count)
            }
            _ => terms.push((value, extension, factor)),
        }
    }
    terms.sort_unstable();
    (terms, constant)
}

/// How much a sum grows on each trip.
fn stride(function: &Function, entry: &LoopEntry, terms: &Terms) -> Option<i64> {
    let mut moving = terms.iter().filter(|&&(value, ..)| !entry.is_invariant(value));
    moving.try_fold(0i64, |sum, &(value, extension, factor)| {
        let index = function[entry.header].params.iter().position(|&param| param == value)?;
        let next = &function[next_value(function, &entry.flow.cfg, entry.header, index)?];
        let is_step = matches!(next.op, Op::PtrAdd | Op::Binary(BinaryOp::Add)) && next.args[0] == value;
        let step = (is_step && next.flags.contains(extension.no_wrap())).then(|| next.args[1])?;
        let step = function.as_signed_constant(step).filter(|&step| step >= 0 || extension != Extension::Unsigned)?;
        sum.checked_add(step.checked_mul(factor)?)
    })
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
    let ((base, offset), region) = (split(function, pointer), effects.region(function, pointer));
    let behind = offset.checked_sub(stride(function, entry, &base)?)?;
    let is_harmless = |&(_, other): &(Block, Value)| {
        plain_access(function, other).is_some_and(|(pointer, other_type, _)| {
            let (other_base, at) = split(function, pointer);
            let misses = |offset: i64| are_apart((offset, ty), (at, other_type));
            (other_base == base && misses(behind) && (other == store || misses(offset)))
                || !effects.region(function, pointer).may_overlap(region)
        })
    };
    let last_certain = stores.iter().all(is_harmless).then(|| entry.last_certain(function))?;
    let wanted = (base.clone(), behind);
    let is_reader = |&(block, value): &(Block, Value)| {
        function.ty(value) == ty
            && plain_access(function, value).is_some_and(|(pointer, ..)| split(function, pointer) == wanted)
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
