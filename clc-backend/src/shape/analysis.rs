//! Classifies each value as uniform, strided or varying.
//!
//! Shapes start unknown and only ever get more general, in passes over the blocks until nothing changes. A branch on a
//! value that is not uniform makes the parameters of the blocks where its paths meet varying.

use clc_ir::{
    AddressSpace, BinaryOp, CastOp, FuncId, Function, Inst, Op, Query, Scalar, SecondaryMap, Terminator, UnaryOp, Value,
};

use super::Shape;
use super::divergence::Divergence;
use crate::flow::Order;

/// With a larger stride, a vector's addresses could span more than the 32-bit offsets allow for.
const MAX_SMALL_STRIDE: u64 = 1 << 22;

/// What the function's surroundings decide.
pub(crate) struct Given<'a> {
    /// With one lane everything is uniform.
    pub one_lane: bool,
    /// Whether a vector spans several rows of the group.
    pub rows: bool,
    /// Every object is smaller than 1 GiB.
    pub small_memory: bool,
    /// Parameters past the end are uniform.
    pub params: &'a [Shape],
    pub carried: &'a dyn Fn(u32) -> Shape,
    /// Whether a function's result follows from its arguments alone.
    pub is_pure: &'a dyn Fn(FuncId) -> bool,
}

impl Given<'_> {
    pub fn query(&self, query: Query) -> Shape {
        match query {
            _ if self.one_lane => Shape::UNIFORM,
            Query::GlobalId(0) | Query::LocalId(0) => Shape::strided(1, false),
            Query::GlobalId(_) | Query::LocalId(_) => Shape::strided(0, self.rows),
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
        if given.one_lane {
            return this;
        }
        this.shapes.resize(function.values.len());
        for (index, &param) in function.params().iter().enumerate() {
            this.shapes[param] = Some(given.params.get(index).copied().unwrap_or(Shape::UNIFORM));
        }
        while this.pass(function, order, given) {}
        this
    }

    pub fn get(&self, value: Value) -> Shape {
        self.shapes[value].unwrap_or(Shape::UNIFORM)
    }

    /// Gives whether anything changed that the pass had already gone by.
    fn pass(&mut self, function: &Function, order: &Order, given: &Given) -> bool {
        let mut again = false;
        for (place, block) in order.blocks() {
            let data = &function[block];
            for &param in &data.params {
                // A parameter that has only been given undefined values is taken as uniform from here on.
                let shape = if self.divergence.is_join(place) { Shape::Varying } else { self.get(param) };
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
        again
    }

    fn raise(&mut self, value: Value, shape: Shape) -> bool {
        let raised = Some(self.shapes[value].map_or(shape, |old| old.join(shape)));
        std::mem::replace(&mut self.shapes[value], raised) != raised
    }

    fn transfer(&self, function: &Function, inst: &Inst, given: &Given) -> Shape {
        let arg = |index: usize| self.get(inst.args[index]);
        // Where no operand changes along a row, neither does the result.
        let along_rows = inst.args.iter().fold(Shape::UNIFORM, |shape, &arg| match self.get(arg) {
            operand if operand.exact_stride() == Some(0) => shape.join(operand),
            _ => Shape::Varying,
        });
        match inst.op {
            Op::Query(query) => given.query(query),
            Op::LoadCarried(index) => match (given.carried)(index) {
                Shape::Strided { stride, per_row, .. } => Shape::strided(stride, per_row && given.rows),
                Shape::Varying => Shape::Varying,
            },
            Op::Load(_) if function.ty(inst.args[0]).space() == Some(AddressSpace::Private) => Shape::Varying,
            Op::Call(callee) if along_rows.is_uniform() && (given.is_pure)(callee) => Shape::UNIFORM,
            Op::Call(_) | Op::HostCall(_) | Op::Atomic(_) => Shape::Varying,
            _ if along_rows != Shape::Varying => along_rows,
            Op::Select if arg(0).exact_stride() == Some(0) => {
                arg(1).join(arg(2)).combine(arg(0), |stride, _| Some(stride))
            }
            _ => linear(function, inst, given.small_memory, arg).unwrap_or(Shape::Varying),
        }
    }
}

/// The shape of an operation that adds, scales or resizes its operands; `None` for any other.
pub(super) fn linear(
    function: &Function,
    inst: &Inst,
    small_memory: bool,
    arg: impl Fn(usize) -> Shape,
) -> Option<Shape> {
    let scalar = inst.ty.scalar;
    if !scalar.is_int() && !scalar.is_ptr() {
        return None;
    }
    let wrap = |stride: i64| Some(scalar.sign_extend(stride as u64));
    let scale = |shape: Shape, factor: i64| shape.combine(shape, |stride, _| wrap(stride.wrapping_mul(factor)));
    let constant = |index: usize| function.as_signed_constant(inst.args[index]);
    let resized = |low_bits_only: bool| match arg(0) {
        Shape::Strided { stride, per_row, .. } => {
            Shape::Strided { stride: scalar.sign_extend(stride as u64), per_row, low_bits_only }
        }
        Shape::Varying => Shape::Varying,
    };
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
        Op::Cast(CastOp::Truncate) => resized(false),
        Op::Cast(CastOp::SignExtend | CastOp::ZeroExtend)
            if small_memory && function.ty(inst.args[0]).scalar == Scalar::I32 =>
        {
            resized(true)
        }
        Op::Cast(CastOp::Bitcast) if !function.ty(inst.args[0]).scalar.is_float() && !arg(0).is_low_bits_only() => {
            arg(0)
        }
        Op::PtrAdd => {
            let offset = match arg(1) {
                Shape::Strided { stride, per_row, low_bits_only: true }
                    if stride.unsigned_abs() <= MAX_SMALL_STRIDE =>
                {
                    Shape::strided(stride, per_row)
                }
                Shape::Strided { low_bits_only: true, .. } => Shape::Varying,
                shape => shape,
            };
            arg(0).combine(offset, |a, b| Some(a.wrapping_add(b)))
        }
        _ => return None,
    })
}
