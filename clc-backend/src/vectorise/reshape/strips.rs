//! Cuts loops that walk down the columns of a matrix into strips. A whole block of work-items makes one strip's trips
//! before any goes on, so memory is read along its rows, and what the block's rows share is still in the cache.
//!
//! Between two strips stands a barrier, and the cut at barriers does the rest.

use clc_ir::{BinaryOp, Block, Builder, Comparison, Edge, Function, Op, Terminator, Type, Value, passes};

use crate::analysis::{AccessPlan, Analysed, LoopSpan, Order, Program, Role};
use crate::base::{Lanes, instructions};
use crate::vectorise::walk::{Walk, WalkPlan};

/// About as many rows as the first-level cache holds when they all fall in the same sets.
const TRIPS: u64 = 12;
/// What each work-item carries from strip to strip. More would push the rows out of the cache.
const MAX_CARRIED_BYTES: u32 = 32;
/// Each loop repeats the code that follows it.
const MAX_LOOPS: usize = 4;
/// Of a kernel that is cut. Every pair of a load and a store is compared.
const MAX_INSTRUCTIONS: usize = 1000;

/// The loops of a kernel that may be cut.
pub(crate) struct Strips(Vec<CutLoop>);

struct CutLoop {
    before: Block,
    header: Block,
    latch: Block,
}

impl Strips {
    /// `kernel` has canonical loops, and no barrier.
    pub fn of(program: &Program, kernel: &Function) -> Option<Self> {
        let order = &Order::of(kernel);
        let summary = program.summaries.summarise(kernel);
        let is_plain = !summary.synchronises() && !summary.has_host_call && program.private_bytes == 0;
        if order.loops.is_empty() || !is_plain || summary.size > MAX_INSTRUCTIONS {
            return None;
        }
        let analysed = &Analysed::new(program, kernel, order, Lanes { columns: 16, rows: 1 }, Role::Kernel);
        let accesses = &AccessPlan::of(analysed);
        let outermost = order.loops.iter().filter(|span| span.parent.is_none());
        let loops = outermost.filter(|&&span| gains(analysed, accesses, span)).filter_map(|span| {
            let [before, header, latch] = [order.parent(span.header), span.header, span.end - 1];
            Some(CutLoop { before: order.block(before)?, header: order.block(header)?, latch: order.block(latch)? })
        });
        let loops: Vec<CutLoop> = loops.take(MAX_LOOPS).collect();
        (!loops.is_empty() && items_agree(program, kernel, order)).then_some(Self(loops))
    }

    /// Leaves canonical loops.
    pub fn cut(&self, kernel: &mut Function, program: &mut Program, plan: &mut WalkPlan) {
        (program.is_in_strips, plan.walk) = (true, Walk::Blocks);
        self.0.iter().for_each(|each| each.cut(kernel));
        passes::canonicalise_loops(kernel);
    }
}

fn gains(analysed: &Analysed, accesses: &AccessPlan, span: LoopSpan) -> bool {
    let Analysed { function, order, shapes, homes, .. } = analysed;
    let inside = || accesses.transfers().iter().filter(|transfer| span.contains(homes[transfer.leader]));
    let leaps = inside().any(|transfer| {
        transfer.prefetch.is_some() && analysed.loop_of(transfer.leader).is_some_and(|own| own.header == span.header)
    });
    // A stride that is only likely would be forgotten at the barrier.
    let is_guessed = |&param: &Value| shapes.get(param).is_varying() && analysed.likely_stride(param).is_some();
    let params = order.block(span.header).map_or(&[][..], |header| &function[header].params);
    let own = params.iter().filter(|&&param| !shapes.get(param).is_uniform());
    leaps
        && !inside().any(|transfer| transfer.is_scattered())
        && !params.iter().any(is_guessed)
        && own.map(|&param| function.ty(param).bytes()).sum::<u32>() <= MAX_CARRIED_BYTES
}

/// The cut takes it that work-items which load one address get one value. That is not so of a flag that some of them set.
fn items_agree(program: &Program, kernel: &Function, order: &Order) -> bool {
    let (shapes, aliases) = (program.shapes_across_group(kernel, order, Role::Kernel), program.aliases(kernel, true));
    let pointer = |access: Value| kernel[access].args[0];
    let stores: Vec<Value> = instructions(kernel).filter(|&value| matches!(kernel[value].op, Op::Store(_))).collect();
    instructions(kernel).all(|value| match kernel[value].op {
        Op::Load(_) if shapes.get(value).is_uniform() => {
            stores.iter().all(|&store| !aliases.may_overlap(kernel, pointer(value), pointer(store)))
        }
        Op::Call(callee) => {
            let summary = &program.summaries[callee];
            !summary.has_effect() && !summary.loads.contains(clc_ir::AddressSpace::Global)
        }
        _ => true,
    })
}

impl CutLoop {
    fn cut(&self, kernel: &mut Function) {
        let types: Vec<Type> = kernel[self.header].params.iter().map(|&param| kernel.ty(param)).collect();
        let mut stand_in = |from: Block| {
            let block = kernel.add_block();
            let edges = kernel[from].terminator.edges_mut().iter_mut();
            edges.filter(|edge| edge.block == self.header).for_each(|edge| edge.block = block);
            (block, types.iter().map(|&ty| kernel.add_param(block, ty)).collect::<Vec<Value>>())
        };
        let ((strip, at_start), (round, at_end)) = (stand_in(self.before), stand_in(self.latch));
        let left = kernel.add_param(self.header, Type::I32);

        let out = &mut Builder::new(kernel, strip);
        out.push(Op::Barrier, &[], Type::VOID);
        let all = out.constant(Type::I32, TRIPS);
        out.jump(self.header, &[&at_start[..], &[all]].concat());

        out.block = round;
        let left = out.binary_constant(BinaryOp::Sub, left, 1);
        let more = out.compare_constant(Comparison::Ne, left, 0);
        let again = Edge::new(self.header, &[&at_end[..], &[left]].concat());
        out.terminate(Terminator::Branch(more, [again, Edge::new(strip, &at_end)]));
    }
}
