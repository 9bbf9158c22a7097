//! Accesses at `i ^ distance`.
//!
//! An aligned run of indices is mapped onto another aligned run, in another order. So each register's lanes make one
//! plain access and one permutation, where they would otherwise need a gather.

use clc_ir::{BinaryOp, CastOp, Comparison, Op, Scalar, Type, Value};

use super::lane_numbers;
use super::widener::{Rows, Widener};
use crate::analysis::Exchange;
use crate::base::{Lanes, accessed_type};

impl Widener<'_, '_, '_> {
    /// The lanes that one register holds of an access.
    fn exchange_lanes(&self, access: Value) -> u16 {
        let bits = accessed_type(self.source, access).scalar.bits().max(32);
        self.lanes.columns.min((self.unit.program.target.register_bits / bits).max(4) as u16)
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
        let (inst, lanes, count) = (&self.source[access], self.lanes, self.exchange_lanes(access));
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
            let address = self.address_of_index(access, exchange, index);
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

    fn address_of_index(&mut self, access: Value, exchange: &Exchange, index: Value) -> Value {
        let others = exchange.rest.terms.iter().map(|&(term, factor)| (self.scalar(term), factor));
        let terms =
            others.collect::<Vec<_>>().into_iter().chain([(index, accessed_type(self.source, access).bytes().into())]);
        let offset = self.add_up(terms.collect(), Type::I32, exchange.rest.constant);
        let anchor = self.scalar(exchange.anchor);
        self.element(anchor, offset, 1)
    }
}
