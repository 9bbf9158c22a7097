//! Decides what the registers hold when a block starts.

use std::cmp::Reverse;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::liveness::{DEAD, FAR, Live};
use super::{Allocator, Arrival, State};
use crate::codegen::x86::machine::{B, Class, Constant, OperandKind, Physical, Reg, SOURCES};

/// How deep into a loop its plan looks. Without a limit, a nest would cost the square of its depth.
const MOST_INNER_LOOPS: u32 = 8;

/// A value that is live on entry.
#[derive(Clone, Copy)]
struct Candidate {
    live: Live,
    /// Its position among the block's parameters.
    param: Option<usize>,
    /// The register that has it, or its argument, at the end of the predecessor that we follow.
    inherited: Option<Physical>,
    dirty: bool,
}

fn register_in(state: &State, reg: Reg) -> Option<Physical> {
    state.held().find(|&(_, holder)| holder == reg).map(|(register, _)| register)
}

impl Allocator<'_> {
    /// `arrivals` are the edges that go forwards.
    pub(super) fn enter(&mut self, index: usize, arrivals: &[Arrival]) {
        let is_hot = |arrival: &&Arrival| !self.code.blocks[arrival.source].cold;
        let Some(&followed) = arrivals.iter().rfind(is_hot).or(arrivals.last()) else { return };
        let others: Vec<Arrival> = (arrivals.iter())
            .filter(|arrival| arrival.source != followed.source && (is_hot(arrival) || self.code.blocks[index].cold))
            .copied()
            .collect();
        let is_header = self.code.blocks[index].loop_end.is_some();
        // A header is not yet part of its own plan.
        self.header = self.code.blocks[index].header.filter(|_| !is_header);
        let mut candidates = self.candidates(index, followed, is_header);
        if is_header {
            candidates = Class::ALL.into_iter().flat_map(|class| self.plan_loop(index, class, &candidates)).collect();
        } else {
            candidates.retain_mut(|candidate| self.is_kept_at_join(candidate, &others));
            if !self.code.blocks[index].params.is_empty() {
                candidates = self.nearest(candidates);
            }
        }
        self.assign(index, &candidates, is_header);
    }

    fn candidates(&mut self, index: usize, followed: Arrival, all: bool) -> Vec<Candidate> {
        let exit = &self.exits[followed.source];
        exit.held().for_each(|(register, reg)| self.locations[reg.index()] = register);
        let liveness = &self.liveness.blocks[index];
        let values = liveness.values.iter().filter_map(|&live| {
            let inherited = self.register_of(live.reg);
            let dirty = inherited.is_some_and(|register| exit.is_dirty(register));
            (all || inherited.is_some()).then_some(Candidate { live, param: None, inherited, dirty })
        });
        let args = &self.code.blocks[followed.source].edges[followed.edge].args;
        let params = self.code.blocks[index].params.iter().enumerate().map(|(position, &reg)| Candidate {
            live: Live { reg, distance: liveness.params[position] },
            param: Some(position),
            inherited: self.register_of(args[position]),
            dirty: true,
        });
        let candidates = values.chain(params.filter(|candidate| candidate.live.distance != DEAD)).collect();
        exit.held().for_each(|(_, reg)| self.locations[reg.index()] = super::NO_REGISTER);
        candidates
    }

    fn is_kept_at_join(&self, candidate: &mut Candidate, others: &[Arrival]) -> bool {
        let Live { reg, distance } = candidate.live;
        if let Some(position) = candidate.param {
            let is_at_hand = |arrival: &Arrival| {
                let arg = self.code.blocks[arrival.source].edges[arrival.edge].args[position];
                self.webs.of(arg) != self.webs.of(reg) || register_in(&self.exits[arrival.source], arg).is_some()
            };
            return candidate.inherited.is_some()
                || distance < FAR && (others.is_empty() || others.iter().any(is_at_hand));
        }
        let mut everywhere = true;
        for exit in others.iter().map(|arrival| &self.exits[arrival.source]) {
            let same = candidate.inherited.filter(|&register| exit.holders[usize::from(register)] == reg);
            match same.or_else(|| register_in(exit, reg)) {
                Some(register) => candidate.dirty |= exit.is_dirty(register),
                None => everywhere = false,
            }
        }
        everywhere || (candidate.dirty && distance < FAR)
    }

    /// As many as there are registers.
    fn nearest(&self, mut candidates: Vec<Candidate>) -> Vec<Candidate> {
        candidates.sort_by_key(|candidate| candidate.live.distance);
        let mut room = Class::ALL.map(|class| self.x86.registers(class).count_ones() as i32);
        candidates.retain(|candidate| {
            let room = &mut room[self.code.class(candidate.live.reg) as usize];
            *room -= 1;
            *room >= 0
        });
        candidates
    }

    /// A loop holds the values that it changes, and in the registers that its work leaves over, the unchanging values
    /// that it uses most. The others stay in memory for the whole loop, where most instructions can use them as well.
    fn plan_loop(&self, header: usize, class: Class, candidates: &[Candidate]) -> Vec<Candidate> {
        let pressure = self.blocks_with_a_say(header).map(|index| self.liveness.blocks[index].pressure[class as usize]);
        let pressure = pressure.max().unwrap_or(0) as usize;
        let registers = self.x86.registers(class).count_ones() as usize;

        let of_class = candidates.iter().filter(|candidate| self.code.class(candidate.live.reg) == class);
        let of_class =
            of_class.filter(|candidate| self.code.constant(candidate.live.reg) != Some(&Constant::Undefined));
        let (mut used, mut idle): (Vec<Candidate>, Vec<_>) =
            of_class.partition(|candidate| candidate.live.distance < FAR);
        let is_variable = |candidate: &&Candidate| !self.code.is_constant(candidate.live.reg);
        let unchanging = used.iter().chain(&idle).filter(is_variable).filter(|candidate| candidate.param.is_none());
        // What the loop needs for the values that it makes or changes.
        let working = pressure.saturating_sub(unchanging.count());

        let mut chosen: Vec<Candidate> = used.extract_if(.., |candidate| candidate.param.is_some()).collect();
        chosen.extend(idle.extract_if(.., |candidate| candidate.param.is_some()));
        if working > registers {
            chosen.retain(|candidate| candidate.live.distance < FAR);
            chosen.sort_by_key(|candidate| candidate.live.distance);
            chosen.truncate(registers - 2);
        }
        let room = registers.saturating_sub(working);
        if used.len() > room {
            let weights = self.weigh_uses(self.blocks_with_a_say(header), &used);
            used.sort_by_key(|candidate| Reverse(weights[&candidate.live.reg].0));
            // One that cannot be used from memory needs a register for the moment.
            let needs_spare = used[room..].iter().any(|candidate| weights[&candidate.live.reg].1);
            used.truncate(room.saturating_sub(usize::from(needs_spare)));
            // If one has to make way after all, its store should not be in the loop.
            used.iter_mut().for_each(|candidate| candidate.dirty = false);
        } else {
            idle.retain(|candidate| candidate.inherited.is_some());
            idle.sort_by_key(|candidate| candidate.live.distance);
            idle.truncate(room - used.len());
            chosen.append(&mut idle);
        }
        chosen.append(&mut used);
        chosen
    }

    /// A loop's blocks, apart from those that are colder than it, or too deep inside it.
    fn blocks_with_a_say(&self, header: usize) -> impl Iterator<Item = usize> {
        let (blocks, deepest) = (&self.code.blocks, self.code.blocks[header].depth + MOST_INNER_LOOPS);
        let next = move |&index: &usize| {
            let next = blocks[index].loop_end.filter(|_| blocks[index].depth > deepest).unwrap_or(index + 1);
            (Some(next) < blocks[header].loop_end).then_some(next)
        };
        std::iter::successors(Some(header), next).filter(move |&index| !blocks[index].cold || blocks[header].cold)
    }

    /// What each value would cost in memory, and whether some use needs it in a register.
    fn weigh_uses(&self, blocks: impl Iterator<Item = usize>, values: &[Candidate]) -> FxHashMap<Reg, (u64, bool)> {
        let mut weights: FxHashMap<_, _> = values.iter().map(|candidate| (candidate.live.reg, (0, false))).collect();
        for block in blocks.map(|index| &self.code.blocks[index]) {
            let frequency = 1u64 << (3 * block.depth.min(10));
            for inst in &self.code.insts[block.insts.clone()] {
                for position in SOURCES.filter(|&position| inst.regs[position].is_some()) {
                    if let Some((weight, needs_register)) = weights.get_mut(&inst.regs[position]) {
                        let folds = inst.kind == OperandKind::Register
                            && (position == B || position < B && { *inst }.try_swap(position, B));
                        *weight += frequency * if folds { 2 } else { 3 };
                        *needs_register |= !folds;
                    }
                }
            }
        }
        weights
    }

    /// Values stay in the registers that they come in, as far as they can.
    fn assign(&mut self, index: usize, candidates: &[Candidate], is_header: bool) {
        let start = self.code.blocks[index].insts.start as u32;
        let settle = |this: &mut Self, register: Physical, candidate: &Candidate| {
            let Live { reg, distance } = candidate.live;
            this.hold(register, Live { reg, distance: start + distance }, candidate.dirty);
            let web = this.webs.of(reg);
            if is_header || (candidate.param.is_some() && this.habits[web.index()] == super::NO_REGISTER) {
                this.habits[web.index()] = register;
            }
        };
        for params in [false, true] {
            for candidate in candidates.iter().filter(|candidate| candidate.param.is_some() == params) {
                if let Some(register) = candidate.inherited.filter(|register| self.state.occupied >> register & 1 == 0)
                {
                    settle(self, register, candidate);
                }
            }
        }
        for candidate in candidates {
            let reg = candidate.live.reg;
            if self.register_of(reg).is_none() {
                let register = self.choose(reg, self.free(self.code.class(reg)));
                settle(self, register.expect("no more values are chosen than there are registers"), candidate);
            }
        }
    }
}
