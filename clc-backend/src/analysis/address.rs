//! The one walk of addresses: it takes a pointer apart into a sum of multiples of values.

use clc_ir::{BinaryOp, CastOp, Function, Op, Scalar, Value};
use smallvec::{SmallVec, smallvec};

const MAX_TERMS: usize = 6;
/// Keeps the walk short along a chain of operations with constants, which adds no terms.
const MAX_STEPS: usize = 32;

/// `root + constant`, plus each term times its factor. A term of 32 bits is read as signed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Sum {
    pub root: Option<Value>,
    pub terms: SmallVec<[(Value, i64); 4]>,
    pub constant: i64,
    /// The address lies near `root`, and if arithmetic of 32 bits was opened, the sum is right in its low 32 bits only.
    pub is_anchored: bool,
}

impl Sum {
    /// Opens the operations that `opens` picks, as far as that keeps the sum right.
    pub fn of(function: &Function, pointer: Value, opens: impl Fn(Value) -> bool) -> Self {
        Self::walk(function, pointer, false, opens)
    }

    /// For guesses: takes it that nothing wraps. `value` may be an integer, which gives no root.
    pub fn roughly(function: &Function, value: Value, opens: impl Fn(Value) -> bool) -> Self {
        Self::walk(function, value, true, opens)
    }

    fn walk(function: &Function, value: Value, is_anchored: bool, opens: impl Fn(Value) -> bool) -> Self {
        let mut sum = Self { root: None, terms: SmallVec::new(), constant: 0, is_anchored };
        let mut pending: SmallVec<[(Value, i64); 8]> = smallvec![(value, 1)];
        let mut steps = 0;
        while let Some((value, factor)) = pending.pop() {
            let inst = &function[value];
            steps += 1;
            let is_open = steps <= MAX_STEPS && opens(value) && (sum.is_anchored || inst.ty.bytes() == 8);
            let right = inst.args.get(1).and_then(|&arg| function.as_signed_constant(arg));
            // Constants take no room, or a record's first field would be opened further than the rest.
            let has_room = right.is_some() || pending.len() + sum.terms.len() < MAX_TERMS;
            match (inst.op, right) {
                (Op::Const(bits), _) if !inst.ty.scalar.is_ptr() => sum.add(inst.ty.scalar.sign_extend(bits), factor),
                (Op::PtrAdd | Op::Binary(BinaryOp::Add), Some(bytes)) if is_open => {
                    sum.add(bytes, factor);
                    pending.push((inst.args[0], factor));
                }
                (Op::PtrAdd | Op::Binary(BinaryOp::Add), None) if is_open && has_room => {
                    pending.extend([(inst.args[1], factor), (inst.args[0], factor)]);
                }
                (Op::Element { shift }, _) if is_open && pending.is_empty() => {
                    sum.is_anchored = true;
                    sum.root = Some(inst.args[0]);
                    pending.push((inst.args[1], 1 << shift));
                }
                (Op::Binary(BinaryOp::Sub), _) if is_open && has_room => {
                    pending.extend([(inst.args[1], factor.wrapping_neg()), (inst.args[0], factor)]);
                }
                (Op::Binary(BinaryOp::Mul), Some(by)) if is_open => {
                    pending.push((inst.args[0], factor.wrapping_mul(by)))
                }
                (Op::Binary(BinaryOp::Shl), Some(by @ 0..32)) if is_open => pending.push((inst.args[0], factor << by)),
                (Op::Cast(op), _)
                    if is_open && sum.sees_through(op, function.ty(inst.args[0]).scalar, inst.ty.scalar) =>
                {
                    pending.push((inst.args[0], factor));
                }
                _ if inst.ty.scalar.is_ptr() => sum.root = Some(value),
                _ => sum.terms.push((value, factor)),
            }
        }
        sum.terms.sort_unstable();
        sum
    }

    fn add(&mut self, number: i64, factor: i64) {
        self.constant = self.constant.wrapping_add(number.wrapping_mul(factor));
    }

    fn sees_through(&self, op: CastOp, from: Scalar, to: Scalar) -> bool {
        match (op, from, to) {
            (CastOp::SignExtend, Scalar::I32, Scalar::I64) => true,
            (CastOp::ZeroExtend, Scalar::I32, Scalar::I64) | (CastOp::Truncate, Scalar::I64, Scalar::I32) => {
                self.is_anchored
            }
            _ => false,
        }
    }

    /// The sum without its constant, and that constant. Two accesses with the same rest lie the constants' difference
    /// apart.
    pub fn split_constant(self) -> (Self, i64) {
        let constant = if self.is_anchored { (self.constant as i32).into() } else { self.constant };
        (Self { constant: 0, ..self }, constant)
    }
}
