//! Puts vector loops between a loop and its preheader.

use clc_ir::{Args, BinaryOp, Block, Builder, Comparison, Edge, Function, Inst, Scalar, Terminator, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::{LoopPlan, Variable};
use super::entry::{Entry, advance};
use super::trip::{Input, Trip};
use crate::base::{Frame, Lanes};
use crate::vectorise::widen::{Ids, Site, Unit, Wide, reduce, widen_for};

/// The real addresses that the code of one work-item does not otherwise have.
#[derive(Clone, Copy)]
pub(super) struct Memory {
    pub scratch: Value,
    pub private: Value,
}

/// How far the loop has come.
#[derive(Clone)]
struct Progress {
    trips: Value,
    /// One for each variable. Counters stay as they were in the first trip.
    values: Args,
}

impl Progress {
    fn edge(&self, block: Block) -> Edge {
        Edge { block, args: [self.trips].into_iter().chain(self.values.iter().copied()).collect() }
    }

    /// A new block that takes the like.
    fn receive(&self, function: &mut Function) -> (Block, Self) {
        let block = function.add_block();
        let mut param = |like: Value| function.add_param(block, function.ty(like));
        (block, Self { trips: param(self.trips), values: self.values.iter().map(|&value| param(value)).collect() })
    }
}

/// `widths` are the lanes of each vector loop, from the widest.
pub(super) fn emit(
    function: &mut Function,
    unit: &mut Unit,
    memory: Memory,
    plan: &LoopPlan,
    trip: &Trip,
    widths: &[u16],
) {
    let body = &plan.body;
    let fixed: FxHashSet<Value> = body.fixed.iter().copied().collect();
    body.blocks.iter().for_each(|&block| function[block].insts.retain(|value| !fixed.contains(value)));
    function[body.preheader].insts.extend(&body.fixed);

    let top = function.add_block();
    let params = function[body.header()].params.clone();
    let starts: Args = params.iter().map(|&param| function.add_param(top, function.ty(param))).collect();
    function[body.preheader].terminator.edges_mut()[0].block = top;
    let out = &mut Builder::new(function, top);
    let entry = Entry::new(out, plan, &starts, memory.private);
    let trips = entry.trips(out);
    let mut progress = Progress { trips: out.constant(Type::I64, 0), values: starts };
    let (scalar, reached) = progress.receive(out.function);
    let narrowest = out.constant(Type::I64, widths[widths.len() - 1].into());
    let is_long = out.compare(Comparison::ULe, narrowest, trips);
    go_on_if(out, is_long, progress.edge(scalar));
    let is_safe = entry.is_safe(out, trips, widths[0]);
    go_on_if(out, is_safe, progress.edge(scalar));
    for &lanes in widths {
        progress = VectorLoop { unit, memory, plan, trip, entry: &entry, lanes }.emit(out, &progress, trips);
    }
    out.terminate(Terminator::Jump(progress.edge(scalar)));

    out.block = scalar;
    let mut args = reached.values;
    for (value, kind) in args.iter_mut().zip(&plan.variables.kinds) {
        if let Variable::Counter { step } = *kind {
            *value = advance(out, *value, reached.trips, step);
        }
    }
    if !plan.ahead_of_exits.is_empty() {
        let rest = out.binary(BinaryOp::Sub, trips, reached.trips);
        args.push(out.binary_constant(BinaryOp::UMax, rest, 1));
        resume(out.function, plan, top);
    }
    out.jump(body.header(), &args);
}

/// Gives the scalar loop a count of trips, after which it has reached a new page and goes back to `top`.
fn resume(function: &mut Function, plan: &LoopPlan, top: Block) {
    let (header, nexts) = (plan.body.header(), plan.body.nexts(function).clone());
    let left = function.add_param(header, Type::I64);
    let out = &mut Builder::new(function, plan.body.latch());
    let left = out.binary_constant(BinaryOp::Sub, left, 1);
    let stays = out.compare_constant(Comparison::Ne, left, 0);
    let round = Edge { block: header, args: nexts.iter().copied().chain([left]).collect() };
    out.terminate(Terminator::Branch(stays, [round, Edge { block: top, args: nexts }]));
}

fn go_on_if(out: &mut Builder, condition: Value, otherwise: Edge) {
    let next = out.function.add_block();
    out.terminate(Terminator::Branch(condition, [Edge::new(next, &[]), otherwise]));
    out.block = next;
}

struct VectorLoop<'a, 'p> {
    unit: &'a mut Unit<'p>,
    memory: Memory,
    plan: &'a LoopPlan,
    trip: &'a Trip,
    entry: &'a Entry<'a>,
    lanes: u16,
}

impl VectorLoop<'_, '_> {
    /// Goes on from `before` for as many whole vectors as there are in `trips`.
    fn emit(&mut self, out: &mut Builder, before: &Progress, trips: Value) -> Progress {
        let (direction, lanes) = (self.plan.direction(), u64::from(self.lanes));
        let (after, progress) = before.receive(out.function);
        // Each loop's lanes divide those of the loop before.
        let end = out.binary_constant(BinaryOp::And, trips, !(lanes - 1));
        let has_room = out.compare(Comparison::ULt, before.trips, end);
        go_on_if(out, has_room, before.edge(after));

        // Within the loop, trips count in the lanes' direction.
        let [begin, end] = [before.trips, end].map(|trips| out.binary_constant(BinaryOp::Mul, trips, direction as u64));
        let kinds = || self.plan.variables.kinds.iter();
        let values = before.values.iter().zip(kinds()).map(|(&value, kind)| match *kind {
            Variable::Reduction(op) => self.partial_results(out, op, value),
            Variable::Counter { .. } | Variable::Serial => value,
        });
        let first = Progress { trips: begin, values: values.collect() };
        let [(header, own), (done, last)] = [(); 2].map(|()| first.receive(out.function));
        out.terminate(Terminator::Jump(first.edge(header)));

        out.block = header;
        let results = self.widen(out, &own);
        let leaves = out.extract(results[0], 0);
        let stays = out.unary(clc_ir::UnaryOp::Not, leaves);
        go_on_if(out, stays, own.edge(done));
        let vectors = self.trip.wanted.iter().copied().zip(results[1..].iter().copied()).collect();
        let values = self.next_values(out, &own.values, &vectors);
        let trips = out.binary_constant(BinaryOp::Add, own.trips, lanes.wrapping_mul(direction as u64));
        let (next, goes_on) = (Progress { trips, values }, out.compare(Comparison::Ne, trips, end));
        out.terminate(Terminator::Branch(goes_on, [next.edge(header), next.edge(done)]));

        out.block = done;
        let trips = out.binary_constant(BinaryOp::Mul, last.trips, direction as u64);
        let kinds = &self.plan.variables.kinds;
        let values = last.values.iter().zip(&before.values).zip(kinds).map(|((&value, &before), kind)| match *kind {
            Variable::Reduction(op) => {
                let all = combine_lanes(out, op, value);
                out.binary(op, before, all)
            }
            Variable::Counter { .. } | Variable::Serial => value,
        });
        let reached = Progress { trips, values: values.collect() };
        out.terminate(Terminator::Jump(reached.edge(after)));
        out.block = after;
        progress
    }

    /// What the lanes of a reduction start from, so that they can all be combined with `start` in the end.
    fn partial_results(&self, out: &mut Builder, op: BinaryOp, start: Value) -> Value {
        let each = match op {
            BinaryOp::Add | BinaryOp::Xor => out.constant(out.ty(start), 0),
            BinaryOp::Mul => out.constant(out.ty(start), 1),
            BinaryOp::FAdd => out.function.float_constant(out.ty(start), -0.0),
            BinaryOp::FMul => out.function.float_constant(out.ty(start), 1.0),
            _ => start,
        };
        out.splat(each, self.lanes)
    }

    fn widen(&mut self, out: &mut Builder, own: &Progress) -> Vec<Value> {
        let (plan, direction) = (self.plan, self.plan.direction());
        let behind = if plan.is_reversed { i64::from(self.lanes) - 1 } else { 0 };
        let in_first_lane = |out: &mut Builder, start: Value, step: i64| {
            let behind = out.constant(Type::I64, behind as u64);
            let start = advance(out, start, behind, step);
            Wide::uniform(advance(out, start, own.trips, step.wrapping_mul(direction)))
        };
        let params = self.trip.inputs.iter().map(|&input| match input {
            Input::Fixed(value) => Wide::uniform(self.entry.real(out, value)),
            Input::Stream(index) => in_first_lane(out, self.entry.addresses[index], plan.streams[index].address.stride),
            Input::Variable(index) => match plan.variables.kinds[index] {
                Variable::Counter { step } => {
                    let start = self.entry.real(out, own.values[index]);
                    in_first_lane(out, start, step)
                }
                Variable::Reduction(_) | Variable::Serial => Wide::varying(own.values[index]),
            },
        });
        let params: Vec<Wide> = params.collect();
        // A trip asks nothing of the launch, and has no calls, barriers or private pointers.
        let [context, item] = [Frame::CONTEXT, Type::I64].map(|ty| out.function.undef(ty));
        let site = Site {
            frame: Frame { context, scratch: self.memory.scratch },
            lanes: Lanes { columns: self.lanes, rows: 1 },
            mask: None,
            ids: Ids::default(),
            private_memory: self.memory.private,
            item,
            params: &params,
            carried: &FxHashMap::default(),
        };
        widen_for(out, self.unit, &self.trip.analyse(self.unit.program, self.lanes), &site, &self.trip.results)
    }

    /// The variables after a vector's trips. `vectors` has what the trip was wanted for.
    fn next_values(&self, out: &mut Builder, values: &Args, vectors: &FxHashMap<Value, Value>) -> Args {
        let (body, variables) = (&self.plan.body, &self.plan.variables);
        let (params, nexts) = (out.function[body.header()].params.clone(), body.nexts(out.function).clone());
        let serial: Vec<usize> =
            (0..values.len()).filter(|&index| variables.kinds[index] == Variable::Serial).collect();
        let mut values = values.clone();
        for trip in 0..if serial.is_empty() { 0 } else { self.lanes } {
            let lane = if self.plan.is_reversed { self.lanes - 1 - trip } else { trip };
            let mut copies: FxHashMap<Value, Value> =
                serial.iter().map(|&index| (params[index], values[index])).collect();
            let copy = |out: &mut Builder, copies: &FxHashMap<Value, Value>, value: Value| match vectors.get(&value) {
                Some(&vector) => out.extract(vector, lane),
                None => copies.get(&value).copied().unwrap_or(value),
            };
            for &value in &variables.serial {
                let inst = out.function[value].clone();
                let args = inst.args.iter().map(|&arg| copy(out, &copies, arg)).collect();
                copies.insert(value, out.function.append(out.block, Inst { args, ..inst }));
            }
            serial.iter().for_each(|&index| values[index] = copy(out, &copies, nexts[index]));
        }
        for (index, kind) in variables.kinds.iter().enumerate() {
            if let Variable::Reduction(_) = kind {
                values[index] = vectors[&nexts[index]];
            }
        }
        values
    }
}

fn combine_lanes(out: &mut Builder, op: BinaryOp, vector: Value) -> Value {
    let scalar = out.ty(vector).scalar;
    let is_signed = matches!(op, BinaryOp::SMin | BinaryOp::SMax);
    let words = if scalar.bits() < 32 { out.resize(vector, Scalar::I32, is_signed) } else { vector };
    let all = reduce(out, op, words);
    if scalar == Scalar::Bool {
        out.compare_constant(Comparison::Ne, all, 0)
    } else {
        out.resize(all, scalar, is_signed)
    }
}
