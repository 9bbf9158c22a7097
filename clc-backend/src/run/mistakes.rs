//! Describes the mistakes that do not fail a launch: races, unset values, and what other devices refuse.

use clc_ir::{AddressSpace, Position};

use super::fault::{RacingAccess, UnsetSource};
use super::watch::{FaultSite, NEAR, Watch};
use super::{FaultTarget, Problem};
use crate::lower::check::{
    AccessKind, Flavour, Mark, Object, Topic, UnsetUse, origin_of, pack_position, unpack_access, unpack_place,
    unset_byte,
};

impl<'a> Watch<'a> {
    pub(super) fn misaligned(&self, [position, what, place, align]: [u64; 4], item: [u64; 3]) {
        let ((kind, _, bytes), (object, offset)) = (unpack_access(what), unpack_place(place));
        // An argument may point into the middle of a shared allocation.
        if let Object::Argument { index, .. } = self.checks.code.objects.all[object as usize]
            && offset.wrapping_add(self.launch.extents[index].before).is_multiple_of(align)
        {
            return;
        }
        self.report(FaultSite { topic: Topic::Alignment, position, detail: 0 }, item, || {
            let (space, target) = self.object(object);
            Problem::Misaligned { kind, space, bytes, align, offset, target }
        });
    }

    pub(super) fn outside_image(&self, [position, x, y, z]: [u64; 4], item: [u64; 3]) {
        let pixel = [x, y, z].map(|coordinate| coordinate as i32);
        self.report(FaultSite { topic: Topic::Image, position, detail: 0 }, item, || Problem::OutsideImage { pixel });
    }

    pub(super) fn unset(&self, [position, purpose, taint]: [u64; 3], item: [u64; 3]) {
        self.report(FaultSite { topic: Topic::Unset, position, detail: purpose }, item, || {
            let objects = (0..).zip(&self.checks.code.objects.all);
            let source = |(number, object): (u64, &'a Object)| match *object {
                Object::Unset { ref name, .. } => Some(UnsetSource::Variable(AddressSpace::Private, name)),
                Object::Variable { ref name, declared_in: AddressSpace::Local, .. } => {
                    Some(UnsetSource::Variable(AddressSpace::Local, name.as_deref()?))
                }
                Object::Argument { .. } => match self.object(number) {
                    (space, FaultTarget::Argument { index, name, .. }) => {
                        Some(UnsetSource::Argument(space, index, name))
                    }
                    _ => None,
                },
                Object::Special | Object::Variable { .. } => None,
            };
            let sources = objects.filter(|&(number, _)| unset_byte(number) == origin_of(taint)).filter_map(source);
            Problem::Unset { purpose: UnsetUse::numbered(purpose), sources: sources.collect() }
        });
    }

    pub(super) fn atomic(&self, [local, global, place, decides]: [u64; 4]) -> u8 {
        let marks = [local, global].map(|mark| self.marks.read(mark));
        self.trail.locks.borrow_mut().note(marks, place, self.is_local(place), decides != 0)
    }

    fn is_local(&self, place: u64) -> bool {
        let object = unpack_place(place).0;
        object < self.checks.code.objects.all.len() as u64 && self.object(object).0 == AddressSpace::Local
    }

    fn is_ordered_in_sub_group(&self, earlier: Mark, own: Mark) -> bool {
        let is_shared = |size| earlier.group == own.group && earlier.item / size == own.item / size;
        self.checks.code.ordered_sub_group.is_some_and(is_shared) && (own.stage.is_none() || own.stage != earlier.stage)
    }

    /// The space of a packed place, what it lies in, and its offset there.
    fn locate(&self, place: u64) -> (AddressSpace, FaultTarget<'a>, u64) {
        let (object, offset) = unpack_place(place);
        let Some(start) = self.trail.planes.borrow().as_ref().and_then(|planes| planes.start_of_stretch(object)) else {
            let (space, target) = self.object(object);
            return (space, target, offset);
        };
        let address = start + offset;
        let unbounded = self.launch.extents.iter().enumerate().filter(|(_, extent)| extent.is_unbounded());
        let before = unbounded.filter_map(|(index, extent)| Some((address.checked_sub(extent.start)?, index))).min();
        match (self.host.allocation_at(address), before) {
            (Some((offset, history)), _) => (AddressSpace::Global, FaultTarget::Shared { history }, offset),
            (None, Some((offset, index))) if offset < NEAR => (AddressSpace::Global, self.argument(index), offset),
            (None, _) => (AddressSpace::Global, FaultTarget::Unknown, address),
        }
    }

    pub(super) fn race(&self, [own, earlier, place]: [u64; 3], item: [u64; 3]) {
        let [own, earlier] = [own, earlier].map(|mark| self.marks.read(mark));
        if self.is_ordered_in_sub_group(earlier, own)
            || self.trail.locks.borrow_mut().order(earlier, own, self.is_local(place))
        {
            return;
        }
        let position = |mark: Mark| self.checks.code.sites.get(mark.site).copied().unwrap_or(Position::NONE);
        let kind = |mark: Mark| match mark.flavour {
            Flavour::Seed | Flavour::Read => AccessKind::Read,
            Flavour::Atomic => AccessKind::Atomic,
            Flavour::Write => AccessKind::Write,
        };
        // Two lines race once, whichever comes first and however many accesses each has.
        let mut lines = [own, earlier].map(|mark| pack_position(Position { column: 0, ..position(mark) }));
        lines.sort_unstable();
        let site = FaultSite { topic: Topic::Race, position: lines[0], detail: lines[1] };
        self.report_at(site, position(own), item, || {
            let ((space, target, offset), position) = (self.locate(place), position(earlier));
            let other = RacingAccess {
                kind: kind(earlier),
                item: self.marks.global_id(earlier),
                is_one_of_several: earlier.is_several,
                is_in_group: self.checks.code.has_groups && earlier.group == own.group,
                file: self.file(position),
                position,
            };
            Problem::Race { kind: kind(own), space, offset, target, other }
        });
    }
}
