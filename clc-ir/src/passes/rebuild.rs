//! Copies a function through a `Folder`, which is how it is simplified, and how calls are inlined and loops unrolled.
//!
//! Blocks are visited in topological order. An edge that survives folding waits at its target, and a block at which
//! none waits is never copied. A block with one jump waiting continues the block that the jump left, and a parameter
//! on which all edges agree is never made. To inline is to visit the callee's blocks in the middle of the caller's; to
//! unroll is to visit a loop's blocks again for as long as edges wait at its header.

use std::borrow::Cow;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::make_reducible::make_reducible;
use crate::analysis::{Cfg, Counter, Dominators, Loop, Loops, Range, shrinks};
use crate::fold::{Facts, Folder};
use crate::{Args, Block, Edge, EntityRef, FuncId, Function, Op, Position, Terminator, Type, UnaryOp, Unroll, Value};

/// All inlined copies of a function share its slots of this size, as no two run at once. Smaller ones are kept apart so
/// that one copy's indexing does not stop another's promotion.
const SHARED_SLOT_BYTES: u32 = 256;

/// What is copied from: a reducible function and its analyses.
pub(super) struct Original<'s> {
    pub function: Cow<'s, Function>,
    pub cfg: Cfg,
    /// Absent when there is no loop.
    pub loops: Option<Loops>,
}

impl<'s> Original<'s> {
    pub fn new(mut function: Cow<'s, Function>) -> Self {
        let mut cfg = Cfg::new(&function);
        let is_header = |&to: &Block| cfg.predecessors(to).last().is_some_and(|&from| cfg.is_retreating(from, to));
        let loops = cfg.order().iter().any(is_header).then(|| {
            let mut dominators = Dominators::new(&function, &cfg);
            if !dominators.is_reducible(&cfg) {
                make_reducible(function.to_mut());
                cfg = Cfg::new(&function);
                dominators = Dominators::new(&function, &cfg);
            }
            Loops::new(&function, &cfg, &dominators)
        });
        Self { function, cfg, loops }
    }

    pub fn order(&self) -> &[Block] {
        self.loops.as_ref().map_or(self.cfg.order(), Loops::order)
    }

    /// The addresses of the slots that inlined copies share.
    fn large_slots(&self) -> impl Iterator<Item = Value> + '_ {
        let large = self.function.slots.iter().filter(|(_, data)| data.bytes >= SHARED_SLOT_BYTES);
        large.filter_map(|(slot, _)| self.function.slot_address(slot))
    }

    pub fn loop_depth(&self, block: Block) -> u32 {
        self.loops.as_ref().map_or(0, |loops| loops.block_depth(block))
    }
}

pub(super) struct CallSite<'a> {
    pub callee: FuncId,
    pub args: &'a [Value],
    /// How many loops are around it, those around inlined calls included.
    pub loop_depth: u32,
    pub folder: &'a Folder<'a>,
}

/// A loop that is about to be copied.
pub(super) struct LoopSite<'a> {
    pub source: &'a Original<'a>,
    pub id: Loop,
    /// The bits of a value from before the loop, or of a header's parameter on entry, if they are constant.
    pub constant: &'a dyn Fn(Value) -> Option<u64>,
}

pub(super) trait Policy<'s> {
    /// The code to put in place of a call.
    fn inline(&mut self, _site: CallSite) -> Option<Rc<Original<'s>>> {
        None
    }

    /// How many times a loop's blocks may be copied before what remains is left as a loop. The source must be in
    /// loop-closed form for this to be more than 0.
    fn unroll(&mut self, _site: LoopSite) -> u32 {
        0
    }
}

/// An edge of the new function whose target is not yet made.
#[derive(Clone)]
struct Arrival {
    from: Block,
    index: usize,
    args: Args,
}

#[derive(Clone)]
enum Target {
    Waiting(Vec<Arrival>),
    /// The copy of a loop's header, for back edges.
    Header(Block),
}

struct Unrolling {
    header: Block,
    /// The loop's part of the order.
    blocks: std::ops::Range<usize>,
    copies_left: u32,
}

/// One function being copied.
struct Frame<'s> {
    source: Rc<Original<'s>>,
    values: Vec<Option<Value>>,
    targets: Vec<Target>,
    /// The block's place in the order, and the next instruction once the block has begun.
    at: usize,
    inst: Option<usize>,
    unrolling: Vec<Unrolling>,
    returns: Vec<Arrival>,
    /// For code that has no position of its own.
    position: Position,
    loop_depth: u32,
}

impl<'s> Frame<'s> {
    fn new(source: Rc<Original<'s>>, args: &[Value], position: Position, loop_depth: u32) -> Self {
        let mut values = vec![None; source.function.values.len()];
        for (param, &arg) in source.function.params().iter().zip(args) {
            values[param.index()] = Some(arg);
        }
        let targets = vec![Target::Waiting(Vec::new()); source.function.blocks.len()];
        let (unrolling, returns) = (Vec::new(), Vec::new());
        Self { source, values, targets, at: 0, inst: Some(0), unrolling, returns, position, loop_depth }
    }

    fn map(&mut self, folder: &mut Folder, value: Value) -> Value {
        *self.values[value.index()].get_or_insert_with(|| {
            let source = &self.source.function;
            let inst = &source[value];
            if let Op::SlotAddress(slot) = inst.op {
                let slot = &source.slots[slot];
                return folder.function.add_slot(slot.bytes, slot.align, slot.name.clone());
            }
            let op = folder.function.import_op(source, inst.op);
            folder.function.intern(op, inst.ty)
        })
    }

    /// Moves to the next block, or back to the header of a loop that is being unrolled.
    fn advance(&mut self) {
        (self.at, self.inst) = (self.at + 1, None);
        while let Some(unrolling) = self.unrolling.last().filter(|unrolling| unrolling.blocks.end == self.at) {
            match &mut self.targets[unrolling.header.index()] {
                Target::Waiting(arrivals) if !arrivals.is_empty() => {
                    self.at = unrolling.blocks.start;
                    return;
                }
                target => *target = Target::Waiting(Vec::new()),
            }
            self.unrolling.pop();
        }
    }

    /// Whether the header of a loop is to be copied as a plain block.
    fn unrolls(&mut self, folder: &Folder, policy: &mut dyn Policy<'s>, id: Loop, arrivals: &[Arrival]) -> bool {
        let (source, loops) = (&*self.source, self.source.loops.as_ref());
        let blocks = loops.map_or(&[][..], |loops| loops.blocks(id));
        let header = blocks[0];
        if self.unrolling.last().is_none_or(|unrolling| unrolling.header != header) {
            let constant = |value: Value| match source.function[header].params.iter().position(|&param| param == value)
            {
                Some(index) => agreed(folder, arrivals, index).and_then(|arg| folder.function.as_constant(arg)),
                None => source
                    .function
                    .as_constant(value)
                    .or_else(|| folder.function.as_constant(self.values[value.index()]?)),
            };
            let copies_left = policy.unroll(LoopSite { source, id, constant: &constant });
            self.unrolling.push(Unrolling { header, blocks: self.at..self.at + blocks.len(), copies_left });
        }
        self.unrolling.last_mut().is_some_and(|unrolling| {
            let left = unrolling.copies_left;
            unrolling.copies_left = left.saturating_sub(1);
            left > 0
        })
    }

    /// Starts the copy of a block. False if nothing leads there.
    fn begin(&mut self, folder: &mut Folder, policy: &mut dyn Policy<'s>, block: Block) -> bool {
        let source = self.source.clone();
        let Target::Waiting(arrivals) =
            std::mem::replace(&mut self.targets[block.index()], Target::Waiting(Vec::new()))
        else {
            return false;
        };
        if arrivals.is_empty() {
            return false;
        }
        let data = &source.function[block];
        let heads = source.loops.as_ref().and_then(|loops| Some((loops, loops.headed_by(block)?)));
        let params: Args = match heads {
            Some((loops, id)) if !self.unrolls(folder, policy, id, &arrivals) => {
                open(folder, &arrivals);
                folder.function[folder.block].unroll = data.unroll;
                self.targets[block.index()] = Target::Header(folder.block);
                let counter = Counter::find(&source.function, &source.cfg, loops, id);
                let params = data.params.iter().enumerate().map(|(index, &param)| {
                    let ty = source.function.ty(param);
                    let range = counter.as_ref().filter(|counter| counter.param == param).and_then(|counter| {
                        let bound = self.map(folder, counter.bound);
                        counter.range(&source.function, range_of(folder, &arrivals, index)?, folder.range(bound))
                    });
                    let range = range.or_else(|| {
                        let start = range_of(folder, &arrivals, index).filter(|start| start.is_non_negative())?;
                        let shrunk = Range::new(ty.scalar, 0, start.max.into(), u64::MAX);
                        shrinks(&source.function, &source.cfg, block, index).then_some(shrunk)
                    });
                    add_param(folder, &arrivals, index, ty, range)
                });
                params.collect()
            }
            _ => join(folder, &arrivals),
        };
        let copy = &mut folder.function.blocks[folder.block];
        copy.cold |=
            data.cold && copy.insts.is_empty() && copy.unroll == Unroll::Auto && folder.block != folder.function.entry;
        for (param, value) in data.params.iter().zip(params) {
            self.values[param.index()] = Some(value);
        }
        true
    }

    fn send(&mut self, folder: &mut Folder, edge: &Edge, index: usize) {
        let args = edge.args.iter().map(|&arg| self.map(folder, arg)).collect();
        match &mut self.targets[edge.block.index()] {
            Target::Waiting(arrivals) => arrivals.push(Arrival { from: folder.block, index, args }),
            &mut Target::Header(block) => {
                folder.function[folder.block].terminator.edges_mut()[index] = Edge { block, args }
            }
        }
    }

    fn terminate(&mut self, folder: &mut Folder, terminator: &Terminator, is_inlined: bool) {
        let from = folder.block;
        let unknown = Edge::new(from, &[]);
        let taken = match terminator {
            Terminator::Jump(edge) => edge,
            Terminator::Branch(condition, edges) => {
                let condition = self.map(folder, *condition);
                let Some(outcome) = folder.outcome(condition) else {
                    let inverse = folder.as_unary(condition, UnaryOp::Not);
                    let terminator = Terminator::Branch(inverse.unwrap_or(condition), [unknown.clone(), unknown]);
                    folder.function[from].terminator = terminator;
                    self.send(folder, &edges[0], usize::from(inverse.is_some()));
                    return self.send(folder, &edges[1], usize::from(inverse.is_none()));
                };
                &edges[usize::from(!outcome)]
            }
            Terminator::Return(value) => {
                let value = value.map(|value| self.map(folder, value));
                folder.function[from].terminator =
                    if is_inlined { Terminator::Jump(unknown) } else { Terminator::Return(value) };
                return self.returns.push(Arrival { from, index: 0, args: value.into_iter().collect() });
            }
            Terminator::Unreachable => return,
        };
        folder.function[from].terminator = Terminator::Jump(unknown);
        self.send(folder, taken, 0);
    }

    /// Copies up to the function's end, or to a call that is to be inlined, whose frame it gives.
    fn run(&mut self, folder: &mut Folder, policy: &mut dyn Policy<'s>, is_inlined: bool) -> Option<Self> {
        let source = self.source.clone();
        let mut args = Vec::new();
        while let Some(&block) = source.order().get(self.at) {
            if self.inst.is_some() || self.begin(folder, policy, block) {
                let data = &source.function[block];
                for (at, &value) in data.insts.iter().enumerate().skip(self.inst.unwrap_or(0)) {
                    let inst = &source.function[value];
                    args.clear();
                    args.extend(inst.args.iter().map(|&arg| self.map(folder, arg)));
                    folder.position = if inst.position.line == 0 { self.position } else { inst.position };
                    if let Op::Call(callee) = inst.op {
                        let loop_depth = self.loop_depth + source.loop_depth(block);
                        if let Some(callee) = policy.inline(CallSite { callee, args: &args, loop_depth, folder }) {
                            self.inst = Some(at + 1);
                            return Some(Self::new(callee, &args, folder.position, loop_depth));
                        }
                    }
                    let op = folder.function.import_op(&source.function, inst.op);
                    self.values[value.index()] = Some(folder.emit(op, &args, inst.ty, inst.flags));
                }
                self.terminate(folder, &data.terminator, is_inlined);
            }
            self.advance();
        }
        None
    }

    /// Goes on after an inlined call.
    fn resume(&mut self, folder: &mut Folder, returns: &[Arrival]) {
        match self.inst {
            Some(next) if !returns.is_empty() => {
                let call = self.source.function[self.source.order()[self.at]].insts[next - 1];
                self.values[call.index()] = join(folder, returns).first().copied();
            }
            _ => self.advance(),
        }
    }
}

/// Starts a new block at which the edges arrive, as yet without arguments.
fn open(folder: &mut Folder, arrivals: &[Arrival]) {
    folder.start_block(arrivals.iter().map(|arrival| arrival.from));
    let block = folder.block;
    folder.function[block].cold = arrivals.iter().all(|arrival| folder.function[arrival.from].cold);
    for arrival in arrivals {
        folder.function[arrival.from].terminator.edges_mut()[arrival.index].block = block;
    }
    if let [only] = arrivals
        && let Terminator::Branch(condition, _) = folder.function[only.from].terminator
    {
        folder.assume(condition, only.index == 0);
    }
}

/// The argument that all edges give, apart from those that give `Undef`.
fn agreed(folder: &Folder, arrivals: &[Arrival], index: usize) -> Option<Value> {
    let mut args =
        arrivals.iter().map(|arrival| arrival.args[index]).filter(|&arg| folder.function[arg].op != Op::Undef);
    let first = args.next().unwrap_or(arrivals[0].args[index]);
    args.all(|arg| arg == first).then_some(first)
}

fn range_of(folder: &Folder, arrivals: &[Arrival], index: usize) -> Option<Range> {
    arrivals.iter().map(|arrival| folder.range(arrival.args[index])).reduce(Range::union)
}

fn add_param(folder: &mut Folder, arrivals: &[Arrival], index: usize, ty: Type, range: Option<Range>) -> Value {
    for arrival in arrivals {
        folder.function[arrival.from].terminator.edges_mut()[arrival.index].args.push(arrival.args[index]);
    }
    folder.add_param(ty, range.unwrap_or(Range::full(ty.scalar)))
}

/// Moves to where the edges meet, and gives the value there of each of their arguments.
fn join(folder: &mut Folder, arrivals: &[Arrival]) -> Args {
    if let [only] = arrivals
        && let terminator @ Terminator::Jump(_) = &mut folder.function[only.from].terminator
    {
        *terminator = Terminator::Unreachable;
        folder.block = only.from;
        return only.args.clone();
    }
    open(folder, arrivals);
    let value = |(index, &first): (usize, &Value)| {
        agreed(folder, arrivals, index).filter(|&value| folder.is_available(value)).unwrap_or_else(|| {
            let range = range_of(folder, arrivals, index);
            add_param(folder, arrivals, index, folder.function.ty(first), range)
        })
    };
    arrivals[0].args.iter().enumerate().map(value).collect()
}

pub(super) fn rebuild<'s>(source: Original<'s>, facts: Facts, policy: &mut dyn Policy<'s>) -> Function {
    let mut folder = Folder::new(&source.function, facts);
    let mut frame = Frame::new(Rc::new(source), folder.function.params(), Position::NONE, 0);
    let mut callers = Vec::new();
    let mut shared_slots = FxHashMap::default();
    loop {
        if let Some(mut callee) = frame.run(&mut folder, policy, !callers.is_empty()) {
            let source = callee.source.clone();
            for address in source.large_slots() {
                let shared = shared_slots.entry((Rc::as_ptr(&source), address));
                callee.values[address.index()] = Some(*shared.or_insert_with(|| callee.map(&mut folder, address)));
            }
            callers.push(std::mem::replace(&mut frame, callee));
        } else if let Some(caller) = callers.pop() {
            let returns = std::mem::replace(&mut frame, caller).returns;
            frame.resume(&mut folder, &returns);
        } else {
            return folder.function;
        }
    }
}
