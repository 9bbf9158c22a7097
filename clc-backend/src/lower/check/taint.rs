//! Follows unset values through a function's arithmetic, blocks and calls.
//!
//! A value's taint is an integer of its size. Each byte is 0 where the value's is set, and otherwise names the object that
//! it came from. Moving a value moves its taint, so padding stays apart from the fields beside it.

use clc_ir::{BinaryOp, CastOp, Comparison, Inst, Op, Scalar, Type, Value};

use super::shadowing::{Shadowing, Taint};
use super::site::{Topic, UnsetUse, tell, when};

/// In every byte that is not 0.
pub const UNSET: u8 = 0x40;
/// Arithmetic has been done with it.
pub(super) const COMPUTED: u8 = 0x80;

/// Objects whose numbers differ by a multiple of 64 share one.
pub(crate) fn unset_byte(object: u64) -> u8 {
    UNSET | object as u8 & (UNSET - 1)
}

/// The `unset_byte` of what a taint comes from.
pub(crate) fn origin_of(taint: u64) -> u8 {
    taint.to_le_bytes().into_iter().max().unwrap_or(0) & !COMPUTED
}

pub(super) fn in_every_byte(byte: u8) -> u64 {
    u64::from_ne_bytes([byte; 8])
}

pub(super) fn taint_type(ty: Type) -> Type {
    ty.with_scalar(Scalar::int(ty.scalar.bits().max(8)))
}

impl Shadowing<'_> {
    /// The bytes that stand for a value of type `ty` with this taint.
    pub fn settled(&mut self, taint: Option<Taint>, ty: Type) -> Value {
        let Some(Taint { bytes, is_computed }) = taint else { return self.out.constant(taint_type(ty), 0) };
        if !is_computed {
            return bytes;
        }
        let unset = self.out.binary_constant(BinaryOp::And, bytes, in_every_byte(UNSET));
        let computed = self.out.binary(BinaryOp::Add, unset, unset);
        self.out.binary(BinaryOp::Or, bytes, computed)
    }

    pub fn taint_bytes(&mut self, value: Value) -> Value {
        self.settled(self.taints[value], self.out.ty(value))
    }

    /// A taint of another type that is 0 only if this one is. Lanes stay apart if there are as many.
    fn converted(&mut self, mut bytes: Value, to: Type) -> Value {
        let lanes = self.out.ty(bytes).lanes;
        if lanes != to.lanes && lanes > 1 {
            let each: Vec<Value> = (0..lanes).map(|lane| self.out.extract(bytes, lane)).collect();
            bytes = each[1..].iter().fold(each[0], |all, &next| self.out.binary(BinaryOp::UMax, all, next));
        }
        while self.out.ty(bytes).scalar.bits() > to.scalar.bits() {
            let half = self.out.ty(bytes).scalar.bits() / 2;
            let high = self.out.binary_constant(BinaryOp::LShr, bytes, half.into());
            let [low, high] = [bytes, high].map(|part| self.out.resize(part, Scalar::int(half), false));
            bytes = self.out.binary(BinaryOp::UMax, low, high);
        }
        let bytes = self.out.resize(bytes, to.scalar, false);
        if self.out.ty(bytes).lanes == to.lanes { bytes } else { self.out.splat(bytes, to.lanes) }
    }

    /// The taint of a result of type `ty` that depends on all of these.
    pub fn mixed(&mut self, taints: impl IntoIterator<Item = Option<Taint>>, ty: Type) -> Option<Taint> {
        let parts: Vec<Value> =
            taints.into_iter().flatten().map(|taint| self.converted(taint.bytes, taint_type(ty))).collect();
        let bytes = parts.into_iter().reduce(|a, b| self.out.binary(BinaryOp::UMax, a, b))?;
        Some(Taint { bytes, is_computed: true })
    }

    /// For a pure instruction, or a call to the library that takes no pointer.
    pub fn follow(&mut self, value: Value, inst: &Inst) {
        let taints: Vec<Option<Taint>> = inst.args.iter().map(|&arg| self.taints[arg]).collect();
        if inst.ty == Type::VOID || taints.iter().all(Option::is_none) {
            return;
        }
        let (ty, constant) =
            (taint_type(inst.ty), inst.args.get(1).and_then(|&arg| self.out.function.as_constant(arg)));
        let from = self.out.ty(inst.args[0]);
        self.taints[value] = match (inst.op, taints[0], constant) {
            (Op::Cast(CastOp::Bitcast), Some(first), _) if from.scalar != Scalar::Bool => {
                Some(Taint { bytes: self.out.cast(CastOp::Bitcast, first.bytes, ty), ..first })
            }
            (Op::Cast(CastOp::Truncate | CastOp::ZeroExtend | CastOp::SignExtend), Some(first), _) => {
                Some(Taint { bytes: self.out.resize(first.bytes, ty.scalar, false), ..first })
            }
            (Op::Binary(op @ (BinaryOp::Shl | BinaryOp::LShr)), Some(first), Some(count)) if count % 8 == 0 => {
                Some(Taint { bytes: self.out.binary_constant(op, first.bytes, count), ..first })
            }
            (Op::Binary(BinaryOp::And), Some(first), Some(mask)) => {
                let kept = u64::from_ne_bytes(mask.to_ne_bytes().map(|byte| if byte == 0 { 0 } else { u8::MAX }));
                Some(Taint { bytes: self.out.binary_constant(BinaryOp::And, first.bytes, kept), ..first })
            }
            (Op::Select, condition, _) => {
                let [a, b] = [1, 2].map(|index| self.taint_bytes(inst.args[index]));
                let chosen = Some(Taint::moved(self.out.select(inst.args[0], a, b)));
                if condition.is_some() { self.mixed([condition, chosen], inst.ty) } else { chosen }
            }
            (Op::Splat | Op::Build | Op::Extract(_) | Op::Insert(_) | Op::Shuffle(_), ..) => {
                let parts: Vec<Value> = inst.args.iter().map(|&arg| self.taint_bytes(arg)).collect();
                Some(Taint::moved(self.out.push(inst.op, &parts, ty)))
            }
            _ => self.mixed(taints, inst.ty),
        };
    }

    /// Reports a value that must be set, if it is not. The library's own decisions are its arithmetic.
    pub fn require_set(&mut self, value: Value, purpose: UnsetUse) {
        if let Some(taint) = self.taints[value].filter(|_| purpose != UnsetUse::Branch || !self.extras.is_library) {
            self.report_unset(taint.bytes, taint.bytes, purpose);
        }
    }

    /// Tells the host of `taint` if `evidence` is not 0.
    pub fn report_unset(&mut self, evidence: Value, taint: Value, purpose: UnsetUse) {
        let (cells, host) = ([self.position(), self.number(purpose as u64), taint], self.shared.host);
        let is_unset = self.out.compare_constant(Comparison::Ne, evidence, 0);
        when(&mut self.out, is_unset, true, |out| _ = tell(out, host, Topic::Unset, &cells));
    }
}
