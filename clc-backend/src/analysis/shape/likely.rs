//! Strides that varying values usually have: a clamped index away from the edge, a remainder away from the wrap.
//!
//! These are guesses. Code that uses one tests it first, so a wrong guess costs time and nothing else.

use clc_ir::{BinaryOp, CastOp, Function, Inst, Op, SecondaryMap, Type, Value};

use super::shapes::linear;
use super::{Shape, Shapes};
use crate::analysis::Order;

/// Past this many operations, testing the result is cheaper than following the operands.
const MAX_STEPS: u8 = 24;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Likely {
    pub shape: Shape,
    pub evidence: Evidence,
    /// How many operations derive it from values that are known, or tested in every lane.
    steps: u8,
    /// It rests on a mask or shift that is chosen at run time. Those of a transform's first passes are short.
    is_doubtful: bool,
    /// It rests on a quotient or a remainder, whose rows seldom end where vectors do.
    is_divided: bool,
}

/// What shows that a guess is right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Evidence {
    /// The guesses for its operands.
    Operands,
    /// Those, and the values at both ends of each row. The first operand rises along a row and any second stays; the
    /// result either never falls, or never rises faster than its operand, so the ends tell of all between.
    Ends {
        is_signed: bool,
    },
    EveryLane,
}

pub(crate) struct LikelyStrides(SecondaryMap<Value, Option<Likely>>);

impl LikelyStrides {
    /// `columns` is the length of a row of lanes.
    pub fn of(function: &Function, order: &Order, shapes: &Shapes, columns: u16) -> Self {
        let mut this = Self(SecondaryMap::new());
        for (place, block) in order.blocks() {
            for &value in &function[block].insts {
                let inst = &function[value];
                if shapes.get(value) == Shape::VARYING && (inst.ty.scalar.is_int() || inst.ty.scalar.is_ptr()) {
                    let is_cut = matches!(inst.op, Op::Binary(BinaryOp::And | BinaryOp::LShr | BinaryOp::AShr))
                        && !function[inst.args[1]].op.is_constant();
                    let is_doubtful = is_cut || inst.args.iter().any(|&arg| this.is_doubtful(arg));
                    let divided = inst.args.iter().filter(|&&arg| this.0[arg].is_some_and(|likely| likely.is_divided));
                    let (parts, mut likely) = (divided.count(), this.guess(function, shapes, inst, columns));
                    // `y * width + x` goes on where `x` wraps. A loop pays for dividing in every lane.
                    if parts == 2 && inst.op == Op::Binary(BinaryOp::Add) && order.loops_around(place).next().is_some()
                    {
                        likely = likely.and_then(|likely| likely.shape.stride()).map(tested);
                    }
                    let is_divided = parts > 0 && likely.is_some_and(|likely| likely.evidence != Evidence::EveryLane)
                        || divides(inst.op);
                    this.0[value] = likely.map(|likely| Likely { is_doubtful, is_divided, ..likely });
                }
            }
            // A join is guessed from the first edge that brings it a stride.
            for edge in function[block].terminator.edges().iter().filter(|edge| order.place(edge.block) > place) {
                for (&param, &arg) in function[edge.block].params.iter().zip(&edge.args) {
                    let stride =
                        this.shape(shapes, arg).stride().filter(|&stride| is_telling(stride, function.ty(arg)));
                    if this.0[param].is_none() && !order.is_header(order.place(edge.block)) {
                        this.0[param] = stride.map(tested);
                    }
                }
            }
        }
        this
    }

    pub fn get(&self, value: Value) -> Option<Likely> {
        self.0[value]
    }

    pub fn is_doubtful(&self, value: Value) -> bool {
        self.0[value].is_some_and(|likely| likely.is_doubtful)
    }

    /// The shape that is known, or else the likely one.
    pub fn shape(&self, shapes: &Shapes, value: Value) -> Shape {
        let known = shapes.get(value);
        self.0[value].filter(|_| known.is_varying()).map_or(known, |likely| likely.shape)
    }

    fn guess(&self, function: &Function, shapes: &Shapes, inst: &Inst, columns: u16) -> Option<Likely> {
        let arg = |index: usize| self.shape(shapes, inst.args[index]);
        let stride = |index: usize| arg(index).stride();
        let along_rows = inst.op.is_pure()
            && !inst.args.is_empty()
            && (0..inst.args.len()).all(|index| arg(index).stride() == Some(0));
        let derived = if along_rows { Some(Shape::strided(0, true)) } else { linear(function, inst, arg) };
        let steps = inst.args.iter().filter_map(|&arg| self.0[arg]).map(|likely| likely.steps).sum::<u8>() + 1;
        if let Some(shape) = derived {
            let stride = shape.stride()?;
            return Some(if steps > MAX_STEPS {
                tested(stride)
            } else {
                Likely { shape, evidence: Evidence::Operands, steps, is_doubtful: false, is_divided: false }
            });
        }

        let either = |a: i64, b: i64| (a == b || a == 0 || b == 0).then_some(if a == 0 { b } else { a });
        // Whether a value that repeats or steps after `period` lets most rows pass undisturbed.
        let is_long = |period: Option<u64>| {
            let span = stride(0)?.unsigned_abs().checked_mul(columns.into())?;
            (stride(1)? == 0 && period.is_none_or(|period| period >= span)).then_some(())
        };
        let constant = inst.args.get(1).and_then(|&arg| function.as_constant(arg));
        let stride = match inst.op {
            Op::Binary(BinaryOp::SMin | BinaryOp::SMax | BinaryOp::UMin | BinaryOp::UMax) => {
                either(stride(0)?, stride(1)?)?
            }
            Op::Select => either(stride(1)?, stride(2)?).filter(|&stride| is_telling(stride, inst.ty))?,
            Op::Unary(clc_ir::UnaryOp::Abs) | Op::Cast(CastOp::SignExtend | CastOp::ZeroExtend) => stride(0)?,
            Op::Binary(BinaryOp::Or) => stride(0)?.checked_add(stride(1)?)?,
            Op::Binary(BinaryOp::SRem | BinaryOp::URem) => is_long(constant).and(stride(0))?,
            Op::Binary(BinaryOp::SDiv | BinaryOp::UDiv) => is_long(constant).and(Some(0))?,
            Op::Binary(BinaryOp::LShr | BinaryOp::AShr) => {
                is_long(constant.map(|count| 1 << (count % 64))).and(Some(0))?
            }
            // Division by a constant: the period is at least the lane's range over the multiplier.
            Op::Binary(BinaryOp::SMulHigh | BinaryOp::UMulHigh) => constant.and(stride(0)).and(Some(0))?,
            Op::Binary(BinaryOp::And) => match constant {
                Some(bits) if bits & 1 == 0 => is_long(Some(bits & bits.wrapping_neg())).and(Some(0))?,
                _ => is_long(constant.map(|bits| 1 << bits.trailing_ones().min(63))).and(stride(0))?,
            },
            _ => return None,
        };
        let rises = |index: usize| arg(index).stride().is_some_and(|stride| (1..1 << 16).contains(&stride));
        let rest_stays = (1..inst.args.len()).all(|index| arg(index).stride() == Some(0));
        let ends = signedness(inst.op, constant)
            .filter(|_| rises(0) && rest_stays && function.ty(inst.args[0]).bytes() >= 4 && steps <= MAX_STEPS);
        let shape = Shape::strided(stride, inst.args.iter().any(|&arg| self.shape(shapes, arg).is_per_row()));
        Some(ends.map_or(tested(stride), |is_signed| Likely {
            shape,
            evidence: Evidence::Ends { is_signed },
            steps,
            is_doubtful: false,
            is_divided: false,
        }))
    }
}

fn divides(op: Op) -> bool {
    use BinaryOp::*;
    matches!(op, Op::Binary(SDiv | UDiv | SRem | URem | SMulHigh | UMulHigh))
}

/// How an operation that `Evidence::Ends` serves reads its operands.
fn signedness(op: Op, constant: Option<u64>) -> Option<bool> {
    use BinaryOp::*;
    match op {
        Op::Binary(SMin | SMax | SRem | SDiv | AShr | SMulHigh) | Op::Cast(CastOp::SignExtend) => Some(true),
        Op::Binary(UMin | UMax | URem | UDiv | LShr | UMulHigh) | Op::Cast(CastOp::ZeroExtend) => Some(false),
        Op::Binary(And) if constant.is_some_and(|bits| bits & bits.wrapping_add(1) == 0) => Some(false),
        _ => None,
    }
}

/// A choice between numbers that stay along a row seldom stays itself, but one between buffers mostly does.
fn is_telling(stride: i64, ty: Type) -> bool {
    stride != 0 || ty.scalar.is_ptr()
}

fn tested(stride: i64) -> Likely {
    Likely {
        shape: Shape::strided(stride, true),
        evidence: Evidence::EveryLane,
        steps: 0,
        is_doubtful: false,
        is_divided: false,
    }
}
