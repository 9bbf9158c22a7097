//! Which accesses may touch the same memory, judged by address space and base object.

use rustc_hash::FxHashSet;

use crate::{AddressSpace, Block, EntityRef, Flags, FuncId, Function, Op, Value};

/// What the function itself does not show.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    /// `Options::overlap_classes`, for a kernel.
    pub kernel_classes: Option<&'a [u32]>,
    /// Whether a function writes, or waits for others to write, memory that is not private.
    pub touches_shared: &'a dyn Fn(FuncId) -> bool,
}

/// Memory of different kinds never overlaps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Global,
    Local,
    Constant,
    Private,
    /// A slot that only its own address reaches.
    Unshared,
}

pub(super) const KINDS: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Region {
    pub kind: Kind,
    /// The value that stands for the object, where it is known.
    pub object: Option<Value>,
}

impl Region {
    const fn anywhere(kind: Kind) -> Self {
        Self { kind, object: None }
    }

    pub fn is_shared(self) -> bool {
        matches!(self.kind, Kind::Global | Kind::Local)
    }

    pub fn may_overlap(self, other: Self) -> bool {
        self.kind == other.kind && self.object.zip(other.object).is_none_or(|(a, b)| a == b)
    }
}

/// One way in which an instruction changes what a later load sees.
#[derive(Clone, Copy)]
pub(super) enum Effect {
    /// Of these bytes at this pointer.
    Store(Value, u32),
    Anywhere(Region),
    /// The writes of other work-items may show.
    Synchronise,
}

/// All that some blocks write.
#[derive(Default)]
pub(super) struct Writes {
    objects: FxHashSet<Value>,
    unknown: [bool; KINDS],
    any: [bool; KINDS],
    pub synchronises: bool,
}

impl Writes {
    pub fn touch(&self, region: Region) -> bool {
        let kind = region.kind as usize;
        region.object.map_or(self.any[kind], |object| self.unknown[kind] || self.objects.contains(&object))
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

pub(super) struct Aliases<'a> {
    surroundings: Surroundings<'a>,
    origins: Vec<Origin>,
    /// Slots' addresses that a pointer of unknown origin may be derived from.
    escaped: FxHashSet<Value>,
    all_writes: Writes,
}

impl<'a> Aliases<'a> {
    pub fn new(function: &Function, order: &[Block], surroundings: Surroundings<'a>) -> Self {
        let first = |(value, inst): (Value, &crate::Inst)| match inst.op {
            Op::SlotAddress(_) | Op::GlobalAddress(_) => Origin::Object(value),
            Op::PtrAdd | Op::Element { .. } | Op::Select | Op::Param | Op::Undef => Origin::Unseen,
            _ => Origin::Unknown,
        };
        let origins = function.values.iter().map(first).collect();
        let mut aliases = Self { surroundings, origins, escaped: FxHashSet::default(), all_writes: Writes::default() };
        for (index, &param) in function.params().iter().enumerate() {
            aliases.origins[param.index()] =
                aliases.origin_of_param(function, index).map_or(Origin::Unknown, Origin::Object);
        }
        while aliases.spread_origins(function, order) {}
        aliases.find_escapes(function, order);
        aliases.all_writes = aliases.writes(function, order);
        aliases
    }

    fn origin_of_param(&self, function: &Function, index: usize) -> Option<Value> {
        let classes = self.surroundings.kernel_classes?;
        match function.ty(function.params()[index]).space()? {
            AddressSpace::Local => Some(function.params()[index]),
            _ => Some(function.params()[classes.iter().position(|class| Some(class) == classes.get(index))?]),
        }
    }

    /// Says whether a block's parameter changed.
    fn spread_origins(&mut self, function: &Function, order: &[Block]) -> bool {
        let mut changed = false;
        for &block in order {
            for &value in function[block].insts.iter().filter(|&&value| function.ty(value).scalar.is_ptr()) {
                let origin = |index: usize| self.origins[function[value].args[index].index()];
                self.origins[value.index()] = match function[value].op {
                    Op::PtrAdd | Op::Element { .. } => origin(0),
                    Op::Select => origin(1).meet(origin(2)),
                    _ => Origin::Unknown,
                };
            }
            for edge in function[block].terminator.edges() {
                for (&param, arg) in function[edge.block].params.iter().zip(&edge.args) {
                    if function.ty(param).scalar.is_ptr() {
                        let origin = self.origins[param.index()].meet(self.origins[arg.index()]);
                        changed |= std::mem::replace(&mut self.origins[param.index()], origin) != origin;
                    }
                }
            }
        }
        changed
    }

    fn find_escapes(&mut self, function: &Function, order: &[Block]) {
        let origins = &self.origins;
        let mut lose = |value: Value, kept_in: Option<Value>| match origins[value.index()] {
            origin @ Origin::Object(object) if kept_in.is_none_or(|result| origins[result.index()] != origin) => {
                self.escaped.insert(object);
            }
            _ => {}
        };
        for &block in order {
            for &value in &function[block].insts {
                let inst = &function[value];
                let addresses = usize::from(matches!(inst.op, Op::Load(_) | Op::Store(_)));
                inst.args[addresses..].iter().for_each(|&arg| lose(arg, Some(value)));
            }
            for edge in function[block].terminator.edges() {
                edge.args.iter().zip(&function[edge.block].params).for_each(|(&arg, &param)| lose(arg, Some(param)));
            }
        }
    }

    pub fn region(&self, function: &Function, pointer: Value) -> Region {
        let object = match self.origins.get(pointer.index()) {
            Some(&Origin::Object(object)) => Some(object),
            _ => None,
        };
        let kind = match function.ty(pointer).space() {
            Some(AddressSpace::Local) => Kind::Local,
            Some(AddressSpace::Constant) => Kind::Constant,
            Some(AddressSpace::Private) if object.is_some_and(|object| !self.escaped.contains(&object)) => {
                Kind::Unshared
            }
            Some(AddressSpace::Private) => Kind::Private,
            _ => Kind::Global,
        };
        Region { kind, object }
    }

    /// Whether other work-items may change a region, which shows after `Effect::Synchronise`.
    pub fn is_changed_by_others(&self, region: Region) -> bool {
        region.is_shared() && (self.surroundings.kernel_classes.is_none() || self.all_writes.touch(region))
    }

    pub fn effects(&self, function: &Function, value: Value, mut each: impl FnMut(Effect)) {
        let inst = &function[value];
        let is_private = |&arg: &Value| function.ty(arg).space() == Some(AddressSpace::Private);
        let (shared, private) = match inst.op {
            Op::Store(_) => {
                each(Effect::Store(inst.args[0], function.ty(inst.args[1]).bytes()));
                (false, false)
            }
            Op::Atomic(_) => {
                each(Effect::Store(inst.args[0], inst.ty.bytes()));
                return each(Effect::Synchronise);
            }
            Op::Barrier | Op::Fence => return each(Effect::Synchronise),
            Op::Call(callee) => ((self.surroundings.touches_shared)(callee), inst.args.iter().any(is_private)),
            Op::HostCall(_) | Op::Prefetch => return,
            op => (op.has_effect(), op.has_effect()),
        };
        if inst.flags.contains(Flags::VOLATILE) {
            each(Effect::Synchronise);
        }
        for (kind, is_written) in [(Kind::Global, shared), (Kind::Local, shared), (Kind::Private, private)] {
            if is_written {
                each(Effect::Anywhere(Region::anywhere(kind)));
            }
        }
    }

    pub fn writes(&self, function: &Function, blocks: &[Block]) -> Writes {
        let mut writes = Writes::default();
        for &value in blocks.iter().flat_map(|&block| &function[block].insts) {
            self.effects(function, value, |effect| {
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
