//! Copies one trip of a loop into a function of its own, for the widener.
//!
//! The copy lacks the exits that the loop's limits rule out, the arithmetic of its streams' addresses, and its serial
//! instructions. Private pointers become real ones, since all lanes belong to one work-item.

use clc_ir::{
    AddressSpace, Args, Block, Builder, Edge, Flags, Function, Inst, Op, Scalar, Terminator, Type, UnaryOp, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::{Exit, LoopPlan, Variable};
use crate::analysis::{Analysed, Order, Program, Role, Shape};
use crate::base::{Lanes, is_real_address};

pub(super) const REAL_POINTER: Type = Type::ptr(AddressSpace::Global);

pub(super) fn is_private(ty: Type) -> bool {
    ty.scalar.is_ptr() && !is_real_address(ty)
}

pub(super) fn real_type(ty: Type) -> Type {
    if is_private(ty) { REAL_POINTER } else { ty }
}

/// What a parameter of the copy stands for. The numbers are those of the loop's plan.
#[derive(Clone, Copy)]
pub(super) enum Input {
    Fixed(Value),
    Variable(usize),
    Stream(usize),
}

pub(super) struct Trip {
    function: Function,
    order: Order,
    pub inputs: Vec<Input>,
    shapes: Vec<Shape>,
    /// The loop's values that reductions and serial instructions go on with.
    pub wanted: Vec<Value>,
    /// Whether any lane leaves the loop, and if none does, the copy of each value that is wanted.
    pub results: Vec<Value>,
}

impl Trip {
    /// None if a private pointer serves as more than an address.
    pub fn of(source: &Function, plan: &LoopPlan) -> Option<Self> {
        let (body, wanted) = (&plan.body, wanted(source, plan));
        let places: FxHashMap<Value, (usize, i64)> =
            plan.accesses.iter().filter_map(|access| Some((access.value, access.place?))).collect();
        let conditions = body.blocks.iter().filter_map(|block| match source[*block].terminator {
            Terminator::Branch(on, _) if plan.exits.by_block.get(block).is_none_or(|exit| exit.is_watched) => Some(on),
            _ => None,
        });
        let stores = plan.accesses.iter().filter(|access| access.is_store).map(|access| access.value);
        let mut needed: FxHashSet<Value> = conditions.chain(stores).chain(wanted.iter().copied()).collect();
        body.close(&mut needed, |block, value| {
            body.operands(source, block, value).into_iter().skip(places.contains_key(&value).into()).collect()
        });
        let is_private = |value: &Value| is_private(source.ty(*value));
        let shows_offset = |&(_, value): &(Block, Value)| match source[value].op {
            _ if !needed.contains(&value) => false,
            Op::Param | Op::PtrAdd | Op::Element { .. } | Op::Select => false,
            Op::Load(_) | Op::Store(_) => source[value].args[1..].iter().chain([&value]).any(is_private),
            _ => source[value].args.iter().chain([&value]).any(is_private),
        };
        if wanted.iter().any(is_private) || body.moving.iter().any(shows_offset) {
            return None;
        }

        let mut function = Function::new("trip", &[], Type::VOID);
        let blocks = body.blocks.iter().map(|&block| (block, function.add_block())).collect();
        let end = function.add_block();
        let types = [Type::BOOL].into_iter().chain(wanted.iter().map(|&value| source.ty(value)));
        let results = types.map(|ty| function.add_param(end, ty)).collect();
        let (copies, streams, inputs) = Default::default();
        let mut copier = Copier { source, plan, needed, places, function, blocks, end, copies, streams, inputs };
        copier.copy(&wanted);
        let (function, (inputs, shapes)) = (copier.function, copier.inputs.into_iter().unzip());
        Some(Self { order: Order::of(&function), function, inputs, shapes, wanted, results })
    }

    pub fn analyse<'a>(&'a self, program: &'a Program, columns: u16) -> Analysed<'a> {
        Analysed::new(program, &self.function, &self.order, Lanes { columns, rows: 1 }, Role::Callee(&self.shapes))
    }
}

fn wanted(source: &Function, plan: &LoopPlan) -> Vec<Value> {
    let (body, variables) = (&plan.body, &plan.variables);
    let (params, nexts) = (&source[body.header()].params, body.nexts(source));
    let of_kind = |is_wanted: fn(Variable) -> bool| (0..params.len()).filter(move |&at| is_wanted(variables.kinds[at]));
    let serial_params = of_kind(|kind| kind == Variable::Serial).map(|index| params[index]);
    let mut seen: FxHashSet<Value> = serial_params.chain(variables.serial.iter().copied()).collect();
    let nexts = of_kind(|kind| !matches!(kind, Variable::Counter { .. })).map(|index| nexts[index]);
    let operands = variables.serial.iter().flat_map(|&value| source[value].args.iter().copied());
    nexts.chain(operands).filter(|&value| body.moves(value) && seen.insert(value)).collect()
}

struct Copier<'a> {
    source: &'a Function,
    plan: &'a LoopPlan,
    needed: FxHashSet<Value>,
    places: FxHashMap<Value, (usize, i64)>,
    function: Function,
    blocks: FxHashMap<Block, Block>,
    end: Block,
    copies: FxHashMap<Value, Value>,
    streams: FxHashMap<usize, Value>,
    inputs: Vec<(Input, Shape)>,
}

impl Copier<'_> {
    fn copy(&mut self, wanted: &[Value]) {
        let (source, body) = (self.source, &self.plan.body);
        let entry = self.function.entry;
        self.function[entry].terminator = Terminator::Jump(Edge::new(self.blocks[&body.header()], &[]));
        self.function[self.end].terminator = Terminator::Return(None);
        for &(block, value) in &body.moving {
            if self.needed.contains(&value) {
                let copy = self.define(block, value);
                self.copies.insert(value, copy);
            }
        }
        for &block in &body.blocks {
            let terminator = match (&source[block].terminator, self.plan.exits.by_block.get(&block)) {
                _ if block == body.latch() => {
                    let stays = self.function.constant(Type::BOOL, 0);
                    let args = [stays].into_iter().chain(wanted.iter().map(|&value| self.value(value))).collect();
                    Terminator::Jump(Edge { block: self.end, args })
                }
                (Terminator::Branch(condition, edges), Some(&exit)) => self.exit(block, *condition, edges, exit),
                (Terminator::Branch(condition, edges), None) => {
                    Terminator::Branch(self.value(*condition), edges.each_ref().map(|edge| self.edge(edge)))
                }
                (other, _) => Terminator::Jump(self.edge(&other.edges()[0])),
            };
            let copy = &mut self.function[self.blocks[&block]];
            (copy.terminator, copy.cold) = (terminator, source[block].cold);
        }
    }

    fn define(&mut self, block: Block, value: Value) -> Value {
        let (inst, own) = (&self.source[value], self.blocks[&block]);
        let variables = &self.source[self.plan.body.header()].params;
        if let Some(index) = variables.iter().position(|&param| param == value) {
            let stride = match self.plan.variables.kinds[index] {
                Variable::Counter { step } => Some(step),
                Variable::Reduction(_) | Variable::Serial => None,
            };
            return self.input(Input::Variable(index), inst.ty, stride);
        }
        if inst.op == Op::Param {
            return self.function.add_param(own, real_type(inst.ty));
        }
        let mut args: Args =
            self.places.get(&value).copied().map(|place| self.address(own, place)).into_iter().collect();
        args.extend(inst.args[args.len()..].iter().map(|&arg| self.value(arg)));
        // A partial result may overflow where the whole does not.
        let flags =
            if self.plan.variables.totalled.contains(&value) { Flags::TOTALLED } else { inst.flags & Flags::STREAMING };
        self.function.append(own, Inst { args, ty: real_type(inst.ty), flags, ..inst.clone() })
    }

    fn address(&mut self, block: Block, (index, offset): (usize, i64)) -> Value {
        let stream = &self.plan.streams[index];
        let known = self.streams.get(&index).copied();
        let start = known.unwrap_or_else(|| self.input(Input::Stream(index), stream.ty, Some(stream.address.stride)));
        self.streams.insert(index, start);
        Builder::new(&mut self.function, block).ptr_offset(start, offset)
    }

    /// `step` is what each trip adds to it.
    fn input(&mut self, input: Input, ty: Type, step: Option<i64>) -> Value {
        let in_lanes = |step: i64| Scalar::sign_extend(ty.scalar, step.wrapping_mul(self.plan.direction()) as u64);
        self.inputs.push((input, step.map_or(Shape::VARYING, |step| Shape::strided(in_lanes(step), false))));
        self.function.add_param(self.function.entry, real_type(ty))
    }

    fn value(&mut self, value: Value) -> Value {
        let Inst { op, ty, .. } = self.source[value];
        let copy = match self.copies.get(&value) {
            Some(&copy) => copy,
            None if op.is_constant() && !is_private(ty) => self.function.intern(op, ty),
            None => self.input(Input::Fixed(value), ty, Some(0)),
        };
        self.copies.insert(value, copy);
        copy
    }

    fn edge(&mut self, edge: &Edge) -> Edge {
        let pairs = self.source[edge.block].params.iter().zip(&edge.args);
        let args: Args = pairs.filter(|(param, _)| self.needed.contains(param)).map(|(_, &arg)| arg).collect();
        Edge { block: self.blocks[&edge.block], args: args.into_iter().map(|arg| self.value(arg)).collect() }
    }

    /// All lanes give up if one of them leaves.
    fn exit(&mut self, block: Block, condition: Value, edges: &[Edge; 2], exit: Exit) -> Terminator {
        let stay = self.edge(&edges[exit.stays]);
        if !exit.is_watched {
            return Terminator::Jump(stay);
        }
        let condition = self.value(condition);
        let out = &mut Builder::new(&mut self.function, self.blocks[&block]);
        let leaves = if exit.stays == 0 { out.unary(UnaryOp::Not, condition) } else { condition };
        let any = out.push(Op::AnyLane, &[leaves], Type::BOOL);
        let mut args = Args::from_slice(&[out.constant(Type::BOOL, 1)]);
        for index in 1..out.function[self.end].params.len() {
            args.push(out.function.undef(out.ty(out.function[self.end].params[index])));
        }
        Terminator::Branch(any, [Edge { block: self.end, args }, stay])
    }
}
