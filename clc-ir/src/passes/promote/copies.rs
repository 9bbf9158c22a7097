//! Splits the copies that touch promoted slots into loads and stores of their fields.

use std::collections::BTreeMap;

use super::uses::{SlotCopy, SlotOffset, Uses};
use crate::passes::expand_copies::Transfer;
use crate::{Builder, Function, Type};

/// The widest type that is accessed at each place.
struct Fields(BTreeMap<SlotOffset, Type>);

impl Fields {
    /// The fields that lie within a copy, by their offset in it. They may overlap.
    fn of(&self, copy: &SlotCopy) -> Vec<(u32, Type)> {
        let mut fields = Vec::new();
        for &(slot, start) in copy.places.iter().flatten() {
            let found = self.0.range((slot, start)..(slot, start + copy.bytes));
            fields
                .extend(found.map(|(&(_, at), &ty)| (at - start, ty)).filter(|(at, ty)| at + ty.bytes() <= copy.bytes));
        }
        fields.sort_by_key(|&(at, ty)| (at, std::cmp::Reverse(ty.bytes())));
        fields
    }

    fn add(&mut self, place: SlotOffset, ty: Type) {
        let known = self.0.entry(place).or_insert(ty);
        if ty.bytes() > known.bytes() {
            *known = ty;
        }
    }
}

pub(super) fn split(function: &mut Function, uses: &Uses) {
    let mut fields = Fields(BTreeMap::new());
    uses.accesses.iter().for_each(|access| fields.add((access.slot, access.offset), access.ty));
    // A slot that is only passed along learns its fields from those that it is copied to and from.
    for copy in uses.copies.iter().rev().chain(&uses.copies).filter(|copy| !copy.places.contains(&None)) {
        for (at, ty) in fields.of(copy) {
            copy.places.iter().flatten().for_each(|&(slot, start)| fields.add((slot, start + at), ty));
        }
    }
    for copies in uses.copies.chunk_by(|a, b| a.block == b.block) {
        let mut builder = Builder::new(function, copies[0].block);
        let mut copies = copies.iter().peekable();
        for value in std::mem::take(&mut builder.function[builder.block].insts) {
            match (copies.next_if(|copy| copy.inst == value), Transfer::of(&builder.function[value])) {
                (Some(copy), Some(transfer)) => {
                    builder.position = builder.function[value].position;
                    expand(&mut builder, transfer, fields.of(copy));
                }
                _ => builder.function[builder.block].insts.push(value),
            }
        }
    }
}

fn expand(builder: &mut Builder, transfer: Transfer, fields: Vec<(u32, Type)>) {
    let mut offset = 0;
    for (start, field) in fields.into_iter().map(|(at, ty)| (at, Some(ty))).chain([(transfer.bytes, None)]) {
        while offset < start {
            let ty = transfer.integer_at(offset, start);
            transfer.move_piece(builder, offset, ty);
            offset += ty.bytes();
        }
        if let Some(ty) = field.filter(|_| offset == start) {
            transfer.move_piece(builder, offset, ty);
            offset += ty.bytes();
        }
    }
}
