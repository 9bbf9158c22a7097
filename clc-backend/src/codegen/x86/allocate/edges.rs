//! The moves that turn the registers at the end of a block into those that a successor expects.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::liveness::DEAD;
use super::{Allocator, Location, Move};
use crate::codegen::x86::machine::{CALLEE_SAVED, Constant, NO_REGISTER, Physical, RegShape, members};
use crate::codegen::x86::processor::X86;

impl Allocator<'_> {
    pub(super) fn resolve_edges(&mut self) {
        let mut wanted = vec![NO_REGISTER; self.code.regs.len()];
        for source in 0..self.code.blocks.len() {
            self.state = self.exits[source].clone();
            self.state.held().for_each(|(register, reg)| self.locations[reg.index()] = register);
            let mut resolved = [Vec::new(), Vec::new()];
            for (edge, resolved) in resolved.iter_mut().enumerate().take(self.code.blocks[source].edges.len()) {
                let target = self.code.blocks[source].edges[edge].target;
                self.entries[target].held().for_each(|(register, reg)| wanted[reg.index()] = register);
                let moves = self.simultaneous_moves(source, edge, &wanted);
                self.entries[target].held().for_each(|(_, reg)| wanted[reg.index()] = NO_REGISTER);
                if !moves.is_empty() {
                    let unusable = CALLEE_SAVED & !self.output.written;
                    *resolved = Sequencer::run(self.x86, moves, self.entries[target].occupied, unusable);
                    self.output.uses_scratch |= resolved.iter().any(|step| matches!(step.to, Location::Scratch(_)));
                }
            }
            self.output.edge_moves.push(resolved);
            self.clear();
        }
    }

    fn simultaneous_moves(&mut self, source: usize, edge: usize, wanted: &[Physical]) -> Vec<Move> {
        let target = self.code.blocks[source].edges[edge].target;
        let (values, params) = (self.liveness.blocks[target].values.len(), self.code.blocks[target].params.len());
        let mut moves = Vec::new();
        for position in 0..values + params {
            let liveness = &self.liveness.blocks[target];
            let (arg, reg) = match position.checked_sub(values) {
                None => (liveness.values[position].reg, liveness.values[position].reg),
                Some(param) if liveness.params[param] == DEAD => continue,
                Some(param) => {
                    (self.code.blocks[source].edges[edge].args[param], self.code.blocks[target].params[param])
                }
            };
            let (held, wanted) = (self.register_of(arg), wanted[reg.index()]);
            let is_at_home = (arg == reg || self.webs.of(arg) == self.webs.of(reg))
                && held.is_none_or(|register| !self.state.is_dirty(register));
            let to_home = !is_at_home && (wanted == NO_REGISTER || !self.entries[target].is_dirty(wanted));
            let to_register = wanted != NO_REGISTER && held != Some(wanted);
            if !(to_home || to_register) || self.code.constant(arg) == Some(&Constant::Undefined) {
                continue;
            }
            let shape = self.code.regs[reg].shape;
            let from = held.map_or_else(|| self.home(arg), Location::Register);
            if to_home {
                moves.push(Move { from, to: self.home(reg), shape });
            }
            if to_register {
                moves.push(Move { from, to: Location::Register(wanted), shape });
            }
        }
        moves
    }
}

/// Orders moves that are meant to happen at once, so that none overwrites what another has yet to read.
struct Sequencer {
    x86: X86,
    pending: Vec<Option<Move>>,
    readers: FxHashMap<Location, u32>,
    writers: FxHashMap<Location, usize>,
    /// Those that nothing holds back. Stores come first and loads last, which leaves registers free in between.
    ready: [Vec<usize>; 4],
    /// The registers that have their final contents, or may not be touched.
    settled: u64,
    sequence: Vec<Move>,
}

impl Sequencer {
    fn run(x86: X86, moves: Vec<Move>, occupied: u64, unusable: u64) -> Vec<Move> {
        let mut this = Self {
            x86,
            pending: moves.iter().copied().map(Some).collect(),
            readers: FxHashMap::default(),
            writers: moves.iter().enumerate().map(|(index, step)| (step.to, index)).collect(),
            ready: Default::default(),
            settled: occupied | unusable,
            sequence: Vec::with_capacity(moves.len()),
        };
        for step in &moves {
            *this.readers.entry(step.from).or_default() += 1;
            if let Location::Register(register) = step.to {
                this.settled &= !(1 << register);
            }
        }
        (0..moves.len()).for_each(|index| this.wake(index));
        for index in 0..moves.len() {
            this.drain();
            // What is left are cycles. Setting one source aside opens this one.
            if let Some(step) = this.pending[index] {
                let spare =
                    this.free(step.shape).find(|&register| !this.writers.contains_key(&Location::Register(register)));
                let aside = spare.map_or(Location::Scratch(0), Location::Register);
                this.perform(Move { to: aside, ..step });
                this.pending[index] = Some(Move { from: aside, ..step });
                this.readers.insert(aside, 1);
                this.finish_reading(step.from);
                this.drain();
            }
        }
        this.sequence
    }

    fn is_read(&self, location: Location) -> bool {
        self.readers.get(&location).is_some_and(|&count| count > 0)
    }

    fn wake(&mut self, index: usize) {
        if let Some(step) = self.pending[index].filter(|step| !self.is_read(step.to)) {
            let rank = match (step.from, step.to) {
                (Location::Register(_), Location::Register(_)) => 2,
                (Location::Register(_), _) => 0,
                (_, Location::Register(_)) => 3,
                _ => 1,
            };
            self.ready[rank].push(index);
        }
    }

    fn drain(&mut self) {
        while let Some(index) = self.ready.iter_mut().find_map(Vec::pop) {
            if let Some(step) = self.pending[index].take() {
                self.perform(step);
                if let Location::Register(register) = step.to {
                    self.settled |= 1 << register;
                }
                self.finish_reading(step.from);
            }
        }
    }

    fn finish_reading(&mut self, location: Location) {
        self.readers.entry(location).and_modify(|count| *count -= 1);
        if let Some(&writer) = self.writers.get(&location) {
            self.wake(writer);
        }
    }

    fn free(&self, shape: RegShape) -> impl Iterator<Item = Physical> + '_ {
        members(self.x86.registers(shape.class) & !self.settled)
            .filter(|&register| !self.is_read(Location::Register(register)))
    }

    fn perform(&mut self, step: Move) {
        if [step.from, step.to].iter().any(|location| matches!(location, Location::Register(_))) {
            return self.sequence.push(step);
        }
        let through = |register| [Move { to: register, ..step }, Move { from: register, ..step }];
        if let Some(register) = { self.free(step.shape).next() } {
            return self.sequence.extend(through(Location::Register(register)));
        }
        // With no register free, one is borrowed. If the move before did that too, it need not be given back between.
        let borrowed = Location::Register(self.x86.registers(step.shape.class).trailing_zeros() as Physical);
        let whole = self.x86.whole_register(step.shape.class);
        if self.sequence.pop_if(|last| (last.from, last.to) == (Location::Scratch(1), borrowed)).is_none() {
            self.sequence.push(Move { from: borrowed, to: Location::Scratch(1), shape: whole });
        }
        self.sequence.extend(through(borrowed));
        self.sequence.push(Move { from: Location::Scratch(1), to: borrowed, shape: whole });
    }
}
