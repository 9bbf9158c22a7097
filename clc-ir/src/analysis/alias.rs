//! Which accesses may touch the same memory, judged by address space and by the object that a pointer derives from.
//!
//! A pointer may stray any distance and still belongs to its object. Only code that has seen addresses as numbers can
//! step from one object to another, as `a + (b - a)` does, so shared objects whose addresses escape are not told apart.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lists::Lists;
use crate::{Access, AddressSpace, Block, EntityRef, Flags, Function, Op, Type, Value};

/// Memory of different kinds never overlaps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Global,
    Local,
    Constant,
    Private,
    /// A slot that only its own address reaches.
    Unshared,
}

pub(crate) const KINDS: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Region {
    pub kind: Kind,
    /// The value that stands for the object, where it is known.
    pub object: Option<Value>,
}

impl Region {
    /// Whether other work-items, other kernels or the host may change it.
    pub fn is_shared(self) -> bool {
        match self.kind {
            Kind::Global | Kind::Local => true,
            Kind::Constant | Kind::Private | Kind::Unshared => false,
        }
    }

    pub fn may_overlap(self, other: Self) -> bool {
        self.kind == other.kind && self.object.zip(other.object).is_none_or(|(a, b)| a == b)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Unseen,
    Object(Value),
    Unknown,
}

impl Origin {
    fn meet(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unseen, origin) | (origin, Self::Unseen) => origin,
            _ if self == other => self,
            _ => Self::Unknown,
        }
    }
}

pub struct Aliases {
    origins: Vec<Origin>,
    /// The objects that a pointer of another origin may lead to.
    escaped: FxHashSet<Value>,
    /// A `local` address may have come back as a `global` one.
    mixes_spaces: bool,
    exposes_addresses: bool,
}

impl Aliases {
    /// `order` has the reachable blocks. `kernel_classes` is `Options::overlap_classes` for a kernel, and none for a
    /// function whose parameters may point anywhere.
    pub fn new(function: &Function, order: &[Block], kernel_classes: Option<&[u32]>) -> Self {
        let origins = find_origins(function, order, kernel_classes);
        let mixes_spaces = kernel_classes.is_none();
        let mut aliases = Self { origins, escaped: FxHashSet::default(), mixes_spaces, exposes_addresses: false };
        aliases.find_escapes(function, order);
        aliases
    }

    /// Whether accesses through two pointers, at any offsets from them, may touch the same byte.
    pub fn may_overlap(&self, function: &Function, a: Value, b: Value) -> bool {
        self.region(function, a).may_overlap(self.region(function, b))
    }

    /// Whether a pointer that is not private is cast, stored or passed to a call, and so may be seen as a number.
    pub fn exposes_addresses(&self) -> bool {
        self.exposes_addresses
    }

    fn find_escapes(&mut self, function: &Function, order: &[Block]) {
        for &block in order {
            for &value in &function[block].insts {
                let inst = &function[value];
                match inst.op {
                    Op::PtrAdd | Op::Element { .. } | Op::Select => {
                        inst.args.iter().for_each(|&arg| self.pass_on(function, arg, value))
                    }
                    Op::Load(_) => {}
                    Op::Store(_) => self.expose(function, inst.args[1]),
                    // These make no number of an address. Their effects name no slot, so a slot counts as escaped.
                    Op::Compare(_)
                    | Op::Atomic(_)
                    | Op::Copy { .. }
                    | Op::Zero { .. }
                    | Op::HostCall(_)
                    | Op::Prefetch => inst.args.iter().for_each(|&arg| self.lose_slot(function, arg)),
                    _ => inst.args.iter().for_each(|&arg| self.expose(function, arg)),
                }
            }
            for edge in function[block].terminator.edges() {
                let params = &function[edge.block].params;
                edge.args.iter().zip(params).for_each(|(&arg, &param)| self.pass_on(function, arg, param));
            }
        }
    }

    fn pass_on(&mut self, function: &Function, pointer: Value, result: Value) {
        if self.origins[pointer.index()] != self.origins[result.index()] {
            self.lose_slot(function, pointer);
        }
    }

    fn lose_slot(&mut self, function: &Function, pointer: Value) {
        if function.ty(pointer).space().is_some_and(AddressSpace::reaches_slots) {
            self.escaped.extend(self.object(pointer));
        }
    }

    fn expose(&mut self, function: &Function, value: Value) {
        let Some(space) = function.ty(value).space() else { return };
        self.escaped.extend(self.object(value));
        self.exposes_addresses |= !space.reaches_slots();
        self.mixes_spaces |= match space {
            AddressSpace::Local | AddressSpace::Generic => true,
            AddressSpace::Private | AddressSpace::Global | AddressSpace::Constant => false,
        };
    }

    /// The slot address, global address or kernel parameter that a pointer derives from on every path. Parameters of one
    /// overlap class all give the first of them.
    pub fn object(&self, pointer: Value) -> Option<Value> {
        match self.origins.get(pointer.index())? {
            &Origin::Object(object) => Some(object),
            Origin::Unseen | Origin::Unknown => None,
        }
    }

    /// All that a pointer of unknown origin may reach.
    pub(crate) fn anywhere(&self, space: AddressSpace) -> Region {
        let kind = match space {
            AddressSpace::Local if !self.mixes_spaces => Kind::Local,
            AddressSpace::Global | AddressSpace::Local => Kind::Global,
            AddressSpace::Generic => unreachable!("spaces are resolved first"),
            AddressSpace::Constant => Kind::Constant,
            AddressSpace::Private => Kind::Private,
        };
        Region { kind, object: None }
    }

    pub(crate) fn region(&self, function: &Function, pointer: Value) -> Region {
        let anywhere = self.anywhere(function.ty(pointer).space().unwrap_or(AddressSpace::Global));
        let Some(object) = self.object(pointer) else { return anywhere };
        match (anywhere.kind, self.escaped.contains(&object)) {
            (Kind::Global | Kind::Local, true) => anywhere,
            (Kind::Private, false) => Region { kind: Kind::Unshared, object: Some(object) },
            (kind, _) => Region { kind, object: Some(object) },
        }
    }
}

/// Each origin changes at most twice, so this is linear however the pointers go round loops.
fn find_origins(function: &Function, order: &[Block], kernel_classes: Option<&[u32]>) -> Vec<Origin> {
    let first = |(value, inst): (Value, &crate::Inst)| match inst.op {
        Op::SlotAddress(_) | Op::GlobalAddress(_) => Origin::Object(value),
        Op::PtrAdd | Op::Element { .. } | Op::Select | Op::Param | Op::Undef => Origin::Unseen,
        _ => Origin::Unknown,
    };
    let mut origins: Vec<Origin> = function.values.iter().map(first).collect();
    let mut first_of_class = FxHashMap::default();
    for (index, &param) in function.params().iter().enumerate() {
        let object = kernel_classes.zip(function.ty(param).space()).and_then(|(classes, space)| match space {
            AddressSpace::Local => Some(param),
            AddressSpace::Global | AddressSpace::Constant | AddressSpace::Private | AddressSpace::Generic => {
                Some(*first_of_class.entry((classes.get(index)?, space)).or_insert(param))
            }
        });
        origins[param.index()] = object.map_or(Origin::Unknown, Origin::Object);
    }

    let is_pointer = |value: Value| function.ty(value).scalar.is_ptr();
    let mut steps = Vec::new();
    for data in order.iter().map(|&block| &function[block]) {
        for &value in data
            .insts
            .iter()
            .filter(|&&value| matches!(function[value].op, Op::PtrAdd | Op::Element { .. } | Op::Select))
        {
            steps.extend(function[value].args.iter().filter(|&&arg| is_pointer(arg)).map(|arg| (arg.as_u32(), value)));
        }
        for edge in data.terminator.edges() {
            let pairs = edge.args.iter().zip(&function[edge.block].params).filter(|&(&arg, _)| is_pointer(arg));
            steps.extend(pairs.map(|(arg, &param)| (arg.as_u32(), param)));
        }
    }
    let onward = Lists::new(origins.len(), &steps);
    steps.reverse();
    while let Some((from, to)) = steps.pop() {
        let origin = origins[to.index()].meet(origins[from as usize]);
        if std::mem::replace(&mut origins[to.index()], origin) != origin {
            steps.extend(onward.get(to.index()).iter().map(|&next| (to.as_u32(), next)));
        }
    }
    origins
}

/// A load or store that is not volatile: its pointer, its type, and how it touches memory.
pub(crate) fn plain_access(function: &Function, value: Value) -> Option<(Value, Type, Access)> {
    let inst = &function[value];
    match inst.op {
        _ if inst.flags.contains(Flags::VOLATILE) => None,
        Op::Load(access) => Some((inst.args[0], inst.ty, access)),
        Op::Store(access) => Some((inst.args[0], function.ty(inst.args[1]), access)),
        _ => None,
    }
}

/// Whether accesses of these types, at these offsets from one pointer, share no byte.
pub(crate) fn are_apart((first, first_type): (i64, Type), (second, second_type): (i64, Type)) -> bool {
    let distance = second.wrapping_sub(first);
    distance >= first_type.bytes().into() || distance <= -i64::from(second_type.bytes())
}
