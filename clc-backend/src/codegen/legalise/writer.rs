//! Appends legal instructions, sharing equal ones and keeping the invariant parts of expansions out of loops.

use clc_ir::analysis::{Cfg, Dominators, Loops};
use clc_ir::{
    Access, Args, BinaryOp, Block, Edge, Flags, Function, Inst, Op, Position, Scalar, SecondaryMap, Terminator, Type,
    Value,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::base::Target;
use crate::codegen::emitter::Emitter;
use crate::codegen::form::{is_optional, mask_type};

/// Legal values that hold a vector's lanes in order.
pub(super) type Pieces = SmallVec<[Value; 4]>;
pub(super) type LaneBits = SmallVec<[u64; 16]>;

/// Hoisting further would gain nothing that shows, and make each instruction cost as much as its nest is deep.
const MOST_LOOPS_LEFT: u32 = 8;

pub(super) const UNALIGNED: Access = Access { align: 1 };

/// The legal function keeps the source's block numbers. An expansion that branches adds blocks, so a source block
/// becomes a chain of blocks, with side paths that leave and rejoin it.
pub(super) struct Writer<'a> {
    pub function: Function,
    pub target: &'a Target,
    pub emitter: &'a dyn Emitter,
    pub dominators: Dominators,
    loops: Loops,
    /// Where instructions go.
    pub block: Block,
    /// The source block whose chain is being written.
    origin: Block,
    /// The end of each source block's chain so far.
    tails: SecondaryMap<Block, Option<Block>>,
    /// The source block in whose chain each value stands. Constants have none.
    origins: SecondaryMap<Value, Option<Block>>,
    known: FxHashMap<(Op, Type, Args), Value>,
    scratch: Option<Value>,
    pub position: Position,
    pub may_hoist: bool,
}

impl<'a> Writer<'a> {
    pub fn new(source: &Function, cfg: &Cfg, target: &'a Target, emitter: &'a dyn Emitter) -> Self {
        let mut function = Function::new(source.name.clone(), &[], Type::VOID);
        while function.blocks.len() < source.blocks.len() {
            function.add_block();
        }
        function.entry = source.entry;
        function.slots = source.slots.clone();
        for &block in cfg.order() {
            function[block].cold = source[block].cold;
        }
        let dominators = Dominators::new(source, cfg);
        let loops = Loops::new(source, cfg, &dominators);
        let size = cfg.order().iter().map(|&block| source[block].insts.len()).sum();
        function.values.reserve(2 * size);
        Self {
            function,
            target,
            emitter,
            dominators,
            loops,
            block: source.entry,
            origin: source.entry,
            tails: SecondaryMap::new(),
            origins: SecondaryMap::new(),
            known: FxHashMap::with_capacity_and_hasher(size, Default::default()),
            scratch: None,
            position: Position::NONE,
            may_hoist: false,
        }
    }

    pub fn ty(&self, value: Value) -> Type {
        self.function.ty(value)
    }

    /// The operands of `value`, if it is this operation.
    pub fn operands_of<const N: usize>(&self, op: Op, value: Value) -> Option<[Value; N]> {
        let inst = &self.function[value];
        if inst.op == op { inst.args[..].try_into().ok() } else { None }
    }

    pub fn has(&self, op: Op, ty: Type) -> bool {
        self.has_with(op, ty, ty)
    }

    pub fn has_with(&self, op: Op, ty: Type, operand: Type) -> bool {
        !is_optional(op, ty, operand) || self.emitter.supports(op, ty, operand)
    }

    pub fn mask_type(&self, data: Type) -> Type {
        mask_type(self.target, data)
    }

    pub fn is_cold(&self) -> bool {
        self.function[self.origin].cold
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.function.constant(ty, bits)
    }

    pub fn is_zero(&self, value: Value) -> bool {
        self.function.as_constant(value) == Some(0)
    }

    pub fn is_all_ones(&self, value: Value) -> bool {
        self.function.as_constant(value) == Some(self.ty(value).scalar.all_ones())
    }

    /// Each lane of a constant.
    pub fn lane_bits(&self, value: Value) -> Option<LaneBits> {
        match self.function[value].op {
            Op::Const(bits) => Some(SmallVec::from_elem(bits, self.ty(value).lanes.into())),
            Op::ConstLanes(list) => Some(SmallVec::from_slice(self.function.lanes(list))),
            _ => None,
        }
    }

    /// Stack memory for one expansion at a time.
    pub fn scratch(&mut self, bytes: u32) -> Value {
        let function = &mut self.function;
        let address = *self.scratch.get_or_insert_with(|| {
            let slot = function.slots.push(clc_ir::SlotData { bytes, align: 16, name: None });
            function.intern(Op::SlotAddress(slot), Type::I64)
        });
        if let Op::SlotAddress(slot) = function[address].op {
            function.slots[slot].bytes = function.slots[slot].bytes.max(bytes);
        }
        address
    }

    /// An instruction that stays where it is written.
    pub fn effect(&mut self, op: Op, args: &[Value], ty: Type, flags: Flags) -> Value {
        let value =
            self.function.append(self.block, Inst { flags, position: self.position, ..Inst::new(op, args, ty) });
        self.origins[value] = Some(self.origin);
        value
    }

    /// An instruction whose result depends on its operands alone.
    pub fn pure(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        let key = (op, ty, Args::from_slice(args));
        if let Some(&value) = self.known.get(&key)
            && let Some(origin) = self.origins[value]
            // A condition is cheapest next to its use, in the processor's flags.
            && if ty == Type::BOOL { origin == self.origin } else { self.dominators.dominates(origin, self.origin) }
        {
            return value;
        }
        // A side path dominates nothing after it, so what it makes is not shared.
        if self.tails[self.origin] != Some(self.block) {
            return self.effect(op, args, ty, Flags::NONE);
        }
        let origin = self.placement(op, args, ty);
        let block = self.tails[origin].unwrap_or(origin);
        let value = self.function.append(block, Inst { position: self.position, ..Inst::new(op, args, ty) });
        self.origins[value] = Some(origin);
        self.known.insert(key, value);
        value
    }

    /// The source block in whose chain a new pure instruction goes.
    fn placement(&self, op: Op, args: &[Value], ty: Type) -> Block {
        let mut place = self.origin;
        let is_offset = op == Op::Binary(BinaryOp::Add) && ty == Type::I64 && self.function[args[1]].op.is_constant();
        if !self.may_hoist || is_offset || ty == Type::BOOL {
            return place;
        }
        while let Some(inner) = self.loops.loop_of(place)
            && self.loops.depth(inner) + MOST_LOOPS_LEFT > self.loops.block_depth(self.origin)
            && args.iter().all(|&arg| self.origins[arg].is_none_or(|origin| !self.loops.contains(inner, origin)))
            && let Some(above) = self.dominators.idom(self.loops.header(inner))
            && self.loops.loop_of(above) == self.loops.parent(inner)
        {
            place = above;
        }
        place
    }

    /// Whether a value is made inside the innermost loop around the current block.
    pub fn varies_here(&self, value: Value) -> bool {
        self.loops
            .loop_of(self.origin)
            .zip(self.origins[value])
            .is_some_and(|(inner, at)| self.loops.contains(inner, at))
    }

    pub fn add_param(&mut self, block: Block, ty: Type, origin: Block) -> Value {
        let param = self.function.add_param(block, ty);
        self.origins[param] = Some(origin);
        param
    }

    pub fn start_chain(&mut self, origin: Block) {
        self.origin = origin;
        self.continue_chain(origin);
    }

    /// Goes on in a block that every path through the current source block reaches.
    pub fn continue_chain(&mut self, block: Block) {
        self.block = block;
        self.tails[self.origin] = Some(block);
    }

    pub fn new_block(&mut self, cold: bool) -> Block {
        let block = self.function.add_block();
        self.function[block].cold = cold || self.is_cold();
        block
    }

    /// A parameter of a block from `new_block`.
    pub fn new_param(&mut self, block: Block, ty: Type) -> Value {
        self.add_param(block, ty, self.origin)
    }

    pub fn jump(&mut self, to: Edge) {
        self.function[self.block].terminator = Terminator::Jump(to);
    }

    pub fn branch(&mut self, condition: Value, if_true: Edge, if_false: Edge) {
        self.function[self.block].terminator = Terminator::Branch(condition, [if_true, if_false]);
    }

    pub fn offset(&mut self, address: Value, bytes: u64) -> Value {
        if let Some([base, old]) = self.operands_of(Op::Binary(BinaryOp::Add), address)
            && let Some(old) = self.function.as_constant(old)
            && i32::try_from(old as i64).is_ok()
        {
            return self.binary_constant(BinaryOp::Add, base, old.wrapping_add(bytes));
        }
        self.binary_constant(BinaryOp::Add, address, bytes)
    }

    /// Loads a piece whose lanes have the type `stored` in memory.
    pub fn load(&mut self, ty: Type, stored: Scalar, signed: bool, address: Value, flags: Flags) -> Value {
        let op = if stored.bytes() < 4 { Op::LoadNarrow { from: stored, signed } } else { Op::Load(UNALIGNED) };
        self.effect(op, &[address], ty, flags)
    }

    pub fn store(&mut self, stored: Scalar, address: Value, piece: Value, flags: Flags) {
        let op = if stored.bytes() < 4 { Op::StoreNarrow { to: stored } } else { Op::Store(UNALIGNED) };
        self.effect(op, &[address, piece], Type::VOID, flags);
    }
}
