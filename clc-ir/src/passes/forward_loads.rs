//! Replaces a load by the value that a dominating load or store had at its address, and drops needless stores.
//!
//! Blocks are visited in topological order with a clock running. Each write stamps what it may touch, and a loop's
//! writes are also stamped on entry. A remembered value is good if nothing has stamped its memory since, whichever path
//! that write was on.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::edit::Replacements;
use crate::analysis::{Effect, Effects, Flow, KINDS, Loop, Region, may_wait};
use crate::{Args, Block, CastOp, EntityRef, Flags, Function, Op, Value};

type Time = u32;

/// An address, as a pointer and a constant. Two with the same pointer are told apart by their constants.
type Address = (Value, i64);

/// The last access of some kind, and the last one before it through another pointer.
#[derive(Clone, Copy, Default)]
struct Stamp {
    pointer: Option<Value>,
    last: Time,
    last_other: Time,
}

impl Stamp {
    fn set(&mut self, pointer: Option<Value>, now: Time) {
        if pointer != self.pointer {
            self.last_other = self.last;
        }
        (self.pointer, self.last) = (pointer, now);
    }

    fn last_but_through(&self, pointer: Value) -> Time {
        if self.pointer == Some(pointer) { self.last_other } else { self.last }
    }
}

#[derive(Default)]
struct Stamps {
    objects: FxHashMap<Value, Stamp>,
    unknown: [Stamp; KINDS],
    any: [Stamp; KINDS],
}

impl Stamps {
    fn set(&mut self, region: Region, pointer: Option<Value>, now: Time) {
        self.any[region.kind as usize].set(pointer, now);
        match region.object {
            Some(object) => self.objects.entry(object).or_default().set(pointer, now),
            None => self.unknown[region.kind as usize].set(pointer, now),
        }
    }

    /// The last access that may overlap one through `pointer`, apart from those through that same pointer.
    fn last(&self, region: Region, pointer: Value) -> Time {
        let Some(object) = region.object else { return self.any[region.kind as usize].last_but_through(pointer) };
        let own = self.objects.get(&object).map_or(0, |stamp| stamp.last_but_through(pointer));
        own.max(self.unknown[region.kind as usize].last)
    }
}

#[derive(Clone, Copy)]
struct Known {
    value: Value,
    bytes: u32,
    block: Block,
    time: Time,
    /// The store that put it there, while no load through the same pointer has read it.
    unread_store: Option<Value>,
}

struct Memory<'a> {
    effects: &'a Effects<'a>,
    flow: &'a Flow,
    known: BTreeMap<Address, Known>,
    /// The most bytes that any of those has.
    widest: u32,
    now: Time,
    writes: Stamps,
    reads: Stamps,
    synchronised: Time,
    /// When something other than a plain load last may have read memory.
    observed: Time,
    replacements: Replacements,
    is_removed: Vec<bool>,
}

impl Memory<'_> {
    fn overlapping(&self, (pointer, offset): Address, bytes: u32) -> smallvec::SmallVec<[Address; 4]> {
        let near = (pointer, offset.saturating_sub(self.widest.into()))..(pointer, offset.saturating_add(bytes.into()));
        let reaches = |(address, known): &(&Address, &Known)| address.1.saturating_add(known.bytes.into()) > offset;
        self.known.range(near).filter(reaches).map(|(&address, _)| address).collect()
    }

    fn apply_effects(&mut self, function: &Function, value: Value) {
        self.now += 1;
        let effects = self.effects;
        effects.each(function, value, |effect| match effect {
            Effect::Store(pointer, bytes) => {
                let address = function.split_offset(pointer);
                self.writes.set(effects.region(function, pointer), Some(address.0), self.now);
                for overwritten in self.overlapping(address, bytes) {
                    self.known.remove(&overwritten);
                }
            }
            Effect::Anywhere(region) => self.writes.set(region, None, self.now),
            Effect::Synchronise => self.synchronised = self.now,
        });
    }

    fn remember(&mut self, address: Address, known: Known) {
        self.widest = self.widest.max(known.bytes);
        self.known.insert(address, known);
    }

    /// What an address holds in a block, if that is known.
    fn contents(&self, region: Region, address: Address, bytes: u32, block: Block) -> Option<Value> {
        let known = self.known.get(&address)?;
        let is_good = known.bytes == bytes
            && known.time >= self.writes.last(region, address.0)
            && (known.time >= self.synchronised || !region.is_shared())
            && self.flow.dominators.dominates(known.block, block);
        is_good.then_some(known.value)
    }

    fn load(&mut self, function: &mut Function, value: Value, block: Block) {
        let (pointer, bytes) = (function[value].args[0], function.ty(value).bytes());
        let (region, address) = (self.effects.region(function, pointer), function.split_offset(pointer));
        if let Some(earlier) = self.contents(region, address, bytes, block) {
            if function.ty(earlier) == function.ty(value) {
                self.replacements.insert(value, earlier);
            } else {
                (function[value].op, function[value].args) = (Op::Cast(CastOp::Bitcast), Args::from_slice(&[earlier]));
            }
            self.is_removed[value.index()] = function.ty(earlier) == function.ty(value);
            return;
        }
        self.now += 1;
        self.reads.set(region, Some(address.0), self.now);
        for read in self.overlapping(address, bytes) {
            self.known.entry(read).and_modify(|known| known.unread_store = None);
        }
        self.remember(address, Known { value, bytes, block, time: self.now, unread_store: None });
    }

    fn store(&mut self, function: &Function, store: Value, block: Block) {
        let (pointer, value) = (function[store].args[0], function[store].args[1]);
        let (region, address) = (self.effects.region(function, pointer), function.split_offset(pointer));
        let bytes = function.ty(value).bytes();
        if self.contents(region, address, bytes, block) == Some(value) {
            self.is_removed[store.index()] = true;
            return;
        }
        if let Some(known) = self.known.get(&address)
            && let Some(earlier) = known.unread_store
            && known.block == block
            && known.bytes <= bytes
            && known.time > self.reads.last(region, address.0).max(self.observed)
        {
            self.is_removed[earlier.index()] = true;
        }
        self.apply_effects(function, store);
        self.remember(address, Known { value, bytes, block, time: self.now, unread_store: Some(store) });
    }

    /// Stamps what earlier trips may have done.
    fn enter_loop(&mut self, function: &Function, id: Loop) {
        if self.flow.loops.is_tall(id) {
            return self.known.clear();
        }
        for &value in self.flow.loops.blocks(id).iter().flat_map(|&block| &function[block].insts) {
            if function[value].has_effect() {
                self.apply_effects(function, value);
            }
        }
        if may_wait(function, self.flow, id) {
            self.now += 1;
            self.synchronised = self.now;
        }
    }

    fn block(&mut self, function: &mut Function, block: Block) {
        if let Some(id) = self.flow.loops.headed_by(block) {
            self.enter_loop(function, id);
        }
        for at in 0..function[block].insts.len() {
            let value = function[block].insts[at];
            self.replacements.apply_to_inst(function, value);
            match (function[value].op, function[value].flags.contains(Flags::VOLATILE)) {
                (Op::Load(_), false) => self.load(function, value, block),
                (Op::Store(_), false) => self.store(function, value, block),
                (op, _) if op.is_pure() => {}
                _ => {
                    self.apply_effects(function, value);
                    self.observed = self.now;
                }
            }
        }
        function[block].insts.retain(|value| !self.is_removed[value.index()]);
        function[block].terminator.map_operands(|value| self.replacements.resolve(value));
    }
}

/// Says whether it replaced any load.
pub(super) fn forward_loads(function: &mut Function, flow: &Flow, effects: &Effects) -> bool {
    let mut memory = Memory {
        effects,
        flow,
        known: BTreeMap::new(),
        widest: 0,
        now: 0,
        writes: Stamps::default(),
        reads: Stamps::default(),
        synchronised: 0,
        observed: 0,
        replacements: Replacements::default(),
        is_removed: vec![false; function.values.len()],
    };
    flow.loops.order().iter().for_each(|&block| memory.block(function, block));
    !memory.replacements.is_empty()
}
