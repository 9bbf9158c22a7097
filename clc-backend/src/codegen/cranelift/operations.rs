//! The operations that scalars and vectors share.

use clc_ir::{AtomicOp, BinaryOp, CastOp, Comparison, Inst, Op, Order, Type, UnaryOp};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self, AtomicRmwOp, InstBuilder, MemFlagsData, types};
use smallvec::SmallVec;

use super::translate::{MEMORY, Translator, clif_type, signature};
use crate::codegen::form::{is_byte, is_wide};

impl Translator<'_> {
    pub fn instruction(&mut self, inst: &Inst) -> Option<ir::Value> {
        match inst.op {
            Op::Load(_) | Op::LoadNarrow { .. } => return Some(self.load(inst)),
            Op::Store(_) | Op::StoreNarrow { .. } => {
                self.store(inst);
                return None;
            }
            _ => {}
        }
        if let Some(value) = self.vector_instruction(inst) {
            return Some(value);
        }
        let args: SmallVec<[ir::Value; 4]> = inst.args.iter().map(|&arg| self.value(arg)).collect();
        Some(match (inst.op, &args[..]) {
            (Op::Unary(UnaryOp::Not), &[a]) if inst.ty == Type::BOOL => self.ins().bxor_imm_u(a, 1),
            (Op::Unary(op), &[a]) => self.unary(op, a),
            (Op::Binary(op), &[a, b]) => self.binary(op, a, b),
            (Op::Fma, &[a, b, c]) => self.ins().fma(a, b, c),
            (Op::Compare(comparison), &[a, b]) => self.compare(comparison, a, b),
            (Op::Select, &[condition, a, b]) => self.choose(condition, a, b),
            (Op::Cast(op), &[a]) => self.cast(op, a, inst.ty),
            (Op::Atomic(AtomicOp::CompareExchange), &[at, expected, new]) => {
                self.ins().atomic_cas(MEMORY, at, expected, new)
            }
            (Op::Atomic(op), &[at, operand]) => {
                self.ins().atomic_rmw(clif_type(inst.ty), MEMORY, atomic_op(op), at, operand)
            }
            (Op::Fence(order), _) => {
                // x86 lets only a load pass a store.
                if order == Order::Sequential || !self.emitter.is_x86 {
                    self.ins().fence();
                }
                return None;
            }
            (Op::Call(callee), _) => {
                let name = ir::UserExternalName::new(0, callee.as_u32());
                let name = ir::ExternalName::User(self.builder.func.declare_imported_user_function(name));
                let signature = self.builder.import_signature(signature(self.emitter, args.len(), Type::VOID));
                let callee = self.builder.import_function(ir::ExtFuncData {
                    name,
                    signature,
                    colocated: true,
                    patchable: false,
                });
                self.ins().call(callee, &args);
                return None;
            }
            (Op::CallIndirect, [callee, args @ ..]) => {
                let signature = self.builder.import_signature(signature(self.emitter, args.len(), inst.ty));
                let call = self.ins().call_indirect(signature, *callee, args);
                return self.builder.inst_results(call).first().copied();
            }
            (op, _) => unreachable!("{op:?} is not legal for Cranelift"),
        })
    }

    fn load(&mut self, inst: &Inst) -> ir::Value {
        let (base, offset) = self.address(inst.args[0]);
        let Op::LoadNarrow { from, signed } = inst.op else {
            // Cranelift would make an unaligned load the operand of an SSE comparison, unless a cast stands between.
            let is_kept_apart = self.emitter.aligns_operands && inst.ty.is_vector();
            let ty = clif_type(inst.ty);
            let loaded = self.ins().load(if is_kept_apart { types::I8X16 } else { ty }, MEMORY, base, offset);
            return self.bitcast(loaded, ty);
        };
        match (is_byte(from), signed, inst.ty.is_vector()) {
            (true, false, false) => self.ins().uload8(types::I32, MEMORY, base, offset),
            (true, true, false) => self.ins().sload8(types::I32, MEMORY, base, offset),
            (true, _, true) => {
                let word = self.ins().load(types::I32, MEMORY, base, offset);
                self.spread_bytes(word, signed)
            }
            (false, false, false) => self.ins().uload16(types::I32, MEMORY, base, offset),
            (false, true, false) => self.ins().sload16(types::I32, MEMORY, base, offset),
            (false, false, true) => self.ins().uload16x4(MEMORY, base, offset),
            (false, true, true) => self.ins().sload16x4(MEMORY, base, offset),
        }
    }

    fn store(&mut self, inst: &Inst) {
        let ((base, offset), mut value) = (self.address(inst.args[0]), self.value(inst.args[1]));
        if let Op::StoreNarrow { to } = inst.op {
            value = match self.source.ty(inst.args[1]).is_vector() {
                true => self.pack_lanes(value, to),
                false => self.ins().ireduce(clif_type(Type::new(to, 1)), value),
            };
        }
        self.ins().store(MEMORY, value, base, offset);
    }

    fn unary(&mut self, op: UnaryOp, a: ir::Value) -> ir::Value {
        let ins = self.ins();
        match op {
            UnaryOp::Not => ins.bnot(a),
            UnaryOp::Neg => ins.ineg(a),
            UnaryOp::Abs => ins.iabs(a),
            UnaryOp::LeadingZeros => ins.clz(a),
            UnaryOp::TrailingZeros => ins.ctz(a),
            UnaryOp::PopCount => ins.popcnt(a),
            UnaryOp::FNeg => ins.fneg(a),
            UnaryOp::FAbs => ins.fabs(a),
            UnaryOp::Sqrt => ins.sqrt(a),
            UnaryOp::Floor => ins.floor(a),
            UnaryOp::Ceil => ins.ceil(a),
            UnaryOp::Trunc => ins.trunc(a),
            UnaryOp::Rint => ins.nearest(a),
            UnaryOp::RecipEstimate | UnaryOp::RsqrtEstimate => unreachable!("Cranelift has no estimates"),
            UnaryOp::RoundToHalf => unreachable!("{op:?} is expanded"),
        }
    }

    /// A vector's shift takes a scalar count.
    pub fn binary(&mut self, op: BinaryOp, a: ir::Value, b: ir::Value) -> ir::Value {
        let ins = self.ins();
        match op {
            BinaryOp::Add => ins.iadd(a, b),
            BinaryOp::Sub => ins.isub(a, b),
            BinaryOp::Mul => ins.imul(a, b),
            BinaryOp::SMulHigh => ins.smulhi(a, b),
            BinaryOp::UMulHigh => ins.umulhi(a, b),
            BinaryOp::SDiv => ins.sdiv(a, b),
            BinaryOp::UDiv => ins.udiv(a, b),
            BinaryOp::SRem => ins.srem(a, b),
            BinaryOp::URem => ins.urem(a, b),
            BinaryOp::And => ins.band(a, b),
            BinaryOp::Or => ins.bor(a, b),
            BinaryOp::Xor => ins.bxor(a, b),
            BinaryOp::Shl => ins.ishl(a, b),
            BinaryOp::LShr => ins.ushr(a, b),
            BinaryOp::AShr => ins.sshr(a, b),
            BinaryOp::RotateLeft => ins.rotl(a, b),
            BinaryOp::SMin => ins.smin(a, b),
            BinaryOp::SMax => ins.smax(a, b),
            BinaryOp::UMin => ins.umin(a, b),
            BinaryOp::UMax => ins.umax(a, b),
            BinaryOp::FAdd => ins.fadd(a, b),
            BinaryOp::FSub => ins.fsub(a, b),
            BinaryOp::FMul => ins.fmul(a, b),
            BinaryOp::FDiv => ins.fdiv(a, b),
            BinaryOp::FScale => unreachable!("Cranelift does not scale"),
            BinaryOp::FMin | BinaryOp::FMax => {
                // Cranelift knows these shapes as x86's own minimum and maximum.
                let (less, more) = if op == BinaryOp::FMin { (a, b) } else { (b, a) };
                let takes_a = ins.fcmp(FloatCC::LessThan, less, more);
                let ty = self.type_of(a);
                if !ty.is_vector() {
                    return self.ins().select(takes_a, a, b);
                }
                let takes_a = self.bitcast(takes_a, ty);
                self.ins().bitselect(takes_a, a, b)
            }
        }
    }

    fn compare(&mut self, comparison: Comparison, a: ir::Value, b: ir::Value) -> ir::Value {
        let ins = self.ins();
        match comparison {
            Comparison::Eq => ins.icmp(IntCC::Equal, a, b),
            Comparison::Ne => ins.icmp(IntCC::NotEqual, a, b),
            Comparison::SLt => ins.icmp(IntCC::SignedLessThan, a, b),
            Comparison::SLe => ins.icmp(IntCC::SignedLessThanOrEqual, a, b),
            Comparison::ULt => ins.icmp(IntCC::UnsignedLessThan, a, b),
            Comparison::ULe => ins.icmp(IntCC::UnsignedLessThanOrEqual, a, b),
            Comparison::FEq => ins.fcmp(FloatCC::Equal, a, b),
            Comparison::FNe => ins.fcmp(FloatCC::NotEqual, a, b),
            Comparison::FLt => ins.fcmp(FloatCC::LessThan, a, b),
            Comparison::FLe => ins.fcmp(FloatCC::LessThanOrEqual, a, b),
            Comparison::FUnordered => ins.fcmp(FloatCC::Unordered, a, b),
        }
    }

    /// Scalars, and vectors whose lanes keep their width.
    fn cast(&mut self, op: CastOp, a: ir::Value, to: Type) -> ir::Value {
        let ty = clif_type(to);
        match op {
            CastOp::Truncate => self.ins().ireduce(ty, a),
            CastOp::ZeroExtend => self.ins().uextend(ty, a),
            CastOp::SignExtend => self.ins().sextend(ty, a),
            CastOp::FloatResize if is_wide(to) => self.ins().fpromote(ty, a),
            CastOp::FloatResize => self.ins().fdemote(ty, a),
            CastOp::FloatToSigned => self.float_to_signed(a, ty),
            CastOp::FloatToUnsigned => self.ins().fcvt_to_uint_sat(ty, a),
            CastOp::SignedToFloat => self.ins().fcvt_from_sint(ty, a),
            CastOp::UnsignedToFloat => self.ins().fcvt_from_uint(ty, a),
            CastOp::Bitcast => self.bitcast(a, ty),
            CastOp::HalfToFloat | CastOp::FloatToHalf | CastOp::ToSpace => unreachable!("{op:?} is expanded"),
        }
    }

    pub fn float_to_signed(&mut self, a: ir::Value, ty: ir::Type) -> ir::Value {
        if !self.emitter.is_x86 || ty == types::I64 {
            return self.ins().fcvt_to_sint_sat(ty, a);
        } else if ty.is_vector() {
            return self.ins().x86_cvtt2dq(ty, a);
        }
        // Cranelift's scalar conversion saturates, and x86's vector one does not. A lane must not depend on the width.
        let from = self.type_of(a);
        let lanes = self.ins().splat(from.by(128 / from.bits()).expect("floats have vectors"), a);
        let numbers = if from == types::F32 {
            self.float_to_signed(lanes, types::I32X4)
        } else {
            self.narrow(CastOp::FloatToSigned, lanes)
        };
        self.ins().extractlane(numbers, 0)
    }

    pub fn type_of(&self, value: ir::Value) -> ir::Type {
        self.builder.func.dfg.value_type(value)
    }

    pub fn bitcast(&mut self, value: ir::Value, ty: ir::Type) -> ir::Value {
        if self.type_of(value) == ty {
            return value;
        }
        self.ins().bitcast(ty, MemFlagsData::new().with_endianness(ir::Endianness::Little), value)
    }
}

fn atomic_op(op: AtomicOp) -> AtomicRmwOp {
    match op {
        AtomicOp::Add => AtomicRmwOp::Add,
        AtomicOp::Sub => AtomicRmwOp::Sub,
        AtomicOp::And => AtomicRmwOp::And,
        AtomicOp::Or => AtomicRmwOp::Or,
        AtomicOp::Xor => AtomicRmwOp::Xor,
        AtomicOp::SMin => AtomicRmwOp::Smin,
        AtomicOp::SMax => AtomicRmwOp::Smax,
        AtomicOp::UMin => AtomicRmwOp::Umin,
        AtomicOp::UMax => AtomicRmwOp::Umax,
        AtomicOp::Exchange | AtomicOp::CompareExchange => AtomicRmwOp::Xchg,
    }
}
