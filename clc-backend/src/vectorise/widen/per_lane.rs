//! Work that is done one lane at a time.

use std::mem::offset_of;

use clc_ir::{
    BinaryOp, Builder, CastOp, Comparison, Edge, EntityRef, HostCallId, Inst, Op, Scalar, Terminator, Type, UnaryOp,
    Value,
};

use super::widener::{Wide, Widener};
use crate::base::Context;

/// Combines all lanes of a vector of 2^n.
pub(crate) fn reduce(out: &mut Builder, op: BinaryOp, mut vector: Value) -> Value {
    let mut live = u64::from(out.ty(vector).lanes);
    while live > 1 {
        live /= 2;
        let lanes = live.max(4);
        let [low, high] = [0, live].map(|start| {
            let picks: Vec<u64> = (0..lanes).map(|lane| start + lane % live).collect();
            out.shuffle(vector, vector, &picks)
        });
        vector = out.binary(op, low, high);
    }
    out.extract(vector, 0)
}

impl Widener<'_, '_, '_> {
    /// Stores a vector in scratch memory of its own, and gives the address.
    pub(super) fn spill(&mut self, vector: Value) -> Value {
        let address = self.temporary(self.out.ty(vector).bytes());
        self.out.store(address, vector, 1);
        address
    }

    fn temporary(&mut self, bytes: u32) -> Value {
        let offset = self.unit.scratch.reserve(bytes as usize, 8);
        self.site.frame.scratch_at(self.out, offset)
    }

    /// The source values as operands for `for_each_lane`.
    pub(super) fn lane_operands(&mut self, values: &[Value]) -> Vec<Value> {
        values
            .iter()
            .map(|&value| if self.shape(value).is_uniform() { self.scalar(value) } else { self.vector(value) })
            .collect()
    }

    /// Runs `body` for each active lane in turn, with that lane of each vector among `operands`, and gathers its results.
    pub(super) fn for_each_lane(
        &mut self,
        operands: &[Value],
        body: impl FnOnce(&mut Self, &[Value]) -> Value,
    ) -> Wide {
        if self.width() == 1 {
            return Wide::uniform(body(self, operands));
        }
        let spills: Vec<Option<Value>> =
            operands.iter().map(|&operand| self.out.ty(operand).is_vector().then(|| self.spill(operand))).collect();
        let mask = self.mask_vector(self.mask);
        let active = self.out.push(Op::MaskBits, &[mask], Type::I64);
        let [round, done] = [(); 2].map(|()| self.out.function.add_block());
        let cold = self.out.function[self.out.block].cold;
        (self.out.function[round].cold, self.out.function[done].cold) = (cold, cold);
        self.out.jump(round, &[active]);

        self.out.block = round;
        let left = self.out.function.add_param(round, Type::I64);
        let lane = self.out.unary(UnaryOp::TrailingZeros, left);
        let mut scalars = operands.to_vec();
        for (scalar, spill) in scalars.iter_mut().zip(spills) {
            if let Some(spill) = spill {
                let ty = self.out.ty(*scalar).element();
                let address = self.element(spill, lane, ty.bytes().into());
                *scalar = self.out.load(ty, address, 1);
            }
        }
        let result = body(self, &scalars);
        let ty = self.out.ty(result);
        let results = (ty != Type::VOID).then(|| self.temporary(self.wide_type(ty).bytes()));
        if let Some(results) = results {
            let address = self.element(results, lane, ty.bytes().into());
            self.out.store(address, result, 1);
        }
        let below = self.out.binary_constant(BinaryOp::Add, left, u64::MAX);
        let rest = self.out.binary(BinaryOp::And, left, below);
        let more = self.out.compare_constant(Comparison::Ne, rest, 0);
        self.out.terminate(Terminator::Branch(more, [Edge::new(round, &[rest]), Edge::new(done, &[])]));

        self.out.block = done;
        results.map_or_else(Wide::default, |results| Wide::varying(self.out.load(self.wide_type(ty), results, 1)))
    }

    pub(super) fn host_call(&mut self, inst: &Inst, id: HostCallId) -> Wide {
        let operands = self.lane_operands(&inst.args);
        self.for_each_lane(&operands, |this, operands| {
            let count: u32 = operands.iter().map(|&operand| u32::from(this.out.ty(operand).lanes)).sum();
            let cells = this.temporary(8 * count);
            let mut next = 0;
            for &operand in operands {
                for lane in 0..this.out.ty(operand).lanes {
                    let scalar = this.out.extract(operand, lane);
                    let (cell, bits) = (this.out.ptr_offset(cells, next), this.as_cell(scalar));
                    this.out.store(cell, bits, 8);
                    next += 8;
                }
            }
            let [id, count] = [id.index() as u64, count.into()].map(|number| this.out.constant(Type::I64, number));
            this.site.frame.call(this.out, offset_of!(Context, call_host), &[id, cells, count])
        })
    }

    fn as_cell(&mut self, value: Value) -> Value {
        let bits = match self.out.ty(value).scalar {
            Scalar::Bool => value,
            scalar => self.out.cast(CastOp::Bitcast, value, Type::new(Scalar::int(scalar.bits()), 1)),
        };
        self.out.resize(bits, Scalar::I64, false)
    }
}
