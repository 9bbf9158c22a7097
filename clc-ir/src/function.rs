//! Functions: blocks of instructions, each instruction being the value that it defines.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{
    AddressSpace, BinaryOp, Block, EntityRef, Flags, FuncId, LaneList, Op, Position, Scalar, Slot, Type, Value,
};

pub type Args = SmallVec<[Value; 4]>;

#[derive(Clone, Debug)]
pub struct Inst {
    pub op: Op,
    pub args: Args,
    pub ty: Type,
    pub flags: Flags,
    pub position: Position,
}

impl Inst {
    pub fn new(op: Op, args: &[Value], ty: Type) -> Self {
        Self { op, args: Args::from_slice(args), ty, flags: Flags::NONE, position: Position::NONE }
    }

    /// Whether it must run even when nothing uses its result.
    pub fn has_effect(&self) -> bool {
        self.op.has_effect() || self.flags & (Flags::VOLATILE | Flags::WATCHED) != Flags::NONE
    }
}

/// A transfer to `block`, with a value for each of its parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    pub block: Block,
    pub args: Args,
}

impl Edge {
    pub fn new(block: Block, args: &[Value]) -> Self {
        Self { block, args: Args::from_slice(args) }
    }
}

/// There is no switch: the front end makes a tree of branches.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Terminator {
    Jump(Edge),
    /// Takes the first edge when the `Bool` is 1.
    Branch(Value, [Edge; 2]),
    Return(Option<Value>),
    /// Never reached by a correct program. Machine code returns here instead of trapping.
    #[default]
    Unreachable,
}

impl Terminator {
    pub fn edges(&self) -> &[Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_ref(edge),
            Self::Branch(_, edges) => edges,
            Self::Return(_) | Self::Unreachable => &[],
        }
    }

    pub fn edges_mut(&mut self) -> &mut [Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_mut(edge),
            Self::Branch(_, edges) => edges,
            Self::Return(_) | Self::Unreachable => &mut [],
        }
    }

    pub fn successors(&self) -> impl DoubleEndedIterator<Item = Block> + '_ {
        self.edges().iter().map(|edge| edge.block)
    }

    /// Every value that it uses, edge arguments included.
    pub fn operands(&self) -> impl Iterator<Item = Value> + '_ {
        let own = match *self {
            Self::Branch(value, _) | Self::Return(Some(value)) => Some(value),
            _ => None,
        };
        own.into_iter().chain(self.edges().iter().flat_map(|edge| edge.args.iter().copied()))
    }

    pub fn map_operands(&mut self, mut map: impl FnMut(Value) -> Value) {
        if let Self::Branch(value, _) | Self::Return(Some(value)) = self {
            *value = map(*value);
        }
        for arg in self.edges_mut().iter_mut().flat_map(|edge| &mut edge.args) {
            *arg = map(*arg);
        }
    }
}

/// What the source asks for the loop that a block heads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unroll {
    #[default]
    Auto,
    Never,
    Fully,
    By(u32),
    /// Not the source's wish: the loop makes the few trips that an unrolled copy leaves.
    Leftover,
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    pub params: Vec<Value>,
    pub insts: Vec<Value>,
    pub terminator: Terminator,
    /// Rarely run: laid out last, and never run just in case.
    pub cold: bool,
    pub unroll: Unroll,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SlotData {
    pub bytes: u32,
    pub align: u32,
    /// The variable's name, for reports.
    pub name: Option<Arc<str>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Inline {
    #[default]
    Auto,
    Always,
    /// Unless the function reaches a barrier.
    Never,
}

/// Blocks that the entry does not reach, and values that stand in no block, are garbage that every pass ignores.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub result: Type,
    pub inline: Inline,
    /// No edge leads here.
    pub entry: Block,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub values: PrimaryMap<Value, Inst>,
    pub slots: PrimaryMap<Slot, SlotData>,
    lane_lists: PrimaryMap<LaneList, Arc<[u64]>>,
    interned_lanes: FxHashMap<Arc<[u64]>, LaneList>,
    interned_constants: FxHashMap<(Op, Type), Value>,
}

impl Function {
    pub fn new(name: impl Into<String>, params: &[Type], result: Type) -> Self {
        let mut blocks = PrimaryMap::new();
        let entry = blocks.push(BlockData::default());
        let mut function = Self {
            name: name.into(),
            result,
            inline: Inline::Auto,
            entry,
            blocks,
            values: PrimaryMap::new(),
            slots: PrimaryMap::new(),
            lane_lists: PrimaryMap::new(),
            interned_lanes: FxHashMap::default(),
            interned_constants: FxHashMap::default(),
        };
        for &ty in params {
            function.add_param(entry, ty);
        }
        function
    }

    pub fn params(&self) -> &[Value] {
        &self.blocks[self.entry].params
    }

    pub fn ty(&self, value: Value) -> Type {
        self.values[value].ty
    }

    pub fn add_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    pub fn add_param(&mut self, block: Block, ty: Type) -> Value {
        let value = self.values.push(Inst::new(Op::Param, &[], ty));
        self.blocks[block].params.push(value);
        value
    }

    /// Makes a slot and gives its address.
    pub fn add_slot(&mut self, bytes: u32, align: u32, name: Option<Arc<str>>) -> Value {
        let slot = self.slots.push(SlotData { bytes, align, name });
        self.intern(Op::SlotAddress(slot), Type::ptr(AddressSpace::Private))
    }

    pub fn slot_address(&self, slot: Slot) -> Option<Value> {
        self.interned_constants.get(&(Op::SlotAddress(slot), Type::ptr(AddressSpace::Private))).copied()
    }

    pub fn append(&mut self, block: Block, inst: Inst) -> Value {
        let value = self.values.push(inst);
        self.blocks[block].insts.push(value);
        value
    }

    /// The one value for a constant operation.
    pub fn intern(&mut self, op: Op, ty: Type) -> Value {
        debug_assert!(op.is_constant());
        *self.interned_constants.entry((op, ty)).or_insert_with(|| self.values.push(Inst::new(op, &[], ty)))
    }

    /// The low bits of `bits` in every lane.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.intern(Op::Const(bits & ty.scalar.all_ones()), ty)
    }

    pub fn float_constant(&mut self, ty: Type, number: f64) -> Value {
        self.constant(ty, ty.scalar.precision().expect("a floating-point type").bits_of(number))
    }

    pub fn constant_lanes(&mut self, scalar: Scalar, lanes: &[u64]) -> Value {
        let lanes: SmallVec<[u64; 16]> = lanes.iter().map(|bits| bits & scalar.all_ones()).collect();
        let ty = Type::new(scalar, lanes.len() as u16);
        if lanes.iter().all(|&bits| bits == lanes[0]) {
            return self.constant(ty, lanes[0]);
        }
        let list = self.intern_lanes(&lanes);
        self.intern(Op::ConstLanes(list), ty)
    }

    /// Gives every pointer the space that `map` names for its own.
    pub fn map_spaces(&mut self, map: impl Fn(AddressSpace) -> AddressSpace) {
        let retype = |ty: &mut Type| *ty = ty.space().map_or(*ty, |space| ty.with_scalar(Scalar::Ptr(map(space))));
        retype(&mut self.result);
        self.values.values_mut().for_each(|inst| retype(&mut inst.ty));
        let mut merged = FxHashMap::default();
        for (_, value) in std::mem::take(&mut self.interned_constants) {
            let kept = self.interned_constants.entry((self.values[value].op, self.values[value].ty)).or_insert(value);
            merged.insert(value, *kept);
        }
        let one = |value: Value| merged.get(&value).copied().unwrap_or(value);
        self.values.values_mut().flat_map(|inst| &mut inst.args).for_each(|arg| *arg = one(*arg));
        self.blocks.values_mut().for_each(|block| block.terminator.map_operands(one));
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.intern(Op::Undef, ty)
    }

    /// The bits of a constant that is the same in every lane.
    pub fn as_constant(&self, value: Value) -> Option<u64> {
        match self.values[value].op {
            Op::Const(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn as_signed_constant(&self, value: Value) -> Option<i64> {
        self.as_constant(value).map(|bits| self.ty(value).scalar.sign_extend(bits))
    }

    pub fn as_binary(&self, value: Value, op: BinaryOp) -> Option<(Value, Value)> {
        let inst = &self.values[value];
        matches!(inst.op, Op::Binary(found) if found == op).then(|| (inst.args[0], inst.args[1]))
    }

    /// Whether an instruction is a load that gives the same whenever it runs.
    pub fn is_constant_load(&self, op: Op, args: &[Value], flags: Flags) -> bool {
        matches!(op, Op::Load(_)) && self.ty(args[0]).points_to_read_only() && !flags.contains(Flags::VOLATILE)
    }

    /// A pointer as another plus a constant, which may be 0.
    pub fn split_offset(&self, pointer: Value) -> (Value, i64) {
        let inst = &self.values[pointer];
        let offset = if matches!(inst.op, Op::PtrAdd) { self.as_signed_constant(inst.args[1]) } else { None };
        offset.map_or((pointer, 0), |offset| (inst.args[0], offset))
    }

    pub fn intern_lanes(&mut self, lanes: &[u64]) -> LaneList {
        if let Some(&list) = self.interned_lanes.get(lanes) {
            return list;
        }
        let lanes: Arc<[u64]> = lanes.into();
        let list = self.lane_lists.push(lanes.clone());
        self.interned_lanes.insert(lanes, list);
        list
    }

    pub fn lanes(&self, list: LaneList) -> &Arc<[u64]> {
        &self.lane_lists[list]
    }

    /// An operation of `source`, made valid in this function. Slots are the caller's to map.
    pub fn import_op(&mut self, source: &Function, op: Op) -> Op {
        match op {
            Op::ConstLanes(list) => Op::ConstLanes(self.intern_lanes(source.lanes(list))),
            Op::Shuffle(list) => Op::Shuffle(self.intern_lanes(source.lanes(list))),
            _ => op,
        }
    }

    /// The callee of each call in a reachable block.
    pub fn callees(&self) -> Vec<FuncId> {
        self.reverse_postorder().into_iter().flat_map(|block| self.callees_in(block)).collect()
    }

    pub fn callees_in(&self, block: Block) -> impl Iterator<Item = FuncId> + '_ {
        self[block].insts.iter().filter_map(|&value| if let Op::Call(id) = self[value].op { Some(id) } else { None })
    }

    /// The reachable blocks, each before its successors except along back edges.
    pub fn reverse_postorder(&self) -> Vec<Block> {
        let mut seen = vec![false; self.blocks.len()];
        let mut order = Vec::with_capacity(self.blocks.len());
        let mut stack = vec![(self.entry, 0)];
        seen[self.entry.index()] = true;
        while let Some((block, taken)) = stack.last_mut() {
            // The last edge is followed first, so that the first edge's block comes first in the result.
            match self.blocks[*block].terminator.successors().rev().nth(*taken) {
                Some(next) => {
                    *taken += 1;
                    if !std::mem::replace(&mut seen[next.index()], true) {
                        stack.push((next, 0));
                    }
                }
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order.reverse();
        order
    }
}

impl Index<Value> for Function {
    type Output = Inst;
    fn index(&self, value: Value) -> &Inst {
        &self.values[value]
    }
}

impl IndexMut<Value> for Function {
    fn index_mut(&mut self, value: Value) -> &mut Inst {
        &mut self.values[value]
    }
}

impl Index<Block> for Function {
    type Output = BlockData;
    fn index(&self, block: Block) -> &BlockData {
        &self.blocks[block]
    }
}

impl IndexMut<Block> for Function {
    fn index_mut(&mut self, block: Block) -> &mut BlockData {
        &mut self.blocks[block]
    }
}
