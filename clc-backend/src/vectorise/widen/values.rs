//! Arithmetic on rows and vectors, and conversion between the two.

use clc_ir::{AddressSpace, Args, BinaryOp, Builder, CastOp, Flags, Inst, Op, Scalar, Type, Value};

use super::widener::{Mask, Rows, Wide, Widener};
use crate::analysis::{Shape, VariableAddress};
use crate::base::Lanes;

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
            Op::GlobalAddress(global) => Wide::uniform(match self.unit.program.variables[&global].address {
                VariableAddress::Absolute(address) => self.out.constant(inst.ty, address),
                VariableAddress::Scratch(offset) => {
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
        match self.shape(value).stride() {
            Some(stride) => self.spread(&wide.rows, stride),
            None if self.lanes == self.site.lanes => wide.vector.expect("a value without a stride has a vector"),
            None => self.merged_rows(wide.vector.expect("a value without a stride has a vector")),
        }
    }

    /// For each column, the value that its active lanes have in common.
    fn merged_rows(&mut self, vector: Value) -> Value {
        let first = self.row_of(vector, 0);
        let Some(mask) = self.mask_of_rows else { return first };
        (1..self.site.lanes.rows.into()).fold(first, |merged, row| {
            let [is_active, own] = [mask, vector].map(|whole| self.row_of(whole, row));
            self.out.select(is_active, own, merged)
        })
    }

    /// Has `load` work on one row, in which a lane is active if any of its column is, and repeats what it gives.
    pub(super) fn once_for_all_rows(&mut self, load: impl FnOnce(&mut Self) -> Vec<Value>) -> Vec<Value> {
        let (rows, mask) = (usize::from(self.lanes.rows), self.mask);
        let any_row = mask.and_then(|mask| {
            let parts: Rows = (0..rows).map(|row| self.row_of(mask, row)).collect();
            parts.into_iter().reduce(|a, b| self.out.binary(BinaryOp::Or, a, b))
        });
        (self.lanes.rows, self.mask, self.mask_of_rows) = (1, any_row, mask);
        let loaded = load(self);
        (self.lanes, self.mask) = (self.site.lanes, mask);
        loaded.into_iter().map(|row| self.out.build(&vec![row; rows])).collect()
    }

    /// The vector whose rows start at `rows`.
    pub(super) fn spread(&mut self, rows: &[Value], stride: i64) -> Value {
        let lanes = self.lanes;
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

    /// Gives a value the form of a shape that is at least as general as its own.
    pub(super) fn convert(&mut self, value: Value, shape: Shape) -> Wide {
        if shape.is_varying() {
            return Wide::varying(self.vector(value));
        }
        let mut rows = self.wide(value).rows;
        if shape.is_per_row() && rows.len() == 1 {
            rows.resize(self.lanes.rows.into(), rows[0]);
        }
        Wide::from_rows(rows)
    }

    /// Widens a pure operation.
    pub(super) fn compute(&mut self, value: Value) -> Wide {
        let inst = &self.source[value];
        if !self.shape(value).is_varying() {
            let operands: Vec<Rows> = inst.args.iter().map(|&arg| self.wide(arg).rows).collect();
            return Wide::from_rows(self.compute_rows(inst, &operands));
        }
        let args: Args = (inst.args.iter().enumerate())
            .map(|(index, &arg)| match inst.op {
                Op::Select if index == 0 && self.shape(arg).is_uniform() => self.scalar(arg),
                _ => self.vector(arg),
            })
            .collect();
        Wide::varying(self.apply(inst.op, &args, self.wide_type(inst.ty), inst.flags))
    }

    /// Applies an operation to each row.
    pub(super) fn compute_rows(&mut self, inst: &Inst, operands: &[Rows]) -> Rows {
        let op = self.out.function.import_op(self.source, inst.op);
        // A row's first lane may be inactive, so nothing is promised of its arithmetic.
        let flags = if inst.ty.scalar.is_int() && self.width() > 1 { Flags::NONE } else { inst.flags };
        let count = operands.iter().map(Rows::len).max().unwrap_or(1);
        let args = |row: usize| operands.iter().map(|rows| rows[row % rows.len()]).collect::<Args>();
        (0..count).map(|row| self.apply(op, &args(row), inst.ty, flags)).collect()
    }

    fn apply(&mut self, op: Op, args: &[Value], ty: Type, flags: Flags) -> Value {
        match op {
            Op::Element { shift } => self.element(args[0], args[1], 1 << shift),
            _ => self.out.push_with(op, args, ty, flags),
        }
    }

    /// `base + index * scale`, with a signed index of any size.
    pub(super) fn element(&mut self, base: Value, index: Value, scale: u64) -> Value {
        let index = self.out.resize(index, Scalar::I64, true);
        let bytes = self.out.binary_constant(BinaryOp::Mul, index, scale);
        self.out.ptr_add(base, bytes)
    }

    pub(super) fn mask_vector(&mut self, mask: Mask) -> Value {
        mask.unwrap_or_else(|| self.out.constant(self.wide_type(Type::BOOL), 1))
    }

    /// The part of a vector that belongs to one row.
    pub(super) fn row_of(&mut self, vector: Value, row: usize) -> Value {
        let columns = self.lanes.columns;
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
