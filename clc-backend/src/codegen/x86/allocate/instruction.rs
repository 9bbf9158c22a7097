//! Finds the registers of one instruction.

use cranelift_entity::EntityRef;

use super::liveness::{DEAD, Live};
use super::{AT_HOME, Allocator, Location, Move};
use crate::codegen::x86::machine::{
    A, Action, B, CALLEE_SAVED, Class, Constant, INDEX, MASK, NO_REGISTER, OperandKind, Physical, RESULT, Reg, SOURCES,
    TIED, members,
};
use crate::codegen::x86::opcode::Reach;
use crate::codegen::x86::opcode::general::{Alu, LEA};

/// A value that could be used from memory is loaded if it is used again within this many instructions of its block.
const SOON: u32 = 48;

impl Allocator<'_> {
    pub(super) fn instruction(&mut self, at: usize) {
        self.at = at as u32;
        let registers = match self.code.insts[at].action {
            Action::Pin(register) => self.pin(at, register),
            Action::Take(register) => {
                self.pinned = 0;
                self.define(at, register);
                [register, NO_REGISTER, NO_REGISTER, NO_REGISTER, NO_REGISTER, NO_REGISTER]
            }
            Action::Clobber => {
                members(self.state.occupied & !CALLEE_SAVED).for_each(|register| self.vacate(register, CALLEE_SAVED));
                [NO_REGISTER; 6]
            }
            _ => {
                self.arrange(at);
                self.ordinary(at)
            }
        };
        self.output.registers.push(registers);
    }

    fn ordinary(&mut self, at: usize) -> [Physical; 6] {
        let (regs, next) = (self.code.insts[at].regs, self.liveness.next_uses[at]);
        let mut registers = [NO_REGISTER; 6];
        let held = |this: &Self, position: usize| regs[position].is_some().then(|| this.register_of(regs[position]))?;
        let mut needed =
            SOURCES.filter_map(|position| held(self, position)).fold(0, |set, register| set | 1 << register);
        for position in [A, INDEX, MASK, B].into_iter().filter(|&position| regs[position].is_some()) {
            let reg = regs[position];
            registers[position] = match self.register_of(reg) {
                Some(register) => register,
                None if position == B && self.stays_at_home(at) => {
                    self.home(reg);
                    AT_HOME
                }
                None => {
                    let register = self.obtain(reg, needed);
                    self.fetch(reg, register);
                    self.hold(register, Live { reg, distance: self.at }, false);
                    needed |= 1 << register;
                    register
                }
            };
        }
        let tied = held(self, TIED);
        let mut dying = 0;
        for position in SOURCES {
            if let Some(register) = held(self, position) {
                self.next_uses[usize::from(register)] = next[position];
                dying |= u64::from(next[position] == DEAD) << register;
            }
        }
        if regs[TIED].is_some() {
            let register = match tied {
                Some(register) if next[TIED] == DEAD => register,
                // If the tied value is the one to give up its register, there is nothing to copy.
                _ => self.obtain(regs[RESULT], needed & !tied.map_or(0, |register| 1 << register)),
            };
            match tied {
                Some(source) if source == register => {}
                Some(source) => self.push_move(regs[TIED], Location::Register(source), Location::Register(register)),
                None => self.fetch(regs[TIED], register),
            }
            (registers[RESULT], registers[TIED]) = (register, register);
        }
        members(dying).for_each(|register| self.release(register));
        if regs[RESULT].is_some() {
            if !regs[TIED].is_some() {
                registers[RESULT] = self.obtain(regs[RESULT], 0);
            }
            self.define(at, registers[RESULT]);
        }
        registers
    }

    /// Orders interchangeable sources so that the one destroyed is not needed again, and one in memory can stay there.
    fn arrange(&mut self, at: usize) {
        let inst = &self.code.insts[at];
        if inst.regs[TIED].is_some() {
            let mut best = self.cost_of_tying(at, TIED);
            for position in [A, B] {
                if best > 0 && self.code.insts[at].regs[position].is_some() {
                    let cost = self.cost_of_tying(at, position);
                    if cost < best && self.swap(at, TIED, position) {
                        best = cost;
                    }
                }
            }
            let inst = &self.code.insts[at];
            let adds = inst.action == Action::Machine(Alu::Add.registers()) && inst.kind == OperandKind::Register;
            if adds && best > 1 && [TIED, B].iter().all(|&source| self.register_of(inst.regs[source]).is_some()) {
                let inst = &mut self.code.insts[at];
                (inst.action, inst.kind) = (Action::Machine(LEA), OperandKind::Memory);
                inst.regs.swap(TIED, INDEX);
                self.liveness.next_uses[at].swap(TIED, INDEX);
            }
        }
        let (regs, next) = (&self.code.insts[at].regs, &self.liveness.next_uses[at]);
        let first_is_away = regs[A].is_some() && regs[B].is_some() && self.register_of(regs[A]).is_none();
        if first_is_away && (self.register_of(regs[B]).is_some() || next[A] > next[B]) {
            self.swap(at, A, B);
        }
    }

    fn cost_of_tying(&self, at: usize, position: usize) -> u32 {
        let regs = &self.code.insts[at].regs;
        let dies = self.liveness.next_uses[at][position] == DEAD;
        match self.register_of(regs[position]) {
            Some(register) if dies => u32::from(self.habits[self.leader(regs[RESULT]).index()] != register),
            None if dies => 2,
            None => 3,
            Some(_) => 4,
        }
    }

    fn swap(&mut self, at: usize, first: usize, second: usize) -> bool {
        let swapped = self.code.insts[at].try_swap(first, second);
        if swapped {
            self.liveness.next_uses[at].swap(first, second);
        }
        swapped
    }

    /// Whether operand `B`, which is in no register, is best used from memory.
    fn stays_at_home(&self, at: usize) -> bool {
        let inst = &self.code.insts[at];
        let allowed = matches!(inst.action, Action::Machine(opcode) if opcode.reach != Reach::Never);
        if !allowed || inst.kind != OperandKind::Register {
            return false;
        }
        let class = self.code.class(inst.regs[B]);
        let spare = self.free(class).count_ones();
        match self.code.constant(inst.regs[B]) {
            Some(Constant::Undefined | Constant::Frame(_)) => false,
            Some(_) if class != Class::Vector => false,
            Some(Constant::Bits(0)) if spare > 1 => false,
            _ => spare <= 2 || self.liveness.next_uses[at][B] >= self.block_end.min(self.at + SOON),
        }
    }

    fn define(&mut self, at: usize, register: Physical) {
        let (reg, distance) = (self.code.insts[at].regs[RESULT], self.liveness.next_uses[at][RESULT]);
        if !reg.is_some() {
            return;
        }
        self.output.written |= 1 << register;
        if distance != DEAD {
            self.hold(register, Live { reg, distance }, true);
            let leader = self.leader(reg);
            let habit = self.habits[leader.index()];
            let planned = self.header.map_or(0, |header| self.entries[header].occupied);
            if habit == NO_REGISTER || planned >> habit & 1 == 0 {
                self.habits[leader.index()] = register;
            }
        }
    }

    /// Gives an empty register for a value, never by taking one of those `needed`.
    fn obtain(&mut self, reg: Reg, needed: u64) -> Physical {
        let class = self.code.class(reg);
        self.choose(reg, self.free(class)).unwrap_or_else(|| {
            let candidates = self.x86.registers(class) & self.state.occupied & !needed;
            let victim = members(candidates).max_by_key(|&register| self.dispensability(register));
            let victim = victim.expect("no instruction needs every register of a class");
            self.evict(victim);
            victim
        })
    }

    /// The distance to the next use, stretched for a value that needs no store, and shrunk for one that the loop would
    /// have to load again before it goes round.
    fn dispensability(&self, register: Physical) -> u64 {
        let index = usize::from(register);
        let resident =
            self.header.is_some_and(|header| self.entries[header].holders[index] == self.state.holders[index]);
        let weight = match (self.state.is_dirty(register), resident) {
            (true, _) => 2,
            (false, true) => 1,
            (false, false) => 5,
        };
        u64::from(self.next_uses[index] - self.at + 1) * weight
    }

    fn evict(&mut self, register: Physical) {
        let reg = self.state.holders[usize::from(register)];
        if self.state.is_dirty(register) {
            let home = self.home(reg);
            self.push_move(reg, Location::Register(register), home);
        }
        self.release(register);
    }

    /// Empties a register, into a free one of those `allowed` if there is any.
    fn vacate(&mut self, register: Physical, allowed: u64) {
        let reg = self.state.holders[usize::from(register)];
        let free = self.free(Class::of(register)) & allowed;
        match self.choose(reg, free).filter(|_| !self.code.is_constant(reg)) {
            Some(other) => {
                let (distance, dirty) = (self.next_uses[usize::from(register)], self.state.is_dirty(register));
                self.push_move(reg, Location::Register(register), Location::Register(other));
                self.release(register);
                self.hold(other, Live { reg, distance }, dirty);
            }
            None => self.evict(register),
        }
    }

    fn pin(&mut self, at: usize, register: Physical) -> [Physical; 6] {
        let (reg, next) = (self.code.insts[at].regs[A], self.liveness.next_uses[at][A]);
        let source = reg.is_some().then(|| self.register_of(reg)).flatten();
        self.pinned |= 1 << register;
        if let Some(source) = source {
            self.next_uses[usize::from(source)] = next;
        }
        if source == Some(register) && next == DEAD {
            self.release(register);
        } else if self.state.occupied >> register & 1 != 0 {
            self.vacate(register, !0);
        }
        match source {
            Some(source) if source != register => {
                self.push_move(reg, Location::Register(source), Location::Register(register));
                if next == DEAD {
                    self.release(source);
                }
            }
            None if reg.is_some() => self.fetch(reg, register),
            _ => {}
        }
        [NO_REGISTER, NO_REGISTER, register, NO_REGISTER, NO_REGISTER, NO_REGISTER]
    }

    fn fetch(&mut self, reg: Reg, register: Physical) {
        let home = self.home(reg);
        self.push_move(reg, home, Location::Register(register));
    }

    fn push_move(&mut self, reg: Reg, from: Location, to: Location) {
        self.output.moves.push((self.at, Move { from, to, shape: self.code.regs[reg].shape }));
    }
}
