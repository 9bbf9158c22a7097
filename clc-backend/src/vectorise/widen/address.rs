//! The addresses of a vector's lanes: as a run from each row's first, or as indices from one base.

use clc_ir::{BinaryOp, CastOp, Comparison, Inst, Scalar, Type, Value};

use super::widener::{Rows, Widener};
use crate::analysis::{Evidence, Sum};

/// Values that step evenly along each row, provided that `guard` holds.
pub(super) struct Run {
    pub rows: Rows,
    pub guard: Option<Value>,
}

/// Lane `i` is at `base + indices[i] * scale`.
#[derive(Clone, Copy)]
pub(super) struct Indexed {
    pub base: Value,
    pub indices: Value,
    pub scale: u8,
}

impl Widener<'_, '_, '_> {
    /// Works out a value that has a known or likely stride.
    pub(super) fn run(&mut self, value: Value) -> Run {
        if !self.shape(value).is_varying() {
            return Run { rows: self.wide(value).rows, guard: None };
        }
        let likely = self.analysed.likely.get(value).expect("the stride was guessed from the operands'");
        let stride = likely.shape.stride().unwrap_or(0);
        if likely.evidence == Evidence::EveryLane {
            return self.test_every_lane(value, stride);
        }
        let inst = &self.source[value];
        let (mut operands, mut guard) = (Vec::new(), None);
        for &arg in &inst.args {
            let run = self.run(arg);
            guard = self.both(guard, run.guard);
            operands.push(run.rows);
        }
        let rows = self.compute_rows(inst, &operands);
        if let Evidence::Ends { is_signed } = likely.evidence {
            let ends = self.test_ends(inst, operands, &rows, stride, is_signed);
            guard = self.both(guard, ends);
        }
        Run { rows, guard }
    }

    /// `firsts` are the results for each row's first lane.
    fn test_ends(
        &mut self,
        inst: &Inst,
        mut operands: Vec<Rows>,
        firsts: &[Value],
        stride: i64,
        is_signed: bool,
    ) -> Option<Value> {
        let steps = i64::from(self.lanes.columns - 1);
        let rise = self.analysed.likely_stride(inst.args[0]).unwrap_or(0) * steps;
        let mut guard = None;
        for start in &mut operands[0] {
            let end = self.out.binary_constant(BinaryOp::Add, *start, rise as u64);
            let does_not_wrap =
                self.out.compare(if is_signed { Comparison::SLt } else { Comparison::ULt }, *start, end);
            guard = self.both(guard, Some(does_not_wrap));
            *start = end;
        }
        for (&first, last) in firsts.iter().zip(self.compute_rows(inst, &operands)) {
            let expected = self.out.binary_constant(BinaryOp::Add, first, (stride * steps) as u64);
            let is_expected = self.out.compare(Comparison::Eq, last, expected);
            guard = self.both(guard, Some(is_expected));
        }
        guard
    }

    pub(super) fn both(&mut self, a: Option<Value>, b: Option<Value>) -> Option<Value> {
        match (a, b) {
            (Some(a), Some(b)) if a != b => Some(self.out.binary(BinaryOp::And, a, b)),
            _ => a.or(b),
        }
    }

    fn test_every_lane(&mut self, value: Value, stride: i64) -> Run {
        let (vector, lanes) = (self.vector(value), self.lanes);
        let rows: Rows = (0..lanes.rows).map(|row| self.out.extract(vector, row * lanes.columns)).collect();
        let expected = self.spread(&rows, stride);
        let equal = self.out.compare(Comparison::Eq, vector, expected);
        Run { rows, guard: Some(self.all(equal)) }
    }

    pub(super) fn indexed(&mut self, pointer: Value) -> Indexed {
        let differs = |value: Value| !self.shape(value).is_uniform();
        let sum = Sum::of(self.source, pointer, |value| differs(value) && self.source.ty(value) != Type::I32);
        let Some(root) = sum.root.filter(|&root| !differs(root)) else {
            let addresses = self.vector(pointer);
            let indices = self.out.cast(CastOp::Bitcast, addresses, self.wide_type(Type::I64));
            return Indexed { base: self.out.constant(self.source.ty(pointer), 0), indices, scale: 1 };
        };
        let (varying, uniform): (Vec<(Value, i64)>, Vec<_>) = sum.terms.iter().partition(|&&(term, _)| differs(term));
        let mut base = self.scalar(root);
        for (term, factor) in uniform {
            let term = self.scalar(term);
            base = self.element(base, term, factor as u64);
        }
        let base = self.out.ptr_offset(base, sum.constant);
        let shift = varying.iter().map(|(_, factor)| factor.trailing_zeros()).min().unwrap_or(0).min(3);
        // Without an anchor, only an index that takes no arithmetic is sure to fit.
        let is_bare =
            matches!(varying[..], [(term, factor)] if self.source.ty(term) == Type::I32 && factor == 1 << shift);
        let scalar = if sum.is_anchored || is_bare { Scalar::I32 } else { Scalar::I64 };
        let terms = varying.iter().map(|&(term, factor)| (self.vector(term), factor >> shift)).collect();
        Indexed { base, indices: self.add_up(terms, Type::new(scalar, self.width()), 0), scale: 1 << shift }
    }

    /// The sum of a constant and of widened values times their factors.
    pub(super) fn add_up(&mut self, terms: Vec<(Value, i64)>, ty: Type, constant: i64) -> Value {
        let start = self.out.constant(ty, constant as u64);
        terms.into_iter().fold(start, |sum, (term, factor)| {
            let term = self.out.resize(term, ty.scalar, true);
            let term = self.out.binary_constant(BinaryOp::Mul, term, factor as u64);
            self.out.binary(BinaryOp::Add, term, sum)
        })
    }
}
