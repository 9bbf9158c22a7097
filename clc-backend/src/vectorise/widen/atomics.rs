//! Atomic operations. A group runs on one thread, so only those on global memory need to be atomic.

use clc_ir::{AtomicOp, BinaryOp, Comparison, Op, Scalar, Type, Value};

use super::reduce;
use super::widener::{Wide, Widener};
use crate::base::is_local;

/// What an operation does to memory, and the operand that leaves it as it is.
fn arithmetic(op: AtomicOp, scalar: Scalar) -> Option<(BinaryOp, u64)> {
    let (ones, sign) = (scalar.all_ones(), 1 << (scalar.bits() - 1));
    Some(match op {
        AtomicOp::Add => (BinaryOp::Add, 0),
        AtomicOp::Sub => (BinaryOp::Sub, 0),
        AtomicOp::And => (BinaryOp::And, ones),
        AtomicOp::Or => (BinaryOp::Or, 0),
        AtomicOp::Xor => (BinaryOp::Xor, 0),
        AtomicOp::SMin => (BinaryOp::SMin, sign - 1),
        AtomicOp::SMax => (BinaryOp::SMax, sign),
        AtomicOp::UMin => (BinaryOp::UMin, ones),
        AtomicOp::UMax => (BinaryOp::UMax, 0),
        AtomicOp::Exchange | AtomicOp::CompareExchange => return None,
    })
}

impl Widener<'_, '_, '_> {
    pub(super) fn atomic(&mut self, value: Value, op: AtomicOp) -> Wide {
        let inst = &self.source[value];
        let (pointer, is_used) = (inst.args[0], self.analysed.used.contains(value));
        let is_shared = self.shape(pointer).is_uniform();
        if let Some(arithmetic) = arithmetic(op, inst.ty.scalar).filter(|_| is_shared && self.width() > 1) {
            return self.combined_atomic(value, op, arithmetic);
        }
        let mut operands = self.lane_operands(&inst.args[1..]);
        let indexed = (!is_shared).then(|| self.indexed(pointer));
        operands.insert(0, indexed.map_or_else(|| self.scalar(pointer), |indexed| indexed.indices));
        self.for_each_lane(&operands, |this, operands| {
            let address = indexed.map_or(operands[0], |at| this.element(at.base, operands[0], at.scale.into()));
            let old = this.one_atomic(op, address, &operands[1..]);
            if is_used { old } else { this.out.function.undef(Type::VOID) }
        })
    }

    fn one_atomic(&mut self, op: AtomicOp, address: Value, operands: &[Value]) -> Value {
        let ty = self.out.ty(operands[0]);
        if !is_local(self.out.ty(address)) {
            return self.out.push(Op::Atomic(op), &[&[address], operands].concat(), ty);
        }
        let old = self.out.load(ty, address, 1);
        let new = match (arithmetic(op, ty.scalar), operands) {
            (Some((op, _)), _) => self.out.binary(op, old, operands[0]),
            (None, &[expected, new]) => {
                let matches = self.out.compare(Comparison::Eq, old, expected);
                self.out.select(matches, new, old)
            }
            (None, _) => operands[0],
        };
        self.out.store(address, new, 1);
        old
    }

    /// The lanes combine their operands and change memory once. Each gets what it would have, had they gone in order.
    fn combined_atomic(&mut self, value: Value, op: AtomicOp, (apply, neutral): (BinaryOp, u64)) -> Wide {
        let (inst, width) = (&self.source[value], self.width());
        let combine = if apply == BinaryOp::Sub { BinaryOp::Add } else { apply };
        let neutral = self.out.constant(self.wide_type(inst.ty), neutral);
        let (address, operands) = (self.scalar(inst.args[0]), self.vector(inst.args[1]));
        let mut running = self.blend(self.mask, operands, |_| neutral);
        if !self.analysed.used.contains(value) {
            let total = reduce(self.out, combine, running);
            self.one_atomic(op, address, &[total]);
            return Wide::default();
        }
        let shifted = |this: &mut Self, vector: Value, by: u16| {
            let picks: Vec<u64> = (0..width).map(|lane| (width + lane - by).into()).collect();
            this.out.shuffle(neutral, vector, &picks)
        };
        for step in 0..width.ilog2() {
            let earlier = shifted(self, running, 1 << step);
            running = self.out.binary(combine, running, earlier);
        }
        let total = self.out.extract(running, width - 1);
        let old = self.one_atomic(op, address, &[total]);
        let (old, before) = (self.out.splat(old, width), shifted(self, running, 1));
        Wide::varying(self.out.binary(apply, old, before))
    }
}
