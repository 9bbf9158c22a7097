//! Gives every pointer its shadow, and carries shadows through block parameters, calls and returns.
//!
//! A function that takes or returns pointers gets more parameters: a shadow for each pointer, the address at which to
//! store its result's shadow, and in the library the position of its call.

use clc_ir::{
    AddressSpace, BinaryOp, Block, Builder, CastOp, EntityRef, FuncId, Function, Op, Query, SecondaryMap, Terminator,
    Type, Value,
};

use super::limits::Limit;
use super::objects::{NULL, Object, TRUSTED, UNKNOWN};
use super::shadowing::{Instrumenter, Shadow, Shadowing};
use super::site::pack_position;

/// Where each part of a returned shadow is stored.
const CELL_OFFSETS: [i64; 4] = [0, 8, 16, 24];

pub(super) fn instrument(shared: &mut Instrumenter, id: FuncId, function: &mut Function, is_kernel: bool) {
    let (is_library, takes_shadows) = (shared.is_library[id] && !is_kernel, shared.takes_shadows[id]);
    if is_library && !takes_shadows && !function.values.values().any(|inst| matches!(inst.op, Op::Call(_))) {
        return;
    }
    let (order, entry) = (function.reverse_postorder(), function.entry);
    let bodies: Vec<_> = order.iter().map(|&block| std::mem::take(&mut function[block].insts)).collect();
    let first_slot = shared.objects.add_slots(function);
    let out = Builder::new(function, entry);
    let mut this = Shadowing {
        shared,
        out,
        is_library,
        shadows: SecondaryMap::new(),
        first_slot,
        result_cells: None,
        caller_position: None,
    };
    if is_kernel {
        this.shadow_arguments();
    }
    order[usize::from(is_kernel)..].iter().for_each(|&block| this.shadow_params(block));
    if this.out.function.result.scalar.is_ptr() {
        this.result_cells = Some(this.out.function.add_param(entry, Type::ptr(AddressSpace::Private)));
    }
    if is_library && takes_shadows {
        this.caller_position = Some(this.out.function.add_param(entry, Type::I64));
    }
    for (block, body) in order.into_iter().zip(bodies) {
        let terminator = std::mem::take(&mut this.out.function[block].terminator);
        this.out.block = block;
        body.into_iter().for_each(|value| this.instruction(value));
        this.terminate(terminator);
    }
}

impl Shadowing<'_> {
    fn is_pointer(&self, value: Value) -> bool {
        self.out.ty(value).scalar.is_ptr()
    }

    pub fn number(&mut self, number: u64) -> Value {
        self.out.constant(Type::I64, number)
    }

    /// The packed position of the instruction in hand.
    pub fn position(&mut self) -> Value {
        self.caller_position.unwrap_or_else(|| self.number(pack_position(self.out.position)))
    }

    fn shadow_arguments(&mut self) {
        for (index, param) in self.out.function.params().to_vec().into_iter().enumerate() {
            let object = self.shared.objects.argument(index);
            if let Object::Argument { .. } = self.shared.objects.all[object as usize] {
                let (readable, writable) =
                    (Limit::Readable(index).read(&mut self.out), Limit::Writable(index).read(&mut self.out));
                self.shadows[param] =
                    Some(Shadow { object: self.number(object), offset: self.number(0), readable, writable });
            }
        }
    }

    fn shadow_params(&mut self, block: Block) {
        for param in self.out.function[block].params.clone() {
            if self.is_pointer(param) {
                let parts = [(); 4].map(|()| self.out.function.add_param(block, Type::I64));
                self.shadows[param] = Some(Shadow::from_parts(parts));
            }
        }
    }

    /// Whether it is the checks' own pointer to a flag of the host's.
    fn is_from_limits(&self, pointer: Value) -> bool {
        let function = &self.out.function;
        matches!(function[pointer].args[..], [address] if matches!(function[address].op, Op::Query(Query::Limit(_))))
    }

    pub fn shadow(&mut self, pointer: Value) -> Shadow {
        if let Some(shadow) = self.shadows[pointer] {
            return shadow;
        }
        let object = match self.out.function[pointer].op {
            _ if self.is_library || self.is_from_limits(pointer) => {
                return Shadow::from_parts([TRUSTED, 1 << 62, u64::MAX, u64::MAX].map(|part| self.number(part)));
            }
            Op::SlotAddress(slot) => self.first_slot + slot.index() as u64,
            Op::GlobalAddress(global) => self.shared.objects.global(global),
            Op::Const(0) | Op::Undef => NULL,
            _ => UNKNOWN,
        };
        let bytes = self.shared.objects.bytes(object);
        Shadow::from_parts([object, 0, bytes, bytes].map(|part| self.number(part)))
    }

    /// The shadows of those that are pointers, one after another.
    fn shadows_of(&mut self, values: &[Value]) -> Vec<Value> {
        let pointers: Vec<Value> = values.iter().copied().filter(|&value| self.is_pointer(value)).collect();
        pointers.into_iter().flat_map(|pointer| self.shadow(pointer).parts()).collect()
    }

    pub fn keep(&mut self, value: Value) {
        self.out.function[self.out.block].insts.push(value);
    }

    fn instruction(&mut self, value: Value) {
        let inst = self.out.function[value].clone();
        self.out.position = inst.position;
        match inst.op {
            Op::Call(callee) if self.shared.takes_shadows[callee] => return self.call(value, callee),
            Op::PtrAdd => {
                let base = self.shadow(inst.args[0]);
                let known = |value| self.out.function.as_constant(value);
                let offset = match (known(base.offset), known(inst.args[1])) {
                    (Some(a), Some(b)) => self.number(a.wrapping_add(b)),
                    (Some(0), None) => inst.args[1],
                    _ => self.out.binary(BinaryOp::Add, base.offset, inst.args[1]),
                };
                self.shadows[value] = Some(Shadow { offset, ..base });
            }
            Op::Select if inst.ty.scalar.is_ptr() => {
                let [a, b] = [1, 2].map(|index| self.shadow(inst.args[index]).parts());
                let parts = [0, 1, 2, 3].map(|part| self.out.select(inst.args[0], a[part], b[part]));
                self.shadows[value] = Some(Shadow::from_parts(parts));
            }
            Op::Cast(CastOp::Bitcast) if inst.ty.scalar.is_ptr() && self.is_pointer(inst.args[0]) => {
                self.shadows[value] = Some(self.shadow(inst.args[0]));
            }
            _ => return self.guard(value),
        }
        self.keep(value);
    }

    fn call(&mut self, value: Value, callee: FuncId) {
        let args = self.out.function[value].args.clone();
        let mut added = self.shadows_of(&args);
        let cells = self.is_pointer(value).then(|| self.out.function.add_slot(32, 8, None));
        added.extend(cells);
        if self.shared.is_library[callee] {
            added.push(self.position());
        }
        self.out.function[value].args.extend(added);
        self.keep(value);
        self.shadows[value] = cells.map(|cells| {
            Shadow::from_parts(CELL_OFFSETS.map(|offset| {
                let cell = self.out.ptr_offset(cells, offset);
                self.out.load(Type::I64, cell, 8)
            }))
        });
    }

    fn terminate(&mut self, mut terminator: Terminator) {
        for edge in terminator.edges_mut() {
            let shadows = self.shadows_of(&edge.args);
            edge.args.extend(shadows);
        }
        if let (Terminator::Return(Some(result)), Some(cells)) = (&terminator, self.result_cells) {
            for (part, offset) in self.shadow(*result).parts().into_iter().zip(CELL_OFFSETS) {
                let cell = self.out.ptr_offset(cells, offset);
                self.out.store(cell, part, 8);
            }
        }
        self.out.terminate(terminator);
    }
}
