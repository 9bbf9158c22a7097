//! Proves an allocation right, in debug builds.
//!
//! Each block is run symbolically from what it claims of its entry. Every operand must find its value where it was
//! told to look, and every edge must establish the claim of its target. Nothing that the allocator knows is trusted:
//! a wrong claim fails on some edge, or at the entry, which may claim nothing.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::liveness::DEAD;
use super::{AT_HOME, Allocator, Location, Move};
use crate::codegen::x86::machine::{Action, CALLEE_SAVED, Constant, RESULT, Reg, SOURCES, members};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Cell {
    Register(u8),
    Spill(u32),
    Scratch(u8),
    Constant(Reg),
}

/// The value in each cell, and how many of its bytes are there.
type Contents = FxHashMap<Cell, (Reg, u8)>;

impl Allocator<'_> {
    pub(super) fn check(&self) -> Result<(), String> {
        if let Some((_, reg)) = self.claims(0).into_iter().find(|&(_, reg)| !self.code.is_constant(reg)) {
            return Err(format!("{reg} is used before it is defined"));
        }
        let mut moves = self.output.moves.iter().peekable();
        for (index, block) in self.code.blocks.iter().enumerate() {
            let mut contents: Contents =
                self.claims(index).into_iter().map(|(cell, reg)| (cell, self.whole(reg))).collect();
            for at in block.insts.clone() {
                while let Some((_, step)) = moves.next_if(|&&(before, _)| before as usize == at) {
                    self.simulate_move(&mut contents, step);
                }
                self.simulate(&mut contents, at).map_err(|fault| format!("{fault} for {:?}", self.code.insts[at]))?;
            }
            for (edge, moves) in block.edges.iter().zip(&self.output.edge_moves[index]) {
                let mut contents = contents.clone();
                moves.iter().for_each(|step| self.simulate_move(&mut contents, step));
                let args: FxHashMap<_, _> = self.code.blocks[edge.target].params.iter().zip(&edge.args).collect();
                for (cell, reg) in self.claims(edge.target) {
                    let arg = args.get(&reg).map_or(reg, |&&arg| arg);
                    self.expect(&contents, cell, arg, self.whole(reg).1)
                        .map_err(|fault| format!("{fault} from block {index} to {}", edge.target))?;
                }
            }
        }
        Ok(())
    }

    fn whole(&self, reg: Reg) -> (Reg, u8) {
        (reg, self.code.regs[reg].shape.bytes)
    }

    fn claims(&self, index: usize) -> Vec<(Cell, Reg)> {
        let (entry, liveness) = (&self.entries[index], &self.liveness.blocks[index]);
        let params =
            self.code.blocks[index].params.iter().zip(&liveness.params).filter(|&(_, &distance)| distance != DEAD);
        let live = liveness.values.iter().map(|live| live.reg).chain(params.map(|(&param, _)| param));
        let dirty: Vec<Reg> = members(entry.dirty).map(|register| entry.holders[usize::from(register)]).collect();
        // A value without a slot is one that is never stored, because all that reaches it is undefined.
        let has_home = |&reg: &Reg| self.spilled[self.webs.of(reg).index()] || index == 0;
        let at_home =
            live.filter(|reg| !dirty.contains(reg)).filter(has_home).map(|reg| (self.cell(Location::Home(reg)), reg));
        entry.held().map(|(register, reg)| (Cell::Register(register), reg)).chain(at_home).collect()
    }

    fn cell(&self, location: Location) -> Cell {
        match location {
            Location::Register(register) => Cell::Register(register),
            Location::Home(reg) if self.code.is_constant(reg) => Cell::Constant(reg),
            Location::Home(reg) => Cell::Spill(self.output.offsets[reg.index()]),
            Location::Scratch(number) => Cell::Scratch(number),
        }
    }

    fn read(&self, contents: &Contents, cell: Cell) -> Option<(Reg, u8)> {
        if let Cell::Constant(reg) = cell { Some(self.whole(reg)) } else { contents.get(&cell).copied() }
    }

    fn simulate_move(&self, contents: &mut Contents, step: &Move) {
        match self.read(contents, self.cell(step.from)) {
            Some((reg, bytes)) => contents.insert(self.cell(step.to), (reg, bytes.min(step.shape.bytes))),
            None => contents.remove(&self.cell(step.to)),
        };
    }

    fn expect(&self, contents: &Contents, cell: Cell, reg: Reg, bytes: u8) -> Result<(), String> {
        match self.read(contents, cell) {
            _ if self.code.constant(reg) == Some(&Constant::Undefined) => Ok(()),
            Some((found, present)) if found == reg && present >= bytes => Ok(()),
            found => Err(format!("{cell:?} holds {found:?} instead of {reg}")),
        }
    }

    fn simulate(&self, contents: &mut Contents, at: usize) -> Result<(), String> {
        let (inst, registers) = (&self.code.insts[at], self.output.registers[at]);
        for position in SOURCES.filter(|&position| inst.regs[position].is_some()) {
            let (reg, bytes) = self.whole(inst.regs[position]);
            let place = if registers[position] == AT_HOME {
                Location::Home(reg)
            } else {
                Location::Register(registers[position])
            };
            self.expect(contents, self.cell(place), reg, bytes)?;
        }
        let destroyed = match inst.action {
            Action::Pin(register) => 1 << register,
            Action::Call | Action::CallC => !CALLEE_SAVED,
            _ => 0,
        };
        for register in members(destroyed) {
            contents.remove(&Cell::Register(register));
        }
        if inst.regs[RESULT].is_some() {
            contents.insert(Cell::Register(registers[RESULT]), self.whole(inst.regs[RESULT]));
        }
        Ok(())
    }
}
