//! Translates a legal function to Cranelift's IR: its blocks, edges and constants.

use clc_ir::{BinaryOp, CastOp, Edge, Function, Op, Scalar, SecondaryMap, Terminator, Type, UnaryOp, Value};
use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::{self, AbiParam, BlockArg, InstBuilder, MemFlagsData, types};
use cranelift_codegen::packed_option::PackedOption;
use cranelift_frontend::{FuncInstBuilder, FunctionBuilder, FunctionBuilderContext};
use smallvec::SmallVec;

use super::processor::Cranelift;
use crate::codegen::emitter::Legal;

/// No alignment is promised, and nothing records where an access could fault.
pub(super) const MEMORY: MemFlagsData = MemFlagsData::new().with_notrap();

/// A constant in a vector register is kept for a use that comes within this many instructions of the last.
const CONSTANT_REACH: u32 = 6;

pub(super) fn translate(legal: &Legal, emitter: &Cranelift) -> ir::Function {
    let (source, mut context) = (&legal.function, FunctionBuilderContext::new());
    let signature = signature(emitter, source.params().len(), Type::VOID);
    let mut function = ir::Function::with_name_signature(ir::UserFuncName::default(), signature);
    for slot in source.slots.values() {
        function.create_sized_stack_slot(ir::StackSlotData::new(ir::StackSlotKind::ExplicitSlot, slot.bytes, 4));
    }
    let mut translator = Translator {
        source,
        emitter,
        builder: FunctionBuilder::new(&mut function, &mut context),
        values: SecondaryMap::with_capacity(source.values.len()),
        expiries: SecondaryMap::new(),
        clock: 0,
        last_permutation: None,
        blocks: SecondaryMap::with_capacity(source.blocks.len()),
    };
    translator.run(legal);
    translator.builder.seal_all_blocks();
    translator.builder.finalize(emitter.isa.frontend_config());
    function
}

pub(super) fn signature(emitter: &Cranelift, params: usize, result: Type) -> ir::Signature {
    let mut signature = ir::Signature::new(emitter.isa.default_call_conv());
    signature.params = vec![AbiParam::new(types::I64); params];
    signature.returns.extend((result != Type::VOID).then(|| AbiParam::new(clif_type(result))));
    signature
}

/// Two 32-bit lanes are the low half of a whole vector.
pub(super) fn clif_type(ty: Type) -> ir::Type {
    let (scalar, vector) = match ty.scalar {
        Scalar::Bool | Scalar::I8 => (types::I8, types::I8X16),
        Scalar::I16 => (types::I16, types::I16X8),
        Scalar::I32 => (types::I32, types::I32X4),
        Scalar::F32 => (types::F32, types::F32X4),
        Scalar::F64 => (types::F64, types::F64X2),
        Scalar::I64 | Scalar::Ptr(_) | Scalar::Void => (types::I64, types::I64X2),
    };
    if ty.is_vector() { vector } else { scalar }
}

pub(super) struct Translator<'a> {
    pub source: &'a Function,
    pub emitter: &'a Cranelift,
    pub builder: FunctionBuilder<'a>,
    values: SecondaryMap<Value, PackedOption<ir::Value>>,
    /// Until when on the clock each constant's latest value may be used again.
    expiries: SecondaryMap<Value, u32>,
    /// Counts instructions, and leaps between blocks.
    clock: u32,
    /// The indices of the latest `Permute` in this block, and the same as indices of bytes.
    pub last_permutation: Option<(Value, ir::Value)>,
    blocks: SecondaryMap<clc_ir::Block, PackedOption<ir::Block>>,
}

impl<'a> Translator<'a> {
    pub fn ins(&mut self) -> FuncInstBuilder<'_, 'a> {
        self.builder.ins()
    }

    fn run(&mut self, Legal { cfg, loops, .. }: &Legal) {
        let order = cfg.order();
        let mut uses = SecondaryMap::<Value, u8>::with_capacity(self.source.values.len());
        for data in order.iter().map(|&block| &self.source[block]) {
            let args = data.insts.iter().flat_map(|&value| self.source[value].args.iter().copied());
            args.chain(data.terminator.operands()).for_each(|value| uses[value] = uses[value].saturating_add(1));
        }
        for &block in order {
            let new = self.new_block(self.source[block].cold && block != self.source.entry);
            for &param in &self.source[block].params {
                self.values[param] = self.builder.append_block_param(new, clif_type(self.source.ty(param))).into();
            }
            self.blocks[block] = new.into();
        }
        for &block in order {
            self.enter(self.blocks[block].unwrap());
            self.instructions(&self.source[block].insts, &uses);
            match &self.source[block].terminator {
                Terminator::Jump(edge) => self.jump(edge),
                Terminator::Branch(condition, edges) => {
                    let stays = edges
                        .each_ref()
                        .map(|edge| loops.loop_of(block).is_none_or(|inner| loops.contains(inner, edge.block)));
                    self.branch(*condition, edges, stays, self.source[block].cold && block != self.source.entry);
                }
                Terminator::Return(_) | Terminator::Unreachable => _ = self.ins().return_(&[]),
            }
        }
    }

    fn instructions(&mut self, insts: &[Value], uses: &SecondaryMap<Value, u8>) {
        let mut rest = insts.iter().copied().peekable();
        while let Some(value) = rest.next() {
            let inst = &self.source[value];
            self.builder.set_srcloc(ir::SourceLoc::new(value.as_u32()));
            // Cranelift joins these two only if nothing that follows from them is used twice.
            let extends = |&next: &Value| {
                let next = &self.source[next];
                matches!(inst.op, Op::Load(_))
                    && inst.ty == Type::I32
                    && uses[value] == 1
                    && next.op == Op::Cast(CastOp::SignExtend)
                    && next.args[0] == value
            };
            if let Some(extended) = rest.next_if(extends) {
                let (base, offset) = self.address(inst.args[0]);
                self.values[extended] = self.ins().sload32(MEMORY, base, offset).into();
            } else {
                self.values[value] = self.instruction(inst).into();
            }
            self.clock += 1;
        }
    }

    fn new_block(&mut self, cold: bool) -> ir::Block {
        let block = self.builder.create_block();
        if cold {
            self.builder.set_cold_block(block);
        }
        block
    }

    fn enter(&mut self, block: ir::Block) {
        self.builder.switch_to_block(block);
        self.clock += CONSTANT_REACH;
        self.last_permutation = None;
    }

    /// Cranelift's allocator would spill a constant like any value, so each is made close to its uses.
    pub fn value(&mut self, value: Value) -> ir::Value {
        let inst = &self.source[value];
        if !inst.op.is_constant() {
            return self.values[value].unwrap();
        }
        if self.expiries[value] <= self.clock {
            self.values[value] = self.constant(value).into();
        }
        if inst.ty.is_vector() {
            self.expiries[value] = self.clock + CONSTANT_REACH;
        }
        self.values[value].unwrap()
    }

    fn constant(&mut self, value: Value) -> ir::Value {
        let inst = &self.source[value];
        let bits = self.source.as_constant(value).unwrap_or(0);
        match (inst.op, inst.ty.scalar) {
            (Op::SlotAddress(slot), _) => self.ins().stack_addr(types::I64, ir::StackSlot::from_u32(slot.as_u32()), 0),
            (Op::ConstLanes(list), _) => self.vector_constant(inst.ty, self.source.lanes(list)),
            _ if inst.ty.is_vector() => self.vector_constant(inst.ty, &[bits]),
            (_, Scalar::F32) => self.ins().f32const(Ieee32::with_bits(bits as u32)),
            (_, Scalar::F64) => self.ins().f64const(Ieee64::with_bits(bits)),
            (
                _,
                Scalar::Void | Scalar::Bool | Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64 | Scalar::Ptr(_),
            ) => self.ins().iconst(clif_type(inst.ty), bits as i64),
        }
    }

    fn edge(&mut self, edge: &Edge) -> (ir::Block, SmallVec<[BlockArg; 8]>) {
        (self.blocks[edge.block].unwrap(), edge.args.iter().map(|&arg| self.value(arg).into()).collect())
    }

    fn jump(&mut self, edge: &Edge) {
        let (block, args) = self.edge(edge);
        self.ins().jump(block, &args);
    }

    /// `stays` tells which edges remain in the innermost loop.
    fn branch(&mut self, condition: Value, edges: &[Edge; 2], stays: [bool; 2], is_cold: bool) {
        let inst = &self.source[condition];
        let is_inverted = inst.op == Op::Unary(UnaryOp::Not);
        let mut condition = self.value(if is_inverted { inst.args[0] } else { condition });
        let mut taken = usize::from(is_inverted);
        // Cranelift lays out what the second edge leads to first. A loop must stay together, for its allocator too.
        if stays[taken] && !stays[1 - taken] {
            (condition, taken) = (self.negated(condition), 1 - taken);
        }
        // An edge's constants are made on that edge only.
        let mut detours = SmallVec::<[_; 2]>::new();
        let [yes, no] = [&edges[taken], &edges[1 - taken]].map(|edge| {
            if !edge.args.iter().any(|&arg| self.source[arg].op.is_constant()) {
                return self.edge(edge);
            }
            let detour = self.new_block(is_cold || self.source[edge.block].cold);
            detours.push((detour, edge));
            (detour, SmallVec::new())
        });
        self.ins().brif(condition, yes.0, &yes.1, no.0, &no.1);
        for (detour, edge) in detours {
            self.enter(detour);
            self.jump(edge);
        }
    }

    fn negated(&mut self, condition: ir::Value) -> ir::Value {
        let graph = &self.builder.func.dfg;
        match graph.value_def(condition).inst().map(|inst| graph.insts[inst]) {
            Some(ir::InstructionData::IntCompare { cond, args: [a, b], .. }) => {
                self.ins().icmp(cond.complement(), a, b)
            }
            _ => self.ins().icmp_imm_u(IntCC::Equal, condition, 0),
        }
    }

    /// An address as a base and a constant offset.
    pub fn address(&mut self, address: Value) -> (ir::Value, i32) {
        let inst = &self.source[address];
        if inst.op == Op::Binary(BinaryOp::Add)
            && let Some(Ok(offset)) = self.source.as_signed_constant(inst.args[1]).map(i32::try_from)
        {
            return (self.value(inst.args[0]), offset);
        }
        (self.value(address), 0)
    }
}
