//! Finds the slots that qualify, and their accesses.

use crate::analysis::Cfg;
use crate::passes::expand_copies::Transfer;
use crate::{Block, EntityRef, Function, Op, Scalar, Slot, Type, Value};

/// A larger copy is better left to a loop.
const MAX_COPY_BYTES: u32 = 1024;

/// A slot and an offset into it.
pub(super) type SlotOffset = (Slot, u32);

#[derive(Clone, Copy)]
pub(super) struct SlotAccess {
    pub inst: Value,
    pub block: Block,
    pub slot: Slot,
    pub offset: u32,
    pub ty: Type,
}

pub(super) struct SlotCopy {
    pub inst: Value,
    pub block: Block,
    pub bytes: u32,
    /// The target and the source, where they are in slots that qualify.
    pub places: [Option<SlotOffset>; 2],
}

/// The loads, stores and copies that touch a slot which qualifies, in reverse postorder.
pub(super) struct Uses {
    pub accesses: Vec<SlotAccess>,
    pub copies: Vec<SlotCopy>,
    /// Whether one of those stores puts away a private pointer.
    pub stores_an_address: bool,
}

struct Scan<'f> {
    function: &'f Function,
    /// For each pointer into a slot, which and how far.
    pointers: Vec<Option<(Slot, i32)>>,
    barred: Vec<bool>,
}

impl Scan<'_> {
    fn bar(&mut self, value: Value) {
        if let Some((slot, _)) = self.pointers[value.index()] {
            self.barred[slot.index()] = true;
        }
    }

    fn place(&mut self, pointer: Value, bytes: u32) -> Option<SlotOffset> {
        let (slot, offset) = self.pointers[pointer.index()]?;
        let is_inside = offset >= 0 && offset as u64 + u64::from(bytes) <= self.function.slots[slot].bytes.into();
        self.barred[slot.index()] |= !is_inside;
        Some((slot, offset as u32))
    }

    fn inst(&mut self, uses: &mut Uses, value: Value, block: Block) {
        let function = self.function;
        let inst = &function[value];
        let mut rest = &inst.args[..];
        match inst.op {
            Op::PtrAdd => {
                let more = function.as_signed_constant(rest[1]).and_then(|more| i32::try_from(more).ok());
                let sum =
                    self.pointers[rest[0].index()].and_then(|(slot, offset)| Some((slot, offset.checked_add(more?)?)));
                self.pointers[value.index()] = sum;
                if sum.is_some() {
                    return;
                }
            }
            Op::Load(_) | Op::Store(_) => {
                let ty = rest.get(1).map_or(inst.ty, |&stored| function.ty(stored));
                if let Some((slot, offset)) = self.place(rest[0], ty.bytes()) {
                    // Compensated sums rely on `volatile` to keep relaxed arithmetic in order.
                    self.barred[slot.index()] |= ty.scalar.is_float() && inst.flags.contains(crate::Flags::VOLATILE);
                    uses.accesses.push(SlotAccess { inst: value, block, slot, offset, ty });
                }
                rest = &rest[1..];
            }
            _ => {
                if let Some(Transfer { target, source, bytes, .. }) = Transfer::of(inst) {
                    rest.iter().filter(|_| bytes > MAX_COPY_BYTES).for_each(|&pointer| self.bar(pointer));
                    let places = [Some(target), source].map(|pointer| self.place(pointer?, bytes));
                    return uses.copies.push(SlotCopy { inst: value, block, bytes, places });
                }
            }
        }
        rest.iter().for_each(|&arg| self.bar(arg));
    }

    /// A `Bool` has no bits in memory that another type could share.
    fn bar_mixed_masks(&mut self, uses: &Uses) {
        let mut masks = vec![None; self.barred.len()];
        for access in uses.accesses.iter().filter(|access| access.ty.scalar == Scalar::Bool) {
            masks[access.slot.index()] = Some(access.ty);
        }
        for access in &uses.accesses {
            let slot = access.slot.index();
            self.barred[slot] |= masks[slot].is_some_and(|ty| ty != access.ty || access.offset % ty.bytes() != 0);
        }
    }
}

impl Uses {
    pub fn new(function: &Function, cfg: &Cfg) -> Self {
        let own_address = |op: Op| if let Op::SlotAddress(slot) = op { Some((slot, 0)) } else { None };
        let pointers = function.values.values().map(|inst| own_address(inst.op)).collect();
        let mut scan = Scan { function, pointers, barred: vec![false; function.slots.len()] };
        let mut uses = Self { accesses: Vec::new(), copies: Vec::new(), stores_an_address: false };
        for &block in cfg.order() {
            function[block].insts.iter().for_each(|&value| scan.inst(&mut uses, value, block));
            function[block].terminator.operands().for_each(|value| scan.bar(value));
        }
        scan.bar_mixed_masks(&uses);
        uses.accesses.retain(|access| !scan.barred[access.slot.index()]);
        uses.copies.retain_mut(|copy| {
            copy.places = copy.places.map(|place| place.filter(|(slot, _)| !scan.barred[slot.index()]));
            copy.places != [None; 2]
        });
        let is_private = |ty: Type| ty.space().is_some_and(crate::AddressSpace::reaches_slots);
        uses.stores_an_address =
            scan.barred.contains(&true) && uses.accesses.iter().any(|access| is_private(access.ty));
        uses
    }
}
