//! What a function reads and does, itself or through its callees.

use std::ops::Index;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{AddressSpace, EntityRef, Flags, FuncId, Function, Module, Op, Query, Value};

/// A set of address spaces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spaces(u8);

impl Spaces {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u8::MAX);

    const fn of(space: AddressSpace) -> Self {
        Self(match space {
            AddressSpace::Private => 1,
            AddressSpace::Global => 2,
            AddressSpace::Constant => 4,
            AddressSpace::Local => 8,
            AddressSpace::Generic => 1 | 2 | 8,
        })
    }

    pub fn contains(self, space: AddressSpace) -> bool {
        self.0 & Self::of(space).0 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = AddressSpace> {
        use AddressSpace::{Constant, Global, Local, Private};
        [Private, Global, Constant, Local].into_iter().filter(move |&space| self.contains(space))
    }
}

/// A set of queries, in which all of one table are one, as are those about sub-groups.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Queries(u32);

impl Queries {
    const fn of(query: Query) -> Self {
        Self(
            1 << match query {
                Query::GlobalId(axis) => axis,
                Query::LocalId(axis) => 3 + axis,
                Query::GroupId(axis) => 6 + axis,
                Query::GlobalSize(axis) => 9 + axis,
                Query::LocalSize(axis) => 12 + axis,
                Query::GroupCount(axis) => 15 + axis,
                Query::GlobalOffset(axis) => 18 + axis,
                Query::WorkDim => 21,
                Query::EstimateBits => 22,
                Query::Limit(_) => 23,
                Query::PrivateMemory => 24,
                Query::EnqueuedLocalSize(axis) => 25 + axis,
                Query::SubGroupId | Query::SubGroupLocalId | Query::SubGroupSize => 28,
                Query::Whole(_) => 29,
            },
        )
    }

    pub fn contains(self, query: Query) -> bool {
        self.0 & Self::of(query).0 != 0
    }

    /// Whether it has a query such as `Query::GroupId` for any dimension.
    pub fn contains_any(self, query: fn(u8) -> Query) -> bool {
        (0..3).any(|axis| self.contains(query(axis)))
    }

    /// Whether two work-items of one launch may get different answers.
    pub fn has_ids(self) -> bool {
        [Query::GlobalId, Query::LocalId, Query::GroupId].into_iter().any(|query| self.contains_any(query))
            || self.contains(Query::PrivateMemory)
    }
}

/// Accesses that plainly go to a function's own slots are left out, as no caller can tell of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub queries: Queries,
    /// An atomic both loads and stores.
    pub loads: Spaces,
    pub stores: Spaces,
    pub has_barrier: bool,
    /// It works with its sub-group, or asks about it.
    pub has_sub_groups: bool,
    pub has_fence: bool,
    pub has_atomic: bool,
    pub has_volatile: bool,
    pub has_host_call: bool,
    /// Instructions and terminators, with every call inlined. It saturates.
    pub size: usize,
    /// Of slots, along the deepest chain of calls.
    pub private_bytes: usize,
}

impl Summary {
    /// Whether the stores of other work-items may show after it.
    pub fn synchronises(&self) -> bool {
        self.has_barrier || self.has_fence || self.has_atomic || self.has_volatile || self.has_host_call
    }

    /// Whether it has a means of waiting for another work-item, apart from a barrier.
    pub fn may_hear_others(&self) -> bool {
        self.has_atomic || self.has_fence || self.has_volatile
    }

    /// Whether it must run even when nothing uses its result.
    pub fn has_effect(&self) -> bool {
        self.synchronises() || self.has_sub_groups || self.stores != Spaces::NONE
    }

    /// Whether one call can stand for those of all the work-items that pass the same arguments at the same time.
    pub fn is_uniform(&self) -> bool {
        !self.has_effect() && !self.queries.has_ids() && !self.loads.iter().any(AddressSpace::reaches_slots)
    }

    fn add_call(&mut self, callee: &Self) {
        let Self {
            queries,
            loads,
            stores,
            has_barrier,
            has_sub_groups,
            has_fence,
            has_atomic,
            has_volatile,
            has_host_call,
            size,
            private_bytes,
        } = *callee;
        self.queries.0 |= queries.0;
        self.loads.0 |= loads.0;
        self.stores.0 |= stores.0;
        self.has_barrier |= has_barrier;
        self.has_sub_groups |= has_sub_groups;
        self.has_fence |= has_fence;
        self.has_atomic |= has_atomic;
        self.has_volatile |= has_volatile;
        self.has_host_call |= has_host_call;
        self.size = self.size.saturating_add(size);
        self.private_bytes = self.private_bytes.max(private_bytes);
    }
}

/// The summaries of a set of functions that holds all their callees.
#[derive(Clone, Debug, Default)]
pub struct Summaries {
    /// Not a table by number, which would cost each kernel as much as its whole program.
    summaries: FxHashMap<FuncId, Summary>,
    order: Vec<FuncId>,
}

impl Summaries {
    /// Of every function.
    pub fn of_module(module: &Module) -> Self {
        Self::reached_from(module.functions.keys().collect(), |id| &module.functions[id])
    }

    /// Of the functions that `root` calls, directly or not.
    pub fn of_callees<'f>(root: &Function, function: impl Fn(FuncId) -> &'f Function) -> Self {
        Self::reached_from(root.callees(), function)
    }

    fn reached_from<'f>(roots: Vec<FuncId>, function: impl Fn(FuncId) -> &'f Function) -> Self {
        let mut this = Self::default();
        let mut seen = FxHashSet::default();
        let mut stack = vec![(None, roots.into_iter())];
        while let Some((caller, rest)) = stack.last_mut() {
            match rest.next() {
                Some(callee) if seen.insert(callee) => {
                    stack.push((Some(callee), function(callee).callees().into_iter()))
                }
                Some(_) => {}
                None => {
                    if let Some(id) = *caller {
                        this.summaries.insert(id, this.summarise(function(id)));
                        this.order.push(id);
                    }
                    stack.pop();
                }
            }
        }
        this
    }

    /// The functions, each before those that call it.
    pub fn callees_first(&self) -> &[FuncId] {
        &self.order
    }

    /// Takes any function whose callees are among these.
    pub fn summarise(&self, function: &Function) -> Summary {
        let mut summary = Summary::default();
        let mut is_own: Vec<bool> =
            function.values.values().map(|inst| matches!(inst.op, Op::SlotAddress(_))).collect();
        for block in function.reverse_postorder() {
            summary.size = summary.size.saturating_add(function[block].insts.len() + 1);
            for &value in &function[block].insts {
                let inst = &function[value];
                // The spaces that an operand shows to a caller.
                let seen = |index: usize| {
                    let pointer: Value = inst.args[index];
                    function.ty(pointer).space().filter(|_| !is_own[pointer.index()]).map_or(Spaces::NONE, Spaces::of)
                };
                let (mut loads, mut stores) = (Spaces::NONE, Spaces::NONE);
                match inst.op {
                    Op::Load(_) | Op::MaskedLoad(_) | Op::Gather { .. } | Op::LoadNarrow { .. } => loads = seen(0),
                    Op::Store(_)
                    | Op::MaskedStore(_)
                    | Op::Scatter { .. }
                    | Op::StoreNarrow { .. }
                    | Op::Zero { .. } => stores = seen(0),
                    Op::Copy { .. } => (stores, loads) = (seen(0), seen(1)),
                    Op::Atomic(_) => (loads, stores, summary.has_atomic) = (seen(0), seen(0), true),
                    Op::LoadCarried(_) => loads = Spaces::of(AddressSpace::Private),
                    Op::StoreCarried(_) => stores = Spaces::of(AddressSpace::Private),
                    Op::Fence(_) => summary.has_fence = true,
                    Op::Barrier => summary.has_barrier = true,
                    Op::HostCall(_) => summary.has_host_call = true,
                    Op::CallIndirect => (loads, stores, summary.has_host_call) = (Spaces::ALL, Spaces::ALL, true),
                    Op::SubGroup(_) | Op::Query(Query::SubGroupId | Query::SubGroupLocalId | Query::SubGroupSize) => {
                        summary.has_sub_groups = true;
                    }
                    Op::Query(query) => summary.queries.0 |= Queries::of(query).0,
                    Op::Call(callee) => summary.add_call(&self[callee]),
                    Op::PtrAdd | Op::Element { .. } => is_own[value.index()] = is_own[inst.args[0].index()],
                    // Listed in full, so that a new operation cannot pass for harmless.
                    Op::Param
                    | Op::Const(_)
                    | Op::ConstLanes(_)
                    | Op::Undef
                    | Op::SlotAddress(_)
                    | Op::GlobalAddress(_)
                    | Op::Unary(_)
                    | Op::Binary(_)
                    | Op::Fma
                    | Op::MulAdd
                    | Op::Compare(_)
                    | Op::Select
                    | Op::Cast(_)
                    | Op::Splat
                    | Op::Build
                    | Op::Extract(_)
                    | Op::Insert(_)
                    | Op::Shuffle(_)
                    | Op::Permute
                    | Op::MaskBits
                    | Op::AnyLane
                    | Op::AllLanes
                    | Op::Prefetch
                    | Op::Half { .. }
                    | Op::MulWide { .. }
                    | Op::Halves(_) => {}
                }
                summary.has_atomic |= inst.flags.contains(Flags::ATOMIC);
                summary.loads.0 |= loads.0;
                summary.stores.0 |= stores.0;
                summary.has_volatile |= inst.flags.contains(Flags::VOLATILE) && loads.0 | stores.0 != 0;
            }
        }
        summary.private_bytes += function.slots.values().map(|slot| slot.bytes as usize).sum::<usize>();
        summary
    }
}

impl Index<FuncId> for Summaries {
    type Output = Summary;
    fn index(&self, id: FuncId) -> &Summary {
        &self.summaries[&id]
    }
}
