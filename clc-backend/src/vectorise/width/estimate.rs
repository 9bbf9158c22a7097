//! The cycles that one vector of work-items takes to run a function.

use clc_ir::{BinaryOp, Block, Op, Scalar, SecondaryMap, Terminator, Type, Unroll, Value};

use super::access;
use super::prices::{self, *};
use crate::analysis::{AccessPlan, Analysed, OrderPlace, Program, Shape};
use crate::base::{Backend, Lanes, MaskForm};

/// How many rounds a loop is taken to make.
const ROUNDS: f32 = 16.0;
const LONG_ROUNDS: f32 = 64.0;
const COLD: f32 = 0.01;
/// How many decoded instructions the processor keeps.
const CACHED_INSTRUCTIONS: f32 = 3000.0;
/// How many instructions the processor looks through for independent work.
const WINDOW: f32 = 160.0;

/// The cost of a loop's body apart from the loops inside it, or of what is outside all loops.
#[derive(Clone, Copy, Default)]
struct Body {
    issue: f32,
    operations: f32,
    vector_operations: f32,
    /// The longest chain of all.
    longest: f32,
    /// The longest chain from one round to the next.
    recurrence: f32,
    /// The most registers that varying values need at once.
    pressure: f32,
}

/// When a value is ready, counted from the start of the round, and from the last round's results if it depends on them.
#[derive(Clone, Copy, Default)]
struct Ready {
    body: usize,
    in_round: f32,
    since_last: Option<f32>,
}

pub(crate) struct Estimate<'a> {
    program: &'a Program,
    accesses: &'a AccessPlan,
    analysed: &'a Analysed<'a>,
    /// For each body, as `body_of` numbers them, in 32-bit values.
    pressures: Vec<f32>,
}

impl<'a> Estimate<'a> {
    pub fn new(analysed: &'a Analysed<'a>, accesses: &'a AccessPlan) -> Self {
        let mut this = Self {
            program: analysed.program,
            accesses,
            analysed,
            pressures: vec![0.0; analysed.order.loops.len() + 1],
        };
        this.measure_pressure();
        this
    }

    /// 0 outside all loops.
    fn body_of(&self, place: OrderPlace) -> usize {
        self.analysed.order.loops_around(place).next().map_or(0, |index| index + 1)
    }

    fn is_vector(&self, value: Value) -> bool {
        self.analysed.shapes.get(value) == Shape::VARYING && self.analysed.function.ty(value).scalar != Scalar::Void
    }

    /// Walks backwards, counting the varying values that are live. Those that a loop only reads count for little: they
    /// can stay in memory at little cost.
    fn measure_pressure(&mut self) {
        let Analysed { function, order, .. } = *self.analysed;
        let in_mask_registers = self.program.target.masks == MaskForm::Registers;
        let weight = |value: Value| match function.ty(value).scalar {
            _ if function.ty(value).is_vector() => {
                (8 * function.ty(value).bytes()).div_ceil(self.program.target.register_bits) as f32
            }
            Scalar::Bool if in_mask_registers => 0.0,
            Scalar::F64 | Scalar::I64 => 2.0,
            // An address mostly lives as its 32-bit index.
            Scalar::Void | Scalar::Bool | Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::F32 | Scalar::Ptr(_) => 1.0,
        };

        let mut counted_in: SecondaryMap<Value, Option<usize>> = SecondaryMap::new();
        let mut live = vec![0.0f32; self.pressures.len()];
        let mut read_only = live.clone();
        for (place, block) in order.blocks().rev().filter(|&(_, block)| !function[block].cold) {
            let body = self.body_of(place);
            let insts = function[block].insts.iter().rev().map(|&value| (Some(value), function[value].args.to_vec()));
            let params = function[block].params.iter().map(|&param| (Some(param), Vec::new()));
            for (defined, used) in
                [(None, function[block].terminator.operands().collect())].into_iter().chain(insts).chain(params)
            {
                if let Some(defined) = defined.filter(|&defined| counted_in[defined] == Some(body)) {
                    live[body] -= weight(defined);
                }
                for value in used.into_iter().filter(|&value| self.is_vector(value)) {
                    if counted_in[value].replace(body) != Some(body) {
                        *if self.body_of(self.analysed.homes[value]) == body {
                            &mut live[body]
                        } else {
                            &mut read_only[body]
                        } += weight(value);
                    }
                }
                self.pressures[body] = self.pressures[body].max(live[body]);
            }
        }
        self.pressures.iter_mut().zip(read_only).for_each(|(pressure, read_only)| *pressure += read_only / 4.0);
    }

    /// Whether some loop changes many more values than there are registers.
    pub fn is_crowded(&self, lanes: Lanes) -> bool {
        let most = self.pressures[1..].iter().copied().fold(0.0, f32::max);
        most * self.pieces(lanes, Type::I32) > 2.0 * self.program.target.registers as f32
    }

    pub fn cycles(&self, lanes: Lanes) -> f32 {
        self.scaled(lanes, |_| 1.0)
    }

    /// `share` is given each loop's header, and gives how much of its time counts.
    pub fn scaled(&self, lanes: Lanes, share: impl Fn(Block) -> f32) -> f32 {
        let Analysed { function, order, shapes, .. } = self.analysed;
        let registers = self.program.target.registers as f32 - 3.0;
        let usual_rounds = if self.program.has_long_loops { LONG_ROUNDS } else { ROUNDS };
        let mut total = 1.5;
        for (index, body) in self.bodies(lanes).into_iter().enumerate() {
            let spilled = (1.0 - registers / body.pressure).max(0.0);
            let spills = spilled * body.vector_operations;
            let instructions = body.operations + spills;
            let uncached = (instructions / CACHED_INSTRUCTIONS - 1.0).clamp(0.0, 1.0);
            let issue =
                (body.issue + spills * Prices::of(&self.program.target).spill).max(uncached * instructions * DECODING);
            let exposed = body.longest * (body.operations / WINDOW).min(1.0);
            // Issue and latency overlap, but never perfectly.
            let latency = exposed.max(body.recurrence);
            let round = issue.max(latency) + 0.4 * issue.min(latency);
            let loops =
                index.checked_sub(1).into_iter().flat_map(|index| order.loops_around(order.loops[index].header));
            // A divergent loop goes on until its last lane is done.
            let idling = 1.0 + 0.15 * f32::from(lanes.count()).log2();
            let rounds: f32 = loops
                .take(6)
                .map(|index| match order.block(order.loops[index].header).map(|header| function[header].unroll) {
                    Some(Unroll::Leftover) => 1.0,
                    _ if shapes.divergence.is_loop(index) => usual_rounds * idling,
                    _ => usual_rounds,
                })
                .product();
            let header = index.checked_sub(1).and_then(|index| order.block(order.loops[index].header));
            total += rounds * round * header.map_or(1.0, &share);
        }
        total
    }

    fn bodies(&self, lanes: Lanes) -> Vec<Body> {
        let Analysed { function, order, shapes, .. } = self.analysed;
        let (is_wide, mask_test) = (lanes.count() > 1, Prices::of(&self.program.target).mask_test);
        let pieces = self.pieces(lanes, Type::I32);
        let mut bodies: Vec<Body> =
            self.pressures.iter().map(|pressure| Body { pressure: pressure * pieces, ..Body::default() }).collect();
        let mut ready: SecondaryMap<Value, Ready> = SecondaryMap::new();
        for (place, block) in order.blocks() {
            let (data, index) = (&function[block], self.body_of(place));
            let (body, share) = (&mut bodies[index], if data.cold { COLD } else { 1.0 });
            let after = |ready: &SecondaryMap<Value, Ready>, operands: &[Value], latency: f32| {
                let operands = || operands.iter().map(|&operand| ready[operand]).filter(|ready| ready.body == index);
                let in_round = operands().map(|ready| ready.in_round).fold(0.0, f32::max) + latency;
                let since_last = operands().filter_map(|ready| ready.since_last).reduce(f32::max);
                Ready { body: index, in_round, since_last: since_last.map(|cycles| cycles + latency) }
            };
            // Counters run ahead of the work that depends on them.
            let is_chain = |&&param: &&Value| self.is_vector(param) && self.analysed.step_of(param).is_none();
            for &param in data.params.iter().filter(|_| order.is_header(place)).filter(is_chain) {
                ready[param] = Ready { body: index, in_round: 0.0, since_last: Some(0.0) };
            }
            for &value in &data.insts {
                let ty = function.ty(value);
                let is_vector = is_wide && self.is_vector(value) || ty.is_vector();
                let operations = share * if is_vector { self.pieces(lanes, ty) } else { 1.0 };
                body.issue += share * self.issue(value, lanes);
                if is_vector {
                    body.issue += share * self.unfolded(value);
                }
                // These mostly become parts of an addressing mode.
                let is_folded =
                    !is_vector && matches!(function[value].op, Op::PtrAdd | Op::Element { .. } | Op::Cast(_));
                body.operations += if is_folded { 0.0 } else { operations };
                body.vector_operations += if is_vector { operations } else { 0.0 };
                ready[value] =
                    after(&ready, &function[value].args, share * prices::latency(&function[value], is_vector));
                body.longest = body.longest.max(ready[value].in_round);
            }
            body.issue += match data.terminator {
                Terminator::Branch(..) if !shapes.divergence.is_branch(place) => BRANCH,
                Terminator::Branch(condition, _) if is_wide && shapes.get(condition).is_per_row() => {
                    mask_test + ROW_MASK * f32::from(lanes.rows)
                }
                Terminator::Branch(..) if is_wide => mask_test + 2.0 * VECTOR * pieces,
                Terminator::Branch(..) => SCALAR_DIVERGENT_BRANCH,
                _ => 0.0,
            };
            for edge in data.terminator.edges() {
                let target = order.place(edge.block);
                if target <= place {
                    body.recurrence = after(&ready, &edge.args, 0.0).since_last.unwrap_or(0.0);
                    continue;
                }
                for (&param, &arg) in function[edge.block].params.iter().zip(&edge.args) {
                    ready[param] = after(&ready, &[param, arg], 0.0);
                    if is_wide && shapes.divergence.is_join(target) {
                        body.issue += 0.5 * VECTOR * self.pieces(lanes, function.ty(param));
                    }
                }
            }
        }
        bodies
    }

    /// What Cranelift adds to a vector operation, once for all its registers: it folds fewer operands than `x86` does.
    fn unfolded(&self, value: Value) -> f32 {
        let function = self.analysed.function;
        match function[value].op {
            _ if self.program.target.backend != Backend::Cranelift => 0.0,
            Op::Load(_) => 2.0 * SCALAR,
            Op::Binary(BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr | BinaryOp::RotateLeft)
            | Op::PtrAdd
            | Op::Element { .. } => 0.0,
            _ => VECTOR * function[value].args.iter().filter(|&&arg| function[arg].op.is_constant()).count() as f32,
        }
    }

    fn pieces(&self, lanes: Lanes, ty: Type) -> f32 {
        prices::pieces(&self.program.target, lanes, ty)
    }

    fn issue(&self, value: Value, lanes: Lanes) -> f32 {
        let inst = &self.analysed.function[value];
        let (shape, count) = (self.analysed.shapes.get(value), f32::from(lanes.count()));
        match inst.op {
            Op::Call(callee) => {
                10.0 + self.program.summaries[callee].size as f32 * VECTOR * self.pieces(lanes, Type::I32)
            }
            Op::Atomic(_) | Op::HostCall(_) => 2.0 * count + if lanes == Lanes::ONE { 0.0 } else { 8.0 },
            Op::SubGroup(_) => SHUFFLE_ROUND * count.log2() * self.pieces(lanes, inst.ty),
            Op::Load(_) | Op::Store(_) => access::issue(self.analysed, self.accesses.transfer_of(value), value, lanes),
            _ if inst.ty.is_vector() => {
                prices::issue(&self.program.target, inst, true) * self.pieces(Lanes::ONE, inst.ty)
            }
            _ if lanes == Lanes::ONE || shape != Shape::VARYING => {
                prices::issue(&self.program.target, inst, false)
                    * if shape.is_per_row() { lanes.rows.into() } else { 1.0 }
            }
            // Addresses are worked out in 32 bits, or as scalars.
            Op::PtrAdd | Op::Element { .. } => 0.0,
            _ => prices::issue(&self.program.target, inst, true) * self.pieces(lanes, inst.ty),
        }
    }
}
