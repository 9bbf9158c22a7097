//! Variables, addresses, loads, stores and copies.

use clc_ir::{Access, AddressSpace, BinaryOp, CastOp, Comparison, Flags, Op as Ir, Scalar, Type, UnaryOp, Value};
use spirv::Op;

use super::body::{Body, Operation};
use crate::decorations::{MAX_ALIGN, Mark};
use crate::error::{Result, refuse, require};
use crate::instruction::{Id, Operands};
use crate::types::{Class, Number, Shape, Ty};

const VOLATILE: u32 = 1;
const ALIGNED: u32 = 2;
/// The bits of memory operands that each bring a word.
const WITH_OPERANDS: u32 = ALIGNED | 0x18 | 0x3_0000;
const MAX_NAME_BYTES: usize = 256;

/// A pointer, and how an instruction goes through it.
#[derive(Clone, Copy)]
struct Place<'u> {
    address: Value,
    ty: &'u Ty,
    align: u32,
    is_volatile: bool,
}

fn flags(is_volatile: bool) -> Flags {
    if is_volatile { Flags::VOLATILE } else { Flags::NONE }
}

/// The offset and the type of each access that an integer of 3, 5, 6 or 7 bytes takes. `None` for other types.
fn pieces(ty: &Ty) -> Option<impl Iterator<Item = (u32, Type)>> {
    let Shape::Scalar(Number { class: Class::Int, bits, .. }) = ty.shape else { return None };
    let bytes = Some(bits.div_ceil(8)).filter(|bytes| !bytes.is_power_of_two())?;
    let sizes = [4, 2, 1].into_iter().filter(move |size| bytes & size != 0);
    Some(sizes.map(move |size| (bytes & !(2 * size - 1), Type::new(Scalar::int(8 * size), 1))))
}

impl<'u> Body<'_, 'u> {
    pub fn temporary(&mut self, ty: &Ty) -> Value {
        self.out.function.add_slot(ty.bytes.max(1), ty.align, None)
    }

    pub fn local_variable(&mut self, o: Operation<'u>) -> Result<Value> {
        let ty = self.unit.ty(o.ty.pointer()?.1)?;
        ty.ir()?;
        let name = self.unit.name(o.id).filter(|name| name.len() <= MAX_NAME_BYTES);
        let slot = self.out.function.add_slot(ty.bytes.max(1), self.unit.align_of(o.id, ty)?, name.map(Into::into));
        o.args.get(1).map_or(Ok(()), |initialiser| self.initialise(slot, initialiser, ty))?;
        Ok(slot)
    }

    /// An aggregate is copied to a slot of its own.
    pub fn load(&mut self, address: Value, ty: &Ty, align: u32, is_volatile: bool) -> Result<Value> {
        if ty.is_aggregate() {
            let slot = self.temporary(ty);
            self.copy(slot, address, ty.bytes, align.min(ty.align), is_volatile);
            return Ok(slot);
        }
        let (holder, access) = (ty.holder()?, Access { align });
        require!(holder != Type::VOID, "nothing can be loaded through a pointer to void");
        let value = match pieces(ty) {
            None => self.out.push_with(Ir::Load(access), &[address], holder, flags(is_volatile)),
            Some(pieces) => pieces.fold(self.out.constant(holder, 0), |whole, (offset, piece)| {
                let address = self.out.ptr_offset(address, offset.into());
                let piece =
                    self.out.push_with(Ir::Load(access.at_offset(offset)), &[address], piece, flags(is_volatile));
                let piece = self.out.resize(piece, holder.scalar, false);
                let piece = self.out.binary_constant(BinaryOp::Shl, piece, (8 * offset).into());
                self.out.binary(BinaryOp::Or, whole, piece)
            }),
        };
        let value = ty.as_number().map_or(value, |number| self.wrapped(value, number));
        Ok(self.unheld(value, ty))
    }

    pub fn store(&mut self, address: Value, value: Value, ty: &Ty, align: u32, is_volatile: bool) -> Result {
        require!(!self.out.ty(address).points_to_read_only(), "constant memory cannot be written");
        let (value, access) = (self.held(value), Access { align });
        if ty.is_aggregate() {
            // The aggregate may be a member of a packed one.
            self.copy(address, value, ty.bytes, align.min(self.align_of_aggregate(value)), is_volatile);
        } else if let Some(pieces) = pieces(ty) {
            for (offset, piece) in pieces {
                let lowered = self.out.binary_constant(BinaryOp::LShr, value, (8 * offset).into());
                let args = [self.out.ptr_offset(address, offset.into()), self.out.resize(lowered, piece.scalar, false)];
                self.out.push_with(Ir::Store(access.at_offset(offset)), &args, Type::VOID, flags(is_volatile));
            }
        } else {
            self.out.push_with(Ir::Store(access), &[address, value], Type::VOID, flags(is_volatile));
        }
        Ok(())
    }

    fn align_of_aggregate(&self, address: Value) -> u32 {
        if let Ir::SlotAddress(slot) = self.out.function[address].op { self.out.function.slots[slot].align } else { 1 }
    }

    pub fn copy(&mut self, target: Value, source: Value, bytes: u32, align: u32, is_volatile: bool) {
        if bytes > 0 {
            self.out.push_with(Ir::Copy { bytes, align }, &[target, source], Type::VOID, flags(is_volatile));
        }
    }

    /// Also gives what follows this set of memory operands.
    fn place(&mut self, pointer: Id, operands: Operands<'u>) -> Result<(Place<'u>, Operands<'u>)> {
        let (address, mask) = (self.operand(pointer)?, operands.get(0).unwrap_or(0));
        let ty = self.unit.ty(address.ty.pointer()?.1)?;
        let align = if mask & ALIGNED == 0 { ty.align } else { 1 << (operands.word(1)? | MAX_ALIGN).trailing_zeros() };
        let is_volatile = mask & VOLATILE != 0 || self.unit.decorations(pointer).has(Mark::Volatile);
        let rest = operands.after(1 + (mask & WITH_OPERANDS).count_ones() as usize);
        Ok((Place { address: address.value, ty, align, is_volatile }, rest))
    }

    pub fn read(&mut self, o: Operation<'u>) -> Result<Value> {
        let pointer = o.args.word(0)?;
        if let Some(built_in) = self.unit.decorations(pointer).built_in {
            return self.built_in_variable(built_in, o.ty);
        }
        let (place, _) = self.place(pointer, o.args.after(1))?;
        // A compiler may know of more alignment than the type has, but the checks hold a program only to that.
        self.load(place.address, o.ty, place.align.min(o.ty.align), place.is_volatile)
    }

    pub fn write(&mut self, op: Op, words: Operands<'u>) -> Result {
        let operands = words.after(if op == Op::CopyMemorySized { 3 } else { 2 });
        let (target, rest) = self.place(words.word(0)?, operands)?;
        if op == Op::Store {
            let object = self.arg(words, 1)?;
            let align = target.align.min(object.ty.align);
            return self.store(target.address, object.value, object.ty, align, target.is_volatile);
        }
        require!(!self.out.ty(target.address).points_to_read_only(), "constant memory cannot be written");
        let (source, _) = self.place(words.word(1)?, if rest.0.is_empty() { operands } else { rest })?;
        let (align, is_volatile) = (target.align.min(source.align), target.is_volatile || source.is_volatile);
        let bytes = if op == Op::CopyMemory { Some(target.ty.bytes.into()) } else { self.known(words.word(2)?)? };
        match bytes.and_then(|bytes| i32::try_from(bytes).ok()) {
            Some(bytes) => self.copy(target.address, source.address, bytes as u32, align, is_volatile),
            None => {
                let bytes = self.integer(words.word(2)?, Scalar::I64, false)?;
                self.copy_in_loop(target.address, source.address, bytes, is_volatile);
            }
        }
        Ok(())
    }

    fn copy_in_loop(&mut self, target: Value, source: Value, bytes: Value, is_volatile: bool) {
        let out = &mut self.out;
        let [test, step, done] = [(); 3].map(|()| out.function.add_block());
        let (offset, zero) = (out.function.add_param(test, Type::I64), out.constant(Type::I64, 0));
        out.jump(test, &[zero]);
        out.block = test;
        let has_more = out.compare(Comparison::ULt, offset, bytes);
        out.branch(has_more, step, done);
        out.block = step;
        let [to, from] = [target, source].map(|start| out.ptr_add(start, offset));
        let byte = out.push_with(Ir::Load(Access { align: 1 }), &[from], Type::I8, flags(is_volatile));
        out.push_with(Ir::Store(Access { align: 1 }), &[to, byte], Type::VOID, flags(is_volatile));
        let next = out.binary_constant(BinaryOp::Add, offset, 1);
        out.jump(test, &[next]);
        out.block = done;
    }

    pub fn address(&mut self, o: Operation<'u>) -> Result<Option<Value>> {
        Ok(Some(match o.op {
            Op::AccessChain | Op::InBoundsAccessChain => self.access_chain(o.args, false)?,
            // The two types must be the same, but in a constant `llvm-spirv` 19 leaves the base with that of its variable.
            Op::PtrAccessChain | Op::InBoundsPtrAccessChain if self.depth > 0 && o.args.0.len() == 2 => {
                let (base, target) = (self.arg(o.args, 0)?, self.unit.ty(o.ty.pointer()?.1)?);
                base.ty.pointer()?;
                self.element(base.value, o.args.word(1)?, target)?
            }
            Op::PtrAccessChain | Op::InBoundsPtrAccessChain => self.access_chain(o.args, true)?,
            Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff => {
                let a = self.arg(o.args, 0)?;
                let (b, target) = (self.operand_like(o.args.word(1)?, a.ty)?, self.unit.ty(a.ty.pointer()?.1)?);
                if o.op != Op::PtrDiff {
                    let comparison = if o.op == Op::PtrEqual { Comparison::Eq } else { Comparison::Ne };
                    return Ok(Some(self.out.compare(comparison, a.value, b)));
                }
                let [a, b] = [a.value, b].map(|pointer| self.out.cast(CastOp::Bitcast, pointer, Type::I64));
                let bytes = self.out.binary(BinaryOp::Sub, a, b);
                let count = self.out.binary_constant(BinaryOp::SDiv, bytes, target.bytes.into());
                self.resized(count, o.ty.of_class(Class::Int)?, true)
            }
            Op::GenericPtrMemSemantics => {
                let pointer = self.arg(o.args, 0)?;
                require!(pointer.ty.pointer()?.0 == AddressSpace::Generic, "the pointer is not generic");
                let local = self.out.cast(CastOp::ToSpace, pointer.value, Type::ptr(AddressSpace::Local));
                let is_other = self.out.compare_constant(Comparison::Eq, local, 0);
                let is_local = self.out.unary(UnaryOp::Not, is_other);
                let [of_group, of_device] = [0x100, 0x200].map(|bits| self.out.constant(Type::I32, bits));
                self.out.select(is_local, of_group, of_device)
            }
            Op::SizeOf => {
                let ty = self.arg(o.args, 0)?.ty;
                self.out.constant(Type::I32, self.unit.ty(ty.pointer()?.1)?.bytes.into())
            }
            _ => return Ok(None),
        }))
    }

    fn access_chain(&mut self, args: Operands<'u>, has_element: bool) -> Result<Value> {
        let base = self.arg(args, 0)?;
        let (mut address, mut ty) = (base.value, self.unit.ty(base.ty.pointer()?.1)?);
        if has_element {
            address = self.element(address, args.word(1)?, ty)?;
        }
        for &index in args.after(1 + usize::from(has_element)).0 {
            (address, ty) = match ty.shape {
                Shape::Array(element, _) | Shape::Vector(_, element) => {
                    let element = self.unit.ty(element)?;
                    (self.element(address, index, element)?, element)
                }
                _ => {
                    ty.ir()?;
                    let Some(index) = self.known(index)? else { refuse!("the index of a member is not a constant") };
                    let (member, offset) = ty.part(index)?;
                    (self.out.ptr_offset(address, offset.into()), self.unit.ty(member)?)
                }
            };
        }
        if self.inputs.contains(&base.value) {
            self.inputs.insert(address);
        }
        Ok(address)
    }

    fn element(&mut self, address: Value, index: Id, ty: &Ty) -> Result<Value> {
        let operand = self.operand(index)?;
        let number = operand.ty.of_class(Class::Int)?;
        if let Some(known) = self.out.function.as_signed_constant(operand.value).filter(|_| !number.is_odd()) {
            if known != 0 {
                ty.ir()?;
            }
            return Ok(self.out.ptr_offset(address, known.wrapping_mul(ty.bytes.into())));
        }
        ty.ir()?;
        let mut bytes = self.integer(index, Scalar::I64, true)?;
        if ty.bytes != 1 {
            let stride = self.out.constant(Type::I64, ty.bytes.into());
            bytes = self.out.push_with(Ir::Binary(BinaryOp::Mul), &[bytes, stride], Type::I64, Flags::NO_SIGNED_WRAP);
        }
        Ok(self.out.ptr_add(address, bytes))
    }
}
