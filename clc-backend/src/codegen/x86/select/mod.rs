//! Instruction selection.
//!
//! Blocks and their instructions are visited backwards, so every use of a value is seen before its definition. A use
//! either asks for the value in a register or takes its work over (an address, a load, a comparison, a negation), and a
//! value that nobody has asked for makes no code.

mod address;
mod condition;
mod constant;
mod convert;
mod float;
mod logic;
mod memory;
mod scalar;
mod shuffle;
mod vector;

use clc_ir::{CastOp, EntityRef, Flags, Function, Op, Scalar, SecondaryMap, Slot, Terminator, Type, Value};
use rustc_hash::FxHashMap;

use super::machine::{
    ARGUMENTS, Action, Code, Constant, Inst, MachineBlock, MachineEdge, Operand, RAX, RESULT, Reg, RegData, RegShape,
    SOURCES,
};
use super::opcode::Opcode;
use super::processor::X86;
use crate::codegen::emitter::{Image, Legal};
use crate::codegen::sets::root;

/// Where a value is defined, and how much it is used.
#[derive(Clone, Copy, Default)]
struct Site {
    /// The number of its block in the machine code.
    block: u32,
    /// Changes at each block and at each instruction with an effect.
    epoch: u32,
    uses: u32,
}

struct Selector<'a> {
    x86: X86,
    function: &'a Function,
    image: &'a Image,
    code: Code,
    sites: Vec<Site>,
    /// The register that has been promised for each value.
    promised: Vec<Reg>,
    /// Each register that was promised, and the one that its value turned out to be in.
    renamed: Vec<(Reg, Reg)>,
    constants: FxHashMap<(Constant, u8, bool), Reg>,
    slot_offsets: SecondaryMap<Slot, u32>,
    /// For the later of the two masks that split another by one comparison: the earlier one, and the whole.
    remainders: FxHashMap<Value, (Value, Value)>,
    /// The site of the instruction that is being selected for.
    here: Site,
}

pub(super) fn select(x86: X86, legal: &Legal, image: &Image) -> Code {
    let Legal { function, loops, .. } = legal;
    let mut selector = Selector {
        x86,
        function,
        image,
        code: Code { blocks: outline(legal), ..Code::default() },
        sites: sites(function, loops.order()),
        promised: vec![Reg::NONE; function.values.len()],
        renamed: Vec::new(),
        constants: FxHashMap::default(),
        slot_offsets: SecondaryMap::new(),
        remainders: FxHashMap::default(),
        here: Site::default(),
    };
    selector.place_slots();
    let instructions: usize = loops.order().iter().map(|&block| function[block].insts.len() + 2).sum();
    selector.code.insts.reserve(instructions + instructions / 8);
    selector.code.regs.reserve(instructions + instructions / 8);
    for (number, &block) in loops.order().iter().enumerate().rev() {
        selector.block(number, block);
    }
    selector.finish()
}

/// The blocks and their edges, without instructions or values.
fn outline(Legal { function, cfg, loops, .. }: &Legal) -> Vec<MachineBlock> {
    let mut numbers = SecondaryMap::<_, usize>::new();
    loops.order().iter().enumerate().for_each(|(number, &block)| numbers[block] = number);
    let mut blocks: Vec<MachineBlock> = Vec::with_capacity(loops.order().len());
    for &block in loops.order() {
        let inside = loops.loop_of(block);
        let edges = function[block].terminator.successors().map(|target| MachineEdge {
            target: numbers[target],
            args: Vec::new(),
            leaves_loop: inside.is_some_and(|inside| !loops.contains(inside, target)),
        });
        let mut earlier = cfg.predecessors(block).iter().filter_map(|&source| blocks.get(numbers[source]));
        let cold = block != function.entry && (function[block].cold || earlier.all(|source| source.cold));
        blocks.push(MachineBlock {
            edges: edges.collect(),
            cold,
            is_aligned: !cold && loops.headed_by(block).is_some_and(|headed| loops.is_innermost(headed)),
            depth: loops.block_depth(block),
            header: inside.map(|inside| numbers[loops.header(inside)]),
            loop_end: loops.headed_by(block).map(|headed| numbers[block] + loops.blocks(headed).len()),
            ..MachineBlock::default()
        });
    }
    blocks
}

fn sites(function: &Function, order: &[clc_ir::Block]) -> Vec<Site> {
    let mut sites = vec![Site::default(); function.values.len()];
    let mut epoch = 0;
    for (number, &block) in order.iter().enumerate() {
        let data = &function[block];
        epoch += 1;
        for &value in data.params.iter().chain(&data.insts) {
            let site = &mut sites[value.index()];
            (site.block, site.epoch) = (number as u32, epoch);
            epoch += u32::from(function[value].has_effect());
            function[value].args.iter().for_each(|arg| sites[arg.index()].uses += 1);
        }
        data.terminator.operands().for_each(|operand| sites[operand.index()].uses += 1);
    }
    sites
}

fn shape_of(ty: Type) -> RegShape {
    match ty.scalar {
        Scalar::Bool if ty.is_vector() => RegShape::MASK,
        Scalar::F32 | Scalar::F64 => RegShape::vector(ty.bytes()),
        Scalar::I32 | Scalar::I64 if ty.is_vector() => RegShape::vector(ty.bytes()),
        Scalar::Bool | Scalar::I32 | Scalar::I64 => RegShape::GENERAL,
        Scalar::Void | Scalar::I8 | Scalar::I16 | Scalar::Ptr(_) => unreachable!("no register holds {ty:?}"),
    }
}

/// The size that an instruction on a type is given: its vector length, or the size of its integer.
fn width(ty: Type) -> u32 {
    if ty.is_vector() || ty.scalar.is_float() { ty.bytes().max(16) } else { ty.bytes().max(4) }
}

impl<'a> Selector<'a> {
    fn place_slots(&mut self) {
        for (value, inst) in self.function.values.iter() {
            if let (Op::SlotAddress(slot), 1..) = (inst.op, self.sites[value.index()].uses) {
                let bytes = u64::from(self.function.slots[slot].bytes);
                let start = self.code.slot_bytes.next_multiple_of(bytes.next_power_of_two().min(64));
                self.code.slot_bytes = start + bytes;
                // A frame that is larger than this is refused later.
                self.slot_offsets[slot] = start.min(1 << 30) as u32;
            }
        }
    }

    /// The instructions of each step are reversed as they are made, and all of them once more at the end.
    fn backwards(&mut self, step: impl FnOnce(&mut Self)) {
        let start = self.code.insts.len();
        step(self);
        self.code.insts[start..].reverse();
    }

    fn block(&mut self, number: usize, block: clc_ir::Block) {
        let data = &self.function[block];
        let end = self.code.insts.len();
        let last_epoch = data
            .insts
            .last()
            .map_or(0, |&last| self.sites[last.index()].epoch + u32::from(self.function[last].has_effect()));
        self.here = Site { block: number as u32, epoch: last_epoch, uses: 0 };
        if self.x86.avx512 {
            self.find_split_masks(&data.insts);
        }
        if let Terminator::Branch(condition, _) = data.terminator {
            self.backwards(|this| this.code.blocks[number].condition = Some(this.flags(condition)));
        }
        for (index, edge) in data.terminator.edges().iter().enumerate() {
            self.code.blocks[number].edges[index].args = edge.args.iter().map(|&arg| self.reg(arg)).collect();
        }
        for &value in data.insts.iter().rev() {
            let promised = self.promised[value.index()];
            if promised.is_some() || self.function[value].has_effect() {
                self.here = self.sites[value.index()];
                self.backwards(|this| {
                    let (start, inst) = (this.code.insts.len(), &this.function[value]);
                    let result = this.lower(value);
                    let is_ordered = inst.flags.contains(Flags::VOLATILE) || matches!(inst.op, Op::Atomic(_));
                    for made in &mut this.code.insts[start..] {
                        (made.ordered, made.position) = (made.ordered | is_ordered, inst.position);
                    }
                    if promised.is_some() {
                        this.renamed.push((promised, result));
                    }
                });
            }
        }
        if number == 0 {
            for (&param, register) in data.params.iter().zip(ARGUMENTS).rev() {
                let take = Inst::pseudo(Action::Take(register)).with(RESULT, self.reg(param));
                self.code.insts.push(take);
            }
        } else {
            self.code.blocks[number].params = data.params.iter().map(|&param| self.reg(param)).collect();
        }
        self.code.blocks[number].insts = end..self.code.insts.len();
    }

    fn finish(mut self) -> Code {
        let mut names: Vec<Reg> = self.code.regs.keys().collect();
        self.renamed.iter().for_each(|&(promised, found)| names[promised.index()] = found);
        let mut resolve = |reg: &mut Reg| *reg = if reg.is_some() { root(&mut names, *reg) } else { *reg };
        self.code.insts.reverse();
        self.code.insts.iter_mut().flat_map(|inst| &mut inst.regs[SOURCES]).for_each(&mut resolve);
        let count = self.code.insts.len();
        for block in &mut self.code.blocks {
            block.insts = count - block.insts.end..count - block.insts.start;
            block.edges.iter_mut().flat_map(|edge| &mut edge.args).for_each(&mut resolve);
        }
        self.code
    }

    /// Makes the instructions for a value, and gives the register that has it.
    fn lower(&mut self, value: Value) -> Reg {
        let inst = &self.function[value];
        let ty = inst.ty;
        match (inst.op, &inst.args[..]) {
            (Op::Unary(_) | Op::Binary(_) | Op::Build | Op::Half { .. }, _) if shape_of(ty) == RegShape::MASK => {
                self.mask_operation(value)
            }
            (Op::Unary(op), &[a]) if ty.scalar.is_float() => self.float_unary(op, a),
            (Op::Binary(op), &[a, b]) if ty.scalar.is_float() => self.float_binary(op, a, b),
            (Op::Fma, &[a, b, c]) => self.multiply_add(a, b, c),
            (Op::Unary(op), &[a]) if ty.is_vector() => self.vector_unary(value, op, a),
            (Op::Binary(op), &[a, b]) if ty.is_vector() => self.vector_binary(value, op, a, b),
            (Op::Unary(op), &[a]) => self.scalar_unary(op, a),
            (Op::Binary(op), &[a, b]) => self.scalar_binary(value, op, a, b),
            (Op::MulWide { signed }, &[a, b]) => self.binary(super::opcode::lanes::mul_wide(signed), a, b),
            (Op::Halves(op), args) => self.on_halves(op, args, ty),
            (Op::Compare(comparison), &[a, b]) if ty.is_vector() => {
                self.vector_compare(comparison, a, b, false, Reg::NONE)
            }
            (Op::Compare(_) | Op::AnyLane | Op::AllLanes, _) => self.truth(value),
            (Op::Select, &[mask, a, b]) if ty.is_vector() => self.vector_select(mask, a, b),
            (Op::Select, &[condition, a, b]) => self.scalar_select(condition, a, b),
            (Op::Cast(op), &[a]) => self.cast(op, a, ty),
            (Op::Splat, &[a]) => self.splat(a, ty),
            (Op::Build, &[low, high]) => self.join(low, high),
            (Op::Half { high }, &[a]) => self.half(a, high),
            (Op::Extract(lane), &[a]) => self.extract(a, lane),
            (Op::Insert(lane), &[a, b]) => self.insert(a, lane, b),
            (Op::Shuffle(lanes), &[a, b]) => self.shuffle(a, b, self.function.lanes(lanes)),
            (Op::Permute, &[a, indices]) => self.permute(a, indices),
            (Op::Permute, &[low, high, indices]) => self.permute_pair(low, high, indices),
            (Op::MaskBits, &[mask]) => self.mask_bits(mask),
            (Op::Call(callee), args) => {
                self.call(Inst::pseudo(Action::Call).immediate(self.image.entry(callee) as i32), args, None)
            }
            (Op::CallIndirect, [address, args @ ..]) => self.call(Inst::pseudo(Action::CallC), args, Some(*address)),
            _ => self.memory_operation(value),
        }
    }

    fn call(&mut self, call: Inst, args: &[Value], address: Option<Value>) -> Reg {
        for (&arg, register) in args.iter().zip(ARGUMENTS).chain(address.iter().map(|address| (address, RAX))) {
            let arg = self.reg(arg);
            self.pin(register, arg);
        }
        self.emit(Inst::pseudo(Action::Clobber));
        self.emit(call);
        self.take(RAX)
    }

    fn pin(&mut self, register: u8, contents: Reg) {
        self.emit(Inst::pseudo(Action::Pin(register)).a(contents));
    }

    fn take(&mut self, register: u8) -> Reg {
        self.define(RegShape::GENERAL, Inst::pseudo(Action::Take(register)))
    }

    fn ty(&self, value: Value) -> Type {
        self.function.ty(value)
    }

    fn parts(&self, value: Value) -> (Op, &'a [Value]) {
        let inst = &self.function[value];
        (inst.op, &inst.args)
    }

    /// Whether the instruction at hand can take over a value's work, so that it is done once, and no more often.
    fn can_absorb(&self, value: Value) -> bool {
        let site = self.sites[value.index()];
        site.uses == 1 && site.block == self.here.block && !self.function[value].op.is_constant()
    }

    /// The parts of a value that `can_absorb` allows.
    fn absorbed(&self, value: Value) -> Option<(Op, &'a [Value])> {
        self.can_absorb(value).then(|| self.parts(value))
    }

    /// Whether a value is made in the loop at hand, so that doing its work again here keeps nothing alive for long.
    fn is_near(&self, value: Value) -> bool {
        let header = |block: u32| self.code.blocks[block as usize].header;
        header(self.sites[value.index()].block) == header(self.here.block)
    }

    /// The operand of a bitcast that makes no code.
    fn recast(&self, value: Value) -> Option<Value> {
        match self.parts(value) {
            (Op::Cast(CastOp::Bitcast), &[a]) if shape_of(self.ty(a)) == shape_of(self.ty(value)) => Some(a),
            _ => None,
        }
    }

    /// A value's bits, past bitcasts that nothing else uses.
    fn own_bits(&self, mut value: Value) -> Value {
        while let Some(source) = self.recast(value).filter(|_| self.can_absorb(value)) {
            value = source;
        }
        value
    }

    /// A value's bits, past all bitcasts.
    fn bits(&self, mut value: Value) -> Value {
        while let Some(source) = self.recast(value) {
            value = source;
        }
        value
    }

    /// Asks for a value in a register.
    fn reg(&mut self, value: Value) -> Reg {
        let value = self.bits(value);
        if !self.promised[value.index()].is_some() {
            self.promised[value.index()] = match self.constant_of(value) {
                Some(reg) => reg,
                None => self.new_reg(shape_of(self.ty(value))),
            };
        }
        self.promised[value.index()]
    }

    fn new_reg(&mut self, shape: RegShape) -> Reg {
        self.code.regs.push(RegData { shape, constant: None })
    }

    fn emit(&mut self, inst: Inst) {
        self.code.insts.push(inst);
    }

    fn define(&mut self, shape: RegShape, inst: Inst) -> Reg {
        let result = self.new_reg(shape);
        self.emit(inst.with(RESULT, result));
        result
    }

    /// An instruction whose size and result are those of a type.
    fn apply(&mut self, opcode: Opcode, ty: Type, a: Reg, b: impl Into<Operand>) -> Reg {
        self.apply_with(opcode, ty, a, b.into(), 0)
    }

    fn apply_with(&mut self, opcode: Opcode, ty: Type, a: Reg, b: impl Into<Operand>, immediate: i32) -> Reg {
        self.define(shape_of(ty), Inst::new(opcode, width(ty)).a(a).b(b).immediate(immediate))
    }

    fn unary(&mut self, opcode: Opcode, a: Value) -> Reg {
        let operand = self.operand(a, opcode);
        self.apply(opcode, self.ty(a), Reg::NONE, operand)
    }

    fn binary(&mut self, opcode: Opcode, a: Value, b: Value) -> Reg {
        let inst = self.with_sources(Inst::new(opcode, width(self.ty(a))), a, b);
        self.define(shape_of(self.ty(a)), inst)
    }
}
