//! Gives every pointer its shadow, and carries shadows and taints through block parameters, calls and returns.
//!
//! A function gains parameters, as far as they apply: a shadow for each pointer, a taint for each parameter, the address
//! for its result's shadow and that for its taint, the position of its call, the address of the work-item's marks, and
//! the site of its call.

use clc_ir::{
    AddressSpace, BinaryOp, Block, Builder, CastOp, EntityRef, FuncId, Function, Op, Query, SecondaryMap, SubGroupOp,
    Terminator, Type, Value,
};

use super::atomics::Roles;
use super::limits::Limit;
use super::objects::{NULL, Object, TRUSTED, UNKNOWN};
use super::races::STATE_BYTES;
use super::shadowing::{Instrumenter, Shadow, Shadowing, Taint, is_outside_image};
use super::site::{Topic, UnsetUse, pack_position, tell};
use super::taint::taint_type;
use super::unset_memory::PRIVATE_PITCH;
use crate::base::CheckKind;

/// Where each part of a returned shadow is stored.
const CELL_OFFSETS: [i64; 4] = [0, 8, 16, 24];
const PRIVATE: Type = Type::ptr(AddressSpace::Private);

pub(super) fn instrument(
    shared: &mut Instrumenter,
    id: FuncId,
    function: &mut Function,
    roles: Roles,
    is_kernel: bool,
) {
    let extras = shared.extras[id];
    if extras.is_library && !extras.takes_position() && function.callees().is_empty() {
        return;
    }
    let (order, entry) = (function.reverse_postorder(), function.entry);
    let bodies: Vec<_> = order.iter().map(|&block| std::mem::take(&mut function[block].insts)).collect();
    let first_slot = shared.objects.add_slots(function);
    if shared.kinds.has(CheckKind::Unset) && shared.follows_private && !extras.is_library {
        function.slots.values_mut().for_each(|slot| slot.bytes = 2 * slot.bytes.next_multiple_of(PRIVATE_PITCH));
    }
    let mut this = Shadowing {
        shared,
        out: Builder::new(function, entry),
        extras,
        roles,
        shadows: SecondaryMap::new(),
        taints: SecondaryMap::new(),
        first_slot,
        result_cells: None,
        caller_position: None,
        caller_site: None,
        race_state: None,
        result_taint: None,
    };
    order[usize::from(is_kernel)..].iter().for_each(|&block| this.shadow_params(block));
    if is_kernel {
        this.begin_kernel()
    } else {
        this.begin_callee()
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

    pub fn follows(&self, kind: CheckKind) -> bool {
        self.shared.follows(self.extras, kind)
    }

    fn begin_callee(&mut self) {
        let (extras, result, entry) = (self.extras, self.out.function.result, self.out.function.entry);
        let (has_taints, has_marks) = (self.follows(CheckKind::Unset), self.follows(CheckKind::Races));
        let mut param = |is_wanted: bool, ty: Type| is_wanted.then(|| self.out.function.add_param(entry, ty));
        self.result_cells = param(result.scalar.is_ptr(), PRIVATE);
        self.result_taint = param(has_taints && result != Type::VOID, PRIVATE);
        self.caller_position = param(extras.takes_position(), Type::I64);
        self.race_state = param(has_marks, PRIVATE);
        self.caller_site = param(has_marks && extras.is_library, Type::I64);
        if extras.checks_image && is_outside_image(self.out.function) {
            let cells = [&[self.position()], &self.out.function.params()[..3]].concat();
            tell(&mut self.out, self.shared.host, Topic::Image, &cells);
        }
    }

    fn begin_kernel(&mut self) {
        if self.follows(CheckKind::Races) {
            self.race_state = Some(self.out.function.add_slot(STATE_BYTES, 8, None));
            self.begin_marks();
        }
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
        let params = self.out.function[block].params.clone();
        for &param in &params {
            if self.is_pointer(param) {
                let parts = [(); 4].map(|()| self.out.function.add_param(block, Type::I64));
                self.shadows[param] = Some(Shadow::from_parts(parts));
            }
        }
        if self.follows(CheckKind::Unset) {
            for param in params {
                let ty = taint_type(self.out.ty(param));
                self.taints[param] = Some(Taint::moved(self.out.function.add_param(block, ty)));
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
            _ if self.extras.is_library || self.is_from_limits(pointer) => {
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

    /// The shadows of those that are pointers, one after another, and then if wanted the taints of all.
    fn companions(&mut self, values: &[Value], has_taints: bool) -> Vec<Value> {
        let pointers: Vec<Value> = values.iter().copied().filter(|&value| self.is_pointer(value)).collect();
        let mut all: Vec<Value> = pointers.into_iter().flat_map(|pointer| self.shadow(pointer).parts()).collect();
        all.extend(values.iter().filter(|_| has_taints).map(|&value| self.taint_bytes(value)));
        all
    }

    pub fn keep(&mut self, value: Value) {
        self.out.function[self.out.block].insts.push(value);
    }

    fn instruction(&mut self, value: Value) {
        let inst = self.out.function[value].clone();
        self.out.position = inst.position;
        if inst.op.is_pure() {
            self.follow(value, &inst);
        }
        match inst.op {
            Op::Call(callee) => return self.call(value, callee),
            Op::Barrier if self.follows(CheckKind::Races) => self.pass_barrier(inst.args.first().copied()),
            Op::SubGroup(SubGroupOp::Barrier) if self.follows(CheckKind::Races) => {
                self.pass_sub_group_barrier(inst.args[0])
            }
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
        let (inst, extras) = (self.out.function[value].clone(), self.shared.extras[callee]);
        let [has_taints, has_marks] =
            [CheckKind::Unset, CheckKind::Races].map(|kind| self.shared.follows(extras, kind));
        let mut added = self.companions(&inst.args, has_taints);
        let cells = inst.ty.scalar.is_ptr().then(|| self.out.function.add_slot(32, 8, None));
        let taint = (has_taints && inst.ty != Type::VOID).then(|| taint_type(inst.ty));
        let taint = taint.map(|ty| (ty, self.out.function.add_slot(ty.bytes(), 1, None)));
        added.extend(cells.into_iter().chain(taint.map(|(_, slot)| slot)));
        added.extend(extras.takes_position().then(|| self.position()));
        if has_marks {
            // Where the caller has no marks, the callee meets only the library's own memory.
            added.push(self.race_state.unwrap_or_else(|| self.out.function.add_slot(STATE_BYTES, 8, None)));
            added.extend(extras.is_library.then(|| self.caller_site.unwrap_or_else(|| self.own_site())));
        }
        self.out.function[value].args.extend(added);
        self.keep(value);
        self.shadows[value] = cells.map(|cells| {
            Shadow::from_parts(CELL_OFFSETS.map(|offset| {
                let cell = self.out.ptr_offset(cells, offset);
                self.out.load(Type::I64, cell, 8)
            }))
        });
        match taint {
            Some((ty, slot)) if self.follows(CheckKind::Unset) => {
                self.taints[value] = Some(Taint::moved(self.out.load(ty, slot, 1)));
            }
            _ => self.follow(value, &inst),
        }
    }

    fn terminate(&mut self, mut terminator: Terminator) {
        if let Terminator::Branch(condition, _) = terminator {
            let position = self.out.function[condition].position;
            self.out.position = if position.line > 0 { position } else { self.out.position };
            self.require_set(condition, UnsetUse::Branch);
        }
        for edge in terminator.edges_mut() {
            let companions = self.companions(&edge.args, self.follows(CheckKind::Unset));
            edge.args.extend(companions);
        }
        if let (Terminator::Return(Some(result)), Some(cells)) = (&terminator, self.result_cells) {
            for (part, offset) in self.shadow(*result).parts().into_iter().zip(CELL_OFFSETS) {
                let cell = self.out.ptr_offset(cells, offset);
                self.out.store(cell, part, 8);
            }
        }
        if let (Terminator::Return(Some(result)), Some(slot)) = (&terminator, self.result_taint) {
            let taint = self.taint_bytes(*result);
            self.out.store(slot, taint, 1);
        }
        self.out.terminate(terminator);
    }
}
