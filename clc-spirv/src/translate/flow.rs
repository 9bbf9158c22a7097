//! A function's blocks and the edges between them.
//!
//! A block is translated once some block before it has been, so its dominators come first in whatever order the module has
//! them, and blocks that nothing reaches cost nothing. The IR's entry block is kept for constants.

use std::collections::VecDeque;

use clc_ir::{Args, Block, Comparison, Edge, Position, Terminator, Type, Unroll, Value};
use rustc_hash::FxHashMap;
use spirv::Op;

use super::body::Body;
use crate::error::{Result, refuse, require};
use crate::instruction::{Id, Instruction, Operands};
use crate::types::{Class, Ty};

#[derive(Default)]
struct Flow<'u> {
    /// Where each block's first instruction after the label lies.
    starts: FxHashMap<Id, usize>,
    targets: FxHashMap<Id, Target<'u>>,
    waiting: VecDeque<Id>,
    /// The label of the block in hand.
    current: Id,
    /// Where an aggregate result goes.
    result_address: Option<Value>,
}

struct Target<'u> {
    block: Block,
    phis: Vec<Phi<'u>>,
    /// By the label of a predecessor: a value for each phi.
    incoming: FxHashMap<Id, Vec<Id>>,
}

#[derive(Clone, Copy)]
struct Phi<'u> {
    id: Id,
    ty: &'u Ty,
    /// A parameter of the block, or for an aggregate the slot that each edge copies it to.
    value: Value,
}

impl<'u> Body<'_, 'u> {
    pub fn function(&mut self, id: Id, is_launched: bool) -> Result {
        let (unit, signature) = (self.unit, self.unit.signature(id)?);
        let Some(start) = signature.body else { refuse!("it has no body") };
        let mut flow = Flow::default();
        let labels = unit.il.instructions_from(start).take_while(|next| !next.is(Op::FunctionEnd));
        for label in labels.filter(|next| next.is(Op::Label)) {
            let id = label.operands.word(0).map_err(|error| error.within(label))?;
            require!(flow.starts.insert(id, label.end()).is_none(), "{label}: %{id} is defined twice");
        }
        flow.result_address = self.receive_parameters(signature, is_launched)?;
        let first = self.edge(&mut flow, unit.instruction(start).operands.word(0)?)?;
        self.out.terminate(Terminator::Jump(first));
        let result = unit.ty(signature.result)?;
        while let Some(label) = flow.waiting.pop_front() {
            flow.current = label;
            self.block(&mut flow, result)?;
        }
        Ok(())
    }

    fn block(&mut self, flow: &mut Flow<'u>, result: &Ty) -> Result {
        let (unit, target) = (self.unit, &flow.targets[&flow.current]);
        (self.out.block, self.out.position) = (target.block, Position::NONE);
        for &Phi { id, ty, value } in &target.phis {
            let value = if ty.is_aggregate() { self.load(value, ty, ty.align, false)? } else { value };
            self.define(id, value, ty)?;
        }
        for next in unit.il.instructions_from(flow.starts[&flow.current]) {
            if self.step(flow, next, result).map_err(|error| error.within(next))? {
                break;
            }
        }
        Ok(())
    }

    /// Says whether the instruction ends its block.
    fn step(&mut self, flow: &mut Flow<'u>, instruction: Instruction<'u>, result: &Ty) -> Result<bool> {
        let words = instruction.operands;
        let terminator = match instruction.op()? {
            Op::Branch => Terminator::Jump(self.edge(flow, words.word(0)?)?),
            Op::BranchConditional => {
                let [condition, if_true, if_false] = words.first()?;
                let condition = self.operand(condition)?.value;
                require!(self.out.ty(condition) == Type::BOOL, "the condition is not a truth");
                if if_true == if_false {
                    Terminator::Jump(self.edge(flow, if_true)?)
                } else {
                    Terminator::Branch(condition, [self.edge(flow, if_true)?, self.edge(flow, if_false)?])
                }
            }
            Op::Switch => return self.switch(flow, words).map(|()| true),
            Op::Return => {
                require!(result.ir()? == Type::VOID, "the function must give a value");
                Terminator::Return(None)
            }
            Op::ReturnValue => {
                let value = self.operand_like(words.word(0)?, result)?;
                match flow.result_address {
                    Some(address) => self.store(address, value, result, 1, false).map(|()| Terminator::Return(None))?,
                    None => Terminator::Return(Some(self.held(value))),
                }
            }
            Op::Unreachable => Terminator::Unreachable,
            Op::Label | Op::FunctionEnd => refuse!("the block before it has no end"),
            Op::LoopMerge => {
                self.out.function[flow.targets[&flow.current].block].unroll = unrolling(words.after(2))?;
                return Ok(false);
            }
            op => return self.instruction(op, words).map(|()| false),
        };
        self.out.terminate(terminator);
        Ok(true)
    }

    /// From the block in hand.
    fn edge(&mut self, flow: &mut Flow<'u>, label: Id) -> Result<Edge> {
        if !flow.targets.contains_key(&label) {
            let Some(&start) = flow.starts.get(&label) else { refuse!("%{label} is not a block of this function") };
            flow.targets.insert(label, self.target(start)?);
            flow.waiting.push_back(label);
        }
        let target = &flow.targets[&label];
        let incoming = target.incoming.get(&flow.current).map_or(&[][..], Vec::as_slice);
        require!(incoming.len() == target.phis.len(), "an OpPhi of %{label} has no value for this edge");
        let mut args = Args::new();
        for (phi, &id) in target.phis.iter().zip(incoming) {
            let value = self.operand_like(id, phi.ty)?;
            // Only the target reads that slot, so it does no harm to write it for an edge that is not taken.
            if phi.ty.is_aggregate() { self.store(phi.value, value, phi.ty, 1, false)? } else { args.push(value) }
        }
        Ok(Edge { block: target.block, args })
    }

    fn target(&mut self, start: usize) -> Result<Target<'u>> {
        let (unit, block) = (self.unit, self.out.function.add_block());
        let mut target = Target { block, phis: Vec::new(), incoming: FxHashMap::default() };
        // They should lead the block, but `llvm-spirv` puts other instructions among them.
        let is_inside = |next: &Instruction| !next.is(Op::Label) && !next.is(Op::FunctionEnd);
        for phi in unit.il.instructions_from(start).take_while(is_inside).filter(|next| next.is(Op::Phi)) {
            self.add_phi(&mut target, phi.operands).map_err(|error| error.within(phi))?;
        }
        Ok(target)
    }

    fn add_phi(&mut self, target: &mut Target<'u>, words: Operands<'u>) -> Result {
        let [ty, id] = words.first()?;
        let ty = self.unit.ty(ty)?;
        let value =
            if ty.is_aggregate() { self.temporary(ty) } else { self.out.function.add_param(target.block, ty.ir()?) };
        for &[value, label] in words.after(2).0.as_chunks().0 {
            let values = target.incoming.entry(label).or_default();
            // A switch may be named once for each of its cases.
            values.extend((values.len() == target.phis.len()).then_some(value));
        }
        target.phis.push(Phi { id, ty, value });
        Ok(())
    }

    fn switch(&mut self, flow: &mut Flow<'u>, words: Operands<'u>) -> Result {
        let selector = self.arg(words, 0)?;
        let number = selector.ty.of_class(Class::Int)?;
        require!(number.lanes == 1, "the selector is a vector");
        let (literal_words, mut doors) = (number.bits.div_ceil(32) as usize, FxHashMap::default());
        // Each target gets one block that leads to it, so that its phis' values are listed once.
        let mut door = |this: &mut Self, label: Id| -> Result<Block> {
            if let Some(&block) = doors.get(&label) {
                return Ok(block);
            }
            let (edge, block) = (this.edge(flow, label)?, this.out.function.add_block());
            this.out.function[block].terminator = Terminator::Jump(edge);
            Ok(*doors.entry(label).or_insert(block))
        };
        let default = door(self, words.word(1)?)?;
        let mut cases = Vec::new();
        for case in words.after(2).0.chunks(literal_words + 1).map(Operands) {
            cases.push((case.literal(number.bits)?, door(self, case.word(literal_words)?)?));
        }
        cases.sort_by_key(|&(value, _)| value);
        self.choose(selector.value, &cases, default);
        Ok(())
    }

    /// A tree of branches over cases in rising order.
    fn choose(&mut self, selector: Value, cases: &[(u64, Block)], default: Block) {
        const MOST_IN_A_ROW: usize = 4;
        if cases.len() > MOST_IN_A_ROW {
            let (low, high) = cases.split_at(cases.len() / 2);
            let is_low = self.out.compare_constant(Comparison::ULt, selector, high[0].0);
            let halves = [low, high].map(|half| (half, self.out.function.add_block()));
            self.out.branch(is_low, halves[0].1, halves[1].1);
            for (half, block) in halves {
                self.out.block = block;
                self.choose(selector, half, default);
            }
            return;
        }
        for &(value, target) in cases {
            let (matches, next) =
                (self.out.compare_constant(Comparison::Eq, selector, value), self.out.function.add_block());
            self.out.branch(matches, target, next);
            self.out.block = next;
        }
        self.out.jump(default, &[]);
    }
}

/// Takes a loop control and its operands.
fn unrolling(words: Operands<'_>) -> Result<Unroll> {
    const UNROLL: u32 = 1;
    const DO_NOT_UNROLL: u32 = 2;
    const EARLIER_WITH_OPERANDS: u32 = 0xf8;
    const PARTIAL_COUNT: u32 = 0x100;
    let control = words.word(0)?;
    Ok(if control & DO_NOT_UNROLL != 0 {
        Unroll::Never
    } else if control & PARTIAL_COUNT != 0 {
        match words.word(1 + (control & EARLIER_WITH_OPERANDS).count_ones() as usize)? {
            0 | 1 => Unroll::Never,
            count => Unroll::By(count),
        }
    } else if control & UNROLL != 0 {
        Unroll::Fully
    } else {
        Unroll::Auto
    })
}
