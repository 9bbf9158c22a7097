//! Casts.

use clc_ir::{CastOp, Op, Scalar, Type, Value};

use super::{Selector, shape_of, width};
use crate::codegen::x86::machine::{Inst, Reg, RegShape};
use crate::codegen::x86::opcode::{Opcode, float, general, lanes, moves};

impl Selector<'_> {
    pub(super) fn cast(&mut self, op: CastOp, a: Value, to: Type) -> Reg {
        let from = self.ty(a);
        let signed = matches!(op, CastOp::SignExtend | CastOp::FloatToSigned | CastOp::SignedToFloat);
        match op {
            CastOp::FloatResize => self.float_of(float::resize(from), a, to, 0),
            CastOp::HalfToFloat => self.half_to_float(a, to),
            CastOp::FloatToHalf => self.float_to_half(a, to),
            CastOp::ToSpace => unreachable!("spaces are resolved first"),
            _ if !to.is_vector() => self.scalar_cast(op, a, to, signed),
            CastOp::Bitcast => self.reg(a),
            CastOp::Truncate => self.truncate_lanes(a, to),
            CastOp::ZeroExtend | CastOp::SignExtend => self.convert(lanes::extend(Scalar::I32, signed), a, to),
            CastOp::FloatToSigned | CastOp::FloatToUnsigned => self.convert(float::to_lanes(from, to, signed), a, to),
            CastOp::SignedToFloat | CastOp::UnsignedToFloat => self.convert(float::from_lanes(from, to, signed), a, to),
        }
    }

    /// The vector length is that of the larger side.
    fn convert(&mut self, opcode: Opcode, a: Value, to: Type) -> Reg {
        let inst = Inst::new(opcode, self.ty(a).bytes().max(to.bytes())).b(self.operand(a, opcode));
        self.define(shape_of(to), inst)
    }

    fn half_to_float(&mut self, a: Value, to: Type) -> Reg {
        let (words, packed) = (self.reg(a), packed_shape(to));
        let inst = match to.bytes() {
            4 => Inst::new(moves::FROM_GENERAL, 4).b(words),
            _ if self.x86.avx512 => Inst::new(lanes::TRUNCATE_TO_HALVES, to.bytes()).a(words),
            bytes => Inst::new(lanes::PACK, 16).a(words).b(self.half(a, bytes > 16)),
        };
        let halves = self.define(packed, inst);
        self.widen_halves(halves, to)
    }

    fn float_to_half(&mut self, a: Value, to: Type) -> Reg {
        let (halves, bytes) = (self.narrow_floats(a), to.bytes().max(16));
        let words = self.define(RegShape::vector(bytes), Inst::new(lanes::extend(Scalar::I16, false), bytes).b(halves));
        if to.is_vector() { words } else { self.define(RegShape::GENERAL, Inst::new(moves::TO_GENERAL, 4).a(words)) }
    }

    pub(super) fn round_to_half(&mut self, a: Value) -> Reg {
        let halves = self.narrow_floats(a);
        self.widen_halves(halves, self.ty(a))
    }

    /// Gives halves side by side.
    fn narrow_floats(&mut self, a: Value) -> Reg {
        let inst = Inst::new(float::TO_HALVES, self.ty(a).bytes().max(16)).a(self.reg(a)).immediate(0);
        self.define(packed_shape(self.ty(a)), inst)
    }

    fn widen_halves(&mut self, halves: Reg, to: Type) -> Reg {
        self.define(shape_of(to), Inst::new(float::FROM_HALVES, to.bytes().max(16)).b(halves))
    }

    fn truncate_lanes(&mut self, a: Value, to: Type) -> Reg {
        let whole = self.reg(a);
        if self.x86.avx512 {
            return self.define(shape_of(to), Inst::new(lanes::TRUNCATE, self.ty(a).bytes()).a(whole));
        }
        let high = self.half(a, true);
        self.apply_with(moves::SHUFFLE_TWO, to, whole, high, 0b10_00_10_00)
    }

    fn scalar_cast(&mut self, op: CastOp, a: Value, to: Type, signed: bool) -> Reg {
        let from = self.ty(a);
        let (opcode, integer) = match op {
            CastOp::Truncate => return self.reg(a),
            CastOp::ZeroExtend if self.has_clear_upper_half(a) => return self.reg(a),
            CastOp::ZeroExtend => (general::MOV, from),
            CastOp::SignExtend => (general::MOVSXD, to),
            CastOp::FloatToSigned | CastOp::FloatToUnsigned => (float::to_general(from, signed), to),
            CastOp::SignedToFloat | CastOp::UnsignedToFloat => {
                // The other lanes come from zero, so that it waits for no earlier result.
                let opcode = float::from_general(to, signed);
                let inst = Inst::new(opcode, from.bytes()).a(self.uniform(to, 0)).b(self.operand(a, opcode));
                return self.define(shape_of(to), inst);
            }
            _ if from == to => return self.reg(a),
            _ if to.scalar.is_float() => (moves::FROM_GENERAL, from),
            _ if self.loaded_from(a).is_some() => (general::MOV, to),
            _ => {
                let inst = Inst::new(moves::TO_GENERAL, to.bytes()).a(self.reg(a));
                return self.define(RegShape::GENERAL, inst);
            }
        };
        let inst = Inst::new(opcode, width(integer)).b(self.operand(a, opcode));
        self.define(shape_of(to), inst)
    }

    /// Whether a value is sure to be made by a 32-bit instruction.
    fn has_clear_upper_half(&self, value: Value) -> bool {
        let op = self.parts(value).0;
        self.ty(value) == Type::BOOL
            || matches!(
                op,
                Op::Binary(_) | Op::Unary(_) | Op::Select | Op::Load(_) | Op::LoadNarrow { .. } | Op::Extract(_)
            )
    }
}

fn packed_shape(floats: Type) -> RegShape {
    RegShape::vector((floats.bytes() / 2).max(16))
}
