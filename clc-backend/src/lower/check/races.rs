//! Compares each access to shared memory with the marks of earlier ones, and leaves its own.
//!
//! A granule keeps its last write, and two other accesses by different work-items. Lanes may hit one granule at once, so
//! a mark that has been stored is read back. The host is told of every pair that no barrier orders, and knows of locks.

use std::mem::offset_of;

use clc_ir::{
    Access, AddressSpace, BinaryOp, Builder, Comparison, Flags, HostCallId, Inline, Op, Query, Scalar, Type, UnaryOp,
    Value,
};

use super::helpers::Helper;
use super::limits::Limit;
use super::marks::{COUNT_SHIFT, Flavour, ITEM_SHIFT, MOST_SITES, Mark, SEVERAL, SITE_SHIFT};
use super::objects::Place;
use super::planes::{Planes, field};
use super::shadowing::Shadowing;
use super::site::{Topic, tell, when};

/// A work-item's present marks, without site and flavour, lie in this order. So do the bits of a barrier's flags.
const SPACES: [AddressSpace; 2] = [AddressSpace::Local, AddressSpace::Global];
pub(super) const STATE_BYTES: u32 = 16;
const PLANE: Type = Type::ptr(AddressSpace::Global);

/// Whether a write changes what memory held before it, and whether a neighbouring lane's has changed that since.
pub(super) type Changes = [Value; 2];

impl Shadowing<'_> {
    fn own_mark_address(&mut self, space: AddressSpace) -> Value {
        let state = self.race_state.expect("a function that is followed has the state");
        self.out.ptr_offset(state, if space == SPACES[0] { 0 } else { 8 })
    }

    fn own_mark(&mut self, space: AddressSpace) -> Value {
        let address = self.own_mark_address(space);
        self.out.load(Type::I64, address, 8)
    }

    fn set_own_mark(&mut self, space: AddressSpace, mark: Value) {
        let address = self.own_mark_address(space);
        self.out.store(address, mark, 8);
    }

    pub fn begin_marks(&mut self) {
        let (out, has_groups) = (&mut self.out, self.shared.has_groups);
        let mut linear = |id: fn(u8) -> Query, size: fn(u8) -> Query, offset: Option<fn(u8) -> Query>| {
            (0..3).rev().fold(out.constant(Type::I64, 0), |outer, axis| {
                let [id, size] = [id, size].map(|query| out.push(Op::Query(query(axis)), &[], Type::I64));
                let offset = offset.map(|query| out.push(Op::Query(query(axis)), &[], Type::I64));
                let id = offset.map_or(id, |offset| out.binary(BinaryOp::Sub, id, offset));
                let before = out.binary(BinaryOp::Mul, outer, size);
                out.binary(BinaryOp::Add, before, id)
            })
        };
        let (group, item) = match has_groups {
            true => {
                (linear(Query::GroupId, Query::GroupCount, None), Some(linear(Query::LocalId, Query::LocalSize, None)))
            }
            false => (linear(Query::GlobalId, Query::GlobalSize, Some(Query::GlobalOffset)), None),
        };
        let (group, shift) = (out.binary_constant(BinaryOp::Add, group, 1), Limit::GroupShift.read(out));
        let mut mark = out.binary(BinaryOp::Shl, group, shift);
        if let Some(item) = item {
            let item = out.binary_constant(BinaryOp::Shl, item, ITEM_SHIFT);
            mark = out.binary(BinaryOp::Add, mark, item);
        }
        SPACES.into_iter().for_each(|space| self.set_own_mark(space, mark));
    }

    pub fn pass_barrier(&mut self, flags: Option<Value>) {
        self.advance(flags, |out, before| {
            let [step, group] = [Limit::EpochShift, Limit::GroupShift].map(|shift| power(out, shift));
            let (epochs, next) = (out.binary(BinaryOp::Sub, group, step), out.binary(BinaryOp::Add, before, step));
            let after = replace_bits(out, before, next, epochs);
            out.binary_constant(BinaryOp::And, after, u64::MAX << COUNT_SHIFT)
        });
    }

    pub fn pass_sub_group_barrier(&mut self, flags: Value) {
        self.advance(Some(flags), |out, before| {
            let step = power(out, Limit::StageShift);
            let next = out.binary(BinaryOp::Add, before, step);
            let changed = out.binary(BinaryOp::Xor, before, next);
            let is_counted = out.compare_constant(Comparison::ULt, changed, 1 << COUNT_SHIFT);
            out.select(is_counted, next, before)
        });
    }

    /// Changes the work-item's mark for each memory that a barrier's flags name. With none, it orders both.
    fn advance(&mut self, flags: Option<Value>, next: fn(&mut Builder, Value) -> Value) {
        for (bit, space) in (0..).zip(SPACES) {
            let before = self.own_mark(space);
            let out = &mut self.out;
            let mut after = next(out, before);
            if let Some(flags) = flags {
                let named = out.binary_constant(BinaryOp::And, flags, 1 << bit);
                let is_named = out.compare_constant(Comparison::Ne, named, 0);
                after = out.select(is_named, after, before);
            }
            self.set_own_mark(space, after);
        }
    }

    /// Follows an access of `bytes` that has just been made. A write has `changes`.
    pub fn mark(&mut self, place: Place, space: AddressSpace, bytes: u32, flavour: Flavour, changes: Option<Changes>) {
        let site = self.site(flavour);
        let own = self.own_mark(space);
        let own = self.out.binary(BinaryOp::Or, own, site);
        let granule = self.shared.granules.bytes(space);
        let marker = Marker { space, flavour, host: self.shared.host, has_atomics: self.shared.has_atomics, granule };
        let signature = (&[Type::I64, Type::I64, Type::I64, Type::BOOL, Type::BOOL][..], Type::VOID);
        let is_rare = self.out.function[self.out.block].cold;
        let helper = self.shared.helpers.get(Helper::Mark { space, flavour, is_rare }, signature, |out, params| {
            out.function.inline = if is_rare { Inline::Never } else { Inline::Auto };
            marker.build(out, params);
            None
        });
        let always = self.out.constant(Type::BOOL, 1);
        let [before, since] = changes.unwrap_or([always; 2]);
        let straddles = self.shared.granules.reads_straddle && granule > 1 && changes.is_none();
        for part in (0..bytes).step_by(granule as usize).chain(straddles.then(|| bytes - 1)) {
            let offset = self.out.binary_constant(BinaryOp::Add, place.offset, part.into());
            let offset = self.out.binary_constant(BinaryOp::And, offset, !u64::from(granule - 1));
            self.out.push(Op::Call(helper), &[place.object, offset, own, before, since], Type::VOID);
        }
    }

    /// The low bits of a mark for the instruction in hand. The library takes its caller's site.
    fn site(&mut self, flavour: Flavour) -> Value {
        let site = self.caller_site.unwrap_or_else(|| self.own_site());
        self.out.binary_constant(BinaryOp::Or, site, flavour as u64)
    }

    pub fn own_site(&mut self) -> Value {
        let sites = &mut self.shared.sites;
        if sites.last() != Some(&self.out.position) && sites.len() < MOST_SITES - 1 {
            sites.push(self.out.position);
        }
        let number = if sites.last() == Some(&self.out.position) { sites.len() - 1 } else { MOST_SITES - 1 };
        self.number((number as u64) << SITE_SHIFT)
    }

    /// Tells the host of an atomic access, which may hand a lock on.
    pub fn synchronise(&mut self, place: Place, acquires: bool) {
        let marks = SPACES.map(|space| self.own_mark(space));
        let cells = [marks[0], marks[1], place.packed(&mut self.out), self.number(acquires.into())];
        let count = tell(&mut self.out, self.shared.host, Topic::Atomic, &cells);
        let count = self.out.resize(count, Scalar::I64, false);
        let count = self.out.binary_constant(BinaryOp::Shl, count, COUNT_SHIFT);
        let bits = self.number(u64::from(Mark::MOST_ATOMICS) << COUNT_SHIFT);
        for (space, mark) in SPACES.into_iter().zip(marks) {
            let mark = replace_bits(&mut self.out, mark, count, bits);
            self.set_own_mark(space, mark);
        }
    }
}

fn power(out: &mut Builder, shift: Limit) -> Value {
    let (one, shift) = (out.constant(Type::I64, 1), shift.read(out));
    out.binary(BinaryOp::Shl, one, shift)
}

/// `old`, with those of its bits that `bits` has taken from `new`.
fn replace_bits(out: &mut Builder, old: Value, new: Value, bits: Value) -> Value {
    let differences = out.binary(BinaryOp::Xor, old, new);
    let differences = out.binary(BinaryOp::And, differences, bits);
    out.binary(BinaryOp::Xor, old, differences)
}

#[derive(Clone, Copy)]
struct Marker {
    space: AddressSpace,
    flavour: Flavour,
    host: HostCallId,
    has_atomics: bool,
    granule: u32,
}

impl Marker {
    fn build(self, out: &mut Builder, params: &[Value]) {
        let &[object, offset, own, before, since] = params else { unreachable!("`mark` gives five") };
        let first = field(out, object, offset_of!(Planes, marks), PLANE);
        let is_kept = out.compare_constant(Comparison::Ne, first, 0);
        when(out, is_kept, false, |out| {
            let pitch = field(out, object, offset_of!(Planes, marks_pitch), Type::I64);
            let within = out.binary_constant(BinaryOp::Mul, offset, (8 / self.granule).into());
            let mut plane = first;
            let [written, older, newer] = [(); 3].map(|()| {
                let address = out.ptr_add(plane, within);
                plane = out.ptr_add(plane, pitch);
                address
            });
            let access = Meeting { marker: self, own, place: Place { object, offset } };
            match self.flavour {
                Flavour::Write => access.write(out, written, [older, newer], [before, since]),
                Flavour::Seed | Flavour::Read | Flavour::Atomic => access.share(out, written, [older, newer]),
            }
        });
    }
}

/// One access, as it meets the marks of a granule.
struct Meeting {
    marker: Marker,
    own: Value,
    place: Place,
}

impl Meeting {
    /// Whether a mark is another work-item's, with no barrier since.
    fn is_unordered(&self, out: &mut Builder, mark: Value) -> Value {
        let differences = out.binary(BinaryOp::Xor, mark, self.own);
        let epoch = power(out, Limit::EpochShift);
        let [beyond, bound] = [differences, epoch].map(|bits| out.binary_constant(BinaryOp::Sub, bits, SEVERAL));
        let is_in_epoch = out.compare(Comparison::ULt, beyond, bound);
        match self.marker.space {
            // Another group's marks are of its own copy.
            AddressSpace::Local => is_in_epoch,
            AddressSpace::Global | AddressSpace::Constant | AddressSpace::Private | AddressSpace::Generic => {
                // An empty mark has no group.
                let (both, group) = (out.binary(BinaryOp::UMin, differences, mark), power(out, Limit::GroupShift));
                let is_foreign = out.compare(Comparison::ULe, group, both);
                out.binary(BinaryOp::Or, is_in_epoch, is_foreign)
            }
        }
    }

    fn report_if(&self, out: &mut Builder, races: Value, mark: Value) {
        when(out, races, true, |out| {
            let place = self.place.packed(out);
            tell(out, self.marker.host, Topic::Race, &[self.own, mark, place]);
        });
    }

    fn read_back(out: &mut Builder, address: Value) -> Value {
        out.push_with(Op::Load(Access { align: 8 }), &[address], Type::I64, Flags::VOLATILE)
    }

    fn write(&self, out: &mut Builder, written: Value, others: [Value; 2], changes: Changes) {
        let last = out.load(Type::I64, written, 8);
        out.store(written, self.own, 8);
        let writes = [last, Self::read_back(out, written)];
        let others = others.map(|address| out.load(Type::I64, address, 8));
        let [writes, others] = [writes, others].map(|marks| marks.map(|mark| (mark, self.is_unordered(out, mark))));
        let all = writes.iter().chain(&others).map(|&(_, is_unordered)| is_unordered);
        let any = all.reduce(|a, b| out.binary(BinaryOp::Or, a, b)).expect("there are four");
        when(out, any, true, |out| {
            for ((mark, is_unordered), changes) in writes.into_iter().zip(changes) {
                let races = out.binary(BinaryOp::And, is_unordered, changes);
                self.report_if(out, races, mark);
                let agrees = out.binary(BinaryOp::Xor, is_unordered, races);
                let several = out.binary_constant(BinaryOp::Or, mark, SEVERAL);
                when(out, agrees, true, |out| _ = out.store(written, several, 8));
            }
            others.into_iter().for_each(|(mark, is_unordered)| self.report_if(out, is_unordered, mark));
        });
    }

    fn share(&self, out: &mut Builder, written: Value, [older, newer]: [Value; 2]) {
        let last = out.load(Type::I64, written, 8);
        let races = self.is_unordered(out, last);
        self.report_if(out, races, last);
        let first = out.load(Type::I64, older, 8);
        let is_taken = self.is_unordered(out, first);
        if self.marker.has_atomics && self.marker.flavour != Flavour::Seed {
            let second = out.load(Type::I64, newer, 8);
            for (mark, is_unordered) in [(first, is_taken), (second, self.is_unordered(out, second))] {
                let flavours = out.binary(BinaryOp::Xor, mark, self.own);
                let flavours = out.binary_constant(BinaryOp::And, flavours, (1 << SITE_SHIFT) - 1);
                let clashes =
                    out.compare_constant(Comparison::Eq, flavours, Flavour::Read as u64 ^ Flavour::Atomic as u64);
                let races = out.binary(BinaryOp::And, is_unordered, clashes);
                self.report_if(out, races, mark);
            }
        }
        let is_free = out.unary(UnaryOp::Not, is_taken);
        when(out, is_free, false, |out| _ = out.store(older, self.own, 8));
        let first = Self::read_back(out, older);
        let is_taken = self.is_unordered(out, first);
        when(out, is_taken, false, |out| _ = out.store(newer, self.own, 8));
    }
}
