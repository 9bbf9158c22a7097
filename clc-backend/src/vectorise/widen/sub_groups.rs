//! Operations among the work-items of a sub-group, which are the lanes of one vector.

use clc_ir::{BinaryOp, Comparison, Op, Query, SubGroupOp, Type, Value};

use super::reduce;
use super::widener::{Wide, Widener};

impl Widener<'_, '_, '_> {
    pub(super) fn sub_group_id(&mut self, query: Query) -> Wide {
        Wide::uniform(match query {
            Query::SubGroupId => self.out.binary_constant(BinaryOp::LShr, self.site.item, self.width().ilog2().into()),
            _ => self.out.constant(Type::I64, 0),
        })
    }

    pub(super) fn sub_group(&mut self, value: Value, op: SubGroupOp) -> Wide {
        let (inst, width) = (&self.source[value], self.width());
        let result = match op {
            // The lanes' accesses are made in the order of the code.
            SubGroupOp::Barrier | SubGroupOp::Pause => return Wide::default(),
            SubGroupOp::Shuffle => {
                let (values, lane) = (self.vector(inst.args[0]), inst.args[1]);
                let lanes = if self.shape(value).is_varying() { self.vector(lane) } else { self.scalar(lane) };
                self.out.push(Op::Permute, &[values, lanes], inst.ty.with_lanes(self.out.ty(lanes).lanes))
            }
            SubGroupOp::Ballot => {
                let (votes, active) = (self.vector(inst.args[0]), self.mask_vector(self.mask));
                let votes = self.out.binary(BinaryOp::And, votes, active);
                self.out.push(Op::MaskBits, &[votes], Type::I64)
            }
            SubGroupOp::Reduce(op) => {
                let (terms, _) = self.terms(inst.args[0], op);
                reduce(self.out, op, terms)
            }
            SubGroupOp::Cluster(op) => {
                let (terms, size) = (self.terms(inst.args[0], op).0, self.vector(inst.args[1]));
                (0..width.ilog2()).fold(terms, |sums, step| {
                    let picks = Vec::from_iter((0..width).map(|lane| u64::from(lane ^ 1 << step)));
                    let others = self.out.shuffle(sums, sums, &picks);
                    let (joined, is_whole) = (
                        self.out.binary(op, sums, others),
                        self.out.compare_constant(Comparison::ULe, size, 1 << step),
                    );
                    self.out.select(is_whole, sums, joined)
                })
            }
            SubGroupOp::Inclusive(op) => {
                let (terms, neutral) = self.terms(inst.args[0], op);
                self.running_totals(op, terms, neutral)
            }
            SubGroupOp::Exclusive(op) => {
                let (terms, neutral) = self.terms(inst.args[0], op);
                let totals = self.running_totals(op, terms, neutral);
                // The sum of nothing is +0.
                let first = if op == BinaryOp::FAdd { self.out.constant(self.out.ty(terms), 0) } else { neutral };
                self.moved_up(totals, 1, first)
            }
        };
        if self.out.ty(result).is_vector() { Wide::varying(result) } else { Wide::uniform(result) }
    }

    /// An operand's lanes, with the operation's neutral value in the inactive ones, and a vector of that.
    pub(super) fn terms(&mut self, operand: Value, op: BinaryOp) -> (Value, Value) {
        let vector = self.vector(operand);
        let ty = self.out.ty(vector);
        let neutral = self.out.constant(ty, op.neutral(ty.scalar).expect("a reduction has a neutral value"));
        (self.blend(self.mask, vector, |_| neutral), neutral)
    }

    /// Each lane combined with all those below it.
    pub(super) fn running_totals(&mut self, op: BinaryOp, terms: Value, neutral: Value) -> Value {
        (0..self.width().ilog2()).fold(terms, |totals, step| {
            let earlier = self.moved_up(totals, 1 << step, neutral);
            self.out.binary(op, totals, earlier)
        })
    }

    pub(super) fn moved_up(&mut self, vector: Value, by: u16, filling: Value) -> Value {
        let picks = Vec::from_iter((0..self.width()).map(|lane| u64::from(self.width() + lane - by)));
        self.out.shuffle(filling, vector, &picks)
    }
}
