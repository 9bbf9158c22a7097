//! Reorders the instructions of a block that has more vectors or masks alive than there are registers.
//!
//! The legaliser does each operation on all the pieces of a value before the next, which gives the processor
//! independent work but keeps every piece's temporaries alive at once. So the order is kept while the values fit. The
//! block is rebuilt from its end, and an instruction that would bring one value too many to life waits while something
//! nearby can go instead. Only instructions that make a vector or a mask change their order.

use std::collections::BTreeSet;

use cranelift_entity::EntityRef;
use smallvec::SmallVec;

use super::liveness::Liveness;
use crate::codegen::x86::machine::{Action, Class, Code, Inst, OperandKind, RESULT, Reg, SOURCES};
use crate::codegen::x86::processor::X86;

/// How far back an instruction may be fetched from. The processor can undo this much by itself, so that the pieces'
/// chains still overlap.
const WINDOW: usize = 48;
/// How many instructions are tried at each step.
const TRIES: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Free,
    /// Free between two `Effect`s.
    Load,
    /// Keeps its order among its like and `Effect`s, which keeps flags and pinned registers right.
    Fixed,
    Effect,
}

#[derive(Clone, Copy)]
struct Node {
    role: Role,
    /// The instruction that it must follow, apart from those that make its sources.
    follows: Option<u32>,
    /// How many of those that must follow it are not yet placed.
    awaited: u32,
}

#[derive(Clone, Copy, Default)]
struct Standing {
    /// The block that the rest is about, plus one.
    block: u32,
    /// The instruction that makes it, if that is in the block.
    source: Option<u32>,
    /// Whether what has been placed needs it.
    live: bool,
}

struct Scheduler<'a> {
    code: &'a Code,
    block: u32,
    insts: &'a [Inst],
    nodes: Vec<Node>,
    values: &'a mut [Standing],
    /// How many more values of each class fit.
    room: [i32; 3],
    ready: BTreeSet<u32>,
    /// Those that were ready and used no vector or mask, which can stand next to their first use at no cost.
    leaves: Vec<u32>,
}

/// Tells whether it changed anything.
pub(super) fn relieve_pressure(x86: X86, code: &mut Code, liveness: &Liveness) -> bool {
    let registers = Class::ALL.map(|class| x86.registers(class).count_ones());
    let mut values = Vec::new();
    let mut changed = false;
    for index in 0..code.blocks.len() {
        let (block, pressure) = (&code.blocks[index], liveness.blocks[index].pressure);
        // Nothing may come before the function's parameters are taken from their registers.
        let takes = code.insts[block.insts.clone()].iter().take_while(|inst| matches!(inst.action, Action::Take(_)));
        let range = block.insts.start + takes.count()..block.insts.end;
        let crowded =
            [Class::Mask, Class::Vector].iter().any(|&class| pressure[class as usize] > registers[class as usize]);
        if !crowded || block.cold || code.insts[range.clone()].iter().any(|inst| inst.action == Action::Clobber) {
            continue;
        }
        values.resize(code.regs.len(), Standing::default());
        let mut scheduler = Scheduler {
            code,
            block: index as u32 + 1,
            insts: &code.insts[range.clone()],
            nodes: Vec::with_capacity(range.len()),
            values: &mut values,
            // A few vector registers are left for constants.
            room: [i32::MAX / 2, registers[1] as i32, registers[2] as i32 - 2],
            ready: BTreeSet::new(),
            leaves: Vec::new(),
        };
        scheduler.link();
        for edge in &block.edges {
            let live = liveness.blocks[edge.target].values.iter().map(|live| live.reg);
            live.chain(edge.args.iter().copied()).for_each(|reg| scheduler.keep_alive(reg));
        }
        let order = scheduler.run();
        code.insts[range].copy_from_slice(&order);
        changed = true;
    }
    changed
}

impl Scheduler<'_> {
    fn role(&self, inst: &Inst) -> Role {
        let result = inst.regs[RESULT];
        let touches_memory = inst.kind != OperandKind::Register;
        if inst.ordered || (touches_memory && !result.is_some()) {
            Role::Effect
        } else if !result.is_some() || self.code.class(result) == Class::General {
            Role::Fixed
        } else if touches_memory {
            Role::Load
        } else {
            Role::Free
        }
    }

    fn standing(&mut self, reg: Reg) -> &mut Standing {
        let standing = &mut self.values[reg.index()];
        if standing.block != self.block {
            *standing = Standing { block: self.block, source: None, live: false };
        }
        standing
    }

    /// Each once.
    fn sources(&self, at: u32) -> SmallVec<[Reg; 5]> {
        let mut sources = SmallVec::new();
        for &reg in &self.insts[at as usize].regs[SOURCES] {
            if reg.is_some() && !self.code.is_constant(reg) && !sources.contains(&reg) {
                sources.push(reg);
            }
        }
        sources
    }

    fn link(&mut self) {
        let (mut last_fixed, mut last_effect) = (None, None);
        for (at, inst) in (0..).zip(self.insts) {
            let role = self.role(inst);
            let follows = match role {
                Role::Free => None,
                Role::Load => last_effect,
                Role::Fixed | Role::Effect => last_fixed.replace(at),
            };
            last_effect = if role == Role::Effect { Some(at) } else { last_effect };
            self.nodes.push(Node { role, follows, awaited: 0 });
            self.for_each_predecessor(at, |this, earlier| this.nodes[earlier as usize].awaited += 1);
            if inst.regs[RESULT].is_some() {
                self.standing(inst.regs[RESULT]).source = Some(at);
            }
        }
    }

    fn for_each_predecessor(&mut self, at: u32, mut each: impl FnMut(&mut Self, u32)) {
        let Node { role, follows, .. } = self.nodes[at as usize];
        for reg in self.sources(at) {
            if let Some(source) = self.standing(reg).source {
                each(self, source);
            }
        }
        follows.into_iter().for_each(|earlier| each(self, earlier));
        for earlier in (0..at).rev().take_while(|_| role == Role::Effect) {
            match self.nodes[earlier as usize].role {
                Role::Effect => break,
                Role::Load => each(self, earlier),
                _ => {}
            }
        }
    }

    /// A vector that only passes through takes no room, since it can be used from memory.
    fn keep_alive(&mut self, reg: Reg) {
        let (class, is_used) = (self.code.class(reg), self.values[reg.index()].block == self.block);
        let standing = self.standing(reg);
        let counts = standing.source.is_some() || (class == Class::Mask && is_used);
        if !std::mem::replace(&mut standing.live, true) && counts {
            self.room[class as usize] -= 1;
        }
    }

    /// How many more values of each class are alive before an instruction than after it.
    fn growth(&self, at: u32) -> [i32; 3] {
        let mut growth = [0; 3];
        let result = self.insts[at as usize].regs[RESULT];
        if result.is_some() && self.values[result.index()].live {
            growth[self.code.class(result) as usize] -= 1;
        }
        for reg in self.sources(at).into_iter().filter(|reg| !self.values[reg.index()].live) {
            growth[self.code.class(reg) as usize] += 1;
        }
        growth
    }

    fn fits(&self, at: u32) -> bool {
        self.growth(at).into_iter().zip(self.room).all(|(growth, room)| growth <= room.max(0))
    }

    fn next(&mut self) -> Option<u32> {
        let latest = *self.ready.last()?;
        if self.fits(latest) {
            return Some(latest);
        }
        while let Some(leaf) = self.leaves.pop() {
            if self.ready.contains(&leaf) {
                return Some(leaf);
            }
        }
        let mut near = self.ready.range(latest.saturating_sub(WINDOW as u32)..latest).rev().take(TRIES);
        Some(near.find(|&&at| self.fits(at)).map_or(latest, |&at| at))
    }

    fn make_ready(&mut self, at: u32) {
        self.ready.insert(at);
        let is_mobile = matches!(self.nodes[at as usize].role, Role::Free | Role::Load);
        if is_mobile && self.sources(at).iter().all(|&reg| self.code.class(reg) == Class::General) {
            self.leaves.push(at);
        }
    }

    fn run(&mut self) -> Vec<Inst> {
        for at in 0..self.insts.len() as u32 {
            if self.nodes[at as usize].awaited == 0 {
                self.make_ready(at);
            }
        }
        let mut order = Vec::with_capacity(self.insts.len());
        while let Some(at) = self.next() {
            self.ready.remove(&at);
            order.push(self.insts[at as usize]);
            let growth = self.growth(at);
            self.room = [0, 1, 2].map(|class| self.room[class] - growth[class]);
            self.sources(at).into_iter().for_each(|reg| self.values[reg.index()].live = true);
            self.for_each_predecessor(at, |this, earlier| {
                this.nodes[earlier as usize].awaited -= 1;
                if this.nodes[earlier as usize].awaited == 0 {
                    this.make_ready(earlier);
                }
            });
        }
        order.reverse();
        order
    }
}
