//! Register allocation in one pass over the blocks.
//!
//! A value is in one register, at home in memory, or both. When registers run out, the value whose next use is furthest
//! away gives up its own, and is stored then unless its home already has it. The home of a constant is the constant
//! pool or an immediate. A block starts with its registers as a predecessor left them, but a loop's header chooses
//! afresh what is worth holding (`entry`), and moves on the edges make up the differences (`edges`).

mod check;
mod edges;
mod entry;
mod instruction;
mod liveness;
mod schedule;
mod webs;

use cranelift_entity::EntityRef;

use self::liveness::{DEAD, Live, Liveness};
use self::webs::Webs;
use super::machine::{CALLEE_SAVED, Class, Code, NO_REGISTER, Physical, Reg, RegShape, members};
use super::processor::X86;
use crate::base::CompileError;

/// Stands for operand `B` when it is used from its home.
pub(super) const AT_HOME: Physical = NO_REGISTER - 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Location {
    Register(Physical),
    /// The spill slot of a web, or a constant.
    Home(Reg),
    /// One of two slots that the moves of an edge may use.
    Scratch(u8),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    pub from: Location,
    pub to: Location,
    pub shape: RegShape,
}

#[derive(Default)]
pub(super) struct Allocation {
    /// For each operand of each instruction.
    pub registers: Vec<[Physical; 6]>,
    /// Each with the number of the instruction that it comes before, in order.
    pub moves: Vec<(u32, Move)>,
    /// For each edge of each block. None of these goes from memory to memory.
    pub edge_moves: Vec<[Vec<Move>; 2]>,
    /// Each value's place in the spill area.
    pub offsets: Vec<u32>,
    pub spill_bytes: u32,
    pub uses_scratch: bool,
    /// Every register that is written.
    pub written: u64,
}

/// An edge that leads to the block.
#[derive(Clone, Copy)]
struct Arrival {
    source: usize,
    edge: usize,
}

/// What the registers hold at some point.
#[derive(Clone)]
struct State {
    holders: [Reg; 64],
    occupied: u64,
    /// Those whose value is not at home too.
    dirty: u64,
}

impl State {
    const EMPTY: Self = Self { holders: [Reg::NONE; 64], occupied: 0, dirty: 0 };

    fn held(&self) -> impl Iterator<Item = (Physical, Reg)> + '_ {
        members(self.occupied).map(|register| (register, self.holders[usize::from(register)]))
    }

    fn is_dirty(&self, register: Physical) -> bool {
        self.dirty >> register & 1 != 0
    }
}

struct Allocator<'a> {
    x86: X86,
    code: &'a mut Code,
    liveness: Liveness,
    webs: Webs,
    state: State,
    /// The register that holds each value now.
    locations: Vec<Physical>,
    /// The instruction that next uses what each register holds.
    next_uses: [u32; 64],
    pinned: u64,
    /// The register that each web had last.
    habits: Vec<Physical>,
    /// The header of the loop that is being worked on.
    header: Option<usize>,
    entries: Vec<State>,
    exits: Vec<State>,
    /// Which webs need a slot.
    spilled: Vec<bool>,
    /// The instruction that is being worked on.
    at: u32,
    block_end: u32,
    output: Allocation,
}

/// May reorder instructions, and their sources.
pub(super) fn allocate(x86: X86, code: &mut Code) -> Result<Allocation, CompileError> {
    let mut liveness = Liveness::new(code);
    if schedule::relieve_pressure(x86, code, &liveness) {
        liveness.refresh(code);
    }
    let webs = Webs::new(code, std::mem::take(&mut liveness.spans));
    let (values, blocks) = (code.regs.len(), code.blocks.len());
    let mut allocator = Allocator {
        x86,
        liveness,
        webs,
        state: State::EMPTY,
        locations: vec![NO_REGISTER; values],
        next_uses: [DEAD; 64],
        pinned: 0,
        habits: vec![NO_REGISTER; values],
        header: None,
        entries: Vec::with_capacity(blocks),
        exits: Vec::with_capacity(blocks),
        spilled: vec![false; values],
        at: 0,
        block_end: 0,
        output: Allocation { registers: Vec::with_capacity(code.insts.len()), ..Allocation::default() },
        code,
    };
    allocator.run();
    if cfg!(debug_assertions) {
        allocator.check().map_err(|fault| CompileError(format!("register allocation went wrong: {fault}")))?;
    }
    Ok(allocator.output)
}

impl Allocator<'_> {
    fn run(&mut self) {
        let mut predecessors = vec![smallvec::SmallVec::<[Arrival; 2]>::new(); self.code.blocks.len()];
        for index in 0..self.code.blocks.len() {
            self.enter(index, &predecessors[index]);
            self.entries.push(self.state.clone());
            self.header = self.code.blocks[index].header;
            self.block_end = self.code.blocks[index].insts.end as u32;
            for at in self.code.blocks[index].insts.clone() {
                self.instruction(at);
            }
            self.exits.push(self.state.clone());
            self.clear();
            for (edge, data) in self.code.blocks[index].edges.iter().enumerate() {
                predecessors[data.target].push(Arrival { source: index, edge });
            }
        }
        self.resolve_edges();
        (self.output.offsets, self.output.spill_bytes) = self.webs.place(self.code, &self.spilled);
    }

    fn register_of(&self, reg: Reg) -> Option<Physical> {
        Some(self.locations[reg.index()]).filter(|&register| register != NO_REGISTER)
    }

    fn free(&self, class: Class) -> u64 {
        self.x86.registers(class) & !self.state.occupied & !self.pinned
    }

    fn hold(&mut self, register: Physical, Live { reg, distance }: Live, dirty: bool) {
        self.state.holders[usize::from(register)] = reg;
        self.state.occupied |= 1 << register;
        self.state.dirty |= u64::from(dirty) << register;
        self.locations[reg.index()] = register;
        self.next_uses[usize::from(register)] = distance;
        self.output.written |= 1 << register;
    }

    fn release(&mut self, register: Physical) {
        let reg = std::mem::replace(&mut self.state.holders[usize::from(register)], Reg::NONE);
        self.locations[reg.index()] = NO_REGISTER;
        self.state.occupied &= !(1 << register);
        self.state.dirty &= !(1 << register);
    }

    fn clear(&mut self) {
        members(self.state.occupied).for_each(|register| self.release(register));
    }

    /// Notes that a value's home is used.
    fn home(&mut self, reg: Reg) -> Location {
        let web = self.webs.of(reg);
        self.spilled[web.index()] = !self.code.is_constant(reg);
        Location::Home(web)
    }

    /// The best of some free registers for a value: the one that its web is used to, or else one that the loop has no
    /// plan for and that costs no saving.
    fn choose(&self, reg: Reg, free: u64) -> Option<Physical> {
        let habit = self.habits[self.leader(reg).index()];
        if habit != NO_REGISTER && free >> habit & 1 != 0 {
            return Some(habit);
        }
        let planned = self.header.map_or(0, |header| self.entries[header].occupied);
        let unsaved = CALLEE_SAVED & !self.output.written;
        [free & !planned & !unsaved, free & !planned, free].into_iter().find_map(|set| members(set).next())
    }

    /// The web whose register a value should have.
    fn leader(&self, reg: Reg) -> Reg {
        let destination = self.liveness.destinations[reg];
        self.webs.of(if destination.is_some() { destination } else { reg })
    }
}
