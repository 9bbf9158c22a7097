//! How instructions change what a later load sees.

use rustc_hash::FxHashSet;

use super::alias::{Aliases, KINDS, Region};
use super::summary::{Spaces, Summaries};
use crate::{Block, Flags, Function, Op, SubGroupOp, Value};

#[derive(Clone, Copy)]
pub(crate) enum Effect {
    /// Of these bytes at this pointer.
    Store(Value, u32),
    Anywhere(Region),
    /// The writes of other work-items may show.
    Synchronise,
}

/// All that some blocks write.
#[derive(Default)]
pub struct Writes {
    objects: FxHashSet<Value>,
    unknown: [bool; KINDS],
    any: [bool; KINDS],
    pub synchronises: bool,
}

impl Writes {
    pub(crate) fn touch(&self, region: Region) -> bool {
        let kind = region.kind as usize;
        region.object.map_or(self.any[kind], |object| self.unknown[kind] || self.objects.contains(&object))
    }
}

pub struct Effects<'a> {
    pub aliases: Aliases,
    /// Of the function's callees.
    pub summaries: &'a Summaries,
}

impl Effects<'_> {
    pub(crate) fn region(&self, function: &Function, pointer: Value) -> Region {
        self.aliases.region(function, pointer)
    }

    /// Whether the blocks that `writes` was made from may change the object that a pointer leads to.
    pub fn may_write(&self, function: &Function, writes: &Writes, pointer: Value) -> bool {
        writes.touch(self.region(function, pointer))
    }

    pub(crate) fn each(&self, function: &Function, value: Value, mut each: impl FnMut(Effect)) {
        let inst = &function[value];
        let (written, synchronises) = match inst.op {
            Op::Store(_) => {
                each(Effect::Store(inst.args[0], function.ty(inst.args[1]).bytes()));
                (Spaces::NONE, false)
            }
            Op::Atomic(_) => {
                each(Effect::Store(inst.args[0], inst.ty.bytes()));
                (Spaces::NONE, true)
            }
            Op::Barrier | Op::SubGroup(SubGroupOp::Barrier | SubGroupOp::Pause) | Op::Fence(_) | Op::HostCall(_) => {
                (Spaces::NONE, true)
            }
            // Whatever its operands are: an address can reach it as a number, or through memory.
            Op::Call(callee) => (self.summaries[callee].stores, self.summaries[callee].synchronises()),
            Op::Prefetch | Op::SubGroup(_) => (Spaces::NONE, false),
            op => (if op.has_effect() { Spaces::ALL } else { Spaces::NONE }, false),
        };
        if synchronises || inst.flags.contains(Flags::VOLATILE) {
            each(Effect::Synchronise);
        }
        written
            .iter()
            .filter(|space| !space.is_read_only())
            .for_each(|space| each(Effect::Anywhere(self.aliases.anywhere(space))));
    }

    pub fn writes(&self, function: &Function, blocks: &[Block]) -> Writes {
        self.writes_of(function, blocks.iter().flat_map(|&block| function[block].insts.iter().copied()))
    }

    pub fn writes_of(&self, function: &Function, insts: impl Iterator<Item = Value>) -> Writes {
        let mut writes = Writes::default();
        for value in insts {
            self.each(function, value, |effect| {
                let region = match effect {
                    Effect::Store(pointer, _) => self.region(function, pointer),
                    Effect::Anywhere(region) => region,
                    Effect::Synchronise => return writes.synchronises = true,
                };
                writes.any[region.kind as usize] = true;
                writes.unknown[region.kind as usize] |= region.object.is_none();
                writes.objects.extend(region.object);
            });
        }
        writes
    }
}
