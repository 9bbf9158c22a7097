//! The operations that only vectors have, in the shapes that Cranelift turns into single instructions.

use clc_ir::{BinaryOp, CastOp, HalfOp, Inst, Op, Scalar, Type, Value};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder, types};

use super::translate::{Translator, clif_type};
use crate::codegen::form::is_byte;

const ANY: u64 = u64::MAX;

impl Translator<'_> {
    /// Repeats `lanes` to fill the vector.
    pub fn vector_constant(&mut self, ty: Type, lanes: &[u64]) -> ir::Value {
        let lane_bytes = ty.scalar.bytes() as usize;
        let bytes: [u8; 16] =
            std::array::from_fn(|at| lanes[at / lane_bytes % lanes.len()].to_le_bytes()[at % lane_bytes]);
        let constant = self.builder.func.dfg.constants.insert(bytes[..].into());
        self.ins().vconst(clif_type(ty), constant)
    }

    /// Gives nothing for an operation that scalars have too.
    pub fn vector_instruction(&mut self, inst: &Inst) -> Option<ir::Value> {
        let (ty, args) = (clif_type(inst.ty), &inst.args[..]);
        let operand = self.source.ty(*args.first()?);
        if !operand.is_vector() && inst.op != Op::Splat {
            return None;
        }
        Some(match inst.op {
            Op::Binary(op @ (BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr)) => {
                let (count, vector) = (self.shift_count(args[1]), self.value(args[0]));
                self.binary(op, vector, count)
            }
            Op::Binary(op @ (BinaryOp::SMulHigh | BinaryOp::UMulHigh)) => {
                self.multiply_high(args, op == BinaryOp::SMulHigh)
            }
            Op::Cast(op) if op != CastOp::Bitcast && operand.scalar.bits() < inst.ty.scalar.bits() => {
                self.widen(op, args[0])
            }
            Op::Cast(op) if op != CastOp::Bitcast && operand.scalar.bits() > inst.ty.scalar.bits() => {
                let vector = self.value(args[0]);
                self.narrow(op, vector)
            }
            Op::Splat => {
                let scalar = self.value(args[0]);
                self.ins().splat(ty, scalar)
            }
            Op::Extract(lane) => {
                let vector = self.value(args[0]);
                self.ins().extractlane(vector, lane as u8)
            }
            Op::Insert(lane) => self.insert(args[0], lane, args[1]),
            Op::Half { high: false } => self.value(args[0]),
            Op::Half { high: true } => self.shuffle_values(args[0], args[0], &[2, 3, 2, 3]),
            Op::Build => self.shuffle_values(args[0], args[1], &[0, 1, 4, 5]),
            Op::Shuffle(list) => self.shuffle_values(args[0], args[1], self.source.lanes(list)),
            Op::Halves(op) => {
                let result = self.on_halves(op, args);
                self.bitcast(result, ty)
            }
            Op::Permute => self.permute(args[0], args[1]),
            Op::MaskBits | Op::AnyLane | Op::AllLanes => self.test_mask(inst.op, args[0]),
            _ => return None,
        })
    }

    /// A scalar or vector `Select`.
    pub fn choose(&mut self, condition: ir::Value, a: ir::Value, b: ir::Value) -> ir::Value {
        let ty = self.type_of(a);
        if !ty.is_vector() {
            return self.ins().select(condition, a, b);
        }
        if !self.emitter.has_blend {
            let mask = self.bitcast(condition, ty);
            return self.ins().bitselect(mask, a, b);
        }
        let [a, b] = [a, b].map(|operand| self.bitcast(operand, ty.as_int()));
        let blend = self.ins().blendv(condition, a, b);
        self.bitcast(blend, ty)
    }

    fn test_mask(&mut self, op: Op, mask: Value) -> ir::Value {
        let (lanes, mask) = (self.source.ty(mask).lanes, self.value(mask));
        match op {
            Op::AnyLane if !self.emitter.is_x86 => return self.ins().vany_true(mask),
            Op::AllLanes if !self.emitter.is_x86 => return self.ins().vall_true(mask),
            _ => {}
        }
        let bits = self.ins().vhigh_bits(types::I64, mask);
        match op {
            Op::AnyLane => self.ins().icmp_imm_u(IntCC::NotEqual, bits, 0),
            Op::AllLanes => self.ins().icmp_imm_u(IntCC::Equal, bits, (1 << lanes) - 1),
            _ => bits,
        }
    }

    fn insert(&mut self, vector: Value, lane: u16, scalar: Value) -> ir::Value {
        let (into, scalar) = (&self.source[vector], self.value(scalar));
        if lane == 0 && into.op == Op::Undef {
            let ty = clif_type(into.ty);
            return if into.ty.scalar.is_float() {
                self.ins().splat(ty, scalar)
            } else {
                self.ins().scalar_to_vector(ty, scalar)
            };
        }
        let vector = self.value(vector);
        self.ins().insertlane(vector, scalar, lane as u8)
    }

    fn extend(&mut self, vector: ir::Value, signed: bool, high: bool) -> ir::Value {
        match (signed, high) {
            (true, true) => self.ins().swiden_high(vector),
            (true, false) => self.ins().swiden_low(vector),
            (false, true) => self.ins().uwiden_high(vector),
            (false, false) => self.ins().uwiden_low(vector),
        }
    }

    fn widen(&mut self, op: CastOp, half: Value) -> ir::Value {
        let inst = &self.source[half];
        let high = inst.op == Op::Half { high: true } && matches!(op, CastOp::SignExtend | CastOp::ZeroExtend);
        let vector = self.value(if high { inst.args[0] } else { half });
        match op {
            CastOp::FloatResize => self.ins().fvpromote_low(vector),
            CastOp::SignedToFloat => {
                let longs = self.ins().swiden_low(vector);
                self.ins().fcvt_from_sint(types::F64X2, longs)
            }
            _ => self.extend(vector, op == CastOp::SignExtend, high),
        }
    }

    pub fn narrow(&mut self, op: CastOp, vector: ir::Value) -> ir::Value {
        match op {
            CastOp::FloatResize => self.ins().fvdemote(vector),
            CastOp::FloatToSigned => {
                let (longs, zero) =
                    (self.float_to_signed(vector, types::I64X2), self.vector_constant(Type::I64.with_lanes(2), &[0]));
                self.ins().snarrow(longs, zero)
            }
            _ => self.shuffle(vector, vector, &[0, 2, 0, 2], types::I32X4),
        }
    }

    fn multiply_high(&mut self, args: &[Value], signed: bool) -> ir::Value {
        let operands = [self.value(args[0]), self.value(args[1])];
        let [low, high] = [false, true].map(|high| {
            let [a, b] = operands.map(|operand| self.extend(operand, signed, high));
            self.ins().imul(a, b)
        });
        self.shuffle(low, high, &[1, 3, 5, 7], types::I32X4)
    }

    /// Extends the four bytes of a word to a lane each.
    pub fn spread_bytes(&mut self, word: ir::Value, signed: bool) -> ir::Value {
        let vector = self.ins().scalar_to_vector(types::I32X4, word);
        let bytes = self.bitcast(vector, types::I8X16);
        let shorts = self.extend(bytes, signed, false);
        self.extend(shorts, signed, false)
    }

    /// The low bits of four lanes, side by side in a scalar.
    pub fn pack_lanes(&mut self, vector: ir::Value, to: Scalar) -> ir::Value {
        let size = to.bytes() as usize;
        let bytes = std::array::from_fn(|at| (at / size % 4 * 4 + at % size) as u8);
        let packed = self.shuffle_bytes(vector, vector, bytes, if is_byte(to) { types::F32X4 } else { types::F64X2 });
        self.ins().extractlane(packed, 0)
    }

    fn byte_indices(&mut self, indices: Value) -> ir::Value {
        if let Some((_, bytes)) = self.last_permutation.filter(|&(last, _)| last == indices) {
            return bytes;
        }
        let mut words = self.value(indices);
        for (op, constant) in [(BinaryOp::And, 3), (BinaryOp::Mul, 0x0404_0404), (BinaryOp::Add, 0x0302_0100)] {
            let constant = self.vector_constant(Type::I32.with_lanes(4), &[constant]);
            words = self.binary(op, words, constant);
        }
        let bytes = self.bitcast(words, types::I8X16);
        self.last_permutation = Some((indices, bytes));
        bytes
    }

    fn permute(&mut self, vector: Value, indices: Value) -> ir::Value {
        let (indices, vector) = (self.byte_indices(indices), self.value(vector));
        let (ty, bytes) = (self.type_of(vector), self.bitcast(vector, types::I8X16));
        let permuted = self.pick_bytes(bytes, indices);
        self.bitcast(permuted, ty)
    }

    fn pick_bytes(&mut self, bytes: ir::Value, indices: ir::Value) -> ir::Value {
        if self.emitter.is_x86 && self.emitter.has_blend {
            self.ins().x86_pshufb(bytes, indices)
        } else {
            self.ins().swizzle(bytes, indices)
        }
    }

    fn on_halves(&mut self, op: HalfOp, args: &[Value]) -> ir::Value {
        let ty =
            if matches!(op, HalfOp::ExtendBytes { .. } | HalfOp::ShuffleBytes) { types::I8X16 } else { types::I16X8 };
        let operand = |this: &mut Self, at: usize| {
            let words = this.value(args[at]);
            this.bitcast(words, ty)
        };
        let a = operand(self, 0);
        let b = match op {
            HalfOp::Extend { signed, high } => return self.extend(a, signed, high),
            HalfOp::ExtendBytes { signed } => return self.extend(a, signed, false),
            HalfOp::Binary(BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr) => self.shift_count(args[1]),
            _ => operand(self, 1),
        };
        match op {
            HalfOp::Binary(op) => self.binary(op, a, b),
            HalfOp::Equal => self.ins().icmp(IntCC::Equal, a, b),
            HalfOp::Less => self.ins().icmp(IntCC::SignedLessThan, a, b),
            HalfOp::DotPairs => {
                let [low, high] = [false, true].map(|high| {
                    let [a, b] = [a, b].map(|operand| self.extend(operand, true, high));
                    self.ins().imul(a, b)
                });
                self.ins().iadd_pairwise(low, high)
            }
            _ => self.pick_bytes(a, b),
        }
    }

    fn shift_count(&mut self, count: Value) -> ir::Value {
        match self.source.as_constant(count) {
            Some(count) => self.ins().iconst(types::I32, count as i64),
            None => self.value(self.source[count].args[0]),
        }
    }

    fn shuffle_values(&mut self, a: Value, b: Value, lanes: &[u64]) -> ir::Value {
        let ty = clif_type(self.source.ty(a));
        let (a, b) = (self.value(a), self.value(b));
        self.shuffle(a, b, lanes, ty)
    }

    fn shuffle(&mut self, a: ir::Value, b: ir::Value, lanes: &[u64], ty: ir::Type) -> ir::Value {
        // A free lane follows its neighbour's operand, which keeps to x86's two-operand shuffle.
        let count = lanes.len() as u64;
        let lane = |at: usize| match (lanes[at], lanes[at ^ 1]) {
            (ANY, ANY) => at as u64,
            (ANY, neighbour) => neighbour / count * count + at as u64,
            (lane, _) => lane,
        };
        let size = 16 / lanes.len();
        self.shuffle_bytes(a, b, std::array::from_fn(|at| (lane(at / size) as usize * size + at % size) as u8), ty)
    }

    fn shuffle_bytes(&mut self, a: ir::Value, b: ir::Value, bytes: [u8; 16], ty: ir::Type) -> ir::Value {
        let first = self.bitcast(a, types::I8X16);
        let second = if a == b { first } else { self.bitcast(b, types::I8X16) };
        let mask = self.builder.func.dfg.immediates.push(bytes[..].into());
        let shuffled = self.ins().shuffle(first, second, mask);
        self.bitcast(shuffled, ty)
    }
}
