//! Keeps the taints of what memory holds.
//!
//! Those of a private variable lie in the second half of its slot, which is doubled. Other objects have planes.

use std::mem::offset_of;

use clc_ir::{AddressSpace, AtomicOp, BinaryOp, Comparison, Edge, Inst, Op, Terminator, Type, Value};

use super::objects::{Object, Place, TRUSTED};
use super::planes::{Planes, field};
use super::shadowing::{Shadowing, Taint};
use super::site::UnsetUse;
use super::taint::{COMPUTED, UNSET, in_every_byte, taint_type, unset_byte};

/// From a private variable's bytes to their taints is its size, rounded up to this.
pub(super) const PRIVATE_PITCH: u32 = 8;

impl Shadowing<'_> {
    /// Follows an access that has just been made, and gives the taint of its result.
    pub fn move_taints(&mut self, inst: &Inst, place: Place) -> Option<Taint> {
        let pointer = inst.args[0];
        let stored = inst.args.last().filter(|_| inst.op.has_effect()).and_then(|&value| self.taints[value]);
        match inst.op {
            Op::Load(_) => self.load_taint(pointer, place, inst.ty),
            Op::Atomic(op) => {
                let old = self.load_taint(pointer, place, inst.ty);
                let new = if op == AtomicOp::Exchange { stored } else { self.mixed([old, stored], inst.ty) };
                self.store_taint(pointer, place, new, inst.ty);
                old
            }
            _ => {
                self.store_taint(pointer, place, stored, self.out.ty(inst.args[1]));
                None
            }
        }
    }

    fn load_taint(&mut self, pointer: Value, place: Place, ty: Type) -> Option<Taint> {
        let (ty, space) = (taint_type(ty), self.out.ty(pointer).space());
        if let Some(object) = self.out.function.as_constant(place.object) {
            match self.shared.objects.all[object as usize] {
                Object::Unset { .. } => {
                    return Some(Taint::moved(self.out.constant(ty, in_every_byte(unset_byte(object)))));
                }
                Object::Variable { .. } if space == Some(AddressSpace::Constant) => return None,
                Object::Special | Object::Argument { .. } | Object::Variable { .. } => {}
            }
        }
        let bytes = self.with_taints(pointer, place, ty, |this, address| this.out.load(ty, address, 1))?;
        Some(Taint::moved(match space {
            // What another kernel left there names that kernel's objects.
            Some(AddressSpace::Global | AddressSpace::Constant) => {
                let unset = self.out.binary_constant(BinaryOp::LShr, bytes, UNSET.ilog2().into());
                let unset = self.out.binary_constant(BinaryOp::And, unset, in_every_byte(1));
                let number = self.out.resize(place.object, ty.scalar, false);
                let number = self.out.binary_constant(BinaryOp::And, number, (UNSET - 1).into());
                let byte = self.out.binary_constant(BinaryOp::Or, number, UNSET.into());
                self.out.binary(BinaryOp::Mul, unset, byte)
            }
            Some(AddressSpace::Local | AddressSpace::Private | AddressSpace::Generic) | None => bytes,
        }))
    }

    fn store_taint(&mut self, pointer: Value, place: Place, taint: Option<Taint>, ty: Type) {
        let bytes = self.settled(taint, ty);
        if taint.is_some() && self.out.ty(pointer).space() == Some(AddressSpace::Global) {
            let computed = self.out.binary_constant(BinaryOp::And, bytes, in_every_byte(COMPUTED));
            self.report_unset(computed, bytes, UnsetUse::Store);
        }
        self.with_taints(pointer, place, Type::VOID, |this, address| this.out.store(address, bytes, 1));
    }

    /// Has `access` work on the address of a place's taints, if it has any. Gives its result, or else 0.
    fn with_taints(
        &mut self,
        pointer: Value,
        place: Place,
        ty: Type,
        access: impl FnOnce(&mut Self, Value) -> Value,
    ) -> Option<Value> {
        let (is_private, object) =
            (self.out.ty(pointer).space() == Some(AddressSpace::Private), self.out.function.as_constant(place.object));
        if is_private && !self.shared.follows_private || object.is_some_and(|object| object <= TRUSTED) {
            return None;
        }
        let (has_taints, address) = if is_private {
            let (bytes, trusted) = (self.shadow(pointer).readable, self.number(TRUSTED));
            let past = self.out.binary_constant(BinaryOp::Add, bytes, (PRIVATE_PITCH - 1).into());
            let pitch = self.out.binary_constant(BinaryOp::And, past, !u64::from(PRIVATE_PITCH - 1));
            (self.out.compare(Comparison::ULt, trusted, place.object), self.out.ptr_add(pointer, pitch))
        } else {
            let plane = field(&mut self.out, place.object, offset_of!(Planes, taints), Type::ptr(AddressSpace::Global));
            (self.out.compare_constant(Comparison::Ne, plane, 0), self.out.ptr_add(plane, place.offset))
        };
        let [inside, after] = [(); 2].map(|()| self.next_block());
        let zero = (ty != Type::VOID).then(|| self.out.constant(ty, 0));
        self.out.terminate(Terminator::Branch(has_taints, [Edge::new(inside, &[]), Edge::new(after, zero.as_slice())]));
        self.out.block = inside;
        let result = access(self, address);
        self.out.jump(after, zero.map(|_| result).as_slice());
        self.out.block = after;
        zero.map(|_| self.out.function.add_param(after, ty))
    }
}
