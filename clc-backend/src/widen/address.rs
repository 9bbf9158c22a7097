//! The addresses of a vector's lanes: as a run from each row's first, or as indices from one base.

use clc_ir::{BinaryOp, CastOp, Comparison, Inst, Op, Scalar, Type, Value};

use super::{Rows, Widener};
use crate::shape::{Evidence, Shape};

/// How deep an offset is recomputed in 32 bits before its 64-bit value is cut down instead.
const NARROWING_DEPTH: u32 = 4;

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
    /// The stride that a pointer is known or likely to have.
    pub(super) fn likely_stride(&self, pointer: Value) -> Option<i64> {
        self.analysed.likely.shape(&self.analysed.shapes, pointer).exact_stride()
    }

    /// Works out a value that has a known or likely stride.
    pub(super) fn run(&mut self, value: Value) -> Run {
        if self.shape(value) != Shape::Varying {
            return Run { rows: self.wide(value).rows, guard: None };
        }
        let likely = self.analysed.likely.get(value).expect("the stride was guessed from the operands'");
        let stride = likely.shape.exact_stride().unwrap_or(0);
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
        let low_offset =
            inst.op == Op::PtrAdd && self.analysed.likely.shape(&self.analysed.shapes, inst.args[1]).is_low_bits_only();
        let rows = self.compute_rows(inst, &operands, low_offset);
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
        let steps = i64::from(self.site.lanes.columns - 1);
        let rise = self.likely_stride(inst.args[0]).unwrap_or(0) * steps;
        let mut guard = None;
        for start in &mut operands[0] {
            let end = self.out.binary_constant(BinaryOp::Add, *start, rise as u64);
            let does_not_wrap =
                self.out.compare(if is_signed { Comparison::SLt } else { Comparison::ULt }, *start, end);
            guard = self.both(guard, Some(does_not_wrap));
            *start = end;
        }
        for (&first, last) in firsts.iter().zip(self.compute_rows(inst, &operands, false)) {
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
        let (vector, lanes) = (self.vector(value), self.site.lanes);
        let rows: Rows = (0..lanes.rows).map(|row| self.out.extract(vector, row * lanes.columns)).collect();
        let expected = self.spread(&rows, stride);
        let equal = self.out.compare(Comparison::Eq, vector, expected);
        Run { rows, guard: Some(self.all(equal)) }
    }

    pub(super) fn indexed(&mut self, pointer: Value) -> Indexed {
        let small = self.unit.program.aliasing.small_memory;
        let (mut root, mut constant, mut offsets) = (pointer, 0i64, Vec::new());
        while !self.shape(root).is_uniform() && self.source[root].op == Op::PtrAdd {
            let offset = self.source[root].args[1];
            match self.source.as_signed_constant(offset) {
                Some(bytes) if bytes.unsigned_abs() < 1 << 20 => constant += bytes,
                _ => offsets.push(offset),
            }
            root = self.source[root].args[0];
        }
        if !self.shape(root).is_uniform() {
            let addresses = self.vector(pointer);
            let indices = self.out.cast(CastOp::Bitcast, addresses, self.wide_type(Type::I64));
            return Indexed { base: self.out.constant(self.source.ty(pointer), 0), indices, scale: 1 };
        }

        let root = self.scalar(root);
        let mut base = self.out.ptr_offset(root, constant);
        for offset in
            offsets.extract_if(.., |&mut offset| self.analysed.shapes.get(offset).is_uniform()).collect::<Vec<_>>()
        {
            let offset = self.scalar(offset);
            base = self.out.ptr_add(base, offset);
        }
        let shift = offsets.iter().map(|&offset| self.scaled(offset).1.trailing_zeros()).min().unwrap_or(0).min(3);
        let mut sum = None;
        for offset in offsets {
            let (index, factor) = self.scaled(offset);
            let index = if small { self.low_bits(index) } else { self.vector(index) };
            let term = self.out.binary_constant(BinaryOp::Mul, index, (factor >> shift) as u64);
            sum = Some(sum.map_or(term, |sum| self.out.binary(BinaryOp::Add, sum, term)));
        }
        let indices = sum.unwrap_or_else(|| self.out.constant(self.wide_type(Type::I32), 0));
        Indexed { base, indices, scale: 1 << shift }
    }

    /// An offset as a value times a constant.
    fn scaled(&self, offset: Value) -> (Value, i64) {
        let inst = &self.source[offset];
        match (inst.op, inst.args.get(1).and_then(|&arg| self.source.as_signed_constant(arg))) {
            (Op::Binary(BinaryOp::Mul), Some(factor)) if factor != 0 => (inst.args[0], factor),
            (Op::Binary(BinaryOp::Shl), Some(count @ 0..32)) => (inst.args[0], 1 << count),
            _ => (offset, 1),
        }
    }

    /// The low 32 bits of a 64-bit integer in every lane, with as little 64-bit arithmetic as it takes.
    pub(super) fn low_bits(&mut self, value: Value) -> Value {
        self.narrowed(value, NARROWING_DEPTH)
    }

    fn narrowed(&mut self, value: Value, depth: u32) -> Value {
        if let Shape::Strided { stride, .. } = self.shape(value) {
            let rows: Rows = self.wide(value).rows.iter().map(|&row| self.out.resize(row, Scalar::I32, true)).collect();
            return self.spread(&rows, stride);
        }
        let inst = &self.source[value];
        let is_short_shift = || self.source.as_constant(inst.args[1]).is_some_and(|count| count < 32);
        match inst.op {
            Op::Cast(op @ (CastOp::SignExtend | CastOp::ZeroExtend)) => {
                let narrow = self.vector(inst.args[0]);
                self.out.cast(op, narrow, self.wide_type(Type::I32))
            }
            Op::Binary(
                op @ (BinaryOp::Add
                | BinaryOp::Sub
                | BinaryOp::Mul
                | BinaryOp::And
                | BinaryOp::Or
                | BinaryOp::Xor
                | BinaryOp::Shl),
            ) if depth > 0 && (op != BinaryOp::Shl || is_short_shift()) => {
                let [a, b] = [0, 1].map(|index| self.narrowed(inst.args[index], depth - 1));
                self.out.binary(op, a, b)
            }
            _ => {
                let wide = self.vector(value);
                self.out.resize(wide, Scalar::I32, true)
            }
        }
    }
}
