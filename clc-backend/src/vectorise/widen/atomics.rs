//! Atomic operations. A group runs on one thread, so only those on global memory need to be atomic.

use clc_ir::{AtomicOp, BinaryOp, Comparison, Op, Type, Value};

use super::reduce;
use super::widener::{Wide, Widener};
use crate::base::is_local;

impl Widener<'_, '_, '_> {
    pub(super) fn atomic(&mut self, value: Value, op: AtomicOp) -> Wide {
        let inst = &self.source[value];
        let (pointer, is_used) = (inst.args[0], self.analysed.used.contains(value));
        let is_shared = self.shape(pointer).is_uniform();
        if let Some(arithmetic) = op.arithmetic().filter(|_| is_shared && self.width() > 1) {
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
        let new = match (op.arithmetic(), operands) {
            (Some(op), _) => self.out.binary(op, old, operands[0]),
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
    fn combined_atomic(&mut self, value: Value, op: AtomicOp, apply: BinaryOp) -> Wide {
        let (inst, width) = (&self.source[value], self.width());
        let combine = if apply == BinaryOp::Sub { BinaryOp::Add } else { apply };
        let (address, (terms, neutral)) = (self.scalar(inst.args[0]), self.terms(inst.args[1], combine));
        if !self.analysed.used.contains(value) {
            let total = reduce(self.out, combine, terms);
            self.one_atomic(op, address, &[total]);
            return Wide::default();
        }
        let running = self.running_totals(combine, terms, neutral);
        let total = self.out.extract(running, width - 1);
        let old = self.one_atomic(op, address, &[total]);
        let (old, before) = (self.out.splat(old, width), self.moved_up(running, 1, neutral));
        Wide::varying(self.out.binary(apply, old, before))
    }
}
