//! Makes an access depend on its being within bounds. One that is not made reads zero.

use clc_ir::{AddressSpace, Block, CastOp, Comparison, Edge, Inst, Op, Query, Terminator, Type, Value};
use smallvec::{SmallVec, smallvec};

use super::objects::{TRUSTED, UNKNOWN, fits};
use super::shadowing::{Shadow, Shadowing};
use super::site::{AccessKind, pack_access};

#[derive(Clone, Copy)]
struct Touch {
    pointer: Value,
    bytes: u32,
    kind: AccessKind,
}

impl Touch {
    fn limit(self, shadow: Shadow) -> Value {
        if self.kind == AccessKind::Read { shadow.readable } else { shadow.writable }
    }
}

impl Shadowing<'_> {
    fn accesses(&self, inst: &Inst) -> SmallVec<[Touch; 2]> {
        let access = |operand: usize, bytes, kind| Touch { pointer: inst.args[operand], bytes, kind };
        match inst.op {
            Op::Load(_) => smallvec![access(0, inst.ty.bytes(), AccessKind::Read)],
            Op::Store(_) => smallvec![access(0, self.out.ty(inst.args[1]).bytes(), AccessKind::Write)],
            Op::Atomic(_) => smallvec![access(0, inst.ty.bytes(), AccessKind::Atomic)],
            Op::Zero { bytes, .. } => smallvec![access(0, bytes, AccessKind::Write)],
            Op::Copy { bytes, .. } => {
                smallvec![access(1, bytes, AccessKind::Read), access(0, bytes, AccessKind::Write)]
            }
            _ => SmallVec::new(),
        }
    }

    fn is_plainly_safe(&mut self, access: Touch) -> bool {
        let shadow = self.shadow(access.pointer);
        let known = |value| self.out.function.as_constant(value);
        let end = known(shadow.offset).and_then(|offset| offset.checked_add(access.bytes.into()));
        known(shadow.object) == Some(TRUSTED)
            || end.zip(known(access.limit(shadow))).is_some_and(|(end, limit)| end <= limit)
    }

    /// A block that is as cold as the current one.
    fn next_block(&mut self) -> Block {
        let block = self.out.function.add_block();
        self.out.function[block].cold = self.out.function[self.out.block].cold;
        block
    }

    fn cold_block(&mut self) -> Block {
        let block = self.out.function.add_block();
        self.out.function[block].cold = true;
        block
    }

    /// Appends an instruction, behind tests if it touches memory.
    pub fn guard(&mut self, value: Value) {
        let inst = self.out.function[value].clone();
        let mut accesses = self.accesses(&inst);
        accesses.retain(|access| !self.is_plainly_safe(*access));
        if accesses.is_empty() {
            return self.keep(value);
        }
        let done = self.next_block();
        let zero = (inst.ty != Type::VOID).then(|| self.out.constant(inst.ty, 0));
        for access in accesses {
            let allowed = self.test(access);
            self.out.jump(done, zero.as_slice());
            self.out.block = allowed;
        }
        // Its users now mean the joined result, so the access itself becomes a new value.
        let made = self.out.function.append(self.out.block, inst.clone());
        self.out.jump(done, zero.map(|_| made).as_slice());
        self.out.block = done;
        if zero.is_some() {
            self.out.function[value] = Inst::new(Op::Param, &[], inst.ty);
            self.out.function[done].params.push(value);
        }
    }

    /// Gives the block for an access that is allowed, and leaves the builder where a fault has been reported.
    fn test(&mut self, access: Touch) -> Block {
        let shadow = self.shadow(access.pointer);
        let (object, space) = (self.out.function.as_constant(shadow.object), self.out.ty(access.pointer).space());
        let (space, bytes) = (space.unwrap_or(AddressSpace::Private), self.number(access.bytes.into()));
        let allowed = self.next_block();
        if object != Some(UNKNOWN) {
            let (is_inside, outside) =
                (fits(&mut self.out, shadow.offset, bytes, access.limit(shadow)), self.cold_block());
            self.out.branch(is_inside, allowed, outside);
            self.out.block = outside;
        }
        let mut place = shadow.offset;
        if object.is_none_or(|object| object == UNKNOWN) {
            let (searching, faulty) = (self.next_block(), self.cold_block());
            let is_unknown = self.out.compare_constant(Comparison::Eq, shadow.object, UNKNOWN);
            self.out.terminate(branch(is_unknown, (searching, None), (faulty, Some(shadow.offset))));
            self.out.block = searching;
            let search = self.shared.objects.search(space, access.kind != AccessKind::Read);
            let address = self.out.cast(CastOp::Bitcast, access.pointer, Type::I64);
            let is_found = self.out.push(Op::Call(search), &[address, bytes], Type::BOOL);
            self.out.terminate(branch(is_found, (allowed, None), (faulty, Some(address))));
            self.out.block = faulty;
            place = self.out.function.add_param(faulty, Type::I64);
        }
        let what = self.number(pack_access(access.kind, space, access.bytes));
        let [x, y, z] = [0, 1, 2].map(|dimension| self.out.push(Op::Query(Query::GlobalId(dimension)), &[], Type::I64));
        let cells = [self.position(), what, shadow.object, place, x, y, z];
        self.out.push(Op::HostCall(self.shared.fault), &cells, Type::I32);
        allowed
    }
}

fn branch(condition: Value, if_true: (Block, Option<Value>), if_false: (Block, Option<Value>)) -> Terminator {
    let edges = [if_true, if_false].map(|(block, arg)| Edge::new(block, arg.as_slice()));
    Terminator::Branch(condition, edges)
}
