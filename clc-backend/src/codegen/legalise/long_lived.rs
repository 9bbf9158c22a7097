//! Keeps a large function's longest-lived values in slots: stored where they are made, and loaded by each block that
//! uses them. A register allocator's work goes with blocks times live values, and this bounds the second factor.

use std::collections::BTreeSet;

use clc_ir::analysis::Loops;
use clc_ir::{Builder, CastOp, Comparison, EntityRef, Function, Op, Scalar, Slot, SlotData, Type, Value};
use rustc_hash::FxHashMap;

/// Blocks times live values that take an allocator a few milliseconds.
const AFFORDABLE: usize = 1 << 18;
/// So many values may be live however many blocks there are. Most of them would be spilled anyway.
const LEAST_LIVE: usize = 96;

/// The numbers, in `Loops::order`, of the block that makes a value and of the last in which it may be live.
type Life = (usize, usize);

/// Tells whether the product is still more than is affordable.
pub(super) fn keep_in_slots(function: &mut Function, loops: &Loops) -> bool {
    let most_live = LEAST_LIVE.max(AFFORDABLE / loops.order().len());
    if function.values.len() <= most_live {
        return false;
    }
    let lives = lives(function, loops);
    let homes = choose_homes(function, &lives, most_live);
    for &block in loops.order().iter().filter(|_| !homes.is_empty()) {
        let (params, insts) = (function[block].params.clone(), std::mem::take(&mut function[block].insts));
        let mut terminator = std::mem::take(&mut function[block].terminator);
        let mut out = Builder::new(function, block);
        let mut at_hand: FxHashMap<Value, Value> = params.iter().chain(&insts).map(|&own| (own, own)).collect();
        let mut fetch = |out: &mut Builder, value: Value| match homes.get(&value) {
            Some(&home) => *at_hand.entry(value).or_insert_with(|| load(out, home, value)),
            None => value,
        };
        for value in params.into_iter().chain(insts) {
            if out.function[value].op != Op::Param {
                let args = out.function[value].args.clone();
                out.function[value].args = args.into_iter().map(|arg| fetch(&mut out, arg)).collect();
                out.function[block].insts.push(value);
            }
            if let Some(&home) = homes.get(&value) {
                let stored = stored_form(&mut out, value);
                out.store(home, stored, 1);
            }
        }
        terminator.map_operands(|operand| fetch(&mut out, operand));
        out.terminate(terminator);
    }
    most_live == LEAST_LIVE && lives.iter().map(|(made, last)| last - made).sum::<usize>() > AFFORDABLE
}

fn lives(function: &Function, loops: &Loops) -> Vec<Life> {
    let mut lives = vec![(0, 0); function.values.len()];
    // The first and last block of each loop around the current block, from the outermost.
    let mut around: Vec<(usize, usize)> = Vec::new();
    for (number, &block) in loops.order().iter().enumerate() {
        around.truncate(around.partition_point(|&(_, last)| last >= number));
        around.extend(loops.headed_by(block).map(|headed| (number, number + loops.blocks(headed).len() - 1)));
        let data = &function[block];
        data.params.iter().chain(&data.insts).for_each(|value| lives[value.index()] = (number, number));
        let args = data.insts.iter().flat_map(|&value| function[value].args.iter().copied());
        for used in args.chain(data.terminator.operands()).filter(|&used| !function[used].op.is_constant()) {
            let (made, last) = &mut lives[used.index()];
            // A value that a loop uses but does not make is live in all of it.
            let outermost = around.get(around.partition_point(|&(first, _)| first <= *made));
            *last = outermost.map_or(number, |&(_, end)| end).max(*last);
        }
    }
    lives
}

/// Wherever too many are live, the one that lives longest gets a slot. Lives that are apart share one.
fn choose_homes(function: &mut Function, lives: &[Life], most_live: usize) -> FxHashMap<Value, Value> {
    let mut crossing: Vec<Value> = function.values.keys().filter(|v| lives[v.index()].0 < lives[v.index()].1).collect();
    crossing.sort_by_key(|value| lives[value.index()]);
    let (mut live, mut chosen) = (BTreeSet::new(), Vec::new());
    for value in crossing {
        let (made, last) = lives[value.index()];
        while live.first().is_some_and(|&(until, _)| until <= made) {
            live.pop_first();
        }
        live.insert((last, value));
        if live.len() > most_live {
            chosen.extend(live.pop_last().map(|(_, longest)| longest));
        }
    }
    chosen.sort_by_key(|value| lives[value.index()]);
    // Each slot's size, and the last block that needs it.
    let mut slots: BTreeSet<(u32, usize, Option<Slot>)> = BTreeSet::new();
    let home = |value: Value| {
        let ((made, last), bytes) = (lives[value.index()], stored_type(function, value).bytes());
        let free = slots.range((bytes, 0, None)..(bytes, made, None)).next().copied();
        let reused = free.and_then(|free| slots.take(&free)?.2);
        let slot = reused.unwrap_or_else(|| function.slots.push(SlotData { bytes, align: 1, name: None }));
        slots.insert((bytes, last, Some(slot)));
        (value, function.intern(Op::SlotAddress(slot), Type::I64))
    };
    chosen.into_iter().map(home).collect()
}

/// Truth values and halves of 128 bits have no access of their own, and a splat must stay one for shifts to take it.
fn stored_type(function: &Function, value: Value) -> Type {
    match function.ty(value) {
        ty if function[value].op == Op::Splat => ty.element(),
        ty if ty.scalar == Scalar::Bool => ty.with_scalar(Scalar::I32),
        ty if ty.is_vector() && ty.bytes() == 8 => ty.with_lanes(4),
        ty => ty,
    }
}

fn stored_form(out: &mut Builder, value: Value) -> Value {
    match (out.ty(value), stored_type(out.function, value)) {
        (ty, stored) if ty == stored => value,
        _ if out.function[value].op == Op::Splat => out.function[value].args[0],
        (Type::BOOL, stored) => out.cast(CastOp::ZeroExtend, value, stored),
        (ty, stored) if ty.scalar == Scalar::Bool => {
            let [yes, no] = [1, 0].map(|bits| out.constant(stored, bits));
            out.select(value, yes, no)
        }
        (_, stored) => out.push(Op::Build, &[value, value], stored),
    }
}

fn load(out: &mut Builder, home: Value, value: Value) -> Value {
    let (ty, stored) = (out.ty(value), stored_type(out.function, value));
    let loaded = out.load(stored, home, 1);
    match out.function[value].op {
        _ if ty == stored => loaded,
        Op::Splat => out.splat(loaded, ty.lanes),
        _ if ty.scalar == Scalar::Bool => out.compare_constant(Comparison::Ne, loaded, 0),
        _ => out.push(Op::Half { high: false }, &[loaded], ty),
    }
}
