//! The blocks of an innermost loop, and the values that change from trip to trip.

use clc_ir::analysis::{Flow, Loop};
use clc_ir::{Args, Block, Flags, Function, Op, Value};
use rustc_hash::FxHashSet;

/// Bounds the work for each loop, and the code that it makes.
const MAX_VALUES: usize = 600;

pub(crate) struct Body {
    pub preheader: Block,
    /// From the header to the latch, each before its successors.
    pub blocks: Vec<Block>,
    /// The parameters and instructions that may differ between trips, each after its operands.
    pub moving: Vec<(Block, Value)>,
    /// The other instructions, which could stand before the loop.
    pub fixed: Vec<Value>,
    is_moving: FxHashSet<Value>,
    is_certain: FxHashSet<Block>,
}

impl Body {
    /// None if the loop does more than scalar arithmetic and plain accesses.
    pub fn of(function: &Function, Flow { cfg, dominators, loops }: &Flow, id: Loop) -> Option<Self> {
        let (preheader, latch) = (loops.preheader(id, function, cfg)?, loops.latch(id, cfg)?);
        let blocks = loops.blocks(id).to_vec();
        let size = |&block: &Block| 1 + function[block].params.len() + function[block].insts.len();
        if function[blocks[0]].cold || blocks.iter().map(size).sum::<usize>() > MAX_VALUES {
            return None;
        }
        let (mut moving, mut fixed, mut is_moving) = (Vec::new(), Vec::new(), FxHashSet::default());
        for &block in &blocks {
            for &value in function[block].params.iter().chain(&function[block].insts) {
                let inst = &function[value];
                if inst.op.is_pure() && !inst.args.iter().any(|arg| is_moving.contains(arg)) {
                    fixed.push(value);
                    continue;
                }
                let is_plain = inst.op.is_lane_wise()
                    || matches!(inst.op, Op::Param | Op::Element { .. } | Op::Load(_) | Op::Store(_));
                let has_vectors = inst.args.iter().chain([&value]).any(|&each| function.ty(each).is_vector());
                if !is_plain || has_vectors || inst.flags.contains(Flags::VOLATILE) {
                    return None;
                }
                is_moving.insert(value);
                moving.push((block, value));
            }
        }
        let is_certain = blocks.iter().copied().filter(|&block| dominators.dominates(block, latch)).collect();
        Some(Self { preheader, blocks, moving, fixed, is_moving, is_certain })
    }

    pub fn header(&self) -> Block {
        self.blocks[0]
    }

    pub fn latch(&self) -> Block {
        self.blocks[self.blocks.len() - 1]
    }

    pub fn moves(&self, value: Value) -> bool {
        self.is_moving.contains(&value)
    }

    /// Whether every trip that goes round passes through a block.
    pub fn is_certain(&self, block: Block) -> bool {
        self.is_certain.contains(&block)
    }

    /// What the header's parameters are in the first trip.
    pub fn starts<'f>(&self, function: &'f Function) -> &'f Args {
        &function[self.preheader].terminator.edges()[0].args
    }

    /// What a trip gives the next.
    pub fn nexts<'f>(&self, function: &'f Function) -> &'f Args {
        &function[self.latch()].terminator.edges()[0].args
    }

    /// What the paths that meet in a block other than the header give its parameter.
    pub fn joined(&self, function: &Function, block: Block, param: Value) -> Args {
        let index = function[block].params.iter().position(|&own| own == param);
        let edges = self.blocks.iter().flat_map(|&from| function[from].terminator.edges());
        edges.filter(|edge| edge.block == block).filter_map(|edge| Some(edge.args[index?])).collect()
    }

    /// What a value is worked out from within one trip.
    pub fn operands(&self, function: &Function, block: Block, value: Value) -> Args {
        match function[value].op {
            Op::Param if block != self.header() => self.joined(function, block, value),
            _ => function[value].args.clone(),
        }
    }

    /// Adds all that the values in `needed` take within one trip, given what each takes itself.
    pub fn close(&self, needed: &mut FxHashSet<Value>, operands: impl Fn(Block, Value) -> Args) {
        for &(block, value) in self.moving.iter().rev() {
            if needed.contains(&value) {
                needed.extend(operands(block, value));
            }
        }
    }
}
