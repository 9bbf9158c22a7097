//! Classifies each value as uniform, strided or varying.
//!
//! Shapes start unknown and only ever get more general, in passes over the blocks until nothing changes. A branch on a
//! value that is not uniform makes the parameters of the blocks where its paths meet varying.

use clc_ir::{
    BinaryOp, CastOp, FuncId, Function, Inst, Op, Query, SecondaryMap, SubGroupOp, Terminator, UnaryOp, Value,
};

use super::Shape;
use super::divergence::Divergence;
use crate::analysis::Order;
use crate::base::{Lanes, is_real_address};

/// An active lane's `Op::Element` lies near its anchor. With strides up to this, so do its neighbours', and none wraps.
const MAX_ANCHORED_STRIDE: u64 = 1 << 22;
/// A long row of loop parameters that hand a value on would take a pass each. After this many, they are all varying.
const MAX_PASSES: usize = 16;

/// What the function's surroundings decide.
pub(crate) struct Given<'a> {
    pub lanes: Lanes,
    /// Parameters past the end are uniform.
    pub params: &'a [Shape],
    pub carried: &'a dyn Fn(u32) -> Shape,
    /// Whether a function's result follows from its arguments alone.
    pub is_uniform: &'a dyn Fn(FuncId) -> bool,
}

impl Given<'_> {
    fn query(&self, query: Query) -> Shape {
        match query {
            Query::GlobalId(0) | Query::LocalId(0) | Query::SubGroupLocalId => {
                Shape::strided((self.lanes.columns > 1).into(), false)
            }
            Query::GlobalId(_) | Query::LocalId(_) | Query::SubGroupId => Shape::strided(0, self.lanes.rows > 1),
            Query::PrivateMemory => Shape::VARYING,
            _ => Shape::UNIFORM,
        }
    }
}

pub(crate) struct Shapes {
    shapes: SecondaryMap<Value, Option<Shape>>,
    pub divergence: Divergence,
}

impl Shapes {
    pub fn of(function: &Function, order: &Order, given: &Given) -> Self {
        let mut this = Self { shapes: SecondaryMap::new(), divergence: Divergence::new(order) };
        // With one lane everything is uniform.
        if given.lanes == Lanes::ONE {
            return this;
        }
        this.shapes.resize(function.values.len());
        for (index, &param) in function.params().iter().enumerate() {
            this.shapes[param] = Some(given.params.get(index).copied().unwrap_or(Shape::UNIFORM));
        }
        let mut passes = 0;
        while this.pass(function, order, given, passes >= MAX_PASSES) {
            passes += 1;
        }
        this
    }

    pub fn get(&self, value: Value) -> Shape {
        self.shapes[value].unwrap_or(Shape::UNIFORM)
    }

    /// Gives whether anything changed that the pass had already gone by.
    fn pass(&mut self, function: &Function, order: &Order, given: &Given, gives_up: bool) -> bool {
        let (mut again, was_tangled) = (false, self.divergence.is_tangled());
        for (place, block) in order.blocks() {
            let data = &function[block];
            for &param in &data.params {
                // A parameter that has only been given undefined values is taken as uniform from here on.
                let is_varying = self.divergence.is_join(place) || gives_up && order.is_header(place);
                let shape = if is_varying { Shape::VARYING } else { self.get(param) };
                self.raise(param, shape);
            }
            for &value in &data.insts {
                let shape = self.transfer(function, &function[value], given);
                self.raise(value, shape);
            }
            if let Terminator::Branch(condition, _) = data.terminator
                && !self.get(condition).is_uniform()
            {
                self.divergence.add_branch(function, order, place);
            }
            for edge in data.terminator.edges() {
                for (&param, &arg) in function[edge.block].params.iter().zip(&edge.args) {
                    if function[arg].op != Op::Undef {
                        again |= self.raise(param, self.get(arg)) && order.place(edge.block) <= place;
                    }
                }
            }
        }
        again || self.divergence.is_tangled() != was_tangled
    }

    fn raise(&mut self, value: Value, shape: Shape) -> bool {
        let raised = Some(self.shapes[value].map_or(shape, |old| old.join(shape)));
        std::mem::replace(&mut self.shapes[value], raised) != raised
    }

    fn transfer(&self, function: &Function, inst: &Inst, given: &Given) -> Shape {
        let arg = |index: usize| self.get(inst.args[index]);
        // Where no operand changes along a row, neither does the result.
        let along_rows = inst.args.iter().fold(Shape::UNIFORM, |shape, &arg| match self.get(arg) {
            operand if operand.stride() == Some(0) => shape.join(operand),
            _ => Shape::VARYING,
        });
        match inst.op {
            Op::Query(query) => given.query(query),
            Op::AnyLane => Shape::UNIFORM,
            // A vector of one row is one sub-group.
            Op::SubGroup(SubGroupOp::Ballot | SubGroupOp::Reduce(_)) => given.query(Query::SubGroupId),
            Op::SubGroup(SubGroupOp::Shuffle) if arg(1).stride() == Some(0) => given.query(Query::SubGroupId),
            Op::SubGroup(_) => Shape::VARYING,
            Op::LoadCarried(index) => {
                let shape = (given.carried)(index);
                let per_row = shape.is_per_row() && given.lanes.rows > 1;
                shape.stride().map_or(Shape::VARYING, |stride| Shape::strided(stride, per_row))
            }
            Op::Load(_) if !is_real_address(function.ty(inst.args[0])) => Shape::VARYING,
            Op::Call(callee) if along_rows.is_uniform() && (given.is_uniform)(callee) => Shape::UNIFORM,
            Op::Call(_) | Op::HostCall(_) | Op::Atomic(_) => Shape::VARYING,
            _ if along_rows != Shape::VARYING => along_rows,
            Op::Select if arg(0).stride() == Some(0) => arg(1).join(arg(2)).combine(arg(0), |stride, _| Some(stride)),
            _ => linear(function, inst, arg).unwrap_or(Shape::VARYING),
        }
    }
}

/// The shape of an operation that adds, scales or resizes its operands; `None` for any other.
pub(super) fn linear(function: &Function, inst: &Inst, arg: impl Fn(usize) -> Shape) -> Option<Shape> {
    let scalar = inst.ty.scalar;
    if !scalar.is_int() && !scalar.is_ptr() {
        return None;
    }
    let wrap = |stride: i64| Some(scalar.sign_extend(stride as u64));
    let scale = |shape: Shape, factor: i64| shape.combine(shape, |stride, _| wrap(stride.wrapping_mul(factor)));
    let constant = |index: usize| function.as_signed_constant(inst.args[index]);
    Some(match inst.op {
        Op::Binary(BinaryOp::Add) => arg(0).combine(arg(1), |a, b| wrap(a.wrapping_add(b))),
        Op::Binary(BinaryOp::Sub) => arg(0).combine(arg(1), |a, b| wrap(a.wrapping_sub(b))),
        Op::Binary(BinaryOp::Mul) => match (constant(0), constant(1)) {
            (_, Some(factor)) => scale(arg(0), factor),
            (Some(factor), _) => scale(arg(1), factor),
            _ => return None,
        },
        Op::Binary(BinaryOp::Shl) => scale(arg(0), 1 << (constant(1)? as u32 % scalar.bits())),
        Op::Unary(UnaryOp::Neg | UnaryOp::Not) => scale(arg(0), -1),
        Op::Cast(CastOp::Truncate) => scale(arg(0), 1),
        Op::Cast(CastOp::Bitcast) if !function.ty(inst.args[0]).scalar.is_float() => arg(0),
        Op::PtrAdd => arg(0).combine(arg(1), |a, b| Some(a.wrapping_add(b))),
        Op::Element { shift } => arg(0).combine(arg(1), |anchor, index| {
            Some(index << shift).filter(|bytes| anchor == 0 && bytes.unsigned_abs() <= MAX_ANCHORED_STRIDE)
        }),
        _ => return None,
    })
}
