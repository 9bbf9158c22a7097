//! Arithmetic on rows and vectors, and conversion between the two.

use clc_ir::{AddressSpace, Args, BinaryOp, Builder, CastOp, Inst, Op, Scalar, Type, Value};

use super::{Lanes, Mask, Rows, Wide, Widener};
use crate::prepare::Address;
use crate::shape::Shape;

/// A constant vector that holds each lane's column times `stride`.
pub(crate) fn lane_numbers(out: &mut Builder, scalar: Scalar, lanes: Lanes, stride: i64) -> Value {
    let numbers: Vec<u64> =
        (0..lanes.count()).map(|lane| stride.wrapping_mul((lane % lanes.columns).into()) as u64).collect();
    out.function.constant_lanes(scalar, &numbers)
}

impl Widener<'_, '_, '_> {
    pub(super) fn wide(&mut self, value: Value) -> Wide {
        let inst = &self.source[value];
        match inst.op {
            Op::GlobalAddress(global) => Wide::uniform(match self.unit.program.variables[global].address {
                Address::Absolute(address) => self.out.constant(inst.ty, address),
                Address::Scratch(offset) => {
                    let scratch =
                        self.out.cast(CastOp::Bitcast, self.site.frame.scratch, Type::ptr(AddressSpace::Local));
                    self.out.ptr_offset(scratch, offset as i64)
                }
            }),
            op if op.is_constant() => {
                let op = self.out.function.import_op(self.source, op);
                Wide::uniform(self.out.function.intern(op, inst.ty))
            }
            _ => self.values[value].clone(),
        }
    }

    /// The value of a uniform operand.
    pub(super) fn scalar(&mut self, value: Value) -> Value {
        self.wide(value).rows[0]
    }

    pub(super) fn vector(&mut self, value: Value) -> Value {
        let wide = self.wide(value);
        match self.shape(value).exact_stride() {
            Some(stride) => self.spread(&wide.rows, stride),
            None => wide.vector.expect("a value without an exact stride has a vector"),
        }
    }

    /// The vector whose rows start at `rows`.
    pub(super) fn spread(&mut self, rows: &[Value], stride: i64) -> Value {
        let lanes = self.site.lanes;
        let starts = match *rows {
            [start] => self.out.splat(start, lanes.count()),
            _ => {
                let parts: Rows = rows.iter().map(|&start| self.out.splat(start, lanes.columns)).collect();
                self.out.build(&parts)
            }
        };
        match self.out.ty(starts).scalar {
            _ if stride == 0 => starts,
            Scalar::Ptr(_) => {
                let steps = lane_numbers(self.out, Scalar::I64, lanes, stride);
                self.out.ptr_add(starts, steps)
            }
            scalar => {
                let steps = lane_numbers(self.out, scalar, lanes, stride);
                self.out.binary(BinaryOp::Add, starts, steps)
            }
        }
    }

    /// Gives a value the forms of a shape that is at least as general as its own.
    pub(super) fn convert(&mut self, value: Value, shape: Shape) -> Wide {
        let mut rows = if shape == Shape::Varying { Rows::new() } else { self.wide(value).rows };
        if shape.is_per_row() && rows.len() == 1 {
            rows.resize(self.site.lanes.rows.into(), rows[0]);
        }
        Wide { rows, vector: shape.exact_stride().is_none().then(|| self.vector(value)) }
    }

    /// Widens a pure operation.
    pub(super) fn compute(&mut self, value: Value) -> Wide {
        let inst = &self.source[value];
        let shape = self.shape(value);
        let mut wide = Wide::default();
        if shape != Shape::Varying {
            let operands: Vec<Rows> = inst.args.iter().map(|&arg| self.wide(arg).rows).collect();
            let low_offset = inst.op == Op::PtrAdd && self.shape(inst.args[1]).is_low_bits_only();
            wide.rows = self.compute_rows(inst, &operands, low_offset);
        }
        if shape.exact_stride().is_none() {
            let args: Args = (inst.args.iter().enumerate())
                .map(|(index, &arg)| match inst.op {
                    Op::Select if index == 0 && self.shape(arg).is_uniform() => self.scalar(arg),
                    _ => self.vector(arg),
                })
                .collect();
            wide.vector = Some(self.out.push_with(inst.op, &args, self.wide_type(inst.ty), inst.flags));
        }
        wide
    }

    /// Applies an operation to each row. With `low_offset` it is a `PtrAdd` whose offset is right in its low 32 bits.
    pub(super) fn compute_rows(&mut self, inst: &Inst, operands: &[Rows], low_offset: bool) -> Rows {
        let op = self.out.function.import_op(self.source, inst.op);
        let count = operands.iter().map(Rows::len).max().unwrap_or(1);
        (0..count)
            .map(|row| {
                let mut args: Args = operands.iter().map(|rows| rows[row % rows.len()]).collect();
                if low_offset {
                    let low = self.out.resize(args[1], Scalar::I32, true);
                    args[1] = self.out.resize(low, Scalar::I64, true);
                }
                // A row's first lane may be inactive, so nothing is promised of its arithmetic.
                let is_speculative = inst.ty.scalar.is_int() && self.width() > 1;
                self.out.push_with(op, &args, inst.ty, if is_speculative { clc_ir::Flags::NONE } else { inst.flags })
            })
            .collect()
    }

    pub(super) fn mask_vector(&mut self, mask: Mask) -> Value {
        mask.unwrap_or_else(|| self.out.constant(self.wide_type(Type::BOOL), 1))
    }

    /// The part of a vector that belongs to one row.
    pub(super) fn row_of(&mut self, vector: Value, row: usize) -> Value {
        let columns = self.site.lanes.columns;
        self.slice(vector, row as u16 * columns, columns)
    }

    pub(super) fn slice(&mut self, vector: Value, start: u16, lanes: u16) -> Value {
        if lanes == self.out.ty(vector).lanes {
            return vector;
        }
        let picks: Vec<u64> = (start..start + lanes).map(u64::from).collect();
        self.out.shuffle(vector, vector, &picks)
    }

    /// Keeps `old` in the inactive lanes.
    pub(super) fn blend(&mut self, mask: Mask, new: Value, old: impl FnOnce(&mut Builder) -> Value) -> Value {
        let Some(mask) = mask else { return new };
        let old = old(self.out);
        self.out.select(mask, new, old)
    }

    pub(super) fn any(&mut self, mask: Value) -> Value {
        self.out.push(Op::AnyLane, &[mask], Type::BOOL)
    }

    pub(super) fn all(&mut self, mask: Value) -> Value {
        self.out.push(Op::AllLanes, &[mask], Type::BOOL)
    }

    /// Runs `usual` where `condition` holds and `other` where not. Both give values of the same types.
    pub(super) fn either(
        &mut self,
        condition: Value,
        other_is_cold: bool,
        usual: impl FnOnce(&mut Self) -> Vec<Value>,
        other: impl FnOnce(&mut Self) -> Vec<Value>,
    ) -> Vec<Value> {
        let [usual_block, other_block, join] = [(); 3].map(|()| self.out.function.add_block());
        let cold = self.out.function[self.out.block].cold;
        self.out.function[usual_block].cold = cold;
        self.out.function[other_block].cold = cold || other_is_cold;
        self.out.function[join].cold = cold;
        self.out.branch(condition, usual_block, other_block);
        self.out.block = usual_block;
        let results = usual(self);
        self.out.jump(join, &results);
        self.out.block = other_block;
        let results = other(self);
        self.out.jump(join, &results);
        self.out.block = join;
        results.iter().map(|&result| self.out.function.add_param(join, self.out.function.ty(result))).collect()
    }
}
