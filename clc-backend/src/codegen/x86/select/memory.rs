//! Loads, stores and atomic operations.

use clc_ir::{Access, AtomicOp, EntityRef, Op, Type, Value};

use super::{Selector, shape_of, width};
use crate::codegen::x86::machine::{Action, Inst, Operand, OperandKind, RAX, RDX, Reg, RegShape};
use crate::codegen::x86::opcode::general::{self, Alu};
use crate::codegen::x86::opcode::{LOCK, Opcode, float, lanes, moves};

impl Selector<'_> {
    /// Gives no register for an operation without a result.
    pub(super) fn memory_operation(&mut self, value: Value) -> Reg {
        let ty = self.ty(value);
        match self.parts(value) {
            (Op::Load(_) | Op::MaskedLoad(_), &[pointer, ref mask @ ..]) => {
                let opcode = match mask {
                    [_] if !self.x86.avx512 => lanes::masked_load(ty),
                    _ if shape_of(ty) == RegShape::GENERAL => general::MOV,
                    _ => float::load(ty),
                };
                return self.load(opcode, ty, pointer, mask);
            }
            (Op::LoadNarrow { from, signed }, &[pointer, ref mask @ ..]) => {
                let opcode = if ty.is_vector() { lanes::extend(from, signed) } else { general::extend(from, signed) };
                return self.load(opcode, ty, pointer, mask);
            }
            (Op::Gather { scale }, &[base, indices, mask]) => return self.gather(ty, base, indices, mask, scale),
            (Op::Atomic(op), &[pointer, ref operands @ ..]) => return self.atomic(value, op, pointer, operands),
            (Op::Store(_), &[pointer, stored]) if shape_of(self.ty(stored)) == RegShape::GENERAL => {
                self.store_integer(pointer, stored);
            }
            (Op::Store(Access { align: 2.. }), &[pointer, stored]) => self.store(moves::STREAM, pointer, stored, &[]),
            (Op::Store(_) | Op::MaskedStore(_), &[pointer, stored, ref mask @ ..]) => {
                let ty = self.ty(stored);
                let opcode =
                    if mask.is_empty() || self.x86.avx512 { float::store(ty) } else { lanes::masked_store(ty) };
                self.store(opcode, pointer, stored, mask);
            }
            (Op::StoreNarrow { to }, &[pointer, stored, ref mask @ ..]) => {
                if !self.ty(stored).is_vector() {
                    self.store(general::store_narrow(to), pointer, stored, mask);
                } else if self.x86.avx512 {
                    self.store(lanes::store_narrow(to), pointer, stored, mask);
                } else {
                    let address = self.address(pointer);
                    self.pack_and_store(stored, to, address);
                }
            }
            (Op::Scatter { scale }, &[base, indices, stored, mask]) => {
                let opcode = lanes::scatter(self.ty(stored), self.ty(indices));
                let inst = self.lane_by_lane(opcode, self.ty(stored), base, indices, mask, scale).a(self.reg(stored));
                self.emit(inst);
            }
            (Op::Prefetch, &[pointer]) => {
                let inst = Inst::new(general::PREFETCH, 4).b(self.address(pointer));
                self.emit(inst);
            }
            // The processor lets only a load pass a store.
            (Op::Fence(clc_ir::Order::Acquire | clc_ir::Order::Release), []) => {}
            // A locked instruction orders ordinary memory as `mfence` does, at a fraction of the cost.
            (Op::Fence(clc_ir::Order::Sequential), []) => {
                let own_frame = Operand { kind: OperandKind::Frame, ..Reg::NONE.into() };
                self.emit(Inst::new(Alu::Or.immediate(0).with(LOCK), 4).b(own_frame));
            }
            (op, _) => unreachable!("{op:?} is not legal"),
        }
        Reg::NONE
    }

    fn optional_mask(&mut self, mask: &[Value]) -> Reg {
        mask.first().map_or(Reg::NONE, |&mask| self.reg(if self.x86.avx512 { mask } else { self.sign_carrier(mask) }))
    }

    fn load(&mut self, opcode: Opcode, ty: Type, pointer: Value, mask: &[Value]) -> Reg {
        let inst = Inst::new(opcode, width(ty)).b(self.address(pointer)).mask(self.optional_mask(mask));
        self.define(shape_of(ty), Inst { zeroing: self.x86.avx512 && !mask.is_empty(), ..inst })
    }

    fn store(&mut self, opcode: Opcode, pointer: Value, stored: Value, mask: &[Value]) {
        let inst = Inst::new(opcode, width(self.ty(stored))).a(self.reg(stored)).b(self.address(pointer));
        let inst = inst.mask(self.optional_mask(mask));
        self.emit(inst);
    }

    fn store_integer(&mut self, pointer: Value, stored: Value) {
        if let Some(immediate) = self.immediate(stored) {
            let inst = Inst::new(general::MOV_IMMEDIATE, width(self.ty(stored))).b(self.address(pointer));
            return self.emit(inst.immediate(immediate));
        }
        if let Some((Op::Binary(op), &[a, b])) = self.absorbed(stored) {
            let (old, change) =
                if op.is_commutative() && self.loaded_from(b) == Some(pointer) { (b, a) } else { (a, b) };
            if let Some(alu) = Alu::of(op).filter(|_| self.loaded_from(old) == Some(pointer)) {
                return self.update(alu, pointer, change, 0);
            }
        }
        self.store(general::STORE, pointer, stored, &[]);
    }

    /// Changes memory in place.
    fn update(&mut self, alu: Alu, pointer: Value, change: Value, lock: u16) {
        let bytes = width(self.ty(change));
        let inst = match self.immediate(change) {
            Some(immediate) => Inst::new(alu.immediate(immediate).with(lock), bytes).immediate(immediate),
            None => Inst::new(alu.onto_memory().with(lock), bytes).a(self.reg(change)),
        };
        let inst = inst.b(self.address(pointer));
        self.emit(inst);
    }

    /// A copy that an instruction may destroy.
    pub(super) fn spare_copy(&mut self, reg: Reg, shape: RegShape) -> Reg {
        let is_constant = self.code.is_constant(reg);
        self.define(
            shape,
            if is_constant { Inst::pseudo(Action::Make(reg)) } else { Inst::pseudo(Action::Copy).tied(reg) },
        )
    }

    /// What gathers and scatters share. They clear their mask as they go.
    fn lane_by_lane(&mut self, opcode: Opcode, ty: Type, base: Value, indices: Value, mask: Value, scale: u8) -> Inst {
        let (mask_shape, mask) = (shape_of(self.ty(mask)), self.optional_mask(&[mask]));
        let index = self.reg(indices);
        let addresses = self.lane_addresses(base, index, scale);
        Inst::new(opcode, ty.bytes().max(self.ty(indices).bytes())).b(addresses).mask(self.spare_copy(mask, mask_shape))
    }

    fn gather(&mut self, ty: Type, base: Value, indices: Value, mask: Value, scale: u8) -> Reg {
        let inst = self.lane_by_lane(lanes::gather(ty, self.ty(indices)), ty, base, indices, mask, scale);
        // It merges into its result, which starts as zero so that it waits for nothing.
        let zero = self.uniform(ty, 0);
        let start = self.spare_copy(zero, shape_of(ty));
        self.define(shape_of(ty), inst.tied(start))
    }

    fn atomic(&mut self, value: Value, op: AtomicOp, pointer: Value, operands: &[Value]) -> Reg {
        let ty = self.ty(value);
        if let Some(alu) = op.arithmetic().and_then(Alu::of).filter(|_| !self.promised[value.index()].is_some()) {
            self.update(alu, pointer, operands[0], LOCK);
            return Reg::NONE;
        }
        let (address, operand) = (self.address(pointer), self.reg(operands[0]));
        let swapping = |opcode, operand| Inst::new(opcode, width(ty)).tied(operand).b(address);
        match op {
            AtomicOp::Add => self.define(RegShape::GENERAL, swapping(general::XADD, operand)),
            AtomicOp::Sub => {
                let negated = self.in_place(general::NEG, ty, operand, 0);
                self.define(RegShape::GENERAL, swapping(general::XADD, negated))
            }
            AtomicOp::Exchange => self.define(RegShape::GENERAL, swapping(general::XCHG, operand)),
            AtomicOp::CompareExchange => {
                self.pin(RAX, operand);
                let inst = Inst::new(general::CMPXCHG, width(ty)).a(self.reg(operands[1])).b(address);
                self.emit(inst);
                self.take(RAX)
            }
            _ => {
                self.pin(RAX, Reg::NONE);
                self.pin(RDX, Reg::NONE);
                self.emit(
                    Inst { bytes: width(ty) as u8, ..Inst::pseudo(Action::AtomicLoop(op)) }.a(operand).b(address),
                );
                self.take(RAX)
            }
        }
    }
}
