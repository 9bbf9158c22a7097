//! The values that work-items keep across barriers, in scratch memory.

use clc_ir::{BinaryOp, Builder, Flags, Type, Value};

use super::widener::{Rows, Wide, Widener};
use crate::analysis::{CarriedSlot, Shape, Storage};
use crate::base::Frame;

impl CarriedSlot {
    /// The address of the value of work-item number `item`.
    pub fn address(&self, out: &mut Builder, frame: Frame, item: Value) -> Value {
        if self.storage == Storage::Shared {
            return frame.scratch_at(out, self.offset);
        }
        let bytes = out.binary_constant(BinaryOp::Mul, item, self.ty.bytes().into());
        let own = out.ptr_add(frame.scratch, bytes);
        out.ptr_offset(own, self.offset as i64)
    }
}

impl Widener<'_, '_, '_> {
    pub(super) fn load_carried(&mut self, value: Value, index: u32) -> Wide {
        if let Some(&shared) = self.site.carried.get(&index) {
            return Wide::uniform(shared);
        }
        let (slot, lanes) = (self.unit.program.carried[index as usize], self.lanes);
        let address = slot.address(self.out, self.site.frame, self.site.item);
        let rows = match self.shape(value) {
            Shape::VARYING => return Wide::varying(self.out.load(self.wide_type(slot.ty), address, 1)),
            shape if shape.is_per_row() => lanes.rows,
            _ => 1,
        };
        let starts = (0..rows).map(|row| {
            let start = self.out.ptr_offset(address, i64::from(row * lanes.columns) * i64::from(slot.ty.bytes()));
            self.out.load(slot.ty, start, 1)
        });
        Wide::from_rows(starts.collect::<Rows>())
    }

    pub(super) fn store_carried(&mut self, value: Value, index: u32) {
        let slot = self.unit.program.carried[index as usize];
        let address = slot.address(self.out, self.site.frame, self.site.item);
        let stored = match slot.storage {
            Storage::Shared => self.last_active(value),
            Storage::Items | Storage::ActiveItems => self.vector(value),
        };
        let mask = self.mask.filter(|_| slot.storage == Storage::ActiveItems);
        let stored =
            self.blend(mask.filter(|_| slot.ty == Type::BOOL), stored, |out| out.load(out.ty(stored), address, 1));
        self.store_vector(address, stored, mask.filter(|_| slot.ty != Type::BOOL), true, Flags::NONE);
    }
}
