//! Accesses at `i ^ distance`, the butterflies of sorting networks, transforms and reductions.
//!
//! An aligned run of indices is mapped onto another aligned run, in another order. So each register's lanes make one
//! plain access and one permutation, where they would otherwise need a gather.

use clc_ir::{BinaryOp, CastOp, Comparison, Function, Op, Scalar, Type, Value};

use super::access_groups::accessed_type;
use super::{Analysed, Lanes, Rows, Widener, lane_numbers};
use crate::shape::Shape;

const MAX_STEPS: usize = 8;

pub(crate) struct Exchange {
    index: Value,
    distance: Value,
    /// The values from the `Xor` to the pointer. Each is the last one's with a uniform value added or multiplied in.
    steps: Vec<Value>,
}

impl Exchange {
    pub fn find(analysed: &Analysed, access: Value, small_memory: bool) -> Option<Self> {
        let function: &Function = analysed.function;
        let shape = |value: Value| analysed.shapes.get(value);
        let (mut value, mut factor, mut steps) = (function[access].args[0], 1i64, Vec::new());
        while steps.len() < MAX_STEPS && small_memory && shape(value) == Shape::Varying {
            let inst = &function[value];
            steps.push(value);
            let (moving, other) = match *inst.args {
                [only] => (only, None),
                [fixed, moving] | [moving, fixed] if shape(fixed).is_uniform() => (moving, Some(fixed)),
                _ => return None,
            };
            let constant =
                other.filter(|_| moving == inst.args[0]).and_then(|other| function.as_signed_constant(other));
            match inst.op {
                Op::Binary(BinaryOp::Xor) => {
                    let fits = shape(moving).exact_stride() == Some(1) && inst.ty.bytes() >= 4;
                    steps.reverse();
                    let is_dense = factor == i64::from(accessed_type(function, access).bytes());
                    return (fits && is_dense).then_some(Self { index: moving, distance: other?, steps });
                }
                Op::Binary(BinaryOp::Mul) => factor = factor.checked_mul(constant?)?,
                Op::Binary(BinaryOp::Shl) => {
                    factor = factor.checked_mul(1 << constant.filter(|count| (0..8).contains(count))?)?
                }
                Op::PtrAdd
                | Op::Binary(BinaryOp::Add)
                | Op::Cast(CastOp::SignExtend | CastOp::ZeroExtend | CastOp::Truncate)
                    if inst.ty.bytes() >= 4 => {}
                _ => return None,
            }
            value = moving;
        }
        None
    }
}

impl Widener<'_, '_, '_> {
    /// The lanes that one register holds of an access.
    fn exchange_lanes(&self, access: Value) -> u16 {
        let bits = accessed_type(self.source, access).scalar.bits().max(32);
        self.site.lanes.columns.min((self.unit.program.target.register_bits / bits).max(4) as u16)
    }

    /// Whether the indices start at the beginning of an aligned run.
    pub(super) fn is_aligned(&mut self, access: Value, exchange: &Exchange) -> Value {
        let starts = self.wide(exchange.index).rows;
        let all =
            starts.into_iter().reduce(|a, b| self.out.binary(BinaryOp::Or, a, b)).expect("a strided value has rows");
        let within = self.out.binary_constant(BinaryOp::And, all, (self.exchange_lanes(access) - 1).into());
        self.out.compare_constant(Comparison::Eq, within, 0)
    }

    pub(super) fn exchanged(&mut self, access: Value, exchange: &Exchange) -> Option<Value> {
        let (inst, lanes, count) = (&self.source[access], self.site.lanes, self.exchange_lanes(access));
        let (starts, distance) = (self.wide(exchange.index).rows, self.scalar(exchange.distance));
        let between_runs = self.out.binary_constant(BinaryOp::And, distance, !u64::from(count - 1));
        let low = self.out.resize(distance, Scalar::I32, false);
        let (own, low) =
            (lane_numbers(self.out, Scalar::I32, Lanes { columns: count, rows: 1 }, 1), self.out.splat(low, count));
        let partners = self.out.binary(BinaryOp::Xor, own, low);
        let stored = inst.args.get(1).map(|&stored| self.vector(stored));
        let is_own = self.has_margin(self.source.ty(inst.args[0]), &starts);

        let mut loaded = Rows::new();
        for first in (0..lanes.count()).step_by(count.into()) {
            let swapped = |this: &mut Self, vector: Value| {
                let part = this.slice(vector, first, count);
                this.out.push(Op::Permute, &[part, partners], this.out.ty(part))
            };
            let row_start = starts[usize::from(first / lanes.columns) % starts.len()];
            let index = self.out.binary_constant(BinaryOp::Add, row_start, (first % lanes.columns).into());
            let index = self.out.binary(BinaryOp::Xor, index, between_runs);
            let address = self.address_of_index(exchange, index);
            let mask = self.mask.filter(|_| stored.is_some() || !is_own).map(|mask| {
                let numbers = self.out.cast(CastOp::SignExtend, mask, self.wide_type(Type::I32));
                let numbers = swapped(self, numbers);
                self.out.compare_constant(Comparison::Ne, numbers, 0)
            });
            if let Some(stored) = stored {
                let vector = swapped(self, stored);
                self.store_vector(address, vector, mask, is_own, inst.flags);
            } else {
                let vector = self.load_vector(inst.ty.with_lanes(count), address, mask, inst.flags);
                loaded.push(self.out.push(Op::Permute, &[vector, partners], self.out.ty(vector)));
            }
        }
        stored.is_none().then(|| self.out.build(&loaded))
    }

    fn address_of_index(&mut self, exchange: &Exchange, index: Value) -> Value {
        exchange.steps.windows(2).fold(index, |last, pair| {
            let inst = &self.source[pair[1]];
            let operands: Vec<Rows> = inst
                .args
                .iter()
                .map(|&arg| if arg == pair[0] { Rows::from_slice(&[last]) } else { self.wide(arg).rows })
                .collect();
            self.compute_rows(inst, &operands, inst.op == Op::PtrAdd && inst.args[1] == pair[0])[0]
        })
    }
}
