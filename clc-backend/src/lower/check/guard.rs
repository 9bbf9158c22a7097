//! Makes an access depend on its being within bounds, and follows one that is made. One that is not reads zero.

use std::mem::offset_of;

use clc_ir::{
    Access, AddressSpace, BinaryOp, Block, CastOp, Comparison, Edge, Flags, Inst, Op, Scalar, Terminator, Type, Value,
};
use smallvec::{SmallVec, smallvec};

use super::helpers::Helper;
use super::marks::Flavour;
use super::objects::{Place, STRETCH_BYTES, TRUSTED, UNKNOWN, fits};
use super::planes::{Planes, field};
use super::shadowing::{Shadow, Shadowing, Taint};
use super::site::{AccessKind, Topic, UnsetUse, pack_access, tell, when};
use super::taint::taint_type;
use crate::base::CheckKind;

/// With whether the access may take a lock.
type Role = (Flavour, bool);

#[derive(Clone, Copy)]
struct Touch {
    pointer: Value,
    bytes: u32,
    kind: AccessKind,
}

impl Touch {
    fn limit(self, shadow: Shadow) -> Value {
        if self.kind == AccessKind::Read { shadow.readable } else { shadow.writable }
    }
}

impl Shadowing<'_> {
    fn accesses(&self, inst: &Inst) -> SmallVec<[Touch; 2]> {
        let access = |operand: usize, bytes, kind| Touch { pointer: inst.args[operand], bytes, kind };
        match inst.op {
            Op::Load(_) => smallvec![access(0, inst.ty.bytes(), AccessKind::Read)],
            Op::Store(_) => smallvec![access(0, self.out.ty(inst.args[1]).bytes(), AccessKind::Write)],
            Op::Atomic(_) => smallvec![access(0, inst.ty.bytes(), AccessKind::Atomic)],
            Op::Zero { bytes, .. } => smallvec![access(0, bytes, AccessKind::Write)],
            Op::Copy { bytes, .. } => {
                smallvec![access(1, bytes, AccessKind::Read), access(0, bytes, AccessKind::Write)]
            }
            _ => SmallVec::new(),
        }
    }

    fn is_plainly_safe(&mut self, access: Touch) -> bool {
        let shadow = self.shadow(access.pointer);
        let known = |value| self.out.function.as_constant(value);
        let end = known(shadow.offset).and_then(|offset| offset.checked_add(access.bytes.into()));
        known(shadow.object) == Some(TRUSTED)
            || end.zip(known(access.limit(shadow))).is_some_and(|(end, limit)| end <= limit)
    }

    /// A block that is as cold as the current one.
    pub fn next_block(&mut self) -> Block {
        let block = self.out.function.add_block();
        self.out.function[block].cold = self.out.function[self.out.block].cold;
        block
    }

    fn cold_block(&mut self) -> Block {
        let block = self.out.function.add_block();
        self.out.function[block].cold = true;
        block
    }

    /// Appends an instruction, behind tests if it touches memory.
    pub fn guard(&mut self, value: Value) {
        let inst = self.out.function[value].clone();
        let accesses = self.accesses(&inst);
        let Some(&last) = accesses.last() else { return self.keep(value) };
        self.require_set(last.pointer, UnsetUse::Address);
        let role = (self.roles.flavour(self.out.function, value), self.roles.acquires(self.out.function, value));
        let done = accesses.iter().any(|&access| !self.is_plainly_safe(access)).then(|| self.next_block());
        let has_taint = self.follows(CheckKind::Unset);
        let types = [Some(inst.ty), has_taint.then(|| taint_type(inst.ty))].into_iter().flatten();
        let zeros: Vec<Value> = types.filter(|_| inst.ty != Type::VOID).map(|ty| self.out.constant(ty, 0)).collect();
        let places = accesses.iter().map(|&access| {
            let Shadow { object, offset, .. } = self.shadow(access.pointer);
            let mut place = Place { object, offset };
            if let Some(done) = done.filter(|_| !self.is_plainly_safe(access)) {
                let (allowed, answer);
                (allowed, place, answer) = self.test(access);
                self.make_if_vouched_for(&inst, access, role, answer, Edge::new(done, &zeros));
                self.out.block = allowed;
            }
            self.check_alignment(&inst, access, place);
            place
        });
        let place = places.reduce(|_, place| place).expect("there is an access");
        let Some(done) = done else {
            self.taints[value] = self.make(value, last, place, role);
            return;
        };
        // Its users now mean the joined result, so the access itself becomes a new value.
        let made = self.out.function.values.push(inst.clone());
        let taint = self.make(made, last, place, role);
        let results = [Some(made), (zeros.len() > 1).then(|| self.settled(taint, inst.ty))];
        self.out.jump(done, &Vec::from_iter(results.into_iter().flatten().take(zeros.len())));
        self.out.block = done;
        if inst.ty != Type::VOID {
            self.out.function[value] = Inst { position: inst.position, ..Inst::new(Op::Param, &[], inst.ty) };
            self.out.function[done].params.push(value);
            self.taints[value] =
                has_taint.then(|| Taint::moved(self.out.function.add_param(done, taint_type(inst.ty))));
        }
    }

    /// The host may know of memory that no argument covers. An access to that is followed only for races.
    fn make_if_vouched_for(&mut self, inst: &Inst, access: Touch, role: Role, answer: Value, mut onward: Edge) {
        if matches!(self.out.ty(access.pointer).space(), Some(AddressSpace::Global | AddressSpace::Constant)) {
            let (is_known, known) = (self.out.compare_constant(Comparison::Ne, answer, 0), self.cold_block());
            self.out.terminate(Terminator::Branch(is_known, [Edge::new(known, &[]), onward.clone()]));
            self.out.block = known;
            let address = self.out.cast(CastOp::Bitcast, access.pointer, Type::I64);
            let offset = self.out.binary_constant(BinaryOp::And, address, STRETCH_BYTES - 1);
            let place = Place { object: self.out.resize(answer, Scalar::I64, false), offset };
            let made = self.out.function.values.push(inst.clone());
            self.keep_and_mark(made, access, place, role);
            onward.args.iter_mut().take(1).for_each(|result| *result = made);
        }
        self.out.terminate(Terminator::Jump(onward));
    }

    /// Appends an access that is allowed, with all that follows it, and gives the taint of its result.
    fn make(&mut self, value: Value, access: Touch, place: Place, role: Role) -> Option<Taint> {
        self.keep_and_mark(value, access, place, role);
        if self.follows(CheckKind::Host)
            && matches!(self.followed_space(access, place), Some(AddressSpace::Global | AddressSpace::Constant))
        {
            self.touch(access, place);
        }
        let inst = self.out.function[value].clone();
        self.follows(CheckKind::Unset).then(|| self.move_taints(&inst, place)).flatten()
    }

    /// `None` for the library's own memory.
    fn followed_space(&self, access: Touch, place: Place) -> Option<AddressSpace> {
        self.out.ty(access.pointer).space().filter(|_| self.out.function.as_constant(place.object) != Some(TRUSTED))
    }

    fn keep_and_mark(&mut self, value: Value, access: Touch, place: Place, (flavour, acquires): Role) {
        let racing =
            self.followed_space(access, place).filter(|space| space.is_shared() && self.follows(CheckKind::Races));
        let Some(space) = racing else { return self.keep(value) };
        let inst = self.out.function[value].clone();
        let compares = flavour == Flavour::Write && !self.shared.kinds.has(CheckKind::SameWrites);
        let before = compares.then(|| self.differs_from_memory(&inst, Flags::NONE));
        self.keep(value);
        let changes = before.map(|before| [before, self.differs_from_memory(&inst, Flags::VOLATILE)]);
        self.mark(place, space, access.bytes, flavour, changes);
        if flavour == Flavour::Atomic && self.shared.synchronises {
            self.synchronise(place, acquires);
        }
    }

    /// Whether memory holds something else than what a store writes.
    fn differs_from_memory(&mut self, store: &Inst, flags: Flags) -> Value {
        let ty = taint_type(self.out.ty(store.args[1]));
        let stored = match self.out.ty(store.args[1]).scalar {
            Scalar::Bool => self.out.resize(store.args[1], ty.scalar, false),
            _ => self.out.cast(CastOp::Bitcast, store.args[1], ty),
        };
        let held = self.out.push_with(Op::Load(Access { align: 1 }), &store.args[..1], ty, flags);
        self.out.compare(Comparison::Ne, held, stored)
    }

    /// Notes which bytes of a buffer the launch uses, if the host has asked for that.
    fn touch(&mut self, access: Touch, place: Place) {
        let offset = offset_of!(Planes, touched) + if access.kind == AccessKind::Read { 0 } else { 8 };
        let plane = field(&mut self.out, place.object, offset, Type::ptr(AddressSpace::Global));
        let is_kept = self.out.compare_constant(Comparison::Ne, plane, 0);
        when(&mut self.out, is_kept, false, |out| {
            let ones = out.constant(Type::new(Scalar::int(8 * access.bytes), 1), u64::MAX);
            let address = out.ptr_add(plane, place.offset);
            out.store(address, ones, 1);
        });
    }

    /// It goes by the offset, as another device aligns every object for any type.
    fn check_alignment(&mut self, inst: &Inst, access: Touch, place: Place) {
        let align = match inst.op {
            Op::Load(Access { align })
            | Op::Store(Access { align })
            | Op::Copy { align, .. }
            | Op::Zero { align, .. } => align,
            _ => access.bytes,
        };
        let known = |value| self.out.function.as_constant(value);
        let is_plain = known(place.offset).is_some_and(|offset| offset % u64::from(align.max(1)) == 0);
        if align <= 1 || is_plain || !self.shared.kinds.has(CheckKind::Alignment) {
            return;
        }
        let skew = self.out.binary_constant(BinaryOp::And, place.offset, (align - 1).into());
        let (is_skewed, trusted) = (self.out.compare_constant(Comparison::Ne, skew, 0), self.number(TRUSTED));
        let is_users = self.out.compare(Comparison::ULt, trusted, place.object);
        let is_wrong = self.out.binary(BinaryOp::And, is_skewed, is_users);
        let (what, host) = (self.what(access), self.shared.host);
        let [position, align] = [self.position(), self.number(align.into())];
        when(&mut self.out, is_wrong, true, |out| {
            let place = place.packed(out);
            tell(out, host, Topic::Alignment, &[position, what, place, align]);
        });
    }

    fn what(&mut self, access: Touch) -> Value {
        let space = self.out.ty(access.pointer).space().unwrap_or(AddressSpace::Private);
        self.number(pack_access(access.kind, space, access.bytes))
    }

    /// Gives the block for an access that is allowed and its place there. Leaves the builder where the host has been
    /// told of any other, and gives its answer.
    fn test(&mut self, access: Touch) -> (Block, Place, Value) {
        let shadow = self.shadow(access.pointer);
        let (object, space) = (self.out.function.as_constant(shadow.object), self.out.ty(access.pointer).space());
        let (space, bytes) = (space.unwrap_or(AddressSpace::Private), self.number(access.bytes.into()));
        let (allowed, may_be_unknown) = (self.next_block(), object.is_none_or(|object| object == UNKNOWN));
        let mut place = Place { object: shadow.object, offset: shadow.offset };
        if object != Some(UNKNOWN) {
            let (is_inside, outside) =
                (fits(&mut self.out, shadow.offset, bytes, access.limit(shadow)), self.cold_block());
            let known = if may_be_unknown { &[shadow.object, shadow.offset][..] } else { &[] };
            self.out.terminate(Terminator::Branch(is_inside, [Edge::new(allowed, known), Edge::new(outside, &[])]));
            self.out.block = outside;
        }
        let mut at = shadow.offset;
        if may_be_unknown {
            let (searching, faulty) = (self.next_block(), self.cold_block());
            let is_unknown = self.out.compare_constant(Comparison::Eq, shadow.object, UNKNOWN);
            let edges = [Edge::new(searching, &[]), Edge::new(faulty, &[shadow.offset])];
            self.out.terminate(Terminator::Branch(is_unknown, edges));
            self.out.block = searching;
            let (objects, writes) = (&self.shared.objects, access.kind != AccessKind::Read);
            let search =
                self.shared.helpers.get(Helper::Search(space, writes), (&[Type::I64; 2], Type::I64), |out, params| {
                    Some(objects.search(out, [params[0], params[1]], space, writes))
                });
            let address = self.out.cast(CastOp::Bitcast, access.pointer, Type::I64);
            let packed = self.out.push(Op::Call(search), &[address, bytes], Type::I64);
            let (is_found, found) =
                (self.out.compare_constant(Comparison::Ne, packed, 0), Place::unpacked(&mut self.out, packed));
            let edges = [Edge::new(allowed, &[found.object, found.offset]), Edge::new(faulty, &[address])];
            self.out.terminate(Terminator::Branch(is_found, edges));
            self.out.block = faulty;
            at = self.out.function.add_param(faulty, Type::I64);
            [place.object, place.offset] = [(); 2].map(|()| self.out.function.add_param(allowed, Type::I64));
        }
        let cells = [self.position(), self.what(access), shadow.object, at];
        (allowed, place, tell(&mut self.out, self.shared.host, Topic::Bounds, &cells))
    }
}
