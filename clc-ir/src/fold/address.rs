//! Rules for addresses, and for loads from constants.
//!
//! An address becomes `(base + index) + constant`, so that neighbouring accesses share the sum in brackets and their
//! distance shows. That sum may lie outside the object. Only here are no-wrap flags taken at their word.

use super::folder::Folder;
use crate::BinaryOp::{Add, Mul, Or, Shl, Sub};
use crate::{CastOp, Comparison, Flags, Op, Scalar, Type, Value};

/// How far into an index a constant is sought.
const INDEX_DEPTH: u32 = 6;

/// Larger constants do not fit an addressing mode, and are more likely part of a hash than of an index.
const MAX_OFFSET: u64 = 1 << 24;

impl Folder<'_> {
    fn ptr_add(&mut self, pointer: Value, bytes: Value) -> Value {
        self.emit(Op::PtrAdd, &[pointer, bytes], self.ty(pointer), Flags::NONE)
    }

    fn ptr_offset(&mut self, pointer: Value, bytes: i64) -> Value {
        let bytes = self.constant(self.ty(pointer).with_scalar(Scalar::I64), bytes as u64);
        self.ptr_add(pointer, bytes)
    }

    pub(super) fn fold_ptr_add(&mut self, pointer: Value, bytes: Value) -> Option<Value> {
        let (base, offset) = self.function.split_offset(pointer);
        match self.function.as_signed_constant(bytes) {
            Some(0) => Some(pointer),
            Some(more) => (base != pointer).then(|| self.ptr_offset(base, offset.wrapping_add(more))),
            None => {
                let (index, more) = self.split_index(bytes, Flags::NONE, 1, INDEX_DEPTH);
                (base != pointer || index != bytes).then(|| {
                    let indexed = self.ptr_add(base, index);
                    self.ptr_offset(indexed, offset.wrapping_add(more))
                })
            }
        }
    }

    /// Splits `value * scale` into `rest * scale + constant`. Under an extension, each operation needs `no_wrap`.
    fn split_index(&mut self, value: Value, no_wrap: Flags, scale: i64, depth: u32) -> (Value, i64) {
        let whole = (value, 0);
        let (ty, flags) = (self.ty(value), self.flags(value));
        let number = |folder: &Self, value: Value| {
            folder
                .function
                .as_signed_constant(value)
                .filter(|&number| number >= 0 || no_wrap != Flags::NO_UNSIGNED_WRAP)
        };
        let scaled = |number: i64| number.checked_mul(scale).filter(|bytes| bytes.unsigned_abs() < MAX_OFFSET);
        match self.op(value) {
            Op::Const(_) => number(self, value).and_then(scaled).map_or(whole, |bytes| (self.constant(ty, 0), bytes)),
            _ if depth == 0 => whole,
            Op::Cast(op @ (CastOp::SignExtend | CastOp::ZeroExtend)) if ty.scalar == Scalar::I64 => {
                let narrow = self.arg(value, 0);
                let no_wrap = if op == CastOp::SignExtend { Flags::NO_SIGNED_WRAP } else { Flags::NO_UNSIGNED_WRAP };
                if self.ty(narrow).scalar != Scalar::I32 {
                    return whole;
                }
                let (rest, bytes) = self.split_index(narrow, no_wrap, scale, depth - 1);
                if rest == narrow { whole } else { (self.cast(op, rest, ty.scalar), bytes) }
            }
            Op::Binary(op) => {
                let (a, b) = (self.arg(value, 0), self.arg(value, 1));
                let (rest, bytes) = match op {
                    Or if self.bits(b).is_some_and(|bits| bits & self.range(a).bits == 0) => {
                        let Some(bytes) = number(self, b).filter(|&bits| bits > 0).and_then(scaled) else {
                            return whole;
                        };
                        let (rest, more) = self.split_index(a, no_wrap, scale, depth - 1);
                        return (rest, bytes + more);
                    }
                    _ if !flags.contains(no_wrap) => return whole,
                    // Without its constant, an unsigned minuend could be less than what is taken from it.
                    Sub if no_wrap == Flags::NO_UNSIGNED_WRAP => return whole,
                    Add | Sub => {
                        let (x, first) = self.split_index(a, no_wrap, scale, depth - 1);
                        let (y, second) =
                            self.split_index(b, no_wrap, if op == Sub { -scale } else { scale }, depth - 1);
                        ([x, y], first + second)
                    }
                    Mul | Shl => {
                        let factor = number(self, b)
                            .and_then(|n| if op == Mul { Some(n) } else { (0..24).contains(&n).then(|| 1 << n) });
                        let Some(scale) = factor.and_then(scaled) else { return whole };
                        let (x, bytes) = self.split_index(a, no_wrap, scale, depth - 1);
                        ([x, b], bytes)
                    }
                    _ => return whole,
                };
                // `(i - 1) + j` can fit an `int` where `i + j` does not.
                let is_inner = rest[0] != a || self.bits(rest[1]) != Some(0);
                let fits = || self.range(rest[0]).arithmetic(op, self.range(rest[1]), ty.scalar).1.contains(no_wrap);
                if is_inner && no_wrap == Flags::NO_SIGNED_WRAP && !fits() {
                    return whole;
                }
                // A value that lost a negative constant may now wrap as an unsigned number, and the reverse.
                let kept = if no_wrap == Flags::NONE { flags & Flags::NO_SIGNED_WRAP } else { no_wrap };
                if rest == [a, b] { whole } else { (self.binary_with(op, rest[0], rest[1], kept), bytes) }
            }
            _ => whole,
        }
    }

    pub(super) fn fold_pointer_compare(&mut self, op: Comparison, a: Value, b: Value) -> Option<Value> {
        let ((x, first), (y, second)) = (self.function.split_offset(a), self.function.split_offset(b));
        let is_variable = matches!(self.op(x), Op::SlotAddress(_) | Op::GlobalAddress(_));
        let outcome = match op {
            Comparison::Eq | Comparison::Ne if is_variable && self.bits(b) == Some(0) => op == Comparison::Ne,
            _ if x != y => return None,
            Comparison::Eq => first == second,
            Comparison::Ne => first != second,
            Comparison::SLt | Comparison::ULt => first < second,
            _ => first <= second,
        };
        Some(self.constant(self.ty(a).with_scalar(Scalar::Bool), outcome.into()))
    }

    pub(super) fn fold_load(&mut self, pointer: Value, ty: Type) -> Option<Value> {
        if !self.ty(pointer).points_to_read_only() {
            return None;
        }
        let (base, offset) = self.function.split_offset(pointer);
        let Op::GlobalAddress(id) = self.op(base) else { return None };
        let global = &self.facts.module?.globals[id];
        let start = u32::try_from(offset).ok()?;
        let end = start.checked_add(ty.bytes()).filter(|&end| end <= global.bytes)?;
        let next = global.relocations.get(global.relocations.partition_point(|found| found.offset + 8 <= start));
        if let Some(relocation) = next.filter(|found| found.offset < end) {
            let target = Type::ptr(self.facts.module?.globals[relocation.target].space);
            return (relocation.offset == start && ty == target).then(|| {
                let address = self.function.intern(Op::GlobalAddress(relocation.target), ty);
                self.ptr_offset(address, relocation.addend)
            });
        }
        let bytes: smallvec::SmallVec<[u8; 64]> =
            (start..end).map(|at| global.contents.get(at as usize).copied().unwrap_or(0)).collect();
        Some(self.constant_from_bytes(ty, &bytes))
    }
}
